// What a kernel's launcher passes on without looking inside. Kernel files include this in place of
// queue.hpp, whose standard headers would cost each of them seconds.
#pragma once

struct CUctx_st;
struct CUstream_st;
struct magma_queue;

namespace tephra {

using Queue = magma_queue;

/// cudaStream_t. Null is the current device's default stream.
using Stream = CUstream_st*;

/// CUcontext. Null is the thread's own if that is on the device, and else the device's primary one.
using DriverContext = CUctx_st*;

}  // namespace tephra
