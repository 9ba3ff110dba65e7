#pragma once

#include "magma_config.h"

#ifdef MAGMA_HAVE_CUDA
#include <cusolverDn.h>

namespace tephra::bench {

/// One for the process, on the default stream.
inline cusolverDnHandle_t cusolver_handle() {
    static const cusolverDnHandle_t handle = [] {
        cusolverDnHandle_t made = nullptr;
        cusolverDnCreate(&made);
        return made;
    }();
    return handle;
}

}  // namespace tephra::bench
#endif
