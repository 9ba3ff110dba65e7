// How the blocks of one launch wait for each other, when each takes a square of a matrix.
//
// Squares are handed out by ticket, and a block waits only for those with earlier tickets. So no
// block waits for one that has yet to start.
#pragma once

#include "runtime/device/device.hpp"

namespace tephra::device {

/// The next ticket, and for each line of squares, a row or a column, how many are finished.
class SquareProgress {
public:
    /// There is one counter more than there are lines, and all start as zero. `word` is in shared
    /// memory. The first `given` lines were finished before the launch.
    TEPHRA_DEVICE SquareProgress(Word* counters, int given, int& word)
        : tickets_(counters[0]), finished_(counters + 1), given_(given), word_(word) {}

    TEPHRA_DEVICE int draw_ticket() {
        return by_first_thread([&] { return static_cast<int>(atomic_add(tickets_, 1)); });
    }

    /// Waits until two lines each have `needed` squares, and returns how many they both have.
    TEPHRA_DEVICE int await(int line, int other_line, int needed) {
        return by_first_thread([&] {
            const int in_line = await_line(line, needed);
            return line == other_line ? in_line : lesser(in_line, await_line(other_line, needed));
        });
    }

    TEPHRA_DEVICE void announce(int line, int squares) {
        sync_block();
        if (thread() == 0) store_release(finished_[line], squares);
    }

private:
    [[nodiscard]] TEPHRA_DEVICE int await_line(int line, int needed) const {
        if (line < given_) return line + 1;
        for (;; pause()) {
            const auto finished = static_cast<int>(load_acquire(finished_[line]));
            if (finished >= needed) return finished;
        }
    }

    /// The first barrier keeps the word until all have read the one before.
    template <class Find>
    TEPHRA_DEVICE int by_first_thread(Find find) {
        sync_block();
        if (thread() == 0) word_ = find();
        sync_block();
        return word_;
    }

    Word& tickets_;
    Word* finished_;
    int given_;
    int& word_;
};

}  // namespace tephra::device
