// tephra::thread: one thread has whole matrices in its registers. It compiles for the host too.
#pragma once

#include "bindings/cuda/qr_in_registers.hpp"
#include "bindings/cuda/routines.hpp"
#include "templates/device/cholesky/rows.hpp"
#include "templates/device/computed.hpp"
#include "templates/device/lu/one_thread.hpp"
#include "templates/device/qr/one_thread_team.hpp"
#include "templates/device/trsm/one_thread.hpp"

namespace tephra::in_kernel {

struct ThreadScope;

template <class T, int Rows, int Cols, Kind ItsKind>
struct ThreadMatrix : Shape<ThreadScope, T, Rows, Cols, ItsKind> {
    static_assert(sizeof(T) * Rows * Cols <= 1024,
                  "A thread's registers hold 1024 bytes: order 16 in s, 11 in d and c, and 8 in z. "
                  "tephra::warp takes orders up to 32, and tephra::block larger ones");
    static constexpr int threads = 1;
    static constexpr int shared_bytes = 0;

    T entries[Rows][Cols] = {};

    TEPHRA_HOST_DEVICE T& operator()(int i, int j = 0) { return entries[i][j]; }
    TEPHRA_HOST_DEVICE const T& operator()(int i, int j = 0) const { return entries[i][j]; }
    [[nodiscard]] TEPHRA_HOST_DEVICE T get(int i, int j = 0) const { return entries[i][j]; }

    /// Calls visit(i, j, entry).
    template <class Visit>
    TEPHRA_HOST_DEVICE void for_each(Visit visit) {
        TEPHRA_UNROLL
        for (int j = 0; j < Cols; ++j) {
            TEPHRA_UNROLL
            for (int i = ItsKind == Kind::lower ? j : 0; i < Rows; ++i) visit(i, j, entries[i][j]);
        }
    }
};

template <int Order>
struct ThreadPivots : Shape<ThreadScope, int, Order, 1, Kind::pivots> {
    static constexpr int threads = 1;
    static constexpr int shared_bytes = 0;

    int partners[Order] = {};  ///< the row that each step swaps with, from 0
};

/// The Columns of cholesky_of_rows, for a thread that has all the rows.
template <class T, int Order>
struct ColumnsOfThread {
    static constexpr int lanes = 1;
    static constexpr int length = 1;
    T (&entries)[Order][Order];

    static TEPHRA_HOST_DEVICE int lane() { return 0; }
    static TEPHRA_HOST_DEVICE void sync() {}
    static TEPHRA_HOST_DEVICE RealOf<T> from_lane(RealOf<T> value, int /*lane*/) { return value; }
    TEPHRA_HOST_DEVICE void put(int i, int k, T entry, T /*scaled*/) const {
        if (i == k) entries[k][k] = entry;
    }
    [[nodiscard]] TEPHRA_HOST_DEVICE const T* run(int i, int k) const { return &entries[i][k]; }
};

template <class Operand>
using OwnArray = OwnScalar<typename Operand::Scalar>[Operand::most_rows][Operand::most_cols];

struct ThreadScope : RegisterScope, QrInRegisters {
    struct RowLanes : OneThreadTeam {
        template <class T>
        static TEPHRA_HOST_DEVICE T from_lane(T value, int /*lane*/) {
            return value;
        }
    };

    template <class T, int Rows, int Cols>
    using Matrix = ThreadMatrix<T, Rows, Cols, Kind::general>;

    template <class Operand>
    static TEPHRA_HOST_DEVICE auto& own(Operand& A, int i, int j) {
        return A(i, j);
    }

    template <class Sides, class Change>
    static TEPHRA_HOST_DEVICE void change_if(bool wanted, Sides& B, Change change) {
        if (wanted) change(B);
    }

    template <int Order, class Pivot>
    static TEPHRA_HOST_DEVICE bool load_pivots(ThreadPivots<Order>& pivots, Pivot pivot) {
        bool good = true;
        TEPHRA_UNROLL
        for (int k = 0; k < Order; ++k) good &= is_pivot(pivot(k), k, Order - 1 - k);
        TEPHRA_UNROLL
        for (int k = 0; k < Order; ++k) pivots.partners[k] = good ? pivot(k) - 1 : k;
        return good;
    }

    template <int Order>
    static TEPHRA_HOST_DEVICE void store_pivots(const ThreadPivots<Order>& pivots, int* target) {
        TEPHRA_UNROLL
        for (int k = 0; k < Order; ++k) target[k] = pivots.partners[k] + 1;
    }

