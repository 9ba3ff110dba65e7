#include "runtime/cuda/check.hpp"

#include "runtime/error.hpp"

namespace tephra::cuda {

void check(cudaError_t status) {
    check(status, status == cudaErrorMemoryAllocation ? MAGMA_ERR_DEVICE_ALLOC : MAGMA_ERR_UNKNOWN);
}

void check(cudaError_t status, int code) {
    if (status == cudaSuccess) return;
    cudaGetLastError();
    throw Error(code, std::string("CUDA says: ") + cudaGetErrorString(status));
}

void check_unless_exiting(cudaError_t status, int code) {
    if (status != cudaErrorCudartUnloading) check(status, code);
}

}  // namespace tephra::cuda
