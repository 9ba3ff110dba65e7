// QR on the host.

#include <algorithm>
#include <climits>
#include <vector>

#include "magma_lapack.h"
#include "runtime/cpu/parallel.hpp"
#include "templates/device/qr/reflector.hpp"

namespace tephra::z::geqrf {
namespace {

/// What is below a column's diagonal entry, as a Reflector asks for it.
struct Tail {
    Matrix<Scalar> column;
    int rows;

    template <class Measure, class Combine>
    [[nodiscard]] Real fold(Measure measure, Combine combine) const {
        Real total = 0;
        for (int i = 1; i < rows; ++i) total = combine(total, measure(column[i]));
        return total;
    }

    static bool any(bool vote) { return vote; }
    static Real root(Real x) { return std::sqrt(x); }
    static Real reciprocal(Real x) { return 1 / x; }
};

/// One step, on the part of a matrix that starts at its diagonal entry. Returns tau.
Scalar reflect(Matrix<Scalar> a, int rows, int cols) {
    const auto H = Reflector<Scalar>::of(a[0], Tail{a, rows});
    if (H.tau == Scalar{}) return H.tau;
    a[0] = make_scalar<Scalar>(H.beta);
    for (int i = 1; i < rows; ++i) a[i] = H(a[i]);
    for (int j = 1; j < cols; ++j) {
        Scalar dot = a(0, j);
        for (int i = 1; i < rows; ++i) dot += conj(a[i]) * a(i, j);
        const Scalar weight = conj(H.tau) * dot;
        a(0, j) -= weight;
        for (int i = 1; i < rows; ++i) a(i, j) = subtract_product(a(i, j), a[i], weight);
    }
    return H.tau;
}

void factor_by_columns(const GeqrfArgs& task, Index b) {
    for (int k = 0; k < task.taus.rows; ++k)
        task.taus[b][k] = reflect(task.A[b].from(k, k), task.A.rows - k, task.A.cols - k);
    task.info[b] = 0;
}

void by_loops(const GeqrfArgs& task) {
    for_each_member(task.A.count, [&](Index b) { factor_by_columns(task, b); });
}

/// Whether an entry is so large that LAPACK, which adds a column's norm to its first entry, may
/// overflow where a Reflector does not.
bool is_near_overflow(Matrix<Scalar> a, int rows, int cols) {
    const Real limit = std::numeric_limits<Real>::max() / 8 / static_cast<Real>(rows);
    int large = 0;
    for (int j = 0; j < cols; ++j) {
        for (int i = 0; i < rows; ++i) large |= abs1(a(i, j)) > limit ? 1 : 0;
    }
    return large != 0;
}

void by_lapack(const GeqrfArgs& task) {
    constexpr Index widest_block = 64;
    const Batch<Scalar>& A = task.A;
    const Index wanted = A.cols * std::min<Index>(widest_block, A.rows);
    const auto size = static_cast<int>(std::min<Index>(wanted, INT_MAX));
    std::vector<Scalar> work(size);
    for (Index b = 0; b < A.count; ++b) {
        if (is_near_overflow(A[b], A.rows, A.cols)) {
            factor_by_columns(task, b);
        } else {
            lapackf77_zgeqrf(&A.rows, &A.cols, A[b].data, &A.ld, task.taus[b].data, work.data(),
                             &size, task.info + b);
        }
    }
}

}  // namespace
}  // namespace tephra::z::geqrf
