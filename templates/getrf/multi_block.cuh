// LU of a tall panel by many blocks at once, with one read and one write.
//
// Each block holds some of the rows in a slab, a row to each thread. Rows never move: each carries
// its position. For each column, every block sends its best row and learns which block's won. After
// an inner block of columns, the owners of the pivot rows send the rest of them, and every block
// solves for the same U and updates its own rows.

#include <optional>

#include "runtime/core/scratch.hpp"
#include "templates/device/lu/slab_transfer.hpp"
#include "templates/device/lu/unpivoted.hpp"
#include "templates/device/trsm/triangle.hpp"

//% include "getrf/exchanges.cuh"

namespace tephra::z::getrf::kernels {
namespace {

/// A block with fewer rows than threads has the others for its updates.
constexpr int fewest_threads = 256;
constexpr int most_threads = 512;

struct PanelStorage {
    SharedTile rows;
    SharedTile top;  ///< the current inner block's pivot rows
    BestRow* best;   ///< of each warp
    int* holders;    ///< the thread that has each pivot row, or -1 in the other blocks

    TEPHRA_HOST_DEVICE PanelStorage(device::SharedArena& arena, int height, int cols)
        : rows(arena.slab<Scalar>(height, cols)),
          top(arena.slab<Scalar>(ib, cols)),
          best(arena.array<BestRow>(height / device::warp_size)),
          holders(arena.array<int>(ib)) {}
};

template <class Exchange>
class MultiBlockPanel {
public:
    /// Each block has `share` rows, which is whole warps.
    TEPHRA_DEVICE MultiBlockPanel(const Member& panel, int first, int share, Exchange& exchange,
                                  device::SharedArena arena)
        : panel_(panel),
          first_(first),
          share_(share),
          exchange_(exchange),
          shared_(arena, share, panel.n) {}

    /// Returns in the first thread the first step, from 1, whose pivot is zero; or 0.
    TEPHRA_DEVICE int factor() {
        const int top = static_cast<int>(device::block()) * share_;
        const int height = lesser(share_, panel_.m - top);
        position_ = device::thread() < height ? top + device::thread() : -1;
        device::start_slab(shared_.rows, panel_.a.from(top, 0), height, panel_.n);
        device::await_loads();

        for (int j = 0; j < panel_.n; j += ib) {
            const int steps = lesser(ib, panel_.n - j);
            factor_inner_block(j, steps);
            const int right = j + ib;
            if (right < panel_.n) solve_for_top(j);
            device::sync_block();
            store_pivot_rows(j, steps);
            if (right < panel_.n) {
                device::subtract_inner_product(shared_.rows.from(0, right), shared_.rows.from(0, j),
                                               shared_.top.from(0, right), height,
                                               panel_.n - right);
            }
            device::sync_block();
        }
        if (position_ >= panel_.n) store_own_row();
        return first_zero_;
    }

private:
    /// Ends with a barrier.
    TEPHRA_DEVICE void factor_inner_block(int j, int steps) {
        const bool holds = warp_ * device::warp_size < share_;
        Row row{};
        if (holds) row = shared_.rows.run(device::thread(), j);
        if (device::thread() < ib) shared_.holders[device::thread()] = -1;
        int pivot = 0;
        TEPHRA_UNROLL
        for (int k = 0; k < ib; ++k) {
            if (k == steps) break;
            const int step = j + k;
            if (holds && device::lane() == winning_lane({row[k], position_}, step))
                shared_.best[warp_] = {row, position_};
            exchange_.next_step();
            device::sync_block();
            if (warp_ == 0)
                exchange_.publish(best_of(shared_.best, share_ / device::warp_size, k, step), k,
                                  step);
            device::sync_block();
            if (!holds) continue;

            const BestRow& winner = exchange_.winner(k, step);
            const Row above = winner.row;
            position_ = after_swap(position_, step, winner.position);
            if (position_ > step) {
                row[k] = device::multiplier_for(row[k], above[k]);
                device::subtract_multiple(row, k, above);
            }
            if (device::thread() == k) {
                shared_.top.run(k, j) = above;
                pivot = winner.position;
            }
            if (above[k] == Scalar{} && first_zero_ == 0) first_zero_ = step + 1;
        }
        if (holds) shared_.rows.run(device::thread(), j) = row;
        if (position_ >= j && position_ < j + steps)
            shared_.holders[position_ - j] = device::thread();
        if (device::block() == 0 && device::thread() < steps) {
            // NOLINTNEXTLINE(clang-analyzer-core.NullDereference): pivots are given
            panel_.pivots[first_ + j + device::thread()] = first_ + pivot + 1;
        }
        device::sync_block();
    }

