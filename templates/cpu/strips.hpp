// One matrix for a thread, copied into strips. A strip is `width` columns, and each of its rows is
// a pack. So rows are swapped and combined by whole vectors, and zeros pad every edge.

namespace strips {

/// A tile of sums stays in registers, and leaves enough of them for its operands.
constexpr int tile_rows = std::min(width, vector_registers / 4 / reals_per_scalar);
constexpr int tile_strips = is_complex<Scalar> && vector_registers < 32 ? 2 : 3;

/// The strips that take earlier steps together, so that a factor is read once for all of them.
constexpr int group_strips = cpu::cache_line / vector_bytes * tile_strips;

int strips_for(int columns) {
    return static_cast<int>(ceil_div(columns, width));
}

// Where a column lies. The compiler cannot know that it is not negative, and would divide.

Index strip_of(Index column) {
    return column >> std::countr_zero(unsigned{width});
}

Index lane_of(Index column) {
    return column & (width - 1);
}

/// Whole tiles; and odd, so that a row's packs fall in different sets of the cache.
int pitch(int rows) {
    return round_up(rows, width) + 1;
}

/// A thread's memory: a column for the spare lanes of a last strip, and then strips.
struct Space {
    Scalar* spare;
    Matrix<Pack> a;

    Space(void* memory, int rows)
        : spare(static_cast<Scalar*>(memory)),
          a{static_cast<Pack*>(memory) + strips_for(rows), pitch(rows)} {}

    /// In packs.
    static Index room(int rows, int strips) {
        return strips_for(rows) + Index{pitch(rows)} * strips;
    }

    /// Where the columns of strip s start, in a matrix that has n.
    [[nodiscard]] Starts columns(Matrix<Scalar> A, int n, int s) const {
        Starts starts;
        for (int lane = 0; lane < width; ++lane)
            starts[lane] = s * width + lane < n ? &A(0, s * width + lane) : spare;
        return starts;
    }

    /// Copies the top rows of A's strip s, and pads them with zeros.
    void load(Matrix<Scalar> A, int rows, int n, int s, Pack* strip) const {
        if ((s + 1) * width > n) std::fill_n(spare, rows, Scalar{});
        gather(columns(A, n, s), 0, rows, strip);
        for (int i = rows; i % tile_rows != 0; ++i) strip[i] = Pack{};
    }

    void store(const Pack* strip, Matrix<Scalar> A, int rows, int n, int s) const {
        scatter(strip, rows, columns(A, n, s), 0);
    }
};

// A Factor is a lower triangle T, in squares of order tile_rows. T.square(i, k) is the one whose
// first entry is (i, k), as a function from a row and a column of it to that entry.

/// Takes from the tile of x at row i the product of T's columns and x's rows from `begin` to `end`.
template <int strips, class Factor>
[[gnu::noinline]] void update_tile(Factor T, Index i, Index begin, Index end, Matrix<Pack> x) {
    std::array<std::array<Pack, strips>, tile_rows> sums;
#pragma GCC unroll 8
    for (int r = 0; r < tile_rows; ++r) {
        for (int s = 0; s < strips; ++s) sums[r][s] = x(i + r, s);
    }
    for (Index first = begin; first < end; first += tile_rows) {
        const auto square = T.square(i, first);
#pragma GCC unroll 4
        for (Index k = 0; k < tile_rows; ++k) {
            T.prefetch(i + tile_rows + k, first);
#pragma GCC unroll 8
            for (int r = 0; r < tile_rows; ++r) {
                const Pack entry = Pack::of(square(r, k));
                for (int s = 0; s < strips; ++s)
                    sums[r][s] = minus_product(sums[r][s], entry, x(first + k, s));
            }
        }
    }
#pragma GCC unroll 8
    for (int r = 0; r < tile_rows; ++r) {
        for (int s = 0; s < strips; ++s) x(i + r, s) = sums[r][s];
    }
}

/// The same for any number of strips.
template <int most = tile_strips, class Factor>
void update(Factor T, int i, int begin, int end, Matrix<Pack> x, int strips) {
    int s = 0;
    for (; s + most <= strips; s += most) update_tile<most>(T, i, begin, end, x.from(0, s));
    if constexpr (most > 1) update<most - 1>(T, i, begin, end, x.from(0, s), strips - s);
}

/// Solves with the triangle of T at (i, i) for a tile of x. finish(r, row) divides by its diagonal.
template <class Factor, class Finish>
void solve_tile(Factor T, int i, Matrix<Pack> x, int strips, Finish finish) {
    const auto square = T.square(i, i);
    for (int s = 0; s < strips; ++s) {
        std::array<Pack, tile_rows> rows;
#pragma GCC unroll 8
        for (int r = 0; r < tile_rows; ++r) {
            Pack sum = x(i + r, s);
#pragma GCC unroll 8
            for (int k = 0; k < r; ++k) sum = minus_product(sum, Pack::of(square(r, k)), rows[k]);
            x(i + r, s) = rows[r] = finish(r, sum);
        }
    }
}

}  // namespace strips
