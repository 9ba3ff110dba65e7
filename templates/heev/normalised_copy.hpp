// What the host's LAPACK is given, for eigenvalues and for singular values.
#pragma once

#include <algorithm>
#include <climits>
#include <vector>

#include "templates/device/convergence.hpp"

namespace tephra::cpu {

/// Brings the entries near to 1. LAPACK must not see them if the result's info is not 0: it may
/// then print, or never end.
template <class T>
Normalisation<RealOf<T>> normalise(std::vector<T>& entries) {
    RealOf<T> largest = 0;
    for (const T entry : entries) largest = std::max(largest, size_or_infinity(entry));
    const auto normalised = Normalisation<RealOf<T>>::of(largest);
    for (T& entry : entries) entry = normalised(entry);
    return normalised;
}

/// Copies entry(i, j) to a matrix, or NaN if its member has failed.
template <class T, class Entries>
void store_result(Strided<T> result, int rows, int cols, int info, Entries entry) {
    const T nan = make_scalar<T>(NAN, NAN);
    for (int j = 0; j < cols; ++j) {
        for (int i = 0; i < rows; ++i) result(i, j) = info == 0 ? entry(i, j) : nan;
    }
}

/// Whether LAPACK's integers can count so much workspace. Divide and conquer needs several times
/// the matrix, so the largest orders take the QR algorithm.
constexpr bool lapack_can_count(double entries) {
    return entries < INT_MAX;
}

}  // namespace tephra::cpu
