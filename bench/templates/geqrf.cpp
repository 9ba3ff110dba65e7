// Householder QR.

//% unit "geqrf/unmqr.cpp"
//% unit "geqrf/gels.cpp"

#include <ranges>
#include <utility>

#include "bench/cusolver.hpp"
#include "generated/geqrf_geqp3.hpp"
#include "generated/geqrf_lanes.hpp"

//% include "common/batch_problem.hpp"
//% include "common/into_problem.hpp"
//% include "common/lapack_workspace.hpp"
//% include "geqrf/sizes.hpp"

namespace tephra::z::timed {
namespace {

class FactoringProblem : public BatchProblem {
public:
    void restore() override {
        A_.restore();
        magma_memset_async(tau_.entries.data(), -1, tau_.entries.size() * sizeof(Scalar), queue_);
    }

protected:
    FactoringProblem(Size size, const Context& context) : BatchProblem(size, context) {
        bytes = A_.bytes(2) + tau_.bytes();
        flops = flops_per_fma * 2 * factoring_fmas(m_, n_) * count_;
    }

    Overwritten A_{m_, n_, size_.ld, count_, queue_};
    Matrices tau_{std::min(m_, n_), 1, std::min(m_, n_), count_, queue_};
    DeviceArray<int> info_{static_cast<std::size_t>(count_)};
};

class GeqrfProblem : public FactoringProblem {
public:
    GeqrfProblem(Size size, const Context& context) : FactoringProblem(size, context) {
        set_routine("magma_zgeqrf_batched", magma_zgeqrf_batched, m_, n_, A_.pointers(), A_.ld,
                    tau_.pointers(), info_.data(), count_);
        set_strided(tephra_zgeqrf_batched_strided, m_, n_, A_[0], A_.ld, A_.stride(), tau_[0],
                    tau_.stride(), info_.data(), count_);
#ifdef MAGMA_HAVE_CUDA
        if (backend_is("cuda")) vendor_loop = [this](int members) { by_cusolver(members); };
#endif
    }

protected:
    [[nodiscard]] bool member_is_correct(Index b) const override {
        const Reflectors reflectors(A_.member(b), taus_of(b));
        return reflectors.residual_ratio(A_.before(b), step(n_)) < ratio_limit;
    }

    [[nodiscard]] virtual Dense<Scalar> taus_of(Index b) const { return tau_.member(b); }

private:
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

    void by_cusolver(int members) {
        auto* const handle = cusolver_handle();
        if (!work_) {
            int entries = 0;
            cusolverDnZgeqrf_bufferSize(handle, m_, n_, A_[0], A_.ld, &entries);
            work_.emplace(entries);
        }
        for (Index b = 0; b < members; ++b) {
            cusolverDnZgeqrf(handle, m_, n_, A_[b], A_.ld, tau_[b], work_->data(),
                             static_cast<int>(work_->size()), info_.data() + b);
        }
    }

    std::optional<DeviceArray<Scalar>> work_;
#endif
};

/// Its taus go to the host, and the peer's stay on the device.
class SingleProblem : public GeqrfProblem {
public:
    SingleProblem(Size size, const Context& context) : GeqrfProblem(size, context) {
        tephra = [this] {
            int info = 0;
            taus_ = Dense<Scalar>(tau_.rows, 1);
            magma_zgeqrf2_gpu(m_, n_, A_[0], A_.ld, taus_.entries.data(), &info);
        };
        if (vendor_loop) vendor = [loop = std::exchange(vendor_loop, nullptr)] { loop(1); };
        magma = nullptr;
    }

    void restore() override {
        GeqrfProblem::restore();
        taus_ = {};
    }

private:
    [[nodiscard]] Dense<Scalar> taus_of(Index b) const override {
        return taus_.entries.empty() ? tau_.member(b) : taus_;
    }

    Dense<Scalar> taus_;
};

class Geqp3Problem : public FactoringProblem {
public:
    Geqp3Problem(Size size, const Context& context) : FactoringProblem(size, context) {
        leave_out_cublas();
        tephra = [this] {
            tephra_zgeqp3_batched_strided(m_, n_, A_[0], A_.ld, A_.stride(), pivots_.data(), n_,
                                          tau_[0], tau_.stride(), info_.data(), count_, queue_);
        };
    }

private:
    [[nodiscard]] bool member_is_correct(Index b) const override {
        std::vector<int> pivots(n_);
        magma_igetvector(n_, pivots_.data() + b * n_, 1, pivots.data(), 1, queue_);
        if (!std::ranges::is_permutation(pivots, std::views::iota(1, n_ + 1))) return false;
        const Dense<Scalar> A = A_.before(b);
        const auto AP =
            Dense<Scalar>::tabulate(m_, n_, [&](int i, int j) { return A(i, pivots[j] - 1); });
        return Reflectors(A_.member(b), tau_.member(b)).residual_ratio(AP, step(n_)) < ratio_limit;
    }

    void by_lapack(Index b) const override {
        const int lwork = (lapack_block + 2) * (n_ + 1);
        Scalar* const work = lapack_workspace(lwork + 2 * n_);
        int* const pivots = pivots_.data() + b * n_;
        std::fill_n(pivots, n_, 0);
        lapackf77_zgeqp3(&m_, &n_, A_[b], &A_.ld, pivots, tau_[b], work, &lwork,
                         //% if complex
                         reinterpret_cast<Real*>(work + lwork),
                         //% endif
                         info_.data() + b);
    }

    DeviceArray<int> pivots_{static_cast<std::size_t>(n_) * count_};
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
        {&geqrf::variant, &geqrf::warps, &geqrf::blocks, &geqrf::small_blocks, &geqrf::narrow,
         &geqrf::entries, &geqrf::share, &geqrf::stride, &geqrf::leaf, &host_qr::geqrf_variant});
    rows.sizes.insert(rows.sizes.end(), {{40}, {41}, {512}, {32, 8}, {512, 32}, {64, 256}});
    std::ranges::copy(tall_sizes, std::back_inserter(rows.sizes));
    rows.sizes.insert(
        rows.sizes.end(),
        {{4096, 32, 128}, {20'000, 16, 16}, {100'000, 8, 1}, {512, 512, 64}, {1024, 1024, 4}});
    rows.has_strided_form = true;
    return rows;
}());

const Registration single_rows([] {
    Benchmark rows =
        rows_of<SingleProblem>("geqrf2_gpu", 0, {&geqrf::share, &geqrf::stride, &geqrf::leaf});
    rows.sizes = {{512}, {1024}, {2048}, {4096}, {8192}, {16'384, 1024}, {1'000'000, 16}};
    rows.members = Members::one;
    return rows;
}());

const Registration geqp3_rows(qr_rows<Geqp3Problem>("geqp3_batched",
                                                    {&geqp3::variant, &geqp3::entries,
                                                     &host_qr::geqp3_variant}));

}  // namespace
}  // namespace tephra::z::timed
