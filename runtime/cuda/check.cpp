#include "runtime/cuda/check.hpp"

#include "runtime/core/error.hpp"

namespace tephra::cuda {
namespace {

constinit thread_local bool caller_has_an_error = false;

}  // namespace

void note_pending_error() {
    caller_has_an_error = cudaPeekAtLastError() != cudaSuccess;
}

void check(cudaError_t status) {
    if (status == cudaSuccess) return;
    if (!caller_has_an_error) cudaGetLastError();
    throw Error(status == cudaErrorMemoryAllocation ? MAGMA_ERR_DEVICE_ALLOC : MAGMA_ERR_UNKNOWN,
                std::string("CUDA says: ") + cudaGetErrorString(status));
}

bool is_exiting() {
    int device = 0;
    return cudaGetDevice(&device) == cudaErrorCudartUnloading;
}

void check_unless_exiting(cudaError_t status) {
    if (status != cudaErrorCudartUnloading) check(status);
}

}  // namespace tephra::cuda
