// cuBLAS, for large problems. Making a handle blocks, so small ones must not depend on it.
#pragma once

#include <cublas_v2.h>

#include "runtime/queue.hpp"

namespace tephra::cuda {

/// Whether cuda is the current back end.
inline bool in_use() {
    return std::string_view(backend().name()) == "cuda";
}

/// Throws if a cuBLAS call failed.
void check(cublasStatus_t status);

cublasHandle_t make_blas_handle();

enum class Entries { floats, others };

/// A handle of the library's own, for products of such entries on a queue without_handles. The
/// queue keeps it, and after that no other stream uses it until this one's work is done.
cublasHandle_t blas_handle(const Queue& queue, Entries entries);

template <class T>
cublasHandle_t blas_handle(const Queue& queue) {
    constexpr bool floats = std::is_same_v<T, float> || std::is_same_v<T, magmaFloatComplex>;
    return blas_handle(queue, floats ? Entries::floats : Entries::others);
}

}  // namespace tephra::cuda
