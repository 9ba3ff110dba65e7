// Moves a group's rows between its registers and a matrix in either layout. Each lane has whole
// rows, so a matrix that is stored by rows passes through shared memory, and still moves in whole
// lines.
#pragma once

#include "runtime/device/group_storage.hpp"
#include "templates/device/lu/small_rows.hpp"
#include "templates/device/small_orders.hpp"

namespace tephra::device::small_lu {

/// It takes `Width` columns at a time. All the groups of a warp go through it together.
template <class Shape, int Width = Shape::order>
class RowStage {
    using T = Shape::Scalar;

public:
    TEPHRA_HOST_DEVICE explicit RowStage(SharedArena& arena)
        : tile_(group_slab<T>(arena, Shape::order, Width)) {}

    /// With a tile of that size which the caller has other uses for.
    TEPHRA_DEVICE explicit RowStage(SharedTile<T> tile) : tile_(tile) {}

    /// As Rows::load, with row_of(i) of `a` as the matrix's row i.
    template <class RowOf>
    TEPHRA_DEVICE void load(Rows<Shape>& rows, Strided<T> a, int corner, RowOf row_of) const {
        TEPHRA_UNROLL
        for (int r = 0; r < Shape::rows; ++r) rows.position[r] = Shape::home(r);
        if (!a.by_rows()) {
            TEPHRA_UNROLL
            for (int r = 0; r < Shape::rows; ++r)
                rows.load_row(r,
                              {a.data + row_of(greater(Shape::home(r) - corner, 0)), a.column_step},
                              corner);
            return;
        }
        TEPHRA_UNROLL
        for (int first = 0; first < Shape::order; first += Width) {
            if (first > 0) sync_warp();
            walk(a, first, corner, row_of,
                 [](auto& smem, auto* gmem, bool there) { cp_async_if(smem, gmem, there); });
            GroupStorage::await_loads();
            for_each_run([&](int r, int j) {
                const auto run = tile_.template run<length>(greater(Shape::home(r), corner), j);
                TEPHRA_UNROLL
                for (int c = 0; c < length; ++c) rows.entries[r][first + j + c] = run[c];
            });
        }
    }

    TEPHRA_DEVICE void load(Rows<Shape>& rows, Strided<T> a, int corner) const {
        load(rows, a, corner, SameRow{});
    }

    TEPHRA_DEVICE void store(const Rows<Shape>& rows, Strided<T> a, int corner, bool wanted) const {
        if (!a.by_rows()) {
            if (wanted) rows.store({a.data, a.column_step}, corner);
            return;
        }
        TEPHRA_UNROLL
        for (int first = 0; first < Shape::order; first += Width) {
            sync_warp();
            for_each_run([&](int r, int j) {
                AlignedVector<T, length> run;
                TEPHRA_UNROLL
                for (int c = 0; c < length; ++c) run[c] = rows.entries[r][first + j + c];
                if (rows.position[r] >= corner)
                    tile_.template run<length>(rows.position[r], j) = run;
            });
            sync_warp();
            walk(a, first, corner, SameRow{}, [=](const auto& smem, auto* gmem, bool there) {
                if (there && wanted) *gmem = smem;
            });
        }
    }

private:
    static constexpr int length = per_access<T>;
    static constexpr int padded_width = lanes_for_order(Width);

    struct SameRow {
        TEPHRA_DEVICE int operator()(int i) const { return i; }
    };

    /// Calls visit(r, j) for each run of the tile's columns in each of this lane's rows.
    template <class Visit>
    static TEPHRA_DEVICE void for_each_run(Visit visit) {
        TEPHRA_UNROLL
        for (int item = 0; item < Shape::rows * Width; item += length)
            visit(item / Width, item % Width);
    }

    /// Through the columns from `first` on: 16 bytes at a time, if all rows start at such a
    /// boundary.
    template <class RowOf, class Visit>
    TEPHRA_DEVICE void walk(Strided<T> a, int first, int corner, RowOf row_of, Visit visit) const {
        if constexpr (length > 1 && Width == Shape::order) {
            if (starts_runs(a.data, a.row_step | corner))
                return walk_by<AlignedVector<T, length>>(a, first, corner, row_of, visit);
        }
        walk_by<T>(a, first, corner, row_of, visit);
    }

    /// Neighbouring lanes get neighbours in a row.
    template <class Run, class RowOf, class Visit>
    TEPHRA_DEVICE void walk_by(Strided<T> a, int first, int corner, RowOf row_of,
                               Visit visit) const {
        constexpr int run = std::is_same_v<Run, T> ? 1 : length;
        constexpr int across = lesser(padded_width / run, Shape::lanes);
        constexpr int down = Shape::lanes / across;
        static_assert(Shape::order % down == 0);
        const int lane = Shape::Group::lane();
        TEPHRA_UNROLL
        for (int left = 0; left < Width; left += across * run) {
            const int own = left + lane % across * run;
            const int j = lesser(own, Width - run);
            const bool present = own < Width && first + j >= corner;
            T* const column = a.data + (first + j - corner);
            TEPHRA_UNROLL
            for (int top = 0; top < Shape::order; top += down) {
                const int i = top + lane / across;
                const bool has_row = Shape::has_column(top, corner) || i >= corner;
                visit(reinterpret_cast<Run&>(tile_(i, j)),
                      reinterpret_cast<Run*>(column + Index{row_of(i - corner)} * a.row_step),
                      present && has_row);
            }
        }
    }

    SharedTile<T> tile_;
};

}  // namespace tephra::device::small_lu
