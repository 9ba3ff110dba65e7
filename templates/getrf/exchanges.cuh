// How the blocks that share a panel tell each other their best rows, and then the rest of the rows
// that won: through global memory, or in a cluster straight to each other's shared memory.

#include "runtime/device/arena.hpp"
#include "runtime/device/block_channel.hpp"
#include "runtime/device/group.hpp"
#include "templates/device/divide.hpp"

namespace tephra::z::getrf::kernels {
namespace {

using device::BlockChannel;
using device::ib;
using SharedTile = device::SharedTile<Scalar>;
using Row = device::AlignedVector<Scalar, ib>;

/// A row's entry in the pivot's column. A position above the step, or -1, is not in the running.
struct Contender {
    Scalar entry{};
    int position = -1;
};

/// The best of a warp's rows or of a block's, in the current inner block of columns.
struct BestRow {
    Row row;
    int position;
};

TEPHRA_DEVICE_COLD int winning_lane_exactly(Contender mine, int step) {
    using Candidate = PivotCandidate<Real>;
    const Candidate own =
        mine.position >= step ? Candidate::of(mine.entry, mine.position, step) : Candidate{};
    const Candidate best = device::Group<device::warp_size>::reduce(
        own, [](Candidate x, Candidate y) { return Candidate::better(x, y); });
    return device::first_set_bit(
               device::ballot(own.magnitude == best.magnitude && own.row == best.row)) -
           1;
}

/// A lane that holds the best of the warp's contenders. Their leading bits usually tell.
TEPHRA_DEVICE int winning_lane(Contender mine, int step) {
    const int key =
        mine.position >= step
            ? device::leading_bits(is_complex<Scalar> ? abs1(mine.entry) : real(mine.entry))
            : -1 - device::lane();
    const int best = device::warp_max(key);
    const unsigned leaders = device::ballot(key == best);
    if ((leaders & (leaders - 1)) != 0 || best >= device::leading_bits(Real(INFINITY))) [[unlikely]]
        return winning_lane_exactly(mine, step);
    return device::highest_bit(leaders);
}

/// For a warp: the best of some rows in shared memory, at column k of the inner block.
TEPHRA_DEVICE const BestRow& best_of(const BestRow* rows, int count, int k, int step) {
    const int lane = device::lane();
    return rows[lesser(
        winning_lane(lane < count ? Contender{rows[lane].row[k], rows[lane].position} : Contender{},
                     step),
        count - 1)];
}

TEPHRA_DEVICE int block_count() {
    return static_cast<int>(device::block_count());
}

// Both exchanges keep two places for each block's best row, for odd and even steps: no block can be
// further ahead of another than that. In each step every thread calls next_step, the first warp
// calls publish, and after a barrier any warp can ask for the winner. After an inner block of steps
// every thread calls start_rows, and the owners send(k, column, entry) of pivot row k. After a
// barrier, every block can receive each column.

class GlobalExchange {
    struct alignas(32) Sent {
        BlockChannel<int> position;
        BlockChannel<Scalar> row[ib];
    };

public:
    static constexpr device::Start start = device::Start::cooperative;
    static constexpr bool available = true;
    static constexpr std::size_t shared_bytes = sizeof(BestRow);

    /// The global memory for one member's blocks. It starts as zeros.
    static TEPHRA_HOST_DEVICE std::size_t global_bytes(Index blocks, int cols) {
        constexpr Index per_column = ib * sizeof(BlockChannel<Scalar>);
        return (2 * blocks + ceil_div(cols * per_column, sizeof(Sent))) * sizeof(Sent);
    }

    TEPHRA_DEVICE GlobalExchange(char* global, void* shared, int cols)
        : sent_(reinterpret_cast<Sent*>(global +
                                        device::block_y() * global_bytes(block_count(), cols))),
          pivot_rows_(reinterpret_cast<BlockChannel<Scalar>*>(sent_ + 2 * device::block_count())),
          winner_(*static_cast<BestRow*>(shared)),
          cols_(cols) {}

    TEPHRA_DEVICE void next_step() { ++tag_; }

    /// The first warp alone polls, and so it fetches the winner too.
    TEPHRA_DEVICE void publish(const BestRow& own, int k, int step) const {
        const int lane = device::lane();
        Sent& sent = sent_by(static_cast<int>(device::block()));
        if (lane < ib) sent.row[lane].send(own.row[lane], tag_);
        if (lane == ib) sent.position.send(own.position, tag_);
        device::sync_warp();

        Contender best;
        int from = 0;
        TEPHRA_NO_UNROLL
        for (int first = 0; first < block_count(); first += device::warp_size - 1) {
            // The last lane stands for the blocks before these.
            int block = first + lane;
            Contender theirs;
            if (lane == device::warp_size - 1) {
                theirs = best;
                block = from;
            } else if (block < block_count()) {
                const Sent& other = sent_by(block);
                for (;; device::pause()) {
                    const bool has_entry = other.row[k].try_receive(theirs.entry, tag_);
                    if (other.position.try_receive(theirs.position, tag_) && has_entry) break;
                }
            }
            const int leader = winning_lane(theirs, step);
            best = {device::shuffle(theirs.entry, leader),
                    device::shuffle(theirs.position, leader)};
            from = device::shuffle(block, leader);
        }
        if (lane < ib) winner_.row[lane] = sent_by(from).row[lane].receive(tag_);
        if (lane == ib) winner_.position = best.position;
    }

