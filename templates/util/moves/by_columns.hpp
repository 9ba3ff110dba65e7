// The drivers that take many steps work in place, on matrices that are stored by columns. These
// serve them to calls whose operands are otherwise.

#include <optional>

#include "generated/util_moves_kernels.hpp"
#include "runtime/core/scratch.hpp"
#include "runtime/queue.hpp"

namespace tephra::z::moves {

/// Between strided batches, of which either may be stored by rows. Does nothing if they are the
/// same.
void copy(magma_uplo_t part, const Operand<Scalar>& source, const Operand<Scalar>& target,
          const Queue& queue);

/// Gives NaN to each member whose info is not 0.
void mark_failures(const Batch<Scalar>& X, const int* info, const Queue& queue);

void set_zero(const Batch<Scalar>& X, const Queue& queue);
void set_identity(const Batch<Scalar>& X, const Queue& queue);

/// Gives zeros to all but one triangle of squares that are not empty.
void clear_outside(magma_uplo_t part, const Batch<Scalar>& X, const Queue& queue);

/// So that a CPU keeps their copies in its caches, and a GPU needs little memory for them.
Index members_at_a_time(Index entries_each, const Queue& queue);

/// Calls take(members) for nearly equal parts of a batch that is not empty.
template <class Take>
void for_each_part(int count, Index entries_each, const Queue& queue, Take take) {
    Range members{0, 0};
    for (Index parts = ceil_div(count, members_at_a_time(entries_each, queue)); parts > 0;
         --parts) {
        members = {members.end,
                   members.end + static_cast<int>(ceil_div(count - members.end, parts))};
        take(members);
    }
}

/// An operand itself if it is stored by columns, and else scratch memory that stands in for it.
class ByColumns {
public:
    /// For one that is only written. If it is not given, this is just scratch of its shape.
    ByColumns(const Operand<Scalar>& operand, const Queue& queue)
        : operand_(operand), batch_(operand.stored), queue_(queue) {
        if (!operand.transposed() && batch_.given()) return;
        const Index each = Index{operand.rows()} * operand.cols();
        const Scalar* const first = scratch_.emplace(each * batch_.count, queue).data();
        batch_ = {spaced(first, each), operand.rows(), operand.cols(), operand.rows(),
                  batch_.count};
    }

    /// It starts with this part of `source`, which may be the operand.
    ByColumns(const Operand<Scalar>& operand, const Operand<Scalar>& source, magma_uplo_t part,
              const Queue& queue)
        : ByColumns(operand, queue) {
        copy(part, source, {batch_}, queue);
    }

    [[nodiscard]] const Batch<Scalar>& batch() const { return batch_; }

    /// Brings the operand up to date.
    void store(magma_uplo_t part = MagmaFull) const { copy(part, {batch_}, operand_, queue_); }

private:
    Operand<Scalar> operand_;
    Batch<Scalar> batch_;
    const Queue& queue_;
    std::optional<Scratch<Scalar>> scratch_;
};

/// Calls solve(members, factors, X) for parts of a batch, where X starts as B.
template <class Solve>
void solve_by_columns(const Operand<Scalar>& factors, magma_uplo_t part, const Operand<Scalar>& B,
                      const Operand<Scalar>& X, const Queue& queue, Solve solve) {
    const Index each = Index{factors.rows()} * factors.cols() + Index{X.rows()} * X.cols();
    for_each_part(X.stored.count, each, queue, [&](Range some) {
        const ByColumns given(factors.members(some), factors.members(some), part, queue);
        const ByColumns solutions(X.members(some), B.members(some), MagmaFull, queue);
        solve(some, given.batch(), solutions.batch());
        solutions.store();
    });
}

/// Calls factor(members, matrices) likewise, where those start as A and end in `factors`.
template <class Factor>
void factor_by_columns(const Operand<Scalar>& A, const Operand<Scalar>& factors, magma_uplo_t part,
                       const Queue& queue, Factor factor) {
    for_each_part(A.stored.count, Index{2} * A.rows() * A.cols(), queue, [&](Range some) {
        const ByColumns matrices(factors.members(some), A.members(some), part, queue);
        factor(some, matrices.batch());
        matrices.store(part);
    });
}

}  // namespace tephra::z::moves
