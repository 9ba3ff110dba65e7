// Squares of order 1 and 2 are all memory latency. A thread takes each, and has as many in flight
// as make four entries.
#pragma once

#include "runtime/device/device.hpp"
#include "templates/device/small_orders.hpp"

namespace tephra::device {

using TinyOrders = Sizes<1, largest_tiny>;

inline Launch tiny_launch(int n, int count) {
    return {ceil_div(count, tiny_per_block(n)), tiny_threads};
}

template <class T, int Order>
struct TinyMatrix {
    T entries[Order][Order];  ///< by rows

    template <class View>
    TEPHRA_DEVICE void load(View a) {
        TEPHRA_UNROLL
        for (int k = 0; k < Order * Order; ++k)
            entries[k % Order][k / Order] = a(k % Order, k / Order);
    }

    template <class View>
    TEPHRA_DEVICE void store(View a) const {
        TEPHRA_UNROLL
        for (int k = 0; k < Order * Order; ++k)
            a(k % Order, k / Order) = entries[k % Order][k / Order];
    }
};

/// Calls load(b) for each of this thread's members, and then finish(b, what that gave).
template <int Order, class Load, class Finish>
TEPHRA_DEVICE void take_tiny_members(int count, Load load, Finish finish) {
    constexpr int each = tiny_per_block(Order) / tiny_threads;
    const Index first = block() * each * tiny_threads + thread();
    const auto member = [=](int i) { return first + Index{i} * tiny_threads; };
    if (first >= count) return;
    decltype(load(0)) loaded[each];
    TEPHRA_UNROLL
    for (int i = 0; i < each; ++i) loaded[i] = load(member(i) < count ? member(i) : first);
    TEPHRA_UNROLL
    for (int i = 0; i < each; ++i) {
        if (member(i) < count) finish(member(i), loaded[i]);
    }
}

}  // namespace tephra::device
