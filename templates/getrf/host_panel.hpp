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

/// See getrf::kernels::factor_panel.
void factor_panel(const Batch<Scalar>& panel, int first, const Batch<int>& pivots, int* info) {
    for_each_member(panel.count, [=](Index b) {
        const Matrix<Scalar> a = panel[b];
        const int m = panel.rows;
        const int n = panel.cols;
        if (first == 0) info[b] = 0;

        for (int k = 0; k < n; ++k) {
            const int p = find_pivot(&a(0, k), k, m);
            pivots[b][first + k] = first + p + 1;
            for (int j = 0; j < n; ++j) std::swap(a(k, j), a(p, j));

            if (a(k, k) != Scalar{}) {
                const cpu::Divisor<Scalar> divide(a(k, k));
                for (int i = k + 1; i < m; ++i) a(i, k) = divide(a(i, k));
            } else if (info[b] == 0) {
                info[b] = first + k + 1;
            }

            for (int j = k + 1; j < n; ++j) {
                const Scalar above = a(k, j);
                for (int i = k + 1; i < m; ++i) a(i, j) = subtract_product(a(i, j), a(i, k), above);
            }
        }
    });
}

}  // namespace
}  // namespace tephra::z::host
