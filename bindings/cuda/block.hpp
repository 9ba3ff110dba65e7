// The primitives of tephra::block. Each starts and ends with a barrier.
#pragma once

#include "bindings/cuda/block_operands.hpp"
#include "templates/device/lu/slab_lu.hpp"
#include "templates/device/qr/columns.hpp"
#include "templates/device/qr/teams.hpp"
#include "templates/device/trsm/on_chip.hpp"
#include "templates/device/trsm/sweep.hpp"

namespace tephra::in_kernel {

struct BlockScope {
    static TEPHRA_DEVICE bool can_run() { return device::thread_count() % device::warp_size == 0; }

    template <class... Operands>
    static TEPHRA_DEVICE void require_room() {
        require_shared_memory<(Operands::shared_bytes + ...)>();
    }

    template <class Sides, class Change>
    static TEPHRA_DEVICE void change_if(bool wanted, Sides& B, Change change) {
        if (wanted) change(B);
    }

    template <class Operand, class T>
    static TEPHRA_DEVICE void load(Operand& A, InMemory<const T> source) {
        using Own = OwnScalar<T>;
        device::sync_block();
        if (alignof(T) == sizeof(T) && device::is_global(source.stored.data)) {
            transfer(A, source, [](Own& smem, const T* entry, bool there) {
                device::cp_async_if(smem, reinterpret_cast<const Own*>(entry), there);
            });
        } else {
            transfer(A, source, [](Own& smem, const T* entry, bool there) {
                if (there) smem = to_own(*entry);
            });
        }
        device::await_loads();
        if (is_complex<Own> && source.conjugated)
            A.for_each([&](int /*i*/, int /*j*/, T& entry) { entry = source.passed(entry); });
    }

    template <class Operand, class T>
    static TEPHRA_DEVICE void store(const Operand& A, InMemory<T> target) {
        device::sync_block();
        transfer(A, target, [&](const OwnScalar<T>& smem, T* entry, bool there) {
            if (there) *entry = from_own<T>(conj_if(target.conjugated, smem));
        });
        device::sync_block();
    }

    template <int Order, class Pivot>
    static TEPHRA_DEVICE bool load_pivots(BlockPivots<Order>& pivots, Pivot pivot) {
        const int n = pivots.rows();
        device::sync_block();
        const bool good =
            first_step_that(n, [&](int k) { return !is_pivot(pivot(k), k, n - 1 - k); }) == 0;
        for_own(n, [&](int k) { pivots.entries()[k] = good ? pivot(k) : k + 1; });
        device::sync_block();
        return good;
    }

    template <int Order>
    static TEPHRA_DEVICE void store_pivots(const BlockPivots<Order>& pivots, int* target) {
        device::sync_block();
        for_own(pivots.rows(), [&](int k) { target[k] = pivots.entries()[k]; });
        device::sync_block();
    }

    /// One warp holds each panel, so that the block may have any number. Each form of panel adds to
    /// the time to compile, so there are only the two largest.
    template <class Square, int Order>
    static TEPHRA_DEVICE int getrf(Square& A, BlockPivots<Order>& pivots) {
        constexpr int rows = power_of_two_from(ceil_div(Order, device::warp_size));
        return eliminate<device::Panels<rows, false, greater(rows / 2, 1)>>(A, pivots.entries());
    }

    template <class Square>
    static TEPHRA_DEVICE int getrf_nopiv(Square& A) {
        return eliminate<device::UnpivotedPanels>(A, nullptr);
    }

    template <class Square>
    static TEPHRA_DEVICE int potrf(Square& A) {
        const auto L = A.tile();
        int& shared_info = reinterpret_cast<int&>(*L.scales);  // which are used up by then
        device::sync_block();
        device::StaircaseCholesky<OwnScalar<typename Square::Scalar>>(L, A.rows())
            .factor(shared_info);
        const int info = shared_info;
        device::sync_block();
        return info;
    }

