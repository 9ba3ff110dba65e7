// Everything that a kernel knows about the hardware. All inline PTX but reciprocal.hpp's, and all
// fallbacks for older GPUs, are here. So is the seam for the emulator, which supplies the same
// names.
//
// Blocks are one-dimensional and whole warps. Every lane of a warp takes part in each of its
// shuffles, votes and reductions, and every thread of a block in each of its barriers.
#pragma once

#include <cstddef>
#include <cstring>
#include <type_traits>

#include "runtime/device/launch.hpp"
#include "runtime/device/reciprocal.hpp"
#include "runtime/device/warp_size.hpp"
#include "runtime/matrix.hpp"

namespace tephra::device {

/// What one block can write, and another read, in one piece.
using Word = unsigned long long;

}  // namespace tephra::device

#ifdef TEPHRA_EMULATOR_HEADER
#include TEPHRA_EMULATOR_HEADER
#else

#include "runtime/cuda/kernels.hpp"

/// Opens a kernel's definition. The arguments are its launch bounds: the threads in a block and,
/// optionally, the blocks that must fit on a multiprocessor.
#define TEPHRA_KERNEL(...) __global__ void __launch_bounds__(__VA_ARGS__)
/// For a const argument that is to be read where it is used, as nvcc does unasked only for one of
/// more than 128 bytes.
#define TEPHRA_GRID_CONSTANT __grid_constant__
#define TEPHRA_DEVICE __device__ __forceinline__
#define TEPHRA_DEVICE_COLD __device__ __noinline__

