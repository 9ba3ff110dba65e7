// Householder QR.

#include "generated/geqrf.hpp"

//% include "common/batch_problem.hpp"
//% include "common/into_problem.hpp"
//% include "common/lapack_workspace.hpp"

namespace tephra::z::timed {
namespace {

class GeqrfProblem : public BatchProblem {
public:
    GeqrfProblem(Size size, const Context& context) : BatchProblem(size, context) {
        set_routine("magma_zgeqrf_batched", magma_zgeqrf_batched, m_, n_, A_.pointers(), A_.ld,
                    tau_.pointers(), info_.data(), count_);
        set_strided(tephra_zgeqrf_batched_strided, m_, n_, A_[0], A_.ld, A_.stride(), tau_[0],
                    tau_.stride(), info_.data(), count_);
        bytes = A_.bytes(2) + tau_.bytes();
        flops = flops_per_fma * 2 * factoring_fmas(m_, n_) * count_;
    }

    void restore() override {
        A_.restore();
        magma_memset_async(tau_.entries.data(), -1, tau_.entries.size() * sizeof(Scalar), queue_);
    }

private:
    [[nodiscard]] bool member_is_correct(Index b) const override {
        const Reflectors reflectors(A_.member(b), tau_.member(b));
        return reflectors.residual_ratio(A_.before(b), step(n_)) < ratio_limit;
    }

    void by_lapack(Index b) const override {
        const int lwork = lapack_block * n_;
        lapackf77_zgeqrf(&m_, &n_, A_[b], &A_.ld, tau_[b], lapack_workspace(lwork), &lwork,
                         info_.data() + b);
    }

#ifdef MAGMA_HAVE_CUDA
    void by_cublas(cublasHandle_t handle) const override {
        int bad_argument = 0;
        cublasZgeqrfBatched(handle, m_, n_, A_.pointers(), A_.ld, tau_.pointers(), &bad_argument,
                            count_);
    }
#endif

    Overwritten A_{m_, n_, size_.ld, count_, queue_};
    Matrices tau_{std::min(m_, n_), 1, std::min(m_, n_), count_, queue_};
    DeviceArray<int> info_{static_cast<std::size_t>(count_)};
};

class GeqrfInto : public IntoProblem {
public:
    GeqrfInto(Size size, const Context& context) : IntoProblem(size, context, false) {
        tephra = [this] {
            tephra_zgeqrf_batched_into(m_, n_, A_.first(), A_.layout(), X_.first(), X_.layout(),
                                       tau_[0], tau_.stride(), info_.data(), count_, queue_);
        };
        flops = flops_per_fma * 2 * factoring_fmas(m_, n_) * count_;
    }

private:
    [[nodiscard]] bool member_is_correct(Index b) const override {
        const Reflectors reflectors(X_.member(b), tau_.member(b));
        return reflectors.residual_ratio(A_.member(b), step(n_)) < ratio_limit;
    }

    Matrices tau_{std::min(m_, n_), 1, std::min(m_, n_), count_, queue_};
};

const Registration into_rows(laid_out_rows<GeqrfInto>("geqrf_into", INT_MAX));

const Registration geqrf_rows([] {
    Benchmark rows = rows_of<GeqrfProblem>(
        "geqrf_batched", 256,
        {&geqrf::variant, &geqrf::warps, &geqrf::blocks, &geqrf::small_blocks});
    rows.sizes.insert(rows.sizes.end(), {{32, 8}, {512, 32}, {64, 256}});
    rows.has_strided_form = true;
    return rows;
}());

}  // namespace
}  // namespace tephra::z::timed
