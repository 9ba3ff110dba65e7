// How the blocks of one launch wait for each other, when each takes a square of a matrix.
//
// Squares are handed out by ticket, and a block waits only for those with earlier tickets. So no
// block waits for one that has yet to start.
#pragma once

#include "runtime/device/device.hpp"

namespace tephra::device {

/// The whole block gets the counter's next ticket, through a word in shared memory.
TEPHRA_DEVICE int draw_ticket(Word& counter, int& word) {
    if (thread() == 0) word = static_cast<int>(atomic_add(counter, 1));
    sync_block();
    return word;
}

/// The next ticket, and for each line of squares, a row or a column, how many are finished.
class SquareProgress {
public:
    /// There is one counter more than there are lines, and all start as zero. `word` is in shared
    /// memory. The first `given` lines were finished before the launch.
    TEPHRA_DEVICE SquareProgress(Word* counters, int given, int& word)
        : tickets_(counters[0]), finished_(counters + 1), given_(given), word_(word) {}

    TEPHRA_DEVICE int draw_ticket() { return device::draw_ticket(tickets_, word_); }

    /// Waits until two lines each have `needed` squares, and returns how many they both have. Its
    /// first barrier keeps the word until all have read the one before.
    TEPHRA_DEVICE int await(int line, int other_line, int needed) {
        sync_block();
        if (warp() == 0) {
            const int own = lane() == 0 ? line : other_line;
            const int found =
                lane() < (line == other_line ? 1 : 2) ? await_line(own, needed) : INT32_MAX;
            const int other = shuffle(found, 1);
            if (lane() == 0) word_ = lesser(found, other);
        }
        sync_block();
        return word_;
    }

    /// For two lines, which may be the same.
    TEPHRA_DEVICE void announce(int line, int other_line, int squares) {
        sync_block();
        if (thread() < (line == other_line ? 1 : 2))
            store_release(finished_[thread() == 0 ? line : other_line], squares);
    }

private:
    [[nodiscard]] TEPHRA_DEVICE int await_line(int line, int needed) const {
        if (line < given_) return line + 1;
        for (;; pause()) {
            const auto finished = static_cast<int>(load_acquire(finished_[line]));
            if (finished >= needed) return finished;
        }
    }

    Word& tickets_;
    Word* finished_;
    int given_;
    int& word_;
};

}  // namespace tephra::device
