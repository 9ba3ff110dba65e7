// Singular values on the host.

#include <vector>

#include "generated/gesvd_lanes.hpp"
#include "magma_lapack.h"
#include "templates/heev/normalised_copy.hpp"

namespace tephra::z::gesvd {
namespace {

/// The host's LAPACK, with its matrices and its workspace for one shape. It finds both sets of
/// vectors or neither. Each matrix has a spare column, since OpenBLAS's gemv reads past a row's
/// end.
struct Lapack {
    int m;
    int n;
    const char* job;
    bool divides;
    std::vector<Scalar> a;
    std::vector<Scalar> u;
    std::vector<Scalar> vh;
    std::vector<Scalar> work{Scalar{}};
    std::vector<Real> reals;
    std::vector<int> integers;

    /// u_cols is 0 for no vectors.
    Lapack(int rows, int cols, int u_cols)
        : m(rows),
          n(cols),
          job(job_for(u_cols, cols)),
          divides(u_cols > 0 && cpu::lapack_can_count((2.0 * m + 5.0 * n + 256) * (n + 64.0))),
          a(m * (n + Index{1})),
          u(m * (u_cols + Index{1})),
          vh(u_cols > 0 ? n * (n + Index{1}) : 1),
          reals(is_complex<Scalar> ? (divides ? Index{2} * m + Index{5} * n + 5 : 5) * n : 1),
          integers(Index{8} * n) {
        call(reals.data(), -1);
        // The answer may have been rounded down, or have overflowed.
        const double wanted = real(work[0]) * (1 + 1e-6);
        const double least = m + 5.0 * n;
        work.resize(static_cast<Index>(std::min<double>(std::max(wanted, least), INT_MAX)));
    }

    /// Returns whether it converged.
    bool operator()(Real* values) { return call(values, static_cast<int>(work.size())) == 0; }

private:
    static const char* job_for(int u_cols, int cols) {
        if (u_cols == 0) return "N";
        return u_cols == cols ? "S" : "A";
    }

    int call(Real* values, int lwork) {
        int info = 0;
        //% set rwork = "reals.data(), " if complex else ""
        // clang-format off
        if (divides) {
            lapackf77_zgesdd(job, &m, &n, a.data(), &m, values, u.data(), &m, vh.data(), &n,
                             work.data(), &lwork, $rwork$integers.data(), &info);
        } else {
            lapackf77_zgesvd(job, job, &m, &n, a.data(), &m, values, u.data(), &m, vh.data(), &n,
                             work.data(), &lwork, $rwork$&info);
        }
        // clang-format on
        return info;
    }
};

void by_lapack(const GesvdArgs& task) {
    const int m = task.rows;
    const int n = task.cols;
    const int v_cols = task.V.given() ? n : 0;
    Lapack lapack(m, n, task.U.given() ? task.u_cols : v_cols);
    const Matrix<Scalar> u{lapack.u.data(), m};
    const Matrix<Scalar> vh{lapack.vh.data(), n};
    for (Index b = 0; b < task.count; ++b) {
        const Strided<Scalar> A = task.A[b];
        cpu::store_result(Matrix<Scalar>{lapack.a.data(), m}.strided(), m, n, 0,
                          [&](int i, int j) { return conj_if(task.conjugates_a, A(i, j)); });
        const auto normalised = cpu::normalise(lapack.a);
        const Matrix<Real> values = task.values[b];
        int info = normalised.info();
        if (info == 0 && !lapack(values.data)) info = info_not_converged;

        // LAPACK may give a zero a minus sign.
        cpu::store_result(values.strided(), n, 1, info,
                          [&](int i, int /*j*/) { return normalised.undo(std::fabs(values[i])); });
        if (task.U.given()) cpu::store_result(task.U[b], m, task.u_cols, info, u);
        if (task.V.given()) {
            cpu::store_result(task.V[b], n, n, info,
                              [&](int i, int j) { return conj_if(!task.conjugates_v, vh(j, i)); });
        }
        task.info[b] = info;
    }
}

void on_host(const GesvdArgs& task, const Queue& queue) {
    if (!host_spectra::decompose(task, queue)) by_lapack(task);
}

}  // namespace
}  // namespace tephra::z::gesvd
