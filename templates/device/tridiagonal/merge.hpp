// Cuppen's divide and conquer for a real symmetric tridiagonal matrix, with a thread to each
// eigenvalue.
//
// The matrix is torn into blocks of order 2, and neighbouring blocks are merged, level by level. A
// merge finds the eigenvectors of diag(poles) + z z^T. Those are never stored: a thread works out
// the entries of its own as it needs them. Nothing is sorted until the end, and an eigenvalue that
// is deflated keeps its column.
#pragma once

#include "runtime/core/range.hpp"
#include "templates/device/jacobi/rotations.hpp"
#include "templates/device/tridiagonal/secular.hpp"

namespace tephra {

/// What the merges keep for each index of one matrix, in memory that starts at a multiple of 16
/// bytes.
template <class Real>
struct MergeArrays {
    secular::Pole<Real>* poles;
    secular::Root<Real>* roots;  ///< the shift is 0 for a deflated eigenvalue
    Real* couplings;             ///< the entry of the matrix between this index and the next
    Real* values;
    Real* first_row;  ///< of the eigenvectors of the block that has this index
    Real* last_row;
    Real* outer_row;  ///< whichever of those is not at the tear
    Real* carried;    ///< from one step to the next, as each says

    /// In reals.
    static TEPHRA_HOST_DEVICE Index room(int n) { return (Index{n} * 10 + 3) / 4 * 4; }

    TEPHRA_HOST_DEVICE MergeArrays(Real* memory, int n)
        : poles(reinterpret_cast<secular::Pole<Real>*>(memory)),
          roots(reinterpret_cast<secular::Root<Real>*>(poles + n)),
          couplings(reinterpret_cast<Real*>(roots + n)),
          values(couplings + n),
          first_row(values + n),
          last_row(first_row + n),
          outer_row(last_row + n),
          carried(outer_row + n) {}

    /// Tears out and solves the block of order 2 that has index j, of n. Its eigenvector is in
    /// first_row and last_row. coupling(k) is asked for k from -1, and diagonal(k) for k from 0.
    template <class Diagonal, class Coupling>
    TEPHRA_HOST_DEVICE void start(int j, int n, Diagonal diagonal, Coupling coupling) const {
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

    /// The place of one of n values when they are in ascending order.
    [[nodiscard]] TEPHRA_HOST_DEVICE int place_of(int j, int n) const {
        const Real own = values[j];
        int place = 0;
        TEPHRA_UNROLL_BY(4)
        for (int k = 0; k < n; ++k) place += values[k] < own || (k < j && values[k] == own) ? 1 : 0;
        return place;
    }
};

/// The part that index j has in merging two blocks of order `half`. All indices must have taken
/// each of the first four steps before any takes the next.
template <class Real>
class Merge {
    using Pole = secular::Pole<Real>;
    using Root = secular::Root<Real>;

public:
    int begin;
    int middle;
    int end;

    /// The last blocks of the n indices may be smaller, or missing.
    TEPHRA_HOST_DEVICE Merge(const MergeArrays<Real>& arrays, int n, int half, int j)
        : begin(static_cast<int>(j - j % (2U * half))),
          middle(begin + lesser(half, n - begin)),
          end(middle + lesser(half, n - middle)),
          arrays_(arrays),
          j_(j) {}

