// Short names, and how far a check goes on a slow back end, for the suites of BLAS, getri and QR.

#include "test/contract.hpp"
#include "test/support/definite.hpp"
#include "test/support/wide_residuals.hpp"

namespace tephra::z::testing {
namespace {

using Limits = std::numeric_limits<Real>;
using Entries = Dense<Scalar>;

const Scalar not_a_number = make_scalar<Scalar>(Limits::quiet_NaN(), Limits::quiet_NaN());

bool is_slow() {
    return up_to(0, 1) == 1;
}

/// for_each_variant. Where time is short it leaves out the tables' choice, which is one of the
/// rest.
void for_each_choice(tuning::Parameter* way, const std::function<void()>& body) {
    if (way == nullptr || !is_slow()) body();
    if (way == nullptr) return;
    for (const std::string_view choice : way->declaration().choices) {
        const tuning::Force force(*way, choice);
        BOOST_TEST_CONTEXT("way = " << choice) {
            body();
        }
    }
}

/// Between the columns that are checked, since extended precision is slow.
int column_step(int cols, Index work_for_each) {
    constexpr Index affordable = 1 << 22;
    return static_cast<int>(std::min<Index>(cols * work_for_each / affordable, cols / 4)) | 1;
}

}  // namespace
}  // namespace tephra::z::testing
