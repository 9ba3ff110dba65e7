// The routines, written once over the primitives of their operands' Scope.
//
// Each returns LAPACK's info. For a bad argument that is minus its position, and nothing has
// changed. A `workspace` is optional, and for warps alone.
#pragma once

#include "bindings/cuda/operands.hpp"

namespace tephra::in_kernel {

/// The C API's code for what is not supported. It is for a block that is not made of whole warps.
constexpr int unsupported_block = -103;

/// Minus the position of the first argument that is not good, or 0.
template <class First, class... Others, class... Good>
TEPHRA_HOST_DEVICE int check(Good... good) {
    using Scope = typename First::Scope;
    static_assert((std::is_same_v<Scope, typename Others::Scope> && ...),
                  "the operands must be of one scope, and in a warp have the same Lanes");
    static_assert(((Others::kind == Kind::pivots ||
                    std::is_same_v<typename First::Scalar, typename Others::Scalar>) &&
                   ...),
                  "the operands must have one scalar type");
    if (!Scope::can_run()) return unsupported_block;
    int position = 0;
    return ((--position, good) && ...) ? 0 : position;
}

template <class Operand>
TEPHRA_HOST_DEVICE bool fits(const Operand& A) {
    return A.rows() >= 0 && A.rows() <= Operand::most_rows && A.cols() >= 0 &&
           A.cols() <= Operand::most_cols;
}

template <Kind Wanted, class Operand>
TEPHRA_HOST_DEVICE bool is_square(const Operand& A) {
    static_assert(Operand::kind == Wanted, "LU takes a Matrix, and Cholesky a Lower");
    static_assert(Operand::most_rows == Operand::most_cols, "A must be square");
    return fits(A) && A.rows() == A.cols();
}

template <Kind Wanted, class Operand, class Square>
TEPHRA_HOST_DEVICE bool goes_with(const Operand& B, const Square& A) {
    static_assert(Operand::kind == Wanted, "the pivots are Pivots, and B is a Matrix or a Vector");
    static_assert(Operand::most_rows == Square::most_rows,
                  "B and the pivots have as many rows as A");
    Square::Scope::template require_room<Square, Operand>();
    return fits(B) && B.rows() == A.rows();
}

template <class Taus, class Operand>
TEPHRA_HOST_DEVICE bool are_taus_of(const Taus& taus, const Operand& A) {
    static_assert(Operand::kind == Kind::general, "QR takes a Matrix");
    static_assert(Taus::kind == Kind::general && Taus::most_cols == 1 &&
                      Taus::most_rows == lesser(Operand::most_rows, Operand::most_cols),
                  "the taus of an m x n matrix are a Vector of min(m, n)");
    Operand::Scope::template require_room<Operand, Taus>();
    return taus.rows() == lesser(A.rows(), A.cols()) && taus.cols() == 1;
}

template <class Operand, class T>
TEPHRA_HOST_DEVICE int check_transfer(const Operand& A, InMemory<T> memory) {
    const int length = memory.transposed ? A.cols() : A.rows();
    const bool empty = A.rows() == 0 || A.cols() == 0;
    return check<Operand>(fits(A), memory.stored.data != nullptr || empty,
                          memory.stored.ld >= length);
}

/// An upper triangle stands for its adjoint.
template <class T>
TEPHRA_HOST_DEVICE InMemory<T> in_memory(T* data, int ld, Uplo uplo, Layout layout) {
    const bool upper = uplo == Uplo::upper;
    return {{{data, ld}, upper != (layout == Layout::row_major)}, upper};
}

template <class Operand>
TEPHRA_HOST_DEVICE int load_from(Operand& A, InMemory<const typename Operand::Scalar> source) {
    if (const int bad = check_transfer(A, source); bad != 0) return bad;
    Operand::Scope::load(A, source);
    return 0;
}

template <class Operand>
TEPHRA_HOST_DEVICE int store_to(const Operand& A, InMemory<typename Operand::Scalar> target) {
    if (const int bad = check_transfer(A, target); bad != 0) return bad;
    Operand::Scope::store(A, target);
    return 0;
}

/// op(L U) X = B
template <Op Operation, class Square, class Sides>
TEPHRA_HOST_DEVICE void solve_with_lu(const Square& A, Sides& B) {
    using WithL = Forward<Side::left, Uplo::lower, Operation, Diag::unit>;
    using WithU = Forward<Side::left, Uplo::upper, Operation, Diag::non_unit>;
    constexpr bool plain = Operation == Op::none;
    Square::Scope::template solve<std::conditional_t<plain, WithL, WithU>>(A, B);
    Square::Scope::template solve<std::conditional_t<plain, WithU, WithL>>(A, B);
}

}  // namespace tephra::in_kernel

