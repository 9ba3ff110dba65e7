// Chooses the way in which triangular systems are solved.

#include <algorithm>
#include <optional>

#include "generated/blas_vendor.hpp"
#include "runtime/core/arrays.hpp"
#include "runtime/core/range.hpp"
#include "runtime/core/scratch.hpp"
#include "templates/blas/call.hpp"

namespace tephra::z::trsm {
namespace {

Variant variant_for(int n, const Queue& queue) {
    return static_cast<Variant>(variant.choice(queue.device, n));
}

/// The rows `late` become beta times themselves, less the share of the solved rows `early`.
struct Update {
    Range early;
    Range late;
    Scalar beta;

    [[nodiscard]] GemmArgs of(const TrsmArgs& task) const {
        return {.A = task.L.from(late.begin, early.begin),
                .B = task.X.from(early.begin, 0),
                .C = task.X.from(late.begin, 0),
                .m = late.size(),
                .n = task.cols,
                .k = early.size(),
                .count = task.count,
                .alpha = MAGMA_Z_NEG_ONE,
                .beta = beta,
                .conjugates_a = task.conjugates};
    }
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

/// Solves for some rows of a task, to which all earlier ones have been applied. It halves them
/// until they are no more than `leaf`, and a kernel can hold them.
template <class TakeUpdate>
void by_halves(const TrsmArgs& task, Range rows, int leaf, const TakeUpdate& take,
               const Queue& queue) {
    TrsmArgs part = task;
    part.L = task.L.from(rows.begin, rows.begin);
    part.X = task.X.from(rows.begin, 0);
    part.n = rows.size();
    if (rows.begin > 0) part.alpha = MAGMA_Z_ONE;

    bool solved = true;
    const auto by_one_kernel = [&] {
        if (takes_smallsq(variant_for(part.n, queue), part.n))
            return small::solve(part, small_blocks.number(queue.device, part.n), queue);
        solved = part.n <= leaf &&
                 kernels::solve_by_slabs(part, warps.number(queue.device, part.n), queue);
    };
    run_step(by_one_kernel, [&] {
        solved = part.n <= largest_on_host;
        if (solved) solve_on_host(part);
    });
    if (solved) return;

    const Range early{rows.begin, rows.begin + round_up(part.n / 2, largest_small_order)};
    const Range late{early.end, rows.end};
    by_halves(task, early, leaf, take, queue);
    take(Update{early, late, part.alpha});
    by_halves(task, late, leaf, take, queue);
}

}  // namespace

TrsmArgs Request::systems() const {
    const bool left = side == MagmaLeft;
    TrsmArgs task{
        .L = StridedBatch<Scalar>::of(A, lda, is_transposed() ? MagmaTrans : MagmaNoTrans),
        .X = StridedBatch<Scalar>::of(B, ldb, left ? MagmaNoTrans : MagmaTrans),
        .n = order(),
        .cols = left ? n : m,
        .count = count,
        .alpha = alpha,
        .unit = diag == MagmaUnit,
        .conjugates = trans == MagmaConjTrans};
    if (is_backward()) {
        task.L = task.L.reversed(task.n);
        task.X = task.X.upside_down(task.n);
    }
    return task;
}

void solve(const Request& request, const Queue& queue) {
    const TrsmArgs task = request.systems();
    const Range all{0, task.n};
    const auto by_our_gemm = [&](const Update& update) {
        gemm::multiply_without_vendor(update.of(task), queue);
    };
    if (task.alpha == Scalar{}) return by_our_gemm({{}, all, task.alpha});

    const Variant chosen = variant_for(task.n, queue);
    const int leaf = triangle.number(queue.device, task.n);
    const bool vendors =
        tuning::is_for_cpu(queue)
            ? chosen != Variant::smallsq
            : chosen == Variant::vendor || task.count <= max_batch.number(queue.device, task.n);
    if (vendors && VendorUpdates::can_take(request, queue)) {
        variant.took(Variant::vendor);
        return by_halves(task, all, leaf, VendorUpdates(request, queue), queue);
    }
    variant.took(takes_smallsq(chosen, task.n) ? Variant::smallsq : Variant::slabs);
    by_halves(task, all, leaf, by_our_gemm, queue);
}

}  // namespace tephra::z::trsm
