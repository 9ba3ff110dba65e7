// A block's forward substitution with operands that are on the chip already, in any arrangement.
// Unlike triangle.hpp it needs no stage, and the right-hand sides need not be a slab's columns.
#pragma once

#include "templates/device/gemm/on_chip.hpp"
#include "templates/device/trsm/one_thread.hpp"

namespace tephra::device {

/// X = L^-1 X. L(i, k) gives the entries of a lower triangle of order n, and X(i, j) refers to
/// those of `cols` columns. Ends with a barrier, unless n is 0.
template <bool Unit, class T, class Triangle, class Sides>
TEPHRA_DEVICE void substitute_on_chip(const Triangle& L, int n, const Sides& X, int cols) {
    TEPHRA_NO_UNROLL
    for (int first = 0; first < n; first += ib) {
        const int depth = lesser(ib, n - first);
        const auto square = [&](int i, int k) { return i < depth ? L(first + i, first + k) : T{}; };
        TEPHRA_NO_UNROLL
        for (int j = thread(); j < cols; j += thread_count()) {
            T x[ib];
            TEPHRA_UNROLL
            for (int i = 0; i < ib; ++i) x[i] = i < depth ? X(first + i, j) : T{};
            substitute_in_thread(Computed(square), Unit, x);
            TEPHRA_UNROLL
            for (int i = 0; i < ib; ++i) {
                if (i < depth) X(first + i, j) = x[i];
            }
        }
        sync_block();

        const int below = first + ib;
        if (below >= n) break;
        multiply_on_chip<T>(
            n - below, cols, ib, [&](int i, int k) { return L(below + i, first + k); },
            [&](int k, int j) { return X(first + k, j); },
            [&](int i, int j, T product) { X(below + i, j) -= product; });
        sync_block();
    }
}

}  // namespace tephra::device
