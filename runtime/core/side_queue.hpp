// Work on two queues at once. Nothing here blocks the host, or breaks a graph capture.
#pragma once

#include <memory>
#include <type_traits>

#include "runtime/queue.hpp"

namespace tephra {

struct Destroy {
    void operator()(Event event) const;
    void operator()(Stream stream) const;
};

using OwnedEvent = std::unique_ptr<std::remove_pointer_t<Event>, Destroy>;
using OwnedStream = std::unique_ptr<std::remove_pointer_t<Stream>, Destroy>;

/// Orders the work of queues on the device that is current when it is made.
class QueueFence {
public:
    QueueFence();

    /// With the caller's event.
    explicit QueueFence(Event event) : event_(event) {}

    /// The later work of `to`, on any device, waits for the earlier work of `from`.
    void order(const Queue& from, const Queue& to) const;

    /// Both ways. If only one of the two is being captured, it must be the first.
    void join(const Queue& first, const Queue& second) const;

private:
    OwnedEvent own_;
    Event event_;
};

/// A second queue, whose kernels go ahead of the main queue's. It starts where the main queue
/// stands, and on its destruction the main queue waits for it.
class SideQueue {
public:
    explicit SideQueue(const Queue& main);
    ~SideQueue();
    SideQueue(const SideQueue&) = delete;
    SideQueue& operator=(const SideQueue&) = delete;

    [[nodiscard]] const Queue& get() const { return side_; }

    /// Each queue's later work waits for the other's earlier work.
    void join() const { fence_.join(main_, side_); }

private:
    const Queue& main_;
    QueueFence fence_;
    OwnedStream stream_;
    Queue side_;
};

}  // namespace tephra
