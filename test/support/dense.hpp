// Matrices on the host, with tight columns.
#pragma once

#include <algorithm>
#include <cstring>
#include <initializer_list>
#include <random>
#include <vector>

#include "runtime/scalar.hpp"
#include "runtime/views.hpp"

namespace tephra::test {

using Random = std::mt19937;

inline int uniform(Random& random, int least, int most) {
    return std::uniform_int_distribution(least, most)(random);
}

template <class T>
struct Dense {
    int rows = 0;
    int cols = 0;
    std::vector<T> entries;

    Dense() = default;
    Dense(int m, int n, T value = {}) : rows(m), cols(n), entries(Index{m} * n, value) {}
    Dense(int m, int n, std::vector<T> values) : rows(m), cols(n), entries(std::move(values)) {}

    T& operator()(Index i, Index j) { return entries[i + j * rows]; }
    const T& operator()(Index i, Index j) const { return entries[i + j * rows]; }

    template <class Entry>
    static Dense tabulate(int m, int n, Entry entry) {
        Dense a(m, n);
        for (int j = 0; j < n; ++j) {
            for (int i = 0; i < m; ++i) a(i, j) = entry(i, j);
        }
        return a;
    }

    /// Real entries, row by row as on paper.
    static Dense from_rows(std::initializer_list<std::initializer_list<double>> rows) {
        return tabulate(
            static_cast<int>(rows.size()), static_cast<int>(rows.begin()->size()),
            [&](int i, int j) {
                return make_scalar<T>(static_cast<RealOf<T>>(rows.begin()[i].begin()[j]));
            });
    }

    /// Each part uniform in [-1, 1].
    static Dense random(int m, int n, Random& random) {
        std::uniform_real_distribution<RealOf<T>> part(-1, 1);
        return tabulate(m, n, [&](int, int) {
            const auto re = part(random);
            return make_scalar<T>(re, part(random));
        });
    }
};

/// Equal as numbers: 0 is -0, and NaN is nothing.
template <class T>
bool same_values(const Dense<T>& a, const Dense<T>& b) {
    return a.rows == b.rows &&
           std::ranges::equal(a.entries, b.entries, [](T x, T y) { return x == y; });
}

template <class T>
bool same_bits(const std::vector<T>& a, const std::vector<T>& b) {
    return a.size() == b.size() &&
           (a.empty() || std::memcmp(a.data(), b.data(), a.size() * sizeof(T)) == 0);
}

template <class T>
bool is_finite(const Dense<T>& a) {
    return std::ranges::all_of(
        a.entries, [](T x) { return std::isfinite(real(x)) && std::isfinite(imag(x)); });
}

}  // namespace tephra::test
