// For tests on several devices. The runner shows eight, so that any machine has them.
#pragma once

#include <array>
#include <vector>

#include "test/support/fixture.hpp"

namespace tephra::test {

constexpr int most_devices = 8;
inline constexpr std::array device_counts{1, 2, 3, most_devices};

int current_device_number();
int devices_present();

/// Decorates a suite or a case that needs this many.
boost::unit_test::precondition needs_devices(int count = most_devices);

/// Makes a device current while it lives.
class OnDevice {
public:
    explicit OnDevice(int device) { magma_setdevice(device); }
    ~OnDevice() { magma_setdevice(previous_); }
    OnDevice(const OnDevice&) = delete;
    OnDevice& operator=(const OnDevice&) = delete;

private:
    int previous_ = current_device_number();
};

/// The same number of queues on each of the first devices, one device's after another's.
class DeviceQueues {
public:
    explicit DeviceQueues(int devices, int each = 1);

    [[nodiscard]] magma_queue_t* data() { return table_.data(); }

    /// As the table that a routine takes.
    template <std::size_t Each>
    [[nodiscard]] auto* by_device() {
        return reinterpret_cast<magma_queue_t(*)[Each]>(table_.data());
    }

    void synchronize() const;

private:
    std::list<OwnedQueue> owned_;
    std::vector<magma_queue_t> table_;
};

/// Gives a call's arguments, of which the one at position `bad` is wrong. With 0 none is.
struct Spoiler {
    int bad = 0;

    template <class T>
    T operator()(int position, T good, std::type_identity_t<T> spoiled) const {
        return bad == position ? spoiled : good;
    }
};

/// The current device is one that most calls do not use, and must still be at the end.
struct DevicesFixture : Fixture {
    DevicesFixture() = default;
    ~DevicesFixture();
    DevicesFixture(const DevicesFixture&) = delete;
    DevicesFixture& operator=(const DevicesFixture&) = delete;

    /// Checks that a call with each of these positions spoiled gives minus that, and one report.
    void each_is_refused(const char* routine, const std::vector<int>& positions,
                         const std::function<int(Spoiler)>& call);

    static constexpr int bystander = 5;
    OnDevice elsewhere{bystander};
};

/// Of each device, once it has finished.
std::vector<std::size_t> free_bytes_of_all();

/// While it lives, AddressSanitizer stops the emulated back end from reading or writing these
/// bytes. It does nothing in a program without that sanitizer.
class Forbidden {
public:
    Forbidden(const void* start, std::size_t bytes);
    ~Forbidden();
    Forbidden(const Forbidden&) = delete;
    Forbidden& operator=(const Forbidden&) = delete;

private:
    const void* start_;
    std::size_t bytes_;
};

}  // namespace tephra::test
