#pragma once

#include "runtime/views.hpp"

namespace tephra {

/// A batch of matrices with any steps between their rows and their columns. All of BLAS's sides,
/// triangles, transposes and increments come down to one case of these.
template <class T>
struct StridedBatch {
    Starts<T> starts;
    int row_step;
    int column_step;

    /// Of matrices as they are stored, or of their transposes.
    static StridedBatch of(Starts<T> starts, int ld, magma_trans_t trans = MagmaNoTrans) {
        return trans == MagmaNoTrans ? StridedBatch{starts, 1, ld} : StridedBatch{starts, ld, 1};
    }

    /// Of op(A), but not conjugated.
    static StridedBatch of(const Operand<T>& A) {
        return of(A.stored.starts(), A.stored.ld, A.trans);
    }

    /// The other way round, for one that has a step of 1.
    [[nodiscard]] Operand<T> operand(int rows, int cols, int count) const {
        if (by_rows()) return {{starts, cols, rows, row_step, count}, MagmaTrans};
        return {{starts, rows, cols, column_step, count}};
    }

    /// Of columns. As in BLAS, one with a negative increment starts at the far end.
    static StridedBatch vectors(Starts<T> starts, int length, int increment) {
        return {starts.shifted(increment < 0 ? Index{1 - length} * increment : 0), increment, 0};
    }

    [[nodiscard]] TEPHRA_HOST_DEVICE bool given() const { return starts.given(); }

    [[nodiscard]] bool by_rows() const { return given() && !is_unit_step(row_step); }

    TEPHRA_HOST_DEVICE Strided<T> operator[](Index b) const {
        return {in_global_memory(starts[b]), row_step, column_step};
    }

    [[nodiscard]] StridedBatch from(int i, int j) const {
        return {starts.shifted(Index{i} * row_step + Index{j} * column_step), row_step,
                column_step};
    }

    [[nodiscard]] StridedBatch members(Range some) const {
        return {starts.after(some.begin), row_step, column_step};
    }

    [[nodiscard]] StridedBatch transpose() const { return {starts, column_step, row_step}; }

    /// The first `rows` rows in reverse order.
    [[nodiscard]] StridedBatch upside_down(int rows) const {
        return {from(rows - 1, 0).starts, -row_step, column_step};
    }

    /// The same for the rows and the columns of an n x n matrix: upper becomes lower.
    [[nodiscard]] StridedBatch reversed(int n) const {
        return {from(n - 1, n - 1).starts, -row_step, -column_step};
    }
};

}  // namespace tephra
