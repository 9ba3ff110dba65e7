#pragma once

#include <cuda_runtime_api.h>

#include "magma_types.h"

namespace tephra::cuda {

/// Throws if a CUDA call failed, and leaves no error pending.
void check(cudaError_t status);

/// The same for a call whose failure has a code of its own.
void check(cudaError_t status, int code);

/// For the calls that clean up. A static destructor may make them after CUDA's own has run, and has
/// released everything already.
void check_unless_exiting(cudaError_t status, int code = MAGMA_ERR_UNKNOWN);

}  // namespace tephra::cuda
