// Divide and conquer for a real tridiagonal or bidiagonal matrix, with a thread to each value
// (Gu and Eisenstat, SIAM J. Matrix Anal. Appl. 16, 1995, pages 79 and 172).
//
// The matrix is torn into small blocks, and neighbours are merged, level by level. The vectors of a
// merge's own problem are never stored: a thread works out the entries of its own as it needs them.
// Nothing is sorted until the end, and a value that is deflated keeps its column.
//
// For eigenvalues that problem is diag(poles) + z z^T.
//
// A bidiagonal block lacks its last row, unless it ends the matrix. Its last index therefore has a
// null vector on the right, that row's unit vector on the left, and that row's diagonal entry in
// place of a value. A merge puts back the row between its blocks, as z, under diag(poles). The two
// null vectors are equal poles at 0, of which the second stays a null vector.
#pragma once

#include "runtime/core/range.hpp"
#include "templates/device/spectral/merge_arrays.hpp"

namespace tephra {

/// Eigenvectors count as right vectors.
enum class VectorSide { right, left };

/// The part that index j has in merging two blocks of order `half`. All indices must have taken
/// each of the first four steps before any takes the next.
template <class Real, bool Singular>
class Merge {
    using Arrays = MergeArrays<Real, Singular>;
    using Pole = typename Arrays::Pole;
    using Root = typename Arrays::Root;
    static constexpr Real epsilon = epsilon_of<Real>;

public:
    int begin;
    int middle;
    int end;

    /// The last blocks of the n indices may be smaller, or missing. They need not end the matrix.
    TEPHRA_HOST_DEVICE Merge(const Arrays& arrays, int n, bool ends_matrix, int half, int j)
        : begin(static_cast<int>(j - j % (2U * half))),
          middle(begin + lesser(half, n - begin)),
          end(middle + lesser(half, n - middle)),
          arrays_(arrays),
          j_(j),
          first_null_(Singular && middle < end ? middle - 1 : -1),
          second_null_(Singular && (end < n || !ends_matrix) ? end - 1 : -1) {}

    /// Brings the problem near to 1, and carries its scale. Rounding to multiples of epsilon makes
    /// poles that are too close to tell apart equal.
    TEPHRA_HOST_DEVICE void place_pole() const {
        const Real coupling = middle < end ? arrays_.couplings[middle - 1] : 0;
        Real largest = std::fabs(coupling);
        TEPHRA_UNROLL_BY(4)
        for (int k = begin; k < end; ++k)
            largest = greater<Real>(std::fabs(arrays_.values[k]), largest);
        const Real scale = scale_for(largest);
        const Real value = arrays_.values[j_] * scale;
        const Real place = std::copysign((std::fabs(value) + 1) - 1, value);
        arrays_.poles[j_] = Singular ? singular_pole(place, coupling * scale, scale)
                                     : eigenvalue_pole(place, coupling * scale);
        arrays_.outer_row[j_] = j_ < middle ? arrays_.first_row[j_] : arrays_.last_row[j_];
        arrays_.carried[j_] = scale;
    }

    /// Of equal poles the first finds a root, and the others are deflated. Carries their weight.
    TEPHRA_HOST_DEVICE void find_root() const {
        secular::Group<Real> own{arrays_.poles[j_].place, 0};
        secular::Group<Real> next{Pole::far, 0};
        Real total = 0;
        bool is_first = own.place != Pole::far;
        TEPHRA_UNROLL_BY(2)
        for (int k = begin; k < end; ++k) {
            const Pole pole = arrays_.poles[k];
            const Real weight = pole.z * pole.z;
            total += weight;
            if (pole.place == own.place) {
                own.weight += weight;
                is_first = is_first && k >= j_;
            } else if (pole.place > own.place && pole.place <= next.place) {
                next = {pole.place, pole.place == next.place ? next.weight + weight : weight};
            }
        }
        Root root{};
        if (is_first) {
            root = secular::Search<Real, Singular>(own, next, total)
                       .run(arrays_.poles + begin, end - begin);
            const Real value = Singular ? std::sqrt(root.origin * root.origin + root.shift)
                                        : root.origin + root.shift;
            arrays_.values[j_] = value * device::reciprocal(arrays_.carried[j_]);
        } else if (j_ == first_null_) {
            arrays_.values[j_] = std::fabs(arrays_.values[j_] * inner_entry(j_));
        }
        arrays_.roots[j_] = root;
        arrays_.carried[j_] = own.weight;
    }

    /// Changes z so that the roots, as they were found, are exact. The vectors are then orthogonal.
    /// Only the places of other poles may be read here, since their z are being written.
    TEPHRA_HOST_DEVICE void fit_z() const {
        const Real place = arrays_.poles[j_].place;
        if (place == Pole::far) return;
        const Real weight = arrays_.carried[j_];
        Real product = 1;
        TEPHRA_UNROLL_BY(4)
        for (int k = begin; k < end; ++k) {
            const Root root = arrays_.roots[k];
            const Real gap = secular::gap_between<Singular>(place, arrays_.poles[k].place);
            const Real ratio =
                -root.distance(place) * device::near_reciprocal(gap == 0 ? weight : gap);
            product *= root.shift == 0 ? 1 : ratio;
        }
        arrays_.poles[j_].z *= secular::quick_root(product);
    }

