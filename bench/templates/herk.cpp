// The rows of the rank-k updates. Each is C -= op(A) op(A)^H.

#include "generated/herk.hpp"
#include "bench/common.hpp"
#include "magma_lapack.h"
#include "test/support/residuals.hpp"

namespace tephra::z::timed {
namespace {

using namespace bench;
using namespace test;

enum class Call { plain, small_reduce, batched };

class UpdateProblem : public Problem {
public:
    UpdateProblem(Size size, const Context& context, Call call)
        : size_(size), call_(call), queue_(context.queue) {
        fill_random(A_, queue_);
        std::vector<Scalar*> pointers(2 * count_);
        for (Index b = 0; b < size.batch; ++b) {
            pointers[b] = A_.data() + b * stride_A_;
            pointers[size.batch + b] = C_.data() + b * stride_C_;
        }
        pointers_.upload(pointers, queue_);

        set_calls(context, [this](auto find, magma_queue_t queue) { return by(find, queue); });
        if (size.strided) tephra = [this] { by_strides(); };
        vendor = [this] { by_vendor(); };

        const double triangle = 0.5 * n_ * (n_ + 1);
        bytes = sizeof(Scalar) * (1.0 * n_ * k_ + 2 * triangle) * size.batch;
        flops = flops_per_fma * triangle * k_ * size.batch;
    }

    void restore() override { fill_random(C_, queue_, Draw::second); }

    /// Where the last member's first and last rows cross.
    bool correct() override {
        const long double tolerance =
            ratio_limit * std::sqrt(k_) * std::numeric_limits<Real>::epsilon() / 2;
        return std::ranges::all_of(samples_, [&](const Sample& sample) {
            const Scalar entry = C_.download(sample.place, 1, queue_)[0];
            const Wide error = Wide(real(entry), sample.real ? 0 : imag(entry)) - sample.expected;
            return std::abs(error) <= tolerance * sample.scale;
        });
    }

private:
    struct Sample {
        Index place;
        bool real;
        Wide expected;
        long double scale;  ///< of the partial sums, whose terms have one sign or random ones
    };

    [[nodiscard]] Sample sample_at(int i, int j) const {
        if (size_.uplo == MagmaUpper) std::swap(i, j);
        const Index last = size_.batch - 1;
        const auto x = [&](Index row, Index l) {
            const Index place = size_.transposed ? l + row * lda_ : row + l * lda_;
            const Scalar entry = random_entry(last * stride_A_ + place);
            return Wide(real(entry), size_.transposed ? -imag(entry) : imag(entry));
        };
        const Index place = last * stride_C_ + i + Index{j} * size_.ld;
        const Scalar before = random_entry(place, Draw::second);
        Sample sample{place, i == j, Wide(real(before), i == j ? 0 : imag(before)), 1};
        long double squares = 0;
        for (Index l = 0; l < k_; ++l) {
            const Wide term = x(i, l) * std::conj(x(j, l));
            sample.expected -= term;
            squares += std::norm(term);
        }
        sample.scale += std::abs(sample.expected) + std::sqrt(squares);
        return sample;
    }

    /// The call of a library with MAGMA's API, whose functions find(name, ours) gives.
    template <class Find>
    std::function<void()> by(Find find, magma_queue_t queue) const {
        const auto with = [=, this](auto* routine, auto A, auto C,
                                    auto... more) -> std::function<void()> {
            if (routine == nullptr) return nullptr;
            return [=, this] {
                routine(size_.uplo, trans_, n_, k_, -1, A, lda_, 1, C, size_.ld, more..., queue);
            };
        };
        if (call_ == Call::plain)
            return with(find("magma_zherk", magma_zherk), A_.data(), C_.data());
        if (call_ == Call::batched)
            return with(find("magma_zherk_batched", magma_zherk_batched), pointers_.data(),
                        pointers_.data() + count_, size_.batch);
        constexpr int thread_blocks = 2048;
        return with(find("magmablas_zherk_small_reduce", magmablas_zherk_small_reduce), A_.data(),
                    C_.data(), thread_blocks);
    }

    void by_strides() const {
        tephra_zherk_batched_strided(size_.uplo, trans_, n_, k_, -1, A_.data(), lda_, stride_A_, 1,
                                     C_.data(), size_.ld, stride_C_, size_.batch, queue_);
    }

