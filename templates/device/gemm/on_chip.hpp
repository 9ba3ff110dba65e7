// Deals out the tiles of a product whose operands are on the chip already, in any arrangement.
#pragma once

#include "templates/device/computed.hpp"
#include "templates/device/gemm/fragment.hpp"

namespace tephra::device {

/// The block calls finish(i, j, entry) for each entry of the rows x cols matrix A B. A(i, k) and
/// B(k, j) are asked only for entries that are there.
template <class T, class Left, class Right, class Finish>
TEPHRA_DEVICE void multiply_on_chip(int rows, int cols, int depth, const Left& A, const Right& B,
                                    const Finish& finish) {
    const auto padded_B = [&](int k, int j) { return k < depth && j < cols ? B(k, j) : T{}; };
    const int across = (cols + ib - 1) / ib;
    const int tiles = (rows + tile_rows - 1) / tile_rows * across;
    TEPHRA_NO_UNROLL
    for (int index = warp(); index < tiles; index += warp_count()) {
        const int top = index / across * tile_rows;
        const int left = index % across * ib;
        const int height = rows - top;
        FragmentC<T> negated;
        TEPHRA_NO_UNROLL
        for (int first = 0; first < depth; first += ib) {
            FragmentA<T> strip;
            strip.for_each(height, [&](T& entry, int i, int k) {
                if (first + k < depth) entry = A(top + i, first + k);
            });
            subtract_tile_product(negated, strip, Computed(padded_B, first, left), height);
        }
        negated.for_each(height, [&](T& entry, int i, int j) {
            if (left + j < cols) finish(top + i, left + j, -entry);
        });
    }
}

}  // namespace tephra::device
