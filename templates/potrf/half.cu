// Cholesky in single precision whose products take half-precision copies of the factor.

//% precisions s
//% output interface "kernels"
#include "generated/potrf_kernels.hpp"
#include "runtime/core/half.hpp"

namespace tephra::z::shpotrf {

using potrf::View;

/// An action for runtime/core/entrywise.hpp.
struct Narrow {
    Oriented<Half> target;
    View source;

    TEPHRA_HOST_DEVICE void operator()(Index i, Index j) const {
        target(i, j) = to_half(source(i, j));
    }
};

}  // namespace tephra::z::shpotrf

//% output interface
#include "generated/potrf.hpp"
#include "generated/potrf_half_kernels.hpp"

namespace tephra::z::shpotrf {

/// By n: as potrf's parameters of the same names, but the same for the whole matrix.
inline constinit tuning::Parameter stride({"shpotrf", precision, "stride", potrf::widths});
inline constinit tuning::Parameter leaf({"shpotrf", precision, "leaf", potrf::widths});

/// As potrf::factor.
int factor(potrf::Task task, const Queue& queue);

}  // namespace tephra::z::shpotrf

//% output kernels "entries"
#include "generated/potrf_half_kernels.hpp"
#include "runtime/device/entrywise.hpp"

TEPHRA_ENTRYWISE(tephra::z::shpotrf::Narrow);

//% output host
#include "generated/blas_half.hpp"
#include "generated/potrf_half.hpp"
#include "generated/potrf_scaled.hpp"
#include "runtime/core/entrywise.hpp"
#include "runtime/core/single.hpp"

namespace tephra::z::shpotrf {
namespace {

using potrf::Task;

/// Keeps two panels in half precision: one for the update, and the one that is being factored.
class HalfMultiplier final : public potrf::ScaledMultiplier {
public:
    HalfMultiplier(const Task& task, const Queue& queue)
        : ScaledMultiplier(task.n, queue),
          rows_(round_up(task.n, alignment)),
          width_(potrf::panel_at(task, 0, queue).size()),
          room_(round_up(width_, alignment)),
          panels_(2 * Index{room_} * rows_, queue) {}

    void take(const Task& task, Range columns, const Queue& queue) const override {
        const Narrow narrow{copy_from(task, columns.begin).from(columns.end, 0),
                            task.A.from(columns.end, columns.begin)};
        entrywise({task.n - columns.end, columns.size(), false, task.A.transposed}, narrow, queue);
    }

    void subtract(const Task& task, const potrf::Product& product,
                  const Queue& queue) const override {
        subtract_halves(product.as_gemm(task.A, copy_from(task, product.inner.begin)), 1, queue);
    }

private:
    /// The copy of a column and of the rest of its panel, which lies as A does.
    [[nodiscard]] Oriented<Half> copy_from(const Task& task, int column) const {
        Half* const panel = panels_.data() + column / width_ % 2 * Index{room_} * rows_;
        return packed(panel, rows_, room_, task.A.transposed).from(0, column % width_);
    }

    int rows_;
    int width_;
    int room_;
    Scratch<Half> panels_;
};

}  // namespace

int factor(Task task, const Queue& queue) {
    if (task.nb == 0) task.nb = stride.number(queue.device, task.n);
    if (task.recnb == 0) task.recnb = leaf.number(queue.device, task.n);
    if (!potrf::has_products(task, queue)) return potrf::factor(task, queue);
    return HalfMultiplier(task, queue).factor(task, queue);
}

/// magma_spotrf_native with most of its products in half precision, summed in single. Entry (i, j)
/// of L L^T is within about 2^-10 sqrt(A(i, i) A(j, j)) of A's, whatever the size of the entries.
/// So it can fail on a matrix that is positive definite but ill-conditioned. See
/// magma_dshposv_native.
extern "C" magma_int_t magma_shpotrf_native(magma_uplo_t uplo, magma_int_t n, float* dA,
                                            magma_int_t ldda, magma_int_t* info) {
    return guarded_info({__func__}, info, [&](const Queue& queue) {
        ArgumentList check = potrf::check_matrix(uplo, n, dA, ldda);
        check.pointer("info", info, n > 0);
        return shpotrf::factor({as_lower(uplo, dA, ldda), n}, queue);
    });
}

/// magma_shpotrf_native, in the mode that magma_spotrf_gpu would take.
extern "C" magma_int_t magma_shpotrf_gpu(magma_uplo_t uplo, magma_int_t n, float* dA,
                                         magma_int_t ldda, magma_int_t* info) {
    return guarded_info({__func__}, info, [&](const Queue& queue) {
        ArgumentList check = potrf::check_matrix(uplo, n, dA, ldda);
        check.pointer("info", info, n > 0);
        return shpotrf::factor({as_lower(uplo, dA, ldda), n, potrf::faster_mode(n, queue)}, queue);
    });
}

/// magma_shpotrf_gpu with the caller's nb, recnb and mode, which are as for
/// magma_spotrf_expert_gpu_work.
extern "C" magma_int_t magma_shpotrf_LL_expert_gpu(magma_uplo_t uplo, magma_int_t n, float* dA,
                                                   magma_int_t ldda, magma_int_t nb,
                                                   magma_int_t recnb, magma_int_t* info,
                                                   magma_mode_t mode) {
    return guarded_info({__func__}, info, [&](const Queue& queue) {
        ArgumentList check = potrf::check_matrix(uplo, n, dA, ldda);
        check.at_least("nb", nb, 1);
        check.at_least("recnb", recnb, 1);
        check.pointer("info", info, n > 0);
        check.mode(mode);
        return shpotrf::factor({as_lower(uplo, dA, ldda), n, mode, nb, recnb}, queue);
    });
}

}  // namespace tephra::z::shpotrf
