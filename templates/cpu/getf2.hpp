// Unblocked LU on the host. An optimised LAPACK cannot stand in: OpenBLAS's getrf, for one, turns
// subnormal pivots into infinities.
#pragma once

#include <utility>

#include "runtime/cpu/parallel.hpp"
#include "templates/cpu/eliminate.hpp"
#include "templates/device/lu/args.hpp"

namespace tephra::cpu {

/// Returns its info. Pivots count from `first`.
template <class T>
int factor_member(const lu::Member<T>& member, int first) {
    const auto [a, m, n, pivots, tolerance] = member;
    int info = 0;
    for (int k = 0; k < n; ++k) {
        if (pivots != nullptr) {
            const int p = k + find_pivot(a.from(k, k), m - k);
            pivots[first + k] = first + p + 1;
            for (int j = 0; j < n; ++j) std::swap(a(k, j), a(p, j));
        } else if (tolerance > 0 && is_deficient(a(k, k), tolerance)) {
            a(k, k) = raised_to(tolerance, a(k, k));
            ++info;
        }

        const bool singular = eliminate_below(a.from(k, k), m - k, n - k);
        if (singular && info == 0) info = k + 1;
    }
    return info;
}

/// For panels that are no wider than they are tall.
template <class T>
void factor_panel(const lu::GetrfArgs<T>& task) {
    for_each_member(task.A.count, [&](Index b) {
        lu::Member<T> member = task[b];
        if (task.tolerances != nullptr) member.tolerance = (*task.tolerances)[b];
        lu::report_part(task.info[b], task.earlier_steps, factor_member(member, task.first),
                        member.tolerance > 0);
    });
}

}  // namespace tephra::cpu
