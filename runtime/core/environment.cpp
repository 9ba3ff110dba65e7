#include "runtime/core/environment.hpp"

#include <cctype>
#include <charconv>
#include <cmath>
#include <cstdlib>
#include <string_view>

#include "runtime/core/error.hpp"

namespace tephra::environment {
namespace {

/// The bytes that a suffix stands for, or 0 if it is none.
double unit_of(std::string_view suffix) {
    while (suffix.starts_with(' ')) suffix.remove_prefix(1);
    if (suffix.empty() || suffix == "b") return 1;
    const std::size_t power = std::string_view("kmgt").find(suffix[0]);
    const std::string_view rest = suffix.substr(1);
    if (power == std::string_view::npos || !(rest.empty() || rest == "b" || rest == "ib")) return 0;
    return std::ldexp(1024.0, 10 * static_cast<int>(power));
}

}  // namespace

std::optional<std::string> word(const char* variable) {
    const char* value = std::getenv(variable);
    std::string text = value != nullptr ? value : "";
    constexpr const char* spaces = " \t\r\n";
    text.erase(text.find_last_not_of(spaces) + 1);
    text.erase(0, text.find_first_not_of(spaces));
    if (text.empty()) return std::nullopt;
    for (char& letter : text)
        letter = static_cast<char>(std::tolower(static_cast<unsigned char>(letter)));
    return text;
}

std::optional<int> count(const char* variable) {
    const auto text = word(variable);
    if (!text) return std::nullopt;
    int value = 0;
    const char* end = text->data() + text->size();
    const auto [stop, error] = std::from_chars(text->data(), end, value);
    if (error != std::errc() || stop != end || value < 1) {
        throw Error(MAGMA_ERR_ILLEGAL_VALUE, std::string(variable) + " is '" + *text +
                                                 "' but must be a whole number from 1 up");
    }
    return value;
}

std::optional<std::size_t> bytes(const char* variable) {
    const auto text = word(variable);
    if (!text) return std::nullopt;
    double number = 0;
    const char* end = text->data() + text->size();
    const auto [stop, error] = std::from_chars(text->data(), end, number, std::chars_format::fixed);
    const double size = number * unit_of({stop, end});
    const bool in_range = size >= 1 && size < 0x1p63;  // as NaN is not
    if (error != std::errc() || !in_range) {
        throw Error(MAGMA_ERR_ILLEGAL_VALUE,
                    std::string(variable) + " is '" + *text +
                        "' but must be a size such as 4G, 1.5G, 512M or a number of bytes");
    }
    return static_cast<std::size_t>(size);
}

}  // namespace tephra::environment
