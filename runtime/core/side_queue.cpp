#include "runtime/core/side_queue.hpp"

namespace tephra {

void Destroy::operator()(Event event) const {
    clean_up("side queue", [&] { backend().destroy_event(event); });
}

void Destroy::operator()(Stream stream) const {
    clean_up("side queue", [&] { backend().destroy_stream(stream); });
}

QueueFence::QueueFence() : own_(backend().create_event(false)), event_(own_.get()) {}

void QueueFence::order(const Queue& from, const Queue& to) const {
    // A null stream is the default one of whichever device is current.
    const DeviceScope source(from.device, from.context);
    backend().record(event_, from.stream);
    const DeviceScope target(to.device, to.context);
    backend().wait(to.stream, event_);
}

void QueueFence::join(const Queue& first, const Queue& second) const {
    order(first, second);
    order(second, first);
}

SideQueue::SideQueue(const Queue& main) : main_(main), stream_(backend().create_urgent_stream()) {
    side_.device = main.device;
    side_.context = main.context;
    side_.stream = stream_.get();
    fence_.order(main_, side_);
}

SideQueue::~SideQueue() {
    clean_up("side queue", [&] { fence_.order(side_, main_); });
}

}  // namespace tephra
