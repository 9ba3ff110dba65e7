// The rows of the LU routines for batches of one size.

//% unit "getrf/vbatched.cpp"
//% unit "getrf/single.cpp"
//% unit "getrf/inverse.cpp"
//% unit "getrf/into.cpp"

#include "generated/getrf.hpp"
#include "bench/common.hpp"
#include "bench/cusolver.hpp"
#include "bench/lapack_peer.hpp"
#include "generated/cpu.hpp"
#include "magma_lapack.h"
#include "test/support/residuals.hpp"

namespace tephra::z::timed {
namespace {

using namespace bench;
using namespace test;

class LuProblem : public Problem {
public:
    enum Steps { factor_only, solve_only, factor_and_solve };

    LuProblem(Size size, const Context& context, Steps steps, bool pivoting = true)
        : m_(size.rows),
          n_(size.cols),
          nrhs_(steps == factor_only ? 1 : size.nrhs),
          ld_(size.ld),
          count_(size.batch),
          factors_(steps != solve_only),
          solves_(steps != factor_only),
          pivoting_(pivoting),
          queue_(context.queue) {
        fill_random(original_A_, queue_);
        if (!pivoting_) make_dominant(original_A_, size, queue_);
        fill_random(original_B_, queue_, Draw::second);
        magma_zset_pointer(A_array_.data(), A_.data(), ld_, 0, 0, ld_ * n_, count_, queue_);
        magma_zset_pointer(B_array_.data(), B_.data(), ld_, 0, 0, ld_ * nrhs_, count_, queue_);
        magma_iset_pointer(pivots_array_.data(), pivots_.data(), steps_, 0, 0, steps_, count_,
                           queue_);
        if (!factors_) {
            copy_array(original_A_, A_, queue_);
            getrf(magma_zgetrf_batched, queue_);
        }

        set_calls(context, [this](auto find, magma_queue_t queue) { return by(find, queue); });
        if (size.strided) tephra = [this] { by_strides(); };
        vendor = [this] { by_lapack(); };
#ifdef MAGMA_HAVE_CUDA
        if (backend_is("cuda")) vendor = [this] { by_cublas(); };
        if (backend_is("cuda") && m_ != n_) vendor = nullptr;  // it takes only squares
        if (backend_is("cuda")) vendor_loop = [this](int members) { by_cusolver(members); };
#endif

        const double entries = 1.0 * m_ * n_ * count_;
        const double columns = solves_ ? nrhs_ : 0;
        const double factor_fmas = factoring_fmas(m_, n_) * count_;
        bytes = sizeof(Scalar) * entries * ((factors_ ? 2 : 1) + 2 * columns / n_);
        flops = flops_per_fma * ((factors_ ? factor_fmas : 0) + entries * columns);
    }

    void restore() override {
        if (solves_) copy_array(original_B_, B_, queue_);
        if (!factors_) return;
        magma_memset_async(pivots_.data(), 0, pivots_.size() * sizeof(int), queue_);
        magma_memset_async(info_.data(), -1, info_.size() * sizeof(int), queue_);
        copy_array(original_A_, A_, queue_);
    }

    bool correct() override {
        const Index samples = std::clamp(256 / std::max(m_, n_), 1, count_);
        for (Index sample = 0; sample < samples; ++sample) {
            if (!member_is_correct(count_ - 1 - sample * count_ / samples)) return false;
        }
        return true;
    }

    void getrf(decltype(&magma_zgetrf_batched) routine, magma_queue_t queue) const {
        routine(m_, n_, A_array_.data(), ld_, pivots_array_.data(), info_.data(), count_, queue);
    }

private:
    /// The call of a library with MAGMA's API, whose functions find(name, ours) gives.
    template <class Find>
    std::function<void()> by(Find find, magma_queue_t queue) const {
        if (pivoting_) return with_pivots(find, queue);
        return without_pivots(find, queue);
    }

    template <class Find>
    std::function<void()> with_pivots(Find find, magma_queue_t queue) const {
        const auto factor = find("magma_zgetrf_batched", magma_zgetrf_batched);
        const auto solve = find("magma_zgetrs_batched", magma_zgetrs_batched);
        const auto both = find("magma_zgesv_batched", magma_zgesv_batched);
        if (factor == nullptr || solve == nullptr || both == nullptr) return nullptr;
        return [=, this] {
            if (!solves_) {
                getrf(factor, queue);
            } else if (!factors_) {
                solve(MagmaNoTrans, n_, nrhs_, A_array_.data(), ld_, pivots_array_.data(),
                      B_array_.data(), ld_, count_, queue);
            } else {
                both(n_, nrhs_, A_array_.data(), ld_, pivots_array_.data(), B_array_.data(), ld_,
                     info_.data(), count_, queue);
            }
        };
    }

