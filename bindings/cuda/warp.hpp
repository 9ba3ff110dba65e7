// The primitives of tephra::warp. All the groups of a warp go through each together.
#pragma once

#include "bindings/cuda/qr_in_registers.hpp"
#include "bindings/cuda/warp_operands.hpp"
#include "runtime/device/scalar_shuffles.hpp"
#include "runtime/device/shared_tile.hpp"
#include "templates/device/cholesky/group.hpp"
#include "templates/device/cholesky/rows.hpp"
#include "templates/device/computed.hpp"
#include "templates/device/lu/small_steps.hpp"
#include "templates/device/lu/source_row.hpp"
#include "templates/device/qr/quick_arithmetic.hpp"
#include "templates/device/trsm/one_group.hpp"
#include "templates/device/trsm/one_thread.hpp"

namespace tephra::in_kernel {

/// The Shape of small_lu for one order, with row i in lane i.
template <class T, int Order, int Lanes, bool Pivoting>
struct WarpLuShape {
    using Scalar = T;
    using Group = device::Group<Lanes>;
    static constexpr bool pivoting = Pivoting;
    static constexpr int order = Order;
    static constexpr int columns = Order;
    static constexpr int lanes = Lanes;
    static constexpr int threads = Lanes;
    static constexpr int rows = 1;

    static TEPHRA_DEVICE int home(int /*r*/) { return Group::lane() < Order ? Group::lane() : -1; }
    static TEPHRA_DEVICE bool has_column(int /*j*/, int /*corner*/) { return true; }
    static TEPHRA_DEVICE int home_lane(int position) { return Group::first_lane() + position; }
    static TEPHRA_DEVICE int slot(int /*position*/) { return 0; }
};

// The Columns of cholesky_of_rows, without a workspace and with one.

template <class T, int Order, int Lanes>
struct ColumnsByShuffles : device::ColumnsOfGroup<Lanes> {
    static constexpr int length = 1;
    RealOf<T>& own_pivot;
    const T (&row)[Order];

    static TEPHRA_DEVICE void sync() {}
    TEPHRA_DEVICE void put(int i, int k, T entry, T /*scaled*/) const {
        if (i == k) own_pivot = real(entry);
    }
    [[nodiscard]] TEPHRA_DEVICE device::AlignedVector<T, 1> run(int i, int k) const {
        return {{device::shuffle_within<Lanes>(row[k], i)}};
    }
};

/// Two columns take turns, so that a step needs one barrier.
template <class T, int Lanes>
struct ColumnsByShared : device::ColumnsOfGroup<Lanes> {
    static constexpr int length = device::per_access<T>;
    RealOf<T>& own_pivot;
    device::SharedTile<T> columns;

    TEPHRA_DEVICE void put(int i, int k, T entry, T scaled) const {
        columns(k % 2, i) = scaled;
        if (i == k) own_pivot = real(entry);
    }
    [[nodiscard]] TEPHRA_DEVICE auto run(int i, int k) const {
        return columns.template run<length>(k % 2, i);
    }
};

/// The Lanes of qr_of_rows.
template <int Lanes>
struct LanesOfGroup : device::QuickArithmetic {
    static constexpr int lanes = Lanes;
    int lane = device::Group<Lanes>::lane();

    static TEPHRA_DEVICE bool any(bool vote) { return device::any_lane(vote); }

    template <class T, class Combine>
    static TEPHRA_DEVICE T reduce(T value, Combine combine) {
        TEPHRA_UNROLL
        for (int mask = Lanes / 2; mask > 0; mask /= 2)
            value = combine(value, exchange(value, mask));
        return value;
    }

    template <class T>
    static TEPHRA_DEVICE T from_lane(T value, int source) {
        return device::shuffle_scalar_within<Lanes>(value, source);
    }

    template <class T>
    static TEPHRA_DEVICE T exchange(T value, int mask) {
        return device::shuffle_scalar_xor(value, mask);
    }
};

template <int Lanes>
struct WarpScope : RegisterScope, QrInRegisters {
    using RowLanes = LanesOfGroup<Lanes>;

    template <class T, int Rows, int Cols>
    using Matrix = WarpMatrix<T, Rows, Cols, Kind::general, Lanes>;

    template <class Operand>
    static TEPHRA_DEVICE auto& own(Operand& A, int /*i*/, int j) {
        return A[j];
    }

    /// See PackedTriangle::store for what a triangle gains by streaming.
    template <class Operand, class T>
    static TEPHRA_DEVICE void store(const Operand& A, InMemory<T> target) {
        if (Operand::kind != Kind::lower ||
            !(alignof(T) == sizeof(T) && device::is_global(target.stored.data)))
            return RegisterScope::store(A, target);
        const_cast<Operand&>(A).for_each([&](int i, int j, const T& entry) {
            device::store_streaming(reinterpret_cast<OwnScalar<T>*>(&target(i, j)),
                                    to_own(target.passed(entry)));
        });
    }

    /// A group that does not want the change must still keep its warp company.
    template <class Sides, class Change>
    static TEPHRA_DEVICE void change_if(bool wanted, Sides& B, Change change) {
        Sides X = B;
        change(X);
        if (wanted) B = X;
    }

