// Unblocked LU on the host. An optimised LAPACK cannot stand in: OpenBLAS's getrf, for one, turns
// subnormal pivots into infinities.

#include <utility>

#include "runtime/cpu/eliminate.hpp"
#include "runtime/cpu/parallel.hpp"
#include "runtime/pivot.hpp"

namespace tephra::z::host {
namespace {

/// Returns its info. Pivots count from `first`.
int factor_member(const getrf::Member& member, int first) {
    const auto [a, m, n, pivots, tolerance] = member;
    int info = 0;
    for (int k = 0; k < n; ++k) {
        if (pivots != nullptr) {
            const int p = k + cpu::find_pivot(a.from(k, k), m - k);
            pivots[first + k] = first + p + 1;
            for (int j = 0; j < n; ++j) std::swap(a(k, j), a(p, j));
        } else if (tolerance > 0 && is_deficient(a(k, k), tolerance)) {
            a(k, k) = raised_to(tolerance, a(k, k));
            ++info;
        }

        const bool singular = cpu::eliminate_below(a.from(k, k), m - k, n - k);
        if (singular && info == 0) info = k + 1;
    }
    return info;
}

/// See getrf::kernels::factor_panel.
void factor_panel(const getrf::Factoring& task) {
    for_each_member(task.A.count, [&](Index b) {
        getrf::Member member = task[b];
        member.tolerance = task.tolerances[b];
        getrf::report_part(task.info[b], task.earlier_steps, factor_member(member, task.first),
                           member.tolerance > 0);
    });
}

}  // namespace
}  // namespace tephra::z::host
