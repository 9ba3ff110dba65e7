// The rows of LU for one large matrix.

#include <numeric>

#include "bench/common.hpp"
#include "bench/cusolver.hpp"
#include "generated/getrf.hpp"
#include "magma_lapack.h"
#include "test/support/residuals.hpp"

namespace tephra::z::timed {
namespace {

using namespace bench;
using namespace test;

class SingleProblem : public Problem {
public:
    SingleProblem(Size size, const Context& context, bool pivoting)
        : m_(size.rows), n_(size.cols), ld_(size.ld), pivoting_(pivoting), queue_(context.queue) {
        fill_random(original_, queue_);
        if (!pivoting_) make_dominant(original_, size, queue_);

        const auto by = [this](decltype(&magma_zgetrf_native) with,
                               decltype(&magma_zgetrf_nopiv_gpu) without) -> std::function<void()> {
            if (pivoting_ ? with == nullptr : without == nullptr) return nullptr;
            return [=, this] {
                pivoting_ ? with(m_, n_, A_.data(), ld_, pivots_.data(), &info_)
                          : without(m_, n_, A_.data(), ld_, &info_);
            };
        };
        tephra = by(magma_zgetrf_native, magma_zgetrf_nopiv_gpu);
        if (const MagmaPeer* peer = context.magma.get()) {
            magma = by(peer->twin("magma_zgetrf_native", magma_zgetrf_native),
                       peer->twin("magma_zgetrf_nopiv_gpu", magma_zgetrf_nopiv_gpu));
        }
        vendor = [this] { lapackf77_zgetrf(&m_, &n_, A_.data(), &ld_, pivots_.data(), &info_); };
#ifdef MAGMA_HAVE_CUDA
        if (backend_is("cuda")) use_cusolver();
#endif
        bytes = 2.0 * sizeof(Scalar) * m_ * n_;
        flops = flops_per_fma * factoring_fmas(m_, n_);
    }

    void restore() override {
        std::iota(pivots_.begin(), pivots_.end(), 1);
        info_ = -1;
        collect_ = [] {};
        copy_array(original_, A_, queue_);
    }

    /// LAPACK's ratio, estimated from the entries at which a few rows cross a few columns: the
    /// whole matrix would take far longer to fetch than to factor.
    bool correct() override {
        collect_();
        if (info_ != 0 || !pivots_in_range(pivots_, m_)) return false;
        std::vector<int> source(m_);
        std::iota(source.begin(), source.end(), 0);
        for (int k = 0; k < steps_; ++k) std::swap(source[k], source[pivots_[k] - 1]);

        std::vector<std::pair<int, Dense<Wide>>> rows;
        for (int i = m_ - 1; i >= 0; i -= m_ / samples + 1)
            rows.emplace_back(i, widen(download(A_, i, 1, steps_, ld_, queue_)));
        long double error = 0;
        long double size = 0;
        for (int j = n_ - 1; j >= 0; j -= n_ / samples + 1) {
            const Dense<Wide> a = widen(download(original_, Index{j} * ld_, m_, 1, ld_, queue_));
            const Dense<Wide> u = widen(download(A_, Index{j} * ld_, m_, 1, ld_, queue_));
            for (const auto& [i, l] : rows) {
                Wide residual = a(source[i], 0);
                for (int k = 0; k <= std::min(i, j); ++k)
                    residual -= k == i ? u(k, 0) : l(0, k) * u(k, 0);
                error += std::abs(residual);
                size += std::abs(a(source[i], 0));
            }
        }
        return in_roundoffs<Scalar>(error, n_ * size) < ratio_limit;
    }

private:
    static constexpr int samples = 16;

#ifdef MAGMA_HAVE_CUDA
    /// Its handle and workspace are made, and its pivots fetched, outside the timing.
    void use_cusolver() {
        auto* const handle = cusolver_handle();
        std::size_t device_bytes = 0;
        std::size_t host_bytes = 0;
        cusolverDnXgetrf_bufferSize(handle, nullptr, m_, n_, CUDA_C_64F, A_.data(), ld_, CUDA_C_64F,
                                    &device_bytes, &host_bytes);
        const auto work = std::make_shared<DeviceArray<char>>(device_bytes);
        const auto pivots = std::make_shared<DeviceArray<std::int64_t>>(steps_);
        const auto info = std::make_shared<DeviceArray<int>>(1);
        vendor = [=, this, host_work = std::vector<char>(host_bytes)]() mutable {
            cusolverDnXgetrf(handle, nullptr, m_, n_, CUDA_C_64F, A_.data(), ld_,
                             pivoting_ ? pivots->data() : nullptr, CUDA_C_64F, work->data(),
                             device_bytes, host_work.data(), host_bytes, info->data());
            collect_ = [=, this] {
                if (pivoting_) std::ranges::copy(pivots->download(queue_), pivots_.begin());
                info_ = info->download(queue_)[0];
            };
        };
    }
#endif

    int m_;
    int n_;
    int ld_;
    int steps_ = std::min(m_, n_);
    bool pivoting_;
    magma_queue_t queue_;
    DeviceArray<Scalar> A_{static_cast<std::size_t>(ld_) * n_};
    DeviceArray<Scalar> original_{A_.size()};
    std::vector<int> pivots_ = std::vector<int>(steps_);
    int info_ = -1;
    std::function<void()> collect_;
};

Benchmark rows_of(const char* routine, bool pivoting) {
    std::vector<Size> sizes;
    for (int n = 1024; n <= 32'768; n *= 2) sizes.push_back({n});
    return {.routine = routine,
            .precision = precision,
            .sizes = sizes,
            .make =
                [pivoting](Size size, const Context& context) {
                    return std::make_unique<SingleProblem>(size, context, pivoting);
                },
            .gemm_flops_per_second = gemm_flops_per_second,
            .parameters =
                pivoting
                    ? std::vector{&getrf::native_stride, &getrf::native_width, &getrf::native_rows,
                                  &getrf::native_triangle, &getrf::native_cluster}
                    : std::vector{&getrf::nopiv_batch, &getrf::nopiv_stride, &getrf::nopiv_square},
            .members = Members::one};
}

const Registration getrf_rows(rows_of("getrf_native", true));
const Registration nopiv_rows(rows_of("getrf_nopiv_gpu", false));

}  // namespace
}  // namespace tephra::z::timed
