// Settings from environment variables. One that is empty counts as unset.
#pragma once

#include <optional>
#include <string>

namespace tephra::environment {

/// In lower case, without surrounding spaces.
std::optional<std::string> word(const char* variable);

/// Throws if the value is anything but a whole number from 1 up.
std::optional<int> count(const char* variable);

}  // namespace tephra::environment
