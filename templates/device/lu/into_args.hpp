// What LU's kernels for operands in either layout are given. They always pivot.
#pragma once

#include "runtime/core/strided_batch.hpp"
#include "templates/device/determinant.hpp"
#include "templates/device/lu/args.hpp"

namespace tephra::lu {

/// The factors of A go to LU, which may be A. The fused forms have neither LU nor pivots, and need
/// no info.
template <class T>
struct IntoArgs {
    StridedBatch<T> A;
    StridedBatch<T> LU;
    Starts<int> pivots;
    int* info;
    int m;
    int n;
    int members;
    int first = 0;  ///< the steps that come before this part of each matrix

    // As in GetrfArgs.

    TEPHRA_HOST_DEVICE Member<T, Strided<T>> operator[](Index member) const {
        return {LU[member], m, n, in_global_memory(pivots[member]), 0};
    }

    [[nodiscard]] TEPHRA_HOST_DEVICE int count() const { return members; }
    static TEPHRA_HOST_DEVICE bool pivoting() { return true; }

    [[nodiscard]] TEPHRA_HOST_DEVICE Strided<T> input(Index member,
                                                      const Member<T, Strided<T>>& /*own*/) const {
        return A[member];
    }

    TEPHRA_HOST_DEVICE void report(Index member, int first_zero) const {
        if (info != nullptr) report_part(info[member], first, first_zero);
    }

    /// `cols` columns, from the diagonal entry (k, k) down. Earlier steps have moved them to LU.
    [[nodiscard]] IntoArgs part(int k, int cols) const {
        return {k == 0 ? A : LU.from(k, k),
                LU.from(k, k),
                pivots,
                info,
                m - k,
                cols,
                members,
                first + k};
    }
};

/// What a fused form wants of the factors while they are on chip: determinants; or the X of A X =
/// B, which is NaN for a singular A. Without B, X is the inverse.
template <class T>
struct Fused {
    StridedBatch<T> B{};
    StridedBatch<T> X{};
    int nrhs = 0;
    Determinants<T> determinants{};

    [[nodiscard]] TEPHRA_HOST_DEVICE bool inverts() const { return X.given() && !B.given(); }

    /// A single right-hand side goes through the elimination as one more column.
    [[nodiscard]] TEPHRA_HOST_DEVICE bool rides_along() const { return B.given() && nrhs == 1; }

    /// Whether X takes a solve of its own.
    [[nodiscard]] bool solves_afterwards() const { return X.given() && !rides_along(); }
};

}  // namespace tephra::lu
