// The orders at which a part of a warp takes a whole matrix.
#pragma once

#include <bit>

#include "runtime/device/dispatch.hpp"
#include "runtime/scalar.hpp"
#include "runtime/views.hpp"

namespace tephra {

constexpr int largest_small_order = 32;

/// Each kernel of the LU in registers serves the orders up to one of these, with blocks of so many
/// threads.
using SmallLuOrders = Sizes<4, 8, 12, 16, 20, 24, largest_small_order>;
constexpr int small_lu_threads = 128;

/// The same for the kernels that keep a vector in each lane's registers.
using VectorOrders = Sizes<4, 8, 16, 24, largest_small_order>;

/// The same for those whose groups are packed. Longer vectors would not fit in the registers, nor
/// their code in the instruction cache.
template <class T>
using PackedOrders = std::conditional_t<is_complex<T>, Sizes<34, 36, 40>, Sizes<36, 40, 48>>;

/// Whether a family's table has chosen its way named packed, and that can take the order.
template <class T, class Variant>
constexpr bool takes_packed(Variant chosen, int order) {
    return chosen == Variant::packed && order <= PackedOrders<T>::values.back();
}

/// The lanes for a matrix of order n, with a row or a column to each.
constexpr int lanes_for_order(int n) {
    return static_cast<int>(std::bit_ceil(static_cast<unsigned>(greater(n, 4))));
}

/// Whether a family's table has chosen its way named smallsq, and that can take the order.
template <class Variant>
constexpr bool takes_smallsq(Variant chosen, int order) {
    return chosen == Variant::smallsq && order <= largest_small_order;
}

/// Up to this order a thread takes a whole matrix: see tiny.hpp.
constexpr int largest_tiny = 2;
constexpr int tiny_threads = 256;

TEPHRA_HOST_DEVICE constexpr int tiny_per_block(int n) {
    return n == 1 ? 4 * tiny_threads : tiny_threads;
}

}  // namespace tephra
