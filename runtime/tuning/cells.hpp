// What the cells of a tuning file mean, in each of their spellings.
#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace tephra::tuning::cells {

/// In lower case, with its words joined by underscores: "Left-looking" is left_looking.
std::string name(std::string_view cell);

/// Such as 1024, 1024.0 or 1,024. Not 1,000, which may be 1.
std::optional<int> whole_number(std::string_view typed);

/// generic, cpu, or an architecture as in sm_90.
std::optional<std::string> device(std::string_view cell);

/// A letter for each in a list such as "s d", "s,d" or "sd", or no_precision for "none".
std::optional<std::string> precisions(std::string_view cell);

}  // namespace tephra::tuning::cells
