#pragma once

#include "magma_config.h"

#ifdef MAGMA_HAVE_CUDA
#include <cusolverDn.h>

namespace tephra::bench {

template <class Handle>
Handle made_by(cusolverStatus_t (*create)(Handle*)) {
    Handle made = nullptr;
    create(&made);
    return made;
}

/// One for the process, on the default stream.
inline cusolverDnHandle_t cusolver_handle() {
    static const cusolverDnHandle_t handle = made_by(cusolverDnCreate);
    return handle;
}

}  // namespace tephra::bench
#endif
