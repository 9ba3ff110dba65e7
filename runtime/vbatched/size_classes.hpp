// A batch of many sizes, sorted on the device. Each class of sizes gets one kernel, which is shaped
// for its largest size and loops over its members. The host never learns how many those are.
#pragma once

#include <climits>
#include <cstdint>
#include <utility>

#include "runtime/views.hpp"

namespace tephra {

/// A test of one member's entry in the array that is the call's argument at `position`.
struct EntryCheck {
    int position;
    bool bad;
};

/// The position of the first that is bad, or 0.
template <int Count>
TEPHRA_HOST_DEVICE int first_bad(const EntryCheck (&checks)[Count]) {
    int position = 0;
    for (int i = Count - 1; i >= 0; --i) position = checks[i].bad ? checks[i].position : position;
    return position;
}

/// The classes, by rising max(m, n). Each has a few bins, which order its members; a class of no
/// more sizes than bins has a bin for each.
struct ClassLimits {
    static constexpr int most_classes = 32;
    static constexpr int bins_per_class = 8;

    struct Limit {
        int top;
        bool restricted = false;  ///< members that do not qualify go up to a class that is not
        bool measured = false;    ///< its bins go by min(m, n), and record their largest sizes
    };

    Limit each[most_classes] = {};
    int count = 0;

    /// The largest size below class c.
    [[nodiscard]] TEPHRA_HOST_DEVICE int bottom(int c) const { return c > 0 ? each[c - 1].top : 0; }

    [[nodiscard]] int top() const { return bottom(count); }

    /// The last place is kept for a class that takes everything.
    [[nodiscard]] bool has_room(int classes) const { return count + classes < most_classes; }

    void add(Limit limit) { each[count++] = limit; }
};

struct Bin {
    int start;  ///< in the sorted order
    int count;
    int most_rows;
    int most_cols;
    int most_steps;  ///< of min(m, n)
};

/// What the sort and the kernels count in. It starts as zeros.
struct Histogram {
    Bin bins[ClassLimits::most_classes][ClassLimits::bins_per_class];
    unsigned long long tickets[ClassLimits::most_classes];
};

/// What a kernel knows of its class.
struct SizeClass {
    const Bin* bins;   ///< by rising size
    const int* order;  ///< the batch's members by falling size
    unsigned long long* tickets;
    int bottom;
    int top;
    bool first_to_start;  ///< the others overlap the one before

    [[nodiscard]] TEPHRA_HOST_DEVICE int start() const {
        return bins[ClassLimits::bins_per_class - 1].start;
    }
    [[nodiscard]] TEPHRA_HOST_DEVICE int end() const { return bins[0].start + bins[0].count; }
};

/// The device memory of a sort.
struct SortSpace {
    Histogram* histogram;
    unsigned long long* notes;  ///< a word for each member, which the sort leaves zero
    int* order;

    static std::size_t bytes(int count) {
        return alignof(Histogram) + sizeof(Histogram) + count * (sizeof(*notes) + sizeof(*order));
    }

    /// `memory` has those bytes, and any alignment.
    SortSpace(void* memory, int count) {
        const std::size_t gap = -reinterpret_cast<std::uintptr_t>(memory) % alignof(Histogram);
        histogram = reinterpret_cast<Histogram*>(static_cast<char*>(memory) + gap);
        notes = reinterpret_cast<unsigned long long*>(histogram + 1);
        order = reinterpret_cast<int*>(notes + count);
    }
};

/// Calls launch(c, class) for each class that may have a member no larger than `largest`.
///
/// Large members take longest, so they start first, and small ones fill the gaps at the end. Only
/// the classes up to `early` go before all others.
template <class Launch>
void for_each_class(const ClassLimits& limits, const SortSpace& space, int largest, int early,
                    Launch launch) {
    int last = 0;
    while (limits.each[last].top < largest || limits.each[last].restricted) ++last;
    bool first = true;
    const auto start = [&](int c) {
        if (limits.bottom(c) >= largest && c < last) return;
        launch(c, SizeClass{space.histogram->bins[c], space.order, &space.histogram->tickets[c],
                            limits.bottom(c), limits.each[c].top, std::exchange(first, false)});
    };
    int low = 0;
    for (; low < last && limits.each[low].top <= early; ++low) start(low);
    for (int high = last; high >= low; --high) start(high);
}

}  // namespace tephra
