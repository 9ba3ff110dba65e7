// Jacobi's method, with a thread to each matrix.

#include "runtime/device/device.hpp"
#include "templates/device/jacobi/one_thread.hpp"

namespace tephra::z::heev::kernels {
namespace {

constexpr int jacobi_threads = 64;

//% if complex
using JacobiOrders = Sizes<2, 3, 4>;
//% else
using JacobiOrders = Sizes<2, 3, 4, 6, 8>;
//% endif

template <int Order, bool Vectors>
TEPHRA_KERNEL(jacobi_threads)
jacobi_kernel(TEPHRA_GRID_CONSTANT const HeevArgs task) {
    const Index b = device::block() * jacobi_threads + device::thread();
    if (b >= task.A.count) return;
    const int n = task.A.rows;
    const bool is_lower = task.uplo == MagmaLower;
    const Strided<Scalar> upper = Oriented<Scalar>{task.A[b], is_lower}.strided();
    const jacobi::Eigensystem<Scalar, Order, Vectors> system([&](int i, int j) {
        return j < n ? conj_if(is_lower != task.conjugated, upper(i, j)) : Scalar{};
    });

    task.info[b] = system.info;
    const Matrix<Real> values = task.values[b];
    const Strided<Scalar> Z = Vectors ? task.Z[b] : Strided<Scalar>{};
    TEPHRA_UNROLL
    for (int j = 0; j < Order; ++j) {
        if (j >= n) break;
        const int place = jacobi::place_of<true>(system.values, j, n);
        values[place] = system.values[j];
        TEPHRA_UNROLL
        for (int i = 0; i < (Vectors ? Order : 0); ++i) {
            if (i < n) Z(i, place) = system.vectors[i][j];
        }
    }
}

}  // namespace

bool by_jacobi(const HeevArgs& task, const Queue& queue) {
    if (task.A.rows > JacobiOrders::values.back()) return false;
    const device::Launch launch{ceil_div(task.A.count, jacobi_threads), jacobi_threads};
    dispatch(task.A.rows, JacobiOrders{}, [&]<class Order>(Order) {
        if (task.Z.given())
            return device::launch<jacobi_kernel<Order::value, true>>(queue, launch, task);
        device::launch<jacobi_kernel<Order::value, false>>(queue, launch, task);
    });
    return true;
}

}  // namespace tephra::z::heev::kernels
