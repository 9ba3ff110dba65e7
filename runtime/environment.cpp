#include "runtime/environment.hpp"

#include <cctype>
#include <charconv>
#include <cstdlib>

#include "runtime/error.hpp"

namespace tephra::environment {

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

}  // namespace tephra::environment
