// The roots of the secular equation 1 + sum of z^2 / (pole - x) = 0, which are the eigenvalues of
// diag(poles) + z z^T. For singular values, the poles and the roots are squares.
//
// Each is found as a shift from its nearer pole, so that its distance from every pole has a small
// relative error. The steps are those of Li (LAPACK Working Note 89), within a bracket.
#pragma once

#include "runtime/device/near_reciprocal.hpp"
#include "templates/device/convergence.hpp"

namespace tephra::secular {

/// Places that are not far are at most 2 in size, and are multiples of epsilon. The squares of z
/// add up to 8 at most, and each is 0 or more than epsilon squared.
template <class Real>
struct alignas(2 * sizeof(Real)) Pole {
    /// The place of one whose z is 0.
    static constexpr Real far = 64;

    Real place;  ///< the pole itself, or if it is Squared its root
    Real z;
};

/// From the pole at one place to that at another.
template <bool Squared, class Real>
TEPHRA_HOST_DEVICE Real gap_between(Real from, Real to) {
    return Squared ? (to - from) * (to + from) : to - from;
}

template <class Real, bool Squared>
struct alignas(2 * sizeof(Real)) Root {
    Real origin;  ///< a pole's place
    Real shift;

    /// The pole at this place, less the root.
    [[nodiscard]] TEPHRA_HOST_DEVICE Real distance(Real place) const {
        return gap_between<Squared>(origin, place) - shift;
    }
};

template <class Real>
TEPHRA_HOST_DEVICE Real quick_root(Real x) {
    return x * device::inverse_root(x);
}

/// The function at one point. Slopes are multiplied by the point's distance from its origin, and so
/// cannot overflow.
template <class Real>
struct Evaluation {
    Real value = 1;
    Real size = 1;  ///< the sum of its terms' moduli
    Real slope = 0;
    Real skew = 0;  ///< the part of the slope that is due to later poles, less that of earlier ones

    template <bool Squared>
    TEPHRA_HOST_DEVICE Evaluation(const Pole<Real>* poles, int count, Root<Real, Squared> point) {
        constexpr bool must_scale_terms = Squared && std::is_same_v<Real, float>;
        const Real distance = std::fabs(point.shift);
        TEPHRA_UNROLL_BY(4)
        for (int k = 0; k < count; ++k) {
            const Pole<Real> pole = poles[k];
            const Real z = std::fabs(pole.z);
            const Real ratio = z * device::near_reciprocal(point.distance(pole.place));
            const Real scaled = must_scale_terms ? ratio * distance : ratio;
            value += z * ratio;
            size += z * std::fabs(ratio);
            slope += ratio * scaled;
            skew += ratio * std::fabs(scaled);
        }
        if constexpr (!must_scale_terms) {
            slope *= distance;
            skew *= distance;
        }
    }
};

/// The place of some equal poles, and the sum of their z^2.
template <class Real>
struct Group {
    Real place;
    Real weight;
};

/// The search for the root after one group of poles. It is seen from its nearer pole, in a mirror
/// if that is the later one, so that the function rises from minus infinity at a distance of 0.
template <class Real, bool Squared>
class Search {
    static constexpr Real epsilon = epsilon_of<Real>;

public:
    /// `next` is far if there is none. `total` is the sum of all weights.
    TEPHRA_HOST_DEVICE Search(Group<Real> own, Group<Real> next, Real total)
        : origin_(own),
          next_(next),
          gap_(gap_between<Squared>(own.place, next.place)),
          is_last_(next.place == Pole<Real>::far),
          distance_((is_last_ ? total : gap_) / 2),
          upper_(is_last_ ? 2 * total : distance_) {}

    TEPHRA_HOST_DEVICE Root<Real, Squared> run(const Pole<Real>* poles, int count) {
        // After the free steps every other one halves the bracket's logarithm, which settles it.
        constexpr int free_steps = 16;
        constexpr int most_steps = free_steps + 2 * (std::numeric_limits<Real>::digits + 10);
        // Each step squares the relative error, so one this small is the last.
        constexpr Real small_step = std::is_same_v<Real, float> ? Real(0x1p-13) : Real(0x1p-27);
        TEPHRA_NO_UNROLL
        for (int step = 0; step < most_steps; ++step) {
            const Evaluation<Real> f(poles, count, root());
            if (step == 0) choose_origin(f.value);
            const Real value = side_ * f.value;
            if (std::fabs(value) <= epsilon * f.size) break;
            (value > 0 ? upper_ : lower_) = distance_;
            if (value * previous_ > 0 && std::fabs(value) > std::fabs(previous_) / 8)
                lumps_ = !lumps_ && !is_last_;
            previous_ = value;

            const Real change = relative_step(value, f);
            const Real next = distance_ + distance_ * change;
            const bool settled = std::fabs(change) <= small_step;
            const bool is_free = step < free_steps || step % 2 == 0;
            if (settled || (is_free && next > lower_ && next < upper_)) {
                distance_ = next;
            } else {
                distance_ = is_free && next >= upper_ ? (lower_ + upper_) / 2
                                                      : quick_root(lower_) * quick_root(upper_);
            }
            if (settled || upper_ - lower_ <= 2 * epsilon * upper_) break;
        }
        return root();
    }

private:
    [[nodiscard]] TEPHRA_HOST_DEVICE Root<Real, Squared> root() const {
        return {origin_.place, side_ * distance_};
    }

    /// No other pole is within half of the least gap from the root, which bounds what they can add.
    TEPHRA_HOST_DEVICE void choose_origin(Real value_halfway) {
        if (!is_last_ && value_halfway < 0) {
            origin_ = next_;
            side_ = -1;
        }
        lower_ = origin_.weight * (gap_between<Squared>(Real(0), epsilon) / 32);
    }

    /// The step to the root of a constant and two poles that have the function's value and slope.
    /// The first is at the origin. The other is at the far end of the gap; or, for the last root,
    /// where a single pole would best stand for all the rest.
    [[nodiscard]] TEPHRA_HOST_DEVICE Real relative_step(Real value,
                                                        const Evaluation<Real>& f) const {
        const Real own_term = origin_.weight * device::near_reciprocal(distance_);
        const Real near_slope = lumps_ ? (f.slope - side_ * f.skew) / 2 : own_term;
        const Real far_slope = f.slope - near_slope;
        // The distance from the first pole over that to the other.
        Real ratio = (is_last_ ? far_slope : distance_) *
                     device::near_reciprocal(is_last_ ? value - 1 + own_term : gap_ - distance_);
        if (is_last_) ratio = lesser<Real>(greater<Real>(ratio, -1), 0);

        // c step^2 - a step - value = 0.
        const Real c = ratio * (value + near_slope) - far_slope;
        const Real a = (1 - ratio) * value + f.slope;
        const Real root = quick_root(std::fabs(a * a + 4 * value * c));
        return (a > 0 ? -2 * value : a - root) * device::near_reciprocal(a > 0 ? a + root : 2 * c);
    }

    Group<Real> origin_;
    Group<Real> next_;
    Real gap_;
    bool is_last_;
    Real side_ = 1;
    Real distance_;
    Real lower_ = 0;
    Real upper_;
    Real previous_ = 0;

    /// Whether the origin stands for all the poles on its side, and not just for its own weight.
    /// Each way is slow on some problems, so the search changes over when it makes little progress.
    bool lumps_ = false;
};

}  // namespace tephra::secular
