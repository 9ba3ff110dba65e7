// Every solve goes forward with the lower triangle of a matrix L, which may be a transposed or a
// reversed view. With a factorisation, it then goes backward with an upper triangle.
#pragma once

#include "runtime/scalar.hpp"
#include "runtime/views.hpp"

namespace tephra {

/// Where that upper triangle is: nowhere, in L's own matrix, or in L's adjoint.
enum class Factors : char { triangle, lu, cholesky };

struct Substitution {
    int n;
    Factors factors;
    bool unit;        ///< L's diagonal is ones, whatever is stored there
    bool conjugates;  ///< L's entries stand for their conjugates

    /// With op(LU), given a view of it that is transposed but not conjugated.
    static TEPHRA_HOST_DEVICE Substitution with_lu(int n, magma_trans_t trans) {
        return {n, Factors::lu, trans == MagmaNoTrans, trans == MagmaConjTrans};
    }

    [[nodiscard]] TEPHRA_HOST_DEVICE bool is_cholesky() const {
        return factors == Factors::cholesky;
    }
    [[nodiscard]] TEPHRA_HOST_DEVICE bool unit_upper() const {
        return factors == Factors::lu && !unit;
    }

    /// LU's swaps come before a plain solve, and are undone after a transposed one.
    [[nodiscard]] TEPHRA_HOST_DEVICE bool swaps_first() const { return unit; }

    /// The upper triangle, as the lower one of a view in reverse order.
    template <class View>
    [[nodiscard]] TEPHRA_HOST_DEVICE View backward(View L) const {
        return (is_cholesky() ? L.transpose() : L).reversed(n);
    }

    // conj(L) x = b says that L conj(x) = conj(b), so a solve conjugates x and not L. Cholesky's
    // does so between its triangles too.

    template <class T>
    [[nodiscard]] TEPHRA_HOST_DEVICE T entering(T entry) const {
        return conj_if(conjugates, entry);
    }

    template <class T>
    [[nodiscard]] TEPHRA_HOST_DEVICE T leaving(T entry) const {
        return conj_if(conjugates != is_cholesky(), entry);
    }
};

}  // namespace tephra
