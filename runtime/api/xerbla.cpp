// Alone in its file, so that a program may link its own magma_xerbla, as LAPACK's users do.

#include <array>

#include "runtime/core/error_message.hpp"

void magma_xerbla(const char* name, magma_int_t info) {
    if (name == nullptr) name = "(unnamed)";
    const auto code = static_cast<int>(0U - static_cast<unsigned>(info));
    std::array<char, 768> message{};
    tephra::write_message(message, name, code, tephra::reported_cause());
    tephra::call_error_handler(name, code, message.data());
}
