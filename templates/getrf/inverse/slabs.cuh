// One block works out each slab of an inverse's rows. They lie transposed in its shared memory, as
// right-hand sides for U^T and then L^T.

#include "templates/device/lu/given_pivots.hpp"
#include "templates/device/lu/row_order.hpp"
#include "templates/device/trsm/right_sides.hpp"

namespace tephra::z::getri::kernels {
namespace {

using Columns = device::ManyColumns<Scalar>;

struct Storage {
    device::RowOrder order;
    Columns columns;

    TEPHRA_HOST_DEVICE Storage(device::SharedArena& arena, int n, int width)
        : order(arena, n, n), columns(arena, n, width) {}
};

TEPHRA_KERNEL(device::threads_that_fit(Columns::registers), 1)
slabs_kernel(Batch<Scalar> inputs, Pivots given, Batch<Scalar> inverses, int width,
             unsigned slabs) {
    const GetriArgs task{inputs, given, inverses};  // as one argument it would pass 128 bytes
    const auto block = static_cast<unsigned>(device::block());
    const Index member = block / slabs;
    const int n = task.LU.rows;
    const auto first = static_cast<int>(block % slabs * width);
    const int count = lesser(width, n - first);
    const Strided<Scalar> factors = task.LU[member].strided().transpose();
    const Matrix<Scalar> rows = task.X[member].from(first, 0);
    auto arena = device::SharedArena::of_block();
    const Storage shared(arena, n, width);
    const device::SharedTile<Scalar> X = shared.columns.slab_for(nullptr);

    device::for_each_entry(
        count, n, [&](int i, int j) { X(j, i) = make_scalar<Scalar>(first + i == j ? 1 : 0); });
    if (!shared.order.build_checked(task.pivots[member].data, n)) {
        if (device::thread() == 0) task.pivots.check.fail(member);
        return device::fill_with_nan(rows, count, n);
    }

    // U^-1 is upper triangular, so the zeros before `first` stay.
    shared.columns.substitute(factors.from(first, first), n - first, false, X.from(first, 0),
                              count);
    shared.columns.substitute(factors.reversed(n), n, true, X.upside_down(n), count);
    device::for_each_entry(count, n, [&](int i, int j) { rows(i, shared.order[j]) = X(j, i); });
}

}  // namespace

bool invert_by_slabs(const GetriArgs& task, int warps, const Queue& queue) {
    const int n = task.LU.rows;
    const int width = device::columns_at_a_time<Storage>(n, n, device::shared_budget(queue, 1));
    if (width == 0) return false;
    const auto slabs = static_cast<unsigned>(ceil_div(n, width));
    const device::Launch launch{.blocks = Index{task.LU.count} * slabs,
                                .threads = warps * device::warp_size,
                                .shared_bytes = device::SharedArena::bytes_for<Storage>(n, width)};
    device::launch<slabs_kernel>(queue, launch, task.LU, task.pivots, task.X, width, slabs);
    return true;
}

}  // namespace tephra::z::getri::kernels
