// Jacobi's method, with a thread to each matrix.

#include "templates/device/jacobi/one_thread.hpp"
#include "templates/device/jacobi/stage.hpp"

namespace tephra::z::heev::kernels {
namespace {

//% if complex
using JacobiOrders = Sizes<2, 3, 4>;
//% else
using JacobiOrders = Sizes<2, 3, 4, 6, 8>;
//% endif

template <int Order, bool Vectors>
TEPHRA_KERNEL(device::warp_size)
jacobi_kernel(TEPHRA_GRID_CONSTANT const HeevArgs task) {
    const device::ThreadStage<Scalar, Order> stage(task.A.count);
    const Index b = stage.member;
    const int n = task.A.rows;
    const bool is_lower = task.uplo == MagmaLower;
    const Strided<Scalar> upper = Oriented<Scalar>{task.A[b], is_lower}.strided();
    const jacobi::Eigensystem<Scalar, Order, Vectors> system([&](int i, int j) {
        return j < n ? conj_if(is_lower != task.conjugated, upper(i, j)) : Scalar{};
    });

    int places[Order];
    TEPHRA_UNROLL
    for (int j = 0; j < Order; ++j) {
        places[j] = j < n ? jacobi::place_of<true>(system.values, j, n) : j;
        if (j < n && !stage.shadow) task.values[b][places[j]] = system.values[j];
    }
    if (!stage.shadow) task.info[b] = system.info;
    if constexpr (Vectors) stage.store(task.Z, n, n, system.vectors, places);
}

}  // namespace

bool by_jacobi(const HeevArgs& task, const Queue& queue) {
    if (task.A.rows > JacobiOrders::values.back()) return false;
    dispatch(task.A.rows, JacobiOrders{}, [&]<class Order>(Order) {
        const auto launch =
            device::ThreadStage<Scalar, Order::value>::launch(task.A.count, task.Z.given());
        if (task.Z.given())
            return device::launch<jacobi_kernel<Order::value, true>>(queue, launch, task);
        device::launch<jacobi_kernel<Order::value, false>>(queue, launch, task);
    });
    return true;
}

}  // namespace tephra::z::heev::kernels
