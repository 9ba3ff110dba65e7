// Forming Q, and products with it.

#include "generated/geqrf_lanes.hpp"
#include "generated/geqrf_unmqr.hpp"

//% include "common/batch_problem.hpp"
//% include "common/into_problem.hpp"
//% include "common/lapack_workspace.hpp"
//% include "geqrf/sizes.hpp"

namespace tephra::z::timed {
namespace {

/// Whether some columns of Q R are those of A.
bool multiplies_to(const Dense<Scalar>& A, const Dense<Scalar>& Q, const Dense<Scalar>& R,
                   int step) {
    Dense<Wide> residual = widen(A);
    const long double norm = one_norm(residual);
    long double error = 0;
    for (int j = A.cols - 1; j >= 0; j -= step) {
        for (int k = 0; k <= j && k < A.rows; ++k) {
            for (int i = 0; i < A.rows; ++i)
                residual(i, j) -= widen_scalar(Q(i, k)) * widen_scalar(R(k, j));
        }
        error = worse(error, column_norm(residual, j));
    }
    return in_roundoffs<Scalar>(error, A.rows * norm) < ratio_limit;
}

/// It has the factors of random matrices.
class ProblemWithQ : public BatchProblem {
protected:
    ProblemWithQ(Size size, const Context& context) : BatchProblem(size, context) {
        leave_out_cublas();
        QR_.restore();
        magma_zgeqrf_batched(m_, n_, QR_.pointers(), QR_.ld, tau_.pointers(), info_.data(), count_,
                             queue_);
    }

    int steps_ = std::min(m_, n_);
    Overwritten QR_{m_, n_, size_.ld, count_, queue_};
    Matrices C_{m_, n_, size_.ld, count_, queue_};
    Matrices tau_{steps_, 1, steps_, count_, queue_};
    DeviceArray<int> info_{static_cast<std::size_t>(count_)};
};

/// The thin Q.
class UngqrProblem : public ProblemWithQ {
public:
    UngqrProblem(Size size, const Context& context) : ProblemWithQ(size, context) {
        tephra = [this] {
            tephra_zungqr_batched(m_, steps_, steps_, C_.pointers(), C_.ld, tau_.pointers(),
                                  info_.data(), count_, queue_);
        };
        bytes = C_.bytes(2.0 * steps_ / n_) + tau_.bytes();
        flops = flops_per_fma * 2 * factoring_fmas(m_, steps_) * count_;
    }

    void restore() override { copy_array(QR_.entries, C_.entries, queue_); }

private:
    [[nodiscard]] bool member_is_correct(Index b) const override {
        return multiplies_to(QR_.before(b), C_.member(b), QR_.member(b), step(n_));
    }

    void by_lapack(Index b) const override {
        const int lwork = lapack_block * steps_;
        lapackf77_zungqr(&m_, &steps_, &steps_, C_[b], &C_.ld, tau_[b], lapack_workspace(lwork),
                         &lwork, info_.data() + b);
    }
};

/// Q^H A, which is R.
class UnmqrProblem : public ProblemWithQ {
public:
    UnmqrProblem(Size size, const Context& context) : ProblemWithQ(size, context) {
        set_routine("magma_zunmqr_batched", magma_zunmqr_batched, MagmaLeft, MagmaConjTrans, m_, n_,
                    steps_, QR_.pointers(), QR_.ld, tau_.pointers(), C_.pointers(), C_.ld, nullptr,
                    &no_bytes_, info_.data(), count_);
        magma = nullptr;  // which wants a workspace
        bytes = C_.bytes(3) + tau_.bytes();
        flops = flops_per_fma * (2.0 * m_ - steps_) * steps_ * n_ * count_;
    }

    void restore() override { copy_array(QR_.original, C_.entries, queue_); }

private:
    [[nodiscard]] bool member_is_correct(Index b) const override {
        const Dense<Scalar> R = triangular(MagmaUpper, MagmaNonUnit, QR_.member(b));
        const Dense<Scalar> C = C_.member(b);
        const auto error =
            Dense<Scalar>::tabulate(m_, n_, [&](int i, int j) { return C(i, j) - R(i, j); });
        return in_roundoffs<Scalar>(one_norm(widen(error)), m_ * one_norm(widen(R))) < ratio_limit;
    }

    void by_lapack(Index b) const override {
        const int lwork = lapack_block * (n_ + lapack_block + 1);
        lapackf77_zunmqr("L", is_complex<Scalar> ? "C" : "T", &m_, &n_, &steps_, QR_[b], &QR_.ld,
                         tau_[b], C_[b], &C_.ld, lapack_workspace(lwork), &lwork, info_.data() + b);
    }

    std::int64_t no_bytes_ = 0;
};

/// The thin Q and R.
class GeqrfFused : public IntoProblem {
public:
    GeqrfFused(Size size, const Context& context) : IntoProblem(size, context, false) {
        tephra = [this] {
            tephra_zgeqrf_batched_fused(m_, n_, steps_, A_.first(), A_.layout(), X_.first(),
                                        X_.layout(), R_.first(), R_.layout(), count_, queue_);
        };
        bytes += R_.stored.bytes();
        flops = flops_per_fma * 2 * (factoring_fmas(m_, n_) + factoring_fmas(m_, steps_)) * count_;
    }

private:
    [[nodiscard]] bool member_is_correct(Index b) const override {
        return multiplies_to(A_.member(b), X_.member(b), R_.member(b), step(n_));
    }

    int steps_ = std::min(m_, n_);
    LaidOutMatrices R_{steps_, n_, size_, queue_};
};

const Registration ungqr_rows(qr_rows<UngqrProblem>("ungqr_batched",
                                                    {&unmqr::variant, &unmqr::narrow,
                                                     &host_qr::unmqr_variant}));
const Registration unmqr_rows(qr_rows<UnmqrProblem>("unmqr_batched",
                                                    {&unmqr::variant, &unmqr::narrow,
                                                     &host_qr::unmqr_variant}));

const Registration fused_rows([] {
    Benchmark rows = qr_rows<GeqrfFused>("geqrf_fused", {});
    rows.takes_layouts = true;
    return rows;
}());

}  // namespace
}  // namespace tephra::z::timed