    /// Puts U for the inner block at column j in the top slab. A thread takes each column.
    TEPHRA_DEVICE void solve_for_top(int j) const {
        const int right = j + ib;
        exchange_.start_rows(panel_.n - right);
        for (int k = warp_; k < ib; k += device::warp_count()) {
            const int holder = shared_.holders[k];
            for (int c = right + device::lane(); holder >= 0 && c < panel_.n;
                 c += device::warp_size)
                exchange_.send(shared_.top, k, c, shared_.rows(holder, c));
        }
        device::sync_block();
        for (int c = right + device::thread(); c < panel_.n; c += device::thread_count()) {
            Scalar x[ib];
            exchange_.receive(shared_.top, c, x);
            device::substitute_in_thread(shared_.top.from(0, j), true, x);
            TEPHRA_UNROLL
            for (int k = 0; k < ib; ++k) shared_.top(k, c) = x[k];
        }
    }

    /// They are final. What stays of them in the slab is dead, and may be computed with.
    TEPHRA_DEVICE void store_pivot_rows(int j, int steps) const {
        const int k = device::thread() % ib;
        const int holder = k < steps ? shared_.holders[k] : -1;
        if (holder < 0) return;
        for (int c = device::thread() / ib; c < panel_.n; c += device::thread_count() / ib)
            panel_.a(j + k, c) = c < j + ib ? shared_.rows(holder, c) : shared_.top(k, c);
    }

    TEPHRA_DEVICE void store_own_row() const {
        for (int j = 0; j < panel_.n; j += ib) {
            const Row row = shared_.rows.run(device::thread(), j);
            TEPHRA_UNROLL
            for (int k = 0; k < ib; ++k) {
                if (j + k < panel_.n) panel_.a(position_, j + k) = row[k];
            }
        }
    }

    Member panel_;
    int first_;
    int share_;
    Exchange& exchange_;
    PanelStorage shared_;
    int warp_ = device::warp();
    int position_ = -1;
    int first_zero_ = 0;
};

template <class Exchange>
TEPHRA_KERNEL(most_threads, 1)
multi_block_kernel(GetrfArgs task, int share, char* workspace) {
    if constexpr (Exchange::available) {
        auto arena = device::SharedArena::of_block();
        Exchange exchange(workspace, arena.array<char>(Exchange::shared_bytes), task.A.cols);
        for (Index member = device::block_y(); member < task.A.count;
             member += device::block_count_y()) {
            const int first_zero =
                MultiBlockPanel(task[member], task.first, share, exchange, arena).factor();
            if (device::block() == 0 && device::thread() == 0) task.report(member, first_zero);
            device::sync_block();
        }
    }
}

template <class Exchange>
std::size_t bytes_for(int share, int cols) {
    return Exchange::shared_bytes + device::SharedArena::bytes_for<PanelStorage>(share, cols);
}

/// The most rows, up to `wanted`, that a block can hold.
template <class Exchange>
int rows_that_fit(int wanted, int cols, const Queue& queue) {
    int rows = lesser(most_threads, wanted);
    while (rows > 0 && bytes_for<Exchange>(rows, cols) > device::shared_budget(queue, 1))
        rows -= device::warp_size;
    return rows;
}

template <class Exchange>
bool launch_blocks(const GetrfArgs& task, int share, const Queue& queue) {
    constexpr auto kernel = multi_block_kernel<Exchange>;
    device::Launch launch{.blocks = ceil_div(task.A.rows, share),
                          .threads = greater(share, fewest_threads),
                          .shared_bytes = bytes_for<Exchange>(share, task.A.cols),
                          .start = Exchange::start};
    launch.blocks_y =
        lesser<Index>(task.A.count, device::resident_blocks<kernel>(queue, launch) / launch.blocks);
    if (launch.blocks_y == 0) return false;

    const std::size_t bytes = launch.blocks_y * Exchange::global_bytes(launch.blocks, task.A.cols);
    std::optional<Scratch<char>> workspace;
    if (bytes > 0) {
        if (workspace.emplace(bytes, queue, std::nothrow).data() == nullptr) return false;
        device::fill_with_zeros(workspace->data(), bytes, queue);
    }
    device::launch<kernel>(queue, launch, task, share, workspace ? workspace->data() : nullptr);
    return true;
}

}  // namespace

bool factor_in_clusters(const GetrfArgs& task, int most_rows, int most_blocks, const Queue& queue) {
    const int m = task.A.rows;
    const Index blocks =
        lesser<Index>(ceil_div(m, most_rows), lesser(most_blocks, ClusterExchange::most_blocks));
    if (blocks < 2) return false;  // a cluster of one block may not send
    const int share = round_up(static_cast<int>(ceil_div(m, blocks)), device::warp_size);
    return rows_that_fit<ClusterExchange>(share, task.A.cols, queue) == share &&
           launch_blocks<ClusterExchange>(task, share, queue);
}

bool factor_multi_block(const GetrfArgs& task, int most_rows, const Queue& queue) {
    const int share = rows_that_fit<GlobalExchange>(most_rows, task.A.cols, queue);
    return share > 0 && launch_blocks<GlobalExchange>(task, share, queue);
}

}  // namespace tephra::z::getrf::kernels