    template <int Order, class Pivot>
    static TEPHRA_DEVICE bool load_pivots(WarpPivots<Order, Lanes>& pivots, Pivot pivot) {
        const int k = Group::lane();
        const int given = k < Order ? pivot(k) : 0;
        const bool good = Group::votes(k < Order && !is_pivot(given, k, Order - 1 - k)) == 0;
        set(pivots, good ? given - 1 : k);
        return good;
    }

    template <int Order>
    static TEPHRA_DEVICE void store_pivots(const WarpPivots<Order, Lanes>& pivots, int* target) {
        if (Group::lane() < Order) target[Group::lane()] = pivots.partner + 1;
    }

    template <class Square, int Order, class... Workspace>
    static TEPHRA_DEVICE int getrf(Square& A, WarpPivots<Order, Lanes>& pivots,
                                   Workspace&... workspace) {
        const auto steps = eliminate<true>(A, workspace...);
        set(pivots, steps.swapped_with[0]);
        swap_rows<false>(pivots, A);
        return device::info_of(steps.deficient, false);
    }

    template <class Square, class... Workspace>
    static TEPHRA_DEVICE int getrf_nopiv(Square& A, Workspace&... workspace) {
        return device::info_of(eliminate<false>(A, workspace...).deficient, false);
    }

    template <class Square, class... Workspace>
    static TEPHRA_DEVICE int potrf(Square& A, Workspace&... workspace) {
        using T = typename Square::Scalar;
        using Own = OwnScalar<T>;
        constexpr int n = Square::most_rows;
        Own rows[1][n];
        TEPHRA_UNROLL
        for (int j = 0; j < n; ++j) rows[0][j] = to_own(A[j]);
        RealOf<Own> pivot = 1;
        device::cholesky_of_rows(rows, 0, columns_for(pivot, rows[0], workspace...));
        const Own root = device::root_of<Own>(pivot);
        TEPHRA_UNROLL
        for (int j = 0; j < n; ++j) {
            const Own entry = rows[0][j];
            A[j] = from_own<T>(j == Group::lane() ? root : entry);
        }
        return device::first_set_bit(Group::votes(!(pivot > 0)) >> Group::first_lane());
    }

    template <bool Undo, int Order, class Sides>
    static TEPHRA_DEVICE void swap_rows(const WarpPivots<Order, Lanes>& pivots, Sides& B) {
        const int source =
            Undo ? device::source_row<Lanes>(pivots.partner, Order, true) : pivots.source;
        TEPHRA_UNROLL
        for (int j = 0; j < Sides::most_cols; ++j) B[j] = B.get(source, j);
    }

    template <class Form, class Square, class Sides>
    static TEPHRA_DEVICE void solve(const Square& A, Sides& B) {
        using Own = OwnScalar<typename Sides::Scalar>;
        if constexpr (Form::right) {
            solve_own_row<Form>(A, B);
        } else if constexpr (Form::unit) {
            solve_columns<Form>(A, B, [](Own entry) { return entry; });
        } else {
            const auto diagonal = conj_if(Form::conjugated, diagonal_of(A.entries));
            solve_columns<Form>(A, B, device::ExactDivisor<Own>(diagonal));
        }
    }

    template <Op OpA, Op OpB, class Left, class Right, class Result, class T>
    static TEPHRA_DEVICE void multiply(const Left& A, const Right& B, Result& C, Update<T> update) {
        constexpr int depth = OpA == Op::none ? Left::most_cols : Left::most_rows;
        OwnScalar<T> sums[Result::most_cols] = {};
        TEPHRA_UNROLL
        for (int k = 0; k < depth; ++k) {
            const OwnScalar<T> factor = -own_entry_of<OpA>(A, k);
            TEPHRA_UNROLL
            for (int j = 0; j < Result::most_cols; ++j)
                sums[j] = subtract_product(sums[j], factor, entry_of<OpB>(B, k, j));
        }
        C.for_each([&](int /*i*/, int j, T& entry) { update(entry, sums[j]); });
    }

private:
    using Group = device::Group<Lanes>;

    template <int Order>
    static TEPHRA_DEVICE void set(WarpPivots<Order, Lanes>& pivots, int partner) {
        pivots.partner = partner;
        pivots.source = device::source_row<Lanes>(partner, Order, false);
    }

    template <class T, int Order>
    static TEPHRA_DEVICE OwnScalar<T> diagonal_of(const T (&row)[Order]) {
        OwnScalar<T> found = to_own(row[0]);
        TEPHRA_UNROLL
        for (int j = 1; j < Order; ++j) {
            const OwnScalar<T> entry = to_own(row[j]);  // or nvcc puts the row in memory
            if (Group::lane() >= j) found = entry;
        }
        return found;
    }