namespace tephra::device {

#ifdef TEPHRA_BLOCKS_OF_ANY_SHAPE  // a user's, in tephra.cuh
TEPHRA_DEVICE int thread() {
    const unsigned number = threadIdx.x + blockDim.x * (threadIdx.y + blockDim.y * threadIdx.z);
    return static_cast<int>(number % 1024);  // it is less anyway, but now nvcc knows its sign
}
TEPHRA_DEVICE int thread_count() {
    return static_cast<int>(blockDim.x * blockDim.y * blockDim.z);
}
#else
TEPHRA_DEVICE int thread() {
    return static_cast<int>(threadIdx.x);
}
TEPHRA_DEVICE int thread_count() {
    return static_cast<int>(blockDim.x);
}
#endif
TEPHRA_DEVICE Index block() {
    return blockIdx.x;
}
TEPHRA_DEVICE Index block_count() {
    return gridDim.x;
}
TEPHRA_DEVICE Index block_y() {
    return blockIdx.y;
}
TEPHRA_DEVICE Index block_count_y() {
    return gridDim.y;
}

/// The block's shared memory. Launch with shared_bytes = sizeof(Storage), or see SharedArena.
template <class Storage>
TEPHRA_DEVICE Storage& shared() {
    extern __shared__ __align__(16) unsigned char shared_bytes[];
    return *reinterpret_cast<Storage*>(shared_bytes);
}

constexpr unsigned all_lanes = 0xffffffffU;

/// The warp's number in its block. The shuffle tells the compiler that a branch on it keeps the
/// lanes together, so all must call.
TEPHRA_DEVICE int warp() {
    return __shfl_sync(all_lanes, static_cast<int>(static_cast<unsigned>(thread()) / warp_size), 0);
}

TEPHRA_DEVICE void sync_block() {
    __syncthreads();
}
/// A barrier too.
TEPHRA_DEVICE bool any_in_block(bool vote) {
    return __syncthreads_or(static_cast<int>(vote)) != 0;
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
TEPHRA_DEVICE int set_bits(unsigned bits) {
    return __popc(bits);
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

/// The same within each run of `Lanes` lanes, from whose first `source` counts, modulo `Lanes`. A
/// constant one then takes no register.
template <int Lanes, class T>
TEPHRA_DEVICE T shuffle_within(T value, int source) {
    return move_by_words(value,
                         [=](int word) { return __shfl_sync(all_lanes, word, source, Lanes); });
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

TEPHRA_DEVICE bool is_global(const void* address) {
    return __isGlobal(address) != 0;
}

/// Starts a copy from global to shared memory. This thread has it after cp_async_wait_all.
template <class T>
TEPHRA_DEVICE void cp_async(T& target, const T& source) {
#if __CUDA_ARCH__ >= 800
    asm volatile("cp.async.ca.shared.global [%0], [%1], %2;" ::"r"(
                     static_cast<unsigned>(__cvta_generic_to_shared(&target))),
                 "l"(__cvta_generic_to_global(&source)), "n"(sizeof(T))
                 : "memory");
#else
    target = source;
#endif
}

/// The same for a source whose line the L2 cache should give up first.
template <class T>
TEPHRA_DEVICE void cp_async_streaming(T& target, const T& source) {
#if __CUDA_ARCH__ >= 800
    Word policy;
    asm("createpolicy.fractional.L2::evict_first.b64 %0, 1.0;" : "=l"(policy));
    asm volatile("cp.async.ca.shared.global.L2::cache_hint [%0], [%1], %2, %3;" ::"r"(
                     static_cast<unsigned>(__cvta_generic_to_shared(&target))),
                 "l"(__cvta_generic_to_global(&source)), "n"(sizeof(T)), "l"(policy)
                 : "memory");
#else
    target = source;
#endif
}

/// As cp_async, with no branch. A source that is not wanted is not read, and may be any address.
template <class T>
TEPHRA_DEVICE void cp_async_if(T& target, const T* source, bool wanted) {
#if __CUDA_ARCH__ >= 800
    asm volatile(
        "{ .reg .pred wanted; setp.ne.b32 wanted, %3, 0;"
        " @wanted cp.async.ca.shared.global [%0], [%1], %2; }" ::"r"(
            static_cast<unsigned>(__cvta_generic_to_shared(&target))),
        "l"(__cvta_generic_to_global(source)), "n"(sizeof(T)), "r"(static_cast<int>(wanted))
        : "memory");
#else
    if (wanted) target = *source;
#endif
}

/// As that, but a target whose source is not wanted becomes zero.
/// The L2 cache fetches 256 bytes around a wanted source, for callers that will come back for them.
template <class T>
TEPHRA_DEVICE void cp_async_or_zero(T& target, const T* source, bool wanted) {
#if __CUDA_ARCH__ >= 800
    asm volatile(
        "{ .reg .pred ignored; setp.eq.b32 ignored, %3, 0;"
        " cp.async.ca.shared.global.L2::256B [%0], [%1], %2, ignored; }" ::"r"(
            static_cast<unsigned>(__cvta_generic_to_shared(&target))),
        "l"(__cvta_generic_to_global(source)), "n"(sizeof(T)), "r"(static_cast<int>(wanted))
        : "memory");
#else
    target = wanted ? *source : T{};
#endif
}

TEPHRA_DEVICE void cp_async_wait_all() {
#if __CUDA_ARCH__ >= 800
    asm volatile("cp.async.wait_all;" ::: "memory");
#endif
}

/// Makes a group, which may be empty, of the copies that this thread has started since the last.
TEPHRA_DEVICE void cp_async_commit() {
#if __CUDA_ARCH__ >= 800
    asm volatile("cp.async.commit_group;" ::: "memory");
#endif
}

/// As cp_async_wait_all, for all of this thread's groups but the latest few.
template <int Latest>
TEPHRA_DEVICE void cp_async_wait() {
#if __CUDA_ARCH__ >= 800
    asm volatile("cp.async.wait_group %0;" ::"n"(Latest) : "memory");
#endif
}

/// Asks for the line of global memory that holds `entry` to be brought into the L2 cache.
template <class T>
TEPHRA_DEVICE void prefetch(const T& entry) {
    asm volatile("prefetch.global.L2 [%0];" ::"l"(__cvta_generic_to_global(&entry)));
}

/// The same value, but the compiler cannot know that. It then keeps nothing that it has worked out
/// from it from one turn of a loop to the next.
TEPHRA_DEVICE int opaque(int value) {
    asm volatile("" : "+r"(value));
    return value;
}

/// A store to global memory, whose line the caches should give up first.
template <class T>
TEPHRA_DEVICE void store_streaming(T* target, T value) {
    using Bits = std::conditional_t<sizeof(T) == 4, float,
                                    std::conditional_t<sizeof(T) == 8, double, double2>>;
    Bits bits;
    memcpy(&bits, &value, sizeof(T));
    __stcs(reinterpret_cast<Bits*>(target), bits);
}

#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ < 800
constexpr bool has_mma = false;
#else
constexpr bool has_mma = true;
#endif

/// C += A B by the warp, for C and A of 16 x 8 and B of 8 x 8. It is slow without has_mma. Lane
/// 4 g + t holds
///   c0 = C(g, 2t)   c1 = C(g, 2t + 1)   c2 = C(g + 8, 2t)   c3 = C(g + 8, 2t + 1)
///   a0 = A(g, t)    a1 = A(g + 8, t)    a2 = A(g, t + 4)    a3 = A(g + 8, t + 4)
///   b0 = B(t, g)    b1 = B(t + 4, g)
TEPHRA_DEVICE void mma(double& c0, double& c1, double& c2, double& c3, const double (&a)[4],
                       const double (&b)[2]) {
#if __CUDA_ARCH__ >= 900
    asm volatile(
        "mma.sync.aligned.m16n8k8.row.col.f64.f64.f64.f64"
        " {%0, %1, %2, %3}, {%4, %5, %6, %7}, {%8, %9}, {%0, %1, %2, %3};"
        : "+d"(c0), "+d"(c1), "+d"(c2), "+d"(c3)
        : "d"(a[0]), "d"(a[1]), "d"(a[2]), "d"(a[3]), "d"(b[0]), "d"(b[1]));
#elif __CUDA_ARCH__ >= 800
    const auto quarter = [](double& even, double& odd, double left, double right) {
        asm volatile(
            "mma.sync.aligned.m8n8k4.row.col.f64.f64.f64.f64 {%0, %1}, {%2}, {%3}, {%0, %1};"
            : "+d"(even), "+d"(odd)
            : "d"(left), "d"(right));
    };
    quarter(c0, c1, a[0], b[0]);
    quarter(c2, c3, a[1], b[0]);
    quarter(c0, c1, a[2], b[1]);
    quarter(c2, c3, a[3], b[1]);
#else
    TEPHRA_NO_UNROLL
    for (int t = 0; t < 4; ++t) {
        TEPHRA_UNROLL
        for (int half = 0; half < 2; ++half) {
            const double upper = shuffle(a[2 * half], thread() % warp_size / 4 * 4 + t);
            const double lower = shuffle(a[2 * half + 1], thread() % warp_size / 4 * 4 + t);
            const double even = shuffle(b[half], thread() % 4 * 8 + t);
            const double odd = shuffle(b[half], thread() % 4 * 8 + 4 + t);
            c0 += upper * even;
            c1 += upper * odd;
            c2 += lower * even;
            c3 += lower * odd;
        }
    }
#endif
}

/// Returns the total before. For integers only: the order of floating-point sums must not vary.
template <class T>
TEPHRA_DEVICE T atomic_add(T& total, NotDeduced<T> amount) {
    static_assert(std::is_integral_v<T>);
    return atomicAdd(&total, amount);
}

TEPHRA_DEVICE void atomic_max(int& most, int value) {
    atomicMax(&most, value);
}

/// Writes a word of global memory that other blocks are polling.
TEPHRA_DEVICE void store_relaxed(Word& word, Word value) {
    asm volatile("st.relaxed.gpu.global.u64 [%0], %1;" ::"l"(__cvta_generic_to_global(&word)),
                 "l"(value)
                 : "memory");
}

TEPHRA_DEVICE Word load_relaxed(const Word& word) {
    Word value;
    asm volatile("ld.relaxed.gpu.global.u64 %0, [%1];"
                 : "=l"(value)
                 : "l"(__cvta_generic_to_global(&word))
                 : "memory");
    return value;
}

/// The same with an order: whoever acquires a value sees all that was written before its
/// release. With barriers, that extends to the two blocks. They cost less than a fence on each
/// side.
TEPHRA_DEVICE void store_release(Word& word, Word value) {
    asm volatile("st.release.gpu.global.u64 [%0], %1;" ::"l"(__cvta_generic_to_global(&word)),
                 "l"(value)
                 : "memory");
}

TEPHRA_DEVICE Word load_acquire(const Word& word) {
    Word value;
    asm volatile("ld.acquire.gpu.global.u64 %0, [%1];"
                 : "=l"(value)
                 : "l"(__cvta_generic_to_global(&word))
                 : "memory");
    return value;
}

/// Goes between two peeks of a thread that waits for another block.
TEPHRA_DEVICE void pause() {}

/// What one block wrote before its fence, another sees after its own, if it has peeked in between
/// at something that the first wrote later.
TEPHRA_DEVICE void fence() {
    __threadfence();
}

// Messages between the blocks of a cluster, which go straight to the receiver's shared memory.
// They need Start::clustered. A barrier is a word at the same place in every block's shared memory.
// It counts the bytes that arrive, in rounds, and a block may send for a round once the receiver
// has awaited the one before.

#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ < 900
constexpr bool has_clusters = false;
#else
constexpr bool has_clusters = true;
#endif

TEPHRA_DEVICE unsigned shared_address(const void* place) {
    return static_cast<unsigned>(__cvta_generic_to_shared(place));
}

/// Every thread of the cluster calls, before the first message.
template <int Count>
TEPHRA_DEVICE void start_barriers(Word (&barriers)[Count]) {
    if (thread() < Count)
        asm volatile("mbarrier.init.shared.b64 [%0], 1;" ::"r"(shared_address(barriers + thread()))
                     : "memory");
    asm volatile("barrier.cluster.arrive.aligned; barrier.cluster.wait.aligned;" ::: "memory");
}

/// Sets that block's counterpart of `place`, which has 4, 8 or 16 bytes.
template <class T>
TEPHRA_DEVICE void send_to_block(int block, T& place, T value, Word& barrier) {
    unsigned addresses[] = {shared_address(&place), shared_address(&barrier)};
    for (unsigned& address : addresses)
        asm("mapa.shared::cluster.u32 %0, %0, %1;" : "+r"(address) : "r"(block));
    unsigned words[4] = {};
    memcpy(words, &value, sizeof(T));
#define TEPHRA_SEND(vector, operands)                                                          \
    asm volatile("st.async.weak.shared::cluster.mbarrier::complete_tx::bytes" vector           \
                 ".b32 [%0], " operands ", [%1];" ::"r"(addresses[0]),                         \
                 "r"(addresses[1]), "r"(words[0]), "r"(words[1]), "r"(words[2]), "r"(words[3]) \
                 : "memory")
    if constexpr (sizeof(T) == 4) TEPHRA_SEND("", "%2");
    if constexpr (sizeof(T) == 8) TEPHRA_SEND(".v2", "{%2, %3}");
    if constexpr (sizeof(T) == 16) TEPHRA_SEND(".v4", "{%2, %3, %4, %5}");
#undef TEPHRA_SEND
}

/// One thread calls in each round.
TEPHRA_DEVICE void expect_bytes(Word& barrier, int bytes) {
    asm volatile(
        "mbarrier.arrive.expect_tx.shared.b64 _, [%0], %1;" ::"r"(shared_address(&barrier)),
        "r"(bytes)
        : "memory");
}

/// Rounds count from 0. If another warp of this block sends too, a barrier must come between.
TEPHRA_DEVICE void await_bytes(Word& barrier, unsigned round) {
    for (int done = 0; done == 0;) {
        asm volatile(
            "{ .reg .pred done; mbarrier.try_wait.parity.shared.b64 done, [%1], %2;"
            " selp.b32 %0, 1, 0, done; }"
            : "=r"(done)
            : "r"(shared_address(&barrier)), "r"(round % 2)
            : "memory");
    }
}

/// Lives throughout each kernel of a run whose members are independent, and all but the first of
/// which have Start::dependent. The next one fills the room that this one's last blocks leave.
struct DependentLaunch {
#if __CUDA_ARCH__ >= 900
    TEPHRA_DEVICE DependentLaunch() { asm volatile("griddepcontrol.launch_dependents;"); }

    /// The kernels still end in order, so that later work need wait only for the last.
    TEPHRA_DEVICE ~DependentLaunch() {
        if (blockIdx.x == 0) asm volatile("griddepcontrol.wait;" ::: "memory");
    }
#endif
};

}  // namespace tephra::device

#endif

namespace tephra::device {

// The thread number is never negative, which these let the compiler know.

TEPHRA_DEVICE int lane() {
    return thread() & (warp_size - 1);
}
TEPHRA_DEVICE int warp_count() {
    return static_cast<int>(static_cast<unsigned>(thread_count()) / warp_size);
}

/// std::swap, which kernels may not call.
template <class T>
TEPHRA_DEVICE void swap(T& x, T& y) noexcept {
    const T held = x;
    x = y;
    y = held;
}

}  // namespace tephra::device
