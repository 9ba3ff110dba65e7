// Divide and conquer in shared memory. A leaf has a thread for each index, and leaves lie side by
// side across the warps of a block.

#include "runtime/device/arena.hpp"

namespace tephra::z::merges {
namespace {

constexpr int leaf_threads = 128;
constexpr int leaf_registers = 72;

/// The most rows of vectors that a thread works out at once.
constexpr int piece_rows = 8;

/// Some neighbouring entries of a column.
template <int Rows>
struct alignas(lesser<std::size_t>(Rows * sizeof(Real), 16)) Piece {
    Real entries[Rows];
};

/// A leaf's shared memory, in reals: the vectors that are wanted, and then the arrays. Columns are
/// an odd multiple of 16 bytes apart, as leaves are.
template <bool Singular>
struct LeafRoom {
    int ld;
    int left;
    int arrays;
    int each;

    TEPHRA_HOST_DEVICE LeafRoom(const Task& task, int order)
        : ld(round_up(order, piece_rows) | device::per_access<Real>),
          left(task.right.given() ? ld * order : 0),
          arrays(left + (Singular && task.left.given() ? ld * order : 0)),
          each((arrays + static_cast<int>(MergeArrays<Real, Singular>::room(order))) |
               device::per_access<Real>) {}
};

/// One thread's view of its leaf. Every thread of the block goes through each function.
template <bool Singular>
class Leaf {
public:
    TEPHRA_DEVICE Leaf(const Task& task, int order, int leaves, int per_block)
        : task_(task),
          order_(order),
          slot_(device::thread() / order),
          j_(device::thread() - slot_ * order),
          b_(leaves == 1 ? device::block() * per_block + slot_
                         : (device::block() * per_block + slot_) / leaves),
          first_(static_cast<int>(device::block() * per_block + slot_ - b_ * leaves) * order),
          n_(lesser(order, task.order() - first_)),
          there_(slot_ < per_block && b_ < task.count() && j_ < n_),
          room_(task, order),
          memory_(&device::shared<Real>() + Index{lesser(slot_, per_block - 1) * room_.each}),
          arrays_(memory_ + room_.arrays, order) {}

    TEPHRA_DEVICE void start() const {
        if (!there_) return;
        const Strided<Scalar> T = task_.matrices[b_].from(first_, first_);
        const auto diagonal = [&](int k) { return real(T(k, k)); };
        const auto coupling = [&](int k) {
            return first_ + k >= 0 && first_ + k + 1 < task_.order() ? real(T(k + 1, k)) : 0;
        };
        if constexpr (Singular) {
            const Real sign = arrays_.start_column(j_, diagonal(j_), coupling(j_),
                                                   first_ + j_ + 1 == task_.order());
            for_each_side([&](VectorSide side) {
                vectors(side)(j_, j_) = side == VectorSide::left ? sign : 1;
            });
        } else {
            arrays_.start_pair(j_, n_, diagonal, coupling);
            for_each_side([&](VectorSide side) {
                vectors(side)(j_ - j_ % 2, j_) = arrays_.first_row[j_];
                vectors(side)(j_ | 1, j_) = arrays_.last_row[j_];
            });
        }
    }

    /// Ends with a barrier.
    TEPHRA_DEVICE void merge_all() const {
        TEPHRA_NO_UNROLL
        for (int half = MergeArrays<Real, Singular>::least_order; half < order_; half *= 2) {
            const Merge<Real, Singular> merge(arrays_, n_, first_ + n_ == task_.order(), half, j_);
            device::sync_block();
            if (there_) merge.place_pole();
            device::sync_block();
            if (there_) merge.find_root();
            device::sync_block();
            if (there_) merge.fit_z();
            device::sync_block();
            if (there_) merge.normalise(task_.left.given());
            for_each_side([&](VectorSide side) {
                if (Singular && half == 1) multiply<1>(merge, side, half);
                if (half == 2) multiply<2>(merge, side, half);
                if (half == 4) multiply<4>(merge, side, half);
                if (half >= piece_rows) multiply<piece_rows>(merge, side, half);
            });
        }
        device::sync_block();
    }

    /// For a leaf that is the whole matrix.
    TEPHRA_DEVICE void store_results() const {
        int* const sources = reinterpret_cast<int*>(arrays_.poles);
        const Normalisation<Real> normalised{there_ ? task_.values[b_][0] : 0};
        if (there_) sources[arrays_.place_of(j_, n_)] = j_;
        device::sync_block();
        if (!there_) return;
        task_.values[b_][j_] = normalised.undo(arrays_.values[sources[j_]]);
        if (j_ == 0) task_.info[b_] = normalised.info();
        const Real mark = nan_if_failed<Real>(normalised.info());
        for_each_side([&](VectorSide side) {
            const Strided<Scalar> target = task_.vectors(side)[b_];
            const Strided<Real, int> Z = vectors(side);
            if (target.by_rows()) {
                const int source = sources[j_];
                for (int i = 0; i < n_; ++i)
                    target(i, j_) = make_scalar<Scalar>(Z(i, source)) * mark;
            } else {
                for (int k = 0; k < n_; ++k)
                    target(j_, k) = make_scalar<Scalar>(Z(j_, sources[k])) * mark;
            }
        });
    }

