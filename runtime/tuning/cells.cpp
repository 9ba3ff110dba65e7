#include "runtime/tuning/cells.hpp"

#include <algorithm>
#include <charconv>
#include <utility>

#include "runtime/tuning/rows.hpp"

namespace tephra::tuning::cells {
namespace {

bool is_digit(char letter) {
    return letter >= '0' && letter <= '9';
}

bool is_among(char letter, std::string_view letters) {
    return letters.find(letter) != std::string_view::npos;
}

/// Spreadsheets set thousands apart by a no-break space, or by a narrow one.
std::string with_plain_spaces(std::string_view cell) {
    std::string text;
    while (!cell.empty()) {
        std::size_t length = 1;
        for (const std::string_view space : {"\xC2\xA0", "\xE2\x80\xAF"}) {
            if (cell.starts_with(space)) length = space.size();
        }
        text += length > 1 ? ' ' : cell[0];
        cell.remove_prefix(length);
    }
    return text;
}

/// The digits of a number that may have one kind of mark between its thousands.
std::optional<std::string> ungrouped(std::string_view text) {
    const auto* const mark = std::ranges::find_if_not(text, is_digit);
    std::string digits(text.begin(), mark);
    if (mark == text.end()) return digits;
    if (digits.empty() || digits.size() > 3 || digits[0] == '0' || !is_among(*mark, ",.' _"))
        return std::nullopt;
    for (text.remove_prefix(digits.size()); !text.empty(); text.remove_prefix(4)) {
        if (text.size() < 4 || text[0] != *mark) return std::nullopt;
        digits += text.substr(1, 3);
    }
    return digits;
}

}  // namespace

std::string name(std::string_view cell) {
    std::string joined;
    bool gap = false;
    for (const char letter : cell) {
        if (is_among(letter, " \t-_") && !joined.empty()) {
            gap = true;
            continue;
        }
        if (std::exchange(gap, false)) joined += '_';
        joined += letter >= 'A' && letter <= 'Z' ? static_cast<char>(letter - 'A' + 'a') : letter;
    }
    return joined;
}

std::optional<int> whole_number(std::string_view typed) {
    const std::string spaced = with_plain_spaces(typed);
    std::string_view cell = spaced;
    if (const std::size_t point = cell.find_last_not_of('0');
        point != std::string_view::npos && is_among(cell[point], ".,")) {
        const std::string_view whole = cell.substr(0, point);
        const bool three_zeros = cell.size() - point == 4;
        if (three_zeros && whole.size() <= 3) return std::nullopt;
        if (!is_among(cell[point], whole)) cell = whole;
    }
    const auto digits = ungrouped(cell);
    if (!digits || !std::ranges::all_of(*digits, is_digit)) return std::nullopt;
    int number = 0;
    const auto result = std::from_chars(digits->data(), digits->data() + digits->size(), number);
    return result.ec == std::errc() ? std::optional(number) : std::nullopt;
}

std::optional<std::string> device(std::string_view cell) {
    std::string word = name(cell);
    if (word == "generic" || word == "cpu") return word;
    if (!word.starts_with("sm")) return std::nullopt;
    const std::string digits = word.substr(word.starts_with("sm_") ? 3 : 2);
    if (digits.empty() || !std::ranges::all_of(digits, is_digit)) return std::nullopt;
    return "sm_" + digits;
}

std::optional<std::string> precisions(std::string_view cell) {
    const std::string list = name(cell);
    if (list == "none") return std::string{no_precision};
    if (list.find_first_not_of("sdcz_,;/") != std::string::npos) return std::nullopt;
    std::string letters = "sdcz";
    std::erase_if(letters, [&](char letter) { return !is_among(letter, list); });
    return letters.empty() ? std::nullopt : std::optional(letters);
}

}  // namespace tephra::tuning::cells
