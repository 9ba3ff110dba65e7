// Least squares.

#include "generated/geqrf_gels.hpp"
#include "generated/geqrf_lanes.hpp"

//% include "common/batch_problem.hpp"
//% include "common/into_problem.hpp"
//% include "common/lapack_workspace.hpp"
//% include "geqrf/sizes.hpp"

namespace tephra::z::timed {
namespace {

/// Whether the last column's residual is orthogonal to A's columns, much as LAPACK's qrt17 asks. B
/// and X may have rows to spare.
bool has_least_residual(const Dense<Scalar>& A, const Dense<Scalar>& B, const Dense<Scalar>& X) {
    const Dense<Wide> a = widen(A);
    const int last = B.cols - 1;
    auto residual =
        Dense<Wide>::tabulate(A.rows, 1, [&](int i, int) { return widen_scalar(B(i, last)); });
    const auto x =
        Dense<Wide>::tabulate(A.cols, 1, [&](int j, int) { return widen_scalar(X(j, last)); });
    const long double size = one_norm(residual) + one_norm(a) * one_norm(x);
    for (int j = 0; j < A.cols; ++j) {
        for (int i = 0; i < A.rows; ++i) residual(i, 0) -= a(i, j) * x(j, 0);
    }
    Dense<Wide> gradient(A.cols, 1);
    for (int j = 0; j < A.cols; ++j) {
        for (int i = 0; i < A.rows; ++i) gradient(j, 0) += std::conj(a(i, j)) * residual(i, 0);
    }
    return in_roundoffs<Scalar>(one_norm(gradient), one_norm(a) * size) < ratio_limit;
}

class GelsProblem : public BatchProblem {
public:
    GelsProblem(Size size, const Context& context) : BatchProblem(size, context) {
        if (m_ < n_) leave_out_cublas();
        tephra = [this] {
            tephra_zgels_batched(MagmaNoTrans, m_, n_, B_.cols, A_.pointers(), A_.ld, B_.pointers(),
                                 B_.ld, info_.data(), count_, queue_);
        };
        bytes = A_.bytes(2) + B_.bytes(2);
        flops = flops_per_fma * 2 * (factoring_fmas(m_, n_) + 1.0 * m_ * n_ * B_.cols) * count_;
    }

    void restore() override {
        A_.restore();
        B_.restore();
    }

private:
    [[nodiscard]] bool member_is_correct(Index b) const override {
        return has_least_residual(A_.before(b), B_.before(b), B_.member(b));
    }

    void by_lapack(Index b) const override {
        const int lwork = (lapack_block + 1) * std::max({m_, n_, B_.cols});
        lapackf77_zgels("N", &m_, &n_, &B_.cols, A_[b], &A_.ld, B_[b], &B_.ld,
                        lapack_workspace(lwork), &lwork, info_.data() + b);
    }

#ifdef MAGMA_HAVE_CUDA
    void by_cublas(cublasHandle_t handle) const override {
        int bad_argument = 0;
        cublasZgelsBatched(handle, CUBLAS_OP_N, m_, n_, B_.cols, A_.pointers(), A_.ld,
                           B_.pointers(), B_.ld, &bad_argument, info_.data(), count_);
    }
#endif

    Overwritten A_{m_, n_, size_.ld, count_, queue_};
    Overwritten B_{std::max(m_, n_), size_.nrhs, ld_for(std::max(m_, n_)), count_, queue_};
    DeviceArray<int> info_{static_cast<std::size_t>(count_)};
};

/// If it is Deficient, each matrix's last stored column or row is a copy of its first.
template <bool Deficient>
class GelsyProblem : public IntoProblem {
public:
    GelsyProblem(Size size, const Context& context) : IntoProblem(size, context, true) {
        if (const Matrices& A = A_.stored; Deficient) {
            magma_zcopymatrix(A.rows, count_, A[0], static_cast<int>(A.stride()),
                              A[0] + A.stride() - A.ld, static_cast<int>(A.stride()), queue_);
        }
        tephra = [this] {
            tephra_zgelsy_batched_fused(m_, n_, size_.nrhs, A_.first(), A_.layout(), B_.first(),
                                        B_.layout(), solutions_.first(), solutions_.layout(), -1,
                                        ranks_.data(), info_.data(), count_, queue_);
        };
        bytes = A_.stored.bytes() + B_.stored.bytes() + solutions_.stored.bytes();
        flops = flops_per_fma * 2 * (factoring_fmas(m_, n_) + 1.0 * m_ * n_ * size.nrhs) * count_;
    }

    void restore() override {
        magma_memset_async(solutions_.first(), -1,
                           solutions_.stored.entries.size() * sizeof(Scalar), queue_);
    }

private:
    [[nodiscard]] bool member_is_correct(Index b) const override {
        return has_least_residual(A_.member(b), B_.member(b), solutions_.member(b));
    }

    LaidOutMatrices solutions_{n_, size_.nrhs, size_, queue_};
    DeviceArray<int> ranks_{info_.size()};
};

template <class Rows>
Benchmark solving_rows(const char* routine, bool takes_layouts) {
    Benchmark rows = qr_rows<Rows>(
        routine, {&host_qr::gels_variant, &gels::variant, &gels::entries, &gels::inverse});
    rows.solves = rows.takes_rectangles = true;
    rows.takes_layouts = takes_layouts;
    return rows;
}

const Registration gels_rows(solving_rows<GelsProblem>("gels_batched", false));
const Registration gelsy_rows(solving_rows<GelsyProblem<false>>("gelsy_fused", true));
const Registration deficient_rows(solving_rows<GelsyProblem<true>>("gelsy_deficient", true));

}  // namespace
}  // namespace tephra::z::timed
