// How to run and check that routine.

#include "bench/common.hpp"

namespace tephra::z::timed {
namespace {

struct Twice : bench::Problem {
    explicit Twice(int n) {
        tephra = [this, n] { x = tephra_ztwice(x, n); };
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

}  // namespace
}  // namespace tephra::z::timed
