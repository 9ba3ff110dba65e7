// A block of one warp takes several members of a batch, with a few lanes for each. Those are too
// few to read or write whole lines, so the whole warp moves each member's data, a chunk at a time,
// through shared memory.

#include "runtime/device/arena.hpp"

namespace tephra::z::gbtrf::kernels {
namespace {

using device::SharedArena;
using device::Slab;
using device::warp_size;

struct StartLoad {
    template <class T>
    TEPHRA_DEVICE void operator()(T& near, const T& far) const {
        device::start_copy(near, far);
    }
};

struct Store {
    template <class T>
    TEPHRA_DEVICE void operator()(const T& near, T& far) const {
        far = near;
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

    /// Calls move(near(v, e), entry first + e of vector v) for e below `length`, if the vectors
    /// have that entry: they have n.
    template <class Move, class Near>
    TEPHRA_DEVICE void transfer(Move move, Index first, int length, int n, Near near) const {
        const Cover cover(length);
        TEPHRA_NO_UNROLL
        for (int e = cover.row; e < length; e += warp_size) {
            if (first + e < 0 || first + e >= n) continue;
            TEPHRA_NO_UNROLL
            for (int v = cover.column; v < count_; v += cover.column_step) {
                if (T* const start = starts_[v])
                    move(near(v, e), in_global_memory(start)[first + e]);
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
    TEPHRA_HOST_DEVICE ColumnRing(SharedArena& arena, int members, int height, int slots)
        : starts_(arena.array<Scalar*>(members)),
          rings_(arena.rows<Scalar>(members, height * slots | 1)),
          members_(members),
          height_(height),
          slots_(slots) {}

    /// Takes the members of a batch of `count` from `first` on. Any beyond its end repeat the last:
    /// they give the same results, which the same lanes store again.
    TEPHRA_DEVICE void point_at(const Starts<Scalar>& A, Index first, int count) const {
        const Index b = first + device::lane();
        if (device::lane() < members_) starts_[device::lane()] = A[b < count ? b : count - 1];
    }

    /// Which diagonal a slot starts with.
    TEPHRA_DEVICE void start_slots_with(int diagonal) { top_ = diagonal; }

    /// For up to one turn of the ring.
    [[nodiscard]] TEPHRA_DEVICE int after(int slot, int columns) const {
        return slot + columns - (slot + columns < slots_ ? 0 : slots_);
    }

    /// The place of the main diagonal's entry, from which the others count.
    [[nodiscard]] TEPHRA_DEVICE Scalar* column(int member, int slot) const {
        return rings_.data + rings_.distance(member, slot * height_ - top_);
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
            int c = begin + cover.column;
            Index far = band.offset(first + c + d, first + c);
            const Index far_step =
                band.offset(cover.column_step, cover.column_step) - band.offset(0, 0);
            TEPHRA_NO_UNROLL
            for (; c < end; c += cover.column_step, far += far_step)
                for_all_members(move, column(0, after(slot, c)) + d, far);
        }
    }

private:
    static TEPHRA_DEVICE int within(int most, Index value) {
        if (value < 0) return 0;
        return value < most ? static_cast<int>(value) : most;
    }

    template <class Move>
    TEPHRA_DEVICE void for_all_members(Move move, Scalar* near, Index far) const {
        if (members_ == 1) return for_members<1>(move, 0, near, far);
        if (members_ == 2) return for_members<2>(move, 0, near, far);
        TEPHRA_NO_UNROLL
        for (int first = 0; first < members_; first += 4) for_members<4>(move, first, near, far);
    }

    /// No load passes an asynchronous copy, so all the pointers are read first.
    template <int Count, class Move>
    TEPHRA_DEVICE void for_members(Move move, int first, Scalar* near, Index far) const {
        Scalar* starts[Count];
        TEPHRA_UNROLL
        for (int b = 0; b < Count; ++b) starts[b] = in_global_memory(starts_[first + b]);
        TEPHRA_UNROLL
        for (int b = 0; b < Count; ++b) move(near[rings_.distance(first + b, 0)], starts[b][far]);
    }

    Scalar** starts_;
    Slab<Scalar> rings_;
    int members_;  ///< a power of two
    int height_;
    int slots_;
    int top_ = 0;
};

/// A barrier for the warp, after which every lane sees what all have started to load.
TEPHRA_DEVICE void await_chunk() {
    device::finish_copies();
    device::sync_warp();
}

}  // namespace
}  // namespace tephra::z::gbtrf::kernels
