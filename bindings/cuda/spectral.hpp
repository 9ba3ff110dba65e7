// Eigenvalues and the SVD in tephra::thread, by Jacobi's methods.
//
// Each returns 0; or 1 if A holds NaN or an infinity, or 2 if the iteration did not converge. The
// results are then NaN.
#pragma once

#include "bindings/cuda/thread.hpp"
#include "templates/device/jacobi/one_thread.hpp"

namespace tephra::in_kernel {

template <class Operand, class T, int Rows, int Cols>
inline constexpr bool is_thread_matrix = std::is_same_v<Operand, thread::Matrix<T, Rows, Cols>>;

/// What the two problems ask of A and of its values.
template <class Operand, class Values>
struct Spectral {
    using T = typename Operand::Scalar;
    using Own = OwnScalar<T>;
    static constexpr int rows = Operand::most_rows;
    static constexpr int cols = Operand::most_cols;
    static constexpr int count = lesser(rows, cols);
    static constexpr int order = greater(rows, cols);

    static_assert(std::is_same_v<typename Operand::Scope, ThreadScope>,
                  "heev and gesvd take the operands of tephra::thread");
    static_assert(order <= 4,
                  "heev and gesvd in a thread take up to 4 rows and columns. The library's batched "
                  "routines take any number");
    static_assert(is_thread_matrix<Values, RealOf<Own>, count, 1>,
                  "the values of an m x n matrix are a real Vector of min(m, n)");
};

/// The order of the first Count of a system's values. It selects, since an index that is not
/// known to the compiler would move an array out of the registers.
template <int Count>
struct Sorted {
    int places[Count];

    template <bool Ascending, class Real, int N>
    static TEPHRA_HOST_DEVICE Sorted of(const Real (&values)[N]) {
        Sorted sorted;
        TEPHRA_UNROLL
        for (int j = 0; j < Count; ++j)
            sorted.places[j] = jacobi::place_of<Ascending>(values, j, Count);
        return sorted;
    }

    /// The entry of a row that belongs in place k. Those past the first Count stay where they are.
    template <class T, int N>
    TEPHRA_HOST_DEVICE T operator()(const T (&row)[N], int k) const {
        T entry = row[k];
        TEPHRA_UNROLL
        for (int j = 0; j < Count; ++j) {
            const T candidate = row[j];
            if (places[j] == k) entry = candidate;
        }
        return entry;
    }

    template <class Real, int N, class Values>
    TEPHRA_HOST_DEVICE void copy(const Real (&found)[N], Values& values) const {
        values.for_each([&](int k, int /*j*/, Real& value) { value = (*this)(found, k); });
    }
};

template <class Square, class Values, class... Vectors>
TEPHRA_HOST_DEVICE int diagonalise(const Square& A, Values& values, Vectors&... Z) {
    using Is = Spectral<Square, Values>;
    using T = typename Is::T;
    static_assert(Square::kind == Kind::lower, "heev takes a Lower");
    static_assert((is_thread_matrix<Vectors, T, Is::order, Is::order> && ...),
                  "Z is a Matrix with the order and the scalar type of A");

    const jacobi::Eigensystem<typename Is::Own, Is::order, (sizeof...(Z) > 0)> system(
        [&](int i, int j) { return entry_of<Op::adjoint>(A, i, j); });
    const auto sorted = Sorted<Is::count>::template of<true>(system.values);
    sorted.copy(system.values, values);
    [[maybe_unused]] const auto take = [&](int i, int k, T& entry) {
        entry = from_own<T>(sorted(system.vectors[i], k));
    };
    (Z.for_each(take), ...);
    return system.info;
}

/// That of A, or of its adjoint if it is wide, with columns of zeros to make a square.
template <bool Vectors, class Values, class Operand>
TEPHRA_HOST_DEVICE auto singular_system(const Operand& A) {
    using Is = Spectral<Operand, Values>;
    using Own = typename Is::Own;
    static_assert(Operand::kind == Kind::general, "gesvd takes a Matrix");
    return jacobi::SingularSystem<Own, Is::order, Vectors>([&](int i, int j) {
        constexpr Op tall = Is::rows < Is::cols ? Op::adjoint : Op::none;
        return j < Is::count ? entry_of<tall>(A, i, j) : Own{};
    });
}

}  // namespace tephra::in_kernel

namespace tephra::thread {

/// A = Z diag(values) Z^H, with the values in ascending order.
template <class Square, class Values, class Vectors>
[[nodiscard]] TEPHRA_HOST_DEVICE int heev(const Square& A, Values& values, Vectors& Z) {
    return in_kernel::diagonalise(A, values, Z);
}

template <class Square, class Values>
[[nodiscard]] TEPHRA_HOST_DEVICE int heev(const Square& A, Values& values) {
    return in_kernel::diagonalise(A, values);
}

/// A = U diag(values) VH, with the values in descending order. Each set of vectors is thin, or a
/// whole basis.
template <class Operand, class Values, class Left, class Right>
[[nodiscard]] TEPHRA_HOST_DEVICE int gesvd(const Operand& A, Values& values, Left& U, Right& VH) {
    using in_kernel::from_own, in_kernel::is_thread_matrix;
    using Is = in_kernel::Spectral<Operand, Values>;
    using T = typename Is::T;
    static_assert(is_thread_matrix<Left, T, Is::rows, Is::count> ||
                      is_thread_matrix<Left, T, Is::rows, Is::rows>,
                  "U is a Matrix of A's scalar type, and is m x min(m, n) or m x m");
    static_assert(is_thread_matrix<Right, T, Is::count, Is::cols> ||
                      is_thread_matrix<Right, T, Is::cols, Is::cols>,
                  "VH is a Matrix of A's scalar type, and is min(m, n) x n or n x n");

    const auto system = in_kernel::singular_system<true, Values>(A);
    const auto sorted = in_kernel::Sorted<Is::count>::template of<false>(system.values);
    sorted.copy(system.values, values);
    const auto& left = Is::rows < Is::cols ? system.right : system.left;
    const auto& right = Is::rows < Is::cols ? system.left : system.right;
    U.for_each([&](int i, int k, T& entry) { entry = from_own<T>(sorted(left[i], k)); });
    VH.for_each([&](int k, int j, T& entry) { entry = from_own<T>(conj(sorted(right[j], k))); });
    return system.info;
}

template <class Operand, class Values>
[[nodiscard]] TEPHRA_HOST_DEVICE int gesvd(const Operand& A, Values& values) {
    const auto system = in_kernel::singular_system<false, Values>(A);
    using Sorted = in_kernel::Sorted<Values::most_rows>;
    Sorted::template of<false>(system.values).copy(system.values, values);
    return system.info;
}

}  // namespace tephra::thread
