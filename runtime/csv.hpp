// Cells from text, as spreadsheets save it and as people type it.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace tephra::csv {

/// As UTF-8 if the bytes start with UTF-16's byte order mark, and else as they are, with every
/// line ending in \n. Nothing if they are not the UTF-16 that they claim to be.
std::optional<std::string> text_of(std::string bytes);

struct Record {
    std::vector<std::string>
        cells;               ///< without quotes, spaces around them, or empty ones at the end
    std::size_t length = 0;  ///< of its text, with the end of its last line
    bool closed = true;      ///< or else a quote runs to the end of the text
};

/// The first in the text. A cell in quotes may hold delimiters, doubled quotes and ends of lines.
Record first_record(std::string_view text, char delimiter);

/// In quotes if it needs them.
std::string as_cell(std::string_view text);

}  // namespace tephra::csv
