// Iterative refinement: solve for the residual with the low-precision factor, correct, and repeat.

#include <algorithm>
#include <limits>
#include <optional>
#include <vector>

#include "generated/blas_vendor.hpp"
#include "generated/potrf_solve.hpp"
#include "runtime/api/copy.hpp"
#include "runtime/core/entrywise.hpp"
#include "runtime/core/scratch.hpp"

namespace tephra::zc::posv {
namespace {

/// What `iter` says when refinement gives no answer. The numbers are LAPACK's.
constexpr int no_room = -1;
constexpr int overflow = -2;
constexpr int factor_failed = -3;
constexpr int most_steps = 30;
constexpr int no_convergence = -most_steps - 1;

struct System {
    Oriented<Scalar> A;
    Matrix<Scalar> B;
    Matrix<Scalar> X;
    int n;
    int nrhs;
};

/// The larger, or NaN if either is.
Real worse(Real a, Real b) {
    return std::isnan(b) || b > a ? b : a;
}

/// In unit roundoffs. A solve in full precision gets to about 1, and the steps aim for that. If
/// they stall short of it, they must be within LAPACK's limit for mixed solvers, and within the
/// contract's 30 by a margin for our rougher norms.
Real tolerable_error(int n) {
    return std::min<Real>(std::sqrt(n), 15);
}

class Refinement {
public:
    /// There is room for n x nrhs residuals, and for A and those in low precision.
    Refinement(const System& system, Scalar* residuals, LowScalar* low, const Queue& queue)
        : system_(system),
          R_{residuals, system.n},
          L_{{low, system.n}, system.A.transposed},
          corrections_(L_.stored.from(0, system.n)),
          queue_(queue),
          norms_(2 * Index{system.nrhs} + 1, queue) {}

    /// `factor` factors the copy of A and returns its info. Returns iter, and leaves A and B alone.
    template <class Factor>
    [[nodiscard]] int run(Factor factor) const {
        const auto& [A, B, X, n, nrhs] = system_;
        entrywise(Entries::lower_triangle(n, A.transposed), DemoteMatrix{L_, A}, queue_);
        const Real norm = norm_of_copy();
        if (std::isinf(norm)) return overflow;
        if (factor(L_) != 0) return factor_failed;
        if (nrhs == 0) return 0;

        std::optional<BlockInverses> inverses;
        if (const int order = inverse.number(queue_.device, n); order > 0)
            inverses.emplace(L_, n, nrhs, order, queue_);
        copy_block(R_, B, n, nrhs, queue_);
        measure(R_, norms_.data());
        Real previous = std::numeric_limits<Real>::infinity();
        for (int step = 0;; ++step) {
            correct(inverses, {norms_.data(), std::ilogb(norm) / 2}, step == 0);
            const Real error = backward_error(norm);
            if (error <= 1) return step;

            if (step == most_steps || !(error < previous / 2))
                return error <= tolerable_error(n) ? step : no_convergence;
            previous = error;
        }
    }

private:
    /// The largest sum of a row.
    [[nodiscard]] Real norm_of_copy() const {
        const int n = system_.n;
        std::vector<Real> sums(n);
        const auto by_kernel = [&] {
            const Scratch<Real> on_device(n, queue_);
            kernels::row_sums(L_, n, on_device.data(), queue_);
            fetch(sums.data(), on_device.data(), n, queue_);
        };
        const auto add = [&](Index i, Index j) {
            sums[i] += size_of_entry(L_, i, j);
            if (i != j) sums[j] += size_of_entry(L_, i, j);
        };
        run_step(by_kernel,
                 [&] { entrywise_on_host(Entries::lower_triangle(n, L_.transposed), add); });
        Real norm = 0;
        for (const Real sum : sums) norm = worse(norm, sum);
        return norm;
    }

    void measure(Matrix<Scalar> columns, Norms* norms) const {
        const auto on_host = [&] {
            std::fill_n(norms, system_.nrhs, Norms{});
            entrywise_on_host({system_.n, system_.nrhs}, [&](Index i, Index j) {
                norms[j].include({abs1(columns(i, j)), abs1(columns(i, j))});
            });
        };
        run_step([&] { kernels::column_norms(columns, system_.n, system_.nrhs, norms, queue_); },
                 on_host);
    }

    /// X += A^-1 R, roughly, and then R = B - A X.
    void correct(const std::optional<BlockInverses>& inverses, Shifts shifts, bool first) const {
        const auto& [A, B, X, n, nrhs] = system_;
        entrywise({n, nrhs}, DemoteResidual{corrections_, R_, shifts}, queue_);
        if (inverses) {
            inverses->solve(corrections_);
        } else {
            c::potrf::solve(L_, n, corrections_, nrhs, queue_);
        }
        entrywise({n, nrhs}, Correct{X, corrections_, shifts, first}, queue_);
        copy_block(R_, B, n, nrhs, queue_);
        z::blas::subtract_hermitian(uplo_of(A), n, nrhs, A.stored, X, R_, queue_);
    }

    /// The worst column's |r| / (|A| |x|) in unit roundoffs, by the worse of two norms.
    [[nodiscard]] Real backward_error(Real norm) const {
        const int nrhs = system_.nrhs;
        measure(R_, norms_.data());
        measure(system_.X, norms_.data() + nrhs);
        std::vector<Norms> norms(2 * static_cast<std::size_t>(nrhs));
        fetch(norms.data(), norms_.data(), 2 * nrhs, queue_);

        Real error = 0;
        for (int j = 0; j < nrhs; ++j) {
            const Norms r = norms[j];
            const Norms x = norms[nrhs + j];
            if (r.sum != 0) error = worse(error, worse(r.largest / x.largest, r.sum / x.sum));
        }
        return error / norm / (std::numeric_limits<Real>::epsilon() / 2);
    }

    const System& system_;
    Matrix<Scalar> R_;
    Oriented<LowScalar> L_;
    Matrix<LowScalar> corrections_;
    const Queue& queue_;
    Scratch<Norms> norms_;  ///< of R's columns, and then of X's
};

/// `attempt` returns iter, and leaves A and B alone. Returns LAPACK's info.
template <class Attempt>
int solve_or_fall_back(const System& system, Attempt attempt, magma_mode_t mode, int& iter,
                       const Queue& queue) {
    const auto& [A, B, X, n, nrhs] = system;
    z::blas::prepare(queue);
    int outcome = no_room;
    try {
        outcome = attempt();
    } catch (const Error& error) {
        if (error.code() != MAGMA_ERR_DEVICE_ALLOC) throw;
    }
    iter = outcome;
    if (iter >= 0) return 0;

    const int info = z::potrf::factor({A, n, mode}, queue);
    if (info != 0) return info;
    copy_block(X, B, n, nrhs, queue);
    z::potrf::solve(A, n, X, nrhs, queue);
    backend().synchronize(queue.stream);
    return 0;
}

}  // namespace
}  // namespace tephra::zc::posv
