// A block of one warp takes several members of a batch, with a few lanes for each. Those are too
// few to read or write whole lines, so the whole warp moves each member's data, a chunk at a time,
// through shared memory.

#include "runtime/device/arena.hpp"
#include "runtime/device/transfer.hpp"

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
        device::for_each_entry(length, count_, [&](int e, int v) {
            T* const start = starts_[v];
            if (start != nullptr && first + e >= 0 && first + e < n)
                move(near(v, e), in_global_memory(start)[first + e]);
        });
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
          height_(height),
          slots_(slots) {}

    /// Takes the batch's members from `first` on, as far as there are `present`.
    TEPHRA_DEVICE void point_at(const Starts<Scalar>& A, Index first, int present) {
        present_ = present;
        if (device::lane() < present) starts_[device::lane()] = A[first + device::lane()];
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
        device::for_each_entry(diagonals.count(), cols, [&](int r, int c) {
            const int d = diagonals.first + r;
            const Index j = first + c;
            if (!band.has(j + d, j)) return;
            Scalar* const near = column(0, after(slot, c)) + d;
            const Index far = band.offset(j + d, j);
            constexpr int at_once = 4;
            int member = 0;
            TEPHRA_NO_UNROLL
            for (; member + at_once <= present_; member += at_once)
                for_members<at_once>(move, member, near, far);
            TEPHRA_NO_UNROLL
            for (; member < present_; ++member) for_members<1>(move, member, near, far);
        });
    }

private:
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
    int height_;
    int slots_;
    int present_ = 0;
    int top_ = 0;
};

/// A barrier for the warp, after which every lane sees what all have started to load.
TEPHRA_DEVICE void await_chunk() {
    device::finish_copies();
    device::sync_warp();
}

}  // namespace
}  // namespace tephra::z::gbtrf::kernels
