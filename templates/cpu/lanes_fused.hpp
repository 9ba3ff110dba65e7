// The fused forms for a pack of matrices, which is read once and leaves only its results.

namespace lanes {

void transpose_square(Matrix<Pack> a, int n) {
    for (int j = 0; j < n; ++j) {
        for (int i = 0; i < j; ++i) exchange(a(i, j), a(j, i));
    }
}

/// Writes the members' info, if it is wanted, and gives NaN to the lanes of `results` that failed.
void report(Integers codes, int* info, Members members, Matrix<Pack> results, int n) {
    for (int lane = 0; lane < width && info != nullptr; ++lane)
        info[members[lane]] = static_cast<int>(codes[lane]);
    if (!any(codes != 0)) return;
    for (int j = 0; j < n; ++j) {
        for (int i = 0; i < n; ++i)
            results(i, j) = select(codes != 0, Pack::of(nan_of<Scalar>()), results(i, j));
    }
}

/// From the factors in `space`, as LAPACK's getri goes: X U = I, then X L, then the swaps.
void invert(const Space& space, int n, Matrix<Pack> transpose) {
    const Strided<Pack> LU = strided(space.a);
    const Strided<Pack> X = strided(transpose, true);
    for (int j = 0; j < n; ++j) {
        for (int i = 0; i < n; ++i) X(i, j) = Pack::of(broadcast(i == j ? 1 : 0));
        update_column(X, j, LU.from(0, j), j);
        for (int i = 0; i <= j; ++i) X(i, j) = divided(X(i, j), LU(j, j), Diagonal::general);
    }
    for (int j = 1; j < n; ++j) update_column(X.reversed(n), n, LU.reversed(n).from(0, j), j);
    for (int k = n - 1; k >= 0; --k) swap_rows(transpose, n, k, space.pivots[k]);
}

void solve(const lu::Fused<Scalar>& wanted, Integers codes, Members members, const Space& space,
           int n) {
    for (int j = 0; j < wanted.nrhs; ++j) {
        for (int lane = 0; lane < width; ++lane) {
            const Strided<Scalar> B = wanted.B[members[lane]];
            for (int i = 0; i < n; ++i) space.x[i].set(lane, B(i, j));
        }
        for (int k = 0; k < n; ++k) swap_rows({space.x, n}, 1, k, space.pivots[k]);
        sweep(space, n, {false, Diagonal::ones, false}, false);
        sweep(space, n, {false, Diagonal::general, false}, true);
        for (int lane = 0; lane < members.count(); ++lane) {
            const Strided<Scalar> X = wanted.X[members[lane]];
            for (int i = 0; i < n; ++i)
                X(i, j) = codes[lane] == 0 ? space.x[i][lane] : nan_of<Scalar>();
        }
    }
}

/// Logarithms are slow, so pivots are multiplied for as long as the product is safe.
Determinant<Scalar> multiply_pivots(const Space& space, int n, int lane) {
    Determinant<Scalar> whole;
    Scalar product = make_scalar<Scalar>(1);
    for (int k = 0; k < n; ++k) {
        const Scalar pivot = space.a(k, k)[lane];
        const Scalar step = space.pivots[k][lane] != k ? -pivot : pivot;
        if (is_moderate(product) && is_moderate(step)) {
            product = product * step;
        } else {
            whole = whole * Determinant<Scalar>::of(std::exchange(product, step));
        }
    }
    return whole * Determinant<Scalar>::of(product);
}

Index room(const FusedLu& task) {
    return Space::room(task.A.rows(), task.A.rows()) * (task.wanted.inverts() ? 2 : 1);
}

void work(const FusedLu& task, Share share) {
    const Batch<Scalar>& A = task.A.stored;
    const lu::Fused<Scalar>& wanted = task.wanted;
    const int n = A.rows;
    const Space space(share.memory, n, n);
    const Matrix<Pack> inverse = space.a.from(0, n + 2);
    for (Members members{share.begin, share.end}; members.count() > 0; members = members.next()) {
        Prefetcher next = members.next().prefetcher(A, MagmaFull, n);
        load(A, MagmaFull, members.starts(A), space.a);
        if (task.A.transposed()) transpose_square(space.a, n);
        const Integers codes = factor(space, n, n, true, next);
        if (wanted.inverts()) invert(space, n, inverse);
        report(codes, task.info, members, inverse, wanted.inverts() ? n : 0);

        if (wanted.inverts()) {
            const Operand<Scalar> X = wanted.X.operand(n, n, A.count);
            if (!X.transposed()) transpose_square(inverse, n);
            store(inverse, X.stored, MagmaFull, members.starts(X.stored));
        } else if (wanted.X.given()) {
            solve(wanted, codes, members, space, n);
        } else {
            for (int lane = 0; lane < members.count(); ++lane)
                wanted.determinants.store(members[lane], multiply_pivots(space, n, lane));
        }
    }
}

Index room(const FusedCholesky& task) {
    return Space::room(task.A.cols, task.A.cols);
}

void work(const FusedCholesky& task, Share share) {
    const int n = task.A.cols;
    const Matrix<Pack> a = Space(share.memory, n, n).a;
    const Strided<Pack> L = strided(a, task.part_of_A == MagmaUpper);
    for (Members members{share.begin, share.end}; members.count() > 0; members = members.next()) {
        Prefetcher next = members.next().prefetcher(task.A, task.part_of_A, 2 * n);
        Prefetcher results = members.prefetcher(task.factors, MagmaFull, n);
        load(task.A, task.part_of_A, members.starts(task.A), a, &results);
        const Integers codes = factor(L, n, next);
        for (int j = 0; j < n; ++j) {
            for (int i = 0; i < j; ++i) L(i, j) = Pack{};
        }
        if (task.part_of_factors != task.part_of_A) transpose_square(a, n);
        report(codes, task.info, members, a, n);
        store(a, task.factors, MagmaFull, members.starts(task.factors), &next);
    }
}

}  // namespace lanes
