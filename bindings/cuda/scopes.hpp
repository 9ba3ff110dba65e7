// All of tephra.cuh, before it is bundled.
#pragma once

#include "bindings/cuda/spectral.hpp"
#include "bindings/cuda/thread.hpp"

#if defined(__CUDACC__) || defined(TEPHRA_EMULATOR_HEADER)
#include "bindings/cuda/block.hpp"
#include "bindings/cuda/warp.hpp"
#endif
