// Streams that run each task as late as CUDA's rules allow: when the host waits for it, or for
// something that must come after it.
#pragma once

#include <cstdint>
#include <deque>
#include <functional>
#include <memory>
#include <vector>

namespace tephra::emulator {

struct LateStream;

/// The point after the first `tasks` tasks of a stream. An empty one has been passed already.
struct Mark {
    std::shared_ptr<LateStream> stream;
    std::uint64_t tasks = 0;
};

struct LateStream : std::enable_shared_from_this<LateStream> {
    struct Task {
        std::function<void()> work;
        std::vector<Mark> after;
    };

    std::deque<Task> pending;
    std::uint64_t done = 0;
    bool destroyed = false;

    Mark end() { return {shared_from_this(), done + pending.size()}; }
};

class LateStreams {
public:
    LateStream* create();

    /// Its pending tasks still run when something waits for them.
    void destroy(LateStream* stream);

    /// Null is the default stream, which is ordered with all others. Returns the task's end.
    Mark enqueue(LateStream* stream, std::function<void()> work, const Mark& after = {});

    static void run_to(const Mark& mark);

    [[nodiscard]] std::size_t count() const;

private:
    std::shared_ptr<LateStream> default_ = std::make_shared<LateStream>();
    std::vector<std::shared_ptr<LateStream>> others_;
};

}  // namespace tephra::emulator
