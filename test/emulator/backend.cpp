// The emulated back end: the cpu back end's memory, with late streams and kernels. Each virtual
// device is a GPU of its own, which refuses what belongs to another.

#include "test/emulator/backend.hpp"

#include <cstring>
#include <map>
#include <mutex>
#include <span>

#include "runtime/core/environment.hpp"
#include "runtime/core/error.hpp"
#include "runtime/cpu/backend.hpp"
#include "runtime/queue.hpp"
#include "test/emulator/accounts.hpp"
#include "test/emulator/grid.hpp"
#include "test/emulator/streams.hpp"
#include "test/support/allocation_failure.hpp"
#include "test/support/device_stats.hpp"

namespace tephra::emulator {
namespace {

using test::AllocationFailure;

constinit thread_local int current = 0;

struct LateEvent {
    int device;
    Mark mark = {};
};

class EmulatedBackend final : public CpuBackend {
public:
    [[nodiscard]] const char* name() const override { return accelerator_name(); }
    [[nodiscard]] bool runs_kernels() const override { return true; }
    [[nodiscard]] const std::vector<DeviceInfo>& devices() const override { return devices_; }
    int current_device() override { return current; }
    void set_device(int device) override { current = device; }

    void reach(int peer) override {
        const Books books(mutex_);
        accounts_.allow_reach(current, peer);
    }

    /// Streams and events take memory too, as on a GPU, so that a leak of any kind shows here.
    MemoryInfo memory_info() override {
        const Books books(mutex_);
        const std::size_t used =
            streams_.count(current) + events_[current] + accounts_.used(current);
        const std::size_t capacity = test::device_stats[current].capacity;
        return {capacity - std::min(used, capacity), capacity};
    }

    void* allocate(Memory memory, std::size_t bytes) override {
        claim(bytes, memory == Memory::device ? MAGMA_ERR_DEVICE_ALLOC : MAGMA_ERR_HOST_ALLOC);
        const Books books(mutex_);
        void* pointer = CpuBackend::allocate(memory, bytes);
        accounts_.add(pointer, bytes, memory, current);
        return std::memset(pointer, poison, bytes);
    }

    /// As cudaFree does, it waits for one device, and not for others that may be reading.
    void release(Memory memory, void* pointer) override {
        const Books books(mutex_);
        streams_.finish(accounts_.owner(pointer).value_or(current));
        release_now(memory, pointer);
    }

    void* allocate_scratch(std::size_t bytes, Stream stream) override {
        check("scratch memory", stream, {});
        void* const pointer = allocate(Memory::device, bytes);
        const Books books(mutex_);
        accounts_.take_scratch(pointer);
        return pointer;
    }

    void release_scratch(void* pointer, Stream stream) override {
        const Books books(mutex_);
        check("scratch memory", stream, {&pointer, 1});
        accounts_.return_scratch(pointer);
        enqueue(stream, [this, pointer] { release_now(Memory::device, pointer); });
    }

    void copy(const Copy& copy, Stream stream) override {
        {
            const Books books(mutex_);
            accounts_.count(copy, late(stream).device);
        }
        enqueue(stream, [this, copy] { CpuBackend::copy(copy, nullptr); });
    }

    void fill(void* target, int byte, std::size_t bytes, Stream stream) override {
        check("a fill", stream, {&target, 1});
        enqueue(stream, [=] { std::memset(target, byte, bytes); });
    }

    void fill_ints(int* target, int value, std::size_t count, Stream stream) override {
        const void* const start = target;
        check("a fill", stream, {&start, 1});
        enqueue(stream, [=] { std::fill_n(target, count, value); });
    }

    FaultRecord& fault_record(Stream stream) override {
        const Books books(mutex_);
        return faults_[&late(stream)];
    }

    void run_on_host(const std::function<void()>& work, Operands operands, Stream stream) override {
        check("BLAS", stream, operands);
        enqueue(stream, work);
    }

