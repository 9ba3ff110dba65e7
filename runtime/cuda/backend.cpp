// The cuda back end.

#include "runtime/core/backend.hpp"

#include <algorithm>
#include <cstdint>
#include <mutex>

#include "runtime/core/devices.hpp"
#include "runtime/core/error.hpp"
#include "runtime/cuda/check.hpp"
#include "runtime/cuda/context.hpp"
#include "runtime/cuda/driver.hpp"
#include "runtime/cuda/fault_records.hpp"
#include "runtime/cuda/loading.hpp"
#include "runtime/cuda/scratch.hpp"

namespace tephra {
namespace {

using cuda::check;
using cuda::check_unless_exiting;
using cuda::driver;
using cuda::FaultRecords;
using cuda::of_context;

/// At least 1. CUDA calls a missing driver insufficient, as it does an old one.
int count_devices() {
    int version = 0;
    int count = 0;
    cuda::note_pending_error();
    cudaDriverGetVersion(&version);
    const cudaError_t status = cudaGetDeviceCount(&count);
    const bool no_driver = version == 0 && status == cudaErrorInsufficientDriver;
    try {
        check(status == cudaSuccess && count == 0 ? cudaErrorNoDevice : status);
    } catch (const Error& error) {
        if (no_driver || status == cudaErrorStubLibrary)
            throw Error(MAGMA_ERR_NOT_FOUND, "no GPU driver is installed");
        if (status == cudaErrorNoDevice || status == cudaSuccess)
            throw Error(MAGMA_ERR_NOT_FOUND, "no GPU is present");
        throw;
    }
    return count;
}

DriverContext current_context() {
    DriverContext context = nullptr;
    check(driver().cuCtxGetCurrent(&context));
    return context;
}

int exchange_capture_mode(int wanted) {
    auto mode = static_cast<CUstreamCaptureMode>(wanted);
    check(driver().cuThreadExchangeStreamCaptureMode(&mode));
    return mode;
}

template <class T>
T attribute_of(const void* pointer, CUpointer_attribute attribute) {
    T value{};
    void* place = static_cast<void*>(&value);
    check(driver().cuPointerGetAttributes(1, &attribute, &place, cuda::address_of(pointer)));
    return value;
}

class CudaBackend final : public Backend {
public:
    CudaBackend() {
        const int count = count_devices();
        for (int device = 0; device < count; ++device) {
            cudaDeviceProp properties{};
            check(cudaGetDeviceProperties(&properties, device));
            devices_.push_back(
                within_limits({properties.name, 100 * properties.major + 10 * properties.minor,
                               properties.multiProcessorCount,
                               static_cast<int>(properties.sharedMemPerBlockOptin),
                               static_cast<int>(properties.reservedSharedMemPerBlock)}));
        }
        cuda::require_recent(std::ranges::max(devices_, {}, &DeviceInfo::architecture));
        primary_contexts_.resize(count);
    }

    [[nodiscard]] const char* name() const override { return "cuda"; }
    [[nodiscard]] bool runs_kernels() const override { return true; }
    [[nodiscard]] bool survives_fork() const override { return false; }
    [[nodiscard]] const std::vector<DeviceInfo>& devices() const override { return devices_; }

    int current_device() override {
        int device = 0;
        check_unless_exiting(cudaGetDevice(&device));
        return device;
    }

    void set_device(int device) override {
        if (cuda::is_exiting()) return;
        if (cuda::context_id() && current_device() == device) return;
        cuda::note_pending_error();
        check(cudaSetDevice(device));
    }

    /// cudaSetDevice is no way back: it would make a context for a thread that had none. A capture
    /// in global mode forbids many calls to all threads that have not relaxed.
    ThreadState enter(int device, DriverContext context) override {
        ThreadState before;
        const cudaError_t status = cudaGetDevice(&before.device);
        if (status == cudaErrorCudartUnloading) return before;
        check(status);
        cuda::note_pending_error();
        if (context == nullptr && device != before.device) context = primary_context(device);
        if (context != nullptr) {
            before.context = current_context();
            before.switched = context != before.context;
            if (before.switched) check(driver().cuCtxSetCurrent(context));
        }
        before.capture_mode = exchange_capture_mode(CU_STREAM_CAPTURE_MODE_RELAXED);
        return before;
    }

