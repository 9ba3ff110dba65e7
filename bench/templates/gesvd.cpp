// The singular value decomposition.

#include <limits>

#include "generated/gesvd.hpp"
#include "generated/gesvd_lanes.hpp"

//% include "common/batch_problem.hpp"
//% include "common/lapack_workspace.hpp"
//% include "common/spectral_problem.hpp"

namespace tephra::z::timed {
namespace {

/// The thin vectors are found unless U is null. They have tight columns.
int lapack_gesvd(Driver driver, int m, int n, Scalar* A, int ld, Real* values, Scalar* U,
                 Scalar* VH) {
    const char* const job = U != nullptr ? "S" : "N";
    const int k = std::min(m, n);
    const int lwork = (5 * k + 2 * std::max(m, n) + 7) * k + lapack_block * (m + n);
    int info = 0;
    if (driver == Driver::qr_iteration) {
        lapackf77_zgesvd(job, job, &m, &n, A, &ld, values, U, &m, VH, &k, lapack_workspace(lwork),
                         &lwork,
                         //% if complex
                         lapack_workspace<Real>(lwork),
                         //% endif
                         &info);
    } else {
        lapackf77_zgesdd(job, &m, &n, A, &ld, values, U, &m, VH, &k, lapack_workspace(lwork),
                         &lwork,
                         //% if complex
                         lapack_workspace<Real>(lwork),
                         //% endif
                         lapack_workspace<int>(Index{8} * k), &info);
    }
    return info;
}

class GesvjProblem : public SpectralProblem {
public:
    GesvjProblem(Size size, const Context& context, bool with_vectors = true)
        : SpectralProblem(size, context, with_vectors) {
        set_routine("magma_zgesvj_batched", magma_zgesvj_batched, job_, job_, m_, n_, A_.pointers(),
                    A_.ld, value_pointers_.data(), U_.pointers(), U_.ld, V_.pointers(), V_.ld,
                    info_.data(), count_);
        const auto stride = [](const Matrices& X) { return static_cast<int>(X.stride()); };
        set_strided(magma_zgesvj_batched_strided, job_, job_, m_, n_, A_[0], A_.ld, stride(A_),
                    values_at(0), k_, U_[0], U_.ld, stride(U_), V_[0], V_.ld, stride(V_),
                    info_.data(), count_);
        if (backend_is("cuda")) {
#ifdef MAGMA_HAVE_CUDA
            if (has_gesvdj_) vendor = [this] { by_gesvdj(); };
#endif
        } else {
            vendor = [this] { loop_over(Driver::qr_iteration); };
            other_vendor = [this] { loop_over(Driver::divide_and_conquer); };
        }

        // The reduction to bidiagonal form, and about as much for the products with its reflectors.
        const double vectors = with_vectors ? 1.0 * (m_ + n_) * k_ : 0;
        bytes += A_.bytes(1 + vectors / m_ / n_);
        flops = flops_per_fma * (with_vectors ? 8 : 4) * factoring_fmas(m_, n_) * count_;
    }

    void restore() override {
        SpectralProblem::restore();
        for (const Matrices* X : {&U_, &V_})
            magma_memset_async((*X)[0], -1, X->entries.size() * sizeof(Scalar), queue_);
        v_is_adjoint_ = false;
    }

private:
    [[nodiscard]] bool member_is_correct(Index b) const override {
        Dense<Scalar> A = A_.before(b);
        if (with_vectors_) {
            const std::vector<Real> values = values_of(b);
            const Dense<Scalar> U = download(U_.entries, b * U_.stride(), m_, k_, m_, queue_);
            return std::ranges::is_sorted(values, std::greater()) && values.back() >= 0 &&
                   decomposes(A, U, values, right_vectors(b), step(k_));
        }
        std::vector<Real> expected(k_);
        return lapack_gesvd(Driver::qr_iteration, m_, n_, A.entries.data(), m_, expected.data(),
                            nullptr, nullptr) == 0 &&
               values_are_near(b, expected);
    }

    [[nodiscard]] Dense<Scalar> right_vectors(Index b) const {
        if (!v_is_adjoint_) return download(V_.entries, b * V_.stride(), n_, k_, n_, queue_);
        const Dense<Scalar> VH = download(V_.entries, b * V_.stride(), k_, n_, k_, queue_);
        return Dense<Scalar>::tabulate(n_, k_, [&](int i, int j) { return conj(VH(j, i)); });
    }

