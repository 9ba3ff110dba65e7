// heev for one instruction set.

//% include "geqrf/lanes/space.hpp"
//% include "geqrf/lanes/reflections.hpp"
//% include "heev/lanes/scale.hpp"
//% include "heev/lanes/iteration.hpp"
//% include "heev/lanes/results.hpp"
//% include "heev/lanes/tridiagonal.hpp"

namespace lanes {

/// Into the lower triangle, with a real diagonal.
void load_hermitian(const HeevArgs& task, Members members, Matrix<Pack> a) {
    const int n = task.A.rows;
    const bool upper = task.uplo == MagmaUpper;
    load(task.A, task.uplo, members.starts(task.A), a);
    for (int j = 0; j < n; ++j) {
        for (int i = j + 1; i < n && upper; ++i) a(i, j) = a(j, i);
        if (task.conjugated != upper) conjugate_all(&a(j, j), n - j);
        a(j, j) = Pack::of(a(j, j).re);
    }
}

void work(const HeevArgs& task, Share share) {
    const int n = task.A.rows;
    const Space space(share.memory, n, n);
    const Matrix<Pack> c{space.end, space.a.ld};
    const Matrix<Vector> reals{reinterpret_cast<Vector*>(&c(0, columns_in_hand(n))), c.ld};
    const Diagonals T{&reals(0, 0), &reals(0, 1), n};
    auto* const sources = reinterpret_cast<Integers*>(&reals(0, 2));
    const Basis Z{space.a, space.taus, n, 1, {reals.from(0, 3), task.Z.given() ? n : 0}};
    for (Members members{share.begin, share.end}; members.count() > 0; members = members.next()) {
        load_hermitian(task, members, space.a);
        const Scale scale = normalise(space.a, n, n, MagmaLower);
        tridiagonalise(space, T, c.data);
        Z.rotations.reset();
        const Integers converged =
            diagonalise(T, [&](const Block& block) { sweep(T, block, Z.rotations); });
        sort(T.d, n, true, sources);

        const Results results{members, n, sources, scale, converged};
        results.store_values(T.d, task.values, task.info);
        if (task.Z.given()) results.store_vectors(Z, task.Z.operand(n, n, task.A.count), false, c);
    }
}

}  // namespace lanes

Plan<HeevArgs> plan(const HeevArgs& task, Variant /*lanes*/) {
    const int n = task.A.rows;
    const Index packs = lanes::Space::room(n, Index{n} + lanes::columns_in_hand(n));
    const Index vectors = lanes::pitch(n) * (Index{3} + n);
    return {lanes::work, width, packs * Index{sizeof(Pack)} + vectors * vector_bytes};
}
