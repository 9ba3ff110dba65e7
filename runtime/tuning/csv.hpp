// Cells from text, as spreadsheets save it and as people type it.
#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace tephra::csv {

/// As UTF-8 if the bytes start with UTF-16's byte order mark, and else as they are, with every
/// line ending in \n. Nothing if they are not the UTF-16 that they claim to be.
std::optional<std::string> text_of(std::string bytes);

/// The first in a text, a cell at a time, since a line may have millions. A cell in quotes may hold
/// delimiters, doubled quotes and ends of lines.
class Record {
public:
    Record(std::string_view text, char delimiter) : text_(text), delimiter_(delimiter) {}

    /// Without its quotes and the spaces around it. Nothing after the last.
    std::optional<std::string> next_cell();

    /// Whether the latest cell was in quotes.
    [[nodiscard]] bool was_quoted() const { return was_quoted_; }

    /// Of what has been read, which after the last cell includes the end of the line.
    [[nodiscard]] std::string_view text() const { return text_.substr(0, at_); }

    /// False once a quote has run to the end of the text.
    [[nodiscard]] bool is_closed() const { return is_closed_; }

private:
    [[nodiscard]] std::size_t end_of_cell(std::size_t from) const;

    std::string_view text_;
    char delimiter_;
    std::size_t at_ = 0;
    bool has_ended_ = false;
    bool was_quoted_ = false;
    bool is_closed_ = true;
};

/// In quotes if it needs them.
std::string as_cell(std::string_view text);

std::string quoted(std::string_view text);

}  // namespace tephra::csv
