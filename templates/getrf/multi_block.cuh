// LU of a tall panel by many blocks at once, with one read and one write.
//
// Each block holds some of the rows in a slab, a row to each thread. Rows never move: each carries
// its position. For each column, every block sends its best row and learns which block's won. After
// an inner block of columns, the owners of the pivot rows send the rest of them, and every block
// solves for the same U and updates its own rows.

#include "runtime/core/scratch.hpp"
#include "runtime/device/block_channel.hpp"
#include "runtime/device/group.hpp"
#include "templates/device/lu/unpivoted.hpp"
#include "templates/device/trsm/triangle.hpp"

namespace tephra::z::getrf::kernels {
namespace {

using device::BlockChannel;
using device::ib;
using SharedTile = device::SharedTile<Scalar>;
using Candidate = PivotCandidate<Real>;
using Row = device::AlignedVector<Scalar, ib>;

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

/// A block's best row for one step. It has two, for odd and even steps: no block can be further
/// ahead of another than that.
struct alignas(32) SentCandidate {
    BlockChannel<Candidate> candidate;
    BlockChannel<Scalar> row[ib];
};

/// The global memory through which the blocks of one member talk. It starts as zeros.
struct PivotExchange {
    SentCandidate* candidates;
    BlockChannel<Scalar>* pivot_rows;  ///< an inner block of entries for each column

    static TEPHRA_HOST_DEVICE Index places(Index blocks, int cols) {
        constexpr Index per_column = ib * sizeof(*pivot_rows);
        return 2 * blocks + ceil_div(cols * per_column, sizeof(SentCandidate));
    }

    TEPHRA_DEVICE PivotExchange(SentCandidate* all_groups, int cols)
        : candidates(all_groups + device::block_y() * places(device::block_count(), cols)),
          pivot_rows(
              reinterpret_cast<BlockChannel<Scalar>*>(candidates + 2 * device::block_count())) {}
};

/// A warp's best row.
struct PivotCandidate {
    Row row;
    Candidate candidate;
    int thread;
};

struct Choice {
    int position;
    int holder;  ///< the thread, or -1 in the other blocks
};

struct PanelStorage {
    SharedTile rows;
    SharedTile top;  ///< the current inner block's pivot rows
    PivotCandidate* candidates;
    Choice* choices;

    TEPHRA_HOST_DEVICE PanelStorage(device::SharedArena& arena, int threads, int cols)
        : rows(arena.slab<Scalar>(threads, cols)),
          top(arena.slab<Scalar>(ib, cols)),
          candidates(arena.array<PivotCandidate>(threads / device::warp_size)),
          choices(arena.array<Choice>(ib)) {}
};

class MultiBlockPanel {
public:
    /// `tag` counts the steps of this launch.
    TEPHRA_DEVICE MultiBlockPanel(const Member& panel, int first, PivotExchange exchange,
                                  unsigned& tag, device::SharedArena arena)
        : panel_(panel),
          first_(first),
          exchange_(exchange),
          tag_(tag),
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
        ++tag_;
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
        const int blocks = static_cast<int>(device::block_count());
        SentCandidate* const sent = exchange_.candidates + (tag_ % 2 == 0 ? 0 : blocks);
        const PivotCandidate& own = shared_.candidates[winning_lane(
            lane < device::warp_count() ? shared_.candidates[lane].candidate : Candidate{})];
        if (lane < ib) sent[own_block].row[lane].send(own.row[lane], tag_);
        if (lane == ib) sent[own_block].candidate.send(own.candidate, tag_);
        device::sync_warp();

        Candidate best;
        int winner = 0;
        for (int other = lane; other < blocks; other += device::warp_size) {
            const Candidate theirs = sent[other].candidate.receive(tag_);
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
        if (lane < ib) shared_.top(k, j + lane) = sent[winner].row[lane].receive(tag_);
    }

    /// Puts U for the inner block at column j in the top slab. A thread takes each column.
    TEPHRA_DEVICE void solve_for_top(int j) const {
        const auto for_each_column = [&](auto visit) {
            for (int c = j + ib + device::thread(); c < panel_.n; c += device::thread_count())
                visit(c, exchange_.pivot_rows + c);
        };
        const Index row_step = panel_.n;
        for_each_column([&](int c, BlockChannel<Scalar>* channels) {
            for (int k = 0; k < ib; ++k) {
                const int holder = shared_.choices[k].holder;
                if (holder >= 0) channels[k * row_step].send(shared_.rows(holder, c), tag_);
            }
        });
        device::sync_block();
        for_each_column([&](int c, const BlockChannel<Scalar>* channels) {
            Scalar x[ib];
            for (;; device::pause()) {
                bool all = true;
                TEPHRA_UNROLL
                for (int k = 0; k < ib; ++k) all &= channels[k * row_step].try_receive(x[k], tag_);
                if (all) break;
            }
            device::substitute_in_thread(shared_.top.from(0, j), true, x);
            TEPHRA_UNROLL
            for (int k = 0; k < ib; ++k) shared_.top(k, c) = x[k];
        });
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
    PivotExchange exchange_;
    unsigned& tag_;
    PanelStorage shared_;
    int warp_ = device::warp();
    int position_ = -1;
    int first_zero_ = 0;
};

TEPHRA_KERNEL(most_threads, 1)
multi_block_kernel(GetrfArgs task, SentCandidate* workspace) {
    const PivotExchange exchange(workspace, task.A.cols);
    unsigned tag = 0;
    for (Index member = device::block_y(); member < task.A.count;
         member += device::block_count_y()) {
        const int first_zero = MultiBlockPanel(task[member], task.first, exchange, tag,
                                               device::SharedArena::of_block())
                                   .factor();
        if (device::block() == 0 && device::thread() == 0) task.report(member, first_zero);
        device::sync_block();
    }
}

}  // namespace

Progress factor_multi_block(const GetrfArgs& task, int most_rows, const Queue& queue) {
    const int m = task.A.rows;
    const auto bytes = [&](int threads) {
        return device::SharedArena::bytes_for<PanelStorage>(threads, task.A.cols);
    };
    int threads = lesser(most_threads, most_rows);
    while (threads > 0 && bytes(threads) > device::shared_budget(queue, 1))
        threads -= device::warp_size;
    if (threads == 0) return Progress::none;

    device::Launch launch{.blocks = ceil_div(m, threads),
                          .threads = threads,
                          .shared_bytes = bytes(threads),
                          .start = device::Start::cooperative};
    launch.blocks_y = lesser<Index>(
        task.A.count, device::resident_blocks<multi_block_kernel>(queue, launch) / launch.blocks);
    if (launch.blocks_y == 0) return Progress::none;

    const std::size_t places = launch.blocks_y * PivotExchange::places(launch.blocks, task.A.cols);
    const Scratch<SentCandidate> workspace(places, queue, std::nothrow);
    if (workspace.data() == nullptr) return Progress::none;
    device::fill_with_zeros(workspace.data(), places * sizeof(SentCandidate), queue);
    device::launch<multi_block_kernel>(queue, launch, task, workspace.data());
    return Progress::factored;
}

}  // namespace tephra::z::getrf::kernels
