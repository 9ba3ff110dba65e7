// C -= A B by one warp, in tiles of 32 rows by an inner block.
#pragma once

#include "runtime/device/shared_tile.hpp"
#include "templates/device/gemm/mma.hpp"

namespace tephra::device {

constexpr int tile_rows = 32;

/// Which entries of a tile a lane holds. No two lanes that reach a slab together share a bank.
template <class T>
struct FragmentLayout {
    static constexpr int lanes_across = by_mma<T> ? 4 : 2;
    static constexpr int lanes_down = warp_size / lanes_across;
    static constexpr int rows = tile_rows / lanes_down;
    static constexpr int cols = ib / lanes_across;

    static TEPHRA_DEVICE int row(int r) {
        return r * lanes_down + (by_mma<T> ? (lane() & 4) + lane() / 8 : lane() % lanes_down);
    }

    static TEPHRA_DEVICE int column(int c) {
        const int across = by_mma<T> ? lane() % lanes_across : lane() / lanes_down;
        return across * per_access<T> + column_offset(c);
    }

    /// From a lane's first column to its c-th. With c = cols, that is on into the next tile.
    static TEPHRA_DEVICE int column_offset(int c) {
        return c / per_access<T> * lanes_across * per_access<T> + c % per_access<T>;
    }
};

/// A lane's part of a tile: of C, or, if Left, of A. Rows from `height` on are not there.
template <class T, bool Left>
struct Fragment {
    using Layout = FragmentLayout<T>;
    static constexpr bool whole_rows = Left && !by_mma<T>;
    static constexpr int cols = whole_rows ? ib : Layout::cols;

    T entries[Layout::rows][cols] = {};

    static TEPHRA_DEVICE int column(int c) { return whole_rows ? c : Layout::column(c); }

    /// Calls visit(entry, i, j) for every `Step`-th entry of each row.
    template <int Step = 1, class Visit>
    TEPHRA_DEVICE void for_each(int height, Visit visit) {
        TEPHRA_UNROLL
        for (int r = 0; r < Layout::rows; ++r) {
            TEPHRA_UNROLL
            for (int c = 0; c < cols; c += Step) {
                if (Layout::row(r) < height) visit(entries[r][c], Layout::row(r), column(c));
            }
        }
    }

    TEPHRA_DEVICE void load(SharedTile<T> source, int height) {
        constexpr int length = per_access<T>;
        for_each<length>(height, [&](T& first, int i, int j) {
            const auto run = source.template run<length>(i, j);
            TEPHRA_UNROLL
            for (int c = 0; c < length; ++c) (&first)[c] = run[c];
        });
    }

    TEPHRA_DEVICE void store(SharedTile<T> target, int height) {
        constexpr int length = per_access<T>;
        for_each<length>(height, [&](T& first, int i, int j) {
            AlignedVector<T, length> run;
            TEPHRA_UNROLL
            for (int c = 0; c < length; ++c) run[c] = (&first)[c];
            target.template run<length>(i, j) = run;
        });
    }
};

template <class T>
using FragmentC = Fragment<T, false>;

template <class T>
using FragmentA = Fragment<T, true>;

/// Whether a lane can gain by moving its entries of a matrix that is stored by rows 16 bytes at a
/// time. Floats one by one keep the L1 cache too busy. The branch for it slows some kernels down.
template <class T, class View>
constexpr bool suits_runs = sizeof(T) == 4 && std::is_same_v<View, Strided<T>>;

/// Reads tiles of A from global memory, one after another from left to right. Walking pointers
/// takes a quarter of the instructions that working out each address would.
template <class T, class View, bool Runs = false>
class FragmentAStream {
    using Layout = FragmentLayout<T>;
    using Left = FragmentA<T>;

public:
    TEPHRA_DEVICE FragmentAStream(View A, int height)
        : next_(A.from(Layout::row(0), Left::column(0))), rows_left_(height - Layout::row(0)) {}

    TEPHRA_DEVICE void load_next(Left& tile) {
        if constexpr (Runs && suits_runs<T, View>) {
            if (next_.by_rows() && (load_by_runs<1>(tile) || load_by_runs<-1>(tile))) return;
        }
        TEPHRA_UNROLL
        for (int c = 0; c < Left::cols; ++c) {
            TEPHRA_UNROLL
            for (int r = 0; r < Layout::rows; ++r) {
                if (r * Layout::lanes_down < rows_left_)
                    tile.entries[r][c] = next_(r * Layout::lanes_down, 0);
            }
            const int step =
                Left::whole_rows ? 1 : Layout::column_offset(c + 1) - Layout::column_offset(c);
            next_ = next_.from(0, step);
        }
    }

private:
    /// Returns whether the rows lie in aligned runs, with that step from one entry to the next.
    template <int Step>
    TEPHRA_DEVICE bool load_by_runs(Left& tile) {
        constexpr int length = per_access<T>;
        const T* const lowest = next_.data - (Step < 0 ? length - 1 : 0);
        if (next_.column_step != Step || !starts_runs(lowest, next_.row_step)) return false;
        TEPHRA_UNROLL
        for (int item = 0; item < Layout::rows * ib; item += length) {
            const int r = item / ib;
            const int c = item % ib;
            if (r * Layout::lanes_down >= rows_left_) continue;
            const auto run = reinterpret_cast<const AlignedVector<T, length>&>(
                lowest[next_.distance(r * Layout::lanes_down, 0) + Step * c]);
            TEPHRA_UNROLL
            for (int k = 0; k < length; ++k)
                tile.entries[r][c + k] = run[Step > 0 ? k : length - 1 - k];
        }
        next_.data += Step * ib;
        return true;
    }

