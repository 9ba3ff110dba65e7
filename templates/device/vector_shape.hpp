// The sizes for which there are kernels that keep a vector in each lane's registers.
#pragma once

#include "runtime/device/group.hpp"
#include "runtime/device/group_storage.hpp"
#include "templates/device/small_orders.hpp"

namespace tephra::device {

template <class T, int Order>
struct VectorShape {
    static constexpr int order = Order;
    static constexpr int lanes = lanes_for_order(Order);
    using Group = device::Group<lanes>;

    /// The launch bound of a kernel that needs this many registers besides the vector's, and more
    /// in z.
    static constexpr int blocks(int working_registers) {
        constexpr int each = sizeof(T) / 4;
        return blocks_that_fit(most_group_threads,
                               Order * each + working_registers + (each == 4 ? 24 : 0));
    }
};

}  // namespace tephra::device
