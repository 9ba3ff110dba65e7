#include "runtime/cuda/scratch.hpp"

#include <algorithm>
#include <atomic>
#include <bit>
#include <list>

#include "runtime/cuda/check.hpp"
#include "runtime/cuda/context.hpp"
#include "runtime/cuda/driver.hpp"
#include "runtime/cuda/last_use.hpp"

namespace tephra::cuda {
namespace {

/// A pool of our own, because the settings of the default one belong to the user. Pools outlive
/// contexts. Null if the device cannot have one now.
CUmemoryPool pool_of(int device) {
    static std::mutex& mutex = *new std::mutex;
    static auto& pools = *new std::vector<CUmemoryPool>(backend().devices().size());
    const std::scoped_lock lock(mutex);
    if (pools[device] != nullptr) return pools[device];

    CUmemPoolProps properties{};
    properties.allocType = CU_MEM_ALLOCATION_TYPE_PINNED;
    properties.location.type = CU_MEM_LOCATION_TYPE_DEVICE;
    properties.location.id = device;
    CUmemoryPool pool = nullptr;
    if (driver().cuMemPoolCreate(&pool, &properties) != CUDA_SUCCESS) return nullptr;
    std::uint64_t kept = idle_scratch_bytes;
    check(cudaMemPoolSetAttribute(pool, cudaMemPoolAttrReleaseThreshold, &kept));
    return pools[device] = pool;
}

/// The graph that a stream's work goes to, if any.
struct Capture {
    explicit Capture(Stream stream) {
        cudaStreamCaptureStatus status{};
        check(cudaStreamGetCaptureInfo(stream, &status, &id, &graph));
        if (status == cudaStreamCaptureStatusInvalidated) check(cudaErrorStreamCaptureInvalidated);
        if (status == cudaStreamCaptureStatusNone) graph = nullptr;
    }

    unsigned long long id = 0;
    cudaGraph_t graph = nullptr;
};

struct Block {
    CUdeviceptr memory = 0;
    std::size_t bytes = 0;
    bool taken = false;
    LastUse last_use;

    /// The capture that it went to. CUDA clears the flag, on a thread of its own, once that graph
    /// and all its copies and instances are destroyed and have finished.
    std::optional<unsigned long long> capture;
    std::atomic<bool> in_a_graph = false;

    [[nodiscard]] bool is_idle() {
        if (taken || in_a_graph) return false;
        if (capture) last_use.forget();
        capture.reset();
        return last_use.is_over();
    }

    /// Whether the stream's own order makes it free.
    [[nodiscard]] bool is_behind(Stream stream, const Capture& now) const {
        const bool same_graph = now.graph != nullptr ? capture == now.id : !capture;
        return !taken && same_graph && last_use.is_on(stream);
    }

    void give_to(const Capture& now) {
        const auto release = [](void* flag) { *static_cast<std::atomic<bool>*>(flag) = false; };
        cudaUserObject_t owner = nullptr;
        check(
            cudaUserObjectCreate(&owner, &in_a_graph, release, 1, cudaUserObjectNoDestructorSync));
        in_a_graph = true;
        capture = now.id;
        const cudaError_t status =
            cudaGraphRetainUserObject(now.graph, owner, 1, cudaGraphUserObjectMove);
        if (status != cudaSuccess) cudaUserObjectRelease(owner, 1);
        check(status);
    }
};

/// A context's plain allocations. Freeing one waits for the device, so that is done unlocked.
class Blocks {
public:
    void* take(std::size_t bytes, Stream stream, const Capture& capture) {
        std::unique_lock lock(mutex_);
        Block& block = find_or_make(bytes, stream, capture, lock);
        if (capture.graph != nullptr && !block.capture) block.give_to(capture);
        block.taken = true;
        return pointer_to(block.memory);
    }

    void reserve(std::size_t bytes, Stream stream, const Capture& capture) {
        std::unique_lock lock(mutex_);
        find_or_make(bytes, stream, capture, lock);
    }

    /// Returns whether it is one of these.
    bool give_back(void* pointer, Stream stream) {
        const std::scoped_lock lock(mutex_);
        const auto block = std::ranges::find(blocks_, address_of(pointer), &Block::memory);
        if (block == blocks_.end()) return false;
        block->taken = false;
        block->last_use.mark(stream);
        return true;
    }

    void trim(std::size_t bytes_kept) {
        for (const Block& block : remove_idle(bytes_kept)) check(driver().cuMemFree(block.memory));
    }

private:
    Block& find_or_make(std::size_t bytes, Stream stream, const Capture& capture,
                        std::unique_lock<std::mutex>& lock) {
        const std::size_t rounded = round_up(bytes);
        for (Block& block : blocks_) {
            if (block.bytes < bytes || block.bytes / 2 > rounded) continue;
            if (block.is_idle()) return block;
            if (!block.is_behind(stream, capture)) continue;
            block.last_use.precede(stream);
            return block;
        }

        lock.unlock();
        std::list<Block> made(1);
        Block& block = made.front();
        block.bytes = rounded;
        if (driver().cuMemAlloc(&block.memory, block.bytes) != CUDA_SUCCESS) {
            trim(0);
            block.bytes = std::max<std::size_t>(bytes, 1);
            check(driver().cuMemAlloc(&block.memory, block.bytes));
        }
        lock.lock();
        blocks_.splice(blocks_.end(), made);
        return block;
    }

    /// By a quarter at most, to one of few sizes, so that blocks are used again.
    static std::size_t round_up(std::size_t bytes) {
        const std::size_t wanted = std::clamp<std::size_t>(bytes, 4096, PTRDIFF_MAX);
        const std::size_t step = std::bit_floor(wanted) / 4;
        return (wanted + step - 1) & ~(step - 1);
    }

    std::list<Block> remove_idle(std::size_t bytes_kept) {
        const std::scoped_lock lock(mutex_);
        std::list<Block> removed;
        std::size_t held = 0;
        for (const Block& block : blocks_) held += block.bytes;
        if (held <= bytes_kept) return removed;  // without asking CUDA about each

        for (auto next = blocks_.begin(); next != blocks_.end();) {
            const auto block = next++;
            if (!block->is_idle()) continue;
            if (block->bytes <= bytes_kept) {
                bytes_kept -= block->bytes;
            } else {
                removed.splice(removed.end(), blocks_, block);
            }
        }
        return removed;
    }

    std::mutex mutex_;
    std::list<Block> blocks_;
};

}  // namespace

void* allocate_scratch(std::size_t bytes, Stream stream) {
    auto& blocks = of_context<Blocks>();
    const Capture capture(stream);
    if (capture.graph == nullptr) {
        CUmemoryPool pool = pool_of(backend().current_device());
        CUdeviceptr memory = 0;
        if (pool != nullptr &&
            driver().cuMemAllocFromPoolAsync(&memory, bytes, pool, stream) == CUDA_SUCCESS)
            return pointer_to(memory);
    }
    return blocks.take(bytes, stream, capture);
}

void release_scratch(void* pointer, Stream stream) {
    if (is_exiting() || of_context<Blocks>().give_back(pointer, stream)) return;
    check(cudaFreeAsync(pointer, stream));
}

void reserve_scratch(std::size_t bytes, Stream stream) {
    const Capture capture(stream);
    if (capture.graph == nullptr) return release_scratch(allocate_scratch(bytes, stream), stream);
    of_context<Blocks>().reserve(bytes, stream, capture);  // which the graph does not keep
}

void trim_scratch(std::size_t bytes_kept) {
    of_context<Blocks>().trim(bytes_kept);
}

}  // namespace tephra::cuda
