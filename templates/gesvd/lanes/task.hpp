// gesvd for one instruction set.

//% include "geqrf/lanes/space.hpp"
//% include "geqrf/lanes/reflections.hpp"
//% include "heev/lanes/scale.hpp"
//% include "heev/lanes/iteration.hpp"
//% include "heev/lanes/results.hpp"
//% include "gesvd/lanes/bidiagonal.hpp"

namespace lanes {

/// Of either set of vectors.
int columns_in_hand(const GesvdArgs& task) {
    return columns_in_hand(task.U.given() ? task.u_cols : task.cols);
}

void work(const GesvdArgs& task, Share share) {
    const int m = task.rows;
    const int n = task.cols;
    const Space left(share.memory, m, n);
    const Space right(left.end, n, n);
    const Matrix<Pack> c{right.end, left.a.ld};
    const Matrix<Vector> reals{reinterpret_cast<Vector*>(&c(0, columns_in_hand(task))), right.a.ld};
    const Diagonals B{&reals(0, 0), &reals(0, 1), n};
    auto* const sources = reinterpret_cast<Integers*>(&reals(0, 2));
    const Basis U{left.a, left.taus, m, 0, {reals.from(0, 3), task.U.given() ? n : 0}};
    const Basis V{right.a, right.taus, n, 1, {reals.from(0, 3 + n), task.V.given() ? n : 0}};
    const Operand<Scalar> A = task.A.operand(m, n, task.count);
    for (Members members{share.begin, share.end}; members.count() > 0; members = members.next()) {
        load(A, members, left.a);
        for (int j = 0; j < n && task.conjugates_a; ++j) conjugate_all(&left.a(0, j), m);
        const Scale scale = normalise(left.a, m, n, MagmaFull);
        bidiagonalise(U, V, B, left.spare, c.data);
        U.rotations.reset();
        V.rotations.reset();
        const Integers converged =
            diagonalise(B, [&](const Block& block) { sweep(B, block, U.rotations, V.rotations); });
        make_positive(B, V.rotations);
        sort(B.d, n, false, sources);

        const Results results{members, n, sources, scale, converged};
        results.store_values(B.d, task.values, task.info);
        if (task.U.given())
            results.store_vectors(U, task.U.operand(m, task.u_cols, task.count), false, c);
        if (task.V.given())
            results.store_vectors(V, task.V.operand(n, n, task.count), task.conjugates_v, c);
    }
}

}  // namespace lanes

Plan<GesvdArgs> plan(const GesvdArgs& task, Variant /*lanes*/) {
    const int n = task.cols;
    const Index packs = lanes::Space::room(task.rows, Index{n} + lanes::columns_in_hand(task)) +
                        lanes::Space::room(n, n);
    const Index vectors = lanes::pitch(n) * (3 + Index{2} * n);
    return {lanes::work, width, packs * Index{sizeof(Pack)} + vectors * vector_bytes};
}
