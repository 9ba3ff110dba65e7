// Cholesky of a pack of matrices, left-looking.

namespace lanes {

/// Returns each lane's info. A lane that fails keeps that pivot, and runs on with nothing to lose.
Integers factor(Strided<Pack> L, int n, Prefetcher& next) {
    const Strided<Pack> transpose{L.data, L.column_step, L.row_step};
    Integers info{};
    for (int j = 0; j < n; ++j) {
        next.step();
        update_column<Side::right_conjugated>(L.from(j, 0), n - j, transpose.from(0, j), j);
        const Vector pivot = L(j, j).re;
        const Vector root = square_root(absolute(pivot));
        L(j, j) = Pack::of(pivot > 0 ? root : pivot);
        info = ((info == 0) & ~(pivot > 0)) ? j + 1 : info;
        const Vector inverse = 1 / root;  // even a subnormal number's root has one
        for (int i = j + 1; i < n; ++i) L(i, j) = L(i, j) * inverse;
    }
    return info;
}

Index room(const Cholesky& task) {
    return Space::room(task.A.cols, task.A.cols);
}

void work(const Cholesky& task, Share share) {
    const Batch<Scalar>& A = task.A;
    const int n = A.cols;
    const Matrix<Pack> a = Space(share.memory, n, n).a;
    for (Members members{share.begin, share.end}; members.count() > 0; members = members.next()) {
        // The arithmetic alone is too short to hide the wait for memory.
        Prefetcher next = members.next().prefetcher(A, task.uplo, 3 * n);
        const Starts starts = members.starts(A);
        load(A, task.uplo, starts, a, &next);
        const Integers info = factor(strided(a, task.uplo == MagmaUpper), n, next);
        store(a, A, task.uplo, starts, &next);
        for (int lane = 0; lane < members.count(); ++lane)
            task.info[members[lane]] = static_cast<int>(info[lane]);
    }
}

}  // namespace lanes
