// The emulated back end: the cpu back end's memory, with late streams and kernels.

#include "test/emulator/backend.hpp"

#include <cstring>
#include <map>
#include <mutex>

#include "runtime/cpu/backend.hpp"
#include "runtime/error.hpp"
#include "test/emulator/grid.hpp"
#include "test/emulator/streams.hpp"
#include "test/support/allocation_failure.hpp"

namespace tephra::emulator {
namespace {

using test::AllocationFailure;

class EmulatedBackend final : public CpuBackend {
public:
    [[nodiscard]] const char* name() const override { return accelerator_name(); }
    [[nodiscard]] bool runs_kernels() const override { return true; }
    [[nodiscard]] const std::vector<DeviceInfo>& devices() const override { return devices_; }

    /// Streams and events take memory too, as on a GPU, so that a leak of any kind shows here.
    MemoryInfo memory_info() override {
        const std::scoped_lock lock(mutex_);
        std::size_t used = streams_.count() + events_;
        for (const auto& [pointer, bytes] : sizes_) used += bytes;
        return {capacity - used, capacity};
    }

    void* allocate(Memory memory, std::size_t bytes) override {
        const std::scoped_lock lock(mutex_);
        claim(bytes, memory == Memory::device ? MAGMA_ERR_DEVICE_ALLOC : MAGMA_ERR_HOST_ALLOC);
        const AllocationFailure::Pause bookkeeping;
        void* pointer = CpuBackend::allocate(memory, bytes);
        sizes_[pointer] = bytes;
        return std::memset(pointer, poison, bytes);
    }

    void release(Memory memory, void* pointer) override {
        const std::scoped_lock lock(mutex_);
        synchronize(Stream{});  // as cudaFree does
        release_now(memory, pointer);
    }

    void release_scratch(void* pointer, Stream stream) override {
        const AllocationFailure::Pause bookkeeping;
        enqueue(stream, [this, pointer] { release_now(Memory::device, pointer); });
    }

    void copy(const Copy& copy, Stream stream) override {
        enqueue(stream, [this, copy] { CpuBackend::copy(copy, nullptr); });
    }

    void fill(void* target, int byte, std::size_t bytes, Stream stream) override {
        enqueue(stream, [=] { std::memset(target, byte, bytes); });
    }

    void run_on_host(const std::function<void()>& work, Stream stream) override {
        enqueue(stream, [work] {
            const AllocationFailure::Pause bookkeeping;
            work();
        });
    }

    Stream create_stream() override {
        const std::scoped_lock lock(mutex_);
        claim(1, MAGMA_ERR_DEVICE_ALLOC);
        return reinterpret_cast<Stream>(streams_.create());
    }

    void destroy_stream(Stream stream) override {
        const std::scoped_lock lock(mutex_);
        streams_.destroy(late(stream));
    }

    void synchronize(Stream stream) override {
        const std::scoped_lock lock(mutex_);
        const AllocationFailure::Pause bookkeeping;
        LateStreams::run_to(enqueue(stream, {}));
    }

    Event create_event(bool /*timed*/) override {
        const std::scoped_lock lock(mutex_);
        claim(1, MAGMA_ERR_DEVICE_ALLOC);
        auto* mark = new Mark;
        ++events_;
        return reinterpret_cast<Event>(mark);
    }

    void destroy_event(Event event) override {
        const std::scoped_lock lock(mutex_);
        delete &mark(event);
        --events_;
    }

    void record(Event event, Stream stream) override {
        const std::scoped_lock lock(mutex_);
        const AllocationFailure::Pause bookkeeping;
        mark(event) = enqueue(stream, {});
    }

    void wait(Stream stream, Event event) override {
        const std::scoped_lock lock(mutex_);
        const AllocationFailure::Pause bookkeeping;
        streams_.enqueue(late(stream), {}, mark(event));
    }

    void synchronize(Event event) override {
        const std::scoped_lock lock(mutex_);
        const AllocationFailure::Pause bookkeeping;
        LateStreams::run_to(mark(event));
    }

    Mark enqueue(Stream stream, std::function<void()> work) {
        const std::scoped_lock lock(mutex_);
        return streams_.enqueue(late(stream), std::move(work));
    }

private:
    static constexpr std::size_t capacity = std::size_t{1} << 30;

    static LateStream* late(Stream stream) { return reinterpret_cast<LateStream*>(stream); }
    static Mark& mark(Event event) { return *reinterpret_cast<Mark*>(event); }

    void claim(std::size_t bytes, int code) {
        if (AllocationFailure::strikes() || bytes > memory_info().free) {
            throw Error(code, "emulator: " + std::to_string(bytes) + " bytes were asked for");
        }
    }

    void release_now(Memory memory, void* pointer) {
        CpuBackend::release(memory, pointer);
        sizes_.erase(pointer);
    }

    // It takes the H100's architecture so that it follows the H100's tuning table.
    std::vector<DeviceInfo> devices_{
        {"emulated GPU", 900, multiprocessors, most_shared_bytes, 1024}};
    std::recursive_mutex mutex_;
    LateStreams streams_;
    std::map<void*, std::size_t> sizes_;
    std::size_t events_ = 0;
};

}  // namespace

void enqueue(Stream stream, std::function<void()> work) {
    dynamic_cast<EmulatedBackend&>(backend()).enqueue(stream, std::move(work));
}

}  // namespace tephra::emulator

std::unique_ptr<tephra::Backend> tephra::open_accelerator() {
    return std::make_unique<emulator::EmulatedBackend>();
}

const char* tephra::accelerator_name() {
    return "emulated";
}

/// A request that no machine could meet should fail as it does without the sanitizer.
extern "C" const char* __asan_default_options() {  // NOLINT(bugprone-reserved-identifier)
    return "allocator_may_return_null=1";
}
