// Solves with one matrix's factors, which stay where they are, for strips of right-hand sides.

namespace strips {

/// A lower triangle of order n in the caller's memory. A tile's rows past the end repeat the last.
struct InPlace {
    Strided<Scalar> T;
    int n;

    [[nodiscard]] auto square(Index i, Index k) const {
        return [*this, i, k](int r, Index c) {
            return T.data[std::min<Index>(i + r, n - 1) * T.row_step + (k + c) * T.column_step];
        };
    }

    void prefetch(Index /*i*/, Index /*k*/) const {}
};

/// Overwrites x with T^-1 x.
void substitute(InPlace T, Diagonal diagonal, Matrix<Pack> x, int strips) {
    for (int i = 0; i < T.n; i += tile_rows) {
        update(T, i, 0, i, x, strips);
        for (int row = i; row < std::min(i + tile_rows, T.n); ++row) {
            for (int s = 0; s < strips; ++s) {
                Pack sum = x(row, s);
                for (int k = i; k < row; ++k)
                    sum = minus_product(sum, Pack::of(T.T(row, k)), x(k, s));
                x(row, s) = divided(sum, Pack::of(T.T(row, row)), diagonal);
            }
        }
    }
}

/// Backward is forward with the rows in reverse order.
[[gnu::noinline]] void sweep(Matrix<Scalar> factors, int n, Sweep how, bool backward,
                             Matrix<Pack> x, int strips) {
    const auto turn = [&] {
        for (int s = 0; s < strips; ++s) {
            if (how.conjugated) conjugate_all(&x(0, s), n);
            for (int i = 0; i < n / 2 && backward; ++i) exchange(x(i, s), x(n - 1 - i, s));
        }
    };
    const Strided<Scalar> T = strided(factors, how.transposed);
    turn();
    substitute({backward ? T.reversed(n) : T, n}, how.diagonal, x, strips);
    turn();
}

/// Applies the pivots from `begin` up to `end`, if there are any.
void swap_rows(Pack* strip, const int* pivots, int begin, int end) {
    if (pivots == nullptr) return;
    for (int k = begin; k < end; ++k) exchange(strip[k], strip[pivots[k] - 1]);
}

void solve(const SolveArgs& task, Index b, const Space& space) {
    if (task.skip(b) || task.rejects(b)) return;
    const int n = task.B.rows;
    const int* const pivots = task.pivots.start_if_given(b);
    if (task.B.cols == 1) return column::solve(task, b);
    const Matrix<Pack> x = space.a;
    for (Index first = 0; first < task.B.cols; first += Index{tile_strips} * width) {
        const Matrix<Scalar> B = task.B[b].from(0, first);
        const auto cols =
            static_cast<int>(std::min(Index{tile_strips} * width, task.B.cols - first));
        const int strips = strips_for(cols);
        for (int s = 0; s < strips; ++s) {
            space.load(B, n, cols, s, &x(0, s));
            if (task.swaps_first()) swap_rows(&x(0, s), pivots, 0, n);
        }
        sweep(task.factors[b], n, task.forward, false, x, strips);
        sweep(task.factors[b], n, task.backward, true, x, strips);
        for (int s = 0; s < strips; ++s) {
            for (int k = n - 1; k >= 0 && task.swaps_last(); --k)
                swap_rows(&x(0, s), pivots, k, k + 1);
            space.store(&x(0, s), B, n, cols, s);
        }
    }
}

Index room(const SolveArgs& task) {
    return Space::room(task.B.rows, tile_strips);
}

void work(const SolveArgs& task, Share share) {
    const Space space(share.memory, task.B.rows);
    for (Index b = share.begin; b < share.end; ++b) solve(task, b, space);
}

}  // namespace strips
