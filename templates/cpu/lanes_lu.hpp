// LU of a pack of matrices, in Crout's order: each entry is summed in a register and stored once.

namespace lanes {

/// LAPACK's scan: only a larger entry takes over, so a NaN wins on the diagonal and nowhere else.
Integers find_pivots(const Pack* column, int k, int m) {
    Vector largest = magnitude(column[k]);
    Integers row = Integers{} + k;
    Integers winner = row;
    for (int i = k + 1; i < m; ++i) {
        row += 1;
        const Vector size = magnitude(column[i]);
        winner = size > largest ? row : winner;
        largest = size > largest ? size : largest;
    }
    return winner;
}

/// Divides the rest of a column by its first entry, unless that is zero. A lane whose pivot has no
/// safe reciprocal is divided on its own first, so the others meet the same code as ever.
void divide_below(Pack* column, int rows) {
    const Integers moderate = are_moderate(magnitude(column[0]));
    const Pack pivot = select(moderate, column[0], Pack::of(broadcast(1)));
    const Pack inverse = reciprocal(pivot);
    if (any(~moderate)) {
        for (int lane = 0; lane < width; ++lane) {
            if (moderate[lane] != 0 || column[0][lane] == Scalar{}) continue;
            divide_lane(column + 1, rows - 1, lane, column[0][lane]);
        }
    }
    for (int i = 1; i < rows; ++i) column[i] = multiplier_of(column[i], pivot, inverse);
}

/// Returns each lane's first step, from 1, whose pivot is zero; or 0.
Integers factor(const Space& space, int m, int n, bool pivoting, Prefetcher& next) {
    const Matrix<Pack> a = space.a;
    Integers first_zero{};
    for (int k = 0; k < std::min(m, n); ++k) {
        next.step();
        update_column(strided(a.from(k, 0)), m - k, strided(a.from(0, k)), k);
        if (pivoting) {
            space.pivots[k] = find_pivots(&a(0, k), k, m);
            swap_rows(a, n, k, space.pivots[k]);
        }
        first_zero = ((first_zero == 0) & (magnitude(a(k, k)) == 0)) ? k + 1 : first_zero;
        divide_below(&a(k, k), m - k);
        update_column<Side::left>(strided(a.from(0, k + 1), true), n - k - 1,
                                  strided(a.from(k, 0), true), k);
    }
    return first_zero;
}

Index room(const GesvArgs& task) {
    return Space::room(task.factoring.A.rows, task.factoring.A.cols);
}

void work(const GesvArgs& both, Share share) {
    const lu::GetrfArgs<Scalar>& task = both.factoring;
    const int m = task.A.rows;
    const int n = task.A.cols;
    const Space space(share.memory, m, n);
    for (Members members{share.begin, share.end}; members.count() > 0; members = members.next()) {
        Prefetcher next = members.next().prefetcher(task.A, MagmaFull, std::min(m, n));
        const Starts starts = members.starts(task.A);
        load(task.A, MagmaFull, starts, space.a);
        const Integers first_zero = factor(space, m, n, task.pivots.given(), next);
        store(space.a, task.A, MagmaFull, starts);
        for (int lane = 0; lane < members.count(); ++lane) {
            task.report(members[lane], static_cast<int>(first_zero[lane]));
            int* const pivots = task.pivots.start_if_given(members[lane]);
            for (int k = 0; k < std::min(m, n) && pivots != nullptr; ++k)
                pivots[k] = static_cast<int>(space.pivots[k][lane]) + 1;
        }
        if (!both.solving.B.empty()) solve(both.solving, members, space);
    }
}

}  // namespace lanes
