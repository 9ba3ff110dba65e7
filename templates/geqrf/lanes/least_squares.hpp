// gels and gelsy for a pack of tall systems. F and B lie side by side, and are factored as one.

namespace lanes {

using Scalings = std::array<Scaling<Real>, width>;

/// Finds the Magnitudes of each lane's matrix, which is A or B, and scales it by them.
void scale(Matrix<Pack> a, int rows, int cols, Scalings& scalings,
           Magnitudes<Real> Scaling<Real>::* matrix) {
    // Nearly always, the sum of the sizes shows that there is nothing to do.
    Vector sum{};
    for (int j = 0; j < cols; ++j) {
        Vector of_column{};
        for (int i = 0; i < rows; ++i) of_column += magnitude(a(i, j));
        sum += of_column;
    }
    const Integers moderate = are_moderate(sum);
    for (int lane = 0; lane < width; ++lane) {
        Magnitudes<Real>& found = scalings[lane].*matrix;
        found = {moderate[lane] != 0 ? 1 : 0, 0, 0};
        if (moderate[lane] != 0) continue;
        for (int j = 0; j < cols; ++j) {
            for (int i = 0; i < rows; ++i) found.note(a(i, j)[lane]);
        }
        for (int j = 0; j < cols; ++j) {
            for (int i = 0; i < rows; ++i) a(i, j).set(lane, a(i, j)[lane] * found.scale());
        }
    }
}

/// x = R^-1 x, for an upper triangle with a real diagonal.
[[gnu::noinline]] void substitute(Matrix<Pack> R, int n, Pack* x) {
    for (int k = n - 1; k >= 0; --k) {
        const Pack known = x[k] / R(k, k).re;
        x[k] = known;
        for (int i = k - 1; i >= 0; --i) x[i] = minus_product(x[i], R(i, k), known);
    }
}

/// As in device/qr/rank.hpp. x has room for a column.
Vector condition_bound(Matrix<Pack> R, int n, Pack* x) {
    const Vector size = R(0, 0).re;  // both norms are relative to it
    const Vector inverse = 1 / size;
    Vector squares{};
    Vector inverse_squares{};
    for (int j = 0; j < n; ++j) {
        for (int i = 0; i <= j; ++i) {
            squares += squared(R(i, j) * inverse);
            x[i] = Pack::of(i == j ? size : Vector{});
        }
        substitute(R, j + 1, x);
        inverse_squares += sum_of_squares(x, j + 1);
    }
    return square_root(squares * inverse_squares);
}

void store_solutions(const GelsArgs& task, Matrix<Pack> c, int lane, Index b,
                     const Scaling<Real>& scaling, bool failed) {
    const Strided<Scalar> X = task.X[b];
    for (int j = 0; j < task.nrhs; ++j) {
        for (int i = 0; i < task.result_rows(); ++i)
            X(i, j) = task.unscaled(c(i, j)[lane], i, scaling, failed);
    }
}

void finish_any_rank(const GelsArgs& task, Members members, const Space& space,
                     const Scalings& scalings) {
    const int n = task.cols;
    const Matrix<Pack> c = space.a.from(0, n);
    // As proves_full_rank.
    const Integers has_full_rank =
        condition_bound(space.a, n, space.taus) * task.rcond <= Real(0.5);
    const Matrix<Scalar> W{reinterpret_cast<Scalar*>(space.end), n};
    for (int lane = 0; lane < members.count(); ++lane) {
        if (has_full_rank[lane] != 0) continue;
        for (int j = 0; j < n + task.nrhs; ++j) copy_lane(&space.a(0, j), n, lane, W.from(0, j));
        alone::solve_any_rank(task, members[lane], scalings[lane], W);
    }
    for (int j = 0; j < task.nrhs; ++j) substitute(space.a, n, &c(0, j));
    for (int lane = 0; lane < members.count(); ++lane) {
        if (has_full_rank[lane] == 0) continue;
        const Scaling<Real>& scaling = scalings[lane];
        store_solutions(task, c, lane, members[lane], scaling, scaling.A.not_finite != 0);
        RankReport{task.info, task.ranks}(members[lane], n, scaling);
    }
}

/// Leaves the factors of the matrices as they were given.
void finish_full_rank(const GelsArgs& task, Members members, Matrix<Pack> a,
                      const Scalings& scalings) {
    const int n = task.cols;
    Integers info{};
    for (int k = n - 1; k >= 0; --k) info = a(k, k) == Pack{} ? k + 1 : info;
    for (int j = 0; j < task.nrhs; ++j) substitute(a, n, &a(0, n + j));
    for (int lane = 0; lane < members.count(); ++lane) {
        store_solutions(task, a.from(0, n), lane, members[lane], scalings[lane], info[lane] != 0);
        task.info[members[lane]] = static_cast<int>(info[lane]);
    }
    for (int lane = 0; lane < width; ++lane) {
        const Real scale = scalings[lane].A.scale();
        for (int j = 0; j < n && scale != 1; ++j) {
            for (int i = 0; i <= j; ++i) a(i, j).set(lane, a(i, j)[lane] * (1 / scale));
        }
    }
}

Index room(const GelsArgs& task) {
    const Index cols = Index{task.cols} + task.nrhs;
    return Space::room(task.rows, cols) +
           ceil_div(task.cols * cols + minimum_norm_space(task.cols), width);
}

void work(const GelsArgs& task, Share share) {
    const int m = task.rows;
    const int n = task.cols;
    const int cols = n + task.nrhs;
    const Operand<Scalar> F = task.F.operand(m, n, task.count);
    const Operand<Scalar> B = task.B.operand(m, task.nrhs, task.count);
    const Space space(share.memory, m, cols);
    const Matrix<Pack> c = space.a.from(0, n);
    Scalings scalings{};
    for (Members members{share.begin, share.end}; members.count() > 0; members = members.next()) {
        Prefetcher next = members.next().prefetcher(F.stored, MagmaFull, meetings(n, cols));
        load(F, members, space.a);
        if (task.nrhs > 0) load(B, members, c);
        scale(space.a, m, n, scalings, &Scaling<Real>::A);
        scale(c, m, task.nrhs, scalings, &Scaling<Real>::B);
        factor(space, m, cols, n, next);
        if (task.any_rank) {
            finish_any_rank(task, members, space, scalings);
        } else {
            finish_full_rank(task, members, space.a, scalings);
            store(space.a, F, members);
        }
    }
}

}  // namespace lanes
