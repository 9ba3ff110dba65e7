// LU of a tall panel by many blocks at once, with one read and one write.
//
// Each block holds some of the rows in a slab, a row to each thread. Rows never move: each carries
// its position. For each column, every block sends its best row and learns which block's won. After
// an inner block of columns, the owners of the pivot rows send the rest of them, and every block
// solves for the same U and updates its own rows.

#include <optional>

#include "runtime/core/scratch.hpp"
#include "runtime/device/group.hpp"
#include "templates/device/lu/unpivoted.hpp"
#include "templates/device/trsm/triangle.hpp"

//% include "getrf/exchanges.cuh"

namespace tephra::z::getrf::kernels {
namespace {

constexpr int most_threads = 512;

/// The first lane that holds the best of the warp's candidates. Their leading bits usually tell.
TEPHRA_DEVICE int winning_lane(Candidate mine) {
    const int key = mine.magnitude < 0 ? -1 : device::leading_bits(mine.magnitude);
    const int best_key = device::warp_max(key);
    unsigned leaders = device::ballot(key == best_key);
    if ((leaders & (leaders - 1)) != 0 && best_key >= 0) [[unlikely]] {
        const Candidate best = device::Group<device::warp_size>::reduce(
            mine, [](Candidate x, Candidate y) { return Candidate::better(x, y); });
        leaders = device::ballot(key == best_key && mine.row == best.row);
    }
    return device::first_set_bit(leaders) - 1;
}

struct Choice {
    int position;
    int holder;  ///< the thread, or -1 in the other blocks
};

struct PanelStorage {
    SharedTile rows;
    SharedTile top;  ///< the current inner block's pivot rows
    BestRow* candidates;
    Choice* choices;

    TEPHRA_HOST_DEVICE PanelStorage(device::SharedArena& arena, int threads, int cols)
        : rows(arena.slab<Scalar>(threads, cols)),
          top(arena.slab<Scalar>(ib, cols)),
          candidates(arena.array<BestRow>(threads / device::warp_size)),
          choices(arena.array<Choice>(ib)) {}
};

template <class Exchange>
class MultiBlockPanel {
public:
    TEPHRA_DEVICE MultiBlockPanel(const Member& panel, int first, Exchange& exchange,
                                  device::SharedArena arena)
        : panel_(panel),
          first_(first),
          exchange_(exchange),
          shared_(arena, device::thread_count(), panel.n) {}

