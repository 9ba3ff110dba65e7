// Substitution with a whole vector in each lane's registers. The triangle is in the group's
// storage, where all its lanes read the same entries, so no lane waits for another.
#pragma once

#include "runtime/device/shared_tile.hpp"

namespace tephra::device {

/// Entries beyond the matrix's order are garbage, which never reaches the others. That order
/// is at least Smallest, so earlier steps need no branch, and their loads can overlap.
template <class T, int Order, int Smallest = 0>
struct Vector {
    T entries[Order];

    /// x = x U^-1, for the upper triangle of a slab. divide(k, entry) divides by U(k, k).
    template <class Divide>
    TEPHRA_DEVICE void solve_upper(SharedTile<T> U, int n, Divide divide) {
        TEPHRA_UNROLL
        for (int k = 0; k < Order; ++k) {
            if (k >= Smallest && k == n) break;
            entries[k] = divide(k, entries[k]);
            subtract_row(U, k, k + 1, Order);
        }
    }

    /// x = x L^-1, likewise for the lower triangle.
    template <class Divide>
    TEPHRA_DEVICE void solve_lower(SharedTile<T> L, int n, Divide divide) {
        TEPHRA_UNROLL
        for (int k = Order - 1; k >= 0; --k) {
            if (k >= Smallest && k >= n) continue;
            entries[k] = divide(k, entries[k]);
            subtract_row(L, k, 0, k);
        }
    }

    /// x = x U. scale(k, entry) multiplies by U(k, k).
    template <class Scale>
    TEPHRA_DEVICE void multiply_upper(SharedTile<T> U, int n, Scale scale) {
        TEPHRA_UNROLL
        for (int k = Order - 1; k >= 0; --k) {
            if (k >= Smallest && k >= n) continue;
            const T own = scale(k, entries[k]);
            entries[k] = -entries[k];
            subtract_row(U, k, k + 1, Order);
            entries[k] = own;
        }
    }

private:
    TEPHRA_DEVICE void subtract_row(SharedTile<T> slab, int k, int begin, int end) {
        constexpr int length = per_access<T>;
        TEPHRA_UNROLL
        for (int first = 0; first < Order; first += length) {
            if (first + length <= begin || first >= end) continue;
            const auto run = slab.template run<length>(k, first);
            TEPHRA_UNROLL
            for (int j = first; j < first + length; ++j) {
                if (j >= begin && j < end)
                    entries[j] = subtract_product(entries[j], entries[k], run[j - first]);
            }
        }
    }
};

}  // namespace tephra::device
