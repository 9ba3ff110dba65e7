// A small lower triangle in shared memory, which belongs to a group of lanes.
#pragma once

#include "runtime/core/oriented.hpp"
#include "runtime/device/group.hpp"
#include "runtime/device/shared_tile.hpp"

namespace tephra::device {

/// Packed by columns. Each starts up to 16 bytes above the diagonal, so that runs are aligned. A
/// smaller matrix sits in the bottom right corner.
template <class T, int Order, int Lanes, bool InTeams>
class PackedTriangle {
public:
    static constexpr int length = per_access<T>;
    static_assert(Order % length == 0 && Order % Lanes == 0);

    /// For each group of a block. It puts the groups of a warp on different banks.
    static TEPHRA_HOST_DEVICE constexpr int entries() {
        return round_up(origin(Order - 1) + Order - Lanes, 128 / sizeof(T)) + Lanes;
    }

    TEPHRA_DEVICE PackedTriangle() : data_(&shared<T>() + Group<Lanes>::index() * entries()) {}

    /// Above the diagonal it is garbage, which may be read.
    TEPHRA_DEVICE T& operator()(int i, int j) const { return data_[origin(j) + i]; }

    [[nodiscard]] TEPHRA_DEVICE AlignedVector<T, length> run(int i, int j) const {
        return reinterpret_cast<const AlignedVector<T, length>&>((*this)(i, j));
    }

    // All the groups of a warp call these together, with one n and one orientation.

    /// Starts to copy in the lower triangle of an n x n matrix.
    TEPHRA_DEVICE void start_load(Oriented<T> A, int n) const {
        walk<false>(A, n, true, [](T& smem, T* gmem, bool there, bool /*above*/) {
            cp_async_if(smem, gmem, there);
        });
    }

    /// With plain stores, the lines that a triangle covers in part take an H100 a fifth longer.
    /// A Whole matrix gets zeros above its diagonal.
    template <bool Whole>
    TEPHRA_DEVICE void store(Oriented<T> A, int n, bool wanted) const {
        walk<Whole>(A, n, wanted, [](const T& smem, T* gmem, bool there, bool above) {
            if (there) store_streaming(gmem, above ? T{} : smem);
        });
    }

private:
    /// Where row 0 of column j would be.
    static TEPHRA_HOST_DEVICE constexpr int origin(int j) {
        const int runs = j / length;
        return j * Order - length * (length * runs * (runs - 1) / 2 + (j % length + 1) * runs);
    }

    /// If InTeams, a team of lanes moves its groups' matrices one after another. A group alone
    /// might ask memory for less than a line at a time.
    static constexpr int team =
        !InTeams || Lanes * sizeof(T) >= 128 ? Lanes : lesser(Order * Order, warp_size);
    static constexpr int tall = lesser(team, Order);
    static constexpr int wide = team / tall;

    template <bool Whole, class Visit>
    TEPHRA_DEVICE void walk(Oriented<T> A, int n, bool wanted, Visit visit) const {
        if (A.transposed) return walk_stored<true, Whole>(A.stored, Order - n, wanted, visit);
        walk_stored<false, Whole>(A.stored, Order - n, wanted, visit);
    }

    /// Neighbouring lanes get neighbours in memory.
    template <bool Upper, bool Whole, class Visit>
    TEPHRA_DEVICE void walk_stored(Matrix<T> own, int corner, bool wanted, Visit visit) const {
        const int lane = Group<team>::lane();
        const unsigned wanting = team == Lanes
                                     ? unsigned{wanted}
                                     : Group<team>::votes(wanted) >> Group<team>::first_lane();
        TEPHRA_UNROLL
        for (int group = 0; group < team / Lanes; ++group) {
            Matrix<T> stored = own;
            if constexpr (team > Lanes)
                stored = {in_global_memory(shuffle_within<team>(own.data, group * Lanes)),
                          shuffle_within<team>(own.ld, group * Lanes)};
            T* const packed = data_ + (group - lane / Lanes) * entries();
            const int first = (wanting >> (group * Lanes) & 1) != 0 ? corner : Order;
            walk_one<Upper, Whole>(stored, packed, corner, first, visit);
        }
    }

    /// Only the triangle's columns from `first` on are there.
    template <bool Upper, bool Whole, class Visit>
    static TEPHRA_DEVICE void walk_one(Matrix<T> stored, T* packed, int corner, int first,
                                       Visit visit) {
        const int lane = Group<team>::lane();
        T* column = stored.data + stored.distance(lane % tall - corner, lane / tall - corner);
        TEPHRA_UNROLL
        for (int left = 0; left < Order; left += wide, column += stored.distance(0, wide)) {
            TEPHRA_UNROLL
            for (int top = 0; top < Order; top += tall) {
                if (!Whole && (Upper ? top >= left + wide : top + tall <= left)) continue;
                const int i = Upper ? left + lane / tall : top + lane % tall;
                const int j = Upper ? top + lane % tall : left + lane / tall;
                const bool there = j >= first && i >= (Whole ? first : j);
                visit(packed[origin(j) + i], column + top, there, Whole && i < j);
            }
        }
    }

    T* data_;
};

}  // namespace tephra::device
