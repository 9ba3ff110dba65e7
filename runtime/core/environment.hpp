// Settings from environment variables. One that is empty counts as unset.
#pragma once

#include <optional>
#include <string>

namespace tephra::environment {

/// In lower case, without surrounding spaces.
std::optional<std::string> word(const char* variable);

/// Throws if the value is anything but a whole number from 1 up.
std::optional<int> count(const char* variable);

/// A size such as 4G, 1.5 GiB or 1048576. K, M, G and T are powers of 1024, with or without a B.
/// Throws if the value is anything else, or less than a byte.
std::optional<std::size_t> bytes(const char* variable);

}  // namespace tephra::environment
