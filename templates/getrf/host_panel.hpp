// Unblocked LU on the host. An optimised LAPACK cannot stand in: OpenBLAS's getrf, for one, turns
// subnormal pivots into infinities.

#include <utility>

#include "runtime/cpu/eliminate.hpp"
#include "runtime/cpu/parallel.hpp"
#include "runtime/pivot.hpp"

namespace tephra::z::host {
namespace {

/// Returns the first step, from 1, whose pivot is zero; or 0. Pivots count from `first`.
int factor_member(const getrf::Member& member, int first) {
    const auto [a, m, n, pivots, tolerance] = member;
    int first_zero = 0;
    for (int k = 0; k < n; ++k) {
        if (pivots != nullptr) {
            const int p = k + cpu::find_pivot(a.from(k, k), m - k);
            pivots[first + k] = first + p + 1;
            for (int j = 0; j < n; ++j) std::swap(a(k, j), a(p, j));
        } else if (tolerance > 0) {
            a(k, k) = raised_to(tolerance, a(k, k));
        }

        const bool singular = cpu::eliminate_below(a.from(k, k), m - k, n - k);
        if (singular && first_zero == 0) first_zero = k + 1;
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
