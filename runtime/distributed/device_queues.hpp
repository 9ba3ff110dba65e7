// A device's queues, in a routine that runs on several devices.
#pragma once

#include <array>
#include <span>

#include "runtime/core/side_queue.hpp"

namespace tephra {

/// The work is cut into rounds. Within one the queues run side by side, and between two they join.
class DeviceQueues {
public:
    /// Makes queues of its own, on the current device. They follow its default stream's work.
    DeviceQueues();

    /// Borrows three queues and an event of the current device.
    DeviceQueues(std::span<const Queue, 3> queues, Event event);

    /// Waits for the queues.
    ~DeviceQueues();
    DeviceQueues(const DeviceQueues&) = delete;
    DeviceQueues& operator=(const DeviceQueues&) = delete;

    [[nodiscard]] int device() const { return update().device; }

    [[nodiscard]] const Queue& update() const { return queues_[0]; }

    /// For what the next round needs. Its kernels go ahead of the update's.
    [[nodiscard]] const Queue& lookahead() const { return queues_[1]; }

    /// For copies to this device.
    [[nodiscard]] const Queue& receive() const { return queues_[2]; }

    /// For copies to the host, which later rounds need not wait for.
    [[nodiscard]] const Queue& to_host() const { return queues_[3]; }

    /// The later work of each of the first three queues waits for the earlier work of all three.
    void join() const;

    /// The later work of `to`, on any device, waits for the earlier work of one of these queues.
    void order(const Queue& from, const Queue& to) const;

    void synchronize() const;

private:
    std::array<OwnedStream, 4> own_streams_;
    std::array<Queue, 4> queues_;
    QueueFence fence_;
};

}  // namespace tephra
