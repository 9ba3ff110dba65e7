// The entries of a lower triangle, numbered row by row.
#pragma once

#include <cmath>

#include "runtime/views.hpp"

namespace tephra::device {

TEPHRA_HOST_DEVICE constexpr Index triangular(Index side) {
    return side * (side + 1) / 2;
}

struct Position {
    int i, j;
};

TEPHRA_HOST_DEVICE Position in_triangle(Index item) {
    auto i = static_cast<int>(std::sqrt(2 * static_cast<float>(item)));
    while (triangular(i) > item) --i;
    while (triangular(i + 1) <= item) ++i;
    return {i, static_cast<int>(item - triangular(i))};
}

}  // namespace tephra::device
