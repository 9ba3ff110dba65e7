// Eigenvalues of Hermitian matrices.

#include "generated/heev.hpp"
#include "generated/heev_lanes.hpp"

//% include "common/batch_problem.hpp"
//% include "common/lapack_workspace.hpp"
//% include "common/spectral_problem.hpp"

namespace tephra::z::timed {
namespace {

int lapack_heev(Driver driver, bool with_vectors, magma_uplo_t uplo, int n, Scalar* A, int ld,
                Real* values) {
    const char* const job = with_vectors ? "V" : "N";
    const char* const triangle = uplo == MagmaLower ? "L" : "U";
    const int lwork = (2 * n + lapack_block + 6) * n + 1;
    const int liwork = 5 * n + 3;
    int info = 0;
    if (driver == Driver::qr_iteration) {
        lapackf77_zheev(job, triangle, &n, A, &ld, values, lapack_workspace(lwork), &lwork,
                        //% if complex
                        lapack_workspace<Real>(lwork),
                        //% endif
                        &info);
    } else {
        lapackf77_zheevd(job, triangle, &n, A, &ld, values, lapack_workspace(lwork), &lwork,
                         //% if complex
                         lapack_workspace<Real>(lwork), &lwork,
                         //% endif
                         lapack_workspace<int>(liwork), &liwork, &info);
    }
    return info;
}

class HeevProblem : public SpectralProblem {
public:
    HeevProblem(Size size, const Context& context, bool with_vectors = true)
        : SpectralProblem(size, context, with_vectors) {
        if (is_complex<Scalar>) make_diagonals_real();
        tephra = [this] {
            tephra_zheev_batched(job_, size_.uplo, n_, A_.pointers(), A_.ld, value_pointers_.data(),
                                 info_.data(), count_, queue_);
        };
        set_strided(tephra_zheev_batched_strided, job_, size_.uplo, n_, A_[0], A_.ld, A_.stride(),
                    values_at(0), Index{n_}, info_.data(), count_);
        if (backend_is("cuda")) {
#ifdef MAGMA_HAVE_CUDA
            vendor = [this] { n_ <= largest_jacobi ? by_heevj() : by_xsyev(); };
#endif
        } else {
            vendor = [this] { loop_over(Driver::qr_iteration); };
            other_vendor = [this] { loop_over(Driver::divide_and_conquer); };
        }

        // The reduction to tridiagonal form, and the product with its reflectors.
        bytes += A_.bytes(with_vectors ? 1.5 : 0.5);
        flops = flops_per_fma * (with_vectors ? 5.0 : 2.0) / 3 * n_ * n_ * n_ * count_;
    }

private:
    /// LAPACK ignores their imaginary parts, but cuSOLVER does not promise to.
    void make_diagonals_real() const {
        const DeviceArray<Real> zeros(std::vector<Real>(count_), queue_);
        for (Index k = 0; k < n_; ++k) {
            Real* const first = reinterpret_cast<Real*>(A_.original.data() + k * (A_.ld + 1));
            magma_copyvector(count_, sizeof(Real), zeros.data(), 1, first + 1,
                             static_cast<int>(2 * A_.stride()), queue_);
        }
    }

    [[nodiscard]] bool member_is_correct(Index b) const override {
        const Dense<Scalar> stored = A_.before(b);
        auto A = Dense<Scalar>::tabulate(n_, n_, [&](int i, int j) {
            return (i > j) == (size_.uplo == MagmaLower) ? stored(i, j) : conj(stored(j, i));
        });
        if (with_vectors_) {
            const Dense<Scalar> Z = A_.member(b);
            const std::vector<Real> values = values_of(b);
            return std::ranges::is_sorted(values) && decomposes(A, Z, values, Z, step(n_));
        }
        std::vector<Real> expected(n_);
        return lapack_heev(Driver::qr_iteration, false, MagmaLower, n_, A.entries.data(), n_,
                           expected.data()) == 0 &&
               values_are_near(b, expected);
    }

    void loop_over(Driver driver) const {
        loop_over_lapack(count_, [&](Index b) {
            info_.data()[b] =
                lapack_heev(driver, with_vectors_, size_.uplo, n_, A_[b], A_.ld, values_at(b));
        });
    }

#ifdef MAGMA_HAVE_CUDA
    [[nodiscard]] cublasFillMode_t triangle() const {
        return size_.uplo == MagmaLower ? CUBLAS_FILL_MODE_LOWER : CUBLAS_FILL_MODE_UPPER;
    }

    void by_heevj() {
        static auto* const options = made_by(cusolverDnCreateSyevjInfo);
        int entries = 0;
        cusolverDnZheevjBatched_bufferSize(cusolver_handle(), cusolver_job(), triangle(), n_, A_[0],
                                           A_.ld, values_at(0), &entries, options, count_);
        cusolverDnZheevjBatched(cusolver_handle(), cusolver_job(), triangle(), n_, A_[0], A_.ld,
                                values_at(0), peer_workspace<Scalar>(entries), entries,
                                info_.data(), options, count_);
    }

    /// In parts, since it refuses a batch much above 32,000.
    void by_xsyev() {
        static auto* const options = made_by(cusolverDnCreateParams);
        constexpr cudaDataType real_type = sizeof(Real) == sizeof(float) ? CUDA_R_32F : CUDA_R_64F;
        const int part = std::min(count_, 1 << 14);
        std::size_t on_device = 0;
        std::size_t on_host = 0;
        cusolverDnXsyevBatched_bufferSize(cusolver_handle(), options, cusolver_job(), triangle(),
                                          n_, CUDA_C_64F, A_[0], A_.ld, real_type, values_at(0),
                                          CUDA_C_64F, &on_device, &on_host, part);
        for (int b = 0; b < count_; b += part) {
            cusolverDnXsyevBatched(cusolver_handle(), options, cusolver_job(), triangle(), n_,
                                   CUDA_C_64F, A_[b], A_.ld, real_type, values_at(b), CUDA_C_64F,
                                   peer_workspace<char>(on_device), on_device,
                                   lapack_workspace<char>(on_host), on_host, info_.data() + b,
                                   std::min(part, count_ - b));
        }
    }
#endif
};

struct EigenvaluesProblem : HeevProblem {
    EigenvaluesProblem(Size size, const Context& context) : HeevProblem(size, context, false) {}
};

template <class Rows>
Benchmark hermitian_rows(const char* routine) {
    Benchmark rows = spectral_rows<Rows>(routine, {&heev::variant, &heev::entries, &heev::handover,
                                                   &heev::leaf, &host_spectra::heev_variant});
    rows.hermitian = true;
    return rows;
}

const Registration heev_rows(hermitian_rows<HeevProblem>("heev_batched"));
const Registration eigenvalue_rows(hermitian_rows<EigenvaluesProblem>("heev_values"));

}  // namespace
}  // namespace tephra::z::timed