    template <class Find>
    std::function<void()> without_pivots(Find find, magma_queue_t queue) const {
        const auto factor = find("magma_zgetrf_nopiv_batched", magma_zgetrf_nopiv_batched);
        const auto both = find("magma_zgesv_nopiv_batched", magma_zgesv_nopiv_batched);
        if (factor == nullptr || both == nullptr) return nullptr;
        return [=, this] {
            if (solves_) {
                both(n_, nrhs_, A_array_.data(), ld_, B_array_.data(), ld_, info_.data(), count_,
                     queue);
            } else {
                factor(m_, n_, A_array_.data(), ld_, info_.data(), count_, queue);
            }
        };
    }

    void by_strides() const {
        Scalar* const A = A_.data();
        Scalar* const B = B_.data();
        int* const pivots = pivots_.data();
        int* const info = info_.data();
        const Index each_A = Index{ld_} * n_;
        const Index each_B = Index{ld_} * nrhs_;
        if (!pivoting_ && !solves_) {
            tephra_zgetrf_nopiv_batched_strided(m_, n_, A, ld_, each_A, info, count_, queue_);
        } else if (!pivoting_) {
            tephra_zgesv_nopiv_batched_strided(n_, nrhs_, A, ld_, each_A, B, ld_, each_B, info,
                                               count_, queue_);
        } else if (!solves_) {
            tephra_zgetrf_batched_strided(m_, n_, A, ld_, each_A, pivots, steps_, info, count_,
                                          queue_);
        } else if (!factors_) {
            tephra_zgetrs_batched_strided(MagmaNoTrans, n_, nrhs_, A, ld_, each_A, pivots, steps_,
                                          B, ld_, each_B, count_, queue_);
        } else {
            tephra_zgesv_batched_strided(n_, nrhs_, A, ld_, each_A, pivots, steps_, B, ld_, each_B,
                                         info, count_, queue_);
        }
    }

#ifdef MAGMA_HAVE_CUDA
    void by_cublas() const {
        int* const pivots = pivoting_ ? pivots_.data() : nullptr;
        cublasHandle_t handle = magma_queue_get_cublas_handle(queue_);
        int bad_argument = 0;
        if (factors_)
            cublasZgetrfBatched(handle, n_, A_array_.data(), ld_, pivots, info_.data(), count_);
        if (solves_)
            cublasZgetrsBatched(handle, CUBLAS_OP_N, n_, nrhs_, A_array_.data(), ld_, pivots,
                                B_array_.data(), ld_, &bad_argument, count_);
    }

    /// Its workspace is made in the first call, which is not timed.
    void by_cusolver(int members) {
        auto* const handle = cusolver_handle();
        if (!work_) {
            int entries = 0;
            cusolverDnZgetrf_bufferSize(handle, m_, n_, A_.data(), ld_, &entries);
            work_.emplace(entries);
        }
        for (Index b = 0; b < members; ++b) {
            Scalar* const A = A_.data() + b * ld_ * n_;
            int* const pivots = pivoting_ ? pivots_.data() + b * steps_ : nullptr;
            if (factors_)
                cusolverDnZgetrf(handle, m_, n_, A, ld_, work_->data(), pivots, info_.data() + b);
            if (solves_) {
                cusolverDnZgetrs(handle, CUBLAS_OP_N, n_, nrhs_, A, ld_, pivots,
                                 B_.data() + b * ld_ * nrhs_, ld_, info_.data() + b);
            }
        }
    }
#endif

    void by_lapack() const {
        loop_over_lapack(count_, [this](Index b) {
            int bad_argument = 0;
            Scalar* a = A_array_.data()[b];
            int* pivots = pivots_array_.data()[b];
            if (factors_) lapackf77_zgetrf(&m_, &n_, a, &ld_, pivots, info_.data() + b);
            if (solves_)
                lapackf77_zgetrs("N", &n_, &nrhs_, a, &ld_, pivots, B_array_.data()[b], &ld_,
                                 &bad_argument);
        });
    }

    [[nodiscard]] bool member_is_correct(Index b) const {
        const auto member = [&](const DeviceArray<Scalar>& array, int cols) {
            return download(array, b * ld_ * cols, m_, cols, ld_, queue_);
        };
        const Dense<Scalar> A = member(original_A_, n_);
        if (info_.download(b, 1, queue_)[0] != 0) return false;
        if (solves_)
            return ratio_of_solution(A, member(original_B_, nrhs_), member(B_, nrhs_)) <
                   ratio_limit;
        return factors_are_right(A, member(A_, n_),
                                 pivots_.download(b * steps_, pivoting_ ? steps_ : 0, queue_));
    }

