// The inverse from LU's factors.

#include "generated/getrf_inverse.hpp"

//% include "common/batch_problem.hpp"
//% include "common/lapack_workspace.hpp"

namespace tephra::z::timed {
namespace {

class GetriProblem : public BatchProblem {
public:
    GetriProblem(Size size, const Context& context) : BatchProblem(size, context) {
        A_.restore();
        magma_iset_pointer(pivots_array_.data(), pivots_.data(), n_, 0, 0, n_, count_, queue_);
        magma_zgetrf_batched(n_, n_, A_.pointers(), A_.ld, pivots_array_.data(), info_.data(),
                             count_, queue_);
        set_routine("magma_zgetri_outofplace_batched", magma_zgetri_outofplace_batched, n_,
                    A_.pointers(), A_.ld, pivots_array_.data(), X_.pointers(), X_.ld, info_.data(),
                    count_);
        set_strided(tephra_zgetri_batched_strided, n_, A_[0], A_.ld, A_.stride(), pivots_.data(),
                    n_, X_[0], X_.ld, X_.stride(), info_.data(), count_);
        bytes = A_.bytes() + X_.bytes();
        flops = flops_per_fma * 2 * factoring_fmas(n_, n_) * count_;
    }

    void restore() override {
        magma_memset_async(X_.entries.data(), -1, X_.entries.size() * sizeof(Scalar), queue_);
    }

private:
    [[nodiscard]] bool member_is_correct(Index b) const override {
        return inverse_ratio(A_.before(b), X_.member(b), step(n_)) < ratio_limit;
    }

    void by_lapack(Index b) const override {
        const int lwork = lapack_block * n_;
        lapackf77_zlacpy("F", &n_, &n_, A_[b], &A_.ld, X_[b], &X_.ld);
        lapackf77_zgetri(&n_, X_[b], &X_.ld, pivots_.data() + b * n_, lapack_workspace(lwork),
                         &lwork, info_.data() + b);
    }

#ifdef MAGMA_HAVE_CUDA
    void by_cublas(cublasHandle_t handle) const override {
        cublasZgetriBatched(handle, n_, A_.pointers(), A_.ld, pivots_.data(), X_.pointers(), X_.ld,
                            info_.data(), count_);
    }
#endif

    Overwritten A_{n_, n_, size_.ld, count_, queue_};
    Matrices X_{n_, n_, size_.ld, count_, queue_};
    DeviceArray<int> info_{static_cast<std::size_t>(count_)};
    DeviceArray<int> pivots_{info_.size() * n_};
    DeviceArray<int*> pivots_array_{info_.size()};
};

const Registration getri_rows([] {
    Benchmark rows = rows_of<GetriProblem>("getri_outofplace_batched", 256,
                                           {&getri::variant, &getri::warps, &getri::small_blocks});
    rows.square = rows.has_strided_form = true;
    return rows;
}());

}  // namespace
}  // namespace tephra::z::timed
