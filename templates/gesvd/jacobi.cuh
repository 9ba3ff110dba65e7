// Jacobi's method from both sides, with a thread to each matrix.

#include "templates/device/jacobi/one_thread.hpp"
#include "templates/device/jacobi/stage.hpp"

namespace tephra::z::gesvd::kernels {
namespace {

using JacobiOrders = Sizes<2, 3, 4>;

template <int Order, bool Vectors>
TEPHRA_KERNEL(device::warp_size)
jacobi_kernel(TEPHRA_GRID_CONSTANT const GesvdArgs task) {
    const device::ThreadStage<Scalar, Order> stage(task.count);
    const Index b = stage.member;
    const int m = task.rows;
    const int n = task.cols;
    const Strided<Scalar> A = task.A[b];
    jacobi::SingularSystem<Scalar, Order, Vectors> system([&](int i, int j) {
        return i < m && j < n ? conj_if(task.conjugates_a, A(i, j)) : Scalar{};
    });

    int places[Order];
    TEPHRA_UNROLL
    for (int j = 0; j < Order; ++j) {
        places[j] = j < n ? jacobi::place_of<false>(system.values, j, n) : j;
        if (j < n && !stage.shadow) task.values[b][places[j]] = system.values[j];
    }
    if (!stage.shadow) task.info[b] = system.info;
    if constexpr (Vectors) {
        if (task.U.given()) stage.store(task.U, m, task.u_cols, system.left, places);
        jacobi::for_each_index<Order>([&](int i, int j) {
            system.right[i][j] = conj_if(task.conjugates_v, system.right[i][j]);
        });
        if (task.V.given()) stage.store(task.V, n, n, system.right, places);
    }
}

}  // namespace

bool by_jacobi(const GesvdArgs& task, const Queue& queue) {
    if (task.rows > JacobiOrders::values.back()) return false;
    const bool vectors = task.U.given() || task.V.given();
    dispatch(task.rows, JacobiOrders{}, [&]<class Order>(Order) {
        const auto launch = device::ThreadStage<Scalar, Order::value>::launch(task.count, vectors);
        if (vectors) return device::launch<jacobi_kernel<Order::value, true>>(queue, launch, task);
        device::launch<jacobi_kernel<Order::value, false>>(queue, launch, task);
    });
    return true;
}

}  // namespace tephra::z::gesvd::kernels
