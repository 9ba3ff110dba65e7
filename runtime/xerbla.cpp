// Alone in its file, so that a program may link its own magma_xerbla, as LAPACK's users do.

#include <array>
#include <cstdio>

#include "runtime/error.hpp"

void magma_xerbla(const char* name, magma_int_t info) {
    if (name == nullptr) name = "(unnamed)";
    const auto code = static_cast<int>(0U - static_cast<unsigned>(info));
    const bool is_argument = tephra::names_an_argument(code);
    const char* cause = tephra::reported_cause();

    std::array<char, 768> message{};
    std::snprintf(message.data(), message.size(), "tephra: %s: %s %s%d%s%s%s", name,
                  magma_strerror(code), is_argument ? "" : "(code ", is_argument ? info : code,
                  is_argument ? "" : ")", cause != nullptr ? ": " : "",
                  cause != nullptr ? cause : "");
    tephra::call_error_handler(name, code, message.data());
}
