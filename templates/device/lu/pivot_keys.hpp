// A row's key packs the leading bits of its entry's magnitude with its position, so that one
// integer maximum usually names the pivot. It cannot when two rows agree in those bits, or when the
// winner is not moderate; the caller must then search by PivotCandidate.
#pragma once

#include "runtime/device/device.hpp"
#include "templates/device/divide.hpp"

namespace tephra::device {

template <class T>
struct PivotKeys {
    using Real = RealOf<T>;

    /// For a row that is not in the running.
    static constexpr int none = -1;

    /// The low bits, enough for any position. They count down, so that the first row wins a tie.
    int position_mask;

    [[nodiscard]] TEPHRA_DEVICE int key(T entry, int position) const {
        const Real magnitude = is_complex<T> ? abs1(entry) : real(entry);
        return (leading_bits(magnitude) | position_mask) - position;
    }

    [[nodiscard]] TEPHRA_DEVICE int position(int key) const { return ~key & position_mask; }

    [[nodiscard]] TEPHRA_DEVICE bool too_close_to_call(int key, int best) const {
        return static_cast<unsigned>(key ^ best) - 1 < static_cast<unsigned>(position_mask);
    }

    static TEPHRA_DEVICE bool names_moderate_pivot(int key) {
        return key >= leading_bits(1 / moderate_limit<Real>) &&
               key < leading_bits(moderate_limit<Real>);
    }
};

/// The info of some steps, given a bit for each whose pivot was deficient. See merged_info.
TEPHRA_DEVICE int info_of(unsigned deficient_steps, bool counts) {
    return counts ? set_bits(deficient_steps) : first_set_bit(deficient_steps);
}

}  // namespace tephra::device
