// What dense and band LU share in taking LAPACK's factors as the answer.
#pragma once

#include <boost/test/unit_test.hpp>

#include "test/support/residuals.hpp"

namespace tephra::test {

/// x times 2^exponent.
template <class T>
T scaled(T x, int exponent) {
    return make_scalar<T>(std::ldexp(real(x), exponent), std::ldexp(imag(x), exponent));
}

/// Rounding may settle a near tie the other way, after which the pivots part for good.
template <class Factors>
void verify_pivots(const Factors& LU, const std::vector<int>& pivots, const Factors& lapacks_LU,
                   const std::vector<int>& lapacks_pivots) {
    const auto parting = std::ranges::mismatch(pivots, lapacks_pivots).in1;
    if (parting == pivots.end()) return;
    const auto k = static_cast<int>(parting - pivots.begin());
    using Real = decltype(abs1(LU(k, k)));
    const Real gap = std::abs(abs1(LU(k, k)) / abs1(lapacks_LU(k, k)) - 1);
    BOOST_TEST(gap < ratio_limit * static_cast<Real>(k) * std::numeric_limits<Real>::epsilon(),
               "pivot " << k << " is not LAPACK's");
}

}  // namespace tephra::test
