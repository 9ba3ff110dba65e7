#include "test/emulator/streams.hpp"

#include <algorithm>

namespace tephra::emulator {

LateStream* LateStreams::create() {
    std::erase_if(others_,
                  [](const auto& stream) { return stream->destroyed && stream->pending.empty(); });
    return others_.emplace_back(std::make_shared<LateStream>()).get();
}

// NOLINTNEXTLINE(readability-convert-member-functions-to-static): it pairs with create
void LateStreams::destroy(LateStream* stream) {
    stream->destroyed = true;
}

Mark LateStreams::enqueue(LateStream* stream, std::function<void()> work, const Mark& after) {
    LateStream::Task task{std::move(work), {after}};
    const auto follow = [&](LateStream& other) {
        if (!other.pending.empty()) task.after.push_back(other.end());
    };
    if (stream == nullptr) {
        stream = default_.get();
        for (const auto& other : others_) follow(*other);
    } else {
        follow(*default_);
    }
    stream->pending.push_back(std::move(task));
    return stream->end();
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

std::size_t LateStreams::count() const {
    return std::ranges::count_if(others_, [](const auto& stream) { return !stream->destroyed; });
}

}  // namespace tephra::emulator
