#pragma once

#include <functional>

#include "runtime/backend.hpp"

namespace tephra::emulator {

/// Adds work to a stream of the emulated back end.
void enqueue(Stream stream, std::function<void()> work);

}  // namespace tephra::emulator
