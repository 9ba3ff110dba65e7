// The arguments of the kernels on the way through a tridiagonal matrix.

#include "templates/device/convergence.hpp"
#include "templates/device/tridiagonal/merge.hpp"

namespace tephra::z::heev {

/// So many steps of the reduction. The target's lower triangle gets what hetrd would leave there,
/// and then the matrix that is still to be reduced. It may be the source if that is on chip.
struct ReductionArgs {
    Batch<Scalar> source;
    magma_uplo_t uplo = MagmaLower;
    bool conjugated = false;
    Batch<Scalar> target{};
    Batch<Scalar> taus{};
    int steps = 0;
    Normalisation<Real>* normalisations = nullptr;  ///< if given, they are found and applied
};

/// The eigenvalues of the real tridiagonal matrices that lie in T's lower triangles.
struct TridiagonalArgs {
    Batch<Scalar> T;
    const Normalisation<Real>* normalisations;
    Batch<Real> values;
    StridedBatch<Scalar> Z;  ///< if given
    int* info;

    [[nodiscard]] TEPHRA_HOST_DEVICE MergeArrays<Real> arrays(Real* memory, Index b) const {
        return {in_global_memory(memory) + b * MergeArrays<Real>::room(T.rows), T.rows};
    }

    TEPHRA_HOST_DEVICE void store_value(Index b, int place, Real value) const {
        values[b][place] = normalisations[b].undo(value);
        if (place == 0) info[b] = normalisations[b].info();
    }

    [[nodiscard]] TEPHRA_HOST_DEVICE Real mark(Index b) const {
        return nan_if_failed<Real>(normalisations[b].info());
    }
};

/// One step of merging blocks of order `half` in global memory, for index j.
struct MergeStep {
    enum class Kind { place_pole, find_root, fit_z, normalise, sort };

    TridiagonalArgs task;
    Real* memory;
    int* places;  ///< of each member's eigenvalues, once they are sorted
    int half;
    Kind kind;

    TEPHRA_HOST_DEVICE void operator()(Index b, int j, int /*only*/) const {
        const int n = task.T.rows;
        const MergeArrays<Real> arrays = task.arrays(memory, b);
        const Merge<Real> merge(arrays, n, half, j);
        if (kind == Kind::place_pole) merge.place_pole();
        if (kind == Kind::find_root) merge.find_root();
        if (kind == Kind::fit_z) merge.fit_z();
        if (kind == Kind::normalise) merge.normalise();
        if (kind != Kind::sort) return;
        const int place = arrays.place_of(j, n);
        places[b * n + j] = place;
        task.store_value(b, place, arrays.values[j]);
    }
};

namespace kernels {

bool can_reduce_on_chip(int n, int entries_each, const Queue& queue);
void reduce_on_chip(const ReductionArgs& task, int entries_each, const Queue& queue);
void reduce_in_global_memory(const ReductionArgs& task, const Queue& queue);

/// Solves the diagonal blocks of this order. If those are the whole matrices it writes the task's
/// results, and otherwise what the merges start from.
void solve_leaves(const TridiagonalArgs& task, int order, Real* merged, const Batch<Real>& vectors,
                  const Queue& queue);

/// Ends a merge. The eigenvectors of blocks lie side by side, without the zeros above and below
/// them. The last merge has no target, and writes the task's sorted vectors.
void multiply_vectors(const MergeStep& step, const Batch<Real>& source, const Batch<Real>& target,
                      const Queue& queue);

}  // namespace kernels
}  // namespace tephra::z::heev
