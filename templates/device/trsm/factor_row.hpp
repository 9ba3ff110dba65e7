// Substitution with a small matrix whose two triangles are factors. A group of lanes takes it: lane
// i keeps row i in registers, and passes entry i of a right-hand side.
#pragma once

#include "runtime/device/group.hpp"
#include "runtime/scalar.hpp"
#include "templates/device/trsm/one_group.hpp"
#include "templates/device/trsm/row_tile.hpp"

namespace tephra::device {

template <class T, int Lanes>
class FactorRow {
    using Group = device::Group<Lanes>;

public:
    /// Lanes past the last row copy the first, and are never asked.
    TEPHRA_DEVICE FactorRow(Strided<T> a, int n) : n_(n) {
        const int i = own_row();
        const T* entry = &a(i, 0);
        TEPHRA_UNROLL
        for (int j = 0; j < Lanes; ++j, entry += a.column_step) row_[j] = j < n ? *entry : T{};
        diagonal_ = a(i, i);
    }

    /// For a matrix that is stored by rows.
    static TEPHRA_DEVICE FactorRow through_tile(Strided<T> a, int n) {
        FactorRow own(n);
        own.diagonal_ = a(own.own_row(), own.own_row());
        RowTile<T, Lanes, Lanes>::load(own.row_, a, [&](int i) { return i < n ? n : 0; });
        return own;
    }

    /// From a lower triangle alone. The upper one is its transpose.
    static TEPHRA_DEVICE FactorRow mirrored(Strided<T> L, int n) {
        FactorRow own(n);
        const int i = own.own_row();
        const T* entry = &L(i, 0);
        TEPHRA_UNROLL
        for (int j = 0; j < Lanes; ++j) {
            own.row_[j] = j < n ? *entry : T{};
            entry += j < i ? L.column_step : L.row_step;
        }
        own.diagonal_ = L(i, i);
        return own;
    }

    [[nodiscard]] TEPHRA_DEVICE T diagonal() const { return diagonal_; }

    // With the lower triangle and with the upper. divide(x) divides by this lane's diagonal entry.

    template <class Divide>
    [[nodiscard]] TEPHRA_DEVICE T forward(T x, Divide divide) const {
        return substitute_in_group<Lanes, true>(row_, n_, x, divide);
    }

    template <class Divide>
    [[nodiscard]] TEPHRA_DEVICE T backward(T x, Divide divide) const {
        return substitute_in_group<Lanes, false>(row_, n_, x, divide);
    }

private:
    TEPHRA_DEVICE explicit FactorRow(int n) : n_(n), diagonal_() {}

    [[nodiscard]] TEPHRA_DEVICE int own_row() const {
        return Group::lane() < n_ ? Group::lane() : 0;
    }

    int n_;
    T row_[Lanes];
    T diagonal_;
};

}  // namespace tephra::device
