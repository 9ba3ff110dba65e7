// Solves for one right-hand side, which would leave all but one lane of a strip idle. Here vectors
// run down the factors' columns, and read each of them once, where it is.

namespace column {

/// The columns that are taken together.
constexpr int block = 4;

/// x -= A y, for `block` columns.
void subtract_columns(Matrix<Scalar> A, int rows, const Scalar* y, Scalar* x) {
    std::array<Pack, block> known;
    for (int j = 0; j < block; ++j) known[j] = Pack::of(y[j]);
    int i = 0;
    for (; i + width <= rows; i += width) {
        Pack sum = load_whole(x + i);
        for (int j = 0; j < block; ++j) sum = minus_product(sum, load_whole(&A(i, j)), known[j]);
        store_whole(sum, x + i);
    }
    for (; i < rows; ++i) {
        for (int j = 0; j < block; ++j) x[i] = subtract_product(x[i], A(i, j), y[j]);
    }
}

/// y -= A^T x, for `block` columns.
void subtract_dots(Matrix<Scalar> A, int rows, Scalar* y, const Scalar* x) {
    std::array<Pack, block> sums{};
    int i = 0;
    for (; i + width <= rows; i += width) {
        const Pack known = load_whole(x + i);
        for (int j = 0; j < block; ++j)
            sums[j] = minus_product(sums[j], load_whole(&A(i, j)), known);
    }
    for (int j = 0; j < block; ++j) {
        Scalar sum = y[j] + sum_of_lanes(sums[j]);
        for (int k = i; k < rows; ++k) sum = subtract_product(sum, A(k, j), x[k]);
        y[j] = sum;
    }
}

/// Overwrites x with T^-1 x, for a small lower triangle.
void substitute(Strided<Scalar> T, Diagonal diagonal, int n, Strided<Scalar> x) {
    for (int i = 0; i < n; ++i) {
        Scalar sum = x(i, 0);
        for (int k = 0; k < i; ++k) sum = subtract_product(sum, T(i, k), x(k, 0));
        if (diagonal == Diagonal::real) sum /= real(T(i, i));
        x(i, 0) = diagonal == Diagonal::general ? safe_quotient(sum, T(i, i)) : sum;
    }
}

/// The one block that may be narrow lies in the corner where its columns end, so it is a triangle
/// and nothing else.
[[gnu::noinline]] void sweep(Matrix<Scalar> A, int n, Sweep how, bool backward, Scalar* x) {
    for (int i = 0; i < n && how.conjugated; ++i) x[i] = conj(x[i]);
    const bool lower = backward == how.transposed;
    const int blocks = static_cast<int>(ceil_div(n, block));
    const int shift = lower ? 0 : blocks * block - n;
    for (int step = 0; step < blocks; ++step) {
        const int start = (backward ? blocks - 1 - step : step) * block - shift;
        const int begin = std::max(start, 0);
        const int end = std::min(start + block, n);
        const int top = lower ? end : 0;
        const int rows = lower ? n - end : begin;
        if (how.transposed && rows > 0) subtract_dots(A.from(top, begin), rows, x + begin, x + top);

        const Strided<Scalar> T = strided(A.from(begin, begin), how.transposed);
        const Strided<Scalar> y{x + begin, 1, 0};
        const int order = end - begin;
        substitute(backward ? T.reversed(order) : T, how.diagonal, order,
                   backward ? y.reversed(order) : y);
        if (!how.transposed && rows > 0)
            subtract_columns(A.from(top, begin), rows, x + begin, x + top);
    }
    for (int i = 0; i < n && how.conjugated; ++i) x[i] = conj(x[i]);
}

void solve(const SolveArgs& task, Index b) {
    const int n = task.B.rows;
    Scalar* const x = task.B[b].data;
    const lu::Swaps swaps{task.pivots, 0, n, task.swaps_last()};
    if (task.swaps_first()) swaps.apply(task.pivots[b].data, x);
    sweep(task.factors[b], n, task.forward, false, x);
    sweep(task.factors[b], n, task.backward, true, x);
    if (task.swaps_last()) swaps.apply(task.pivots[b].data, x);
}

}  // namespace column
