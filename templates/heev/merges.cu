// Divide and conquer on a GPU, for the eigenvalues of real tridiagonal matrices and the singular
// values of bidiagonal ones. Small diagonal blocks, the leaves, are solved in shared memory, and
// then merged in global memory.

//% output interface "kernels"
#include "runtime/core/strided_batch.hpp"
#include "runtime/device/launch.hpp"
#include "templates/device/spectral/merge.hpp"

namespace tephra::z::merges {

/// Matrices that have been brought near to 1. Each member's first value has the factor of its
/// Normalisation, until the results replace it.
struct Task {
    StridedBatch<Scalar> matrices;  ///< the diagonals, with the couplings below them
    Batch<Real> values;
    StridedBatch<Scalar> right;  ///< either set of vectors is not given if it is not wanted
    StridedBatch<Scalar> left;
    int* info;

    [[nodiscard]] TEPHRA_HOST_DEVICE int order() const { return values.rows; }
    [[nodiscard]] TEPHRA_HOST_DEVICE int count() const { return values.count; }

    [[nodiscard]] TEPHRA_HOST_DEVICE const StridedBatch<Scalar>& vectors(VectorSide side) const {
        return side == VectorSide::left ? left : right;
    }
};

/// The vectors of diagonal blocks lie side by side, without the zeros above and below them.
struct BlockVectors {
    Batch<Real> right{};
    Batch<Real> left{};

    [[nodiscard]] TEPHRA_HOST_DEVICE const Batch<Real>& of(VectorSide side) const {
        return side == VectorSide::left ? left : right;
    }
};

/// What the merges in global memory work on.
template <bool Singular>
struct Workspace {
    Real* memory = nullptr;
    int* places = nullptr;  ///< of each member's values, once they are sorted

    /// For one member's arrays, and then its Normalisation.
    static TEPHRA_HOST_DEVICE Index room(int n) { return MergeArrays<Real, Singular>::room(n) + 4; }

    [[nodiscard]] TEPHRA_HOST_DEVICE MergeArrays<Real, Singular> arrays(Index b, int n) const {
        return {in_global_memory(memory) + b * room(n), n};
    }

    [[nodiscard]] TEPHRA_HOST_DEVICE Real& factor(Index b, int n) const {
        return memory[(b + 1) * room(n) - 1];
    }
};

enum class Step { place_pole, find_root, fit_z, normalise, sort };

/// One step of merging blocks of order `half` in global memory, for index j.
template <bool Singular>
struct MergeStep {
    Task task;
    Workspace<Singular> space;
    int half;
    Step step;

    [[nodiscard]] TEPHRA_HOST_DEVICE Merge<Real, Singular> merge(Index b, int j) const {
        return {space.arrays(b, task.order()), task.order(), true, half, j};
    }

    TEPHRA_HOST_DEVICE void operator()(Index b, int j, int /*only*/) const {
        const Merge<Real, Singular> own = merge(b, j);
        if (step == Step::place_pole) own.place_pole();
        if (step == Step::find_root) own.find_root();
        if (step == Step::fit_z) own.fit_z();
        if (step == Step::normalise) own.normalise(task.left.given());
        if (step != Step::sort) return;
        const int n = task.order();
        const Normalisation<Real> normalised{space.factor(b, n)};
        const int place = space.arrays(b, n).place_of(j, n);
        space.places[b * n + j] = place;
        task.values[b][place] = normalised.undo(space.arrays(b, n).values[j]);
        if (j == 0) task.info[b] = normalised.info();
    }
};

template <bool Singular>
struct Kernels {
    /// Solves the leaves of this order. If those are the whole matrices it writes the task's
    /// results, and otherwise what the merges start from.
    static void solve_leaves(const Task& task, int order, const Workspace<Singular>& space,
                             const BlockVectors& vectors, const Queue& queue);

    /// Ends a merge. The last has no target, and writes the task's sorted vectors.
    static void multiply(const MergeStep<Singular>& step, VectorSide side,
                         const Batch<Real>& source, const Batch<Real>& target, const Queue& queue);
};

}  // namespace tephra::z::merges

