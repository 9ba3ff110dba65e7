// The one line that tells of an error.
#pragma once

#include <cstdio>
#include <span>

#include "runtime/core/error.hpp"

namespace tephra {

/// `cause` may be null.
inline void write_message(std::span<char> line, const char* routine, int code, const char* cause) {
    const bool is_argument = names_an_argument(code);
    std::snprintf(line.data(), line.size(), "tephra: %s: %s %s%d%s%s%s", routine,
                  magma_strerror(code), is_argument ? "" : "(code ", is_argument ? -code : code,
                  is_argument ? "" : ")", cause != nullptr ? ": " : "",
                  cause != nullptr ? cause : "");
}

}  // namespace tephra
