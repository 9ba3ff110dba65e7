// LU of a panel of any height by one block, which works on it in global memory, where the caches
// keep it.

#include "templates/device/lu/eliminate.hpp"

namespace tephra::z::getrf::kernels {
namespace {

using Board = device::PivotBoard<Scalar>;

/// For at most widest_leaf columns, and no more than there are rows. Returns its info in the first
/// thread. Pivots count from `first`.
TEPHRA_DEVICE int factor_unblocked(const Member& panel, int first, Board& board) {
    const auto [a, m, n, pivots, tolerance] = panel;
    const device::WholeBlock team;
    int info = 0;
    for (int k = 0; k < n; ++k) {
        bool deficient = false;
        if (pivots != nullptr) {
            const auto step = device::eliminate_column(a, m, n, k, team, board);
            if (device::thread() == 0) pivots[first + k] = first + step.pivot + 1;
            deficient = step.singular;
        } else {
            deficient = device::raise_and_eliminate<Scalar>(a, m, n, k, tolerance, team);
        }
        if (deficient) info = merged_info(info, k, 1, tolerance > 0);
    }
    return info;
}

}  // namespace
}  // namespace tephra::z::getrf::kernels
