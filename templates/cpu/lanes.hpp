// One matrix in each lane: a matrix of packs holds `width` members, and scalar code factors them
// all at once.

namespace lanes {

/// The members in a pack. Lanes past the end of the share repeat its last member, so that every
/// member meets the same instructions.
struct Members {
    Index first;
    Index end;

    Index operator[](int lane) const { return std::min(first + lane, end - 1); }
    [[nodiscard]] int count() const {
        return static_cast<int>(std::min<Index>(width, end - first));
    }
    [[nodiscard]] Members next() const { return {first + width, end}; }

    [[nodiscard]] Starts starts(const Batch<Scalar>& A) const {
        Starts all;
        for (int lane = 0; lane < width; ++lane) all[lane] = A[(*this)[lane]].data;
        return all;
    }

    [[nodiscard]] Prefetcher prefetcher(const Batch<Scalar>& A, magma_uplo_t part,
                                        int steps) const {
        return {A, part, first, first + count(), steps};
    }
};

/// Odd, so that a row's entries fall in different sets of the cache.
int pitch(int rows) {
    return rows | 1;
}

// With a prefetcher, these take one of its steps for each column.

void load(const Batch<Scalar>& A, magma_uplo_t part, const Starts& starts, Matrix<Pack> a,
          Prefetcher* next = nullptr) {
    for (int j = 0; j < A.cols; ++j) {
        if (next != nullptr) next->step();
        const auto [first, count] = Rows::of(part, A.rows, j);
        gather(starts, first + Index{j} * A.ld, count, &a(first, j));
    }
}

void store(Matrix<Pack> a, const Batch<Scalar>& A, magma_uplo_t part, const Starts& starts,
           Prefetcher* next = nullptr) {
    for (int j = 0; j < A.cols; ++j) {
        if (next != nullptr) next->step();
        const auto [first, count] = Rows::of(part, A.rows, j);
        scatter(&a(first, j), count, starts, first + Index{j} * A.ld);
    }
}

/// How a column's entries meet a matrix's. A complex product's rounding depends on the order of its
/// factors, and equal rows cancel only if L is on the left in all of LU's.
enum class Side { right, right_conjugated, left };

template <int rows, Side side>
[[gnu::always_inline]] inline void update_rows(Strided<Pack> a, Strided<Pack> x, int depth) {
    std::array<Pack, rows> sums;
    for (int i = 0; i < rows; ++i) sums[i] = a(i, depth);
    for (int k = 0; k < depth; ++k) {
        const Pack known = side == Side::right_conjugated ? conjugate(x(k, 0)) : x(k, 0);
        for (int i = 0; i < rows; ++i) {
            sums[i] = side == Side::left ? minus_product(sums[i], known, a(i, k))
                                         : minus_product(sums[i], a(i, k), known);
        }
    }
    for (int i = 0; i < rows; ++i) a(i, depth) = sums[i];
}

/// Takes from a's column `depth` the product of its earlier columns and x's first column.
template <Side side = Side::right>
[[gnu::always_inline]] inline void update_column(Strided<Pack> a, int rows, Strided<Pack> x,
                                                 int depth) {
    constexpr int at_once = 4;
    int i = 0;
    for (; i + at_once <= rows; i += at_once) update_rows<at_once, side>(a.from(i, 0), x, depth);
    if (rows - i == 3) update_rows<3, side>(a.from(i, 0), x, depth);
    if (rows - i == 2) update_rows<2, side>(a.from(i, 0), x, depth);
    if (rows - i == 1) update_rows<1, side>(a.from(i, 0), x, depth);
}

/// Swaps row k with each lane's own other row. Masks would have to pass over every row for that.
[[gnu::always_inline]] inline void swap_rows(Matrix<Pack> a, int cols, int k,
                                             const Integers& others) {
    for (int lane = 0; lane < width; ++lane) {
        const Index other = others[lane];
#pragma GCC unroll 4
        for (int j = 0; j < cols; ++j) {
            const Scalar held = a(k, j)[lane];
            a(k, j).set(lane, a(other, j)[lane]);
            a(other, j).set(lane, held);
        }
    }
}

/// A thread's memory: the matrix, a right-hand side, and each step's pivot rows, from 0.
struct Space {
    Matrix<Pack> a;
    Pack* x;
    Integers* pivots;

    Space(void* memory, int m, int n)
        : a{static_cast<Pack*>(memory), pitch(m)},
          x(&a(0, n)),
          pivots(reinterpret_cast<Integers*>(&a(0, n + 1))) {}

    /// In packs.
    static Index room(int m, int n) { return pitch(m) * (n + Index{2}); }
};

}  // namespace lanes
