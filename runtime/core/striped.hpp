// What the host's side of stripes.hpp shares with its kernel.
#pragma once

#include "runtime/matrix.hpp"

namespace tephra {

/// What one thread takes: the rows `first`, `first + step` and so on of one member's column.
struct Stripe {
    Index member;
    int column;
    int first;
    int step;
};

/// An action as entrywise calls it. Threads lie across a slice of the batch, and each takes the
/// same stripe of every slice.
template <class Action>
struct Striped {
    Action action;
    unsigned lanes;
    unsigned cols;
    int slice;
    int count;

    TEPHRA_HOST_DEVICE void operator()(Index thread, Index turn) const {
        const unsigned line = static_cast<unsigned>(thread) / lanes;
        const Index member = turn * slice + line / cols;
        if (member >= count) return;
        action({member, static_cast<int>(line % cols),
                static_cast<int>(static_cast<unsigned>(thread) % lanes), static_cast<int>(lanes)});
    }
};

/// An action(b, i, j) on each entry, as one on stripes.
template <class Action>
struct OnEntries {
    Action action;
    int length;    ///< of a stripe's column or row
    bool by_rows;  ///< stripes lie along the rows

    TEPHRA_HOST_DEVICE void operator()(Stripe s) const {
        for (Index along = s.first; along < length; along += s.step) {
            const auto i = static_cast<int>(along);
            action(s.member, by_rows ? s.column : i, by_rows ? i : s.column);
        }
    }
};

template <class Action>
using StripedEntries = Striped<OnEntries<Action>>;

}  // namespace tephra
