// Products with Q on the host.

#include <vector>

#include "magma_lapack.h"
#include "runtime/cpu/parallel.hpp"
#include "templates/device/qr/columns.hpp"
#include "templates/device/qr/one_thread_team.hpp"

namespace tephra::z::unmqr {
namespace {

constexpr OneThreadTeam alone;

/// The columns go from right to left, as far as the steps have come, so C may be in V's place.
void form_by_columns(Strided<Scalar> V, const Scalar* taus, int steps, Strided<Scalar> C, int m,
                     int cols) {
    for_each_team_entry(alone, m, cols - steps, [&](int i, int j) {
        C(i, steps + j) = make_scalar<Scalar>(i == steps + j ? 1 : 0);
    });
    for (int k = steps - 1; k >= 0; --k) {
        for (int j = k + 1; j < cols; ++j)
            apply_reflector(alone, V.from(k, k), taus[k], C.from(k, j), m - k);
        for (int i = 0; i < m; ++i) {
            C(i, k) = i > k && taus[k] != Scalar{} ? -taus[k] * V(i, k) : Scalar{};
        }
        C(k, k) = make_scalar<Scalar>(1) - taus[k];
    }
}

/// A conjugated Q is one between two conjugations of C.
void by_loops(const UnmqrArgs& task) {
    const Reflections& Q = task.Q;
    for_each_member(Q.count(), [&](Index b) {
        const Strided<Scalar> C = task.C[b];
        const auto conjugate = [&] {
            if (!is_complex<Scalar> || !Q.conjugated) return;
            for_each_team_entry(alone, Q.rows, task.cols,
                                [&](int i, int j) { C(i, j) = conj(C(i, j)); });
        };
        if (task.from_identity) {
            form_by_columns(Q.V[b], Q.taus[b].data, Q.steps(), C, Q.rows, task.cols);
        } else {
            conjugate();
            apply_columns(alone, Q.V[b], Q.taus[b].data, Q.steps(), task.adjoint, C, Q.rows,
                          task.cols);
        }
        conjugate();
    });
}

/// On copies by columns. LAPACK writes to V as it goes, though it then puts the entries back.
void by_lapack(const UnmqrArgs& task) {
    const Reflections& Q = task.Q;
    const int m = Q.rows;
    const int steps = Q.steps();
    const int size = geqrf::lwork_for((task.cols + geqrf::lapack_block + 1) * geqrf::lapack_block);
    std::vector<Scalar> memory(m * (Index{steps} + task.cols) + size);
    const Matrix<Scalar> c{memory.data(), m};
    const Matrix<Scalar> v = task.from_identity ? c : c.from(0, task.cols);
    Scalar* const work = &c(0, Index{steps} + task.cols);
    const auto copy = [&](auto source, auto target, int cols, bool conjugates) {
        for_each_team_entry(alone, m, cols, [&](int i, int j) {
            target(i, j) = conj_if(conjugates, source(i, j));
        });
    };
    for (Index b = 0; b < Q.count(); ++b) {
        int info = 0;
        copy(Q.V[b], v, steps, false);
        if (task.from_identity) {
            lapackf77_zungqr(&m, &task.cols, &steps, c.data, &m, Q.taus[b].data, work, &size,
                             &info);
        } else {
            copy(task.C[b], c, task.cols, Q.conjugated);
            const char* const adjoint = is_complex<Scalar> ? "C" : "T";
            lapackf77_zunmqr("L", task.adjoint ? adjoint : "N", &m, &task.cols, &steps, v.data, &m,
                             Q.taus[b].data, c.data, &m, work, &size, &info);
        }
        copy(c, task.C[b], task.cols, Q.conjugated);
    }
}

}  // namespace
}  // namespace tephra::z::unmqr
