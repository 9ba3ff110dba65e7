// Swaps and transposes, each by its kernel or on the host.

#include <algorithm>
#include <utility>

#include "runtime/cpu/parallel.hpp"

namespace tephra::z::auxiliary {
namespace {

/// Those of `count` rows, from row `first` on.
struct HostPivots {
    const int* entries;
    int increment;
    int first;
    int count;

    int operator[](Index k) const { return entries[k * increment]; }
};

void swap_rows_on_host(const Swaps& swaps) {
    for (int k = 0; k < swaps.count; ++k) {
        Scalar* const row = &swaps.AT(0, swaps.first + k);
        Scalar* const partner = &swaps.AT(0, swaps.partners[k]);
        if (partner != row) std::swap_ranges(row, row + swaps.length, partner);
    }
}

void swap_rows(Matrix<Scalar> AT, int length, const HostPivots& pivots, const Queue& queue) {
    for (Index done = 0; done < pivots.count; done += Swaps::most) {
        const int count = std::min(Swaps::most, static_cast<int>(pivots.count - done));
        Swaps swaps{AT, length, static_cast<int>(pivots.first + done), count, {}};
        for (int k = 0; k < count; ++k) swaps.partners[k] = pivots[done + k] - 1;
        run_step([&] { kernels::swap_rows(swaps, queue); }, [&] { swap_rows_on_host(swaps); });
    }
}

/// Calls action(i, j) for each entry of the source. A thread takes a tile's width of columns row by
/// row, so that the cache holds its lines of both matrices.
template <class Action>
void by_strips(const Transposition& job, Action action) {
    for_each_member(static_cast<int>(ceil_div(job.n, tile_order)), [&](Index strip) {
        const Index end = std::min<Index>((strip + 1) * tile_order, job.n);
        for (Index i = 0; i < job.m; ++i) {
            for (Index j = strip * tile_order; j < end; ++j) action(i, j);
        }
    });
}

void transpose(const Transposition& job, const Queue& queue) {
    const auto move = [&](Index i, Index j) {
        job.target(j, i) = conj_if(job.conjugated, job.source(i, j));
    };
    run_step([&] { kernels::transpose(job, queue); }, [&] { by_strips(job, move); });
}

void transpose_in_place(const Transposition& job, const Queue& queue) {
    const auto exchange = [&](Index i, Index j) {
        if (i > j) std::swap(job.target(i, j), job.target(j, i));
    };
    run_step([&] { kernels::transpose_in_place(job, queue); }, [&] { by_strips(job, exchange); });
}

}  // namespace
}  // namespace tephra::z::auxiliary
