// QR of a square of order 1 or 2, by one thread.

#include "templates/device/qr/quick_arithmetic.hpp"
#include "templates/device/tiny.hpp"

namespace tephra::z::geqrf::small {
namespace {

constexpr bool is_tiny(int m, int n) {
    return m == n && n > 0 && n <= largest_tiny;
}

/// What is below the diagonal.
struct OneEntry : device::QuickArithmetic {
    Scalar entry;

    template <class Measure, class Combine>
    [[nodiscard]] TEPHRA_DEVICE Real fold(Measure measure, Combine /*combine*/) const {
        return measure(entry);
    }

    static TEPHRA_DEVICE bool any(bool vote) { return vote; }
};

/// Of the first of two columns. Returns tau.
TEPHRA_DEVICE Scalar reflect_first(Scalar (&a)[2][2]) {
    const auto H = Reflector<Scalar>::of(a[0][0], OneEntry{{}, a[1][0]});
    if (H.tau == Scalar{}) return H.tau;
    a[0][0] = make_scalar<Scalar>(H.beta);
    a[1][0] = H(a[1][0]);
    const Scalar weight = conj(H.tau) * subtract_product(a[0][1], -conj(a[1][0]), a[1][1]);
    a[0][1] -= weight;
    a[1][1] = subtract_product(a[1][1], a[1][0], weight);
    return H.tau;
}

/// The last reflection only makes the diagonal real.
TEPHRA_DEVICE Scalar reflect_last(Scalar& corner) {
    if (imag(corner) == 0) return {};
    const auto H = Reflector<Scalar>::of(corner, OneEntry{{}, {}});
    corner = make_scalar<Scalar>(H.beta);
    return H.tau;
}

template <int Order>
TEPHRA_KERNEL(tiny_threads)
tiny_kernel(GeqrfArgs task) {
    struct Own : device::TinyMatrix<Scalar, Order> {
        Strided<Scalar> target;
        Scalar* taus;
    };
    const auto load = [&](Index b) {
        Own own{{}, task[b], task.taus[b].data};
        own.load(task.input(b, own.target));
        return own;
    };
    device::take_tiny_members<Order>(task.A.count, load, [&](Index b, Own& own) {
        if constexpr (Order == 2) own.taus[0] = reflect_first(own.entries);
        own.taus[Order - 1] = reflect_last(own.entries[Order - 1][Order - 1]);
        if (Order == 2 || is_complex<Scalar> || task.source.given()) own.store(own.target);
        task.info[b] = 0;
    });
}

void factor_tiny(const GeqrfArgs& task, const Queue& queue) {
    dispatch(task.A.rows, device::TinyOrders{}, [&]<class Order>(Order) {
        device::launch<tiny_kernel<Order::value>>(
            queue, device::tiny_launch(Order::value, task.A.count), task);
    });
}

}  // namespace
}  // namespace tephra::z::geqrf::small
