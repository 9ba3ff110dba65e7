// A dense Hermitian matrix with a known condition number, which is quick to make at any order.
#pragma once

#include <algorithm>
#include <complex>
#include <numbers>
#include <vector>

#include "test/support/residuals.hpp"

namespace tephra::test {

/// Its eigenvalues fall geometrically from 1 to 1 / condition, over the frequencies in a random
/// order. In a real one, they come in pairs.
template <class T>
class Circulant {
public:
    Circulant(int n, double condition, Random& random) : column_(n) {
        const int distinct = is_complex<T> ? n : n / 2 + 1;
        std::vector<double> values(distinct);
        for (int k = 0; k < distinct; ++k) {
            values[k] = std::pow(condition, -k / std::max(distinct - 1.0, 1.0));
            std::swap(values[k], values[random() % (k + 1)]);
        }
        std::vector<std::complex<double>> roots(n);
        for (int k = 0; k < n; ++k) roots[k] = std::polar(1.0 / n, 2 * std::numbers::pi * k / n);
        for (int i = 0; i < n; ++i) {
            std::complex<double> sum = 0;
            for (int k = 0, power = 0; k < n; ++k, power += power < n - i ? i : i - n)
                sum += values[k < distinct ? k : n - k] * roots[power];
            column_[i] = make_scalar<T>(static_cast<RealOf<T>>(sum.real()),
                                        i == 0 ? 0 : static_cast<RealOf<T>>(sum.imag()));
        }
    }

    T operator()(int i, int j) const { return i >= j ? column_[i - j] : conj(column_[j - i]); }

    [[nodiscard]] Dense<T> dense() const {
        const auto n = static_cast<int>(column_.size());
        return Dense<T>::tabulate(n, n, [this](int i, int j) { return (*this)(i, j); });
    }

private:
    std::vector<T> column_;
};

}  // namespace tephra::test
