// The steps that LU and Cholesky share on a matrix of packs.

namespace lanes {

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
