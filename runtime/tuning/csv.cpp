#include "runtime/tuning/csv.hpp"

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
    const auto is_graphic = [](char letter) { return letter > ' ' && letter <= '~'; };
    if (text.empty() || (is_graphic(text.front()) && is_graphic(text.back()))) return text;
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
    std::string text(bytes.size() / 2 * 3, '\0');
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

/// Of the quote that closes a cell, given where its contents start.
std::size_t closing_quote(std::string_view text, std::size_t at) {
    for (at = text.find('"', at); at < text.size() && text.substr(at + 1).starts_with('"');)
        at = text.find('"', at + 2);
    return at;
}

/// What stands between the quotes, and what follows them.
std::string unquoted(std::string_view inside, std::string_view after) {
    std::string cell;
    cell.reserve(inside.size() + after.size());
    for (std::size_t at = 0; at < inside.size(); at += inside[at] == '"' ? 2 : 1)
        cell += inside[at];
    const std::string_view kept = trimmed(cell.append(after));
    const std::size_t start = kept.data() - cell.data();
    cell.erase(start + kept.size()).erase(0, start);
    return cell;
}

}  // namespace

std::optional<std::string> text_of(std::string bytes) {
    const bool wide = bytes.starts_with("\xFF\xFE") || bytes.starts_with("\xFE\xFF");
    std::optional<std::string> text = wide ? from_utf16(bytes) : std::move(bytes);
    if (!text) return std::nullopt;
    std::size_t length = 0;
    char previous = 0;
    for (const char byte : *text) {
        if (byte != '\n' || previous != '\r') (*text)[length++] = byte == '\r' ? '\n' : byte;
        previous = byte;
    }
    text->resize(length);
    return text;
}

std::size_t Record::end_of_cell(std::size_t from) const {
    while (from < text_.size() && text_[from] != delimiter_ && text_[from] != '\n') ++from;
    return from;
}

std::optional<std::string> Record::next_cell() {
    if (has_ended_) return std::nullopt;
    const auto stop_at = [&](std::size_t end) {
        has_ended_ = end == text_.size() || text_[end] == '\n';
        at_ = std::min(end + 1, text_.size());
        return end;
    };
    const std::size_t start = at_;
    const std::string_view plain = trimmed(text_.substr(start, stop_at(end_of_cell(at_)) - start));
    was_quoted_ = plain.starts_with('"');
    if (!was_quoted_) return std::string(plain);

    const std::size_t inside = plain.data() - text_.data() + 1;
    const std::size_t quote = closing_quote(text_, inside);
    is_closed_ = quote != std::string_view::npos;
    const std::size_t end = stop_at(is_closed_ ? end_of_cell(quote) : text_.size());
    if (!is_closed_) return std::nullopt;
    return unquoted(text_.substr(inside, quote - inside), text_.substr(quote + 1, end - quote - 1));
}

std::string as_cell(std::string_view text) {
    return text.find_first_of(",;\t\"\n") == std::string_view::npos ? std::string(text)
                                                                    : quoted(text);
}

std::string quoted(std::string_view text) {
    std::string cell = "\"";
    for (const char letter : text) cell.append(letter == '"' ? 2 : 1, letter);
    return cell + '"';
}

}  // namespace tephra::csv
