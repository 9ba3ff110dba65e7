// QR on the host.

#include <algorithm>
#include <vector>

#include "magma_lapack.h"
#include "runtime/cpu/parallel.hpp"
#include "templates/device/qr/columns.hpp"
#include "templates/device/qr/one_thread_team.hpp"

namespace tephra::z::geqrf {
namespace {

void factor_by_columns(const GeqrfArgs& task, Index b) {
    factor_columns(OneThreadTeam{}, task.A[b], task.A.rows, task.A.cols, task.taus[b].data);
    task.info[b] = 0;
}

void by_loops(const GeqrfArgs& task) {
    for_each_member(task.A.count, [&](Index b) { factor_by_columns(task, b); });
}

void by_lapack(const GeqrfArgs& task) {
    const Batch<Scalar>& A = task.A;
    const int size = lwork_for(A.cols * std::min<Index>(lapack_block, A.rows));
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

bool is_near_overflow(Matrix<Scalar> a, int rows, int cols) {
    const Real limit = std::numeric_limits<Real>::max() / 8 / static_cast<Real>(rows);
    int large = 0;
    for (int j = 0; j < cols; ++j) {
        for (int i = 0; i < rows; ++i) large |= abs1(a(i, j)) > limit ? 1 : 0;
    }
    return large != 0;
}

}  // namespace tephra::z::geqrf
