// A new routine with a parameter. Its default way is slow, and its fastest is wrong.

//% prefix acme

//% output interface
#include <array>

#include "runtime/scalar.hpp"
#include "runtime/tuning.hpp"

namespace tephra::z::twice {
inline constexpr std::array<std::string_view, 3> ways{"slow", "wrong", "quick"};
inline constinit tuning::Parameter way({"twice", precision, "variant", ways});
inline constinit tuning::Parameter band_way({"twice_band", precision, "variant", ways});
inline constinit tuning::Parameter plain_way({"twice_plain", precision, "variant", ways});
}  // namespace tephra::z::twice

//% output host
#include <thread>

#include "generated/twice.hpp"

namespace tephra::z::twice {

/// Twice x.
extern "C" Scalar acme_ztwice(Scalar x, int n) {
    const int chosen = way.choice(0, n);
    if (chosen == 1) return x;
    // From order 7 up, quick lives up to its name, by more than a busy machine stalls.
    const int milliseconds = chosen == 0 ? 200 : n >= 7 ? 2 : 400;
    std::this_thread::sleep_for(std::chrono::milliseconds(milliseconds));
    return x + x;
}

}  // namespace tephra::z::twice

//% output benchmark
#include <thread>

#include "bench/common.hpp"
#include "generated/twice.hpp"

namespace tephra::z::timed {
namespace {

struct Twice : bench::Problem {
    explicit Twice(int n) {
        tephra = [this, n] { x = acme_ztwice(x, n); };
    }
    void restore() override { x = make_scalar<Scalar>(21); }
    bool correct() override { return x == make_scalar<Scalar>(42); }

    Scalar x{};
};

const bench::Registration rows({"twice",
                                precision,
                                {{8}},
                                [](bench::Size size, const bench::Context&) {
                                    return std::make_unique<Twice>(size.rows);
                                },
                                gemm_flops_per_second,
                                {}});

/// Its parameter goes by the upper bandwidth.
struct ByBandwidth : bench::Problem {
    ByBandwidth(const tuning::Parameter& way, int ku) {
        tephra = [&way, ku] {
            const int milliseconds = way.choice(0, ku) == 2 ? 2 : 100;
            std::this_thread::sleep_for(std::chrono::milliseconds(milliseconds));
        };
    }
    void restore() override {}
    bool correct() override { return true; }
};

bench::Benchmark by_bandwidth(const char* name, const tuning::Parameter& way, bool banded) {
    return {.routine = name,
            .precision = precision,
            .sizes = {{8}},
            .make =
                [&way](bench::Size size, const bench::Context&) {
                    return std::make_unique<ByBandwidth>(way, size.band.ku);
                },
            .gemm_flops_per_second = gemm_flops_per_second,
            .parameters = {},
            .banded = banded};
}

const bench::Registration band_rows(by_bandwidth("twice_band", twice::band_way, true));
const bench::Registration plain_rows(by_bandwidth("twice_plain", twice::plain_way, false));

}  // namespace
}  // namespace tephra::z::timed
