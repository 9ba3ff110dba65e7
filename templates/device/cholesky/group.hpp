// What the Columns of rows.hpp have in common, for a group of lanes.
#pragma once

#include "runtime/device/group.hpp"

namespace tephra::device {

template <int Lanes>
struct ColumnsOfGroup {
    static constexpr int lanes = Lanes;

    static TEPHRA_DEVICE int lane() { return Group<Lanes>::lane(); }
    static TEPHRA_DEVICE void sync() { sync_warp(); }

    template <class T>
    static TEPHRA_DEVICE T from_lane(T value, int source) {
        return shuffle(value, Group<Lanes>::first_lane() + source);
    }
};

}  // namespace tephra::device
