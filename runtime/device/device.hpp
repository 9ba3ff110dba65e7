// Everything that a kernel knows about the hardware. All inline PTX and all fallbacks for older
// GPUs are here, and so is the seam for the emulator, which supplies the same names.
//
// Blocks are one-dimensional and whole warps. Every lane of a warp takes part in each of its
// shuffles, votes and reductions, and every thread of a block in each of its barriers.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstring>

#include "runtime/queue.hpp"
#include "runtime/views.hpp"

namespace tephra::device {

constexpr int warp_size = 32;

struct Launch {
    Index blocks;  ///< along x, which is long enough for any batch
    int threads;
    Index layers = 1;  ///< along y: see layers_for
    std::size_t shared_bytes = 0;
};

/// As many layers as there are items, up to the hardware's limit. Kernels loop over the rest:
/// for (Index item = layer(); item < items; item += layer_count()).
inline Index layers_for(Index items) {
    constexpr Index most_layers = 65535;
    return std::min(items, most_layers);
}

/// How many blocks fit on a multiprocessor if each thread has this many registers.
constexpr int blocks_that_fit(int threads, int registers) {
    constexpr int register_file = 65536;
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ < 800
    constexpr int resident_threads = 1024;
#else
    constexpr int resident_threads = 1536;  // the least of all GPUs since
#endif
    const int rounded = (registers + 7) / 8 * 8;
    return std::clamp(register_file / rounded, threads, resident_threads) / threads;
}

}  // namespace tephra::device

#ifdef TEPHRA_EMULATOR_HEADER
#include TEPHRA_EMULATOR_HEADER
#else

#include "runtime/cuda/check.hpp"
#include "runtime/cuda/loading.hpp"

/// Opens a kernel's definition. The arguments are its launch bounds: the threads in a block and,
/// optionally, the blocks that must fit on a multiprocessor.
#define TEPHRA_KERNEL(...) __global__ void __launch_bounds__(__VA_ARGS__)
#define TEPHRA_DEVICE __device__ __forceinline__
/// For rare paths, which unrolled code should call and not copy.
#define TEPHRA_DEVICE_COLD __device__ __noinline__

namespace tephra::device {

template <auto Kernel>
inline const cuda::LinkedKernel linked(reinterpret_cast<const void*>(Kernel));

template <auto Kernel, class... Arguments>
void launch(const Queue& queue, const Launch& shape, const Arguments&... arguments) {
    static_cast<void>(linked<Kernel>);  // naming it here lists the kernel before main starts
    cuda::require_kernels();
    constexpr std::size_t shared_without_asking = 48 * 1024;
    if (shape.shared_bytes > shared_without_asking) {
        cuda::check(cudaFuncSetAttribute(Kernel, cudaFuncAttributeMaxDynamicSharedMemorySize,
                                         static_cast<int>(shape.shared_bytes)));
    }
    cudaLaunchConfig_t config{};
    config.gridDim = dim3(static_cast<unsigned>(shape.blocks), static_cast<unsigned>(shape.layers));
    config.blockDim = dim3(shape.threads);
    config.dynamicSmemBytes = shape.shared_bytes;
    config.stream = queue.stream;
    cuda::check(cudaLaunchKernelEx(&config, Kernel, arguments...));
}

TEPHRA_DEVICE int thread() {
    return static_cast<int>(threadIdx.x);
}
TEPHRA_DEVICE Index block() {
    return blockIdx.x;
}
TEPHRA_DEVICE Index layer() {
    return blockIdx.y;
}
TEPHRA_DEVICE Index layer_count() {
    return gridDim.y;
}

/// The block's shared memory. Launch with shared_bytes = sizeof(Storage).
template <class Storage>
TEPHRA_DEVICE Storage& shared() {
    extern __shared__ __align__(16) unsigned char shared_bytes[];
    return *reinterpret_cast<Storage*>(shared_bytes);
}

constexpr unsigned all_lanes = 0xffffffffU;

TEPHRA_DEVICE void sync_block() {
    __syncthreads();
}
TEPHRA_DEVICE void sync_warp() {
    __syncwarp();
}
TEPHRA_DEVICE unsigned ballot(bool vote) {
    return __ballot_sync(all_lanes, vote);
}
TEPHRA_DEVICE bool any_lane(bool vote) {
    return __any_sync(all_lanes, vote);
}
/// Counting from 1; 0 if there is none.
TEPHRA_DEVICE int first_set_bit(unsigned bits) {
    return __ffs(static_cast<int>(bits));
}
TEPHRA_DEVICE int highest_bit(unsigned bits) {
    return 31 - __clz(static_cast<int>(bits));
}

template <class T, class Move>
TEPHRA_DEVICE T move_by_words(T value, Move move) {
    static_assert(sizeof(T) % sizeof(int) == 0);
    int words[sizeof(T) / sizeof(int)];
    memcpy(words, &value, sizeof(T));
    TEPHRA_UNROLL
    for (int& word : words) word = move(word);
    memcpy(&value, words, sizeof(T));
    return value;
}

/// The value that lane `source` of the warp passes.
template <class T>
TEPHRA_DEVICE T shuffle(T value, int source) {
    return move_by_words(value, [=](int word) { return __shfl_sync(all_lanes, word, source); });
}

/// The value of the lane whose number differs from this one's in the bits of `mask`.
template <class T>
TEPHRA_DEVICE T shuffle_xor(T value, int mask) {
    return move_by_words(value, [=](int word) { return __shfl_xor_sync(all_lanes, word, mask); });
}

TEPHRA_DEVICE int warp_max(int value) {
#if __CUDA_ARCH__ >= 800
    return __reduce_max_sync(all_lanes, value);
#else
    for (int mask = warp_size / 2; mask > 0; mask /= 2)
        value = max(value, shuffle_xor(value, mask));
    return value;
#endif
}

/// For integers only: the order of floating-point sums must not vary.
TEPHRA_DEVICE void atomic_add(unsigned long long& total, unsigned long long amount) {
    atomicAdd(&total, amount);
}

/// 1 / x, where x and 1 / x are both normal: a division without its branch for the other cases.
TEPHRA_DEVICE float reciprocal(float x) {
    float r;
    asm("rcp.approx.ftz.f32 %0, %1;" : "=f"(r) : "f"(x));
    return fmaf(r, fmaf(-x, r, 1), r);
}

TEPHRA_DEVICE double reciprocal(double x) {
    double r;
    asm("rcp.approx.ftz.f64 %0, %1;" : "=d"(r) : "d"(x));
    const double error = fma(-x, r, 1.0);
    r = fma(r, fma(error, error, error), r);
    return fma(r, fma(-x, r, 1.0), r);
}

}  // namespace tephra::device

#endif
