// cuBLAS, for large problems. Making a handle blocks, so small ones must not depend on it.
#pragma once

#include <cublas_v2.h>

#include "runtime/queue.hpp"

namespace tephra::cuda {

/// Whether cuda is the process's back end.
inline bool in_use() {
    return std::string_view(backend().name()) == "cuda";
}

/// Throws if a cuBLAS call failed, and leaves no error pending.
void check(cublasStatus_t status);

/// The queue's handle, which it borrows from a pool if it has none yet.
cublasHandle_t blas_handle(const Queue& queue);

}  // namespace tephra::cuda