    void leave(const ThreadState& before) override {
        if (before.capture_mode) exchange_capture_mode(*before.capture_mode);
        if (before.switched) check(driver().cuCtxSetCurrent(before.context));
    }

    /// The names of default streams mean another stream in each context.
    DriverContext context_of(Stream stream) override {
        DriverContext context = nullptr;
        if (stream != nullptr && stream != cudaStreamLegacy && stream != cudaStreamPerThread)
            check(driver().cuStreamGetCtx(stream, &context));
        return context;
    }

    void require_usable(Stream stream) override {
        if (stream != nullptr && stream != cudaStreamLegacy) return;
        CUstreamCaptureStatus status{};
        if (driver().cuStreamIsCapturing(nullptr, &status) != CUDA_ERROR_STREAM_CAPTURE_IMPLICIT)
            return;
        throw Error(MAGMA_ERR_NOT_SUPPORTED,
                    "it works on the default stream, which would end the graph capture that is "
                    "under way on a blocking stream. Capture on a non-blocking one");
    }

    bool is_capturing(Stream stream) override {
        cudaStreamCaptureStatus status = cudaStreamCaptureStatusNone;
        check_unless_exiting(cudaStreamIsCapturing(stream, &status));
        return status != cudaStreamCaptureStatusNone;
    }

    /// If there is no room yet, the first use tries again.
    void prepare_device() override {
        static_cast<void>(cuda::load_kernels());
        of_context<FaultRecords>().prepare();
    }

    /// Where it cannot be had, CUDA takes such copies through the host.
    void reach(int peer) override {
        if (peer == current_device()) return;
        cuda::require_context();
        driver().cuCtxEnablePeerAccess(primary_context(peer), 0);
    }

    MemoryInfo memory_info() override {
        MemoryInfo info{};
        check(cudaMemGetInfo(&info.free, &info.total));
        return info;
    }

    void* allocate(Memory memory, std::size_t bytes) override {
        cuda::require_context();
        if (memory == Memory::pinned) {
            void* pointer = nullptr;
            check(driver().cuMemHostAlloc(&pointer, bytes, CU_MEMHOSTALLOC_PORTABLE),
                  MAGMA_ERR_HOST_ALLOC);
            return pointer;
        }
        CUdeviceptr address = 0;
        if (driver().cuMemAlloc(&address, bytes) != CUDA_SUCCESS) {
            cuda::trim_scratch(0);
            check(driver().cuMemAlloc(&address, bytes), MAGMA_ERR_DEVICE_ALLOC);
        }
        return cuda::pointer_to(address);
    }

    /// In the memory's own context. It waits for the device anyway, so idle scratch goes too.
    void release(Memory memory, void* pointer) override {
        if (cuda::is_exiting()) return;
        const DeviceScope scope(tephra::current_device(),
                                attribute_of<DriverContext>(pointer, CU_POINTER_ATTRIBUTE_CONTEXT));
        cuda::trim_scratch(cuda::idle_scratch_bytes);
        check(memory == Memory::device ? driver().cuMemFree(cuda::address_of(pointer))
                                       : driver().cuMemFreeHost(pointer),
              MAGMA_ERR_INVALID_PTR);
    }

    bool is_device_pointer(const void* pointer) override {
        return attribute_of<unsigned>(pointer, CU_POINTER_ATTRIBUTE_MEMORY_TYPE) ==
                   CU_MEMORYTYPE_DEVICE ||
               attribute_of<unsigned>(pointer, CU_POINTER_ATTRIBUTE_IS_MANAGED) != 0;
    }

    bool is_pageable(const void* pointer) override {
        return attribute_of<unsigned>(pointer, CU_POINTER_ATTRIBUTE_MEMORY_TYPE) == 0;
    }

    void* allocate_scratch(std::size_t bytes, Stream stream) override {
        return cuda::allocate_scratch(bytes, stream);
    }

    void release_scratch(void* pointer, Stream stream) override {
        cuda::release_scratch(pointer, stream);
    }

