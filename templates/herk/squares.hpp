// Updates of any order as products for gemm's kernel, whose blocks take squares of `order`.

#include "generated/blas_gemm_kernels.hpp"
#include "runtime/device/launch.hpp"
#include "templates/device/triangular_index.hpp"

namespace tephra::z::herk {
namespace {

/// Of `count` updates like this one, but with these operands.
[[maybe_unused]] GemmArgs as_products(const Update& update, const StridedBatch<Scalar>& X,
                                      const StridedBatch<Scalar>& C, int count) {
    const bool conjugated = update.C.transposed != update.X.transposed;
    return {.A = X,
            .B = X.transpose(),
            .C = C,
            .m = update.n,
            .n = update.n,
            .k = update.k,
            .count = count,
            .alpha = make_scalar<Scalar>(update.alpha),
            .beta = make_scalar<Scalar>(update.beta),
            .conjugates_a = conjugated,
            .conjugates_b = !conjugated,
            .lower_only = true,
            .hermitian = true};
}

[[maybe_unused]] void batch_by_squares(const UniformUpdates& updates, int order,
                                       const Queue& queue) {
    const auto batch = [](Starts<Scalar> starts, Oriented<Scalar> like) {
        return StridedBatch<Scalar>::of(starts, like.stored.ld,
                                        like.transposed ? MagmaTrans : MagmaNoTrans);
    };
    const Update& each = updates.common;
    gemm::kernels::by_squares(
        as_products(each, batch(updates.A, each.X), batch(updates.C, each.C), updates.count),
        {order}, queue);
}

/// Only within the triangles of order `group` on the diagonal.
[[maybe_unused]] void triangles_by_squares(const Update& update, int group, int order,
                                           const Queue& queue) {
    const auto count = static_cast<int>(ceil_div(update.n, group));
    const auto missing = static_cast<int>(Index{count} * group - update.n);
    GemmArgs task =
        as_products(update, pieces(update.X, group, 0), pieces(update.C, group, group), count);
    task.m = task.n = group;
    gemm::kernels::by_squares(task, {.order = order, .last = {missing, missing}}, queue);
}

/// Shares the columns among as many blocks as fill the device, but at least `least_depth` to each.
[[maybe_unused]] void shares_by_squares(const Update& update, int order, int least_depth,
                                        const Queue& queue) {
    const int n = update.n;
    const Index room =
        gemm::kernels::resident_squares(order, queue) / device::triangular(ceil_div(n, order));
    const Index wanted = std::min<Index>(room, update.k / least_depth);
    const int depth =
        wanted > 1 ? round_up(static_cast<int>(ceil_div(update.k, wanted)), device::warp_size)
                   : update.k;
    if (depth >= update.k) return triangles_by_squares(update, n, order, queue);

    const Index count = ceil_div(update.k, depth);
    kernels::with_split_k(update, count, queue, [&](const SplitKWorkspace& shares) {
        const Update share{{{shares.products, n}}, {}, n, depth, 1, 0};
        gemm::kernels::by_squares(
            as_products(share, pieces(update.X, 0, depth), pieces(share.C, 0, n), shares.count),
            {.order = order, .last = {.k = static_cast<int>(count * depth - update.k)}}, queue);
    });
}

}  // namespace
}  // namespace tephra::z::herk
