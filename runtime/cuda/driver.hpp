// CUDA's driver API. It has the contexts; and its failures, unlike the runtime's, do not replace an
// error that the caller has pending, so the calls that may well fail are made through it. It is
// looked up at run time, since a machine with no GPU has no driver to link.
#pragma once

#include <cuda.h>

#include "magma_types.h"

namespace tephra::cuda {

/// Null if the driver is too old to have it.
void* find_in_driver(const char* symbol);

// cuda.h has macros that add a version to some names, and these let them expand.
// NOLINTBEGIN(bugprone-macro-parentheses): the argument is a name
#define TEPHRA_QUOTED(name) #name
#define TEPHRA_FROM_DRIVER(name) \
    decltype(&::name) name =     \
        reinterpret_cast<decltype(&::name)>(find_in_driver(TEPHRA_QUOTED(name)))
// NOLINTEND(bugprone-macro-parentheses)

struct Driver {
    TEPHRA_FROM_DRIVER(cuCtxEnablePeerAccess);
    TEPHRA_FROM_DRIVER(cuCtxGetCurrent);
    TEPHRA_FROM_DRIVER(cuCtxGetId);
    TEPHRA_FROM_DRIVER(cuCtxSetCurrent);
    TEPHRA_FROM_DRIVER(cuDevicePrimaryCtxRetain);
    TEPHRA_FROM_DRIVER(cuEventDestroy);
    TEPHRA_FROM_DRIVER(cuEventQuery);
    TEPHRA_FROM_DRIVER(cuEventSynchronize);
    TEPHRA_FROM_DRIVER(cuFuncGetAttribute);
    TEPHRA_FROM_DRIVER(cuFuncSetAttribute);
    TEPHRA_FROM_DRIVER(cuGetErrorString);
    TEPHRA_FROM_DRIVER(cuLaunchKernelEx);
    TEPHRA_FROM_DRIVER(cuMemAlloc);
    TEPHRA_FROM_DRIVER(cuMemAllocFromPoolAsync);
    TEPHRA_FROM_DRIVER(cuMemFree);
    TEPHRA_FROM_DRIVER(cuMemFreeHost);
    TEPHRA_FROM_DRIVER(cuMemHostAlloc);
    TEPHRA_FROM_DRIVER(cuMemPoolCreate);
    TEPHRA_FROM_DRIVER(cuMemsetD32Async);
    TEPHRA_FROM_DRIVER(cuOccupancyMaxActiveClusters);
    TEPHRA_FROM_DRIVER(cuPointerGetAttributes);
    TEPHRA_FROM_DRIVER(cuStreamGetCtx);
    TEPHRA_FROM_DRIVER(cuStreamIsCapturing);
    TEPHRA_FROM_DRIVER(cuThreadExchangeStreamCaptureMode);
#if CUDA_VERSION >= 12040
    TEPHRA_FROM_DRIVER(cuCtxGetDevResource);
#endif
};

#undef TEPHRA_FROM_DRIVER
#undef TEPHRA_QUOTED

/// Only once the runtime has found a device.
const Driver& driver();

/// Throws if a call of the driver's failed.
void check(CUresult status);
void check(CUresult status, int code);

inline CUdeviceptr address_of(const void* pointer) {
    return reinterpret_cast<CUdeviceptr>(pointer);
}

inline void* pointer_to(CUdeviceptr address) {
    return reinterpret_cast<void*>(address);  // NOLINT(performance-no-int-to-ptr)
}

}  // namespace tephra::cuda
