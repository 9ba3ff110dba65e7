// The like of actions.hpp, for lists in which each matrix has its own size.
#pragma once

#include "bindings/python/native/actions.hpp"

namespace tephra::python {

/// Takes host values to the device as a kernel's argument, which a graph keeps. It would keep only
/// the address of a copy's source.
struct Upload {
    static constexpr int most = 1000;

    int* target;
    int words[most];

    TEPHRA_HOST_DEVICE void operator()(Stripe s) const { target[s.column] = words[s.column]; }
};

/// Copies each source to its target. A source with no data is an identity. Each stripe goes on to
/// every `columns`-th column.
template <class T>
struct CopyEach {
    const Matrices<T>* sources;
    const Matrices<T>* targets;
    int columns;
    const int* info = nullptr;      ///< a member that failed gets NaN
    magma_uplo_t part = MagmaFull;  ///< the rest gets zeros
    int shift = 0;                  ///< added to pivots

    TEPHRA_HOST_DEVICE T entry(const Matrices<T>& source, bool failed, Index i, Index j) const {
        if constexpr (std::is_same_v<T, int>) {
            return static_cast<int>(static_cast<unsigned>(source(0, i, j)) + shift);
        } else {
            if (failed) return nan_of<T>();
            if (source.data == nullptr) return make_scalar<T>(i == j ? 1 : 0);
            const bool outside = part == MagmaLower ? i < j : part == MagmaUpper && i > j;
            return outside ? T{} : source(0, i, j);
        }
    }

    TEPHRA_HOST_DEVICE void operator()(Stripe s) const {
        const Matrices<T> source = sources[s.member];
        const Matrices<T> target = targets[s.member];
        const bool failed = Skip{info}(s.member);
        for (Index j = s.column; j < target.cols; j += columns) {
            for (Index i = s.first; i < target.rows; i += s.step)
                target(0, i, j) = entry(source, failed, i, j);
        }
    }
};

/// Writes `info` as CheckFactors does, and puts harmless pivots in place of bad ones.
template <class T>
struct CheckEach {
    const Matrices<T>* factors;
    const Matrices<int>* pivots;
    int* info;

    TEPHRA_HOST_DEVICE void operator()(Stripe s) const {
        const Matrices<T> LU = factors[s.member];
        int code = 0;
        for (int k = LU.rows - 1; k >= 0; --k) {
            if (LU(0, k, k) == T{}) code = k + 1;
            int& pivot = pivots[s.member](0, k, 0);
            if (is_pivot(pivot, k, LU.rows - 1 - k)) continue;
            pivot = k + 1;
            code = -(k + 1);
        }
        info[s.member] = code;
    }
};

template <class T>
struct MultiplyEachDiagonal {
    const Matrices<T>* factors;
    const Matrices<int>* pivots;
    Determinants<T> results;

    TEPHRA_HOST_DEVICE void operator()(Stripe s) const {
        const Matrices<T> LU = factors[s.member];
        Determinant<T> product;
        for (int k = 0; k < LU.rows; ++k) {
            const bool swapped = pivots[s.member](0, k, 0) != k + 1;
            product = product * Determinant<T>::of_step(LU(0, k, k), swapped);
        }
        results.store(s.member, product);
    }
};

}  // namespace tephra::python
