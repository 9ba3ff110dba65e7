// Jacobi's method from both sides, with a thread to each matrix.

#include "runtime/device/device.hpp"
#include "templates/device/jacobi/one_thread.hpp"

namespace tephra::z::gesvd::kernels {
namespace {

constexpr int jacobi_threads = 64;
using JacobiOrders = Sizes<2, 3, 4>;

template <int Order, bool Vectors>
TEPHRA_KERNEL(jacobi_threads)
jacobi_kernel(TEPHRA_GRID_CONSTANT const GesvdArgs task) {
    const Index b = device::block() * jacobi_threads + device::thread();
    if (b >= task.count) return;
    const int m = task.rows;
    const int n = task.cols;
    const Strided<Scalar> A = task.A[b];
    const jacobi::SingularSystem<Scalar, Order, Vectors> system([&](int i, int j) {
        return i < m && j < n ? conj_if(task.conjugates_a, A(i, j)) : Scalar{};
    });

    task.info[b] = system.info;
    const Matrix<Real> values = task.values[b];
    const Strided<Scalar> U = task.U.given() ? task.U[b] : Strided<Scalar>{};
    const Strided<Scalar> V = task.V.given() ? task.V[b] : Strided<Scalar>{};
    TEPHRA_UNROLL
    for (int j = 0; j < Order; ++j) {
        const int place = j < n ? jacobi::place_of<false>(system.values, j, n) : j;
        if (j < n) values[place] = system.values[j];
        TEPHRA_UNROLL
        for (int i = 0; i < (Vectors ? Order : 0); ++i) {
            if (task.U.given() && i < m && j < task.u_cols) U(i, place) = system.left[i][j];
            if (task.V.given() && i < n && j < n)
                V(i, place) = conj_if(task.conjugates_v, system.right[i][j]);
        }
    }
}

}  // namespace

bool by_jacobi(const GesvdArgs& task, const Queue& queue) {
    if (task.rows > JacobiOrders::values.back()) return false;
    const device::Launch launch{ceil_div(task.count, jacobi_threads), jacobi_threads};
    dispatch(task.rows, JacobiOrders{}, [&]<class Order>(Order) {
        if (task.U.given() || task.V.given())
            return device::launch<jacobi_kernel<Order::value, true>>(queue, launch, task);
        device::launch<jacobi_kernel<Order::value, false>>(queue, launch, task);
    });
    return true;
}

}  // namespace tephra::z::gesvd::kernels
