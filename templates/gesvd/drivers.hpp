// Chooses the way in which a batch is decomposed, and takes the way through a bidiagonal matrix.

#include "generated/geqrf_unmqr.hpp"
#include "generated/heev.hpp"
#include "generated/heev_merges.hpp"
#include "generated/util_moves.hpp"

namespace tephra::z::gesvd {
namespace {

using View = StridedBatch<Scalar>;

/// Matrices in scratch memory, each with two columns of taus.
struct Copies {
    int ld;
    Index each;
    Scratch<Scalar> memory;
    Batch<Scalar> A;
    Batch<Scalar> taus;

    Copies(int m, int n, int count, const Queue& queue)
        : ld(heev::working_ld(m)),
          each(Index{ld} * n + Index{2} * heev::working_ld(n)),
          memory(each * count, queue),
          A{spaced(memory.data(), each), m, n, ld, count},
          taus{spaced(memory.data() + Index{ld} * n, each), n, 2, n, count} {}

    /// Those from the left.
    [[nodiscard]] Reflections reflections() const {
        return {View::of({A}), taus.column_range(0, 1), A.rows};
    }
};

[[maybe_unused]] void reduce(const Copies& copies, const Queue& queue) {
    const int n = copies.A.cols;
    const int more_rows = copies.A.rows - n;
    const auto entries_for = [&](int cols) { return entries.number(queue.device, cols); };
    const auto fits = [&](int cols) {
        return kernels::can_reduce_on_chip(cols + more_rows, cols, entries_for(cols), queue);
    };
    heev::for_each_stage(n, handover, queue, fits, [&](int done, int left, bool on_chip) {
        const int cols = n - done;
        const ReductionArgs stage{copies.A.block(done, done, cols + more_rows, cols),
                                  copies.taus.row_range(done, cols), cols - left};
        if (on_chip) return kernels::reduce_on_chip(stage, entries_for(cols), queue);
        kernels::reduce_in_global_memory(stage, queue);
    });
}

/// A = Q B P^H, and U and V are Q and P times the singular vectors of B. P leaves the first row
/// alone. The rest of U must have an identity's entries, and `u_cols` of its columns meet Q.
[[maybe_unused]] void decompose_copies(const GesvdArgs& task, const Copies& copies, int u_cols,
                                       const Queue& queue) {
    const int n = task.cols;
    const View transposed = View::of({copies.A}).transpose();
    reduce(copies, queue);
    merges::solve<true>({transposed, task.values, task.V, task.U, task.info},
                        leaf.number(queue.device, n), queue);
    if (task.U.given()) unmqr::apply({copies.reflections(), false, task.U, u_cols}, queue);
    if (!task.V.given() || n == 1) return;
    const Reflections P{transposed.from(1, 0), copies.taus.block(0, 1, n - 1, 1), n - 1,
                        !task.conjugates_v};
    unmqr::apply({P, false, task.V.from(1, 0), n}, queue);
}

/// A matrix with twice as many rows as columns goes through QR first, which is faster.
[[maybe_unused]] void through_bidiagonal(const GesvdArgs& task, const Queue& queue) {
    const int m = task.rows;
    const int n = task.cols;
    const Copies copies(m, n, task.count, queue);
    kernels::normalise(task, copies.A, queue);
    const Batch<Scalar> U = task.U.operand(m, task.u_cols, task.count).stored;
    if (m > n && U.given()) moves::set_identity(U, queue);

    if (m / 2 < n) {
        decompose_copies(task, copies, task.u_cols, queue);
    } else {
        const Reflections Q = copies.reflections();
        geqrf::factor({copies.A, Q.taus, task.info}, queue);
        {
            const Copies R(n, n, task.count, queue);
            moves::set_zero(R.A, queue);
            moves::copy(MagmaUpper, {copies.A.row_range(0, n)}, {R.A}, queue);
            decompose_copies(task, R, n, queue);
        }
        if (U.given()) unmqr::apply({Q, false, task.U, task.u_cols}, queue);
    }
    if (m > n && U.given()) moves::mark_failures(U, task.info, queue);
}

void decompose(const GesvdArgs& task, const Queue& queue) {
    const auto by_kernels = [&] {
        const auto chosen = static_cast<Variant>(variant.choice(queue.device, task.rows));
        if (chosen == Variant::jacobi && kernels::by_jacobi(task, queue))
            return variant.took(chosen);
        variant.took(Variant::bidiagonal);
        moves::for_each_part(task.count, Index{3} * task.rows * task.cols, queue,
                             [&](Range some) { through_bidiagonal(task.members(some), queue); });
    };
    run_step(by_kernels, [&] { on_host(task, queue); });
}

}  // namespace
}  // namespace tephra::z::gesvd
