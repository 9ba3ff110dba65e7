#pragma once

#include <cuda_runtime_api.h>

#include "magma_types.h"

namespace tephra::cuda {

/// Notes whether this thread has an error pending, which `check` must then not clear.
void note_pending_error();

/// Throws if a CUDA call failed, and leaves no error pending but the caller's.
void check(cudaError_t status);

/// Whether CUDA's own static destructor has run, and so has released everything. A later one may
/// still call us to clean up.
bool is_exiting();

/// For the calls that it then makes.
void check_unless_exiting(cudaError_t status);

}  // namespace tephra::cuda
