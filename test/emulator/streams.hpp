// Streams that run each task as late as CUDA's rules allow: when the host waits for it, or for
// something that must come after it.
#pragma once

#include <cstdint>
#include <deque>
#include <functional>
#include <map>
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

    int device = 0;
    bool blocking = true;  ///< it is ordered with its device's default stream
    std::deque<Task> pending;
    std::uint64_t done = 0;
    bool destroyed = false;

    Mark end() { return {shared_from_this(), done + pending.size()}; }
};

class LateStreams {
public:
    LateStream& create(int device, bool blocking);
    LateStream& default_of(int device);

    /// Returns the task's end.
    Mark enqueue(LateStream& stream, std::function<void()> work, const Mark& after = {});

    static void run_to(const Mark& mark);

    /// Runs all that a device's streams have been given, even those that are destroyed.
    void finish(int device);

    [[nodiscard]] std::size_t count(int device) const;

private:
    std::map<int, std::shared_ptr<LateStream>> defaults_;
    std::vector<std::shared_ptr<LateStream>> others_;
};

}  // namespace tephra::emulator
