// The cuda back end.

#include "runtime/backend.hpp"

#include <algorithm>
#include <cstdint>
#include <mutex>
#include <set>

#include "runtime/cuda/capture.hpp"
#include "runtime/cuda/check.hpp"
#include "runtime/cuda/loading.hpp"
#include "runtime/error.hpp"

namespace tephra {
namespace {

using cuda::check;
using cuda::check_unless_exiting;

class CudaBackend final : public Backend {
public:
    CudaBackend() {
        int count = 0;
        check(cudaGetDeviceCount(&count));
        if (count == 0) check(cudaErrorNoDevice);
        for (int device = 0; device < count; ++device) {
            cudaDeviceProp properties{};
            check(cudaGetDeviceProperties(&properties, device));
            devices_.push_back(
                within_limits({properties.name, 100 * properties.major + 10 * properties.minor,
                               properties.multiProcessorCount,
                               static_cast<int>(properties.sharedMemPerBlockOptin),
                               static_cast<int>(properties.reservedSharedMemPerBlock)}));
        }
        if (std::ranges::all_of(devices_,
                                [](const DeviceInfo& info) { return info.architecture < 750; })) {
            throw Error(MAGMA_ERR_NOT_SUPPORTED, devices_[0].name + " is older than sm_75");
        }
        pools_.resize(count);
    }

    [[nodiscard]] const char* name() const override { return "cuda"; }
    [[nodiscard]] bool runs_kernels() const override { return true; }
    [[nodiscard]] const std::vector<DeviceInfo>& devices() const override { return devices_; }

    int current_device() override {
        int device = 0;
        check_unless_exiting(cudaGetDevice(&device));
        return device;
    }

    void set_device(int device) override { check_unless_exiting(cudaSetDevice(device)); }

    /// If there is no room yet, the first launch tries again.
    void prepare_device() override { static_cast<void>(cuda::load_kernels()); }

    /// Where it cannot be had, CUDA takes such copies through the host.
    void reach(int peer) override {
        const int device = current_device();
        const std::scoped_lock lock(mutex_);
        if (peer == device || !peers_tried_.emplace(device, peer).second) return;
        int possible = 0;
        check(cudaDeviceCanAccessPeer(&possible, device, peer));
        if (possible != 0 && cudaDeviceEnablePeerAccess(peer, 0) != cudaSuccess) cudaGetLastError();
    }

    MemoryInfo memory_info() override {
        MemoryInfo info{};
        check(cudaMemGetInfo(&info.free, &info.total));
        return info;
    }

    void* allocate(Memory memory, std::size_t bytes) override {
        void* pointer = nullptr;
        if (memory == Memory::device) {
            check(cudaMalloc(&pointer, bytes), MAGMA_ERR_DEVICE_ALLOC);
        } else {
            check(cudaHostAlloc(&pointer, bytes, cudaHostAllocPortable), MAGMA_ERR_HOST_ALLOC);
        }
        return pointer;
    }

    void release(Memory memory, void* pointer) override {
        check_unless_exiting(memory == Memory::device ? cudaFree(pointer) : cudaFreeHost(pointer),
                             MAGMA_ERR_INVALID_PTR);
    }

    bool is_device_pointer(const void* pointer) override {
        cudaPointerAttributes attributes{};
        check(cudaPointerGetAttributes(&attributes, pointer));
        return attributes.type == cudaMemoryTypeDevice || attributes.type == cudaMemoryTypeManaged;
    }

    void* allocate_scratch(std::size_t bytes, Stream stream) override {
        void* pointer = nullptr;
        check(cudaMallocFromPoolAsync(&pointer, bytes, scratch_pool(), stream));
        return pointer;
    }

    void release_scratch(void* pointer, Stream stream) override {
        check_unless_exiting(cudaFreeAsync(pointer, stream));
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
    void synchronize(Stream stream) override {
        check_unless_exiting(cudaStreamSynchronize(stream));
    }

    Event create_event(bool timed) override {
        Event event = nullptr;
        check(cudaEventCreateWithFlags(&event, timed ? cudaEventDefault : cudaEventDisableTiming));
        return event;
    }

    void destroy_event(Event event) override { check_unless_exiting(cudaEventDestroy(event)); }
    void record(Event event, Stream stream) override { check(cudaEventRecord(event, stream)); }
    void wait(Stream stream, Event event) override { check(cudaStreamWaitEvent(stream, event)); }
    void synchronize(Event event) override { check_unless_exiting(cudaEventSynchronize(event)); }

private:
    /// A pool of our own, because the settings of the default one belong to the user.
    cudaMemPool_t scratch_pool() {
        const int device = current_device();
        const std::scoped_lock lock(mutex_);
        cudaMemPool_t& pool = pools_[device];
        if (pool != nullptr) return pool;

        const cuda::RelaxedCapture relaxed;
        cudaMemPoolProps properties{};
        properties.allocType = cudaMemAllocationTypePinned;
        properties.location = {cudaMemLocationTypeDevice, device};
        check(cudaMemPoolCreate(&pool, &properties));
        std::uint64_t bytes_kept_when_idle = std::uint64_t{256} << 20;
        check(
            cudaMemPoolSetAttribute(pool, cudaMemPoolAttrReleaseThreshold, &bytes_kept_when_idle));
        return pool;
    }

    std::vector<DeviceInfo> devices_;
    std::mutex mutex_;
    std::vector<cudaMemPool_t> pools_;
    std::set<std::pair<int, int>> peers_tried_;
};

}  // namespace

std::unique_ptr<Backend> open_accelerator() {
    try {
        return std::make_unique<CudaBackend>();
    } catch (const Error& error) {
        throw Error(MAGMA_ERR_NOT_SUPPORTED, std::string("no GPU can be used. ") + error.what());
    }
}

const char* accelerator_name() {
    return "cuda";
}

}  // namespace tephra