    template <class Square, int Order>
    static TEPHRA_HOST_DEVICE int getrf(Square& A, ThreadPivots<Order>& pivots) {
        return on_own(
            A, [&](OwnArray<Square>& a) { return device::lu_in_thread<true>(a, pivots.partners); });
    }

    template <class Square>
    static TEPHRA_HOST_DEVICE int getrf_nopiv(Square& A) {
        int partners[Square::most_rows];
        return on_own(
            A, [&](OwnArray<Square>& a) { return device::lu_in_thread<false>(a, partners); });
    }

    template <class T, int Order>
    static TEPHRA_HOST_DEVICE int potrf(ThreadMatrix<T, Order, Order, Kind::lower>& A) {
        using Own = OwnScalar<T>;
        return on_own(A, [](Own(&a)[Order][Order]) {
            const int info = device::cholesky_of_rows(a, 0, ColumnsOfThread<Own, Order>{a});
            TEPHRA_UNROLL
            for (int k = 0; k < Order; ++k) a[k][k] = device::root_of<Own>(real(a[k][k]));
            return info;
        });
    }

    template <bool Undo, int Order, class Sides>
    static TEPHRA_HOST_DEVICE void swap_rows(const ThreadPivots<Order>& pivots, Sides& B) {
        on_own(B, [&](OwnArray<Sides>& b) {
            TEPHRA_UNROLL
            for (int step = 0; step < Order; ++step) {
                const int k = Undo ? Order - 1 - step : step;
                device::swap_rows(b, k, pivots.partners[k]);
            }
            return 0;
        });
    }

    template <class Form, class Square, class Sides>
    static TEPHRA_HOST_DEVICE void solve(const Square& A, Sides& B) {
        using T = typename Sides::Scalar;
        constexpr int n = Square::most_rows;
        OwnScalar<T> x[Form::right ? Sides::most_rows : Sides::most_cols][n];
        const auto unknown = [&](int i, int j) -> OwnScalar<T>& {
            return Form::right ? x[i][Form::place(j, n)] : x[j][Form::place(i, n)];
        };
        B.for_each([&](int i, int j, const T& entry) { unknown(i, j) = to_own(entry); });
        const auto triangle = Form::triangle(A);
        TEPHRA_UNROLL
        for (auto& side : x)
            device::substitute_in_thread(device::Computed(triangle), Form::unit, side);
        B.for_each([&](int i, int j, T& entry) { entry = from_own<T>(unknown(i, j)); });
    }

    template <Op OpA, Op OpB, class Left, class Right, class Result, class T>
    static TEPHRA_HOST_DEVICE void multiply(const Left& A, const Right& B, Result& C,
                                            Update<T> update) {
        constexpr int depth = OpA == Op::none ? Left::most_cols : Left::most_rows;
        C.for_each([&](int i, int j, T& entry) {
            OwnScalar<T> sum{};
            TEPHRA_UNROLL
            for (int k = 0; k < depth; ++k)
                sum = subtract_product(sum, -entry_of<OpA>(A, i, k), entry_of<OpB>(B, k, j));
            update(entry, sum);
        });
    }

private:
    /// Returns work(array), for an array of A's entries in the building blocks' scalar type.
    template <class Operand, class Work>
    static TEPHRA_HOST_DEVICE int on_own(Operand& A, Work work) {
        using T = typename Operand::Scalar;
        OwnArray<Operand> a = {};
        A.for_each([&](int i, int j, const T& entry) { a[i][j] = to_own(entry); });
        const int info = work(a);
        A.for_each([&](int i, int j, T& entry) { entry = from_own<T>(a[i][j]); });
        return info;
    }
};

}  // namespace tephra::in_kernel

namespace tephra::thread {

template <class T, int Rows, int Cols = Rows>
using Matrix = in_kernel::ThreadMatrix<T, Rows, Cols, in_kernel::Kind::general>;

template <class T, int Rows>
using Vector = Matrix<T, Rows, 1>;

/// The lower triangle of a Hermitian matrix, or of its Cholesky factor.
template <class T, int Order>
using Lower = in_kernel::ThreadMatrix<T, Order, Order, in_kernel::Kind::lower>;

template <int Order>
using Pivots = in_kernel::ThreadPivots<Order>;

using namespace in_kernel::routines;

}  // namespace tephra::thread
