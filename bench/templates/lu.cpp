// The rows of the LU routines. Solves have one right-hand side.

#include "bench/common.hpp"
#include "generated/getrf.hpp"
#include "magma_lapack.h"
#include "runtime/cpu/parallel.hpp"
#include "test/support/residuals.hpp"

namespace tephra::z::timed {
namespace {

using namespace bench;
using namespace test;

class LuProblem : public Problem {
public:
    enum Steps { factor_only, solve_only, factor_and_solve };

    LuProblem(Size size, const Context& context, Steps steps)
        : n_(size.order),
          count_(size.batch),
          factors_(steps != solve_only),
          solves_(steps != factor_only),
          queue_(context.queue) {
        fill_random(original_A_, queue_);
        fill_random(original_B_, queue_);
        magma_zset_pointer(A_array_.data(), A_.data(), n_, 0, 0, n_ * n_, count_, queue_);
        magma_zset_pointer(B_array_.data(), B_.data(), n_, 0, 0, n_, count_, queue_);
        magma_iset_pointer(pivots_array_.data(), pivots_.data(), n_, 0, 0, n_, count_, queue_);
        if (!factors_) {
            copy_array(original_A_, A_, queue_);
            getrf(magma_zgetrf_batched, queue_);
        }

        tephra = by(magma_zgetrf_batched, magma_zgetrs_batched, magma_zgesv_batched, queue_);
        if (const MagmaPeer* peer = context.magma.get()) {
            magma = by(peer->twin("magma_zgetrf_batched", magma_zgetrf_batched),
                       peer->twin("magma_zgetrs_batched", magma_zgetrs_batched),
                       peer->twin("magma_zgesv_batched", magma_zgesv_batched), peer->queue());
        }
        vendor = [this] { by_lapack(); };
#ifdef MAGMA_HAVE_CUDA
        if (backend_is("cuda")) vendor = [this] { by_cublas(); };
#endif

        const double entries = static_cast<double>(A_.size());
        bytes = sizeof(Scalar) * ((factors_ ? 2 : 1) * entries + (solves_ ? 2 * entries / n_ : 0));
        flops = flops_per_fma * entries * ((factors_ ? n_ / 3.0 : 0) + (solves_ ? 1 : 0));
    }

    void restore() override {
        if (solves_) copy_array(original_B_, B_, queue_);
        if (!factors_) return;
        magma_memset_async(pivots_.data(), 0, pivots_.size() * sizeof(int), queue_);
        magma_memset_async(info_.data(), -1, info_.size() * sizeof(int), queue_);
        copy_array(original_A_, A_, queue_);
    }

    bool correct() override {
        const Index samples = std::clamp(256 / n_, 1, count_);
        for (Index sample = 0; sample < samples; ++sample) {
            if (!member_is_correct(count_ - 1 - sample * count_ / samples)) return false;
        }
        return true;
    }

    void getrf(decltype(&magma_zgetrf_batched) routine, magma_queue_t queue) const {
        routine(n_, n_, A_array_.data(), n_, pivots_array_.data(), info_.data(), count_, queue);
    }

private:
    /// The call of a library with MAGMA's API.
    std::function<void()> by(decltype(&magma_zgetrf_batched) factor,
                             decltype(&magma_zgetrs_batched) solve,
                             decltype(&magma_zgesv_batched) both, magma_queue_t queue) const {
        return [=, this] {
            if (!solves_) {
                getrf(factor, queue);
            } else if (!factors_) {
                solve(MagmaNoTrans, n_, 1, A_array_.data(), n_, pivots_array_.data(),
                      B_array_.data(), n_, count_, queue);
            } else {
                both(n_, 1, A_array_.data(), n_, pivots_array_.data(), B_array_.data(), n_,
                     info_.data(), count_, queue);
            }
        };
    }

#ifdef MAGMA_HAVE_CUDA
    void by_cublas() const {
        cublasHandle_t handle = magma_queue_get_cublas_handle(queue_);
        int bad_argument = 0;
        if (factors_)
            cublasZgetrfBatched(handle, n_, A_array_.data(), n_, pivots_.data(), info_.data(),
                                count_);
        if (solves_)
            cublasZgetrsBatched(handle, CUBLAS_OP_N, n_, 1, A_array_.data(), n_, pivots_.data(),
                                B_array_.data(), n_, &bad_argument, count_);
    }
#endif

