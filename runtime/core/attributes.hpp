// Function attributes that mean something to nvcc and nothing to a host compiler.
#pragma once

#ifdef __CUDACC__
#define TEPHRA_HOST_DEVICE __host__ __device__ __forceinline__
/// For rare paths, which unrolled code should call and not copy.
#define TEPHRA_HOST_DEVICE_COLD __host__ __device__ __noinline__
#else
#define TEPHRA_HOST_DEVICE inline
#define TEPHRA_HOST_DEVICE_COLD inline
#endif

#ifdef __CUDA_ARCH__
#define TEPHRA_UNROLL _Pragma("unroll")
#define TEPHRA_NO_UNROLL _Pragma("unroll 1")
#define TEPHRA_PRAGMA(text) _Pragma(#text)
#define TEPHRA_UNROLL_BY(turns) TEPHRA_PRAGMA(unroll turns)
#else
#define TEPHRA_UNROLL
#define TEPHRA_NO_UNROLL
#define TEPHRA_UNROLL_BY(turns)
#endif
