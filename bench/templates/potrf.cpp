// The rows of Cholesky for one large matrix.

//% unit "potrf/batched.cpp"
//% unit "potrf/into.cpp"
//% unit "potrf/mixed.cpp"

//% output interface
#include <optional>

#include "bench/common.hpp"

namespace tephra::z::timed {

/// cuSOLVER's or LAPACK's routines, with their workspace made outside the timing.
class VendorCholesky {
public:
    VendorCholesky(bench::Size size, Scalar* A);

    void factor();
    void solve(Scalar* B);
    [[nodiscard]] int info(magma_queue_t queue) const;

private:
    bench::Size size_;
    Scalar* A_;
    int host_info_ = -1;
    test::DeviceArray<int> device_info_{2};
    std::optional<test::DeviceArray<char>> device_work_;
    std::vector<char> host_work_;
};

}  // namespace tephra::z::timed

//% output host
#include "bench/cusolver.hpp"
#include "bench/potrf.hpp"
#include "generated/potrf.hpp"
#include "magma_lapack.h"
#include "test/support/residuals.hpp"
//% if precision == "s"
#include "generated/potrf_half.hpp"
//% endif

namespace tephra::z::timed {

using namespace bench;
using namespace test;

VendorCholesky::VendorCholesky(Size size, Scalar* A) : size_(size), A_(A) {
#ifdef MAGMA_HAVE_CUDA
    if (!backend_is("cuda")) return;
    std::size_t device_bytes = 0;
    std::size_t host_bytes = 0;
    cusolverDnXpotrf_bufferSize(cusolver_handle(), nullptr, cublas_uplo_const(size.uplo), size.rows,
                                CUDA_C_64F, A, size.ld, CUDA_C_64F, &device_bytes, &host_bytes);
    device_work_.emplace(device_bytes);
    host_work_.resize(host_bytes);
#endif
}

void VendorCholesky::factor() {
#ifdef MAGMA_HAVE_CUDA
    if (device_work_) {
        cusolverDnXpotrf(cusolver_handle(), nullptr, cublas_uplo_const(size_.uplo), size_.rows,
                         CUDA_C_64F, A_, size_.ld, CUDA_C_64F, device_work_->data(),
                         device_work_->size(), host_work_.data(), host_work_.size(),
                         device_info_.data());
        return;
    }
#endif
    lapackf77_zpotrf(lapack_uplo_const(size_.uplo), &size_.rows, A_, &size_.ld, &host_info_);
}

void VendorCholesky::solve(Scalar* B) {
#ifdef MAGMA_HAVE_CUDA
    if (device_work_) {
        cusolverDnXpotrs(cusolver_handle(), nullptr, cublas_uplo_const(size_.uplo), size_.rows,
                         size_.nrhs, CUDA_C_64F, A_, size_.ld, CUDA_C_64F, B, size_.rows,
                         device_info_.data() + 1);
        return;
    }
#endif
    int info = 0;
    lapackf77_zpotrs(lapack_uplo_const(size_.uplo), &size_.rows, &size_.nrhs, A_, &size_.ld, B,
                     &size_.rows, &info);
}

int VendorCholesky::info(magma_queue_t queue) const {
    return device_work_ ? device_info_.download(0, 1, queue)[0] : host_info_;
}

namespace {

struct Way {
    const char* symbol = nullptr;
    decltype(&magma_zpotrf_native) routine = nullptr;
    long double roundoff = 0;  ///< of its products, if that is not the precision's
};

class CholeskyProblem : public Problem {
public:
    CholeskyProblem(Size size, const Context& context, Way way)
        : size_(size), way_(way), queue_(context.queue) {
        // Several times the norm of the rest, and small enough that a missed update shows.
        const std::vector diagonal(n_, make_scalar<Scalar>(8 * std::sqrt(static_cast<Real>(n_))));
        fill_random(original_, queue_);
        magma_zsetvector(n_, diagonal.data(), 1, original_.data(), size.ld + 1, queue_);

        const auto by = [this](decltype(way.routine) routine) -> std::function<void()> {
            if (routine == nullptr) return nullptr;
            return [=, this] { routine(size_.uplo, n_, A_.data(), size_.ld, &info_); };
        };
        tephra = by(way.routine);
        if (context.magma && tephra) magma = by(context.magma->twin(way.symbol, way.routine));
        vendor = [this] {
            vendor_.factor();
            by_vendor_ = true;
        };
        bytes = 1.0 * sizeof(Scalar) * n_ * n_;
        flops = flops_per_fma * factoring_fmas(n_, n_) / 2;
    }

