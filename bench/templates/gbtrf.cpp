// The rows of band LU and its solves.

#include "test/support/band.hpp"

#include "bench/common.hpp"
#include "bench/lapack_peer.hpp"
#include "bench/varied.hpp"
#include "generated/gbtrf.hpp"
#include "magma_lapack.h"

//% include "gbtrf/interleaved.hpp"

namespace tephra::z::timed {
namespace {

using namespace bench;
using namespace test;

enum class Call { factor, solve, both };

class BandBatch : public Problem {
public:
    BandBatch(Size size, const Context& context, Call call)
        : size_(size), call_(call), queue_(context.queue) {
        fill_random(original_A_, queue_);
        fill_random(original_B_, queue_, Draw::second);
        if (call != Call::factor) add_heavy_entries();
        if (call == Call::solve) {
            copy_array(original_A_, A_.entries, queue_);
            magma_zgbtrf_batched(n_, n_, widths_.kl, widths_.ku, A_.pointers.data(), size.ld,
                                 pivots_.pointers.data(), info_.data(), size.batch, queue_);
        }

        set_calls(context, [this](auto find, magma_queue_t queue) { return by(find, queue); });
        if (backend_is("cpu")) vendor = [this] { by_lapack(); };
#ifdef MAGMA_HAVE_CUDA
        if (backend_is("cuda") && call == Call::both && Interleaved::takes(size)) {
            interleaved_.emplace(size, original_A_, original_B_, queue_);
            vendor = [this] { interleaved_->solve(); };
        }
#endif
        count_work();
    }

    void restore() override {
        if (call_ != Call::factor) copy_array(original_B_, B_.entries, queue_);
        if (call_ == Call::solve) return;
        magma_memset_async(info_.data(), -1, info_.size() * sizeof(int), queue_);
        copy_array(original_A_, A_.entries, queue_);
#ifdef MAGMA_HAVE_CUDA
        if (interleaved_) interleaved_->restore();
#endif
    }

    bool correct() override {
        const std::array sample{0, size_.batch / 2, size_.batch - 1};
        return std::ranges::all_of(sample, [&](int b) { return ratio_of(b) < ratio_limit; });
    }

private:
    /// A long random band is so ill conditioned that its solution can overflow.
    void add_heavy_entries() const {
        const auto weight = static_cast<Real>(2 * (widths_.kl + widths_.ku) + 2);
        const DeviceArray<Scalar> heavy(std::vector(size_.batch, make_scalar<Scalar>(weight)),
                                        queue_);
        for (int j = 0; j < n_; ++j) {
            const int row = widths_.kl + widths_.ku + heavy_row(j, n_, widths_) - j;
            magma_zcopyvector_async(size_.batch, heavy.data(), 1,
                                    original_A_.data() + row + Index{j} * size_.ld, size_.ld * n_,
                                    queue_);
        }
        magma_queue_sync(queue_);
    }

    /// The factorisation reads the band, and writes that and the fill.
    void count_work() {
        const double columns = 1.0 * n_ * size_.batch;
        const int reach = widths_.kl + widths_.ku;
        const int nrhs = call_ == Call::factor ? 0 : size_.nrhs;
        const bool factors = call_ != Call::solve;
        bytes =
            sizeof(Scalar) * columns * (widths_.height() + (factors ? reach + 1 : 0) + 2 * nrhs);
        flops = flops_per_fma * columns *
                ((factors ? 1.0 * widths_.kl * reach : 0) + 1.0 * widths_.height() * nrhs);
    }

    /// The call of a library with MAGMA's API, whose functions find(name, ours) gives.
    template <class Find>
    std::function<void()> by(Find find, magma_queue_t queue) const {
        const auto with = [=, this](auto* routine, auto... arguments) -> std::function<void()> {
            if (routine == nullptr) return nullptr;
            return [=, this] { routine(arguments..., info_.data(), size_.batch, queue); };
        };
        const auto [kl, ku] = widths_;
        Scalar** const A = A_.pointers.data();
        Scalar** const B = B_.pointers.data();
        int** const pivots = pivots_.pointers.data();
        if (call_ == Call::factor) {
            int (*const todays)(int, int, int, int, Scalar**, int, int**, int*, int,
                                magma_queue_t) = magma_zgbtrf_batched;
            return with(find("magma_zgbtrf_batched", todays), n_, n_, kl, ku, A, size_.ld, pivots);
        }
        if (call_ == Call::solve)
            return with(find("magma_zgbtrs_batched", magma_zgbtrs_batched), MagmaNoTrans, n_, kl,
                        ku, size_.nrhs, A, size_.ld, pivots, B, n_);
        return with(find("magma_zgbsv_batched", magma_zgbsv_batched), n_, kl, ku, size_.nrhs, A,
                    size_.ld, pivots, B, n_);
    }