    void reserve_scratch(std::size_t bytes, Stream stream) override {
        cuda::reserve_scratch(bytes, stream);
    }

    void copy(const Copy& copy, Stream stream) override {
        constexpr std::size_t longest_pitch = INT32_MAX;
        if (copy.runs > 1 && copy.target_pitch <= longest_pitch &&
            copy.source_pitch <= longest_pitch) {
            check(cudaMemcpy2DAsync(copy.target, copy.target_pitch, copy.source, copy.source_pitch,
                                    copy.run_bytes, copy.runs, cudaMemcpyDefault, stream));
            return;
        }
        for (std::size_t run = 0; run < copy.runs; ++run) {
            check(cudaMemcpyAsync(static_cast<char*>(copy.target) + run * copy.target_pitch,
                                  static_cast<const char*>(copy.source) + run * copy.source_pitch,
                                  copy.run_bytes, cudaMemcpyDefault, stream));
        }
    }

    void fill(void* target, int byte, std::size_t bytes, Stream stream) override {
        check(cudaMemsetAsync(target, byte, bytes, stream));
    }

    void fill_ints(int* target, int value, std::size_t count, Stream stream) override {
        cuda::require_context();
        check(driver().cuMemsetD32Async(cuda::address_of(target), value, count, stream));
    }

    FaultRecord& fault_record(Stream stream) override {
        auto& records = of_context<FaultRecords>();
        return is_capturing(stream) ? records.of_graphs() : records.of(stream);
    }

    std::array<FaultRecord*, 2> fault_records(Stream stream) override {
        if (cuda::is_exiting()) return {};
        return of_context<FaultRecords>().to_report(stream);
    }

    void run_on_host(const std::function<void()>& /*work*/, Operands /*operands*/,
                     Stream /*stream*/) override {
        throw Error(MAGMA_ERR_NOT_SUPPORTED, "host code cannot reach a GPU's memory");
    }

    Stream create_stream() override {
        Stream stream = nullptr;
        check(cudaStreamCreate(&stream));
        return stream;
    }

    Stream create_urgent_stream() override {
        int least = 0;
        int most = 0;
        check(cudaDeviceGetStreamPriorityRange(&least, &most));
        Stream stream = nullptr;
        check(cudaStreamCreateWithPriority(&stream, cudaStreamNonBlocking, most));
        return stream;
    }

    void destroy_stream(Stream stream) override { check_unless_exiting(cudaStreamDestroy(stream)); }

    /// This is also when CUDA's pools give up what they have in excess.
    void synchronize(Stream stream) override {
        check_unless_exiting(cudaStreamSynchronize(stream));
        if (!cuda::is_exiting()) cuda::trim_scratch(cuda::idle_scratch_bytes);
    }

    Event create_event(bool timed) override {
        Event event = nullptr;
        check(cudaEventCreateWithFlags(&event, timed ? cudaEventDefault : cudaEventDisableTiming));
        return event;
    }

    // The runtime's forms of these two would make a context for a thread that has none.
    void destroy_event(Event event) override {
        if (!cuda::is_exiting()) check(driver().cuEventDestroy(event));
    }
    void synchronize(Event event) override {
        if (!cuda::is_exiting()) check(driver().cuEventSynchronize(event));
    }

    void record(Event event, Stream stream) override { check(cudaEventRecord(event, stream)); }
    void wait(Stream stream, Event event) override { check(cudaStreamWaitEvent(stream, event)); }

private:
    /// Its handle stays the same when the device is reset.
    DriverContext primary_context(int device) {
        const std::scoped_lock lock(mutex_);
        DriverContext& context = primary_contexts_[device];
        if (context == nullptr) check(driver().cuDevicePrimaryCtxRetain(&context, device));
        return context;
    }

    std::vector<DeviceInfo> devices_;
    std::mutex mutex_;
    std::vector<DriverContext> primary_contexts_;
};

}  // namespace

std::unique_ptr<Backend> open_accelerator() {
    return std::make_unique<CudaBackend>();
}

const char* accelerator_name() {
    return "cuda";
}

}  // namespace tephra
