// The pivots that a solve is given. A bad one must not become an address.
#pragma once

#include "runtime/core/faults.hpp"
#include "runtime/core/is_pivot.hpp"
#include "runtime/scalar.hpp"

namespace tephra {

template <class T>
TEPHRA_HOST_DEVICE T nan_of() {
    return make_scalar<T>(RealOf<T>(NAN), RealOf<T>(NAN));
}

/// Reports members with bad pivots. One that is not given stands for pivots that are our own.
struct PivotCheck {
    FaultReporter report{};
    int position = 0;      ///< of the pivots among the arguments
    int first_member = 0;  ///< of the caller's batch, if this is for a part of it

    static PivotCheck of(int position, const Queue& queue) {
        return {{queue, "has a pivot that no LU gives (they count from 1), so its result is NaN"},
                position};
    }

    [[nodiscard]] TEPHRA_HOST_DEVICE bool given() const { return report.given(); }
    TEPHRA_HOST_DEVICE void fail(Index member) const {
        if (given()) report(position, first_member + member);
    }
};

/// The pivots of a batch of square matrices.
struct Pivots : Batch<int> {
    PivotCheck check;

    Pivots(const Batch<int>& pivots = {}, const PivotCheck& of_callers = {})
        : Batch<int>(pivots), check(of_callers) {}

    [[nodiscard]] Pivots of_members(Range some) const {
        return {members(some), {check.report, check.position, check.first_member + some.begin}};
    }

    /// One thread checks member b's. If one is bad, it reports that and fills `result` with NaN.
    template <class T>
    [[nodiscard]] TEPHRA_HOST_DEVICE bool rejects(Index b, Matrix<T> result, int result_rows,
                                                  int result_cols) const {
        if (!check.given()) return false;
        const int* const pivots = (*this)[b].data;
        int bad = 0;
        for (int k = 0; k < rows; ++k) bad |= is_pivot(pivots[k], k, rows - 1 - k) ? 0 : 1;
        if (bad == 0) return false;
        check.fail(b);
        for (int j = 0; j < result_cols; ++j) {
            for (int i = 0; i < result_rows; ++i) result(i, j) = nan_of<T>();
        }
        return true;
    }
};

}  // namespace tephra
