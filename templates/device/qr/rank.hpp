// The condition and the rank of an upper triangle with a real diagonal, by a team of columns.hpp.
#pragma once

#include "templates/device/qr/columns.hpp"

namespace tephra {

/// Puts row i of size R^-1 below the diagonal of column i, and returns the sum of its squares.
/// Lanes with a size of 0 only keep their warp company.
template <class T, class Lanes, class View>
TEPHRA_HOST_DEVICE RealOf<T> invert_row(const Lanes& lanes, View R, int n,
                                        const RealOf<T>* reciprocals, int i, RealOf<T> size) {
    const RealOf<T> first = size * reciprocals[i];
    RealOf<T> squares = first * first;
    TEPHRA_NO_UNROLL
    for (int j = 1; j < n; ++j) {
        const bool works = size != 0 && j > i;
        T sum = works && lanes.lane == 0 ? R(i, j) * -first : T{};
        for (int l = i + 1 + lanes.lane; l < j && works; l += lanes.lanes)
            sum = subtract_product(sum, R(l, i), R(l, j));
        const T entry = lanes.reduce(sum, [](T a, T b) { return a + b; }) * reciprocals[j];
        if (works && lanes.lane == 0) R(j, i) = entry;
        if (works) squares += abs2(entry);
        lanes.sync();
    }
    return squares;
}

/// |R| |R^-1| in Frobenius's norm, which is no less than R's condition. It is infinite or NaN if R
/// is singular or nearly so. The rows of the inverse take the place of what is below the diagonal.
/// `space` has 3 n entries. Ends with a barrier.
template <class T, class Team, class View>
TEPHRA_HOST_DEVICE RealOf<T> condition_bound(const Team& team, View R, int n, RealOf<T>* space) {
    using Real = RealOf<T>;
    const auto add = [](Real a, Real b) { return a + b; };
    Real* const reciprocals = space;
    Real* const squares = space + n;
    Real* const inverse_squares = squares + n;
    const Real size = std::fabs(real(R(0, 0)));  // both norms are relative to it
    for (int k = team.rank; k < n; k += team.size) reciprocals[k] = 1 / real(R(k, k));
    team.sync();

    const Real scale = reciprocals[0];
    for_each_column(team, 0, n, [&](const auto& lanes, int i, bool there) {
        const Real of_inverse = invert_row<T>(lanes, R, n, reciprocals, i, there ? size : 0);
        const ColumnTail<T, std::remove_cvref_t<decltype(lanes)>, View> column{
            lanes, R.from(0, i), there ? i + 1 : 0, 0};
        const Real of_column = column.fold([=](T entry) { return abs2(entry * scale); }, add);
        if (!there || lanes.lane > 0) return;
        squares[i] = of_column;
        inverse_squares[i] = of_inverse;
    });
    team.sync();

    const auto lanes = team.for_columns(1);
    const auto total = [&](const Real* terms) {
        Real sum = 0;
        for (int k = lanes.lane; k < n; k += lanes.lanes) sum += terms[k];
        return lanes.reduce(sum, add);
    };
    const Real product = total(squares) * total(inverse_squares);
    team.sync();
    return std::sqrt(product);
}

/// Whether estimate_rank would find full rank, given such a bound. The half covers the bound's own
/// rounding.
template <class Real>
TEPHRA_HOST_DEVICE bool proves_full_rank(Real bound, Real rcond) {
    return bound * rcond <= Real(0.5);
}

/// One step of Bischof's incremental condition estimate (SIAM J. Matrix Anal. Appl. 11, 1990). A
/// unit vector u has |u^H R| = sigma. R gains a column, whose product with u is alpha and whose
/// diagonal entry is gamma. The best longer u is a singular vector of [sigma alpha; 0 gamma].
template <class T>
struct SingularEstimate {
    using Real = RealOf<T>;

    Real sigma;
    T kept;      ///< the factor of the old u^H R in the new one
    Real added;  ///< that of R's new row

    static TEPHRA_HOST_DEVICE SingularEstimate of(bool largest, Real sigma, T alpha, Real gamma) {
        const Real size = std::fmax(std::fmax(sigma, std::fabs(gamma)), larger_part(alpha));
        if (!(size > 0)) return {0, make_scalar<T>(1), 0};
        const Real f = sigma / size;
        const Real g = std::hypot(real(alpha) / size, imag(alpha) / size);
        const Real h = std::fabs(gamma) / size;
        const Real most = (std::hypot(f + h, g) + std::hypot(f - h, g)) / 2;

        // The vector of the larger value, by a form in which nothing cancels.
        const Real gap = ((f - h) * (f + h) + g * g) / 2;
        const Real coupling = g * h;
        const Real sum = std::fabs(gap) + std::hypot(gap, coupling);
        const Real tangent = sum > 0 ? coupling / sum : 0;
        const Real cosine = 1 / std::sqrt(1 + tangent * tangent);
        const Real top = gap >= 0 ? cosine : tangent * cosine;
        const Real bottom = gap >= 0 ? tangent * cosine : cosine;

        const T phase = g > 0 ? conj(alpha) / size / g : make_scalar<T>(1);
        const Real sign = std::copysign(Real(1), gamma);
        if (largest) return {most * size, phase * top, sign * bottom};
        const Real least = f < h ? sigma * (h / most) : std::fabs(gamma) * (f / most);
        return {least, phase * -bottom, sign * top};
    }

    [[nodiscard]] TEPHRA_HOST_DEVICE T combined(T old, T entry) const {
        return kept * old + entry * added;
    }
};

/// The order of the largest leading triangle whose estimated condition is at most 1 / rcond, as in
/// LAPACK's gelsy. `space` has 2 n entries. Ends with a barrier.
template <class T, class Team, class View>
TEPHRA_HOST_DEVICE int estimate_rank(const Team& team, View R, int n, RealOf<T> rcond, T* space) {
    T* const of_least = space;  // each is u^H R, as far as R's rows have come
    T* const of_most = space + n;
    for (int j = team.rank; j < n; j += team.size) of_least[j] = of_most[j] = R(0, j);
    SingularEstimate<T> least{std::fabs(real(R(0, 0))), {}, 0};
    SingularEstimate<T> most = least;
    int rank = least.sigma > 0 ? 1 : 0;
    team.sync();

    TEPHRA_NO_UNROLL
    for (int k = 1; k < n; ++k) {
        least = SingularEstimate<T>::of(false, least.sigma, of_least[k], real(R(k, k)));
        most = SingularEstimate<T>::of(true, most.sigma, of_most[k], real(R(k, k)));
        if (rank == k && least.sigma > 0 && most.sigma * rcond <= least.sigma) ++rank;
        for (int j = k + 1 + team.rank; j < n; j += team.size) {
            of_least[j] = least.combined(of_least[j], R(k, j));
            of_most[j] = most.combined(of_most[j], R(k, j));
        }
        team.sync();
    }
    return rank;
}

}  // namespace tephra
