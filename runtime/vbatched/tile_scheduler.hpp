// Hands the squares of many lower triangles out to a kernel's blocks: the first column of squares
// of every member, then the second, and so on. So a square that needs those above it and to its
// left waits only for blocks that are running.
#pragma once

#include "runtime/device/device.hpp"
#include "runtime/vbatched/size_classes.hpp"

namespace tephra::device {

/// The members that a launch works on: a size class, or a whole batch of one order.
struct ProblemList {
    SizeClass members;
    int count = 0;  ///< of a whole batch

    /// As a class with no bins. With no tickets the blocks take turns, and must not wait for each
    /// other.
    static SizeClass whole_batch(int order, Word* tickets) {
        return {nullptr, nullptr, tickets, 0, order, true};
    }

    [[nodiscard]] TEPHRA_DEVICE int bins() const {
        return members.bins != nullptr ? ClassLimits::bins_per_class : 1;
    }

    /// The largest come first. Its most_rows is set, whether or not the class is measured.
    [[nodiscard]] TEPHRA_DEVICE Bin bin(int k) const {
        Bin bin = members.bins != nullptr ? members.bins[bins() - 1 - k] : Bin{0, count, 0, 0, 0};
        if (bin.most_rows == 0 && bin.count > 0) bin.most_rows = members.top;
        return bin;
    }

    [[nodiscard]] TEPHRA_DEVICE int member(int place) const {
        return members.order != nullptr ? members.order[place] : place;
    }
};

/// Square (i, j) of a member. One that is smaller than others in its bin may not have it.
struct WorkTile {
    static constexpr int none = -1;

    int member;
    int i;
    int j;
};

/// In shared memory, where it costs the work no registers.
class TileScheduler {
public:
    /// The block calls work(square) for one square of order `side` after another, until the blocks
    /// have taken them all. Calls are a barrier apart.
    template <class Work>
    TEPHRA_DEVICE void for_each_tile(const ProblemList& problems, int side, Work work) {
        if (thread() == 0) {
            turn_ = block();
            passed_ = 0;
            stage_ = 0;
        }
        for (;;) {
            if (thread() == 0) current_ = find(draw(problems), problems, side);
            sync_block();
            if (current_.member == WorkTile::none) return;
            work(current_);
            sync_block();
        }
    }

private:
    TEPHRA_DEVICE Word draw(const ProblemList& problems) {
        if (problems.members.tickets != nullptr) return atomic_add(*problems.members.tickets, 1);
        const Word ticket = turn_;
        turn_ += block_count();
        return ticket;
    }

    /// Tickets only rise, so the search goes on from where it last stopped.
    TEPHRA_DEVICE WorkTile find(Word ticket, const ProblemList& problems, int side) {
        for (int idle = 0; idle < problems.bins(); ++stage_) {
            const Bin bin = problems.bin(stage_ % problems.bins());
            const int j = stage_ / problems.bins();
            const int down = bin.count > 0 ? (bin.most_rows - 1) / side + 1 - j : 0;
            idle = down > 0 ? 0 : idle + 1;
            if (down <= 0) continue;

            // Every diagonal square goes first, to be finished by the time that others need it.
            // Then a member's others are neighbours, so that they find what they share in the
            // cache.
            const Word squares = static_cast<Word>(down) * bin.count;
            const Word item = ticket - passed_;
            if (item < static_cast<Word>(bin.count))
                return {problems.member(bin.start + static_cast<int>(item)), j, j};
            if (item < squares) {
                const Word below = item - bin.count;
                return {problems.member(bin.start + static_cast<int>(below / (down - 1))),
                        j + 1 + static_cast<int>(below % (down - 1)), j};
            }
            passed_ += squares;
        }
        return {WorkTile::none, 0, 0};
    }

    Word turn_;
    Word passed_;  ///< the tickets of all earlier stages
    int stage_;    ///< one bin's share of one column
    WorkTile current_;
};

}  // namespace tephra::device