    View next_;
    int rows_left_;
};

template <class T, class Right>
TEPHRA_DEVICE void subtract_by_fma(FragmentC<T>& C, const FragmentA<T>& A, Right B) {
    using Layout = FragmentLayout<T>;
    constexpr int length = per_access<T>;
    TEPHRA_UNROLL
    for (int k = 0; k < ib; ++k) {
        TEPHRA_UNROLL
        for (int first = 0; first < Layout::cols; first += length) {
            const auto b = B.template run<length>(k, Layout::column(first));
            TEPHRA_UNROLL
            for (int item = 0; item < Layout::rows * length; ++item) {
                T& entry = C.entries[item / length][first + item % length];
                entry = subtract_product(entry, A.entries[item / length][k], b[item % length]);
            }
        }
    }
}

/// As one real product: (re, im) of C is (re, im) of A times [re, im; -im, re] of B. That leaves
/// each entry's parts in neighbouring registers, as loads and stores need them. With
/// subtract_by_mma, which parts them, LU and trsm in z spill and take 10 to 30% longer on an H100.
template <class T, class Right>
TEPHRA_DEVICE void subtract_by_interleaved_mma(FragmentC<T>& C, const FragmentA<T>& A, Right B,
                                               int height) {
    using Layout = FragmentLayout<T>;
    const bool imaginary = (lane() & 4) != 0;
    auto& c = C.entries;
    const auto& a = A.entries;
    TEPHRA_UNROLL
    for (int item = 0; item < 4; ++item) {
        const int k = item / 2;
        const int j = item % 2;
        const T entry = B(Layout::column(k), 4 * j + lane() / 8);
        const double b[2] = {imaginary ? -entry.y : -entry.x, imaginary ? -entry.x : entry.y};
        TEPHRA_UNROLL
        for (int r = 0; r < Layout::rows; r += 2) {
            if (r > 0 && height <= tile_rows / 2) break;
            mma(c[r][j].x, c[r][j].y, c[r + 1][j].x, c[r + 1][j].y,
                {a[r][k].x, a[r + 1][k].x, a[r][k].y, a[r + 1][k].y}, b);
        }
    }
}

/// C -= A B, where B is an inner block square of a SharedTile or a Computed. Rows from `height` on
/// may be left out.
template <class T, class Right>
TEPHRA_DEVICE void subtract_tile_product(FragmentC<T>& C, const FragmentA<T>& A, Right B,
                                         int height = tile_rows) {
    using Layout = FragmentLayout<T>;
    if constexpr (!by_mma<T>) {
        subtract_by_fma(C, A, B);
    } else if constexpr (is_complex<T>) {
        subtract_by_interleaved_mma(C, A, B, height);
    } else {
        subtract_by_mma(
            C.entries, [&](int r, int k) { return A.entries[r][k]; },
            B(Layout::column(0), lane() / 4), B(Layout::column(1), lane() / 4),
            height <= tile_rows / 2);
    }
}

/// C -= A B within slabs, by the whole block: C is rows x cols, and A is an inner block wide. Each
/// warp takes an equal share of the tiles, row by row.
template <class T>
TEPHRA_DEVICE void subtract_inner_product(SharedTile<T> C, SharedTile<T> A, SharedTile<T> B,
                                          int rows, int cols) {
    const unsigned across = static_cast<unsigned>(cols + ib - 1) / ib;
    const unsigned tiles = static_cast<unsigned>(rows + tile_rows - 1) / tile_rows * across;
    int i = 0;
    int j = 0;
    int remaining = static_cast<int>(tiles);
    if (warp_count() > 1) {
        const unsigned share = (tiles + warp_count() - 1) / warp_count();
        const unsigned first = share * warp();
        i = static_cast<int>(first / across) * tile_rows;
        j = static_cast<int>(first % across) * ib;
        remaining = lesser(static_cast<int>(share), static_cast<int>(tiles - first));
    }
    for (; remaining > 0; i += tile_rows, j = 0) {
        const int height = rows - i;
        FragmentA<T> left;
        left.load(A.from(i, 0), height);
        FragmentC<T> tile;
        TEPHRA_NO_UNROLL
        for (; j < cols && remaining > 0; j += ib, --remaining) {
            tile.load(C.from(i, j), height);
            subtract_tile_product(tile, left, B.from(0, j), height);
            tile.store(C.from(i, j), height);
        }
    }
}

}  // namespace tephra::device
