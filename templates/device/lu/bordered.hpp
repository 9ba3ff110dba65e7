// LU of a square matrix a little larger than 32, by one warp, with one read and one write.
//
//     A11 A12     The last 32 rows and columns, A22, are factored in registers, as a small matrix
//     A21 A22     is. The border around them passes through shared memory first.
//
// The border's loops stay rolled. They cost only as much as the border is wide, and the core's
// unrolled steps already fill most of the instruction cache.
#pragma once

#include "runtime/device/arena.hpp"
#include "runtime/device/transfer.hpp"
#include "templates/device/lu/eliminate.hpp"
#include "templates/device/lu/row_stage.hpp"
#include "templates/device/lu/small_lu.hpp"

namespace tephra::device::small_lu {

constexpr int core = warp_size;

/// A lane to each column of the border, and one to the right-hand side.
constexpr int widest_border = warp_size - 1;

constexpr bool has_border(int m, int n) {
    return m == n && n > core && n <= core + widest_border;
}

template <class T, class Mode>
using Core = KernelShape<T, core, core, warp_size, Mode, warp_size>;

template <class T>
struct BorderStorage {
    char* mailbox;      ///< first, where the exchange expects it
    SharedTile<T> top;  ///< A12
    SharedTile<T>
        left;     ///< A11 over A21, and then the right-hand side; the pitch is odd, for the banks
    int* source;  ///< the row that the border's swaps bring to each place

    TEPHRA_HOST_DEVICE BorderStorage(SharedArena& arena, int n)
        : mailbox(arena.array<char>(UsualExchange<Core<T, Mode<true, true>>>::shared_bytes)),
          top(arena.rows<T>(n - core, SharedTile<T>::pitch_for(core))),
          left(arena.rows<T>(n, (n - core + 1) | 1)),
          source(arena.array<int>(n)) {}
};

/// For a core that is stored by rows. A whole one would leave room for too few warps.
template <class T, class Mode>
using CoreStage = RowStage<Core<T, Mode>, sizeof(T) == 4 ? 16 : 8>;

/// With a View that is Strided, the arena must have room for a CoreStage after the BorderStorage.
template <class T, class Mode, class View = Matrix<T>>
class BorderedLU {
    using Shape = Core<T, Mode>;
    static constexpr bool any_layout = !std::is_same_v<View, Matrix<T>>;

public:
    /// The matrix is read from `source`, and `b` is used if the Mode solves.
    TEPHRA_DEVICE BorderedLU(const lu::Member<T, View>& member, View source, View b,
                             SharedArena arena)
        : source_(source),
          a_(member.a),
          pivots_(member.pivots),
          tolerance_(member.tolerance),
          b_(b),
          n_(member.n),
          shared_(arena, n_),
          stage_(arena) {}

    /// In place. Returns its info, which with a tolerance only the first lane has.
    TEPHRA_DEVICE int run() {
        const int info = factor_on_chip();
        store();
        if constexpr (Mode::solves) {
            const int place = border_ + rows_.position[0];
            if (info == 0) substitute_back(b_, a_(place, place));
        }
        return info;
    }

    /// Writes only the pivots.
    TEPHRA_DEVICE int factor_on_chip() {
        load_left();
        const int info = factor_left();
        solve_top();
        load_core();
        UsualExchange<Shape> exchange;
        const auto steps = factor(rows_, 0, tolerance_, exchange);
        if constexpr (Mode::pivoting)
            pivots_[border_ + lane_] = border_ + steps.swapped_with[0] + 1;
        return merged_info(info, border_, info_of(steps.deficient, counts()), counts());
    }

    // After that, with the factors still on chip.

    TEPHRA_DEVICE void store() const {
        if constexpr (any_layout) {
            stage_.store(rows_, a_.from(border_, border_), 0, true);
        } else {
            rows_.store(a_.from(border_, border_), 0);
        }
        store_left();
        device::store(a_.from(0, border_), shared_.top, border_, core);
    }

    TEPHRA_DEVICE void solve_into(View x) const { substitute_back(x, rows_.diagonal(0)); }

    [[nodiscard]] TEPHRA_DEVICE Determinant<T> determinant() const {
        const auto step = [&](int k, T pivot) {
            return Determinant<T>::of_step(pivot, pivots_[k] != k + 1);
        };
        Determinant<T> own = step(border_ + lane_, rows_.diagonal(0));
        if (lane_ < border_) own = own * step(lane_, shared_.left(lane_, lane_));
        return Shape::Group::product(own);
    }

private:
    /// Calls visit(i) for this lane's one or two rows.
    template <class Visit>
    TEPHRA_DEVICE void own_rows(Visit visit) const {
        visit(lane_);
        if (lane_ < border_) visit(core + lane_);
    }

    [[nodiscard]] TEPHRA_DEVICE bool counts() const { return !Mode::pivoting && tolerance_ > 0; }

    [[nodiscard]] TEPHRA_DEVICE SharedTile<T> x() const { return shared_.left.from(0, border_); }

    TEPHRA_DEVICE void load_left() const {
        if (source_.by_rows()) {
            start_load(shared_.left, source_, n_, border_);
        } else {
            TEPHRA_NO_UNROLL
            for (int j = 0; j < border_; ++j)
                own_rows([&](int i) { cp_async(shared_.left(i, j), source_(i, j)); });
        }
        own_rows([&](int i) {
            if constexpr (Mode::solves) cp_async(x()(i, 0), b_(i, 0));
            shared_.source[i] = i;
        });
        if (source_.by_rows()) {
            own_rows([&](int i) { prefetch_run(&source_(i, border_), core); });
        } else {
            prefetch_run(&source_(0, border_ + lane_), n_);
        }
        await_loads();
    }

