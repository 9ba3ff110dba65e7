// What divide and conquer keeps for each index of one matrix, and how it starts and ends.
#pragma once

#include "templates/device/jacobi/rotations.hpp"
#include "templates/device/spectral/secular.hpp"

namespace tephra {

/// For the eigenvalues of a tridiagonal matrix, or the Singular values of an upper bidiagonal one.
template <class Real, bool Singular>
struct MergeArrays {
    using Pole = secular::Pole<Real>;
    using Root = secular::Root<Real, Singular>;

    /// The order of the first blocks.
    static constexpr int least_order = Singular ? 1 : 2;

    Pole* poles;
    Root* roots;      ///< the shift is 0 for a value that is deflated
    Real* couplings;  ///< the entry of the matrix between this index and the next
    Real* values;
    Real* first_row;  ///< of the right vectors of the block that has this index
    Real* last_row;
    Real* outer_row;     ///< whichever of those is not at the tear
    Real* carried;       ///< from one step to the next, as each says
    Real* left_factors;  ///< only if Singular

    /// In reals.
    static TEPHRA_HOST_DEVICE Index room(int n) {
        return (Index{n} * (Singular ? 11 : 10) + 3) / 4 * 4;
    }

    /// The memory starts at a multiple of 16 bytes.
    TEPHRA_HOST_DEVICE MergeArrays(Real* memory, int n)
        : poles(reinterpret_cast<Pole*>(memory)),
          roots(reinterpret_cast<Root*>(poles + n)),
          couplings(reinterpret_cast<Real*>(roots + n)),
          values(couplings + n),
          first_row(values + n),
          last_row(first_row + n),
          outer_row(last_row + n),
          carried(outer_row + n),
          left_factors(carried + n) {}

    /// Tears out and solves the tridiagonal block of order 2 that has index j, of n. Its
    /// eigenvector is in first_row and last_row. coupling(k) is asked for k from -1, and
    /// diagonal(k) from 0.
    template <class Diagonal, class Coupling>
    TEPHRA_HOST_DEVICE void start_pair(int j, int n, Diagonal diagonal, Coupling coupling) const {
        const int k = j - j % 2;
        const bool is_pair = k + 1 < n;
        const Real between = coupling(k);
        const Real after = is_pair ? coupling(k + 1) : between;
        const Real p = diagonal(k) - std::fabs(coupling(k - 1)) - (is_pair ? 0 : std::fabs(after));
        const Real q = is_pair ? diagonal(k + 1) - std::fabs(after) : 0;
        const Real scale =
            scale_for(std::fmax(std::fmax(std::fabs(p), std::fabs(q)), std::fabs(between)));
        const Real b = between * scale;
        const auto [J, shift] = jacobi::HermitianRotation<Real>::of(
            p * scale, q * scale, b, is_pair && b * b >= jacobi::least_square<Real>);
        const Real change = shift * device::reciprocal(scale);
        couplings[j] = j == k ? between : after;
        values[j] = j == k ? p - change : q + change;
        first_row[j] = j == k ? J.c : J.s;
        last_row[j] = j == k && is_pair ? -J.s : J.c;
    }

    /// Makes a block of one column of a bidiagonal matrix. Returns its left vector.
    TEPHRA_HOST_DEVICE Real start_column(int j, Real diagonal, Real coupling, bool is_last) const {
        couplings[j] = coupling;
        values[j] = is_last ? std::fabs(diagonal) : diagonal;
        first_row[j] = last_row[j] = 1;
        return is_last && diagonal < 0 ? -1 : 1;
    }

    /// The place of one of n values in the results. Eigenvalues rise, and singular values fall.
    [[nodiscard]] TEPHRA_HOST_DEVICE int place_of(int j, int n) const {
        const Real own = values[j];
        int place = 0;
        TEPHRA_UNROLL_BY(4)
        for (int k = 0; k < n; ++k) {
            const Real other = values[k];
            place += (Singular ? other > own : other < own) || (k < j && other == own) ? 1 : 0;
        }
        return place;
    }
};

}  // namespace tephra
