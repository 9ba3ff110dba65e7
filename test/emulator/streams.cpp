#include "test/emulator/streams.hpp"

#include <algorithm>

namespace tephra::emulator {

LateStream& LateStreams::create(int device, bool blocking) {
    std::erase_if(others_,
                  [](const auto& stream) { return stream->destroyed && stream->pending.empty(); });
    LateStream& stream = *others_.emplace_back(std::make_shared<LateStream>());
    stream.device = device;
    stream.blocking = blocking;
    return stream;
}

LateStream& LateStreams::default_of(int device) {
    std::shared_ptr<LateStream>& stream = defaults_[device];
    if (!stream) stream = std::make_shared<LateStream>();
    stream->device = device;
    return *stream;
}

Mark LateStreams::enqueue(LateStream& stream, std::function<void()> work, const Mark& after) {
    LateStream::Task task{std::move(work), {after}};
    const auto follow = [&](LateStream& other) {
        if (other.device == stream.device && other.blocking && !other.pending.empty())
            task.after.push_back(other.end());
    };
    if (&stream == &default_of(stream.device)) {
        for (const auto& other : others_) follow(*other);
    } else if (stream.blocking) {
        follow(default_of(stream.device));
    }
    stream.pending.push_back(std::move(task));
    return stream.end();
}

void LateStreams::run_to(const Mark& mark) {
    while (mark.stream && mark.stream->done < mark.tasks) {
        LateStream& stream = *mark.stream;
        for (const Mark& earlier : stream.pending.front().after) run_to(earlier);
        const LateStream::Task task = std::move(stream.pending.front());
        stream.pending.pop_front();
        ++stream.done;
        if (task.work) task.work();
    }
}

void LateStreams::finish(int device) {
    run_to(default_of(device).end());
    for (const auto& stream : others_) {
        if (stream->device == device) run_to(stream->end());
    }
}

std::size_t LateStreams::count(int device) const {
    return std::ranges::count_if(others_, [&](const auto& stream) {
        return stream->device == device && !stream->destroyed;
    });
}

}  // namespace tephra::emulator
