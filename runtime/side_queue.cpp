#include "runtime/side_queue.hpp"

namespace tephra {

Baton::Baton() : event_(backend().create_event(false)) {}

void Baton::pass(const Queue& from, const Queue& to) const {
    backend().record(event_.get(), from.stream);
    backend().wait(to.stream, event_.get());
}

void Baton::exchange(const Queue& first, const Queue& second) const {
    pass(first, second);
    pass(second, first);
}

void Baton::Destroy::operator()(Event event) const {
    guarded({"side queue"}, [&] { backend().destroy_event(event); });
}

SideQueue::SideQueue(const Queue& main) : main_(main), stream_(backend().create_urgent_stream()) {
    side_.device = main.device;
    side_.stream = stream_.get();
    baton_.pass(main_, side_);
}

SideQueue::~SideQueue() {
    guarded({"side queue"}, [&] { baton_.pass(side_, main_); });
}

void SideQueue::Destroy::operator()(Stream stream) const {
    guarded({"side queue"}, [&] { backend().destroy_stream(stream); });
}

}  // namespace tephra