    /// Finds the factors that give this index's vectors a length of 1, and gives the merged block
    /// its first and last rows.
    TEPHRA_HOST_DEVICE void normalise(bool left_too) const {
        Real squares = 0;
        const auto outer_entry = [&](bool second) {
            Real sum = 0;
            for_each_entry(VectorSide::right, block(second), [&](int k, Real entry) {
                squares += entry * entry;
                sum += entry * arrays_.outer_row[k];
            });
            return sum;
        };
        const Real first = outer_entry(false);
        const Real last = outer_entry(true);
        const Real factor = device::inverse_root(squares);
        arrays_.carried[j_] = factor;
        if (middle < end) {
            arrays_.first_row[j_] = first * factor;
            arrays_.last_row[j_] = last * factor;
        }
        if (!Singular || !left_too) return;
        squares = 0;
        for_each_entry(VectorSide::left, {begin, end},
                       [&](int, Real entry) { squares += entry * entry; });
        const bool is_bare_null = j_ == first_null_ && arrays_.roots[j_].shift == 0;
        arrays_.left_factors[j_] =
            std::copysign(device::inverse_root(squares), is_bare_null ? -arrays_.poles[j_].z : 1);
    }

    [[nodiscard]] TEPHRA_HOST_DEVICE Real factor(VectorSide side) const {
        return is_left(side) ? arrays_.left_factors[j_] : arrays_.carried[j_];
    }

    [[nodiscard]] TEPHRA_HOST_DEVICE Range block(bool second) const {
        return second ? Range{middle, end} : Range{begin, middle};
    }

    /// Calls visit(k, entry) for some entries of a vector, before its factor. Zeros may be left
    /// out.
    template <class Visit>
    TEPHRA_HOST_DEVICE void for_each_entry(VectorSide side, Range wanted, Visit visit) const {
        // So that the squares of a right singular vector do not overflow.
        constexpr Real damping = Singular ? Real(0x1p-20) : 1;
        const bool left = is_left(side);
        const int new_row = left ? first_null_ : -1;
        if (const Root root = arrays_.roots[j_]; root.shift != 0 || j_ == new_row) {
            TEPHRA_UNROLL_BY(2)
            for (int k = wanted.begin; k < wanted.end; ++k) {
                const Pole pole = arrays_.poles[k];
                const Real entry = pole.z * (left ? pole.place : damping) *
                                   device::near_reciprocal(root.distance(pole.place));
                visit(k, left && k == new_row ? -1 : entry);
            }
            return;
        }
        for_each_deflated_entry(left && j_ == second_null_, wanted, visit);
    }

private:
    /// Such a vector is orthogonal to z, and lies among its own index and the equal poles before
    /// it.
    template <class Visit>
    TEPHRA_HOST_DEVICE void for_each_deflated_entry(bool is_unit, Range wanted, Visit visit) const {
        const Pole own = arrays_.poles[j_];
        const bool is_alone = own.place == Pole::far || is_unit;
        Real before = is_alone ? -1 : 0;
        TEPHRA_NO_UNROLL
        for (int k = is_alone ? j_ : begin; k <= j_; ++k) {
            const Pole pole = arrays_.poles[k];
            if (pole.place != own.place) continue;
            if (k >= wanted.begin && k < wanted.end) visit(k, k == j_ ? -before : pole.z * own.z);
            before += pole.z * pole.z;
        }
    }

    static TEPHRA_HOST_DEVICE bool is_left(VectorSide side) {
        return Singular && side == VectorSide::left;
    }

    /// Of a right vector, in its row at the tear.
    [[nodiscard]] TEPHRA_HOST_DEVICE Real inner_entry(int k) const {
        return k < middle ? arrays_.last_row[k] : arrays_.first_row[k];
    }

    [[nodiscard]] TEPHRA_HOST_DEVICE Pole eigenvalue_pole(Real place, Real coupling) const {
        const Real z = inner_entry(j_) * (j_ >= middle && coupling < 0 ? -1 : 1);
        if (std::fabs(coupling * z) <= 2 * epsilon) return {Pole::far, 0};
        return {place, z * secular::quick_root(std::fabs(coupling))};
    }

    /// Only the null vectors have poles at 0. If the second matters, so must the first. A deflated
    /// z is a zero of its own sign, from which `normalise` takes that of the first null index's
    /// left vector.
    [[nodiscard]] TEPHRA_HOST_DEVICE Pole singular_pole(Real place, Real coupling,
                                                        Real scale) const {
        constexpr Real least = 2 * epsilon;
        const Real diagonal = middle < end ? arrays_.values[middle - 1] * scale : 0;
        const Real z = inner_entry(j_) * (j_ < middle ? diagonal : coupling);
        if (std::fabs(z) > least)
            return {j_ == first_null_ || j_ == second_null_ ? 0 : greater<Real>(place, epsilon), z};
        const bool is_needed = j_ == first_null_ && second_null_ >= 0 &&
                               std::fabs(inner_entry(second_null_) * coupling) > least;
        return is_needed ? Pole{0, least} : Pole{Pole::far, std::copysign(Real(0), z)};
    }

    Arrays arrays_;
    int j_;
    int first_null_;  ///< -1 if there is none
    int second_null_;
};

}  // namespace tephra