    template <class Operand, class Taus>
    static TEPHRA_DEVICE void geqrf(Operand& A, Taus& taus) {
        device::sync_block();
        factor_columns(device::BlockTeam(), A.tile(), A.rows(), A.cols(), taus.tile().data);
    }

    template <bool Adjoint, class Operand, class Taus, class Sides>
    static TEPHRA_DEVICE void unmqr(const Operand& A, const Taus& taus, Sides& B) {
        device::sync_block();
        apply_columns(device::BlockTeam(), A.tile(), taus.tile().data, taus.rows(), Adjoint,
                      B.tile(), B.rows(), B.cols());
    }

    /// A wide A has A^T = Q R, so the shortest solution is conj(Q) R^-T B.
    template <class Operand, class Sides>
    static TEPHRA_DEVICE int gels(Operand& A, Sides& B) {
        using T = typename Operand::Scalar;
        using Own = OwnScalar<T>;
        using Room = RowsInShared<T, Operand::most_rows, Operand::most_cols>;
        const device::BlockTeam team;
        const bool wide = A.rows() < A.cols();
        const int steps = lesser(A.rows(), A.cols());
        const auto V = wide ? A.tile().strided().transpose() : A.tile().strided();
        const auto X = B.tile();
        Own* const taus = reinterpret_cast<Own*>(A.bytes() + Room::entry_bytes);
        device::sync_block();
        factor_columns(team, V, B.rows(), steps, taus);
        const int info = first_step_that(steps, [&](int k) { return V(k, k) == Own{}; });
        if (info != 0) return info;
        if (!wide) {
            apply_columns(team, V, taus, steps, true, X, B.rows(), B.cols());
            substitute_columns<Own>(team, V, steps, X, B.cols(), true);
            return 0;
        }
        if (steps > 0)
            substitute_columns<Own>(team, V.transpose().reversed(steps), steps,
                                    X.upside_down(steps), B.cols(), true);
        B.for_each(
            [&](int i, int j, T& /*entry*/) { X(i, j) = i < steps ? conj(X(i, j)) : Own{}; });
        apply_columns(team, V, taus, steps, false, X, B.rows(), B.cols());
        if constexpr (is_complex<Own>)
            B.for_each([&](int i, int j, T& /*entry*/) { X(i, j) = conj(X(i, j)); });
        return 0;
    }

    template <bool Undo, int Order, class Sides>
    static TEPHRA_DEVICE void swap_rows(const BlockPivots<Order>& pivots, Sides& B) {
        const int n = pivots.rows();
        const auto X = B.tile();
        device::sync_block();
        for_own(B.cols(), [&](int j) {
            for (int step = 0; step < n; ++step) {
                const int k = Undo ? n - 1 - step : step;
                device::swap(X(k, j), X(pivots.entries()[k] - 1, j));
            }
        });
        device::sync_block();
    }

    template <class Form, class Square, class Sides>
    static TEPHRA_DEVICE void solve(const Square& A, Sides& B) {
        using Own = OwnScalar<typename Sides::Scalar>;
        const int n = A.rows();
        const auto X = B.tile();
        const auto triangle = Form::triangle(A);
        device::sync_block();
        if (n == 0 || B.cols() == 0) return;
        if constexpr (!Form::right && Sides::most_cols == 1) {
            device::sweep<Own>(device::Computed(triangle), n, Form::unit,
                               Form::reversed ? X.upside_down(n) : X);
        } else {
            const auto unknown = [&](int k, int j) -> Own& {
                return Form::right ? X(j, Form::place(k, n)) : X(Form::place(k, n), j);
            };
            device::substitute_on_chip<Form::unit, Own>(triangle, n, unknown,
                                                        Form::right ? B.rows() : B.cols());
        }
    }

