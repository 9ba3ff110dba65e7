// Substitution on the host, with the threads sharing out the members.

#include <array>

#include "runtime/cpu/parallel.hpp"

namespace tephra::z::trsm {
namespace {

constexpr int largest_on_host = 32;

/// For `Width` neighbouring columns of X, which the compiler takes in vectors.
template <int Width>
void substitute(const TrsmArgs& task, Strided<Scalar> L, Strided<Scalar> X) {
    using Row = std::array<Scalar, Width>;
    std::array<Row, largest_on_host> known;
    for (int i = 0; i < task.n; ++i) {
        Row row;
        for (int j = 0; j < Width; ++j) row[j] = task.entering(X(i, j));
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

/// For orders up to largest_on_host.
void solve_on_host(const TrsmArgs& task) {
    constexpr int width = 128 / sizeof(Scalar);
    for_each_member(task.count, [&](Index b) {
        const Strided<Scalar> L = task.L[b];
        const Strided<Scalar> X = task.X[b];
        int j = 0;
        for (; width <= task.cols - j; j += width) substitute<width>(task, L, X.from(0, j));
        for (; 4 <= task.cols - j; j += 4) substitute<4>(task, L, X.from(0, j));
        for (; j < task.cols; ++j) substitute<1>(task, L, X.from(0, j));
    });
}

}  // namespace
}  // namespace tephra::z::trsm