    int m_;
    int n_;
    int nrhs_;
    int ld_;
    int steps_ = std::min(m_, n_);
    int count_;
    bool factors_;
    bool solves_;
    bool pivoting_;
    magma_queue_t queue_;
    DeviceArray<Scalar> A_{static_cast<std::size_t>(count_) * ld_ * n_};
    DeviceArray<Scalar> B_{static_cast<std::size_t>(count_) * ld_ * nrhs_};
    DeviceArray<Scalar> original_A_{A_.size()};
    DeviceArray<Scalar> original_B_{B_.size()};
    DeviceArray<int> pivots_{static_cast<std::size_t>(count_) * steps_};
    DeviceArray<int> info_{static_cast<std::size_t>(count_)};
    DeviceArray<Scalar*> A_array_{info_.size()};
    DeviceArray<Scalar*> B_array_{info_.size()};
    DeviceArray<int*> pivots_array_{info_.size()};
    std::optional<DeviceArray<Scalar>> work_;
};

auto maker(LuProblem::Steps steps, bool pivoting = true) {
    return [=](Size size, const Context& context) {
        return std::make_unique<LuProblem>(size, context, steps, pivoting);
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
    {4}, {8}, {13}, {16}, {24}, {32}, {33}, {53}, {64}, {96}, {128}, {200}, {256}, {512}, {1024},
    {16, 16, 100}, {53, 53, 100}, {128, 128, 100}, {512, 512, 100}, {512, 32}, {64, 256}};
const std::vector<Size> getrs_sizes{
    {8}, {16}, {32}, {33}, {53}, {64}, {128}, {256}, {512},
    {8, 8, 0, 16}, {16, 16, 0, 16}, {32, 32, 0, 16}, {53, 53, 0, 16}, {64, 64, 0, 16},
    {128, 128, 0, 16}, {256, 256, 0, 16}, {512, 512, 0, 16}};
const std::vector<Size> gesv_sizes{{8}, {16}, {24}, {32}, {33}, {53}, {64}, {96}, {128}, {256}};
// clang-format on

const Registration getrf_rows({.routine = "getrf_batched",
                               .precision = precision,
                               .sizes = factor_sizes,
                               .make = maker(LuProblem::factor_only),
                               .gemm_flops_per_second = gemm_flops_per_second,
                               .parameters = {&getrf::variant, &getrf::warps, &getrf::blocks,
                                              &getrf::stride, &getrf::panel_width,
                                              &getrf::max_batch, &host_batches::getrf_variant,
                                              &host_batches::instructions},
                               .has_strided_form = true});
const Registration getrs_rows({.routine = "getrs_batched",
                               .precision = precision,
                               .sizes = getrs_sizes,
                               .make = maker(LuProblem::solve_only),
                               .gemm_flops_per_second = gemm_flops_per_second,
                               .parameters = {&getrf::triangle_width, &getrf::solve_variant,
                                              &getrf::solve_warps, &getrf::min_columns,
                                              &getrf::column_blocks, &host_batches::getrs_variant},
                               .solves = true,
                               .has_strided_form = true});
const Registration gesv_rows({.routine = "gesv_batched",
                              .precision = precision,
                              .sizes = gesv_sizes,
                              .make = maker(LuProblem::factor_and_solve),
                              .gemm_flops_per_second = gemm_flops_per_second,
                              .parameters = {},
                              .solves = true,
                              .has_strided_form = true});
const Registration getrf_nopiv_rows({.routine = "getrf_nopiv_batched",
                                     .precision = precision,
                                     .sizes = factor_sizes,
                                     .make = maker(LuProblem::factor_only, false),
                                     .gemm_flops_per_second = gemm_flops_per_second,
                                     .parameters = {},
                                     .has_strided_form = true});
const Registration gesv_nopiv_rows({.routine = "gesv_nopiv_batched",
                                    .precision = precision,
                                    .sizes = gesv_sizes,
                                    .make = maker(LuProblem::factor_and_solve, false),
                                    .gemm_flops_per_second = gemm_flops_per_second,
                                    .parameters = {},
                                    .solves = true,
                                    .has_strided_form = true});
const Registration queue_rows(
    {"queue_per_call", precision, {{16, 16, 10}}, make_queue_per_call, gemm_flops_per_second, {}});

}  // namespace
}  // namespace tephra::z::timed

//% include "getrf/lookup.hpp"
