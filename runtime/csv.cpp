#include "runtime/csv.hpp"

#include <iconv.h>

#include <algorithm>
#include <array>
#include <cstdint>
#include <utility>

namespace tephra::csv {
namespace {

/// Besides the usual ones, a no-break space in UTF-8 and a byte order mark.
constexpr std::array<std::string_view, 5> blanks{" ", "\t", "\n", "\xC2\xA0", "\xEF\xBB\xBF"};

std::string_view trimmed(std::string_view text) {
    for (std::size_t before = 0; before != text.size();) {
        before = text.size();
        for (const std::string_view blank : blanks) {
            if (text.starts_with(blank)) text.remove_prefix(blank.size());
            if (text.ends_with(blank)) text.remove_suffix(blank.size());
        }
    }
    return text;
}

std::optional<std::string> from_utf16(std::string& bytes) {
    std::string text(bytes.size() * 2, '\0');
    iconv_t converter = iconv_open("UTF-8", "UTF-16");
    if (reinterpret_cast<std::intptr_t>(converter) == -1) return std::nullopt;
    char* in = bytes.data();
    char* out = text.data();
    std::size_t in_left = bytes.size();
    std::size_t out_left = text.size();
    iconv(converter, &in, &in_left, &out, &out_left);
    iconv_close(converter);
    text.resize(text.size() - out_left);
    return in_left == 0 ? std::optional(std::move(text)) : std::nullopt;
}

/// Appends what follows an opening quote, and returns where the text goes on after the closing one.
std::size_t append_quoted(std::string& cell, std::string_view text, std::size_t at) {
    for (;;) {
        const std::size_t quote = text.find('"', at);
        if (quote == std::string_view::npos) return quote;
        cell += text.substr(at, quote - at);
        if (!text.substr(quote + 1).starts_with('"')) return quote + 1;
        cell += '"';
        at = quote + 2;
    }
}

}  // namespace

std::optional<std::string> text_of(std::string bytes) {
    const bool wide = bytes.starts_with("\xFF\xFE") || bytes.starts_with("\xFE\xFF");
    const std::optional<std::string> decoded = wide ? from_utf16(bytes) : std::move(bytes);
    if (!decoded) return std::nullopt;
    std::string text;
    text.reserve(decoded->size());
    char previous = 0;
    for (const char byte : *decoded) {
        if (byte != '\n' || previous != '\r') text += byte == '\r' ? '\n' : byte;
        previous = byte;
    }
    return text;
}

Record first_record(std::string_view text, char delimiter) {
    const std::array<char, 2> ends{delimiter, '\n'};
    const auto end_of_cell = [&](std::size_t at) {
        return std::min(text.find_first_of(ends.data(), at, ends.size()), text.size());
    };
    Record record;
    std::size_t empty_cells = 0;
    for (std::size_t at = 0;; ++at) {
        std::string cell;
        const std::string_view start = trimmed(text.substr(at, end_of_cell(at) - at));
        if (start.starts_with('"')) at = append_quoted(cell, text, start.data() - text.data() + 1);
        if (at == std::string_view::npos) return {std::move(record.cells), text.size(), false};
        const std::size_t end = end_of_cell(at);
        cell = trimmed(cell.append(text.substr(at, end - at)));
        if (cell.empty()) {
            ++empty_cells;
        } else {
            record.cells.resize(record.cells.size() + std::exchange(empty_cells, 0));
            record.cells.push_back(std::move(cell));
        }
        at = end;
        record.length = std::min(at + 1, text.size());
        if (at == text.size() || text[at] == '\n') return record;
    }
}

std::string as_cell(std::string_view text) {
    if (text.find_first_of(",;\t\"\n") == std::string_view::npos) return std::string(text);
    std::string cell = "\"";
    for (const char letter : text) cell.append(letter == '"' ? 2 : 1, letter);
    return cell + '"';
}

}  // namespace tephra::csv
