// The routines that set, copy or add entry by entry: laset, lacpy, geadd, and the transposes of a
// batch. A transpose is a copy from a transposed view.

//% output interface "kernels"
#include "runtime/core/given_pivots.hpp"
#include "runtime/core/handles.hpp"
#include "runtime/core/strided_batch.hpp"
#include "runtime/scalar.hpp"

namespace tephra::z::moves {

enum class Kind { set, copy, add };

struct MoveArgs {
    Kind kind;
    magma_uplo_t part;  ///< a triangle with its diagonal, or MagmaFull
    StridedBatch<Scalar> source;
    Batch<Scalar> target;
    Scalar alpha{};     ///< what is set off the diagonal, or the factor of what is added
    Scalar diagonal{};  ///< what is set on it

    [[nodiscard]] TEPHRA_HOST_DEVICE bool has(int i, int j) const {
        return (part != MagmaLower || i >= j) && (part != MagmaUpper || i <= j);
    }

    /// The new entry (i, j) of a member. It reads only what its kind needs.
    template <Kind K>
    [[nodiscard]] TEPHRA_HOST_DEVICE Scalar entry(Strided<Scalar> from, Matrix<Scalar> to, int i,
                                                  int j) const {
        if constexpr (K == Kind::set) return i == j ? diagonal : alpha;
        if constexpr (K == Kind::copy) return from(i, j);
        if constexpr (K == Kind::add) return to(i, j) + scaled_by(alpha, from(i, j));
    }

    /// Calls visit(std::integral_constant<Kind, kind>).
    template <class Visit>
    void with_kind(Visit visit) const {
        if (kind == Kind::set) visit(std::integral_constant<Kind, Kind::set>{});
        if (kind == Kind::copy) visit(std::integral_constant<Kind, Kind::copy>{});
        if (kind == Kind::add) visit(std::integral_constant<Kind, Kind::add>{});
    }
};

/// For column j of member b.
struct MarkFailure {
    Batch<Scalar> X;
    const int* info;

    TEPHRA_HOST_DEVICE void operator()(Index b, Index j) const {
        for (int i = 0; i < X.rows && info[b] != 0; ++i) X[b](i, j) = nan_of<Scalar>();
    }
};

namespace kernels {
void move(const MoveArgs& task, const Queue& queue);
}

}  // namespace tephra::z::moves

//% output interface
//% include "util/moves/by_columns.hpp"

//% output kernels "tiles"
#include "generated/util_moves_kernels.hpp"
#include "runtime/device/entrywise.hpp"

//% include "util/moves/tiles.cuh"

TEPHRA_ENTRYWISE(tephra::z::moves::MarkFailure);

//% output host
#include "generated/util_moves.hpp"
#include "runtime/core/argument_list.hpp"
#include "runtime/core/devices.hpp"
#include "runtime/core/entrywise.hpp"
#include "runtime/cpu/parallel.hpp"
#include "runtime/tuning/getter.hpp"

namespace tephra::z::moves {
namespace {

template <Kind K>
void move_on_host(const MoveArgs& task) {
    for_each_member(task.target.count, [&](Index b) {
        const Strided<Scalar> from = task.source[b];
        const Matrix<Scalar> to = task.target[b];
        for (int j = 0; j < task.target.cols; ++j) {
            for (int i = 0; i < task.target.rows; ++i) {
                if (task.has(i, j)) to(i, j) = task.entry<K>(from, to, i, j);
            }
        }
    });
}

void move(const MoveArgs& task, const Queue& queue) {
    if (task.target.empty()) return;
    run_step([&] { kernels::move(task, queue); },
             [&] { task.with_kind([&]<class K>(K) { move_on_host<K::value>(task); }); });
}

}  // namespace

void copy(magma_uplo_t part, const Operand<Scalar>& source, const Operand<Scalar>& target,
          const Queue& queue) {
    if (is_same_view(source, target)) return;
    const auto from = StridedBatch<Scalar>::of(source);
    if (!target.transposed()) return move({Kind::copy, part, from, target.stored}, queue);
    const magma_uplo_t other = part == MagmaLower ? MagmaUpper : MagmaLower;
    move({Kind::copy, part == MagmaFull ? part : other, from.transpose(), target.stored}, queue);
}

void mark_failures(const Batch<Scalar>& X, const int* info, const Queue& queue) {
    entrywise({X.count, X.cols}, MarkFailure{X, info}, queue);
}

void set_zero(const Batch<Scalar>& X, const Queue& queue) {
    move({Kind::set, MagmaFull, {}, X}, queue);
}

void set_identity(const Batch<Scalar>& X, const Queue& queue) {
    move({Kind::set, MagmaFull, {}, X, Scalar{}, MAGMA_Z_ONE}, queue);
}

void clear_outside(magma_uplo_t part, const Batch<Scalar>& X, const Queue& queue) {
    const int n = X.rows - 1;
    const bool lower = part == MagmaLower;
    move({Kind::set,
          lower ? MagmaUpper : MagmaLower,
          {},
          X.block(lower ? 0 : 1, lower ? 1 : 0, n, n),
          Scalar{},
          Scalar{}},
         queue);
}

Index members_at_a_time(Index entries_each, const Queue& queue) {
    constexpr Index cache_for_a_thread = Index{1} << 18;
    constexpr Index on_a_gpu = Index{1} << 30;
    // Half as many are still more than any table takes for a short batch, which has other bits.
    // They also leave no member two multiprocessors, which would split its sums.
    const bool on_cpu = tuning::is_for_cpu(queue);
    const Index fewest = std::max(160, on_cpu ? 0 : device_info(queue.device).multiprocessors + 2);
    const Index bytes = on_cpu ? cache_for_a_thread * cpu::usable_threads() : on_a_gpu;
    return std::max(bytes / Index{sizeof(Scalar)} / entries_each, fewest);
}

}  // namespace tephra::z::moves

//% include "util/moves/calls.hpp"
