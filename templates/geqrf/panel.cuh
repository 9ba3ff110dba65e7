// QR of tall and narrow matrices. Some lanes of a warp take each, or a block, or several blocks.
// They keep its rows in shared memory, unless it is larger than all of that.

#include <type_traits>

//% include "geqrf/panel_tile.cuh"

namespace tephra::z::geqrf::kernels {
namespace {

/// Factors the rows of member b that this team has. `stores` says who writes the taus and the info.
template <class Team, class Exchange, class Columns>
TEPHRA_DEVICE void factor_rows(const GeqrfArgs& task, Index b, bool stores, const Team& team,
                               Exchange& exchange, Columns a, int rows, Scalar* board) {
    Scalar* const taus = task.taus[b].data;
    device::PanelQr<Scalar, Columns, Team, Exchange>(team, exchange, a, rows, task.A.cols, board)
        .factor(task.taus.rows, [&](int k, Scalar tau) {
            if (stores && team.rank == 0) taus[k] = tau;
        });
    if (stores && team.rank == 0) task.info[b] = 0;
}

struct WholePanel {
    GeqrfArgs task;
    int count = task.A.count;

    [[nodiscard]] Index entries(int threads) const {
        return tile_ld(task.A.rows) * task.A.cols + device::panel_board(threads, task.A.cols);
    }

    template <class Team>
    TEPHRA_DEVICE void operator()(const Team& team, Scalar* memory, Index b, bool shadow) const {
        const int m = task.A.rows;
        const int n = task.A.cols;
        const Strided<Scalar> a = task[b];
        const PanelTile<Team> tile(team, memory, m);
        tile.start_load(task.input(b, a), 0, n);
        tile.await_loads();
        device::NoExchange exchange;
        factor_rows(task, b, !shadow, team, exchange, tile.columns(), m, tile.after(n));
        if (!shadow) tile.store(a, m, 0, n);
    }
};

// ---- Several blocks to each member ----

using Exchange = device::BlockExchange<Scalar>;

struct SharedRows {
    Exchange::Sums* received;
    Scalar* board;
    Scalar* tile;

    TEPHRA_HOST_DEVICE SharedRows(device::SharedArena& arena, int threads, int rows, int cols)
        : received(arena.array<Exchange::Sums>(threads / device::warp_size * Index{cols})),
          board(arena.array<Scalar>(device::panel_board(threads, cols))),
          tile(arena.array<Scalar>(rows > 0 ? tile_ld(rows) * cols : 0)) {}
};

/// The blocks along x each have `share` rows of one member after another.
template <bool OnChip>
TEPHRA_KERNEL(most_team_threads, 1)
blocks_kernel(TEPHRA_GRID_CONSTANT const GeqrfArgs task, int share, Exchange::Channel* channels) {
    const int n = task.A.cols;
    const auto top = static_cast<int>(device::block() * share);
    const int rows = lesser(share, task.A.rows - top);
    const device::BlockTeam team;
    auto arena = device::SharedArena::of_block();
    const SharedRows shared(arena, team.size, OnChip ? share : 0, n);
    Exchange exchange(
        channels + device::block_y() * Exchange::channels_for(device::block_count(), n),
        shared.received, n);
    for (Index b = device::block_y(); b < task.A.count; b += device::block_count_y()) {
        const Strided<Scalar> a = task[b];
        if constexpr (OnChip) {
            const PanelTile<device::BlockTeam> tile(team, shared.tile, rows);
            tile.start_load(task.input(b, a).from(top, 0), 0, n);
            tile.await_loads();
            factor_rows(task, b, top == 0, team, exchange, tile.columns(), rows, shared.board);
            tile.store(a.from(top, 0), rows, 0, n);
            device::sync_block();
        } else {
            const device::PanelColumns<Scalar, 1, Index> own{a.data + top, a.column_step};
            factor_rows(task, b, top == 0, team, exchange, own, rows, shared.board);
        }
    }
}

/// Returns whether so many blocks can run at once, and have their channels.
template <bool OnChip>
bool launch_blocks(const GeqrfArgs& task, Index blocks, const Queue& queue) {
    constexpr auto kernel = blocks_kernel<OnChip>;
    const int n = task.A.cols;
    const Index even = ceil_div(ceil_div(task.A.rows, blocks), run_length) * run_length;
    const auto share = static_cast<int>(lesser<Index>(greater<Index>(even, n), task.A.rows));
    const int threads = greater(threads_for(share, OnChip ? run_length : 1), 2 * device::warp_size);
    device::Launch launch{
        .blocks = ceil_div(task.A.rows, share),
        .threads = threads,
        .shared_bytes = device::SharedArena::bytes_for<SharedRows>(threads, OnChip ? share : 0, n),
        .start = device::Start::cooperative};
    if (launch.shared_bytes > device::shared_budget(queue, 1)) return false;
    launch.blocks_y =
        lesser<Index>(task.A.count, device::resident_blocks<kernel>(queue, launch) / launch.blocks);
    if (launch.blocks_y == 0) return false;

    const std::size_t count = launch.blocks_y * Exchange::channels_for(launch.blocks, n);
    const Scratch<Exchange::Channel> channels(count, queue, std::nothrow);
    if (channels.data() == nullptr) return false;
    device::fill_with_zeros(channels.data(), count * sizeof(Exchange::Channel), queue);
    device::launch<kernel>(queue, launch, task, share, channels.data());
    return true;
}

/// As many as the table wants, if the batch leaves multiprocessors for them.
Index blocks_wanted(const GeqrfArgs& task, PanelShares shares, const Queue& queue) {
    const int room = greater(device::multiprocessors(queue) / task.A.count, 1);
    return lesser<Index>(ceil_div(task.A.rows, shares.rows), room);
}

}  // namespace

bool factor_panel_on_chip(const GeqrfArgs& task, PanelShares shares, const Queue& queue) {
    const int m = task.A.rows;
    const int n = task.A.cols;
    if (run_on_chip(WholePanel{task}, panel_threads(m, n, shares.entries), queue)) return true;

    const auto budget = static_cast<Index>(device::shared_budget(queue, 1));
    const auto besides =
        static_cast<Index>(device::SharedArena::bytes_for<SharedRows>(most_team_threads, 0, n));
    const Index most_rows = (budget - besides) / Index{sizeof(Scalar)} / n - Index{3} * run_length;
    if (most_rows < n) return false;
    const Index fewest = ceil_div(m, most_rows);
    return launch_blocks<true>(task, greater<Index>(fewest, blocks_wanted(task, shares, queue)),
                               queue);
}

bool factor_panel_in_place(const GeqrfArgs& task, PanelShares shares, const Queue& queue) {
    return launch_blocks<false>(task, blocks_wanted(task, shares, queue), queue);
}

}  // namespace tephra::z::geqrf::kernels
