// QR's primitives for a thread and for a warp. Their Scope has
//   RowLanes                 the Lanes of qr/rows.hpp
//   Matrix<T, Rows, Cols>    its operand of another shape
//   own(A, i, j)             an entry of a row that this lane has
#pragma once

#include "bindings/cuda/operands.hpp"
#include "templates/device/qr/rows.hpp"

namespace tephra::in_kernel {

/// This lane's rows of an operand, in the building blocks' scalar type, or zeros if it has none.
template <class Operand>
struct OwnRows {
    using T = typename Operand::Scalar;
    static constexpr int count = Operand::threads == 1 ? Operand::most_rows : 1;

    OwnScalar<T> entries[count][Operand::most_cols] = {};

    static TEPHRA_HOST_DEVICE OwnRows of(Operand A) {
        OwnRows rows;
        A.for_each([&](int i, int j, const T& entry) {
            rows.entries[count > 1 ? i : 0][j] = to_own(entry);
        });
        return rows;
    }

    /// In a lane with no row too, or the old entries would keep their registers until now.
    TEPHRA_HOST_DEVICE void copy_to(Operand& A) const {
        TEPHRA_UNROLL
        for (int r = 0; r < count; ++r) {
            TEPHRA_UNROLL
            for (int j = 0; j < Operand::most_cols; ++j)
                Operand::Scope::own(A, r, j) = from_own<T>(entries[r][j]);
        }
    }
};

struct QrInRegisters {
    template <class Operand, class Taus>
    static TEPHRA_HOST_DEVICE void geqrf(Operand& A, Taus& taus) {
        auto rows = OwnRows<Operand>::of(A);
        OwnRows<Taus> own_taus;
        device::qr_of_rows<Operand::most_rows>(typename Operand::Scope::RowLanes(), rows.entries,
                                               own_taus.entries);
        rows.copy_to(A);
        own_taus.copy_to(taus);
    }

    template <bool Adjoint, class Operand, class Taus, class Sides>
    static TEPHRA_HOST_DEVICE void unmqr(const Operand& A, const Taus& taus, Sides& B) {
        const auto rows = OwnRows<Operand>::of(A);
        const auto own_taus = OwnRows<Taus>::of(taus);
        auto sides = OwnRows<Sides>::of(B);
        device::apply_rows<Taus::most_rows, Adjoint>(typename Operand::Scope::RowLanes(),
                                                     rows.entries, own_taus.entries, sides.entries);
        sides.copy_to(B);
    }

    template <class Operand, class Sides>
    static TEPHRA_HOST_DEVICE int gels(Operand& A, Sides& B) {
        using Scope = typename Operand::Scope;
        constexpr int m = Operand::most_rows;
        constexpr int n = Operand::most_cols;
        Reshaped<Operand, lesser(m, n), 1> taus;
        if constexpr (m >= n) {
            geqrf(A, taus);
            const int info = first_zero(A);
            Scope::change_if(info == 0, B, [&](Sides& X) {
                unmqr<true>(A, taus, X);
                solve_top<Uplo::upper, n>(A, X);
            });
            return info;
        } else {
            auto V = adjoint_of(A);
            geqrf(V, taus);
            A = adjoint_of(V);
            const int info = first_zero(A);
            Scope::change_if(info == 0, B, [&](Sides& X) {
                solve_top<Uplo::lower, m>(A, X);
                X.for_each([&](int i, int /*j*/, typename Sides::Scalar& entry) {
                    if (i >= m) entry = {};
                });
                unmqr<false>(V, taus, X);
            });
            return info;
        }
    }

private:
    template <class Operand, int Rows, int Cols>
    using Reshaped = typename Operand::Scope::template Matrix<typename Operand::Scalar, Rows, Cols>;

    /// On the diagonal. From 1, or 0 if there is none.
    template <class Operand>
    static TEPHRA_HOST_DEVICE int first_zero(const Operand& A) {
        int found = 0;
        TEPHRA_UNROLL
        for (int k = lesser(Operand::most_rows, Operand::most_cols); k > 0; --k) {
            if (real(to_own(A.get(k - 1, k - 1))) == 0) found = k;
        }
        return found;
    }

    template <class Operand>
    static TEPHRA_HOST_DEVICE Reshaped<Operand, Operand::most_cols, Operand::most_rows> adjoint_of(
        const Operand& A) {
        using Scope = typename Operand::Scope;
        const typename Scope::RowLanes lanes{};
        Reshaped<Operand, Operand::most_cols, Operand::most_rows> V;
        TEPHRA_UNROLL
        for (int i = 0; i < Operand::most_cols; ++i) {
            TEPHRA_UNROLL
            for (int j = 0; j < Operand::most_rows; ++j) {
                const auto entry =
                    from_own<typename Operand::Scalar>(entry_of<Op::adjoint>(A, i, j));
                if (lanes.lane == i % Operand::threads) Scope::own(V, i, j) = entry;
            }
        }
        return V;
    }

    /// Solves with A's first triangle of that order, in as many of B's rows.
    template <Uplo Triangle, int Order, class Operand, class Sides>
    static TEPHRA_HOST_DEVICE void solve_top(const Operand& A, Sides& B) {
        using Scope = typename Operand::Scope;
        using T = typename Operand::Scalar;
        Reshaped<Operand, Order, Order> square;
        Reshaped<Operand, Order, Sides::most_cols> top;
        square.for_each([&](int i, int j, T& entry) { entry = Scope::own(A, i, j); });
        top.for_each([&](int i, int j, T& entry) { entry = Scope::own(B, i, j); });
        Scope::template solve<Forward<Side::left, Triangle, Op::none, Diag::non_unit>>(square, top);
        top.for_each([&](int i, int j, const T& entry) { Scope::own(B, i, j) = entry; });
    }
};

}  // namespace tephra::in_kernel