    [[nodiscard]] TEPHRA_DEVICE const BestRow& winner(int /*k*/, int /*step*/) const {
        return winner_;
    }

    TEPHRA_DEVICE void start_rows(int /*cols*/) const {}

    TEPHRA_DEVICE void send(SharedTile /*top*/, int k, int column, Scalar entry) const {
        pivot_rows_[k * cols_ + column].send(entry, tag_);
    }

    TEPHRA_DEVICE void receive(SharedTile /*top*/, int column, Scalar (&x)[ib]) const {
        for (;; device::pause()) {
            bool all = true;
            TEPHRA_UNROLL
            for (int k = 0; k < ib; ++k)
                all &= pivot_rows_[k * cols_ + column].try_receive(x[k], tag_);
            if (all) return;
        }
    }

private:
    [[nodiscard]] TEPHRA_DEVICE Sent& sent_by(int block) const {
        return sent_[(tag_ % 2 == 0 ? 0 : block_count()) + block];
    }

    Sent* sent_;
    BlockChannel<Scalar>* pivot_rows_;
    BestRow& winner_;
    int cols_;
    unsigned tag_ = 0;
};

class ClusterExchange {
public:
    static constexpr int most_blocks = 16;

private:
    struct Inbox {
        BestRow best[2][most_blocks];
        device::Word barriers[3];  ///< for those two, and for the pivot rows
    };

public:
    static constexpr device::Start start = device::Start::clustered;
    static constexpr bool available = device::has_clusters;
    static constexpr std::size_t shared_bytes = sizeof(Inbox);

    static std::size_t global_bytes(Index /*blocks*/, int /*cols*/) { return 0; }

    TEPHRA_DEVICE ClusterExchange(char* /*global*/, void* shared, int /*cols*/)
        : inbox_(*static_cast<Inbox*>(shared)) {
        device::start_barriers(inbox_.barriers);
    }

    TEPHRA_DEVICE void next_step() { ++step_; }

    TEPHRA_DEVICE void publish(const BestRow& own, int /*k*/, int /*step*/) const {
        using Piece = device::AlignedVector<int, 4>;
        constexpr int pieces = sizeof(BestRow) / sizeof(Piece);
        constexpr int at_once = device::warp_size / most_blocks;
        device::Word& barrier = inbox_.barriers[step_ % 2];
        auto* const target = reinterpret_cast<Piece*>(&inbox_.best[step_ % 2][device::block()]);
        const int block = device::lane() % most_blocks;
        TEPHRA_UNROLL
        for (int first = 0; first < pieces; first += at_once) {
            const int piece = first + device::lane() / most_blocks;
            if (block >= block_count() || piece >= pieces) continue;
            Piece value;
            memcpy(&value, reinterpret_cast<const Piece*>(&own) + piece, sizeof value);
            device::send_to_block(block, target[piece], value, barrier);
        }
        if (device::lane() == 0)
            device::expect_bytes(barrier, block_count() * static_cast<int>(sizeof(BestRow)));
    }

    [[nodiscard]] TEPHRA_DEVICE const BestRow& winner(int k, int step) const {
        device::await_bytes(inbox_.barriers[step_ % 2], step_ / 2);
        return best_of(inbox_.best[step_ % 2], block_count(), k, step);
    }

    TEPHRA_DEVICE void start_rows(int cols) {
        ++rows_round_;
        if (device::thread() == 0)
            device::expect_bytes(inbox_.barriers[2], ib * cols * static_cast<int>(sizeof(Scalar)));
    }

    TEPHRA_DEVICE void send(SharedTile top, int k, int column, Scalar entry) const {
        for (int block = 0; block < block_count(); ++block)
            device::send_to_block(block, top(k, column), entry, inbox_.barriers[2]);
    }

    TEPHRA_DEVICE void receive(SharedTile top, int column, Scalar (&x)[ib]) const {
        device::await_bytes(inbox_.barriers[2], rows_round_);
        TEPHRA_UNROLL
        for (int k = 0; k < ib; ++k) x[k] = top(k, column);
    }

private:
    Inbox& inbox_;
    unsigned step_ = ~0U;
    unsigned rows_round_ = ~0U;
};

}  // namespace
}  // namespace tephra::z::getrf::kernels
