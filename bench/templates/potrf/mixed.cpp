// The rows of the solvers that refine, beside the vendor's factor and solve in full precision.

//% precisions zc, ds
#include "bench/potrf.hpp"
#include "generated/potrf_mixed.hpp"
#include "test/support/circulant.hpp"

namespace tephra::zc::timed {
namespace {

using namespace bench;
using namespace test;
using namespace z::timed;

struct Arguments {
    Size size;
    Scalar* A;
    Scalar* B;
    Scalar* X;
    Scalar* work;
    LowScalar* low_work;
    int* iter;
    int* info;
};

/// Calls a routine of Tephra's, or of MAGMA's, which may be null.
template <class Routine>
std::function<void()> bound(Routine* routine, const Arguments& a) {
    if (routine == nullptr) return nullptr;
    return [routine, a] {
        const auto call = [&](auto... work) {
            const int n = a.size.rows;
            routine(a.size.uplo, n, a.size.nrhs, a.A, a.size.ld, a.B, n, a.X, n, work..., a.iter,
                    a.info);
        };
        if constexpr (std::is_same_v<Routine, decltype(magma_zcposv_gpu)>) {
            call(a.work, a.low_work);
        } else {
            call();
        }
    };
}

enum class Condition { hundred, million };

class MixedProblem : public Problem {
public:
    template <class Routine>
    MixedProblem(Size size, const Context& context, const char* symbol, Routine* routine,
                 Condition condition)
        : size_(size), queue_(context.queue) {
        Random random(1);
        if (condition == Condition::hundred) {
            fill_well_conditioned(random);
        } else {
            fill_matrix(Circulant<Scalar>(n_, 1e6, random));
        }
        fill_random(B_, queue_, Draw::second);
        const Arguments arguments{size,         A_.data(),        B_.data(), X_.data(),
                                  work_.data(), low_work_.data(), &iter_,    &info_};
        tephra = bound(routine, arguments);
        if (context.magma) magma = bound(context.magma->twin(symbol, routine), arguments);
        vendor = [this] {
            vendor_.factor();
            vendor_.solve(X_.data());
            by_vendor_ = true;
        };
        bytes = 0.5 * sizeof(Scalar) * n_ * n_;
        flops = flops_per_fma * factoring_fmas(n_, n_) / 2;
    }

    void restore() override {
        iter_ = 0;
        info_ = -1;
        by_vendor_ = false;
        copy_array(original_, A_, queue_);
        copy_array(B_, X_, queue_);
    }

    /// LAPACK's ratio, from a few rows of the last column. A fall-back to double precision is not
    /// what the row times.
    bool correct() override {
        if ((by_vendor_ ? vendor_.info(queue_) : info_) != 0 || iter_ < 0) return false;
        const Index last = Index{size_.nrhs - 1} * n_;
        const Dense<Wide> b = widen(download(B_, last, n_, 1, n_, queue_));
        const Dense<Wide> x = widen(download(X_, last, n_, 1, n_, queue_));
        const int ld = size_.ld;
        long double error = 0;
        long double row_sums = 0;
        for (int i = n_ - 1; i >= 0; i -= n_ / samples + 1) {
            const Dense<Wide> row = widen(download(original_, i, 1, n_, ld, queue_));
            const Dense<Wide> column = widen(download(original_, Index{i} * ld, n_, 1, ld, queue_));
            Wide residual = b(i, 0);
            for (int j = 0; j < n_; ++j) {
                const bool stored = (j <= i) == (size_.uplo == MagmaLower);
                const Wide entry = stored ? row(0, j) : std::conj(column(j, 0));
                residual -= entry * x(j, 0);
                row_sums += std::abs(entry);
            }
            error += std::abs(residual);
        }
        return in_roundoffs<Scalar>(error, row_sums * column_norm(x, 0) / n_) < ratio_limit;
    }

    std::string remark() override { return "iter=" + std::to_string(iter_); }

private:
    static constexpr int samples = 16;

    /// Independent entries put the eigenvalues within a known radius of the diagonal, which is then
    /// chosen for a condition number of 100. A small matrix strays further, and gets a margin.
    void fill_well_conditioned(Random& random) const {
        const double radius = 2 * std::sqrt(n_ * (is_complex<Scalar> ? 2.0 : 1.0) / 3);
        const Scalar diagonal = make_scalar<Scalar>(radius * 101 / 99 + (n_ < 2048 ? 2 : 0));
        const auto part = [&] { return static_cast<double>(random()) * 0x1p-31 - 1; };
        fill_matrix([&](int i, int j) {
            const double re = part();
            const Scalar entry = make_scalar<Scalar>(re, is_complex<Scalar> ? part() : 0);
            return i == j ? diagonal : entry;
        });
    }

    template <class Entry>
    void fill_matrix(const Entry& entry) const {
        std::vector<Scalar> column(n_);
        for (int j = 0; j < n_; ++j) {
            const int first = size_.uplo == MagmaLower ? j : 0;
            const int length = size_.uplo == MagmaLower ? n_ - j : j + 1;
            for (int k = 0; k < length; ++k) column[k] = entry(first + k, j);
            magma_zsetvector(length, column.data(), 1,
                             original_.data() + first + Index{j} * size_.ld, 1, queue_);
        }
    }

    Size size_;
    int n_ = size_.rows;
    magma_queue_t queue_;
    DeviceArray<Scalar> A_{static_cast<std::size_t>(size_.ld) * n_};
    DeviceArray<Scalar> original_{A_.size()};
    DeviceArray<Scalar> B_{static_cast<std::size_t>(size_.nrhs) * n_};
    DeviceArray<Scalar> X_{B_.size()};
    DeviceArray<Scalar> work_{B_.size()};
    DeviceArray<LowScalar> low_work_{A_.size() + B_.size()};
    VendorCholesky vendor_{size_, A_.data()};
    int iter_ = 0;
    int info_ = -1;
    bool by_vendor_ = false;
};

template <class Routine>
Benchmark rows_of(const char* name, const char* symbol, Routine* routine,
                  Condition condition = Condition::hundred) {
    return {.routine = name,
            .precision = precision,
            .sizes = {{4096}, {16'384}, {32'768}},
            .make =
                [=](Size size, const Context& context) {
                    return std::make_unique<MixedProblem>(size, context, symbol, routine,
                                                          condition);
                },
            .gemm_flops_per_second = gemm_flops_per_second,
            .parameters = {&posv::products, &posv::inverse},
            .solves = true,
            .members = Members::one,
            .hermitian = true};
}

const Registration single_rows(rows_of("posv_mixed", "magma_zcposv_gpu", magma_zcposv_gpu));
const Registration ill_rows(rows_of("posv_mixed_ill_conditioned", "magma_zcposv_gpu",
                                    magma_zcposv_gpu, Condition::million));
//% if not complex
const Registration half_rows(rows_of("shposv_native", "magma_dshposv_native",
                                     magma_dshposv_native));
//% endif

}  // namespace
}  // namespace tephra::zc::timed
