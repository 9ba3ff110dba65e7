// A warp takes the orders that it is compiled for, and a block takes any at run time.

#include <stdexcept>

#include "bench/in_kernel_kernels.hpp"
#include "test/support/kernel_header.hpp"

namespace tephra::z::timed {
namespace {

using Call = InKernelCall;
using namespace tephra::warp;  // its routines serve every scope

template <Call Routine, class Square, class Swaps, class Side, class... Workspace>
TEPHRA_DEVICE void load_call_store(const InKernelTask& task, Index b, bool stores, Square A,
                                   Swaps pivots, Side x, [[maybe_unused]] Workspace&... workspace) {
    const int n = A.rows();
    Scalar* const matrix = task.A + b * task.ld * n;
    load(A, matrix, task.ld);
    int info = 0;
    if constexpr (Routine == Call::potrf) {
        info = potrf(A, workspace...);
    } else if constexpr (Routine == Call::getrf) {
        info = getrf(A, pivots, workspace...);
    } else if constexpr (Routine == Call::geqrf) {
        info = geqrf(A, x);
    } else if constexpr (Routine == Call::gels) {
        load(x, task.b + b * n);
        info = gels(A, x);
    } else {
        load(x, task.b + b * n);
        info = gesv(A, pivots, x, workspace...);
    }
    if (!stores) return;
    store(A, matrix, task.ld);
    if constexpr (Routine == Call::getrf || Routine == Call::gesv)
        store(pivots, task.pivots + b * n);
    if constexpr (Routine != Call::getrf && Routine != Call::potrf) store(x, task.b + b * n);
    if (device::thread() % Square::threads == 0) task.info[b] = info;
}

constexpr int warp_threads = 128;

template <Call Routine, int N>
TEPHRA_KERNEL(warp_threads)
warp_kernel(InKernelTask task) {
    using Square =
        std::conditional_t<Routine == Call::potrf, warp::Lower<Scalar, N>, warp::Matrix<Scalar, N>>;
    auto* const workspaces = &device::shared<typename Square::Workspace>();
    const Index b = (device::block() * warp_threads + device::thread()) / Square::threads;
    load_call_store<Routine>(task, lesser<Index>(b, task.count - 1), b < task.count, Square(),
                             warp::Pivots<N>(), warp::Vector<Scalar, N>(),
                             workspaces[device::thread() / Square::threads]);
}

template <Call Routine, int N>
struct InBlock {
    using Square = std::conditional_t<Routine == Call::potrf, block::Lower<Scalar, N>,
                                      block::Matrix<Scalar, N>>;
    using Pivots = block::Pivots<N>;
    using Vector = block::Vector<Scalar, N>;

    Square::Storage A;
    Pivots::Storage pivots;
    Vector::Storage x;
};

template <Call Routine, int N>
TEPHRA_KERNEL(InBlock<Routine, N>::Square::threads)
block_kernel([[maybe_unused]] InKernelTask task) {
    using Shared = InBlock<Routine, N>;
    if constexpr (sizeof(Shared) <= block::most_shared_bytes) {
        Shared& shared = device::shared<Shared>();
        load_call_store<Routine>(task, device::block(), true,
                                 typename Shared::Square(shared.A, task.n),
                                 typename Shared::Pivots(shared.pivots, task.n),
                                 typename Shared::Vector(shared.x, task.n));
    }
}

template <Call Routine, class WarpOrders = Sizes<8, 13, 16, 24, 32>>
void launch_call(const InKernelTask& task, const Queue& queue) {
    const bool taken = dispatch(task.n, WarpOrders{}, [&]<class Order>(Order) {
        if (task.n != Order::value) return false;
        using Workspace = warp::Matrix<Scalar, Order::value>::Workspace;
        constexpr int groups = warp_threads / Workspace::threads;
        const device::Launch launch{.blocks = ceil_div(task.count, groups),
                                    .threads = warp_threads,
                                    .shared_bytes = groups * sizeof(Workspace)};
        device::launch<warp_kernel<Routine, Order::value>>(queue, launch, task);
        return true;
    });
    if (taken) return;
    dispatch(task.n, Sizes<48, 64, 96, largest_in_kernel>{}, [&]<class Order>(Order) {
        using Shared = InBlock<Routine, Order::value>;
        if (sizeof(Shared) > device::shared_budget(queue, 1))
            throw std::invalid_argument("this order does not fit in the GPU's shared memory");
        const device::Launch launch{.blocks = task.count,
                                    .threads = Shared::Square::threads,
                                    .shared_bytes = sizeof(Shared)};
        device::launch<block_kernel<Routine, Order::value>>(queue, launch, task);
    });
}

}  // namespace

void launch_in_kernel(Call call, const InKernelTask& task, const Queue& queue) {
    if (call == Call::getrf) launch_call<Call::getrf>(task, queue);
    if (call == Call::gesv) launch_call<Call::gesv>(task, queue);
    if (call == Call::potrf) launch_call<Call::potrf>(task, queue);
    if (call == Call::geqrf) launch_call<Call::geqrf, Sizes<8, 16, 32>>(task, queue);
    if (call == Call::gels) launch_call<Call::gels, Sizes<8, 16, 32>>(task, queue);
}

}  // namespace tephra::z::timed
