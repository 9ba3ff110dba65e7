// Solves with small factors and several right-hand sides. A group of lanes has the factors in
// shared memory, and a whole right-hand side in each lane's registers. More of those go to more
// groups.

#include "templates/device/divide.hpp"
#include "templates/device/lu/row_order.hpp"
#include "templates/device/trsm/vector.hpp"
#include "templates/device/vector_shape.hpp"

namespace tephra::z::getrf::kernels {
namespace {

using SharedTile = device::SharedTile<Scalar>;
using Divisor = device::ExactDivisor<Scalar>;

struct SmallSystem {
    SharedTile factors;  ///< op(LU) transposed, and not conjugated
    SharedTile X;
    Divisor* divisors;
    int* rows;  ///< the row that the swaps bring to each

    TEPHRA_HOST_DEVICE SmallSystem(device::SharedArena& arena, int n, int order, int cols)
        : factors(device::group_slab<Scalar>(arena, n, order)),
          X(device::group_slab<Scalar>(arena, n, cols)),
          divisors(arena.array<Divisor>(n)),
          rows(arena.array<int>(n)) {}

    /// The swaps come before a plain solve, and after a transposed one.
    template <int Order>
    TEPHRA_DEVICE void solve(const Operand<Scalar>& LU, int n, int column) const {
        const bool transposed = LU.transposed();
        device::Vector<Scalar, Order> x;
        TEPHRA_UNROLL
        for (int i = 0; i < Order; ++i)
            x.entries[i] = i < n ? LU.conjugate_if(X(transposed ? i : rows[i], column)) : Scalar{};
        x.solve_upper(factors, n,
                      [&](int k, Scalar entry) { return transposed ? divisors[k](entry) : entry; });
        x.solve_lower(factors, n, [&](int k, Scalar entry) {
            if (!transposed) entry = divisors[k](entry);
            X(transposed ? rows[k] : k, column) = LU.conjugate_if(entry);
            return entry;
        });
    }
};

template <class Shape>
TEPHRA_KERNEL(device::most_group_threads, Shape::blocks(48))
columns_kernel(Operand<Scalar> LU, Pivots pivots, Batch<Scalar> B, Skip skip,
               device::GroupLaunch groups, int parts) {
    device::GroupStorage storage(groups);
    const int n = B.rows;
    const int lane = Shape::Group::lane();
    const Index member = parts == 1 ? storage.item : storage.item / parts;
    const auto first = static_cast<int>(storage.item - member * parts) * Shape::lanes;
    const int cols = lesser(Shape::lanes, B.cols - first);
    const SmallSystem staged(storage.arena, n, Shape::order, lesser(Shape::lanes, B.cols));
    const Strided<Scalar> a = LU.unconjugated(member);
    const Strided<Scalar> b = B[member].from(0, first).strided();
    storage.shadow |= skip(member);

    const int pivot = pivots.given() && lane < n ? pivots[member][lane] : lane + 1;
    storage.start_load(staged.factors, a.transpose(), n, n);
    storage.start_load(staged.X, b, n, cols);
    const int row = device::source_row<Shape::lanes>(device::row_within(pivot, n), n, false);
    const bool bad = Shape::Group::votes(lane < n && !is_pivot(pivot, lane, n - 1 - lane)) != 0;
    device::GroupStorage::await_loads();
    if (lane < n) {
        staged.rows[lane] = row;
        staged.divisors[lane] = Divisor(staged.factors(lane, lane));
    }
    device::sync_warp();

    if (lane < cols) {
        staged.solve<Shape::order>(LU, n, lane);
        if (bad && !storage.shadow) [[unlikely]] {
            pivots.check.fail(member);
            TEPHRA_NO_UNROLL
            for (int i = 0; i < n; ++i) staged.X(i, lane) = nan_of<Scalar>();
        }
    }
    storage.store(b, staged.X, n, cols);
}

}  // namespace

void solve_by_columns(const Operand<Scalar>& LU, const Pivots& pivots, const Batch<Scalar>& B,
                      Skip skip, int blocks, const Queue& queue) {
    device::with_vector_shape<Scalar>(B.rows, [&]<class Shape>(Shape) {
        const auto parts = static_cast<int>(ceil_div(B.cols, Shape::lanes));
        const auto groups =
            device::GroupLaunch::of<SmallSystem>(Index{B.count} * parts, Shape::lanes, B.rows,
                                                 Shape::order, lesser(Shape::lanes, B.cols));
        device::launch<columns_kernel<Shape>>(queue, groups.launch(blocks, queue), LU, pivots, B,
                                              skip, groups, parts);
    });
}

}  // namespace tephra::z::getrf::kernels