    template <Op OpA, Op OpB, class Left, class Right, class Result, class T>
    static TEPHRA_DEVICE void multiply(const Left& A, const Right& B, Result& C, Update<T> update) {
        device::sync_block();
        device::multiply_on_chip<OwnScalar<T>>(
            C.rows(), C.cols(), OpA == Op::none ? A.cols() : A.rows(),
            [&](int i, int k) { return entry_of<OpA>(A, i, k); },
            [&](int k, int j) { return entry_of<OpB>(B, k, j); },
            [&](int i, int j, OwnScalar<T> product) {
                if (Result::kind != Kind::lower || j <= i) update(C(i, j), product);
            });
        device::sync_block();
    }

private:
    template <class Visit>
    static TEPHRA_DEVICE void for_own(int count, Visit visit) {
        TEPHRA_NO_UNROLL
        for (int k = device::thread(); k < count; k += device::thread_count()) visit(k);
    }

    /// From 1, or 0 if there is none. Each warp looks for itself. Ends with a barrier.
    template <class Fails>
    static TEPHRA_DEVICE int first_step_that(int n, Fails fails) {
        int found = 0;
        TEPHRA_NO_UNROLL
        for (int first = 0; first < n && found == 0; first += device::warp_size) {
            const int k = first + device::lane();
            const unsigned failed = device::ballot(k < n && fails(k));
            if (failed != 0) found = first + device::first_set_bit(failed);
        }
        device::sync_block();
        return found;
    }

    /// Calls move(entry, address, there), as StaircaseCholesky::transfer does.
    template <class Operand, class T, class Move>
    static TEPHRA_DEVICE void transfer(const Operand& A, InMemory<T> memory, Move move) {
        using Own = OwnScalar<typename Operand::Scalar>;
        if (A.rows() == 0 || A.cols() == 0) return;
        if constexpr (Operand::kind == Kind::lower) {
            device::StaircaseCholesky<Own>(A.tile(), A.rows())
                .transfer(memory.stored, memory.transposed, move);
        } else {
            const bool turned = memory.transposed;
            const auto tile = A.tile().strided();
            device::for_each_pair(turned ? tile.transpose() : tile, memory.stored,
                                  turned ? A.cols() : A.rows(), turned ? A.rows() : A.cols(),
                                  [&](Own& smem, T& entry) { move(smem, &entry, true); });
        }
    }

    template <bool Pivoting, class Own>
    static TEPHRA_DEVICE void eliminate_by_columns(device::SharedTile<Own> LU, int n, int* pivots) {
        TEPHRA_NO_UNROLL
        for (int k = 0; k < n; ++k) {
            if constexpr (Pivoting) {
                const int pivot = device::find_pivot_in_warp<Own>(LU, n, k);
                if (device::thread() == 0) pivots[k] = pivot + 1;
                device::swap_and_eliminate<Own>(LU, n, n, k, pivot, device::FirstWarp{});
            } else {
                device::eliminate_below<Own>(LU, n, n, k, device::FirstWarp{});
            }
        }
    }

    /// Only the first thread has the log's info, so all look for it on U's diagonal.
    template <class Panels, class Square>
    static TEPHRA_DEVICE int eliminate(Square& A, int* pivots) {
        using T = typename Square::Scalar;
        using Own = OwnScalar<T>;
        constexpr int most = Square::most_rows;
        const int n = A.rows();
        const auto LU = A.tile();
        device::sync_block();
        if (must_show_equal_rows(n, n)) {
            if (device::warp() == 0) eliminate_by_columns<Panels::pivoting>(LU, n, pivots);
            device::sync_block();
        } else if constexpr (!must_show_equal_rows(most, most)) {
            device::SharedArena arena(A.bytes() + RowsInShared<T, most, most>::entry_bytes);
            const device::SlabPivots<Own> swaps(arena, most);
            device::PivotLog<Own> log(pivots, 0, 0);
            device::factor_slab<Panels>(LU, n, 0, n, false, swaps, log);
        }
        return first_step_that(n, [&](int k) { return LU(k, k) == Own{}; });
    }
};

}  // namespace tephra::in_kernel
