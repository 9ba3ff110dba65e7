// A block of one warp takes several members of a batch, with a few lanes for each. Those are too
// few to read or write whole lines, so the whole warp moves each member's data, a chunk at a time,
// through shared memory.

#include "runtime/device/arena.hpp"

namespace tephra::z::gbtrf::kernels {
namespace {

using device::SharedArena;
using device::SharedTile;
using device::warp_size;

struct StartLoad {
    template <class T>
    TEPHRA_DEVICE void operator()(T& smem, const T& gmem) const {
        device::cp_async(smem, gmem);
    }
};

struct Store {
    template <class T>
    TEPHRA_DEVICE void operator()(const T& smem, T& gmem) const {
        gmem = smem;
    }
};

/// How the lanes cover columns of some height: the next power of two go down each. That leaves some
/// idle, but each keeps to its rows, and so does little arithmetic for an entry.
struct Cover {
    TEPHRA_DEVICE explicit Cover(int height)
        : bits(height > 1 ? lesser(device::highest_bit(height - 1) + 1, 5) : 0) {}

    int bits;
    int row = device::lane() & ((1 << bits) - 1);
    int column = device::lane() >> bits;
    int column_step = warp_size >> bits;
};

/// Vectors in global memory, up to one for each lane. One that starts at null is left out.
template <class T>
class Vectors {
public:
    TEPHRA_HOST_DEVICE Vectors(SharedArena& arena, int count)
        : starts_(arena.array<T*>(count)), count_(count) {}

    /// Lane v gives the start of vector v.
    TEPHRA_DEVICE void point_at(T* start) const {
        if (device::lane() < count_) starts_[device::lane()] = start;
    }

    [[nodiscard]] TEPHRA_DEVICE T* start(int v) const { return starts_[v]; }

    /// Calls move(near(v, e), entry first + e of vector v) for e below `length`, if the vectors
    /// have that entry: they have n.
    template <class Move, class Shared>
    TEPHRA_DEVICE void transfer(Move move, Index first, int length, int n, Shared smem) const {
        const Cover cover(length);
        TEPHRA_NO_UNROLL
        for (int e = cover.row; e < length; e += warp_size) {
            if (first + e < 0 || first + e >= n) continue;
            TEPHRA_NO_UNROLL
            for (int v = cover.column; v < count_; v += cover.column_step) {
                if (T* const start = starts_[v])
                    move(smem(v, e), in_global_memory(start)[first + e]);
            }
        }
    }

private:
    T** starts_;
    int count_;
};

/// Some diagonals of a few neighbouring columns, for each member. Columns take the slots in turn.
class ColumnRing {
public:
    /// A member's pitch is odd, to keep the same entry of each off the others' banks.
    TEPHRA_HOST_DEVICE ColumnRing(SharedArena& arena, int members, Diagonals held, int slots)
        : starts_(arena.array<Scalar*>(members)),
          rings_(arena.rows<Scalar>(members, held.count() * slots | 1)),
          members_(members),
          height_(held.count()),
          slots_(slots),
          top_(held.first) {}

    /// Takes the members of a batch of `count` from `first` on. Any beyond its end repeat the last:
    /// they give the same results, which the same lanes store again.
    TEPHRA_DEVICE void point_at(const Starts<Scalar>& A, Index first, int count) const {
        const Index b = first + device::lane();
        if (device::lane() < members_) starts_[device::lane()] = A[b < count ? b : count - 1];
    }

    /// For up to one turn of the ring.
    [[nodiscard]] TEPHRA_DEVICE int after(int slot, int columns) const {
        return slot + columns - (slot + columns < slots_ ? 0 : slots_);
    }

    /// The place of the main diagonal's entry, from which the others count.
    [[nodiscard]] TEPHRA_DEVICE Scalar* column(int member, int slot) const {
        return rings_.data + rings_.distance(member, slot * height_ - top_);
    }

    /// The same diagonal as a member's `entry`, some columns on: up to one turn of the ring.
    [[nodiscard]] TEPHRA_DEVICE Scalar* next(int member, Scalar* entry, int columns = 1) const {
        const int step = columns * height_;
        const int turn = slots_ * height_;
        Scalar* const onward = entry + step;
        return onward < &rings_(member, turn) ? onward : onward - turn;
    }

    /// Calls move(entry here, entry there) for these diagonals of `cols` columns, the first of
    /// which has this slot.
    template <class Move>
    TEPHRA_DEVICE void transfer(Move move, const Band& band, Diagonals diagonals, Index first,
                                int slot, int cols) const {
        const Cover cover(diagonals.count());
        TEPHRA_NO_UNROLL
        for (int d = diagonals.first + cover.row; d <= diagonals.last; d += warp_size) {
            // The columns in which this diagonal is inside the matrix.
            const int begin = within(cols, greater(-d, 0) - first);
            const int end = lesser(within(cols, band.n - first), within(cols, band.m - first - d));
            const int c = begin + cover.column;
            if (c >= end) continue;
            const Series series{
                column(0, after(slot, c)) + d, band.offset(first + c + d, first + c), end - c,
                cover.column_step,
                band.offset(cover.column_step, cover.column_step) - band.offset(0, 0)};
            for_all_members(move, series);
        }
    }

private:
    /// A lane's entries of one diagonal: every `step`-th of `cols` columns.
    struct Series {
        Scalar* smem;  ///< in the first member's ring
        Index gmem;
        int cols;
        int step;
        Index gmem_step;
    };

    static TEPHRA_DEVICE int within(int most, Index value) {
        if (value < 0) return 0;
        return value < most ? static_cast<int>(value) : most;
    }

    template <class Move>
    TEPHRA_DEVICE void for_all_members(Move move, const Series& series) const {
        if (members_ == 1) return for_members<1>(move, 0, series);
        if (members_ == 2) return for_members<2>(move, 0, series);
        if (members_ == 4) return for_members<4>(move, 0, series);
        TEPHRA_NO_UNROLL
        for (int first = 0; first < members_; first += 8) for_members<8>(move, first, series);
    }

    /// No load passes an asynchronous copy, so all the pointers are read first.
    template <int Count, class Move>
    TEPHRA_DEVICE void for_members(Move move, int first, Series series) const {
        Scalar* starts[Count];
        TEPHRA_UNROLL
        for (int b = 0; b < Count; ++b) starts[b] = in_global_memory(starts_[first + b]);
        TEPHRA_NO_UNROLL
        do {
            TEPHRA_UNROLL
            for (int b = 0; b < Count; ++b)
                move(series.smem[rings_.distance(first + b, 0)], starts[b][series.gmem]);
            series.smem = next(0, series.smem, series.step);  // not used if that is too far
            series.gmem += series.gmem_step;
            series.cols -= series.step;
        } while (series.cols > 0);
    }

    Scalar** starts_;
    SharedTile<Scalar> rings_;
    int members_;  ///< a power of two
    int height_;
    int slots_;
    int top_;
};

/// A barrier for the warp, after which every lane sees what all have started to load.
TEPHRA_DEVICE void await_chunk() {
    device::cp_async_wait_all();
    device::sync_warp();
}

}  // namespace
}  // namespace tephra::z::gbtrf::kernels
