// The rows of Cholesky with split floats: its speed, and its error on hard matrices beside the
// vendor's.

#include <cstdio>

#include "generated/potrf_split.hpp"
#include "runtime/cpu/parallel.hpp"

namespace tephra::z::timed {
namespace {

enum class Hardness { graded, ill_conditioned, barely_definite };

class HardProblem : public CholeskyProblem {
public:
    HardProblem(Size size, const Context& context, Hardness hardness)
        : CholeskyProblem(size, context, {"tephra_zpotrf_split", tephra_zpotrf_split}) {
        // Each row has a point in a square, a scale, and for a complex matrix a phase.
        const auto drawn = [](int i, int which) -> double {
            return real(random_entry(Index{4} * i + which));
        };
        std::vector<std::complex<double>> points(n_);
        std::vector<std::complex<double>> scales(n_);
        for (int i = 0; i < n_; ++i) {
            points[i] = {drawn(i, 0), drawn(i, 1)};
            scales[i] = std::polar(hardness == Hardness::graded ? std::pow(1e6, drawn(i, 2)) : 1,
                                   is_complex<Scalar> ? 3 * drawn(i, 3) : 0);
        }
        const double jitter = 8 * std::sqrt(n_) * std::numeric_limits<Real>::epsilon();
        const auto entry = [&](int i, int j) {
            if (hardness == Hardness::ill_conditioned)
                return (std::min(i, j) + 1.0) / (std::max(i, j) + 1);
            const double squared = std::norm(points[i] - points[j]);
            if (hardness == Hardness::graded)
                return std::exp(-4 * std::sqrt(squared)) + (i == j ? 0.01 : 0);
            return std::exp(-4 * squared) + (i == j ? jitter : 0);
        };
        Dense<Scalar> A(n_, n_);
        for_each_member(n_, [&](Index column) {
            const auto j = static_cast<int>(column);
            for (int i = 0; i < n_; ++i) {
                const std::complex<double> value = entry(i, j) * scales[i] * std::conj(scales[j]);
                A(i, j) = make_scalar<Scalar>(static_cast<Real>(value.real()),
                                              i == j ? 0 : static_cast<Real>(value.imag()));
            }
        });
        magma_zsetmatrix(n_, n_, A.entries.data(), n_, original_.data(), size.ld, queue_);
    }

    bool correct() override { return error() <= ratio_limit * std::sqrt(n_); }

    std::string remark() override {
        const double ours = error();
        restore();
        vendor();
        std::array<char, 64> text{};
        std::snprintf(text.data(), text.size(), "error=%.0f/%.0f", ours, error());
        return text.data();
    }

private:
    /// The largest where 48 rows cross, in roundoffs of sqrt(A(i, i) A(j, j)).
    [[nodiscard]] double error() const {
        if ((by_vendor_ ? vendor_.info(queue_) : info_) != 0) return INFINITY;
        long double most = 0;
        for_each_crossing(48, [&](const Crossing& at) {
            const long double own = in_roundoffs<Scalar>(at.residual, at.diagonal);
            most = std::isnan(own) || own > most ? own : most;
        });
        return static_cast<double>(most);
    }
};

Benchmark hard_rows(const char* routine, Hardness hardness) {
    Benchmark rows = rows_of(routine, {}, {{8192}, {16'384}}, {});
    rows.make = [hardness](Size size, const Context& context) {
        return std::make_unique<HardProblem>(size, context, hardness);
    };
    return rows;
}

const Registration split_rows(rows_of("potrf_split", {"tephra_zpotrf_split", tephra_zpotrf_split},
                                      {{8192}, {16'384}, {32'768}},
                                      {&potrf_split::stride, &potrf_split::leaf}));
const Registration graded_rows(hard_rows("potrf_split_graded", Hardness::graded));
const Registration ill_rows(hard_rows("potrf_split_ill_conditioned", Hardness::ill_conditioned));
const Registration barely_rows(hard_rows("potrf_split_barely_definite", Hardness::barely_definite));

}  // namespace
}  // namespace tephra::z::timed
