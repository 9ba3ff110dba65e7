// The cpu back end. The threads share out the members.

#include "runtime/cpu/parallel.hpp"
#include "templates/cpu/eliminate.hpp"

namespace tephra::z::gbtrf {
namespace {

void clear_fill(const Band& band, Matrix<Scalar> A, Index j) {
    for (int d = band.fill().first; d <= band.fill().last; ++d) {
        if (band.has(j + d, j)) A(j + d, j) = {};
    }
}

/// Returns its info.
int factor_member(const Band& band, Matrix<Scalar> A, int* pivots, bool pivoting) {
    int first_zero = 0;
    int reached = 0;  // the columns that any pivot's row has had entries in
    for (int j = 0; j < band.reach; ++j) clear_fill(band, A, j);
    for (int k = 0; k < band.steps(); ++k) {
        clear_fill(band, A, Index{k} + band.reach);
        const Matrix<Scalar> window = A.from(k, k);
        const int rows = band.rows_after(k) + 1;
        const int pivot = pivoting ? cpu::find_pivot(window, rows) : 0;
        const int row = k + pivot + 1;
        if (pivots != nullptr) pivots[k] = row;
        reached = greater(reached, row + lesser(band.above, band.n - row));
        for (int j = 0; j < reached - k; ++j) std::swap(window(0, j), window(pivot, j));
        const bool singular = cpu::eliminate_below(window, rows, reached - k);
        if (singular && first_zero == 0) first_zero = k + 1;
    }
    return first_zero;
}

void factor_on_host(const GbtrfArgs& task) {
    for_each_member(task.count, [&](Index b) {
        task.info[b] =
            factor_member(task.band, task.band.matrix(task.A[b]), task.pivots[b], task.pivoting);
    });
}

/// A Team of one thread.
struct Alone {
    static int size() { return 1; }
    static int rank() { return 0; }
    static void sync() {}
    static Scalar sum(Scalar part) { return part; }
};

/// Goes down U's columns, as they are stored.
void solve_upper_on_host(const Band& band, magma_trans_t trans, Matrix<Scalar> U, Scalar* x) {
    if (trans == MagmaNoTrans) {
        for (int k = band.n - 1; k >= 0; --k) {
            const Scalar known = x[k] /= U(k, k);
            for (int i = greater(k - band.reach, 0); i < k; ++i)
                x[i] = subtract_product(x[i], U(i, k), known);
        }
        return;
    }
    for (int k = 0; k < band.n; ++k) {
        const auto entry = [&](int i) { return trans == MagmaConjTrans ? conj(U(i, k)) : U(i, k); };
        Scalar sum = x[k];
        for (int i = greater(k - band.reach, 0); i < k; ++i)
            sum = subtract_product(sum, entry(i), x[i]);
        x[k] = sum / entry(k);
    }
}

void solve_on_host(const GbtrsArgs& task) {
    const Band& band = task.band;
    for_each_member(task.count, [&](Index b) {
        const Matrix<Scalar> factors = band.matrix(task.factors[b]);
        for (Index j = 0; j < task.nrhs && !task.skip(b); ++j) {
            Scalar* const x = task.B[b] + j * task.ldb;
            const auto lower = [&] {
                if (!LowerSweep{task.trans}.in_place(band, factors, task.pivots[b], x, Alone{}))
                    task.check.fail(b);
            };
            task.for_each_factor(lower, [&] { solve_upper_on_host(band, task.trans, factors, x); });
        }
    });
}

}  // namespace
}  // namespace tephra::z::gbtrf