    /// Entry k of this lane's row of op(A).
    template <Op Operation, class Operand>
    static TEPHRA_DEVICE auto own_entry_of(const Operand& A, int k) {
        if constexpr (Operation == Op::none) {
            return to_own(A[k]);
        } else {
            OwnScalar<typename Operand::Scalar> found{};
            TEPHRA_UNROLL
            for (int i = 0; i < Operand::most_cols; ++i) {
                const auto entry = entry_of<Operation>(A, i, k);
                if (Group::lane() == i) found = entry;
            }
            return found;
        }
    }

    template <class Shape, class T>
    static TEPHRA_DEVICE auto exchange_for() {
        return device::small_lu::ByShuffles<Shape>();
    }

    template <class Shape, class T>
    static TEPHRA_DEVICE auto exchange_for(WarpWorkspace<T, Lanes>& workspace) {
        using Exchange = device::small_lu::ByShared<Shape>;
        static_assert(Exchange::shared_bytes <= sizeof(workspace));
        device::sync_warp();  // its last use is over
        return Exchange(reinterpret_cast<typename Exchange::Slot&>(workspace));
    }

    template <class Own, int Order>
    static TEPHRA_DEVICE ColumnsByShuffles<Own, Order, Lanes> columns_for(RealOf<Own>& pivot,
                                                                          const Own (&row)[Order]) {
        return {{}, pivot, row};
    }

    template <class Own, int Order, class T>
    static TEPHRA_DEVICE ColumnsByShared<Own, Lanes> columns_for(
        RealOf<Own>& pivot, const Own (& /*row*/)[Order], WarpWorkspace<T, Lanes>& workspace) {
        constexpr int pitch = WarpWorkspace<T, Lanes>::column_bytes / sizeof(T);
        device::sync_warp();  // its last use is over
        return {{}, pivot, {reinterpret_cast<Own*>(&workspace), pitch}};
    }

    /// Leaves each row of the factors in the lane in which it started.
    template <bool Pivoting, class Square, class... Workspace>
    static TEPHRA_DEVICE auto eliminate(Square& A, Workspace&... workspace) {
        using T = typename Square::Scalar;
        using Shape = WarpLuShape<OwnScalar<T>, Square::most_rows, Lanes, Pivoting>;
        device::small_lu::Rows<Shape> rows;
        rows.position[0] = Shape::home(0);
        TEPHRA_UNROLL
        for (int j = 0; j < Shape::order; ++j) rows.entries[0][j] = to_own(A[j]);
        auto exchange = exchange_for<Shape, T>(workspace...);
        const auto steps = device::small_lu::factor(rows, 0, 0, exchange);
        TEPHRA_UNROLL
        for (int j = 0; j < Shape::order; ++j) A[j] = from_own<T>(rows.entries[0][j]);
        return steps;
    }

    /// From the right, each lane's row is a problem of its own.
    template <class Form, class Square, class Sides>
    static TEPHRA_DEVICE void solve_own_row(const Square& A, Sides& B) {
        using T = typename Sides::Scalar;
        constexpr int n = Square::most_rows;
        OwnScalar<T> x[n];
        TEPHRA_UNROLL
        for (int k = 0; k < n; ++k) x[k] = to_own(B[Form::place(k, n)]);
        const auto triangle = Form::triangle(A);
        device::substitute_in_thread(device::Computed(triangle), Form::unit, x);
        TEPHRA_UNROLL
        for (int k = 0; k < n; ++k) B[Form::place(k, n)] = from_own<T>(x[k]);
    }

    /// divide(x) divides by this lane's entry of the diagonal.
    template <class Form, class Square, class Sides, class Divide>
    static TEPHRA_DEVICE void solve_columns(const Square& A, Sides& B, Divide divide) {
        using T = typename Sides::Scalar;
        constexpr int n = Square::most_rows;
        OwnScalar<T> row[n];
        TEPHRA_UNROLL
        for (int k = 0; k < n; ++k) row[k] = conj_if(Form::conjugated, to_own(A[k]));
        TEPHRA_UNROLL
        for (T& entry : B.entries) {
            const OwnScalar<T> x = to_own(entry);
            entry =
                from_own<T>(Form::transposed ? by_sums<Form>(row, x, divide)
                                             : device::substitute_in_group<Lanes, !Form::reversed>(
                                                   row, n, x, divide));
        }
    }

    /// The step that finds this lane's unknown, or n if it has none.
    template <class Form>
    static TEPHRA_DEVICE int own_step(int n) {
        return Group::lane() < n ? Form::place(Group::lane(), n) : n;
    }

    /// A transposed triangle has its rows across the lanes, so each unknown takes a sum over them.
    template <class Form, class Own, int n, class Divide>
    static TEPHRA_DEVICE Own by_sums(const Own (&row)[n], Own x, Divide divide) {
        const auto add = [](Own a, Own b) { return a + b; };
        TEPHRA_UNROLL
        for (int step = 0; step < n; ++step) {
            const Own entry = row[Form::place(step, n)];
            const Own term = own_step<Form>(n) < step ? device::multiply(entry, x) : Own{};
            const Own sum = step == 0 ? term : Group::reduce(term, add);
            if (own_step<Form>(n) == step) x = divide(x - sum);
        }
        return x;
    }
};

}  // namespace tephra::in_kernel
