// Chooses the way in which a batch is decomposed, and takes the preconditioned one.
//
// If V has the eigenvectors of A^H A, then A V = U R with an R that is diagonal, but for the errors
// of squaring A. Those are small wherever the singular values are not, and Jacobi's sweeps remove
// them. U and V are made of reflections and rotations alone, so they are orthonormal at any rank.

#include "generated/blas_gemm.hpp"
#include "generated/geqrf_fused.hpp"
#include "generated/heev.hpp"
#include "generated/util_moves.hpp"

namespace tephra::z::gesvd {
namespace {

using View = StridedBatch<Scalar>;

/// Uninitialised matrices by columns.
moves::ByColumns scratch_for(int rows, int cols, int count, const Queue& queue) {
    return {{{{}, rows, cols, rows, count}}, queue};
}

/// Calls use(W) with a copy of A that has been brought near to 1. Making it twice costs little, and
/// leaves its memory to heev in between.
template <class Use>
void with_normalised(const GesvdArgs& task, const Queue& queue, Use use) {
    const bool by_rows = task.A.by_rows();
    const moves::ByColumns copy = scratch_for(by_rows ? task.cols : task.rows,
                                              by_rows ? task.rows : task.cols, task.count, queue);
    const View W = View::of({copy.batch(), by_rows ? MagmaTrans : MagmaNoTrans});
    kernels::normalise(task, W, queue);
    use(W);
}

/// V gets the eigenvectors of -A^H A, which come in the order of the singular values.
[[maybe_unused]] void estimate_right_vectors(const GesvdArgs& task, const View& V,
                                             const Queue& queue) {
    const int n = task.cols;
    const Batch<Scalar> gram = V.operand(n, n, task.count).stored;
    with_normalised(task, queue, [&](const View& W) {
        gemm::multiply_without_vendor({.A = W.transpose(),
                                       .B = W,
                                       .C = View::of({gram}),
                                       .m = n,
                                       .n = n,
                                       .k = task.rows,
                                       .count = task.count,
                                       .alpha = MAGMA_Z_NEG_ONE,
                                       .beta = MAGMA_Z_ZERO,
                                       .conjugates_a = true},
                                      queue);
    });
    heev::solve({gram, MagmaLower, false, task.values, V, task.info}, queue);
}

[[maybe_unused]] void preconditioned(const GesvdArgs& task, const Queue& queue) {
    const int m = task.rows;
    const int n = task.cols;
    const int count = task.count;
    std::optional<moves::ByColumns> unwanted;
    if (!task.V.given()) unwanted.emplace(Operand<Scalar>{{{}, n, n, n, count}}, queue);
    const View V = unwanted ? View::of({unwanted->batch()}) : task.V;
    estimate_right_vectors(task, V, queue);

    const moves::ByColumns product = scratch_for(m, n, count, queue);
    with_normalised(task, queue, [&](const View& W) {
        gemm::multiply_without_vendor(
            {W, V, View::of({product.batch()}), m, n, n, count, MAGMA_Z_ONE, MAGMA_Z_ZERO}, queue);
    });
    unwanted.reset();

    const moves::ByColumns R = scratch_for(n, n, count, queue);
    geqrf::factor_apart({product.batch()}, task.U.operand(m, task.u_cols, count), {R.batch()},
                        queue);
    kernels::finish(task, R.batch(), entries.number(queue.device, n), queue);
}

void decompose(const GesvdArgs& task, const Queue& queue) {
    const auto by_kernels = [&] {
        const auto chosen = static_cast<Variant>(variant.choice(queue.device, task.rows));
        if (chosen == Variant::jacobi && kernels::by_jacobi(task, queue))
            return variant.took(chosen);
        variant.took(Variant::preconditioned);
        moves::for_each_part(task.count, Index{3} * task.rows * task.cols, queue,
                             [&](Range some) { preconditioned(task.members(some), queue); });
    };
    run_step(by_kernels, [&] { on_host(task, queue); });
}

}  // namespace
}  // namespace tephra::z::gesvd
