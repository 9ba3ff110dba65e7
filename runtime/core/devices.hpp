// The devices that users see: the default back end's, or TEPHRA_VIRTUAL_DEVICES of them dealt onto
// those; and TEPHRA_CPU_DEVICE, which is current only during its queues' work.
#pragma once

#include <optional>

#include "runtime/core/backend.hpp"

namespace tephra {

int device_count();
int physical_device(int device);
const DeviceInfo& device_info(int device);

int current_device();

/// Keeps a context of the caller's that is current on that device already.
void set_device(int device);

/// What TEPHRA_DEVICE_MEMORY_LIMIT says now, in bytes.
std::optional<std::size_t> memory_limit();

/// The bytes that a routine may plan to take on the current device, if it takes as many on each of
/// `devices` neighbours, which may be virtual. Some are kept back for cuBLAS and for scratch
/// memory.
std::size_t memory_to_spare(int devices = 1);

/// While it lives a device and its back end are current, this thread's calls spare other threads'
/// graph captures, and an error of the caller's that CUDA has pending stays so.
class DeviceScope {
public:
    DeviceScope() : DeviceScope(current_device()) {}
    explicit DeviceScope(int device, DriverContext context = nullptr);
    ~DeviceScope();
    DeviceScope(const DeviceScope&) = delete;
    DeviceScope& operator=(const DeviceScope&) = delete;

private:
    ThreadState before_;
    int chosen_before_;
};

}  // namespace tephra
