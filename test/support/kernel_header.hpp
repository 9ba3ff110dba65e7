// tephra.cuh as each compiler of a test's kernel file can take it.
#pragma once

#if defined(__CUDACC__) || defined(TEPHRA_EMULATOR_HEADER)
#define TEPHRA_TEST_HAS_KERNELS
#include "runtime/device/device.hpp"
#endif

// The bundle cannot reach the emulator, which therefore gets its parts.
#ifdef TEPHRA_EMULATOR_HEADER
#include "bindings/cuda/scopes.hpp"

namespace tephra {
using in_kernel::Diag, in_kernel::Layout, in_kernel::needs, in_kernel::Op, in_kernel::Side,
    in_kernel::Uplo;
}
#else
#include "bindings/cuda/tephra.cuh"
#include "runtime/matrix.hpp"
#endif