    /// Returns the first step, from 1, whose pivot is zero; or 0.
    TEPHRA_DEVICE int factor() {
        const int top = static_cast<int>(device::block()) * device::thread_count();
        const int height = lesser(device::thread_count(), panel_.m - top);
        position_ = device::thread() < height ? top + device::thread() : -1;
        device::start_load(shared_.rows, panel_.a.from(top, 0), height, panel_.n);
        device::await_loads();

        for (int j = 0; j < panel_.n; j += ib) {
            const int steps = lesser(ib, panel_.n - j);
            Row row = shared_.rows.run(device::thread(), j);
            TEPHRA_UNROLL
            for (int k = 0; k < ib; ++k) {
                if (k < steps) take_step(row, j, k);
            }
            shared_.rows.run(device::thread(), j) = row;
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
    TEPHRA_DEVICE void take_step(Row& row, int j, int k) {
        const int step = j + k;
        const Candidate mine =
            position_ >= step ? Candidate::of(row[k], position_, step) : Candidate{};
        if (device::lane() == winning_lane(mine))
            shared_.candidates[warp_] = {row, mine, device::thread()};
        exchange_.next_step();
        device::sync_block();
        if (warp_ == 0) choose_pivot(j, k);
        device::sync_block();

        const Row above = shared_.top.run(k, j);
        position_ = after_swap(position_, step, shared_.choices[k].position);
        if (above[k] == Scalar{} && first_zero_ == 0) first_zero_ = step + 1;
        if (position_ <= step) return;
        row[k] = device::multiplier_for(row[k], above[k]);
        device::subtract_multiple(row, k, above);
    }

    /// The first warp posts the block's best row, and fetches the best of all.
    TEPHRA_DEVICE void choose_pivot(int j, int k) const {
        const int lane = device::lane();
        const int own_block = static_cast<int>(device::block());
        const BestRow& own = shared_.candidates[winning_lane(
            lane < device::warp_count() ? shared_.candidates[lane].candidate : Candidate{})];
        exchange_.publish(own);

        Candidate best;
        int winner = 0;
        for (int other = lane; other < block_count(); other += device::warp_size) {
            const Candidate theirs = exchange_.candidate(other);
            if (theirs.beats(best)) {
                best = theirs;
                winner = other;
            }
        }
        const int leader = winning_lane(best);
        winner = device::shuffle(winner, leader);
        if (lane == leader) {
            shared_.choices[k] = {best.row, winner == own_block ? own.thread : -1};
            // NOLINTNEXTLINE(clang-analyzer-core.NullDereference): pivots are given
            if (own_block == 0) panel_.pivots[first_ + j + k] = first_ + best.row + 1;
        }
        if (lane < ib) shared_.top(k, j + lane) = exchange_.entry(winner, lane);
    }

    /// Puts U for the inner block at column j in the top slab. A thread takes each column.
    TEPHRA_DEVICE void solve_for_top(int j) const {
        const int right = j + ib;
        exchange_.start_rows(panel_.n - right);
        for (int k = warp_; k < ib; k += device::warp_count()) {
            const int holder = shared_.choices[k].holder;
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
        const int holder = k < steps ? shared_.choices[k].holder : -1;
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
    Exchange& exchange_;
    PanelStorage shared_;
    int warp_ = device::warp();
    int position_ = -1;
    int first_zero_ = 0;
};

template <class Exchange>
TEPHRA_KERNEL(most_threads, 1)
multi_block_kernel(GetrfArgs task, char* workspace) {
    if constexpr (Exchange::available) {
        auto arena = device::SharedArena::of_block();
        Exchange exchange(workspace, arena.array<char>(Exchange::shared_bytes), task.A.cols);
        for (Index member = device::block_y(); member < task.A.count;
             member += device::block_count_y()) {
            const int first_zero =
                MultiBlockPanel(task[member], task.first, exchange, arena).factor();
            if (device::block() == 0 && device::thread() == 0) task.report(member, first_zero);
            device::sync_block();
        }
    }
}

template <class Exchange>
std::size_t bytes_for(int threads, int cols) {
    return Exchange::shared_bytes + device::SharedArena::bytes_for<PanelStorage>(threads, cols);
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
bool launch_blocks(const GetrfArgs& task, int threads, const Queue& queue) {
    constexpr auto kernel = multi_block_kernel<Exchange>;
    device::Launch launch{.blocks = ceil_div(task.A.rows, threads),
                          .threads = threads,
                          .shared_bytes = bytes_for<Exchange>(threads, task.A.cols),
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
    device::launch<kernel>(queue, launch, task, workspace ? workspace->data() : nullptr);
    return true;
}

}  // namespace

bool factor_in_clusters(const GetrfArgs& task, int most_rows, int most_blocks, const Queue& queue) {
    const int m = task.A.rows;
    const Index blocks =
        lesser<Index>(ceil_div(m, most_rows), lesser(most_blocks, ClusterExchange::most_blocks));
    if (blocks == 0) return false;
    const int threads = round_up(static_cast<int>(ceil_div(m, blocks)), device::warp_size);
    return rows_that_fit<ClusterExchange>(threads, task.A.cols, queue) == threads &&
           launch_blocks<ClusterExchange>(task, threads, queue);
}

bool factor_multi_block(const GetrfArgs& task, int most_rows, const Queue& queue) {
    const int threads = rows_that_fit<GlobalExchange>(most_rows, task.A.cols, queue);
    return threads > 0 && launch_blocks<GlobalExchange>(task, threads, queue);
}

}  // namespace tephra::z::getrf::kernels