    void restore() override {
        info_ = -1;
        by_vendor_ = false;
        copy_array(original_, A_, queue_);
    }

    /// At the entries where a few rows cross, against the size of the terms that make each up.
    bool correct() override {
        if ((by_vendor_ ? vendor_.info(queue_) : info_) != 0) return false;
        const long double tolerance =
            way_.roundoff + ratio_limit * std::sqrt(n_) * std::numeric_limits<Real>::epsilon() / 2;
        bool within = true;
        for_each_crossing(
            16, [&](const Crossing& at) { within &= at.residual <= tolerance * at.terms; });
        return within;
    }

protected:
    struct Crossing {
        long double residual;
        long double terms;     ///< the sum of their sizes
        long double diagonal;  ///< sqrt(A(i, i) A(j, j))
    };

    template <class Visit>
    void for_each_crossing(int samples, Visit visit) const {
        std::vector<std::vector<Wide>> rows;
        std::vector<long double> diagonal;
        for (int i = (n_ - 1) % (n_ / samples + 1); i < n_; i += n_ / samples + 1) {
            const std::vector<Wide> a = row_of(original_, i);
            const std::vector<Wide> own = rows.emplace_back(row_of(A_, i));
            diagonal.push_back(a.back().real());
            for (std::size_t r = 0; r < rows.size(); ++r) {
                const std::vector<Wide>& other = rows[r];
                Wide residual = a[other.size() - 1];
                long double terms = 0;
                for (std::size_t k = 0; k < other.size(); ++k) {
                    const Wide term = own[k] * std::conj(other[k]);
                    residual -= term;
                    terms += std::sqrt(std::norm(term));
                }
                visit(
                    Crossing{std::abs(residual), terms, std::sqrt(diagonal[r] * diagonal.back())});
            }
        }
    }

    /// Of the lower triangle, or of the transpose of the upper.
    [[nodiscard]] std::vector<Wide> row_of(const DeviceArray<Scalar>& array, int i) const {
        const int ld = size_.ld;
        return widen(size_.uplo == MagmaLower
                         ? download(array, i, 1, i + 1, ld, queue_)
                         : download(array, Index{i} * ld, i + 1, 1, ld, queue_))
            .entries;
    }

    Size size_;
    int n_ = size_.rows;
    Way way_;
    magma_queue_t queue_;
    DeviceArray<Scalar> A_{static_cast<std::size_t>(size_.ld) * n_};
    DeviceArray<Scalar> original_{A_.size()};
    VendorCholesky vendor_{size_, A_.data()};
    int info_ = -1;
    bool by_vendor_ = false;
};

Benchmark rows_of(const char* routine, Way way, std::vector<Size> sizes,
                  std::vector<tuning::Parameter*> parameters) {
    return {.routine = routine,
            .precision = precision,
            .sizes = std::move(sizes),
            .make =
                [way](Size size, const Context& context) {
                    return std::make_unique<CholeskyProblem>(size, context, way);
                },
            .gemm_flops_per_second = gemm_flops_per_second,
            .parameters = std::move(parameters),
            .members = Members::one,
            .hermitian = true};
}

std::vector<Size> both_triangles() {
    std::vector<Size> sizes;
    for (int n = 512; n <= 32'768; n *= 2) sizes.push_back({n});
    for (const int n : {4096, 16'384}) sizes.push_back({.rows = n, .uplo = MagmaUpper});
    return sizes;
}

const Registration native_rows(
    rows_of("potrf_native", {"magma_zpotrf_native", magma_zpotrf_native}, both_triangles(),
            {&potrf::stride, &potrf::leaf, &potrf::square, &potrf::triangle}));
const Registration gpu_rows(rows_of("potrf_gpu", {"magma_zpotrf_gpu", magma_zpotrf_gpu},
                                    {{4096}, {16'384}}, {&potrf::mode}));
//% if precision == "s"
const Registration half_rows(rows_of("shpotrf_native",
                                     {"magma_shpotrf_native", magma_shpotrf_native, 0x1p-10L},
                                     {{8192}, {16'384}, {32'768}},
                                     {&shpotrf::stride, &shpotrf::leaf}));
//% endif

}  // namespace
}  // namespace tephra::z::timed

//% include "potrf/devices.hpp"
//% if precision in ["s", "c"]
//% include "potrf/split.hpp"
//% endif