    /// Brings the problem near to 1, and carries its scale. Rounding to multiples of epsilon makes
    /// poles that are too close to tell apart equal.
    TEPHRA_HOST_DEVICE void place_pole() const {
        const Real coupling = middle < end ? arrays_.couplings[middle - 1] : 0;
        Real largest = std::fabs(coupling);
        TEPHRA_UNROLL_BY(4)
        for (int k = begin; k < end; ++k)
            largest = greater<Real>(std::fabs(arrays_.values[k]), largest);
        const Real scale = scale_for(largest);
        const Real rho = std::fabs(coupling) * scale;
        const Real value = arrays_.values[j_] * scale;
        const Real first = arrays_.first_row[j_];
        const Real last = arrays_.last_row[j_];
        const Real z = j_ < middle ? last : first * std::copysign(Real(1), coupling);
        const bool matters = rho * std::fabs(z) > 2 * epsilon_of<Real>;
        arrays_.poles[j_] = matters ? Pole{std::copysign((std::fabs(value) + 1) - 1, value),
                                           z * secular::quick_root(rho)}
                                    : Pole{Pole::far, 0};
        arrays_.outer_row[j_] = j_ < middle ? first : last;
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
            root = secular::Search<Real>(own, next, total).run(arrays_.poles + begin, end - begin);
            arrays_.values[j_] =
                (root.origin + root.shift) * device::reciprocal(arrays_.carried[j_]);
        }
        arrays_.roots[j_] = root;
        arrays_.carried[j_] = own.weight;
    }

    /// Changes z so that the roots, as they were found, are exact. The eigenvectors are then
    /// orthogonal (Gu and Eisenstat, SIAM J. Matrix Anal. Appl. 16, 1995).
    TEPHRA_HOST_DEVICE void fit_z() const {
        const Real place = arrays_.poles[j_].place;
        if (place == Pole::far) return;
        const Real weight = arrays_.carried[j_];
        Real product = 1;
        TEPHRA_UNROLL_BY(4)
        for (int k = begin; k < end; ++k) {
            const Root root = arrays_.roots[k];
            const Real gap = arrays_.poles[k].place - place;
            const Real ratio =
                ((root.origin - place) + root.shift) * device::reciprocal(gap == 0 ? weight : gap);
            product *= root.shift == 0 ? 1 : ratio;
        }
        arrays_.poles[j_].z *= secular::quick_root(product);
    }

    /// Gives the merged block its first and last rows, and carries the factor that makes this
    /// eigenvector's length 1.
    TEPHRA_HOST_DEVICE void normalise() const {
        Real squares = 0;
        const auto outer_entry = [&](bool second_block) {
            Real sum = 0;
            for_each_entry(block(second_block), [&](int k, Real entry) {
                squares += entry * entry;
                sum += entry * arrays_.outer_row[k];
            });
            return sum;
        };
        const Real first = outer_entry(false);
        const Real last = outer_entry(true);
        const Real factor = device::inverse_root(squares);
        arrays_.carried[j_] = factor;
        if (middle == end) return;
        arrays_.first_row[j_] = first * factor;
        arrays_.last_row[j_] = last * factor;
    }

    [[nodiscard]] TEPHRA_HOST_DEVICE Real factor() const { return arrays_.carried[j_]; }

    [[nodiscard]] TEPHRA_HOST_DEVICE Range block(bool second) const {
        return second ? Range{middle, end} : Range{begin, middle};
    }

    /// Calls visit(k, entry) for these entries of the eigenvector, before that factor. Zeros may be
    /// left out. A deflated one is orthogonal to z, and lies among its own index and the equal
    /// poles before it.
    template <class Visit>
    TEPHRA_HOST_DEVICE void for_each_entry(Range wanted, Visit visit) const {
        const auto [from, to] = wanted;
        if (const Root root = arrays_.roots[j_]; root.shift != 0) {
            TEPHRA_UNROLL_BY(2)
            for (int k = from; k < to; ++k) {
                const Pole pole = arrays_.poles[k];
                visit(k, pole.z * root.inverse_distance(pole.place));
            }
            return;
        }
        const Pole own = arrays_.poles[j_];
        const bool is_alone = own.place == Pole::far;
        Real before = is_alone ? -1 : 0;
        TEPHRA_NO_UNROLL
        for (int k = is_alone ? j_ : begin; k <= j_; ++k) {
            const Pole pole = arrays_.poles[k];
            if (pole.place != own.place) continue;
            if (k >= from && k < to) visit(k, k == j_ ? -before : pole.z * own.z);
            before += pole.z * pole.z;
        }
    }

private:
    MergeArrays<Real> arrays_;
    int j_;
};

}  // namespace tephra
