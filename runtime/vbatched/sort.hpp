// Sorts a batch into its size classes, by counting: one kernel ranks each member within its bin,
// and another puts it in its place. The order within a bin varies from run to run, and no result
// depends on it.
#pragma once

#include "runtime/device/device.hpp"
#include "runtime/vbatched/size_classes.hpp"

namespace tephra::device {

/// A member's rows and columns. One with none of either is left out.
struct Extent {
    int m = 0;
    int n = 0;
    bool qualifies = false;  ///< for the restricted classes
};

namespace sorting {

constexpr int bin_count = ClassLimits::most_classes * ClassLimits::bins_per_class;
constexpr int threads = bin_count;
constexpr int members_each = 4;
constexpr int no_bin = -1;

struct Place {
    int bin;
    int rank;
};

TEPHRA_DEVICE Bin& bin_at(const SortSpace& space, int bin) {
    return space.histogram
        ->bins[bin / ClassLimits::bins_per_class][bin % ClassLimits::bins_per_class];
}

TEPHRA_DEVICE Index member(int i) {
    return (block() * members_each + i) * threads + thread();
}

/// The bins of a class share its sizes equally. Those of the last take an octave each, and half of
/// them are for sizes below its own.
TEPHRA_DEVICE int bin_within(int size, int bottom, int top) {
    constexpr int bins = ClassLimits::bins_per_class;
    if (top == INT_MAX)
        return lesser(highest_bit((size - 1) / greater(bottom >> bins / 2, 1) | 1), bins - 1);
    if (size <= bottom) return 0;
    if (top - bottom <= bins) return size - bottom - 1;
    return static_cast<int>(Index{size - bottom - 1} * bins / (top - bottom));
}

TEPHRA_DEVICE int find_bin(const ClassLimits& limits, Extent extent, const SortSpace& space) {
    const auto [m, n, qualifies] = extent;
    if (m == 0 || n == 0) return no_bin;
    const int size = greater(m, n);
    int c = 0;
    while (size > limits.each[c].top || (limits.each[c].restricted && !qualifies)) ++c;
    const bool measured = limits.each[c].measured;
    const int bin =
        c * ClassLimits::bins_per_class +
        bin_within(measured ? lesser(m, n) : size, limits.bottom(c), limits.each[c].top);
    if (measured) {
        atomic_max(bin_at(space, bin).most_rows, m);
        atomic_max(bin_at(space, bin).most_cols, n);
        atomic_max(bin_at(space, bin).most_steps, lesser(m, n));
    }
    return bin;
}

/// A warp whose members are alike counts them at once, and keeps them in order.
TEPHRA_DEVICE int count_in(int* counts, int bin) {
    if (any_lane(bin != shuffle(bin, 0))) return bin != no_bin ? atomic_add(counts[bin], 1) : 0;
    const int first = lane() == 0 && bin != no_bin ? atomic_add(counts[bin], warp_size) : 0;
    return shuffle(first, 0) + lane();
}

template <class Admit>
TEPHRA_KERNEL(threads)
rank_kernel(Admit admit, int count, ClassLimits limits, SortSpace space) {
    auto& counts = shared<int[bin_count]>();
    counts[thread()] = 0;
    sync_block();
    Extent extents[members_each];
    TEPHRA_UNROLL
    for (int i = 0; i < members_each; ++i) {
        if (member(i) < count) extents[i] = admit(member(i));
    }
    Place places[members_each];
    TEPHRA_UNROLL
    for (int i = 0; i < members_each; ++i) {
        places[i].bin = find_bin(limits, extents[i], space);
        places[i].rank = count_in(counts, places[i].bin);
    }
    sync_block();
    if (int& mine = counts[thread()]; mine > 0)
        mine = atomic_add(bin_at(space, thread()).count, mine);
    sync_block();
    TEPHRA_UNROLL
    for (int i = 0; i < members_each; ++i) {
        if (places[i].bin != no_bin) places[i].rank += counts[places[i].bin];
        if (member(i) < count) memcpy(&space.notes[member(i)], &places[i], sizeof(Place));
    }
}

struct ScanStorage {
    int starts[bin_count];
    int warp_totals[threads / warp_size];
};

/// Sets each bin's start to the count of all the later ones. Ends with a barrier.
TEPHRA_DEVICE void find_starts(ScanStorage& scan, const SortSpace& space) {
    const int bin = bin_count - 1 - thread();
    const int own = bin_at(space, bin).count;
    int total = own;
    TEPHRA_UNROLL
    for (int distance = 1; distance < warp_size; distance *= 2) {
        const int earlier = shuffle(total, greater(lane() - distance, 0));
        if (lane() >= distance) total += earlier;
    }
    const int own_warp = warp();
    if (lane() == warp_size - 1) scan.warp_totals[own_warp] = total;
    sync_block();
    for (int w = 0; w < own_warp; ++w) total += scan.warp_totals[w];
    scan.starts[bin] = total - own;
    if (block() == 0) bin_at(space, bin).start = total - own;
    sync_block();
}

/// A template only so that it is compiled where it is used.
template <class Admit>
TEPHRA_KERNEL(threads)
place_kernel(int count, SortSpace space) {
    auto& scan = shared<ScanStorage>();
    Place places[members_each];
    TEPHRA_UNROLL
    for (int i = 0; i < members_each; ++i) {
        places[i].bin = no_bin;
        if (member(i) < count) memcpy(&places[i], &space.notes[member(i)], sizeof(Place));
    }
    find_starts(scan, space);
    TEPHRA_UNROLL
    for (int i = 0; i < members_each; ++i) {
        if (places[i].bin == no_bin) continue;
        space.order[scan.starts[places[i].bin] + places[i].rank] = static_cast<int>(member(i));
        space.notes[member(i)] = 0;
    }
}

}  // namespace sorting

/// admit(b) gives member b's Extent. It is called once for each, and may write its info.
template <class Admit>
void sort_by_size(const Admit& admit, int count, const ClassLimits& limits, const SortSpace& space,
                  const Queue& queue) {
    using namespace sorting;
    const Launch shape{.blocks = ceil_div(count, Index{threads} * members_each),
                       .threads = threads,
                       .shared_bytes = sizeof(ScanStorage)};
    fill_with_zeros(space.histogram, sizeof(Histogram), queue);
    launch<rank_kernel<Admit>>(queue, shape, admit, count, limits, space);
    launch<place_kernel<Admit>>(queue, shape, count, space);
}

}  // namespace tephra::device
