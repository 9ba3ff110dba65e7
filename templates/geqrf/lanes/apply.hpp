// Products with a pack of Qs. All of V is read before any of C is written, so they may overlap.

namespace lanes {

/// The columns of C that are in hand at a time.
int columns_in_hand(const UnmqrArgs& task) {
    return std::min(task.cols, row_part);
}

/// For up to at_once columns, which start at C's column `first`.
void multiply(const UnmqrArgs& task, const Space& space, Matrix<Pack> c, int first, int cols,
              Prefetcher& next) {
    const int m = task.Q.rows;
    const int steps = task.from_identity ? std::min(task.Q.steps(), first + cols) : task.Q.steps();
    for (int turn = 0; turn < steps; ++turn) {
        next.step();
        const int k = task.adjoint ? turn : steps - 1 - turn;
        const int j = task.from_identity ? std::max(k - first, 0) : 0;
        reflect(&space.a(k, k), space.taus[k], c.from(k, j), m - k, cols - j);
    }
}

void set_identity(Matrix<Pack> c, int rows, int first, int cols) {
    for (int j = 0; j < cols; ++j) {
        for (int i = 0; i < rows; ++i) c(i, j) = Pack::of(broadcast(i == first + j ? 1 : 0));
    }
}

Index room(const UnmqrArgs& task) {
    return Space::room(task.Q.rows, Index{task.Q.steps()} + columns_in_hand(task));
}

void work(const UnmqrArgs& task, Share share) {
    const Reflections& Q = task.Q;
    const int m = Q.rows;
    const int steps = Q.steps();
    const Operand<Scalar> V = Q.V.operand(m, steps, Q.count());
    const Operand<Scalar> C = task.C.operand(m, task.cols, Q.count());
    const Space space(share.memory, m, steps);
    const Matrix<Pack> c{space.end, space.a.ld};
    for (Members members{share.begin, share.end}; members.count() > 0; members = members.next()) {
        Prefetcher next =
            members.next().prefetcher(V.stored, MagmaFull, meetings(steps, task.cols));
        load(V, members, space.a);
        gather(members.starts(Q.taus), 0, steps, space.taus);
        for (int k = 0; k < steps && is_complex<Scalar> && Q.conjugated; ++k)
            conjugate_all(&space.a(k, k), m - k);
        if (Q.conjugated != task.adjoint) conjugate_all(space.taus, steps);

        for (int first = 0; first < task.cols;) {
            const int cols = std::min(columns_in_hand(task), task.cols - first);
            const Operand<Scalar> part = C.block(0, first, m, cols);
            if (task.from_identity) {
                set_identity(c, m, first, cols);
            } else {
                load(part, members, c);
            }
            for (int j = 0; j < cols; j += at_once)
                multiply(task, space, c.from(0, j), first + j, std::min(at_once, cols - j), next);
            store(c, part, members);
            first += cols;
        }
    }
}

}  // namespace lanes