    void loop_over(Driver driver) {
        v_is_adjoint_ = true;
        loop_over_lapack(count_, [&](Index b) {
            info_.data()[b] = lapack_gesvd(driver, m_, n_, A_[b], A_.ld, values_at(b),
                                           with_vectors_ ? U_[b] : nullptr, V_[b]);
        });
    }

#ifdef MAGMA_HAVE_CUDA
    void by_gesvdj() {
        static auto* const options = made_by(cusolverDnCreateGesvdjInfo);
        int entries = 0;
        cusolverDnZgesvdjBatched_bufferSize(cusolver_handle(), cusolver_job(), m_, n_, A_[0], A_.ld,
                                            values_at(0), U_[0], U_.ld, V_[0], V_.ld, &entries,
                                            options, count_);
        cusolverDnZgesvdjBatched(
            cusolver_handle(), cusolver_job(), m_, n_, A_[0], A_.ld, values_at(0), U_[0], U_.ld,
            V_[0], V_.ld, peer_workspace<Scalar>(entries), entries, info_.data(), options, count_);
    }
#endif

    /// That routine writes whole bases.
    bool has_gesvdj_ = backend_is("cuda") && std::max(m_, n_) <= largest_jacobi;
    Matrices U_{m_, has_gesvdj_ ? m_ : k_, m_, count_, queue_};
    Matrices V_{n_, has_gesvdj_ ? n_ : k_, n_, count_, queue_};
    bool v_is_adjoint_ = false;  ///< as LAPACK leaves it
};

struct SingularValuesProblem : GesvjProblem {
    SingularValuesProblem(Size size, const Context& context) : GesvjProblem(size, context, false) {}
};

/// The singular values fall geometrically from 1 to eps, between random vectors.
class GradedProblem : public GesvjProblem {
public:
    GradedProblem(Size size, const Context& context) : GesvjProblem(size, context) {
        const int few = std::min(std::clamp(1024 / std::max(m_, n_), 1, 61), count_);
        for (Index b = 0; b < few; ++b) {
            magma_zsetmatrix(m_, n_, graded().entries.data(), m_,
                             A_.original.data() + b * A_.stride(), A_.ld, queue_);
        }
        repeat_start(A_.original, few * A_.stride(), queue_);
    }

private:
    Dense<Scalar> orthonormal(int rows) {
        auto Q = Dense<Scalar>::random(rows, k_, random_);
        std::vector<Scalar> tau(k_);
        const int lwork = lapack_block * k_;
        Scalar* const work = lapack_workspace(lwork);
        int info = 0;
        lapackf77_zgeqrf(&rows, &k_, Q.entries.data(), &rows, tau.data(), work, &lwork, &info);
        lapackf77_zungqr(&rows, &k_, &k_, Q.entries.data(), &rows, tau.data(), work, &lwork, &info);
        return Q;
    }

    Dense<Scalar> graded() {
        Dense<Scalar> US = orthonormal(m_);
        const Dense<Scalar> V = orthonormal(n_);
        for (int j = 1; j < k_; ++j) {
            const auto value = static_cast<Real>(
                std::pow(double{std::numeric_limits<Real>::epsilon()}, j / (k_ - 1.0)));
            for (int i = 0; i < m_; ++i) US(i, j) = US(i, j) * value;
        }
        const Scalar one = MAGMA_Z_ONE;
        const Scalar zero = MAGMA_Z_ZERO;
        Dense<Scalar> A(m_, n_);
        blasf77_zgemm("N", "C", &m_, &n_, &k_, &one, US.entries.data(), &m_, V.entries.data(), &n_,
                      &zero, A.entries.data(), &m_);
        return A;
    }

    Random random_{1};
};

template <class Rows>
Benchmark svd_rows(const char* routine) {
    Benchmark rows =
        spectral_rows<Rows>(routine, {&gesvd::variant, &gesvd::entries, &gesvd::handover,
                                      &gesvd::leaf, &host_spectra::gesvd_variant});
    rows.sizes.insert(rows.sizes.end(), {{16, 4}, {64, 16}, {16, 64}, {256, 32}, {1024, 64}});
    return rows;
}

const Registration gesvj_rows(svd_rows<GesvjProblem>("gesvj_batched"));
const Registration singular_value_rows(svd_rows<SingularValuesProblem>("gesvj_values"));
const Registration graded_rows(svd_rows<GradedProblem>("gesvj_graded"));

}  // namespace
}  // namespace tephra::z::timed
