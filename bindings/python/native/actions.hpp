// The small steps between an array library's conventions and LAPACK's. Each runs on any back end,
// through for_each_stripe, and actions.cu lists its kernel.
#pragma once

#include "bindings/python/native/matrices.hpp"
#include "runtime/core/given_pivots.hpp"
#include "runtime/core/striped.hpp"
#include "templates/device/determinant.hpp"

namespace tephra::python {

template <class T>
struct Gather {
    Stack<T> source;
    Matrices<T> target;

    TEPHRA_HOST_DEVICE void operator()(Stripe s) const {
        const T* const column = &source(s.member, 0, s.column);
        for (Index i = s.first; i < target.rows; i += s.step)
            target(s.member, i, s.column) = column[i * source.first.row_step];
    }
};

/// Gives NaN to the members that failed.
template <class T>
struct MarkFailure {
    Matrices<T> X;
    const int* info;

    TEPHRA_HOST_DEVICE void operator()(Stripe s) const {
        for (Index i = s.first; i < X.rows && info[s.member] != 0; i += s.step)
            X(s.member, i, s.column) = nan_of<T>();
    }
};

/// Pivots that count from `base`.
struct GivenPivots {
    Stack<int> values{};
    int base = 0;

    /// As LAPACK counts it, or 0 if it is out of range.
    [[nodiscard]] TEPHRA_HOST_DEVICE int operator()(Index b, int k) const {
        const auto pivot = static_cast<int>(static_cast<unsigned>(values(b, k, 0)) + 1U - base);
        return is_pivot(pivot, k, values.first.rows - 1 - k) ? pivot : 0;
    }
};

/// A bad pivot swaps no rows. The library would report it to whoever next waits for the stream.
struct ImportPivots {
    GivenPivots source;
    Matrices<int> target;

    TEPHRA_HOST_DEVICE void operator()(Stripe s) const {
        const int pivot = source(s.member, s.column);
        target(s.member, s.column, 0) = pivot != 0 ? pivot : s.column + 1;
    }
};

struct CountPivotsFromZero {
    Matrices<int> pivots;

    TEPHRA_HOST_DEVICE void operator()(Stripe s) const { --pivots(s.member, s.column, 0); }
};

/// After a solve with given factors. The first step whose diagonal entry is zero, or whose pivot is
/// bad, turns the solution to NaN and writes `info`, if that is given. Either check may be left
/// out, by giving it no data.
template <class T>
struct CheckFactors {
    Matrices<T> factors;
    GivenPivots pivots;
    Matrices<T> X;
    int* info;

    [[nodiscard]] TEPHRA_HOST_DEVICE int info_of(Index b, int k) const {
        if (pivots.values.first.data != nullptr && pivots(b, k) == 0) return -(k + 1);
        return factors.data != nullptr && factors(b, k, k) == T{} ? k + 1 : 0;
    }

    TEPHRA_HOST_DEVICE void operator()(Stripe s) const {
        const int code = info_of(s.member, s.column);
        if (code == 0) return;
        for (int k = 0; k < s.column; ++k) {
            if (info_of(s.member, k) != 0) return;
        }
        if (info != nullptr) info[s.member] = code;
        for (int j = 0; j < X.cols; ++j) {
            for (int i = 0; i < X.rows; ++i) X(s.member, i, j) = nan_of<T>();
        }
    }
};

/// Turns signs into determinants.
template <class T>
struct Exponentiate {
    Determinants<T> parts;

    TEPHRA_HOST_DEVICE void operator()(Stripe s) const {
        parts.signs[s.member] = parts.signs[s.member] * std::exp(parts.logarithms[s.member]);
    }
};

struct NoteFailure {
    const int* info;
    int* flag;

    TEPHRA_HOST_DEVICE void operator()(Stripe s) const {
        if (info[s.member] != 0) *flag = 1;
    }
};

}  // namespace tephra::python
