#include "runtime/distributed/device_queues.hpp"

namespace tephra {

DeviceQueues::DeviceQueues() {
    for (std::size_t k = 0; k < queues_.size(); ++k) {
        own_streams_[k].reset(k == 0 ? backend().create_stream()
                                     : backend().create_urgent_stream());
        queues_[k].device = current_device();
        queues_[k].stream = own_streams_[k].get();
    }
}

DeviceQueues::DeviceQueues(std::span<const Queue, 3> queues, Event event)
    : queues_{queues[0], queues[1], queues[2], queues[2]}, fence_(event) {}

DeviceQueues::~DeviceQueues() {
    clean_up("device queues", [&] { synchronize(); });
}

void DeviceQueues::join() const {
    order(update(), receive());
    order(lookahead(), receive());
    order(receive(), lookahead());
    order(receive(), update());
}

void DeviceQueues::order(const Queue& from, const Queue& to) const {
    fence_.order(from, to);
}

void DeviceQueues::synchronize() const {
    const DeviceScope scope(device(), update().context);
    // Copies first, so that the emulator shows one that does not wait for its data.
    for (auto queue = queues_.rbegin(); queue != queues_.rend(); ++queue)
        backend().synchronize(queue->stream);
}

}  // namespace tephra
