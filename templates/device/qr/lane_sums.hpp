// Several sums over the lanes of a group at once.
#pragma once

#include "runtime/scalar.hpp"

namespace tephra::device {

/// Of each Width neighbouring lanes, number w gets their sum of term(First + w), if that column is
/// before End. Sums share their shuffles, so that each takes about one, and not up to five.
/// Lanes has `lane` and exchange(value, mask), which is as shuffle_xor.
template <int Width, int First, int End, class T, class Lanes, class Term>
TEPHRA_HOST_DEVICE T sum_for_each_lane(const Lanes& lanes, const Term& term) {
    constexpr int half = Width / 2;
    if constexpr (Width == 1) {
        return term(First);
    } else if constexpr (First + half >= End) {
        const T low = sum_for_each_lane<half, First, End, T>(lanes, term);
        return low + lanes.exchange(low, half);
    } else {
        const T low = sum_for_each_lane<half, First, End, T>(lanes, term);
        const T high = sum_for_each_lane<half, First + half, End, T>(lanes, term);
        const bool upper = (lanes.lane & half) != 0;
        return (upper ? high : low) + lanes.exchange(upper ? low : high, half);
    }
}

}  // namespace tephra::device
