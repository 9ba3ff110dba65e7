// Chooses the way in which triangular systems are solved.

#include <algorithm>
#include <optional>

#include "generated/blas_vendor.hpp"
#include "runtime/core/arrays.hpp"
#include "runtime/core/scratch.hpp"
#include "templates/blas/call.hpp"

namespace tephra::z::trsm {
namespace {

/// The rows `late` become beta times themselves, less the share of the solved rows `early`.
struct Update {
    Range early;
    Range late;
    Scalar beta;
};

/// Takes updates in BLAS's terms. A block of members that are given by pointers needs pointers of
/// its own.
class VendorUpdates {
public:
    VendorUpdates(const Request& request, const Queue& queue) : request_(request), queue_(queue) {
        if (request.B.is_listed()) pointers_.emplace(3 * Index{request.count}, queue);
    }

    static bool can_take(const Request& request, const Queue& queue) {
        return blas::is_usable(queue) &&
               (!request.B.is_listed() ||
                can_take_scratch(queue, 3 * sizeof(Scalar*) * request.count));
    }

    void operator()(const Update& update) const {
        const Request& r = request_;
        const bool left = r.side == MagmaLeft;
        const int early = stored(update.early);
        const int late = stored(update.late);
        const Index b_step = left ? 1 : r.ldb;
        const Starts<Scalar> A = shifted(
            0, r.A, r.is_transposed() ? early + Index{late} * r.lda : late + Index{early} * r.lda);
        const Starts<Scalar> known = shifted(1, r.B, early * b_step);
        const Starts<Scalar> rest = shifted(2, r.B, late * b_step);
        const int depth = update.early.size();
        if (left) {
            gemm::multiply({r.trans, MagmaNoTrans, update.late.size(), r.n, depth, MAGMA_Z_NEG_ONE,
                            A, r.lda, known, r.ldb, update.beta, rest, r.ldb, r.count},
                           queue_);
        } else {
            gemm::multiply({MagmaNoTrans, r.trans, r.m, update.late.size(), depth, MAGMA_Z_NEG_ONE,
                            known, r.ldb, A, r.lda, update.beta, rest, r.ldb, r.count},
                           queue_);
        }
    }

private:
    /// Where these rows of the forward substitution start in the stored triangle.
    [[nodiscard]] int stored(Range rows) const {
        return request_.is_backward() ? request_.order() - rows.end : rows.begin;
    }

    [[nodiscard]] Starts<Scalar> shifted(Index operand, Starts<Scalar> starts, Index offset) const {
        if (!pointers_) return starts.shifted(offset);
        Scalar** const array = pointers_->data() + operand * request_.count;
        set_pointers(reinterpret_cast<char**>(array), request_.count,
                     {reinterpret_cast<char* const*>(starts.pointers), nullptr, 0,
                      offset * Index{sizeof(Scalar)}},
                     queue_);
        return {array};
    }

    const Request& request_;
    const Queue& queue_;
    std::optional<Scratch<Scalar*>> pointers_;
};

/// The rows of B take alpha, and move to X, when they are first touched.
template <class TakeUpdate>
void solve_by_halves(const TrsmArgs& task, int leaf, const TakeUpdate& take, const Queue& queue) {
    const auto solve_part = [&](Range rows) {
        TrsmArgs part = task.part(rows);
        if (rows.begin > 0) {
            part.alpha = MAGMA_Z_ONE;
            part.B = part.X;
        }
        solve_leaf(part, warps.number(queue.device, part.n), queue);
    };
    by_halves({0, task.n}, leaf, largest_small_order, solve_part, [&](Range early, Range late) {
        take(Update{early, late, early.begin == 0 ? task.alpha : MAGMA_Z_ONE});
    });
}

void update_without_vendor(const TrsmArgs& task, const Update& update, const Queue& queue) {
    GemmArgs product = task.update(update.early, update.late, MAGMA_Z_NEG_ONE, update.beta);
    if (update.early.begin == 0 && !task.in_place())
        product.old = task.B.from(update.late.begin, 0);
    gemm::multiply_without_vendor(product, queue);
}

}  // namespace

TrsmArgs Request::systems() const {
    const Operand<Scalar> sides{{B, m, n, ldb, count}};
    return systems(StridedBatch<Scalar>::of(A, lda), RightSides::of(sides, sides));
}

TrsmArgs Request::systems(const StridedBatch<Scalar>& triangles, RightSides sides) const {
    StridedBatch<Scalar> L = is_transposed() ? triangles.transpose() : triangles;
    if (side == MagmaRight) sides = {sides.B.transpose(), sides.X.transpose(), m, sides.count};
    if (is_backward()) {
        L = L.reversed(order());
        sides.B = sides.B.upside_down(order());
        sides.X = sides.X.upside_down(order());
    }
    sides.alpha = alpha;
    return {{{order(), Factors::triangle, diag == MagmaUnit, trans == MagmaConjTrans}, L}, sides};
}

bool suits_the_vendor(const TrsmArgs& task, const Queue& queue) {
    const Variant chosen = variant_for(task.n, queue);
    if (tuning::is_for_cpu(queue)) return chosen != Variant::smallsq;
    return chosen == Variant::vendor || task.count <= max_batch.number(queue.device, task.n);
}

int leaf_for(const TrsmArgs& task, const Queue& queue) {
    const bool one_column = task.cols == 1 && !suits_the_vendor(task, queue);
    return leaf_order((one_column ? vector_triangle : triangle).number(queue.device, task.n),
                      queue);
}

void solve_without_vendor(const TrsmArgs& task, const Queue& queue) {
    const Variant chosen = variant_for(task.n, queue);
    if (!takes_packed<Scalar>(chosen, task.n))  // which a leaf reports
        variant.took(takes_smallsq(chosen, task.n) ? Variant::smallsq : Variant::slabs);
    solve_by_halves(
        task, leaf_for(task, queue),
        [&](const Update& update) { update_without_vendor(task, update, queue); }, queue);
}

void solve(const Request& request, const Queue& queue) {
    const TrsmArgs task = request.systems();
    if (task.alpha == Scalar{})
        return update_without_vendor(task, {{}, {0, task.n}, task.alpha}, queue);
    if (const ManyBlocks way = many_blocks_for(task, queue); way != ManyBlocks::no)
        return solve_by_many_blocks(task, way, queue);
    if (!suits_the_vendor(task, queue) || !VendorUpdates::can_take(request, queue))
        return solve_without_vendor(task, queue);
    variant.took(Variant::vendor);
    solve_by_halves(task, leaf_for(task, queue), VendorUpdates(request, queue), queue);
}

}  // namespace tephra::z::trsm
