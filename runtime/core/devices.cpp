#include "runtime/core/devices.hpp"

#include <algorithm>
#include <cstdint>
#include <utility>

#include "runtime/arguments.hpp"
#include "runtime/core/environment.hpp"

namespace tephra {
namespace {

constinit thread_local int chosen_device = 0;

int physical_count() {
    return static_cast<int>(default_backend().devices().size());
}

Backend& backend_of(int device) {
    return device == TEPHRA_CPU_DEVICE ? cpu_backend() : default_backend();
}

}  // namespace

Backend& backend() {
    return backend_of(chosen_device);
}

int device_count() {
    static const int count =
        environment::count("TEPHRA_VIRTUAL_DEVICES").value_or(physical_count());
    return count;
}

int physical_device(int device) {
    return device == TEPHRA_CPU_DEVICE ? 0 : device % physical_count();
}

const DeviceInfo& device_info(int device) {
    return backend_of(device).devices()[physical_device(device)];
}

int current_device() {
    // The user may have called cudaSetDevice since our last choice.
    const int physical = backend().current_device();
    return physical_device(chosen_device) == physical ? chosen_device : physical;
}

void set_device(int device) {
    default_backend().set_device(physical_device(device));
    chosen_device = device;
}

std::optional<std::size_t> memory_limit() {
    return environment::bytes("TEPHRA_DEVICE_MEMORY_LIMIT");
}

std::size_t memory_to_spare(int devices) {
    const auto less_reserve = [](std::size_t bytes, std::size_t whole) {
        return bytes - std::min({bytes, whole / 16, std::size_t{256} << 20});
    };
    const std::size_t limit = memory_limit().value_or(SIZE_MAX);
    const MemoryInfo memory = backend().memory_info();
    const int sharing = magma_ceildiv(devices, static_cast<int>(backend().devices().size()));
    return std::min(less_reserve(memory.free, memory.total) / sharing, less_reserve(limit, limit));
}

DeviceScope::DeviceScope(int device, DriverContext context)
    : before_(backend_of(device).enter(physical_device(device), context)),
      chosen_before_(std::exchange(chosen_device, device)) {}

DeviceScope::~DeviceScope() {
    const int device = std::exchange(chosen_device, chosen_before_);
    clean_up("magma_setdevice", [&] { backend_of(device).leave(before_); });
}

}  // namespace tephra

using namespace tephra;

magma_int_t magma_num_gpus() {
    return guarded_value({__func__}, 1, [] {
        return std::min(
            {environment::count("MAGMA_NUM_GPUS").value_or(1), device_count(), MagmaMaxGPUs});
    });
}

void magma_getdevices(magma_device_t* devices, magma_int_t size, magma_int_t* num_dev) {
    guarded({__func__}, [&] {
        if (num_dev != nullptr) *num_dev = 0;
        require::pointer(1, "devices", devices, size > 0);
        require::size(2, "size", size);
        require::pointer(3, "num_dev", num_dev);
        *num_dev = std::min(size, device_count());
        for (int device = 0; device < *num_dev; ++device) devices[device] = device;
    });
}

void magma_getdevice(magma_device_t* dev) {
    guarded({__func__}, [&] {
        require::pointer(1, "dev", dev);
        *dev = 0;
        *dev = current_device();
    });
}

void magma_setdevice(magma_device_t dev) {
    guarded({__func__}, [&] {
        require::between(1, "dev", dev, 0, device_count() - 1);
        set_device(dev);
    });
}

const char* tephra_getdevice_name() {
    return guarded_value({__func__}, "", [] { return device_info(current_device()).name.c_str(); });
}

magma_int_t magma_getdevice_arch() {
    return guarded_value({__func__}, 0, [] { return device_info(current_device()).architecture; });
}

magma_int_t magma_getdevice_multiprocessor_count() {
    return guarded_value({__func__}, 0,
                         [] { return device_info(current_device()).multiprocessors; });
}
