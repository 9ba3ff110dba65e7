// What the operands of all three scopes have in common, and the routines' options.
#pragma once

#include "bindings/cuda/scalars.hpp"
#include "runtime/core/is_pivot.hpp"
#include "runtime/matrix.hpp"

namespace tephra::in_kernel {

enum class Layout { column_major, row_major };
enum class Uplo { lower, upper };
enum class Op { none, transpose, adjoint };
enum class Side { left, right };
enum class Diag { non_unit, unit };

/// The threads that work on one problem, and the bytes of shared memory that they take.
struct Needs {
    int threads;
    int shared_bytes;
};

template <class... Operands>
TEPHRA_HOST_DEVICE constexpr Needs needs_of() {
    int threads = 1;
    ((threads = greater(threads, Operands::threads)), ...);
    return {threads, (Operands::shared_bytes + ...)};
}

/// What a routine wants for operands of these types.
template <class... Operands>
inline constexpr Needs needs = needs_of<Operands...>();

TEPHRA_HOST_DEVICE constexpr int power_of_two_from(int least) {
    int power = 1;
    while (power < least) power *= 2;
    return power;
}

enum class Kind { general, lower, pivots };

/// A Scope has the primitives from which routines.hpp makes the routines.
template <class ItsScope, class T, int Rows, int Cols, Kind ItsKind>
struct Shape {
    static_assert(Rows > 0 && Cols > 0, "a matrix has at least one row and one column");

    using Scope = ItsScope;
    using Scalar = T;
    static constexpr Kind kind = ItsKind;
    static constexpr int most_rows = Rows;
    static constexpr int most_cols = Cols;

    static TEPHRA_HOST_DEVICE constexpr int rows() { return Rows; }
    static TEPHRA_HOST_DEVICE constexpr int cols() { return Cols; }
};

/// A user's matrix, whose entries may stand for their conjugates.
template <class T>
struct InMemory : Oriented<T> {
    bool conjugated;

    template <class Scalar>
    [[nodiscard]] TEPHRA_HOST_DEVICE Scalar passed(const Scalar& entry) const {
        return from_own<Scalar>(conj_if(conjugated, to_own(entry)));
    }
};

/// Entry (i, j) of op(A).
template <Op Operation, class Operand>
TEPHRA_HOST_DEVICE auto entry_of(const Operand& A, int i, int j) {
    const auto entry = to_own(Operation == Op::none ? A.get(i, j) : A.get(j, i));
    return conj_if(Operation == Op::adjoint, entry);
}

/// Any of trsm's cases as forward substitution with a lower triangle. X op(A) = B is the transpose
/// of a solve from the left, and an upper triangle is a lower one in reverse order.
template <Side ItsSide, Uplo Stored, Op Operation, Diag Diagonal>
struct Forward {
    static constexpr bool right = ItsSide == Side::right;
    static constexpr bool transposed = (Operation != Op::none) != right;
    static constexpr bool conjugated = Operation == Op::adjoint;
    static constexpr bool reversed = (Stored == Uplo::upper) != transposed;
    static constexpr bool unit = Diagonal == Diag::unit;

    /// The unknown that step k of n finds.
    static TEPHRA_HOST_DEVICE int place(int k, int n) { return reversed ? n - 1 - k : k; }

    /// That lower triangle, as a function.
    template <class Operand>
    static TEPHRA_HOST_DEVICE auto triangle(const Operand& A) {
        return [&A](int i, int k) {
            const int n = A.rows();
            return entry_of<Operation>(A, place(right ? k : i, n), place(right ? i : k, n));
        };
    }
};

/// alpha * product + beta * entry, in which a zero factor hides whatever it multiplies.
template <class T>
struct Update {
    OwnScalar<T> alpha;
    OwnScalar<T> beta;

    TEPHRA_HOST_DEVICE void operator()(T& entry, OwnScalar<T> product) const {
        const OwnScalar<T> zero{};
        const OwnScalar<T> kept = beta == zero ? zero : scaled_by(beta, to_own(entry));
        entry = from_own<T>(alpha == zero ? kept : scaled_by(alpha, product) + kept);
    }
};

/// What a thread and a warp do alike, since each lane has its own entries.
struct RegisterScope {
    static TEPHRA_HOST_DEVICE constexpr bool can_run() { return true; }

    template <class... Operands>
    static TEPHRA_HOST_DEVICE void require_room() {}

    template <class Operand, class T>
    static TEPHRA_HOST_DEVICE void load(Operand& A, InMemory<const T> source) {
        A.for_each([&](int i, int j, T& entry) { entry = source.passed(source(i, j)); });
    }

    template <class Operand, class T>
    static TEPHRA_HOST_DEVICE void store(const Operand& A, InMemory<T> target) {
        const_cast<Operand&>(A).for_each(
            [&](int i, int j, const T& entry) { target(i, j) = target.passed(entry); });
    }
};

}  // namespace tephra::in_kernel
