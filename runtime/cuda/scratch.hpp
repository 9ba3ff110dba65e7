// Scratch memory on a GPU. It comes from one of CUDA's pools where it can, and otherwise from plain
// allocations that the library keeps: if the device or the address space has no room for a pool,
// and during a graph capture, since a graph with allocation nodes cannot be cloned or nested.
#pragma once

#include "runtime/core/backend.hpp"

namespace tephra::cuda {

void* allocate_scratch(std::size_t bytes, Stream stream);
void release_scratch(void* pointer, Stream stream);
void reserve_scratch(std::size_t bytes, Stream stream);

/// What each of the two keeps for later calls.
constexpr std::size_t idle_scratch_bytes = std::size_t{256} << 20;

/// Frees the current context's idle plain allocations, but for this much. To free one waits for
/// the device.
void trim_scratch(std::size_t bytes_kept);

}  // namespace tephra::cuda