    /// The threads go to the loop, and none to LAPACK.
    void by_lapack() const {
        const int threads = magma_get_lapack_numthreads();
        magma_set_lapack_numthreads(1);
        for_each_member(count_, [this](Index b) {
            const int one = 1;
            int bad_argument = 0;
            Scalar* a = A_array_.data()[b];
            int* pivots = pivots_array_.data()[b];
            if (factors_) lapackf77_zgetrf(&n_, &n_, a, &n_, pivots, info_.data() + b);
            if (solves_)
                lapackf77_zgetrs("N", &n_, &one, a, &n_, pivots, B_array_.data()[b], &n_,
                                 &bad_argument);
        });
        magma_set_lapack_numthreads(threads);
    }

    [[nodiscard]] bool member_is_correct(Index b) const {
        const auto member = [&](const DeviceArray<Scalar>& array, int cols) {
            const Index entries = Index{n_} * cols;
            return Dense<Scalar>(n_, cols, array.download(b * entries, entries, queue_));
        };
        const Dense<Scalar> A = member(original_A_, n_);
        if (info_.download(b, 1, queue_)[0] != 0) return false;
        if (solves_)
            return solve_ratio(MagmaNoTrans, A, member(original_B_, 1), member(B_, 1)) <
                   ratio_limit;
        return lu_ratio(A, member(A_, n_), pivots_.download(b * n_, n_, queue_)) < ratio_limit;
    }

    int n_;
    int count_;
    bool factors_;
    bool solves_;
    magma_queue_t queue_;
    DeviceArray<Scalar> A_{static_cast<std::size_t>(count_) * n_ * n_};
    DeviceArray<Scalar> B_{static_cast<std::size_t>(count_) * n_};
    DeviceArray<Scalar> original_A_{A_.size()};
    DeviceArray<Scalar> original_B_{B_.size()};
    DeviceArray<int> pivots_{B_.size()};
    DeviceArray<int> info_{static_cast<std::size_t>(count_)};
    DeviceArray<Scalar*> A_array_{info_.size()};
    DeviceArray<Scalar*> B_array_{info_.size()};
    DeviceArray<int*> pivots_array_{info_.size()};
};

auto maker(LuProblem::Steps steps) {
    return [steps](Size size, const Context& context) {
        return std::make_unique<LuProblem>(size, context, steps);
    };
}

/// getrf_batched as called by a program that wraps its stream in a new queue each time.
std::unique_ptr<Problem> make_queue_per_call(Size size, const Context& context) {
    auto problem = std::make_unique<LuProblem>(size, context, LuProblem::factor_only);
    problem->vendor = problem->magma = nullptr;
    problem->tephra = [&lu = *problem, &context] {
        magma_queue_t queue = nullptr;
#ifdef MAGMA_HAVE_CUDA
        magma_queue_create_from_cuda(0, magma_queue_get_cuda_stream(context.queue), nullptr,
                                     nullptr, &queue);
#else
        magma_queue_create(magma_queue_get_device(context.queue), &queue);
#endif
        lu.getrf(magma_zgetrf_batched, queue);
        magma_queue_destroy(queue);
    };
    return problem;
}

// clang-format off
const std::vector<Size> factor_sizes{
    {4, 0}, {8, 0}, {13, 0}, {16, 0}, {24, 0}, {32, 0}, {33, 0}, {53, 0}, {64, 0}, {96, 0},
    {128, 0}, {200, 0}, {256, 0}, {512, 0}, {1024, 0}, {16, 100}, {53, 100}, {128, 100}, {512, 100}};
const std::vector<Size> solve_sizes{{8, 0}, {16, 0}, {32, 0}, {64, 0}, {256, 0}};
// clang-format on

const Registration getrf_rows({"getrf_batched",
                               precision,
                               factor_sizes,
                               maker(LuProblem::factor_only),
                               gemm_flops_per_second,
                               {&getrf::variant, &getrf::panel_width}});
const Registration getrs_rows({"getrs_batched",
                               precision,
                               solve_sizes,
                               maker(LuProblem::solve_only),
                               gemm_flops_per_second,
                               {&getrf::triangle_width}});
const Registration gesv_rows({"gesv_batched",
                              precision,
                              solve_sizes,
                              maker(LuProblem::factor_and_solve),
                              gemm_flops_per_second,
                              {}});
const Registration queue_rows(
    {"queue_per_call", precision, {{16, 10}}, make_queue_per_call, gemm_flops_per_second, {}});

}  // namespace
}  // namespace tephra::z::timed
