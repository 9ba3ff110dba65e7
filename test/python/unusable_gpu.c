/* Preloaded, this makes CUDA describe the machine that $MACHINE names. */

#include <cuda_runtime_api.h>
#include <stdlib.h>
#include <string.h>

static int is(const char* machine) {
    const char* named = getenv("MACHINE");
    return named != NULL && strcmp(named, machine) == 0;
}

cudaError_t cudaDriverGetVersion(int* version) {
    *version = is("no driver") ? 0 : 11000;
    return cudaSuccess;
}

cudaError_t cudaGetDeviceCount(int* count) {
    *count = 1;
    if (is("old card")) return cudaSuccess;
    if (is("no device")) return cudaErrorNoDevice;
    return is("mismatch") ? cudaErrorSystemDriverMismatch : cudaErrorInsufficientDriver;
}

cudaError_t cudaGetDeviceProperties(struct cudaDeviceProp* prop, int device) {
    (void)device;
    *prop = (struct cudaDeviceProp){.name = "Tesla V100", .major = 7};
    return cudaSuccess;
}
