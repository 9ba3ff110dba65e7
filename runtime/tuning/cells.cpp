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

bool is_gap(char letter) {
    return letter == ' ' || letter == '\t' || letter == '-' || letter == '_';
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
        if (joined.size() >= longest) break;
        if (is_gap(letter) && !joined.empty()) {
            gap = true;
            continue;
        }
        if (std::exchange(gap, false)) joined += '_';
        joined += letter >= 'A' && letter <= 'Z' ? static_cast<char>(letter - 'A' + 'a') : letter;
    }
    return joined;
}

bool resembles(std::string_view name, std::string_view word) {
    const auto letters_of = [](std::string_view text) {
        std::string letters(text);
        std::erase_if(letters, [](char letter) { return letter < 'a' || letter > 'z'; });
        for (const std::string_view filler : {"size", "order"}) {
            if (const auto at = letters.find(filler); at != std::string::npos)
                letters.erase(at, filler.size());
        }
        return letters;
    };
    if (name.size() + 2 < word.size()) return false;
    const std::string typed = letters_of(name);
    const std::string meant = letters_of(word);
    std::string_view left = typed;
    std::string_view right = meant;
    while (!left.empty() && right.starts_with(left.front())) {
        left.remove_prefix(1);
        right.remove_prefix(1);
    }
    while (!left.empty() && right.ends_with(left.back())) {
        left.remove_suffix(1);
        right.remove_suffix(1);
    }
    return (left.size() <= 1 && right.size() <= 1) || std::ranges::is_permutation(left, right);
}

std::optional<int> whole_number(std::string_view typed) {
    if (typed.empty() || typed.size() > longest || !is_digit(typed[0])) return std::nullopt;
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
    if (list.size() >= longest || list.find_first_not_of("sdcz_,;/") != std::string::npos)
        return std::nullopt;
    std::string letters = "sdcz";
    std::erase_if(letters, [&](char letter) { return !is_among(letter, list); });
    return letters.empty() ? std::nullopt : std::optional(letters);
}

}  // namespace tephra::tuning::cells