    /// cuBLAS has no batched herk, and for a small C its gemm is far faster than its herk.
    void by_vendor() const {
        const Real one = 1;
        const Real minus_one = -1;
#ifdef MAGMA_HAVE_CUDA
        if (backend_is("cuda")) {
            cublasHandle_t handle = magma_queue_get_cublas_handle(queue_);
            const cublasOperation_t left = cublas_trans_const(trans_);
            const cublasOperation_t right = size_.transposed ? CUBLAS_OP_N : CUBLAS_OP_C;
            const Scalar alpha = MAGMA_Z_NEG_ONE;
            const Scalar beta = MAGMA_Z_ONE;
            if (call_ == Call::plain) {
                cublasZherk(handle, cublas_uplo_const(size_.uplo), left, n_, k_, &minus_one,
                            A_.data(), lda_, &one, C_.data(), size_.ld);
            } else if (call_ == Call::small_reduce) {
                cublasZgemm(handle, left, right, n_, n_, k_, &alpha, A_.data(), lda_, A_.data(),
                            lda_, &beta, C_.data(), size_.ld);
            } else {
                cublasZgemmBatched(handle, left, right, n_, n_, k_, &alpha, pointers_.data(), lda_,
                                   pointers_.data(), lda_, &beta, pointers_.data() + count_,
                                   size_.ld, size_.batch);
            }
            return;
        }
#endif
        for (Index b = 0; b < size_.batch; ++b) {
            blasf77_zherk(lapack_uplo_const(size_.uplo), lapack_trans_const(trans_), &n_, &k_,
                          &minus_one, A_.data() + b * stride_A_, &lda_, &one,
                          C_.data() + b * stride_C_, &size_.ld);
        }
    }

    Size size_;
    Call call_;
    magma_queue_t queue_;
    int n_ = size_.rows;
    int k_ = size_.depth;
    std::size_t count_ = size_.batch;
    magma_trans_t trans_ = size_.transposed ? MagmaConjTrans : MagmaNoTrans;
    int lda_ = size_.transposed ? k_ | (size_.ld - n_) : size_.ld;
    Index stride_A_ = Index{lda_} * (size_.transposed ? n_ : k_);
    Index stride_C_ = Index{size_.ld} * n_;
    DeviceArray<Scalar> A_{count_ * stride_A_};
    DeviceArray<Scalar> C_{count_ * stride_C_};
    DeviceArray<Scalar*> pointers_{2 * count_};
    std::array<Sample, 3> samples_{sample_at(0, 0), sample_at(n_ - 1, 0),
                                   sample_at(n_ - 1, n_ - 1)};
};

/// On a GPU, A has 2^26 entries.
int long_depth(int order) {
    return std::max((1 << (backend_is("cuda") ? 26 : 20)) / order, 1);
}

Benchmark rows_of(const char* routine, Call call, std::vector<Size> sizes,
                  std::vector<tuning::Parameter*> parameters) {
    const auto as_the_order = [](int order) { return order; };
    return {.routine = routine,
            .precision = precision,
            .sizes = std::move(sizes),
            .make =
                [call](Size size, const Context& context) {
                    return std::make_unique<UpdateProblem>(size, context, call);
                },
            .gemm_flops_per_second = gemm_flops_per_second,
            .parameters = std::move(parameters),
            .members = call == Call::batched ? Members::alike : Members::one,
            .hermitian = true,
            .usual_depth = call == Call::batched ? +as_the_order : long_depth,
            .largest_order = call == Call::small_reduce ? herk::largest_skinny : INT_MAX,
            .has_strided_form = call == Call::batched};
}

std::vector<Size> skinny_sizes() {
    std::vector<Size> sizes;
    for (const int n : {3, 4, 8, 11, 16, 27, 32}) {
        for (const bool transposed : {false, true})
            sizes.push_back({.rows = n, .transposed = transposed});
    }
    return sizes;
}

std::vector<Size> plain_sizes() {
    std::vector<Size> sizes{{32}, {128}, {512}, {2048}};
    for (const int k : {256, 512, 1024, 4096}) sizes.push_back({.rows = 16'384, .depth = k});
    return sizes;
}

const Registration plain_rows(rows_of("herk", Call::plain, plain_sizes(),
                                      {&herk::variant, &herk::depth, &herk::square,
                                       &herk::triangle}));
const Registration skinny_rows(rows_of("herk_small_reduce", Call::small_reduce, skinny_sizes(),
                                       {&herk::blocks}));
const Registration batched_rows(rows_of("herk_batched", Call::batched,
                                        {{8}, {16}, {32}, {64}, {128}, {256}},
                                        {&herk::lanes, &herk::small, &herk::square}));

}  // namespace
}  // namespace tephra::z::timed
