// QR with column pivoting of a pack of matrices. As in device/qr/pivoted.hpp, each step takes the
// norms anew.

namespace lanes {

/// At any scale.
Vector norm_of(const Pack* column, int rows, Matrix<Scalar> spare) {
    const Vector squares = sum_of_squares(column, rows);
    Vector norm = square_root(squares);
    if (!any(~are_moderate(squares))) return norm;
    const Integers right = are_moderate(squares) | are_zero(column, rows);
    for (int lane = 0; lane < width; ++lane) {
        if (right[lane] != 0) continue;
        copy_lane(column, rows, lane, spare);
        norm[lane] = alone::norm(spare, rows);
    }
    return norm;
}

/// The first of the longest columns from k on, below row k. NaN is never the longest.
Integers find_pivots(const Space& space, int m, int n, int k) {
    Vector largest = broadcast(-1);
    Integers winner = Integers{} + k;
    for (int j = k; j < n; ++j) {
        const Vector norm = norm_of(&space.a(k, j), m - k, space.spare);
        winner = norm > largest ? j : winner;
        largest = norm > largest ? norm : largest;
    }
    return winner;
}

/// Swaps column k with each lane's own other column, and their entries of `order` too.
void swap_columns(Matrix<Pack> a, int m, int k, Integers others, Integers* order) {
    for (int lane = 0; lane < width; ++lane) {
        const auto j = static_cast<int>(others[lane]);
        if (j == k) continue;
        const Integers swaps = others == j;
        others = swaps ? k : others;
        for (int i = 0; i < m; ++i) {
            const Pack held = a(i, k);
            a(i, k) = select(swaps, a(i, j), held);
            a(i, j) = select(swaps, held, a(i, j));
        }
        const Integers held = order[k];
        order[k] = swaps ? order[j] : held;
        order[j] = swaps ? held : order[j];
    }
}

Index room(const geqrf::Pivoting& job) {
    return Space::room(job.A.rows, job.A.cols) + job.A.cols;
}

void work(const geqrf::Pivoting& job, Share share) {
    const int m = job.A.rows;
    const int n = job.A.cols;
    const int steps = std::min(m, n);
    const bool whole = job.taus.given();
    const Space space(share.memory, m, n);
    const Matrix<Pack> a = space.a;
    auto* const order = reinterpret_cast<Integers*>(space.end);
    for (Members members{share.begin, share.end}; members.count() > 0; members = members.next()) {
        Prefetcher next = members.next().prefetcher(job.A, MagmaFull, steps);
        load({job.A}, members, a);
        for (int j = 0; j < n; ++j) {
            order[j] = Integers{} + (j + 1);
            for (int i = j + 1; i < m && !whole; ++i) a(i, j) = Pack{};
        }
        for (int k = 0; k < steps; ++k) {
            next.step();
            swap_columns(a, m, k, find_pivots(space, m, n, k), order);
            make_reflector(&a(k, k), m - k, space.taus[k], space.spare);
            reflect(&a(k, k), conjugate(space.taus[k]), a.from(k, k + 1), m - k, n - k - 1);
        }
        for (int lane = 0; lane < members.count(); ++lane) {
            const Matrix<int> pivots = job.pivots[members[lane]];
            for (int j = 0; j < n; ++j) pivots[j] = static_cast<int>(order[j][lane]);
        }
        if (!whole) continue;
        store(a, {job.A}, members);
        scatter(space.taus, steps, members.starts(job.taus), 0);
    }
}

}  // namespace lanes
