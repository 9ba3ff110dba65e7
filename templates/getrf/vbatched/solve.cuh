// Solves with a block to each member. Every size has two classes, of which the restricted one is
// for a single right-hand side. Beyond what shared memory holds, a block takes each column of B,
// and solves for it where it lies.

#include "runtime/vbatched/class_kernel.hpp"
#include "runtime/vbatched/sort.hpp"
#include "templates/device/lu/row_moves.hpp"
#include "templates/device/trsm/slab_solver.hpp"

namespace tephra::z::getrf::kernels {
namespace {

using device::ib;
using SharedTile = device::SharedTile<Scalar>;

/// One member's op(LU) X = B.
struct System : Substitution {
    Strided<Scalar> L;
    const int* pivots;
    Matrix<Scalar> B;
    int nrhs;
};

struct AdmitGetrs {
    VbatchedGetrsArgs task;

    TEPHRA_DEVICE device::Extent operator()(Index b) const {
        return task.admit(b) ? device::Extent{task.n[b], task.n[b], task.nrhs[b] == 1}
                             : device::Extent{};
    }
};

TEPHRA_DEVICE System system_of(const VbatchedGetrsArgs& task, int b) {
    const Strided<Scalar> LU{in_global_memory(task.A[b]), 1, task.lda[b]};
    return {Substitution::with_lu(task.n[b], task.trans),
            task.trans == MagmaNoTrans ? LU : LU.transpose(),
            in_global_memory(task.pivots[b]),
            {in_global_memory(task.B[b]), task.ldb[b]},
            task.nrhs[b]};
}

/// The block's answer for member b, whose pivots are bad.
TEPHRA_DEVICE void reject(const VbatchedGetrsArgs& task, int b, const System& system) {
    device::fill_with_nan(system.B, system.n, system.nrhs);
    if (device::thread() == 0) {
        task.info[b] = -task.check.position;
        task.check.fail(b);
    }
}

template <class Columns>
TEPHRA_KERNEL(device::threads_that_fit(Columns::registers), 1)
solve_class_kernel(VbatchedGetrsArgs task, int width, SizeClass members) {
    [[maybe_unused]] const device::DependentLaunch overlap;
    auto arena = device::SharedArena::of_block();
    int& board = *arena.array<int>(1);
    device::take_members(members, board, [&](int b) {
        const System system = system_of(task, b);
        auto own = arena;
        const device::SlabSolver<Scalar, Columns> solver(own, system.n, width, true);
        const Strided<Scalar> B = system.B.strided();
        for (int first = 0, cols = 0; first < system.nrhs; first += cols) {
            cols = lesser(width, system.nrhs - first);
            if (!solver.solve(system, system.L, system.pivots, {B, B, first, cols}))
                return reject(task, b, system);
            device::sync_block();
        }
    });
}

constexpr int in_place_threads = 512;
constexpr int swaps_at_once = 128;

struct InPlaceStorage {
    device::RowMoves moves;
    Scalar* room;

    TEPHRA_HOST_DEVICE explicit InPlaceStorage(device::SharedArena& arena)
        : moves(arena, swaps_at_once), room(arena.array<Scalar>(Index{2} * swaps_at_once)) {}
};

TEPHRA_DEVICE void solve_in_place(const System& system, Matrix<Scalar> column,
                                  const InPlaceStorage& shared) {
    const int n = system.n;
    const bool transposed = !system.swaps_first();
    const auto swap = [&] {
        shared.moves.for_each_run(system.pivots, 0, n, transposed,
                                  [&](const device::RowMoves& moves, int first, int count) {
                                      moves.apply(count, column.from(first, 0), 1, shared.room);
                                  });
    };
    const auto conjugate = [&] {
        for (Index i = device::thread(); i < n; i += in_place_threads)
            column[i] = system.entering(column[i]);
        device::sync_block();
    };
    transposed ? conjugate() : swap();
    const SharedTile x{column.data, 1};
    device::sweep(system.L, n, !transposed, x);
    device::sweep(system.L.reversed(n), n, transposed, x.upside_down(n));
    if (!transposed) return;
    conjugate();
    swap();
}

TEPHRA_KERNEL(in_place_threads, 1)
in_place_kernel(VbatchedGetrsArgs task, SizeClass members) {
    [[maybe_unused]] const device::DependentLaunch overlap;
    auto arena = device::SharedArena::of_block();
    const InPlaceStorage shared(arena);
    Index j = device::block();  // runs on from member to member
    for (int place = members.start(); place < members.end(); ++place) {
        const int b = members.order[place];
        const System system = system_of(task, b);
        if (device::has_bad_pivot(system.pivots, system.n)) [[unlikely]] {
            if (device::block() == 0) reject(task, b, system);
            continue;
        }
        for (; j < system.nrhs; j += device::block_count())
            solve_in_place(system, system.B.from(0, j), shared);
        j -= system.nrhs;
    }
}

template <class Columns>
void launch_solves(const VbatchedGetrsArgs& task, const SizeClass& members, int width, int warps,
                   const Queue& queue) {
    const device::Launch launch{
        .blocks = task.count,
        .threads = device::solver_threads<Columns>(warps),
        .shared_bytes =
            device::board_bytes + device::solver_bytes<Scalar, Columns>(members.top, width, true)};
    device::launch_for_class<solve_class_kernel<Columns>>(queue, launch, members, task, width);
}

}  // namespace

void sort(const VbatchedGetrsArgs& task, const ClassLimits& limits, const SortSpace& space,
          const Queue& queue) {
    device::sort_by_size(AdmitGetrs{task}, task.count, limits, space, queue);
}

int largest_class_in_shared(const Queue& queue) {
    return device::largest_in_slabs<Scalar>(device::shared_budget(queue, 1) - device::board_bytes);
}

void solve_class_in_shared(const VbatchedGetrsArgs& task, const SizeClass& members, bool restricted,
                           int warps, const Queue& queue) {
    if (restricted) return launch_solves<device::OneColumn<Scalar>>(task, members, 1, warps, queue);
    const std::size_t budget = device::shared_budget(queue, 1) - device::board_bytes;
    launch_solves<device::ManyColumns<Scalar>>(
        task, members, device::columns_at_a_time<Scalar>(members.top, 2 * ib, true, budget), warps,
        queue);
}

void solve_class_in_place(const VbatchedGetrsArgs& task, const SizeClass& members,
                          const Queue& queue) {
    const device::Launch launch{.blocks = INT_MAX,
                                .threads = in_place_threads,
                                .shared_bytes = device::SharedArena::bytes_for<InPlaceStorage>()};
    device::launch_for_class<in_place_kernel>(queue, launch, members, task);
}

}  // namespace tephra::z::getrf::kernels
