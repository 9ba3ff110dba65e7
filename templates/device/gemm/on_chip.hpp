// A block's product of matrices that are on the chip already, in any arrangement: functions give
// their entries.
#pragma once

#include "templates/device/gemm/fragment.hpp"

namespace tephra::device {

/// One warp's tile of -A B, with the corner (top, left), in the layout of subtract_by_mma.
template <class T>
struct NegatedProduct {
    int top;
    int left;
    T entries[4][2] = {};

    [[nodiscard]] TEPHRA_DEVICE int row(int r) const { return top + ib * r + lane() / 4; }
    [[nodiscard]] TEPHRA_DEVICE int column(int c) const { return left + 2 * (lane() % 4) + c; }

    /// Takes in the inner block of A's columns from `first` on.
    template <class Left, class Right>
    TEPHRA_DEVICE void subtract(const Left& A, const Right& B, int first) {
        if constexpr (by_mma<T>) {
            const int k = first + lane() % 4;
            const int j = left + lane() / 4;
            subtract_by_mma(
                entries, [&](int r, int half) { return A(row(r), k + 4 * half); }, B(k, j),
                B(k + 4, j));
        } else {
            TEPHRA_UNROLL
            for (int k = 0; k < ib; ++k) {
                TEPHRA_UNROLL
                for (int item = 0; item < 8; ++item) {
                    T& entry = entries[item / 2][item % 2];
                    entry = subtract_product(entry, A(row(item / 2), first + k),
                                             B(first + k, column(item % 2)));
                }
            }
        }
    }
};

/// The block calls finish(i, j, entry) for each entry of the rows x cols matrix A B. A(i, k) and
/// B(k, j) are asked only for entries that are there.
template <class T, class Left, class Right, class Finish>
TEPHRA_DEVICE void multiply_on_chip(int rows, int cols, int depth, const Left& A, const Right& B,
                                    const Finish& finish) {
    const auto padded_A = [&](int i, int k) { return i < rows && k < depth ? A(i, k) : T{}; };
    const auto padded_B = [&](int k, int j) { return k < depth && j < cols ? B(k, j) : T{}; };
    const int across = (cols + ib - 1) / ib;
    const int tiles = (rows + tile_rows - 1) / tile_rows * across;
    TEPHRA_NO_UNROLL
    for (int index = warp(); index < tiles; index += warp_count()) {
        NegatedProduct<T> tile{index / across * tile_rows, index % across * ib};
        TEPHRA_NO_UNROLL
        for (int first = 0; first < depth; first += ib) tile.subtract(padded_A, padded_B, first);
        TEPHRA_UNROLL
        for (int item = 0; item < 8; ++item) {
            const int i = tile.row(item / 2);
            const int j = tile.column(item % 2);
            if (i < rows && j < cols) finish(i, j, -tile.entries[item / 2][item % 2]);
        }
    }
}

}  // namespace tephra::device