//% output interface
#include "generated/heev_merges_kernels.hpp"

namespace tephra::z::merges {

/// For a batch that is not empty, in leaves of up to `leaf` indices.
template <bool Singular>
void solve(const Task& task, int leaf, const Queue& queue);

}  // namespace tephra::z::merges

//% output kernels "steps"
#include "generated/heev_merges_kernels.hpp"
#include "runtime/core/striped.hpp"
#include "runtime/device/entrywise.hpp"

//% include "heev/merges/leaves.cuh"
//% include "heev/merges/products.cuh"

template struct tephra::z::merges::Kernels<false>;
template struct tephra::z::merges::Kernels<true>;
TEPHRA_ENTRYWISE(tephra::StripedEntries<tephra::z::merges::MergeStep<false>>);
TEPHRA_ENTRYWISE(tephra::StripedEntries<tephra::z::merges::MergeStep<true>>);

//% output host
#include "generated/heev_merges.hpp"

#include "runtime/core/scratch.hpp"
#include "runtime/core/stripes.hpp"

#ifdef TEPHRA_HAVE_KERNELS
namespace tephra::z::merges {
namespace {

/// The vectors of one side, for every level but the last. The levels take turns in two places, of
/// which the last merge reads the larger.
class Levels {
public:
    Levels(const Task& task, VectorSide side, int leaf, int levels, const Queue& queue)
        : task_(task),
          leaf_(leaf),
          levels_(task.vectors(side).given() ? levels : 0),
          larger_(levels_ > 0 ? (Index{leaf} << (levels - 1)) * task.order() : 0),
          each_(larger_ + (levels > 1 ? larger_ / 2 : 0)),
          memory_(each_ * task.count() + 1, queue) {}

    [[nodiscard]] Batch<Real> at(int level) const {
        if (level >= levels_) return {};
        const Real* const first = memory_.data() + ((levels_ - level) % 2 == 0 ? larger_ : 0);
        return {spaced(first, each_), leaf_ << level, task_.order(), leaf_ << level, task_.count()};
    }

private:
    const Task& task_;
    int leaf_;
    int levels_;
    Index larger_;
    Index each_;
    Scratch<Real> memory_;
};

}  // namespace

template <bool Singular>
void solve(const Task& task, int leaf, const Queue& queue) {
    const int n = task.order();
    int order = n;
    int levels = 0;
    for (; order > leaf; ++levels) order = (order + 1) / 2;
    if (levels == 0) return Kernels<Singular>::solve_leaves(task, n, {}, {}, queue);

    const Scratch<Real> memory(Workspace<Singular>::room(n) * task.count(), queue);
    const Scratch<int> places(Index{n} * task.count(), queue);
    const Workspace<Singular> space{memory.data(), places.data()};
    const Levels right(task, VectorSide::right, order, levels, queue);
    const Levels left(task, VectorSide::left, order, levels, queue);
    Kernels<Singular>::solve_leaves(task, order, space, {right.at(0), left.at(0)}, queue);
    for (int level = 0; level < levels; ++level) {
        MergeStep<Singular> merge{task, space, order << level, {}};
        for (const Step step :
             {Step::place_pole, Step::find_root, Step::fit_z, Step::normalise, Step::sort}) {
            merge.step = step;
            if (step != Step::sort || level == levels - 1)
                for_each_entry({n, 1, task.count()}, false, merge, queue);
        }
        for (const VectorSide side : {VectorSide::right, VectorSide::left}) {
            const Levels& vectors = side == VectorSide::left ? left : right;
            if (task.vectors(side).given())
                Kernels<Singular>::multiply(merge, side, vectors.at(level), vectors.at(level + 1),
                                            queue);
        }
    }
}

template void solve<false>(const Task&, int, const Queue&);
template void solve<true>(const Task&, int, const Queue&);

}  // namespace tephra::z::merges
#endif
