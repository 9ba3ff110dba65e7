#include "runtime/cuda/driver.hpp"

#include <dlfcn.h>

#include "runtime/core/error.hpp"

namespace tephra::cuda {

void* find_in_driver(const char* symbol) {
    static void* const library = dlopen("libcuda.so.1", RTLD_LAZY);
    if (library == nullptr) throw Error(MAGMA_ERR_NOT_SUPPORTED, "libcuda.so.1 cannot be opened");
    return dlsym(library, symbol);
}

const Driver& driver() {
    static const Driver functions;
    return functions;
}

void check(CUresult status) {
    check(status, status == CUDA_ERROR_OUT_OF_MEMORY ? MAGMA_ERR_DEVICE_ALLOC : MAGMA_ERR_UNKNOWN);
}

void check(CUresult status, int code) {
    if (status == CUDA_SUCCESS) return;
    const char* words = nullptr;
    driver().cuGetErrorString(status, &words);
    throw Error(code, std::string("CUDA says: ") + (words != nullptr ? words : "unknown error"));
}

}  // namespace tephra::cuda
