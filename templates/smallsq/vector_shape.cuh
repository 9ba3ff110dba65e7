// The sizes for which there are kernels that keep a vector in each lane's registers.

#include "runtime/device/group.hpp"
#include "runtime/device/tray.hpp"

namespace tephra::z::smallsq {
namespace {

using Slab = device::Slab<Scalar>;

template <int Order>
struct VectorShape {
    static constexpr int order = Order;
    static constexpr int lanes = lanes_for(Order);
    using Group = device::Group<lanes>;

    /// The launch bound of a kernel that needs this many registers besides the vector's, and more
    /// in z.
    static constexpr int blocks(int working_registers) {
        constexpr int each = sizeof(Scalar) / 4;
        return device::blocks_that_fit(device::most_tray_threads,
                                       Order * each + working_registers + (each == 4 ? 24 : 0));
    }
};

/// Returns visit(shape), for the smallest that holds n entries.
template <class Visit>
auto with_vector_shape(int n, Visit visit) {
    if (n <= 4) return visit(VectorShape<4>{});
    if (n <= 8) return visit(VectorShape<8>{});
    if (n <= 16) return visit(VectorShape<16>{});
    if (n <= 24) return visit(VectorShape<24>{});
    return visit(VectorShape<largest_order>{});
}

}  // namespace
}  // namespace tephra::z::smallsq
