// The rows of Cholesky for batches, of one size or of many.

#include "bench/common.hpp"
#include "bench/cusolver.hpp"
#include "bench/lapack_peer.hpp"
#include "bench/varied.hpp"
#include "generated/cpu.hpp"
#include "generated/potrf_batched_solve.hpp"
#include "magma_lapack.h"
#include "test/support/definite.hpp"

namespace tephra::z::timed {
namespace {

using namespace bench;
using namespace test;

enum class Call { factor, factor_varied, solve };

class CholeskyBatch : public Problem {
public:
    CholeskyBatch(Size size, const Context& context, Call call)
        : size_(size), call_(call), queue_(context.queue) {
        fill_random(original_A_, queue_);
        fill_random(original_B_, queue_, Draw::second);
        make_definite();
        if (solves_) {
            copy_array(original_A_, A_.entries, queue_);
            magma_zpotrf_batched(size.uplo, size.rows, A_.pointers.data(), size.ld, info_.data(),
                                 size.batch, queue_);
        }

        set_calls(context, [this](auto find, magma_queue_t queue) { return by(find, queue); });
        if (size.strided) tephra = [this] { by_strides(); };
        vendor = [this] { by_lapack(); };
#ifdef MAGMA_HAVE_CUDA
        if (backend_is("cuda")) vendor = [this] { by_cusolver(); };
        if (backend_is("cuda")) vendor_loop = [this](int members) { one_by_one(members); };
        if (backend_is("cuda") && call == Call::factor_varied) vendor = nullptr;
#endif

        for (const int n : sizes_.n) {
            const double triangle = 0.5 * n * (n + 1);
            bytes += sizeof(Scalar) * (triangle + (solves_ ? 2.0 * n * nrhs_ : triangle));
            flops += flops_per_fma * (solves_ ? 2 * triangle * nrhs_ : factoring_fmas(n, n) / 2);
        }
    }

    void restore() override {
        if (solves_) return copy_array(original_B_, B_.entries, queue_);
        const int spoiled = call_ == Call::factor_varied ? 0 : -1;  // MAGMA's needs zeros
        magma_memset_async(info_.data(), spoiled, info_.size() * sizeof(int), queue_);
        copy_array(original_A_, A_.entries, queue_);
    }

    bool correct() override {
        return info_.download(queue_) == std::vector(size_.batch, 0) &&
               std::ranges::all_of(sample_, [&](int b) { return ratio_of(b) < ratio_limit; });
    }

private:
    void make_definite() const {
        if (size_.mix == Mix::equal) return make_dominant(original_A_, size_, queue_);
        const DeviceArray<Scalar> diagonal(
            std::vector(size_.rows, make_scalar<Scalar>(2 * static_cast<Real>(size_.rows))),
            queue_);
        for (int b = 0; b < size_.batch; ++b) {
            magma_zcopyvector_async(sizes_.n[b], diagonal.data(), 1,
                                    original_A_.data() + A_.starts[b], sizes_.ld[b] + 1, queue_);
        }
        magma_queue_sync(queue_);
    }

    /// The call of a library with MAGMA's API, whose functions find(name, ours) gives.
    template <class Find>
    std::function<void()> by(Find find, magma_queue_t queue) const {
        const auto with = [=, this](auto* routine, auto... arguments) -> std::function<void()> {
            if (routine == nullptr) return nullptr;
            return [=, this] { routine(size_.uplo, arguments..., size_.batch, queue); };
        };
        Scalar** const A = A_.pointers.data();
        if (call_ == Call::factor)
            return with(find("magma_zpotrf_batched", magma_zpotrf_batched), size_.rows, A, size_.ld,
                        info_.data());
        if (call_ == Call::factor_varied)
            return with(find("magma_zpotrf_vbatched", magma_zpotrf_vbatched), n_.data(), A,
                        ld_.data(), info_.data());
        return with(find("magma_zpotrs_batched", magma_zpotrs_batched), size_.rows, nrhs_, A,
                    size_.ld, B_.pointers.data(), size_.ld);
    }

    void by_strides() const {
        const int n = size_.rows;
        const int ld = size_.ld;
        Scalar* const A = A_.entries.data();
        if (solves_) {
            tephra_zpotrs_batched_strided(size_.uplo, n, nrhs_, A, ld, Index{ld} * n,
                                          B_.entries.data(), ld, Index{ld} * nrhs_, size_.batch,
                                          queue_);
        } else {
            tephra_zpotrf_batched_strided(size_.uplo, n, A, ld, Index{ld} * n, info_.data(),
                                          size_.batch, queue_);
        }
    }

#ifdef MAGMA_HAVE_CUDA
    void by_cusolver() const {
        const cublasFillMode_t fill = cublas_uplo_const(size_.uplo);
        if (solves_ && nrhs_ > 1) {  // cuSOLVER's takes one
            const Scalar one = MAGMA_Z_ONE;
            for (const bool first : {true, false}) {
                const bool plain = first == (size_.uplo == MagmaLower);
                cublasZtrsmBatched(magma_queue_get_cublas_handle(queue_), CUBLAS_SIDE_LEFT, fill,
                                   plain ? CUBLAS_OP_N : CUBLAS_OP_C, CUBLAS_DIAG_NON_UNIT,
                                   size_.rows, nrhs_, &one, A_.pointers.data(), size_.ld,
                                   B_.pointers.data(), size_.ld, size_.batch);
            }
        } else if (solves_) {
            cusolverDnZpotrsBatched(cusolver_handle(), fill, size_.rows, 1, A_.pointers.data(),
                                    size_.ld, B_.pointers.data(), size_.ld, info_.data(),
                                    size_.batch);
        } else {
            cusolverDnZpotrfBatched(cusolver_handle(), fill, size_.rows, A_.pointers.data(),
                                    size_.ld, info_.data(), size_.batch);
        }
    }

