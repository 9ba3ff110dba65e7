// QR of a pack of matrices. It is left-looking, so that the columns that change stay in the cache.

namespace lanes {

/// Any columns after the first `steps` become Q^H times themselves. `next` takes a step for each
/// call of reflect.
[[gnu::noinline]] void factor(const Space& space, int m, int n, int steps, Prefetcher& next) {
    const Matrix<Pack> a = space.a;
    for (int begin = 0; begin < n; begin += at_once) {
        const int end = std::min(begin + at_once, n);
        for (int k = 0; k < std::min(end, steps); ++k) {
            next.step();
            if (k >= begin) make_reflector(&a(k, k), m - k, space.taus[k], space.spare);
            if (const int j = std::max(begin, k + 1); j < end)
                reflect(&a(k, k), conjugate(space.taus[k]), a.from(k, j), m - k, end - j);
        }
    }
}

/// About how often `steps` reflections meet a group of so many columns.
int meetings(int steps, int cols) {
    return static_cast<int>(std::min<Index>(steps * ceil_div(cols, Index{2} * at_once), INT_MAX));
}

Index room(const GeqrfArgs& task) {
    return Space::room(task.A.rows, task.A.cols);
}

void work(const GeqrfArgs& task, Share share) {
    const int m = task.A.rows;
    const int n = task.A.cols;
    const int steps = std::min(m, n);
    const Operand<Scalar> factors = task.factors().operand(m, n, task.A.count);
    const Operand<Scalar> A =
        task.source.given() ? task.source.operand(m, n, task.A.count) : factors;
    const Space space(share.memory, m, n);
    for (Members members{share.begin, share.end}; members.count() > 0; members = members.next()) {
        Prefetcher next = members.next().prefetcher(A.stored, MagmaFull, meetings(steps, n));
        load(A, members, space.a);
        factor(space, m, n, steps, next);
        store(space.a, factors, members);
        scatter(space.taus, steps, members.starts(task.taus), 0);
    }
    std::fill(task.info + share.begin, task.info + share.end, 0);
}

}  // namespace lanes
