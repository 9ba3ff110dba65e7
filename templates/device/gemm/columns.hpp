// A few columns of a matrix in shared memory, for the products of a BlockTile. Each column is a row
// of a slab: slab(k, i) is the matrix's (i, k).
#pragma once

#include "runtime/device/shared_tile.hpp"

namespace tephra::device {

/// The threads of a block that works on a square.
constexpr int square_threads = 4 * warp_size;

/// The entries of a square that belong to the matrix.
struct Region {
    int rows;
    int cols;
    bool lower = false;  ///< none above the diagonal

    [[nodiscard]] TEPHRA_DEVICE bool has(int i, int j) const {
        return i < rows && j < cols && (!lower || i >= j);
    }
};

/// Takes the block through a matrix of up to Order rows, one or two inner blocks of columns at a
/// time. Neighbouring threads get neighbours in the matrix's memory, whichever way round it is
/// stored.
template <class T, int Order, int Depth = ib>
class ColumnWalk {
    static_assert(Depth == ib || Depth == 2 * ib);

public:
    TEPHRA_DEVICE ColumnWalk(Strided<T> matrix, Region region)
        : matrix_(matrix), region_(region), gmem_(matrix.from(first_.i, first_.k).data) {}

    /// Starts to copy the next columns in. What is beyond the region becomes zero.
    TEPHRA_DEVICE void start_load(SharedTile<T> columns) {
        advance(columns, [](T& smem, T* gmem, bool there) { cp_async_or_zero(smem, gmem, there); });
    }

    TEPHRA_DEVICE void store(SharedTile<T> columns) {
        advance(columns, [](T smem, T* gmem, bool there) {
            if (there) *gmem = smem;
        });
    }

private:
    struct Place {
        int i, k;
    };

    /// For each inner block, a thread takes a series of entries in one column, this many rows
    /// apart.
    static constexpr int gap = square_threads / ib;

    template <class Visit>
    TEPHRA_DEVICE void advance(SharedTile<T> columns, Visit visit) {
        TEPHRA_UNROLL
        for (int series = 0; series < Depth / ib; ++series) {
            const int i = first_.i + series * second_.i;
            const int k = first_.k + series * second_.k;
            const int rows = done_ + k < region_.cols ? region_.rows - i : 0;
            T* const smem = &columns(k, i);
            T* gmem = gmem_ + series * matrix_.distance(second_.i, second_.k);
            TEPHRA_UNROLL
            for (int down = 0; down < Order; down += gap, gmem += matrix_.distance(gap, 0))
                visit(smem[down], gmem, down < rows && (!region_.lower || i + down >= done_ + k));
        }
        gmem_ += matrix_.distance(0, Depth);
        done_ += Depth;
    }

    Strided<T> matrix_;
    Region region_;
    Place first_ = is_unit_step(matrix_.row_step) ? Place{thread() % gap, thread() / gap}
                                                  : Place{thread() / Depth, thread() % Depth};
    Place second_ =
        is_unit_step(matrix_.row_step) ? Place{0, ib} : Place{gap / 2, 0};  ///< from the first
    T* gmem_;
    int done_ = 0;
};

/// The same for loads alone, 16 bytes at a time, of a matrix whose columns allow that.
template <class T, int Order, int Depth>
class RunWalk {
public:
    static TEPHRA_DEVICE bool suits(Strided<T> matrix, int rows) {
        return matrix.row_step == 1 &&
               starts_runs(matrix.data, matrix.column_step | lesser(rows, Order));
    }

    TEPHRA_DEVICE RunWalk(Strided<T> matrix, Region region)
        : gmem_(matrix.from(0, own_column()).data + own_row()),
          step_(matrix.distance(0, together)),
          left_(own_row() < region.rows ? region.cols - own_column() : 0) {}

    TEPHRA_DEVICE void start_load(SharedTile<T> columns) {
        TEPHRA_UNROLL
        for (int k = 0; k < Depth; k += together, gmem_ += step_) {
            cp_async_or_zero(columns.template run<length>(own_column() + k, own_row()),
                             reinterpret_cast<const AlignedVector<T, length>*>(gmem_), k < left_);
        }
        left_ -= Depth;
    }

private:
    static constexpr int length = per_access<T>;
    static constexpr int per_column = Order / length;
    static constexpr int together = square_threads / per_column;
    static_assert(Depth % together == 0);

    static TEPHRA_DEVICE int own_row() { return thread() % per_column * length; }
    static TEPHRA_DEVICE int own_column() { return thread() / per_column; }

    const T* gmem_;
    Index step_;
    int left_;  ///< columns, from this thread's next
};

}  // namespace tephra::device
