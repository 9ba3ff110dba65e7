// Solves with a pack of factors, one right-hand side at a time.

namespace lanes {

/// Overwrites x with T^-1 x, for a lower triangle.
[[gnu::always_inline]] inline void substitute(Strided<Pack> T, Diagonal diagonal, int n,
                                              Strided<Pack> x) {
    for (int i = 0; i < n; ++i) {
        Pack sum = x(i, 0);
        for (int k = 0; k < i; ++k) sum = minus_product(sum, T(i, k), x(k, 0));
        x(i, 0) = divided(sum, T(i, i), diagonal);
    }
}

[[gnu::noinline]] void sweep(const Space& space, int n, Sweep how, bool backward) {
    const Strided<Pack> T = strided(space.a, how.transposed);
    const Strided<Pack> x{space.x, 1, 0};
    if (how.conjugated) conjugate_all(space.x, n);
    substitute(backward ? T.reversed(n) : T, how.diagonal, n, backward ? x.reversed(n) : x);
    if (how.conjugated) conjugate_all(space.x, n);
}

/// The factors and the pivots are in `space`.
void solve(const SolveArgs& task, Members members, const Space& space) {
    const int n = task.B.rows;
    const Starts starts = members.starts(task.B);
    for (int j = 0; j < task.B.cols; ++j) {
        const Index offset = Index{j} * task.B.ld;
        gather(starts, offset, n, space.x);
        for (int k = 0; k < n && task.swaps_first(); ++k)
            swap_rows({space.x, n}, 1, k, space.pivots[k]);
        sweep(space, n, task.forward, false);
        sweep(space, n, task.backward, true);
        for (int k = n - 1; k >= 0 && task.swaps_last(); --k)
            swap_rows({space.x, n}, 1, k, space.pivots[k]);

        for (int lane = 0; lane < members.count(); ++lane) {
            if (task.skip(members[lane])) continue;
            for (int i = 0; i < n; ++i) starts[lane][offset + i] = space.x[i][lane];
        }
    }
}

Index room(const SolveArgs& task) {
    return Space::room(task.B.rows, task.B.rows);
}

void work(const SolveArgs& task, Share share) {
    const int n = task.B.rows;
    const Space space(share.memory, n, n);
    for (Members members{share.begin, share.end}; members.count() > 0; members = members.next()) {
        Prefetcher next = members.next().prefetcher(task.factors, task.stored, n);
        load(task.factors, task.stored, members.starts(task.factors), space.a, &next);
        for (int lane = 0; lane < width && task.pivots.given(); ++lane) {
            const int* const pivots = task.pivots[members[lane]].data;
            // A rejected member's NaNs go through the solve with the others.
            const bool rejected = task.rejects(members[lane]);
            for (int k = 0; k < n; ++k) space.pivots[k][lane] = rejected ? k : pivots[k] - 1;
        }
        solve(task, members, space);
    }
}

}  // namespace lanes
