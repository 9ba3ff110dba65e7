#include "runtime/station.hpp"

namespace tephra {

Station::Station() {
    for (std::size_t k = 0; k < queues_.size(); ++k) {
        own_streams_[k].reset(k == 0 ? backend().create_stream()
                                     : backend().create_urgent_stream());
        queues_[k].device = current_device();
        queues_[k].stream = own_streams_[k].get();
    }
}

Station::Station(std::span<const Queue, 3> queues, Event event)
    : queues_{queues[0], queues[1], queues[2], queues[2]}, baton_(event) {}

Station::~Station() {
    guarded({"device queues"}, [&] { synchronize(); });
}

void Station::meet() const {
    pass(bulk(), inward());
    pass(ahead(), inward());
    pass(inward(), ahead());
    pass(inward(), bulk());
}

void Station::pass(const Queue& from, const Queue& to) const {
    baton_.pass(from, to);
}

void Station::synchronize() const {
    const DeviceScope scope(device(), bulk().context);
    // Copies first, so that the emulator shows one that does not wait for its data.
    for (auto queue = queues_.rbegin(); queue != queues_.rend(); ++queue)
        backend().synchronize(queue->stream);
}

}  // namespace tephra
