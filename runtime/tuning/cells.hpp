// What the cells of a tuning file mean, in each of their spellings.
#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace tephra::tuning::cells {

/// No name or number is this long. A longer cell, which may be a whole file, is never copied.
constexpr std::size_t longest = 256;

/// In lower case, with its words joined by underscores: "Left-looking" is left_looking.
std::string name(std::string_view cell);

/// Whether a name may be a slip for the word: it has one letter more, fewer or wrong, or the right
/// ones out of order. Marks do not count, nor do the words size and order.
bool resembles(std::string_view name, std::string_view word);

/// Such as 1024, 1024.0 or 1,024. Not 1,000, which may be 1.
std::optional<int> whole_number(std::string_view typed);

/// generic, cpu, or an architecture as in sm_90.
std::optional<std::string> device(std::string_view cell);

/// A letter for each in a list such as "s d", "s,d" or "sd", or no_precision for "none".
std::optional<std::string> precisions(std::string_view cell);

}  // namespace tephra::tuning::cells
