// The inverse from factors of order 1 or 2, by one thread.

#include "templates/device/divide.hpp"
#include "templates/device/tiny.hpp"

namespace tephra::z::getri::small {
namespace {

template <int Order>
struct TinyFactors : device::TinyMatrix<Scalar, Order> {
    int pivots[Order];
    Matrix<Scalar> inverse;

    [[nodiscard]] TEPHRA_DEVICE bool has_good_pivots() const {
        return is_pivot(pivots[0], 0, Order - 1) && pivots[Order - 1] == Order;
    }

    [[nodiscard]] TEPHRA_DEVICE device::TinyMatrix<Scalar, Order> inverted() const {
        const auto& LU = this->entries;
        const Scalar first = device::inverse_of_any(LU[0][0]);
        if constexpr (Order == 1) {
            return {{{first}}};
        } else {
            const Scalar last = device::inverse_of_any(LU[1][1]);
            const Scalar corner = device::multiply(device::multiply(-first, LU[0][1]), last);
            const Scalar top = subtract_product(first, corner, LU[1][0]);
            const Scalar below = device::multiply(-last, LU[1][0]);
            if (pivots[0] == 2) return {{{corner, top}, {last, below}}};
            return {{{top, corner}, {below, last}}};
        }
    }
};

template <int Order>
TEPHRA_KERNEL(tiny_threads)
tiny_kernel(Batch<Scalar> LU, Pivots pivots, Batch<Scalar> X) {
    const auto load = [&](Index b) {
        TinyFactors<Order> own{{}, {}, X[b]};
        own.load(LU[b]);
        TEPHRA_UNROLL
        for (int k = 0; k < Order; ++k) own.pivots[k] = pivots[b][k];
        return own;
    };
    device::take_tiny_members<Order>(X.count, load, [&](Index b, const TinyFactors<Order>& own) {
        if (own.has_good_pivots()) return own.inverted().store(own.inverse);
        pivots.check.fail(b);
        TEPHRA_UNROLL
        for (int k = 0; k < Order * Order; ++k)
            own.inverse(k % Order, k / Order) = nan_of<Scalar>();
    });
}

void invert_tiny(const GetriArgs& task, const Queue& queue) {
    dispatch(task.X.rows, device::TinyOrders{}, [&]<class Order>(Order) {
        device::launch<tiny_kernel<Order::value>>(
            queue, device::tiny_launch(Order::value, task.X.count), task.LU, task.pivots, task.X);
    });
}

}  // namespace
}  // namespace tephra::z::getri::small
