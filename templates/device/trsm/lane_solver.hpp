// A group's solve with small factors, which are in its storage. Each lane takes a whole right-hand
// side into its registers.
#pragma once

#include "runtime/core/given_pivots.hpp"
#include "runtime/device/group_storage.hpp"
#include "templates/device/divide.hpp"
#include "templates/device/trsm/substitution.hpp"
#include "templates/device/trsm/vector.hpp"

namespace tephra::device {

/// A Diagonal is made from an entry of the diagonal, and applies it.
template <class T, class Diagonal = ExactDivisor<T>>
struct LaneSolver {
    SharedTile<T> factors;  ///< transposed, so that the first triangle is the upper one
    SharedTile<T> X;
    Diagonal* diagonal;
    int* rows;  ///< with two triangles, the row that the swaps bring to each

    /// For `cols` right-hand sides, and a kernel whose vectors have `order` entries.
    TEPHRA_HOST_DEVICE LaneSolver(SharedArena& arena, int n, int order, int cols,
                                  bool two_triangles)
        : factors(group_slab<T>(arena, n, order)),
          X(group_slab<T>(arena, n, cols)),
          diagonal(arena.array<Diagonal>(n)),
          rows(arena.array<int>(two_triangles ? n : 0)) {}

    /// For work with one triangle.
    template <int Order>
    [[nodiscard]] TEPHRA_DEVICE Vector<T, Order> load_column(const Substitution& how, T alpha,
                                                             int column) const {
        Vector<T, Order> x;
        TEPHRA_UNROLL
        for (int i = 0; i < Order; ++i)
            x.entries[i] = i < how.n ? how.entering(scaled_by(alpha, X(i, column))) : T{};
        return x;
    }

    /// Overwrites a column of X.
    template <int Order>
    TEPHRA_DEVICE void solve_with_triangle(const Substitution& how, T alpha, int column) const {
        load_column<Order>(how, alpha, column).solve_upper(factors, how.n, [&](int k, T entry) {
            if (!how.unit) entry = diagonal[k](entry);
            X(k, column) = how.leaving(entry);
            return entry;
        });
    }

    /// Overwrites a column of X, by both triangles and the swaps.
    template <int Order>
    TEPHRA_DEVICE void solve_with_both(const Substitution& how, int column) const {
        const int n = how.n;
        conjugate_if(how.conjugates, n, column);
        Vector<T, Order> x;
        TEPHRA_UNROLL
        for (int i = 0; i < Order; ++i)
            x.entries[i] = i < n ? X(how.swaps_first() ? rows[i] : i, column) : T{};
        x.solve_upper(factors, n,
                      [&](int k, T entry) { return how.unit ? entry : diagonal[k](entry); });
        TEPHRA_UNROLL
        for (T& entry : x.entries) entry = conj_if(how.is_cholesky(), entry);
        x.solve_lower(factors, n, [&](int k, T entry) {
            if (!how.unit_upper()) entry = diagonal[k](entry);
            X(how.swaps_first() ? k : rows[k], column) = entry;
            return entry;
        });
        conjugate_if(how.conjugates != how.is_cholesky(), n, column);
    }

    /// In registers, the choice would make the complex solves spill.
    TEPHRA_DEVICE void conjugate_if(bool wanted, int n, int column) const {
        const int rows_to_change = is_complex<T> && wanted ? n : 0;
        TEPHRA_UNROLL_BY(4)
        for (int i = 0; i < rows_to_change; ++i) X(i, column) = conj(X(i, column));
    }

    TEPHRA_DEVICE void fill_with_nan(int n, int column) const {
        TEPHRA_NO_UNROLL
        for (int i = 0; i < n; ++i) X(i, column) = nan_of<T>();
    }
};

}  // namespace tephra::device
