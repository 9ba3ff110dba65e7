// Short names, and how far a check goes on a slow back end, for the suites of BLAS, inverses and
// QR.

#include "test/contract.hpp"
#include "test/support/definite.hpp"
#include "test/support/wide_residuals.hpp"

namespace tephra::z::testing {
namespace {

using Limits = std::numeric_limits<Real>;
using Entries = Dense<Scalar>;

const Scalar not_a_number = make_scalar<Scalar>(Limits::quiet_NaN(), Limits::quiet_NaN());

/// The whole contract in each way would take the emulator too long. It gets a few orders in each.
inline Routine by_the_tables_if_slow(Routine routine) {
    if (is_slow()) routine.geometry.push_back(std::exchange(routine.parameters, {})[0]);
    return routine;
}

/// Between the columns that are checked, since extended precision is slow.
inline int column_step(int cols, Index work_for_each) {
    constexpr Index affordable = 1 << 22;
    return static_cast<int>(std::min<Index>(cols * work_for_each / affordable, cols / 4)) | 1;
}

}  // namespace
}  // namespace tephra::z::testing