    /// Its workspace is made in the first call, which is not timed.
    void one_by_one(int members) {
        auto* const handle = cusolver_handle();
        const cublasFillMode_t fill = cublas_uplo_const(size_.uplo);
        if (!work_) {
            int entries = 0;
            cusolverDnZpotrf_bufferSize(handle, fill, size_.rows, A_.entries.data(), size_.ld,
                                        &entries);
            work_.emplace(entries);
        }
        for (int b = 0; b < members; ++b) {
            Scalar* const A = A_.entries.data() + A_.starts[b];
            if (solves_) {
                cusolverDnZpotrs(handle, fill, size_.rows, nrhs_, A, size_.ld,
                                 B_.entries.data() + B_.starts[b], size_.ld, info_.data() + b);
            } else {
                cusolverDnZpotrf(handle, fill, sizes_.n[b], A, sizes_.ld[b], work_->data(),
                                 static_cast<int>(work_->size()), info_.data() + b);
            }
        }
    }
#endif

    void by_lapack() const {
        loop_over_lapack(size_.batch, [this](Index b) {
            const char* const uplo = lapack_uplo_const(size_.uplo);
            const int* const n = &sizes_.n[b];
            const int* const ld = &sizes_.ld[b];
            Scalar* const A = A_.pointers.data()[b];
            if (solves_) {
                lapackf77_zpotrs(uplo, n, &nrhs_, A, ld, B_.pointers.data()[b], ld,
                                 info_.data() + b);
            } else {
                lapackf77_zpotrf(uplo, n, A, ld, info_.data() + b);
            }
        });
    }

    [[nodiscard]] double ratio_of(int b) const {
        const int n = sizes_.n[b];
        const auto of_A = [&](const DeviceArray<Scalar>& array) {
            return download(array, A_.starts[b], n, n, sizes_.ld[b], queue_);
        };
        const auto of_B = [&](const DeviceArray<Scalar>& array) {
            return download(array, B_.starts[b], n, nrhs_, sizes_.ld[b], queue_);
        };
        if (!solves_) return cholesky_ratio(size_.uplo, of_A(original_A_), of_A(A_.entries), n);
        return ratio_of_solution(hermitian(size_.uplo, of_A(original_A_)), of_B(original_B_),
                                 of_B(B_.entries));
    }

    /// MAGMA writes one entry past the batch's.
    [[nodiscard]] DeviceArray<int> with_a_spare(std::vector<int> entries) const {
        entries.push_back(0);
        return {entries, queue_};
    }

    Size size_;
    Call call_;
    magma_queue_t queue_;
    bool solves_ = call_ == Call::solve;
    int nrhs_ = solves_ ? size_.nrhs : 1;
    Dimensions sizes_{size_};
    std::vector<int> sample_ = sizes_.sample();
    DeviceArray<int> n_ = with_a_spare(sizes_.n);
    DeviceArray<int> ld_ = with_a_spare(sizes_.ld);
    DeviceArray<int> info_{sizes_.n.size()};
    Packed<Scalar> A_{size_.batch, [this](int b) { return Index{sizes_.ld[b]} * sizes_.n[b]; },
                      queue_};
    Packed<Scalar> B_{size_.batch, [this](int b) { return Index{sizes_.ld[b]} * nrhs_; }, queue_};
    DeviceArray<Scalar> original_A_{A_.entries.size()};
    DeviceArray<Scalar> original_B_{B_.entries.size()};
    std::optional<DeviceArray<Scalar>> work_;
};

Benchmark rows_of(const char* routine, Call call, std::vector<tuning::Parameter*> parameters) {
    const bool varied = call == Call::factor_varied;
    const std::vector<Size> alike{{8}, {16}, {32}, {64}, {128}, {256}, {512}};
    return {.routine = routine,
            .precision = precision,
            .sizes = varied ? usual_mixes() : alike,
            .make =
                [call](Size size, const Context& context) {
                    return std::make_unique<CholeskyBatch>(size, context, call);
                },
            .gemm_flops_per_second = gemm_flops_per_second,
            .parameters = std::move(parameters),
            .solves = call == Call::solve,
            .members = varied ? Members::varied : Members::alike,
            .hermitian = true,
            .has_strided_form = !varied};
}

const Registration factor_rows(rows_of("potrf_batched", Call::factor,
                                       {&potrf_batched::variant, &potrf_batched::square,
                                        &potrf_batched::max_batch, &potrf_batched::warps,
                                        &potrf_batched::most_blocks, &host_batches::potrf_variant,
                                        &host_batches::instructions}));
const Registration varied_rows(rows_of("potrf_vbatched", Call::factor_varied,
                                       {&potrf_batched::class_variant, &potrf_batched::square,
                                        &potrf_batched::warps}));
const Registration solve_rows(rows_of("potrs_batched", Call::solve,
                                      {&potrf_batched::solve_variant, &potrf_batched::solve_warps,
                                       &potrf_batched::min_columns, &potrf_batched::column_blocks,
                                       &host_batches::potrs_variant}));

}  // namespace
}  // namespace tephra::z::timed