    [[nodiscard]] TEPHRA_DEVICE int factor_left() const {
        const int cols = Mode::solves ? border_ + 1 : border_;
        int info = 0;
        TEPHRA_NO_UNROLL
        for (int k = 0; k < border_; ++k) {
            if (eliminate_left(k, cols)) info = merged_info(info, k, 1, counts());
        }
        return info;
    }

    /// Returns whether the pivot is deficient.
    [[nodiscard]] TEPHRA_DEVICE bool eliminate_left(int k, int cols) const {
        const FirstWarp team;
        if constexpr (Mode::pivoting) {
            const int pivot = find_pivot_in_warp<T>(shared_.left, n_, k);
            if (lane_ == 0) {
                // NOLINTNEXTLINE(clang-analyzer-core.NullDereference): pivots are given
                pivots_[k] = pivot + 1;
                device::swap(shared_.source[k], shared_.source[pivot]);
            }
            return swap_and_eliminate<T>(shared_.left, n_, cols, k, pivot, team);
        } else {
            return raise_and_eliminate<T>(shared_.left, n_, cols, k, tolerance_, team);
        }
    }

    /// Each lane takes a column.
    TEPHRA_DEVICE void solve_top() const {
        const View stored = source_.from(0, border_ + lane_);
        const SharedTile<T> column = shared_.top.from(0, lane_);
        TEPHRA_NO_UNROLL
        for (int i = 0; i < border_; ++i) cp_async(column(i, 0), stored(shared_.source[i], 0));
        cp_async_wait_all();
        TEPHRA_NO_UNROLL
        for (int i = 1; i < border_; ++i) {
            T entry = column(i, 0);
            TEPHRA_NO_UNROLL
            for (int k = 0; k < i; ++k)
                entry = subtract_product(entry, shared_.left(i, k), column(k, 0));
            column(i, 0) = entry;
        }
        sync_warp();
    }

    /// A22 - L21 U12, with a row to each lane.
    TEPHRA_DEVICE void load_core() {
        const int i = border_ + lane_;
        if constexpr (any_layout) {
            stage_.load(rows_, source_.from(0, border_), 0,
                        [&](int row) { return shared_.source[border_ + row]; });
        } else {
            rows_.position[0] = lane_;
            rows_.load_row(0, source_.from(shared_.source[i], border_), 0);
        }
        T* const row = rows_.entries[0];
        if constexpr (Mode::solves) row[core] = x()(i, 0);
        TEPHRA_NO_UNROLL
        for (int k = 0; k < border_; ++k) {
            const T multiplier = shared_.left(i, k);
            constexpr int length = per_access<T>;
            TEPHRA_UNROLL
            for (int j = 0; j < core; j += length) {
                const auto above = shared_.top.template run<length>(k, j);
                TEPHRA_UNROLL
                for (int c = 0; c < length; ++c)
                    row[j + c] = subtract_product(row[j + c], multiplier, above[c]);
            }
        }
    }

    /// Its lower rows have yet to take the core's swaps.
    TEPHRA_DEVICE void store_left() const {
        if (a_.by_rows()) {
            int* const target = shared_.source;
            if (lane_ < border_) target[lane_] = lane_;
            target[border_ + lane_] = border_ + rows_.position[0];
            sync_warp();
            return for_each_entry(border_, n_,
                                  [&](int k, int i) { a_(target[i], k) = shared_.left(i, k); });
        }
        TEPHRA_NO_UNROLL
        for (int k = 0; k < border_; ++k) {
            a_(border_ + rows_.position[0], k) = shared_.left(border_ + lane_, k);
            if (lane_ < border_) a_(lane_, k) = shared_.left(lane_, k);
        }
    }

    /// `diagonal` is U's in this lane's row of the core.
    TEPHRA_DEVICE void substitute_back(View target, T diagonal) const {
        const SharedTile<T> solution = x();
        const int place = border_ + rows_.position[0];
        solution(place, 0) = small_lu::substitute_back(rows_, 0, diagonal);
        sync_warp();

        const int i = lesser(lane_, border_ - 1);
        const ExactDivisor<T> divide(shared_.left(i, i));
        T entry = solution(i, 0);
        TEPHRA_NO_UNROLL
        for (int j = 0; j < core; j += 4) {
            TEPHRA_UNROLL
            for (int c = j; c < j + 4; ++c)
                entry = subtract_product(entry, shared_.top(i, c), solution(border_ + c, 0));
        }
        sync_warp();
        TEPHRA_NO_UNROLL
        for (int k = border_ - 1; k >= 0; --k) {
            if (lane_ == k) solution(k, 0) = divide(entry);
            sync_warp();
            entry = subtract_product(entry, shared_.left(i, k), solution(k, 0));
        }
        own_rows([&](int row) { target(row, 0) = solution(row, 0); });
    }

    int lane_ = thread();
    View source_;
    View a_;
    int* pivots_;
    RealOf<T> tolerance_;
    View b_;
    int n_;
    int border_ = n_ - core;
    BorderStorage<T> shared_;
    CoreStage<T, Mode> stage_;
    Rows<Shape> rows_{};
};

}  // namespace tephra::device::small_lu
