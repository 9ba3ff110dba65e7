// The scalar types of each precision, and arithmetic that host code and kernels share.
#pragma once

#include <cmath>
#include <type_traits>

#include "magma_operators.h"
#include "runtime/core/attributes.hpp"

namespace tephra {

template <class T>
using RealOf = decltype(real(T{}));

template <class T>
constexpr bool is_complex = !std::is_same_v<T, RealOf<T>>;

/// re + i * im; a real type drops im.
template <class T>
TEPHRA_HOST_DEVICE T make_scalar(RealOf<T> re, [[maybe_unused]] RealOf<T> im = 0) {
    if constexpr (is_complex<T>) {
        return {re, im};
    } else {
        return re;
    }
}

template <class T>
TEPHRA_HOST_DEVICE T conj_if(bool conjugated, T value) {
    return conjugated ? conj(value) : value;
}

/// factor * value. A factor that is real acts on each part alone, and so makes no NaN of an
/// infinity.
template <class T>
TEPHRA_HOST_DEVICE T scaled_by(T factor, T value) {
    return imag(factor) == 0 ? value * real(factor) : factor * value;
}

/// The square of the modulus.
template <class T>
TEPHRA_HOST_DEVICE RealOf<T> abs2(T value) {
    if constexpr (is_complex<T>) {
        return value.x * value.x + value.y * value.y;
    } else {
        return value * value;
    }
}

/// c - a * b, in an order that lets every product fuse with a sum.
template <class T>
TEPHRA_HOST_DEVICE T subtract_product(T c, T a, T b) {
    if constexpr (is_complex<T>) {
        return {(c.x - a.x * b.x) + a.y * b.y, (c.y - a.x * b.y) - a.y * b.x};
    } else {
        return c - a * b;
    }
}

/// Magnitudes from 1 / moderate_limit up to moderate_limit can be squared and inverted without
/// overflow or loss to underflow.
template <class Real>
constexpr Real moderate_limit = std::is_same_v<Real, float> ? Real(0x1p60F) : Real(0x1p500);

template <class T>
TEPHRA_HOST_DEVICE bool is_moderate(T value) {
    constexpr auto limit = moderate_limit<RealOf<T>>;
    return abs1(value) >= 1 / limit && abs1(value) < limit;
}

// A template's code lives in one of these namespaces, so its names need no precision letter.

namespace s {
using Scalar = float;
using Real = float;
constexpr char precision = 's';
}  // namespace s

namespace d {
using Scalar = double;
using Real = double;
constexpr char precision = 'd';
}  // namespace d

namespace c {
using Scalar = magmaFloatComplex;
using Real = float;
constexpr char precision = 'c';
}  // namespace c

namespace z {
using Scalar = magmaDoubleComplex;
using Real = double;
constexpr char precision = 'z';
}  // namespace z

// A mixed pair works in its first precision and has the second as Low.

namespace ds {
using d::precision, d::Real, d::Scalar;
using LowScalar = s::Scalar;
using LowReal = s::Real;
}  // namespace ds

namespace zc {
using z::precision, z::Real, z::Scalar;
using LowScalar = c::Scalar;
using LowReal = c::Real;
}  // namespace zc

}  // namespace tephra
