// Substitution on the host, with the threads sharing out the members.

#include <array>

#include "generated/blas_trsm.hpp"
#include "runtime/cpu/parallel.hpp"

namespace tephra::z::trsm {
namespace {

/// With a small triangle, for `Width` neighbouring columns of X, which the compiler takes in
/// vectors.
template <int Width>
void substitute(const TrsmArgs& task, Strided<Scalar> L, Strided<Scalar> X) {
    using Row = std::array<Scalar, Width>;
    std::array<Row, largest_small_order> known;
    for (int i = 0; i < task.n; ++i) {
        Row row;
        for (int j = 0; j < Width; ++j) row[j] = task.entering(scaled_by(task.alpha, X(i, j)));
        for (int k = 0; k < i; ++k) {
            const Scalar entry = L(i, k);
#pragma omp simd
            for (int j = 0; j < Width; ++j) row[j] = subtract_product(row[j], entry, known[k][j]);
        }
        if (!task.unit) {
            const Scalar diagonal = L(i, i);
            for (Scalar& entry : row) entry /= diagonal;
        }
        known[i] = row;
        for (int j = 0; j < Width; ++j) X(i, j) = task.leaving(row[j]);
    }
}

/// With any triangle, which it reads in the order of its memory, for one column.
void substitute_column(const TrsmArgs& task, Strided<Scalar> L, Strided<Scalar> x) {
    const int n = task.n;
    for (int i = 0; i < n; ++i) x(i, 0) = task.entering(scaled_by(task.alpha, x(i, 0)));
    for (int k = 0; k < n; ++k) {
        Scalar known = x(k, 0);
        for (int j = 0; j < k && L.by_rows(); ++j)
            known = subtract_product(known, L(k, j), x(j, 0));
        if (!task.unit) known /= L(k, k);
        x(k, 0) = known;
        for (int i = k + 1; i < n && !L.by_rows(); ++i)
            x(i, 0) = subtract_product(x(i, 0), L(i, k), known);
    }
    for (int i = 0; i < n; ++i) x(i, 0) = task.leaving(x(i, 0));
}

void solve_member(const TrsmArgs& task, Index b) {
    constexpr int width = 128 / sizeof(Scalar);
    const Strided<Scalar> L = task.L[b];
    const Strided<Scalar> X = task.X[b];
    int j = 0;
    if (task.n <= largest_small_order) {
        for (; width <= task.cols - j; j += width) substitute<width>(task, L, X.from(0, j));
        for (; 4 <= task.cols - j; j += 4) substitute<4>(task, L, X.from(0, j));
    }
    for (; j < task.cols; ++j) substitute_column(task, L, X.from(0, j));
}

}  // namespace

void solve_on_host(const TrsmArgs& task) {
    const TrsmArgs first = task.first_triangle();
    const TrsmArgs second = task.second_triangle();
    for_each_member(task.count, [&](Index b) {
        if (task.skip(b)) return;
        solve_member(first, b);
        if (task.factors != Factors::triangle) solve_member(second, b);
    });
}

}  // namespace tephra::z::trsm
