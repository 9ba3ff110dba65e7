// Substitution by a group of lanes. Lane i has row i of the matrix in its registers, and passes
// entry i of the right-hand side.
#pragma once

#include "runtime/device/group.hpp"
#include "runtime/scalar.hpp"

namespace tephra::device {

/// With the lower or the upper triangle of order n. divide(x) divides by this lane's diagonal
/// entry.
template <int Lanes, bool Lower, class T, int Order, class Divide>
TEPHRA_DEVICE T substitute_in_group(const T (&row)[Order], int n, T x, Divide divide) {
    const int lane = Group<Lanes>::lane();
    TEPHRA_UNROLL
    for (int step = 0; step < Order - 1; ++step) {
        const int k = Lower ? step : Order - 1 - step;
        if (k >= n) continue;
        // With shuffle_within, ptxas waits for a Cholesky factor's diagonal to load the rest.
        const T known = shuffle(divide(x), Group<Lanes>::first_lane() + k);
        if (Lower ? lane > k : lane < k) x = subtract_product(x, row[k], known);
    }
    return divide(x);
}

}  // namespace tephra::device
