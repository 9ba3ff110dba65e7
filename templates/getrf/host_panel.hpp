// Unblocked LU on the host. An optimised LAPACK cannot stand in: OpenBLAS's getrf, for one, turns
// subnormal pivots into infinities.

#include <utility>

#include "runtime/cpu/divide.hpp"
#include "runtime/cpu/parallel.hpp"
#include "runtime/pivot.hpp"

namespace tephra::z::host {
namespace {

int find_pivot(const Scalar* column, int k, int m) {
    using Candidate = PivotCandidate<Real>;
    Candidate best = Candidate::of(column[k], k, k);
    for (int i = k + 1; i < m; ++i) {
        if (const Real magnitude = abs1(column[i]); magnitude > best.magnitude)
            best = {magnitude, i};
    }
    return best.row;
}

/// Returns the first step, from 1, whose pivot is zero; or 0. Pivots count from `first`.
int factor_member(const getrf::Member& member, int first) {
    const auto [a, m, n, pivots, tolerance] = member;
    int first_zero = 0;
    for (int k = 0; k < n; ++k) {
        if (pivots != nullptr) {
            const int p = find_pivot(&a(0, k), k, m);
            pivots[first + k] = first + p + 1;
            for (int j = 0; j < n; ++j) std::swap(a(k, j), a(p, j));
        } else if (tolerance > 0) {
            a(k, k) = raised_to(tolerance, a(k, k));
        }

        if (a(k, k) != Scalar{}) {
            const cpu::Divisor<Scalar> divide(a(k, k));
            for (int i = k + 1; i < m; ++i) a(i, k) = divide(a(i, k));
        } else if (first_zero == 0) {
            first_zero = k + 1;
        }

        for (int j = k + 1; j < n; ++j) {
            const Scalar above = a(k, j);
            for (int i = k + 1; i < m; ++i) a(i, j) = subtract_product(a(i, j), a(i, k), above);
        }
    }
    return first_zero;
}

/// See getrf::kernels::factor_panel.
void factor_panel(const getrf::Factoring& task) {
    for_each_member(task.A.count,
                    [&](Index b) { task.report(b, factor_member(task[b], task.first)); });
}

}  // namespace
}  // namespace tephra::z::host