    /// For one that is still to be merged.
    TEPHRA_DEVICE void store_block(const Workspace<Singular>& space,
                                   const BlockVectors& blocks) const {
        if (!there_) return;
        const MergeArrays<Real, Singular> whole = space.arrays(b_, task_.order());
        const int index = first_ + j_;
        whole.couplings[index] = arrays_.couplings[j_];
        whole.values[index] = arrays_.values[j_];
        whole.first_row[index] = arrays_.first_row[j_];
        whole.last_row[index] = arrays_.last_row[j_];
        if (index == 0) space.factor(b_, task_.order()) = task_.values[b_][0];
        for_each_side([&](VectorSide side) {
            const Matrix<Real> block = blocks.of(side)[b_].from(0, first_);
            for (int k = 0; k < n_; ++k) block(j_, k) = vectors(side)(j_, k);
        });
    }

private:
    template <class Visit>
    TEPHRA_DEVICE void for_each_side(Visit visit) const {
        TEPHRA_NO_UNROLL
        for (int number = 0; number < (Singular ? 2 : 1); ++number) {
            const auto side = static_cast<VectorSide>(number);
            if (task_.vectors(side).given()) visit(side);
        }
    }

    [[nodiscard]] TEPHRA_DEVICE Strided<Real, int> vectors(VectorSide side) const {
        return {memory_ + (side == VectorSide::left ? room_.left : 0), 1, room_.ld};
    }

    /// Ends a merge, in place: each piece of rows is read by all threads, and then written.
    template <int Rows>
    TEPHRA_DEVICE void multiply(const Merge<Real, Singular>& merge, VectorSide side,
                                int half) const {
        const Strided<Real, int> Z = vectors(side);
        const Real factor = there_ ? merge.factor(side) : 0;
        TEPHRA_NO_UNROLL
        for (int offset = 0; offset < 2 * half; offset += Rows) {
            const int top = merge.begin + offset;
            const auto piece = [&](int k) { return reinterpret_cast<Piece<Rows>*>(&Z(top, k)); };
            const bool works = there_ && top < merge.end;
            Piece<Rows> sums{};
            if (works) {
                merge.for_each_entry(side, merge.block(offset >= half), [&](int k, Real entry) {
                    const Piece<Rows> old = *piece(k);
                    TEPHRA_UNROLL
                    for (int i = 0; i < Rows; ++i) sums.entries[i] += old.entries[i] * entry;
                });
            }
            TEPHRA_UNROLL
            for (int i = 0; i < Rows; ++i) sums.entries[i] *= factor;
            device::sync_block();
            if (works) *piece(j_) = sums;
        }
    }

    const Task& task_;
    int order_;  ///< of the largest leaves
    int slot_;
    int j_;
    Index b_;
    int first_;  ///< of the leaf's indices
    int n_;
    bool there_;
    LeafRoom<Singular> room_;
    Real* memory_;
    MergeArrays<Real, Singular> arrays_;
};

template <bool Singular>
TEPHRA_KERNEL(leaf_threads, device::blocks_that_fit(leaf_threads, leaf_registers))
leaves_kernel(TEPHRA_GRID_CONSTANT const Task task, int order, int leaves, int per_block,
              Workspace<Singular> space, TEPHRA_GRID_CONSTANT const BlockVectors blocks) {
    const Leaf<Singular> leaf(task, order, leaves, per_block);
    leaf.start();
    leaf.merge_all();
    if (leaves == 1) return leaf.store_results();
    leaf.store_block(space, blocks);
}

}  // namespace

template <bool Singular>
void Kernels<Singular>::solve_leaves(const Task& task, int order, const Workspace<Singular>& space,
                                     const BlockVectors& vectors, const Queue& queue) {
    constexpr int blocks_wanted = 4;
    const auto leaves = static_cast<int>(ceil_div(task.order(), order));
    const std::size_t bytes = LeafRoom<Singular>(task, order).each * sizeof(Real);
    const auto fitting = static_cast<int>(device::shared_budget(queue, blocks_wanted) / bytes);
    const int per_block = lesser(leaf_threads / order, greater(fitting, 1));
    const device::Launch launch{.blocks = ceil_div(Index{leaves} * task.count(), per_block),
                                .threads = round_up(per_block * order, device::warp_size),
                                .shared_bytes = per_block * bytes};
    device::launch<leaves_kernel<Singular>>(queue, launch, task, order, leaves, per_block, space,
                                            vectors);
}

}  // namespace tephra::z::merges
