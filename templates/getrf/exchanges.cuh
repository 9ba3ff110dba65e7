// How the blocks that share a panel tell each other their best rows, and then the rest of the rows
// that won: through global memory, or in a cluster straight to each other's shared memory.

#include "runtime/device/arena.hpp"
#include "runtime/device/block_channel.hpp"
#include "templates/device/pivot.hpp"

namespace tephra::z::getrf::kernels {
namespace {

using device::BlockChannel;
using device::ib;
using SharedTile = device::SharedTile<Scalar>;
using Candidate = PivotCandidate<Real>;
using Row = device::AlignedVector<Scalar, ib>;

/// The best of a warp's rows or of a block's, in the current inner block of columns.
struct BestRow {
    Row row;
    Candidate candidate;
    int thread;
};

TEPHRA_DEVICE int block_count() {
    return static_cast<int>(device::block_count());
}

// Both exchanges keep two places for each block's best row, for odd and even steps: no block can be
// further ahead of another than that. Every thread calls next_step. The first warp then calls
// publish, after which it can read candidate(block) and entry(block, k). After an inner block of
// steps, the owners send(k, column, entry) of pivot row k, and after a barrier every block can
// receive each column.

class GlobalExchange {
    struct alignas(32) Sent {
        BlockChannel<Candidate> candidate;
        BlockChannel<Scalar> row[ib];
    };

public:
    static constexpr device::Start start = device::Start::cooperative;
    static constexpr bool available = true;
    static constexpr std::size_t shared_bytes = 0;

    /// The global memory for one member's blocks. It starts as zeros.
    static TEPHRA_HOST_DEVICE std::size_t global_bytes(Index blocks, int cols) {
        constexpr Index per_column = ib * sizeof(BlockChannel<Scalar>);
        return (2 * blocks + ceil_div(cols * per_column, sizeof(Sent))) * sizeof(Sent);
    }

    TEPHRA_DEVICE GlobalExchange(char* global, char* /*shared*/, int cols)
        : sent_(reinterpret_cast<Sent*>(global +
                                        device::block_y() * global_bytes(block_count(), cols))),
          pivot_rows_(reinterpret_cast<BlockChannel<Scalar>*>(sent_ + 2 * device::block_count())),
          cols_(cols) {}

    TEPHRA_DEVICE void next_step() { ++tag_; }

    TEPHRA_DEVICE void publish(const BestRow& own) const {
        const int lane = device::lane();
        Sent& sent = sent_by(static_cast<int>(device::block()));
        if (lane < ib) sent.row[lane].send(own.row[lane], tag_);
        if (lane == ib) sent.candidate.send(own.candidate, tag_);
        device::sync_warp();
    }

    [[nodiscard]] TEPHRA_DEVICE Candidate candidate(int block) const {
        return sent_by(block).candidate.receive(tag_);
    }

    [[nodiscard]] TEPHRA_DEVICE Scalar entry(int block, int k) const {
        return sent_by(block).row[k].receive(tag_);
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

    TEPHRA_DEVICE ClusterExchange(char* /*global*/, char* shared, int /*cols*/)
        : inbox_(*reinterpret_cast<Inbox*>(shared)) {
        device::start_barriers(inbox_.barriers);
    }

    TEPHRA_DEVICE void next_step() { ++step_; }

    TEPHRA_DEVICE void publish(const BestRow& own) const {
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
        device::sync_warp();
        device::await_bytes(barrier, step_ / 2);
    }

    [[nodiscard]] TEPHRA_DEVICE Candidate candidate(int block) const {
        return inbox_.best[step_ % 2][block].candidate;
    }

    [[nodiscard]] TEPHRA_DEVICE Scalar entry(int block, int k) const {
        return inbox_.best[step_ % 2][block].row[k];
    }

    /// Every thread calls before the sending of so many columns.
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
