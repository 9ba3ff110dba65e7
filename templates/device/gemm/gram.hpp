// G = Y Y^T for a real Y of a few rows, summed by a warp's tensor cores in double precision.
#pragma once

#include "runtime/device/shared_tile.hpp"

namespace tephra::device {

/// The rows of one tensor-core tile.
constexpr int band_rows = 2 * ib;

/// Holds the tiles of G that reach its lower triangle.
template <int Bands>
class Gram {
public:
    static constexpr int inner_blocks = 2 * Bands;
    static constexpr int rows = Bands * band_rows;
    static constexpr int registers = Bands * (Bands + 1) * 8 + inner_blocks * 6;

    /// Of an inner block of Y's columns, a lane holds two entries in each inner block of rows.
    using Columns = double[inner_blocks][2];
    static TEPHRA_DEVICE int row(int o) { return o * ib + lane() / 4; }
    static TEPHRA_DEVICE int column(int half) { return half * 4 + lane() % 4; }

    /// Leaves out G's columns before inner block First. That is a constant, since a tensor-core
    /// instruction takes its time even when its predicate is false.
    template <int First>
    TEPHRA_DEVICE void add(const Columns& y) {
        TEPHRA_UNROLL
        for (int o = First; o < inner_blocks; ++o) {
            TEPHRA_UNROLL
            for (int top = o / 2 * 2; top < inner_blocks; top += 2) {
                double (&c)[4] = sums_[top / 2][o];
                mma(c[0], c[1], c[2], c[3], {y[top][0], y[top + 1][0], y[top][1], y[top + 1][1]},
                    y[o]);
            }
        }
    }

    /// Calls visit(entry, i, j) for this lane's entries of G.
    template <class Visit>
    TEPHRA_DEVICE void for_each(Visit visit) const {
        TEPHRA_UNROLL
        for (int o = 0; o < inner_blocks; ++o) {
            TEPHRA_UNROLL
            for (int below = o / 2 * 2; below < inner_blocks; ++below) {
                const int j = o * ib + lane() % 4 * 2;
                visit(sums_[below / 2][o][below % 2 * 2 + 0], row(below), j);
                visit(sums_[below / 2][o][below % 2 * 2 + 1], row(below), j + 1);
            }
        }
    }

private:
    double sums_[Bands][inner_blocks][4] = {};
};

}  // namespace tephra::device
