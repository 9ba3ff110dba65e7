// The devices that users see: the back end's, or TEPHRA_VIRTUAL_DEVICES of them dealt onto those.
#pragma once

#include "runtime/backend.hpp"

namespace tephra {

int device_count();
int physical_device(int device);
const DeviceInfo& device_info(int device);

int current_device();
void set_device(int device);

/// Makes a device current for as long as it lives.
class DeviceScope {
public:
    explicit DeviceScope(int device);
    ~DeviceScope();
    DeviceScope(const DeviceScope&) = delete;
    DeviceScope& operator=(const DeviceScope&) = delete;

private:
    int previous_;
    bool switched_;
};

}  // namespace tephra
