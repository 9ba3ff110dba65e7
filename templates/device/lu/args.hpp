// What LU's kernels and host steps are given.
#pragma once

#include "runtime/core/given_pivots.hpp"
#include "runtime/core/per_member.hpp"
#include "runtime/scalar.hpp"
#include "runtime/views.hpp"
#include "templates/device/pivot.hpp"

namespace tephra::lu {

/// Without pivoting, a smaller pivot than its matrix's tolerance is raised to it.
template <class T>
using Tolerances = PerMember<RealOf<T>>;

constexpr Batch<int> no_pivots{};

/// One matrix to factor. With no pivots, no rows are swapped.
template <class T, class View = Matrix<T>>
struct Member {
    View a;
    int m;
    int n;
    int* pivots;
    RealOf<T> tolerance;
};

/// Takes the info of a part that comes after `earlier_steps`: see merged_info. A first part sets
/// info afresh.
TEPHRA_HOST_DEVICE void report_part(int& info, int earlier_steps, int own, bool counts = false) {
    info = earlier_steps == 0 ? own : merged_info(info, earlier_steps, own, counts);
}

/// A batch to factor: whole matrices, or the part of each from entry (first, first) on. Pivots
/// count from the matrix's corner. If they are not given, no rows are swapped.
template <class T>
struct GetrfArgs {
    Batch<T> A;
    Batch<int> pivots;
    int* info;
    int first = 0;

    /// The steps that come before this part's, as info counts them.
    int earlier_steps = 0;

    /// Only the host's steps take these. A GPU has them in batches of many sizes.
    const Tolerances<T>* tolerances = nullptr;

    /// If given, one right-hand side for each matrix. A kernel that has all the factors on chip
    /// solves for it, unless the matrix is singular.
    Starts<T> b{};

    [[nodiscard]] TEPHRA_HOST_DEVICE bool solves() const { return b.given(); }

    [[nodiscard]] TEPHRA_HOST_DEVICE Matrix<T> right_side(Index member) const {
        return {in_global_memory(b[member]), A.rows};
    }

    /// Without its tolerance, so that kernels keep no register for one.
    TEPHRA_HOST_DEVICE Member<T> operator[](Index member) const {
        return {A[member], A.rows, A.cols, pivots.start_if_given(member), 0};
    }

    [[nodiscard]] TEPHRA_HOST_DEVICE int count() const { return A.count; }
    [[nodiscard]] TEPHRA_HOST_DEVICE bool pivoting() const { return pivots.given(); }

    /// Where a member is read from.
    static TEPHRA_HOST_DEVICE Matrix<T> input(Index /*member*/, const Member<T>& own) {
        return own.a;
    }

    TEPHRA_HOST_DEVICE void report(Index member, int first_zero) const {
        report_part(info[member], earlier_steps, first_zero);
    }

    /// `cols` columns, from the diagonal entry (k, k) down.
    [[nodiscard]] GetrfArgs part(int k, int cols) const {
        return {A.block(k, k, A.rows - k, cols),
                pivots,
                info,
                first + k,
                earlier_steps + k,
                tolerances};
    }
};

/// nvcc reads a larger argument of a kernel in another way, which makes several of LU's spill.
static_assert(sizeof(GetrfArgs<double>) <= 128);

/// The row swaps that the pivots from `begin` up to `end` stand for, or their undoing.
/// Pivots that have a check are those of a solve, and are all applied.
struct Swaps {
    Pivots pivots;
    int begin;
    int end;
    bool undo = false;

    /// Applies them to one column, given its matrix's pivots.
    template <class T>
    TEPHRA_HOST_DEVICE void apply(const int* ipiv, T* column) const {
        for (int step = 0; step < end - begin; ++step) {
            const int k = undo ? end - 1 - step : begin + step;
            const int other = ipiv[k] - 1;
            const T held = column[k];
            column[k] = column[other];
            column[other] = held;
        }
    }
};

}  // namespace tephra::lu