namespace tephra::in_kernel::routines {

// ---- Loads and stores ----

template <class Operand>
TEPHRA_HOST_DEVICE int load(Operand& A, const typename Operand::Scalar* source, int ld,
                            Layout layout = Layout::column_major) {
    return load_from(A, in_memory(source, ld, Uplo::lower, layout));
}

template <class Operand>
TEPHRA_HOST_DEVICE int store(const Operand& A, typename Operand::Scalar* target, int ld,
                             Layout layout = Layout::column_major) {
    return store_to(A, in_memory(target, ld, Uplo::lower, layout));
}

/// A Lower from either triangle of a Hermitian matrix, or from either of its factors.
template <class Operand>
TEPHRA_HOST_DEVICE int load(Operand& A, const typename Operand::Scalar* source, int ld, Uplo uplo,
                            Layout layout = Layout::column_major) {
    static_assert(Operand::kind == Kind::lower, "only a Lower takes an Uplo");
    return load_from(A, in_memory(source, ld, uplo, layout));
}

template <class Operand>
TEPHRA_HOST_DEVICE int store(const Operand& A, typename Operand::Scalar* target, int ld, Uplo uplo,
                             Layout layout = Layout::column_major) {
    static_assert(Operand::kind == Kind::lower, "only a Lower takes an Uplo");
    return store_to(A, in_memory(target, ld, uplo, layout));
}

/// A vector, pivots, or columns with no gaps. Pivots that no LU gives are a bad argument, and are
/// replaced by ones that swap nothing.
template <class Operand>
TEPHRA_HOST_DEVICE int load(Operand& A, const typename Operand::Scalar* source) {
    if constexpr (Operand::kind == Kind::pivots) {
        if (const int bad = check<Operand>(fits(A)); bad != 0) return bad;
        const auto pivot = [=](int k) { return source != nullptr ? source[k] : 0; };
        return Operand::Scope::load_pivots(A, pivot) ? 0 : -2;
    } else {
        return load(A, source, A.rows());
    }
}

template <class Operand>
TEPHRA_HOST_DEVICE int store(const Operand& A, typename Operand::Scalar* target) {
    if constexpr (Operand::kind == Kind::pivots) {
        const int bad = check<Operand>(fits(A), target != nullptr || A.rows() == 0);
        if (bad == 0) Operand::Scope::store_pivots(A, target);
        return bad;
    } else {
        return store(A, target, A.rows());
    }
}

// ---- LU ----

template <class Square, class Pivots, class... Workspace>
[[nodiscard]] TEPHRA_HOST_DEVICE int getrf(Square& A, Pivots& pivots, Workspace&... workspace) {
    const int bad =
        check<Square, Pivots>(is_square<Kind::general>(A), goes_with<Kind::pivots>(pivots, A));
    return bad != 0 ? bad : Square::Scope::getrf(A, pivots, workspace...);
}

template <class Square, class... Workspace>
[[nodiscard]] TEPHRA_HOST_DEVICE int getrf_nopiv(Square& A, Workspace&... workspace) {
    const int bad = check<Square>(is_square<Kind::general>(A));
    return bad != 0 ? bad : Square::Scope::getrf_nopiv(A, workspace...);
}

/// Solves op(A) X = B with getrf's factors.
template <Op Operation = Op::none, class Square, class Pivots, class Sides>
TEPHRA_HOST_DEVICE int getrs(const Square& A, const Pivots& pivots, Sides& B) {
    Square::Scope::template require_room<Square, Pivots, Sides>();
    const int bad = check<Square, Pivots, Sides>(is_square<Kind::general>(A),
                                                 goes_with<Kind::pivots>(pivots, A),
                                                 goes_with<Kind::general>(B, A));
    if (bad != 0) return bad;
    if constexpr (Operation == Op::none) Square::Scope::template swap_rows<false>(pivots, B);
    solve_with_lu<Operation>(A, B);
    if constexpr (Operation != Op::none) Square::Scope::template swap_rows<true>(pivots, B);
    return 0;
}

template <Op Operation = Op::none, class Square, class Sides>
TEPHRA_HOST_DEVICE int getrs_nopiv(const Square& A, Sides& B) {
    const int bad =
        check<Square, Sides>(is_square<Kind::general>(A), goes_with<Kind::general>(B, A));
    if (bad == 0) solve_with_lu<Operation>(A, B);
    return bad;
}

/// As in LAPACK, this and the other drivers leave B alone if the factorisation fails.
template <class Square, class Pivots, class Sides, class... Workspace>
[[nodiscard]] TEPHRA_HOST_DEVICE int gesv(Square& A, Pivots& pivots, Sides& B,
                                          Workspace&... workspace) {
    const int bad = check<Square, Pivots, Sides>(is_square<Kind::general>(A),
                                                 goes_with<Kind::pivots>(pivots, A),
                                                 goes_with<Kind::general>(B, A));
    if (bad != 0) return bad;
    const int info = getrf(A, pivots, workspace...);
    Square::Scope::change_if(info == 0, B, [&](Sides& X) { getrs(A, pivots, X); });
    return info;
}

template <class Square, class Sides, class... Workspace>
[[nodiscard]] TEPHRA_HOST_DEVICE int gesv_nopiv(Square& A, Sides& B, Workspace&... workspace) {
    const int bad =
        check<Square, Sides>(is_square<Kind::general>(A), goes_with<Kind::general>(B, A));
    if (bad != 0) return bad;
    const int info = getrf_nopiv(A, workspace...);
    Square::Scope::change_if(info == 0, B, [&](Sides& X) { getrs_nopiv(A, X); });
    return info;
}

// ---- Cholesky ----

template <class Square, class... Workspace>
[[nodiscard]] TEPHRA_HOST_DEVICE int potrf(Square& A, Workspace&... workspace) {
    const int bad = check<Square>(is_square<Kind::lower>(A));
    return bad != 0 ? bad : Square::Scope::potrf(A, workspace...);
}

template <class Square, class Sides>
TEPHRA_HOST_DEVICE int potrs(const Square& A, Sides& B) {
    const int bad = check<Square, Sides>(is_square<Kind::lower>(A), goes_with<Kind::general>(B, A));
    if (bad != 0) return bad;
    Square::Scope::template solve<Forward<Side::left, Uplo::lower, Op::none, Diag::non_unit>>(A, B);
    Square::Scope::template solve<Forward<Side::left, Uplo::lower, Op::adjoint, Diag::non_unit>>(A,
                                                                                                 B);
    return 0;
}

template <class Square, class Sides, class... Workspace>
[[nodiscard]] TEPHRA_HOST_DEVICE int posv(Square& A, Sides& B, Workspace&... workspace) {
    const int bad = check<Square, Sides>(is_square<Kind::lower>(A), goes_with<Kind::general>(B, A));
    if (bad != 0) return bad;
    const int info = potrf(A, workspace...);
    Square::Scope::change_if(info == 0, B, [&](Sides& X) { potrs(A, X); });
    return info;
}

// ---- QR ----

/// A = Q R, with R in A's upper triangle, and Q's reflections below it and in the taus.
template <class Operand, class Taus>
TEPHRA_HOST_DEVICE int geqrf(Operand& A, Taus& taus) {
    const int bad = check<Operand, Taus>(fits(A), are_taus_of(taus, A));
    if (bad == 0) Operand::Scope::geqrf(A, taus);
    return bad;
}

/// B = op(Q) B, for geqrf's square Q.
template <Op Operation = Op::none, class Operand, class Taus, class Sides>
TEPHRA_HOST_DEVICE int unmqr(const Operand& A, const Taus& taus, Sides& B) {
    static_assert(Operation != Op::transpose || ScalarTraits<typename Operand::Scalar>::real,
                  "a complex Q takes Op::none or Op::adjoint");
    Operand::Scope::template require_room<Operand, Taus, Sides>();
    const int bad =
        check<Operand, Taus, Sides>(fits(A), are_taus_of(taus, A), goes_with<Kind::general>(B, A));
    if (bad == 0) Operand::Scope::template unmqr<Operation != Op::none>(A, taus, B);
    return bad;
}

/// For an A of full rank: the X with the least residual, or for a wide A the shortest that has
/// none.
template <class Operand, class Sides>
[[nodiscard]] TEPHRA_HOST_DEVICE int gels(Operand& A, Sides& B) {
    static_assert(Operand::kind == Kind::general && Sides::kind == Kind::general,
                  "A and B are each a Matrix or a Vector");
    static_assert(Sides::most_rows == greater(Operand::most_rows, Operand::most_cols),
                  "for an m x n matrix, B has max(m, n) rows");
    Operand::Scope::template require_room<Operand, Sides>();
    const int bad =
        check<Operand, Sides>(fits(A), fits(B) && B.rows() == greater(A.rows(), A.cols()));
    return bad != 0 ? bad : Operand::Scope::gels(A, B);
}

// ---- BLAS ----

/// Solves op(A) X = alpha B, or X op(A) = alpha B, with a triangle of a Matrix or with a Lower.
template <Side ItsSide, Uplo Triangle, Op Operation = Op::none, Diag Diagonal = Diag::non_unit,
          class Square, class Sides>
TEPHRA_HOST_DEVICE int trsm(typename Sides::Scalar alpha, const Square& A, Sides& B) {
    using T = typename Sides::Scalar;
    constexpr bool left = ItsSide == Side::left;
    static_assert(Square::kind == Kind::general || Triangle == Uplo::lower,
                  "a Lower has no upper triangle");
    static_assert(Sides::kind == Kind::general, "B is a Matrix or a Vector");
    static_assert((left ? Sides::most_rows : Sides::most_cols) == Square::most_rows,
                  "B has as many rows as A, or for Side::right as many columns");
    Square::Scope::template require_room<Square, Sides>();
    const int bad = check<Square, Sides>(true, is_square<Square::kind>(A),
                                         fits(B) && (left ? B.rows() : B.cols()) == A.rows());
    if (bad != 0) return bad;

    const Update<T> scale{{}, to_own(alpha)};
    B.for_each([&](int /*i*/, int /*j*/, T& entry) { scale(entry, {}); });
    Square::Scope::change_if(scale.beta != OwnScalar<T>{}, B, [&](Sides& X) {
        Square::Scope::template solve<Forward<ItsSide, Triangle, Operation, Diagonal>>(A, X);
    });
    return 0;
}

/// C = alpha op(A) op(B) + beta C. C is neither A nor B. If it is a Lower, only that part is done,
/// and its diagonal is made real.
template <Op OpA = Op::none, Op OpB = Op::none, class Left, class Right, class Result>
TEPHRA_HOST_DEVICE int gemm(typename Result::Scalar alpha, const Left& A, const Right& B,
                            typename Result::Scalar beta, Result& C) {
    using T = typename Result::Scalar;
    constexpr bool plain_a = OpA == Op::none;
    constexpr bool plain_b = OpB == Op::none;
    static_assert(Left::kind == Kind::general && Right::kind == Kind::general,
                  "A and B are each a Matrix or a Vector");
    static_assert((plain_a ? Left::most_cols : Left::most_rows) ==
                      (plain_b ? Right::most_rows : Right::most_cols),
                  "op(A) has as many columns as op(B) has rows");
    static_assert((plain_a ? Left::most_rows : Left::most_cols) == Result::most_rows &&
                      (plain_b ? Right::most_cols : Right::most_rows) == Result::most_cols,
                  "C has the rows of op(A) and the columns of op(B)");
    if constexpr (std::is_same_v<Left, Right>) {  // A may be B
        Result::Scope::template require_room<Left, Result>();
    } else {
        Result::Scope::template require_room<Left, Right, Result>();
    }
    const int depth = plain_a ? A.cols() : A.rows();
    const int bad = check<Left, Right, Result>(
        true, fits(A), fits(B) && (plain_b ? B.rows() : B.cols()) == depth, true,
        C.rows() == (plain_a ? A.rows() : A.cols()) && C.cols() == (plain_b ? B.cols() : B.rows()));
    if (bad != 0) return bad;
    const Update<T> update{to_own(alpha), to_own(beta)};
    Result::Scope::template multiply<OpA, OpB>(A, B, C, update);
    if constexpr (Result::kind == Kind::lower && ScalarTraits<T>::complex) {
        C.for_each([](int i, int j, T& entry) {
            if (i == j) entry = T{to_own(entry).x, 0};
        });
    }
    return 0;
}

/// y = alpha op(A) x + beta y
template <Op Operation = Op::none, class Left, class Right, class Result>
TEPHRA_HOST_DEVICE int gemv(typename Result::Scalar alpha, const Left& A, const Right& x,
                            typename Result::Scalar beta, Result& y) {
    static_assert(Right::most_cols == 1, "x is a Vector");
    return gemm<Operation>(alpha, A, x, beta, y);
}

}  // namespace tephra::in_kernel::routines
