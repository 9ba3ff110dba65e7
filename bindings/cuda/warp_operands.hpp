// The operands of tephra::warp. A group of neighbouring lanes has a matrix in its registers, with
// row i in the group's lane i.
#pragma once

#include "bindings/cuda/routines.hpp"
#include "runtime/device/group.hpp"

namespace tephra::in_kernel {

template <int Lanes>
struct WarpScope;

template <class T, int Rows, int Cols, Kind ItsKind, int Lanes>
struct WarpShape : Shape<WarpScope<Lanes>, T, Rows, Cols, ItsKind> {
    static_assert(Rows <= device::warp_size && Cols <= device::warp_size,
                  "A warp takes up to 32 rows and 32 columns. tephra::block takes more");
    static_assert(Lanes >= Rows && Lanes <= device::warp_size && Lanes == power_of_two_from(Lanes),
                  "Lanes is 1, 2, 4, 8, 16 or 32, and no fewer than the rows");
    static constexpr int threads = Lanes;
    static constexpr int shared_bytes = 0;

    /// This lane's. It has none if that is past the last.
    static TEPHRA_DEVICE int row() { return device::Group<Lanes>::lane(); }
};

/// Shared memory through which one group's factorisation passes rows or columns, in place of
/// shuffles. The size is an odd multiple of 16 bytes, so that neighbours start in different banks.
template <class T, int Lanes>
struct alignas(16) WarpWorkspace {
    static constexpr int column_bytes = round_up(Lanes * sizeof(T), 16);
    static constexpr int threads = Lanes;
    static constexpr int shared_bytes = 2 * column_bytes + 16;

    char bytes[shared_bytes];
};

template <class T, int Rows, int Cols, Kind ItsKind, int Lanes>
struct WarpMatrix : WarpShape<T, Rows, Cols, ItsKind, Lanes> {
    using Workspace = WarpWorkspace<T, Lanes>;

    T entries[Cols] = {};

    /// Entry j of this lane's row.
    TEPHRA_DEVICE T& operator[](int j) { return entries[j]; }
    TEPHRA_DEVICE const T& operator[](int j) const { return entries[j]; }

    /// Any entry. All lanes call, with one j.
    [[nodiscard]] TEPHRA_DEVICE T get(int i, int j = 0) const {
        return from_own<T>(device::shuffle_within<Lanes>(to_own(entries[j]), i));
    }

    /// Calls visit(i, j, entry) for this lane's entries.
    template <class Visit>
    TEPHRA_DEVICE void for_each(Visit visit) {
        const int i = this->row();
        TEPHRA_UNROLL
        for (int j = 0; j < Cols; ++j) {
            if (i < Rows && (ItsKind != Kind::lower || j <= i)) visit(i, j, entries[j]);
        }
    }
};

template <int Order, int Lanes>
struct WarpPivots : WarpShape<int, Order, 1, Kind::pivots, Lanes> {
    int partner = 0;  ///< the row that this lane's step swaps with, from 0
    int source = 0;   ///< the row that all the swaps bring to this lane
};

}  // namespace tephra::in_kernel

namespace tephra::warp {

/// Lanes for a matrix with so many rows. The operands of a call need the same.
template <int Rows>
inline constexpr int lanes_for = in_kernel::power_of_two_from(lesser(Rows, device::warp_size));

template <class T, int Rows, int Cols = Rows, int Lanes = lanes_for<Rows>>
using Matrix = in_kernel::WarpMatrix<T, Rows, Cols, in_kernel::Kind::general, Lanes>;

template <class T, int Rows, int Lanes = lanes_for<Rows>>
using Vector = Matrix<T, Rows, 1, Lanes>;

/// The lower triangle of a Hermitian matrix, or of its Cholesky factor.
template <class T, int Order, int Lanes = lanes_for<Order>>
using Lower = in_kernel::WarpMatrix<T, Order, Order, in_kernel::Kind::lower, Lanes>;

template <int Order, int Lanes = lanes_for<Order>>
using Pivots = in_kernel::WarpPivots<Order, Lanes>;

using namespace in_kernel::routines;

}  // namespace tephra::warp
