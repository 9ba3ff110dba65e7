#pragma once

#include <cuda_runtime_api.h>

namespace tephra::cuda {

/// Throws if a CUDA call failed, and leaves no error pending.
void check(cudaError_t status);

/// The same for a call whose failure has a code of its own.
void check(cudaError_t status, int code);

}  // namespace tephra::cuda
