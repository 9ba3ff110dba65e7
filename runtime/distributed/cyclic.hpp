// The 1D block-cyclic layout. Rows (or columns) are cut into blocks, which are dealt in turn to
// devices 0, 1 and so on. Each device keeps its own side by side, in their order.
#pragma once

#include <algorithm>

#include "runtime/core/range.hpp"
#include "runtime/views.hpp"

namespace tephra {

struct Cyclic {
    int block;
    int devices;

    [[nodiscard]] int owner(int i) const { return i / block % devices; }

    /// How many of the rows before i a device has. For i's owner, that is i's local index.
    [[nodiscard]] int owned_before(int device, int i) const {
        const Index round = Index{block} * devices;
        return static_cast<int>(i / round * block +
                                std::clamp<Index>(i % round - Index{device} * block, 0, block));
    }

    /// A device's first row from i on. It must have one.
    [[nodiscard]] int first_owned(int device, int i) const {
        const int local = owned_before(device, i);
        return (local / block * devices + device) * block + local % block;
    }

    /// The local indices of those of these rows that a device has.
    [[nodiscard]] Range local(int device, Range rows) const {
        return {owned_before(device, rows.begin), owned_before(device, rows.end)};
    }

    /// The first devices, which have a part of n rows.
    [[nodiscard]] int devices_with(int n) const {
        return static_cast<int>(std::min<Index>(devices, ceil_div(n, block)));
    }

    /// Those of these rows that lie in the block of the first.
    [[nodiscard]] Range first_block(Range rows) const {
        return {rows.begin, rows.begin + std::min(rows.size(), block - rows.begin % block)};
    }

    /// Calls visit(part) for these rows, cut at the ends of blocks.
    template <class Visit>
    void for_each_block(Range rows, Visit visit) const {
        for (Range part = first_block(rows); !part.empty();
             part = first_block({part.end, rows.end}))
            visit(part);
    }

    /// The same for one device's blocks.
    template <class Visit>
    void for_each_block(int device, Range rows, Visit visit) const {
        for_each_block(rows, [&](Range part) {
            if (owner(part.begin) == device) visit(part);
        });
    }

    /// The same, but a device that has all the rows gets them as one part.
    template <class Visit>
    void for_each_run(int device, Range rows, Visit visit) const {
        if (devices > 1) return for_each_block(device, rows, visit);
        if (!rows.empty()) visit(rows);
    }
};

enum class Dealt { rows, columns };

/// An m x n matrix in such a layout.
struct DealtMatrix {
    Cyclic layout;
    Dealt dealt;
    int m;
    int n;

    /// Along the dimension that is dealt out.
    [[nodiscard]] int length() const { return dealt == Dealt::rows ? m : n; }

    [[nodiscard]] int devices_used() const {
        return m > 0 && n > 0 ? layout.devices_with(length()) : 0;
    }

    /// Of one device's share.
    [[nodiscard]] int most_rows() const {
        return dealt == Dealt::rows ? layout.owned_before(0, m) : m;
    }
};

}  // namespace tephra