    Stream create_stream() override { return make_stream(true); }
    Stream create_urgent_stream() override { return make_stream(false); }

    /// Its pending tasks still run when something waits for them.
    void destroy_stream(Stream stream) override {
        const Books books(mutex_);
        late(stream).destroyed = true;
    }

    void synchronize(Stream stream) override {
        const Books books(mutex_);
        LateStreams::run_to(enqueue(stream, {}));
    }

    Event create_event(bool /*timed*/) override {
        claim(1, MAGMA_ERR_DEVICE_ALLOC);
        const Books books(mutex_);
        ++events_[current];
        return reinterpret_cast<Event>(new LateEvent{current});
    }

    void destroy_event(Event event) override {
        const Books books(mutex_);
        --events_[late(event).device];
        delete &late(event);
    }

    void record(Event event, Stream stream) override {
        const Books books(mutex_);
        if (late(event).device != late(stream).device)
            refuse_device("a queue", late(stream).device, "an event", late(event).device);
        late(event).mark = enqueue(stream, {});
    }

    void wait(Stream stream, Event event) override {
        const Books books(mutex_);
        streams_.enqueue(late(stream), {}, late(event).mark);
    }

    void synchronize(Event event) override {
        const Books books(mutex_);
        LateStreams::run_to(late(event).mark);
    }

    /// Throws unless the stream, and any device memory among the operands, is the current device's.
    void check(const char* user, Stream stream, std::span<const void* const> operands) {
        const Books books(mutex_);
        if (late(stream).device != current)
            refuse_device(user, current, "a queue", late(stream).device);
        for (const void* operand : operands) accounts_.check(operand, current, user);
    }

    /// Its own allocations may be made to fail, as a GPU may fail to take work.
    Mark enqueue(Stream stream, std::function<void()> work) {
        const std::scoped_lock lock(mutex_);
        return streams_.enqueue(late(stream), std::move(work));
    }

private:
    /// Holds the lock, for bookkeeping whose allocations never fail.
    struct Books {
        explicit Books(std::recursive_mutex& mutex) : lock(mutex) {}

        std::scoped_lock<std::recursive_mutex> lock;
        AllocationFailure::Pause pause;
    };

    LateStream& late(Stream stream) {
        const Books books(mutex_);
        return stream != nullptr ? *reinterpret_cast<LateStream*>(stream)
                                 : streams_.default_of(current);
    }

    static LateEvent& late(Event event) { return *reinterpret_cast<LateEvent*>(event); }

    Stream make_stream(bool blocking) {
        claim(1, MAGMA_ERR_DEVICE_ALLOC);
        const Books books(mutex_);
        return reinterpret_cast<Stream>(&streams_.create(current, blocking));
    }

    void claim(std::size_t bytes, int code) {
        if (AllocationFailure::strikes() || bytes > memory_info().free) {
            throw Error(code, "emulator: " + std::to_string(bytes) + " bytes were asked for");
        }
    }

    void release_now(Memory memory, void* pointer) {
        CpuBackend::release(memory, pointer);
        accounts_.remove(pointer);
    }

    // They take the H100's architecture so that they follow the H100's tuning table.
    std::vector<DeviceInfo> devices_ =
        std::vector(environment::count("TEPHRA_VIRTUAL_DEVICES").value_or(1),
                    within_limits({"emulated GPU", 900, multiprocessors, most_shared_bytes, 1024}));
    std::recursive_mutex mutex_;
    LateStreams streams_;
    Accounts accounts_;
    std::map<int, std::size_t> events_;
    std::map<const LateStream*, FaultRecord> faults_;
};

}  // namespace

void enqueue(const Queue& queue, std::function<void()> work,
             const std::vector<const void*>& words) {
    auto& emulated = dynamic_cast<EmulatedBackend&>(backend());
    emulated.check("a kernel", queue.stream, words);
    emulated.enqueue(queue.stream, std::move(work));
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
