#include "bench/in_kernel_kernels.hpp"
#include "runtime/queue.hpp"
#include "test/support/definite.hpp"

#ifdef MAGMA_HAVE_CUDA

namespace tephra::z::timed {
namespace {

template <InKernelCall Call>
class InKernel : public BatchProblem {
public:
    InKernel(Size size, const Context& context) : BatchProblem(size, context) {
        constexpr bool cholesky = Call == InKernelCall::potrf;
        constexpr bool qr = Call == InKernelCall::geqrf || Call == InKernelCall::gels;
        if (cholesky) {
            restore();
            make_triangles_safe(A_);
            copy_array(A_.entries, A_.original, queue_);
        }
        vendor = nullptr;
        tephra = [this] {
            const QueueScope scope(*queue_);
            launch_in_kernel(Call, {n_, count_, A_[0], A_.ld, b_[0], pivots_.data(), info_.data()},
                             *queue_);
        };
        bytes = A_.bytes(cholesky ? (n_ + 1.0) / n_ : 2);
        flops = flops_per_fma * factoring_fmas(n_, n_) * count_ / (cholesky ? 2 : 1);
        if (qr) flops *= 2;
    }

    void restore() final {
        A_.restore();
        b_.restore();
    }

private:
    [[nodiscard]] bool member_is_correct(Index b) const override {
        if (Call == InKernelCall::potrf)
            return cholesky_ratio(MagmaLower, A_.before(b), A_.member(b), n_) < ratio_limit;
        if (Call == InKernelCall::geqrf)
            return Reflectors(A_.member(b), b_.member(b)).residual_ratio(A_.before(b), step(n_)) <
                   ratio_limit;
        if (Call == InKernelCall::gesv || Call == InKernelCall::gels)
            return solve_ratio(MagmaNoTrans, A_.before(b), b_.before(b), b_.member(b)) <
                   ratio_limit;
        return factors_are_right(A_.before(b), A_.member(b), pivots_.download(b * n_, n_, queue_));
    }

    Overwritten A_{n_, n_, size_.ld, count_, queue_};
    Overwritten b_{n_, 1, n_, count_, queue_};
    DeviceArray<int> info_{static_cast<std::size_t>(count_)};
    DeviceArray<int> pivots_{info_.size() * n_};
};

//% for name in ["getrf", "gesv", "potrf", "geqrf", "gels"]
const Registration in_kernel_$name$_rows([] {
    Benchmark rows =
        rows_of<InKernel<InKernelCall::$name$>>("in_kernel_$name$", largest_in_kernel, {});
    //% if name in ["geqrf", "gels"]
    rows.sizes = {{8}, {16}, {32}, {48}, {64}, {96}, {128}};
    //% else
    rows.sizes = {{8}, {13}, {16}, {24}, {32}, {41}, {48}, {53}, {64}, {81}, {96}, {111}, {128}};
    //% endif
    rows.largest_order = largest_in_kernel;
    rows.largest_batch = Benchmark{}.largest_batch;
    rows.square = true;
    rows.needs_gpu = true;
    return rows;
}());

//% endfor
}  // namespace
}  // namespace tephra::z::timed

#endif
