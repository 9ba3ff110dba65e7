// The C++ types of the precisions that were built, and small dense matrices of them.
#pragma once

#include <algorithm>
#include <boost/test/unit_test.hpp>
#include <complex>
#include <limits>
#include <tuple>
#include <vector>

#include "magma_config.h"

namespace users {

template <bool Built, class T>
using IfBuilt = std::conditional_t<Built, std::tuple<T>, std::tuple<>>;

// clang-format off
constexpr std::string_view built = ""
#ifdef TEPHRA_HAVE_S
    "s"
#endif
#ifdef TEPHRA_HAVE_D
    "d"
#endif
#ifdef TEPHRA_HAVE_C
    "c"
#endif
#ifdef TEPHRA_HAVE_Z
    "z"
#endif
    ;
// clang-format on

constexpr bool is_built(char precision) {
    return built.find(precision) != std::string_view::npos;
}

using Scalars = decltype(std::tuple_cat(
    IfBuilt<is_built('s'), float>(), IfBuilt<is_built('d'), double>(),
    IfBuilt<is_built('c'), std::complex<float>>(), IfBuilt<is_built('z'), std::complex<double>>()));

template <class T>
T scalar(int real, int imaginary) {
    using Real = decltype(std::real(T{}));
    if constexpr (std::is_same_v<T, Real>) {
        return static_cast<T>(real);
    } else {
        return {static_cast<Real>(real), static_cast<Real>(imaginary)};
    }
}

template <class T>
T conjugate(T value) {
    return T(2) * std::real(value) - value;
}

/// Matrices end to end on the host.
template <class T>
struct Matrices {
    int rows;
    int cols;
    int count;
    std::vector<T> entries = std::vector<T>(std::size_t{1} * rows * cols * count);

    /// With entry(i, j, b) in row i and column j of member b.
    template <class Entry>
    static Matrices of(int rows, int cols, int count, const Entry& entry) {
        Matrices result{rows, cols, count};
        for (int k = 0; T& place : result.entries) {
            place = entry(k % rows, k / rows % cols, k / rows / cols);
            ++k;
        }
        return result;
    }

    /// Small whole numbers with no pattern that matters.
    static Matrices some(int rows, int cols, int count) {
        return of(rows, cols, count, [](int i, int j, int b) {
            return scalar<T>((3 * i + 5 * j + i * j + b) % 7 - 3, (i + 2 * j + 3 * b) % 5 - 2);
        });
    }

    T operator()(int i, int j, int b) const { return entries[(b * cols + j) * rows + i]; }

    [[nodiscard]] Matrices adjoint() const {
        return of(cols, rows, count,
                  [&](int i, int j, int b) { return conjugate((*this)(j, i, b)); });
    }

    Matrices operator*(const Matrices& right) const {
        return of(rows, right.cols, count, [&](int i, int j, int b) {
            T sum{};
            for (int k = 0; k < cols; ++k) sum += (*this)(i, k, b) * right(k, j, b);
            return sum;
        });
    }
};

/// For well-conditioned problems of a few rows: to 30 roundoffs of the largest entry.
template <class T>
void check_close(const std::vector<T>& actual, const Matrices<T>& expected) {
    BOOST_TEST_REQUIRE(actual.size() == expected.entries.size());
    using Real = decltype(std::real(T{}));
    Real largest = 0;
    for (const T& entry : expected.entries) largest = std::max(largest, std::abs(entry));
    const Real bound = 30 * std::numeric_limits<Real>::epsilon() * largest;
    const auto is_close = [&](T a, T b) { return std::abs(a - b) <= bound; };
    BOOST_TEST(std::ranges::equal(actual, expected.entries, is_close));
}

}  // namespace users
