// One step of LU on the host, on the part of a matrix that starts at the step's diagonal entry.
#pragma once

#include "runtime/views.hpp"
#include "templates/cpu/divide.hpp"
#include "templates/device/pivot.hpp"

namespace tephra::cpu {

/// The row of the first column's pivot.
template <class T>
int find_pivot(Matrix<T> a, int rows) {
    auto best = PivotCandidate<RealOf<T>>::of(a[0], 0, 0);
    for (int i = 1; i < rows; ++i) {
        if (const auto magnitude = abs1(a[i]); magnitude > best.magnitude) best = {magnitude, i};
    }
    return best.row;
}

/// Eliminates below the first row. Returns whether the pivot is zero, which divides nothing.
template <class T>
bool eliminate_below(Matrix<T> a, int rows, int cols) {
    const bool singular = a[0] == T{};
    if (!singular) {
        const Divisor<T> divide(a[0]);
        for (int i = 1; i < rows; ++i) a[i] = divide(a[i]);
    }
    for (int j = 1; j < cols; ++j) {
        const T above = a(0, j);
        for (int i = 1; i < rows; ++i) a(i, j) = subtract_product(a(i, j), a[i], above);
    }
    return singular;
}

}  // namespace tephra::cpu
