// What the runtime needs from a machine. Every method throws an Error when it fails.
#pragma once

#include <array>
#include <cstddef>
#include <functional>
#include <initializer_list>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "magma_types.h"
#include "runtime/core/faults.hpp"
#include "runtime/core/handles.hpp"

namespace tephra {

using Event = magma_event_t;

enum class Memory { device, pinned };

using Operands = std::initializer_list<const void*>;

struct DeviceInfo {
    std::string name;
    int architecture;  ///< 900 for sm_90; 0 for a CPU
    int multiprocessors;
    int shared_per_block = 0;  ///< the most bytes of shared memory that one block can have
    int shared_reserved = 0;   ///< what the system takes besides, for each block
};

/// A GPU with no more shared memory for a block than TEPHRA_SHARED_MEMORY_LIMIT says.
DeviceInfo within_limits(DeviceInfo gpu);

struct MemoryInfo {
    std::size_t free;
    std::size_t total;
};

/// `runs` runs of `run_bytes` bytes each, whose starts are a pitch apart.
struct Copy {
    void* target;
    std::size_t target_pitch;
    const void* source;
    std::size_t source_pitch;
    std::size_t run_bytes;
    std::size_t runs;
};

/// What Backend::enter found on its thread, for Backend::leave to put back.
struct ThreadState {
    int device = 0;
    DriverContext context = nullptr;
    bool switched = false;
    std::optional<int> capture_mode = std::nullopt;
};

/// Devices here are the physical ones; devices.hpp maps the numbers that users see onto them.
class Backend {
public:
    virtual ~Backend() = default;

    [[nodiscard]] virtual const char* name() const = 0;

    /// Whether routines take their kernels, or their host code.
    [[nodiscard]] virtual bool runs_kernels() const = 0;

    /// Whether a forked child can go on using it.
    [[nodiscard]] virtual bool survives_fork() const { return true; }

    [[nodiscard]] virtual const std::vector<DeviceInfo>& devices() const = 0;
    virtual int current_device() = 0;
    virtual void set_device(int device) = 0;

    /// Readies this thread for work on a device, in a way that its other code cannot notice once it
    /// has left. All but the methods above are called between the two. See DeviceScope.
    virtual ThreadState enter(int device, DriverContext /*context*/) {
        const int previous = current_device();
        set_device(device);
        return {.device = previous};
    }
    virtual void leave(const ThreadState& before) { set_device(before.device); }

    virtual DriverContext context_of(Stream /*stream*/) { return nullptr; }

    /// Throws if work on the stream would end another's graph capture, as the default one's can.
    virtual void require_usable(Stream /*stream*/) {}

    virtual bool is_capturing(Stream /*stream*/) { return false; }

    /// Does for the current device, once, what would make a routine's first call wait.
    virtual void prepare_device() {}

    /// Lets the current device's copies to and from another go straight there, if the machine can.
    virtual void reach(int /*peer*/) {}

    virtual MemoryInfo memory_info() = 0;
    virtual void* allocate(Memory memory, std::size_t bytes) = 0;
    virtual void release(Memory memory, void* pointer) = 0;
    virtual bool is_device_pointer(const void* pointer) = 0;

    /// Whether this is host memory that copies cannot reach at full speed.
    virtual bool is_pageable(const void* /*pointer*/) { return runs_kernels(); }

    /// Device memory that lives between two points of a stream. Neither call blocks.
    virtual void* allocate_scratch(std::size_t bytes, Stream stream) = 0;
    virtual void release_scratch(void* pointer, Stream stream) = 0;

    /// Sees to it that so much can be had.
    virtual void reserve_scratch(std::size_t bytes, Stream stream) {
        release_scratch(allocate_scratch(bytes, stream), stream);
    }

    virtual void copy(const Copy& copy, Stream stream) = 0;
    virtual void fill(void* target, int byte, std::size_t bytes, Stream stream) = 0;

    /// Takes no memory and none of our kernels, so it works when other things have failed.
    virtual void fill_ints(int* target, int value, std::size_t count, Stream stream) = 0;

    /// The record for work that is enqueued now, and those that a wait for the stream must look at,
    /// of which any may be null.
    virtual FaultRecord& fault_record(Stream stream) = 0;
    virtual std::array<FaultRecord*, 2> fault_records(Stream stream) = 0;

    /// Runs host code on the device's `operands`, in its turn on a stream. Only where device memory
    /// is the host's.
    virtual void run_on_host(const std::function<void()>& work, Operands operands,
                             Stream stream) = 0;

    virtual Stream create_stream() = 0;

    /// A stream whose kernels go ahead of others' that wait for room. It need not be ordered with
    /// the default stream.
    virtual Stream create_urgent_stream() { return create_stream(); }

    virtual void destroy_stream(Stream stream) = 0;
    virtual void synchronize(Stream stream) = 0;

    virtual Event create_event(bool timed) = 0;
    virtual void destroy_event(Event event) = 0;
    virtual void record(Event event, Stream stream) = 0;
    virtual void wait(Stream stream, Event event) = 0;
    virtual void synchronize(Event event) = 0;
};

/// That of the numbered devices, chosen on first use by TEPHRA_DEVICE and never destroyed. Throws
/// in a forked child of a process that has a GPU.
Backend& default_backend();

/// That of TEPHRA_CPU_DEVICE. It starts no GPU, whatever TEPHRA_DEVICE says.
Backend& cpu_backend();

/// That of the queue whose work this thread is doing, and else the default one. See DeviceScope.
Backend& backend();

/// The back end of this build that runs kernels. Throws, saying why, if it cannot be had: with
/// MAGMA_ERR_NOT_FOUND if the machine has none, and with another code if its own cannot be used.
std::unique_ptr<Backend> open_accelerator();

/// What TEPHRA_DEVICE calls it.
const char* accelerator_name();

}  // namespace tephra