    void by_lapack() const {
        loop_over_lapack(size_.batch, [this](Index b) {
            Scalar* const A = A_.pointers.data()[b];
            int* const pivots = pivots_.pointers.data()[b];
            int* const info = info_.data() + b;
            if (call_ != Call::solve)
                lapackf77_zgbtrf(&n_, &n_, &widths_.kl, &widths_.ku, A, &size_.ld, pivots, info);
            if (call_ != Call::factor)
                lapackf77_zgbtrs("N", &n_, &widths_.kl, &widths_.ku, &size_.nrhs, A, &size_.ld,
                                 pivots, B_.pointers.data()[b], &n_, info);
        });
    }

    [[nodiscard]] double ratio_of(int b) const {
        const auto of_A = [&](const DeviceArray<Scalar>& array) {
            return Banded<Scalar>{
                n_, widths_, download(array, A_.starts[b], widths_.height(), n_, size_.ld, queue_)};
        };
        const auto of_B = [&](const DeviceArray<Scalar>& array) {
            return download(array, B_.starts[b], n_, size_.nrhs, n_, queue_);
        };
        if (call_ == Call::factor) {
            return lu_ratio(of_A(original_A_), of_A(A_.entries),
                            pivots_.entries.download(pivots_.starts[b], n_, queue_), 1 + n_ / 64);
        }
        Dense<Scalar> X = of_B(B_.entries);
#ifdef MAGMA_HAVE_CUDA
        if (interleaved_ && interleaved_->solved()) X = interleaved_->solution(b);
#endif
        return solve_ratio(MagmaNoTrans, of_A(original_A_), of_B(original_B_), X);
    }

    Size size_;
    Call call_;
    magma_queue_t queue_;
    int n_ = size_.rows;
    Bandwidths widths_ = size_.band;
    DeviceArray<int> info_{static_cast<std::size_t>(size_.batch)};
    Packed<Scalar> A_{size_.batch, [this](int) { return Index{size_.ld} * n_; }, queue_};
    Packed<Scalar> B_{size_.batch, [this](int) { return Index{n_} * size_.nrhs; }, queue_};
    Packed<int> pivots_{size_.batch, [this](int) { return Index{n_}; }, queue_};
    DeviceArray<Scalar> original_A_{A_.entries.size()};
    DeviceArray<Scalar> original_B_{B_.entries.size()};
#ifdef MAGMA_HAVE_CUDA
    std::optional<Interleaved> interleaved_;
#endif
};

Benchmark rows_of(const char* routine, Call call, std::vector<tuning::Parameter*> parameters) {
    const auto row = [](int n, Bandwidths band, int batch) {
        return Size{.rows = n, .batch = batch, .band = band};
    };
    return {.routine = routine,
            .precision = precision,
            .sizes = {row(256, {1, 1}, 50'000), row(256, {2, 2}, 50'000), row(64, {2, 3}, 50'000),
                      row(512, {2, 3}, 10'000), row(512, {10, 7}, 10'000),
                      row(1024, {32, 32}, 1000), row(1024, {100, 100}, 300)},
            .make =
                [call](Size size, const Context& context) {
                    return std::make_unique<BandBatch>(size, context, call);
                },
            .gemm_flops_per_second = gemm_flops_per_second,
            .parameters = std::move(parameters),
            .solves = call != Call::factor,
            .banded = true};
}

const Registration factor_rows(rows_of("gbtrf_batched", Call::factor,
                                       {&gbtrf::variant, &gbtrf::chunk, &gbtrf::panel_width,
                                        &gbtrf::warps, &gbtrf::blocks}));
const Registration solve_rows(rows_of("gbtrs_batched", Call::solve,
                                      {&gbtrf::solve_variant, &gbtrf::solve_chunk, &gbtrf::share,
                                       &gbtrf::upper_lanes}));
const Registration system_rows(rows_of("gbsv_batched", Call::both,
                                       {&gbtrf::chunk, &gbtrf::solve_chunk, &gbtrf::share,
                                        &gbtrf::upper_lanes}));

}  // namespace
}  // namespace tephra::z::timed
