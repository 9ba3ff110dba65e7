// The cpu back end. The threads share out the members.

#include "runtime/cpu/eliminate.hpp"
#include "runtime/cpu/parallel.hpp"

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

void factor_on_host(const Factoring& task) {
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
    static Scalar divide(Scalar entry, Scalar pivot) { return entry / pivot; }
};

void solve_on_host(const Solving& task) {
    for_each_member(task.count, [&](Index b) {
        for (Index j = 0; j < task.nrhs && !task.skip(b); ++j) {
            task.for_each_sweep([&](Sweep sweep) {
                sweep.in_place(task.band, task.band.matrix(task.factors[b]), task.pivots[b],
                               task.B[b] + j * task.ldb, Alone{});
            });
        }
    });
}

}  // namespace
}  // namespace tephra::z::gbtrf
