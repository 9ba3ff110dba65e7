// gelsy's large triangles on the host.

#include <algorithm>
#include <vector>

#include "magma_lapack.h"

//% include "geqrf/host_teams.hpp"

namespace tephra::z::gels {
namespace {

void by_lapack(const SolveTriangle& job) {
    constexpr OneThreadTeam alone;
    const int n = job.n;
    const Index cols = Index{n} + job.nrhs;
    const int sides = std::max(job.nrhs, 1);  // or LAPACK would not find the rank
    const int size = geqrf::lwork_for((cols + 1) * (geqrf::lapack_block + 4));
    std::vector<Scalar> memory(n * (cols + 1) + size);
    std::vector<int> pivots(n);
    //% if complex
    std::vector<Real> norms(Index{2} * n);
    //% endif
    // It would take a singular triangle as good enough for an rcond of 0.
    const Real rcond = std::max(job.rcond, std::numeric_limits<Real>::min());
    const Matrix<Scalar> r{memory.data(), n};
    const Matrix<Scalar> c = r.from(0, n);
    for (Index b = 0; b < job.count; ++b) {
        int rank = n;
        int info = 0;
        if (job.scalings[b].A.not_finite == 0 && !job.is_done(b)) {
            const Strided<Scalar> R = job.R[b];
            const Strided<Scalar> C = job.C[b];
            for_each_team_entry(alone, n, n,
                                [&](int i, int j) { r(i, j) = i <= j ? R(i, j) : Scalar{}; });
            for_each_team_entry(alone, n, job.nrhs, [&](int i, int j) { c(i, j) = C(i, j); });
            std::ranges::fill(pivots, 0);
            lapackf77_zgelsy(&n, &n, &sides, r.data, &n, c.data, &n, pivots.data(), &rcond, &rank,
                             &r(0, cols + 1), &size,
                             //% if complex
                             norms.data(),
                             //% endif
                             &info);
            for_each_team_entry(alone, n, job.nrhs, [&](int i, int j) { C(i, j) = c(i, j); });
        }
        job.report(b, rank, job.scalings[b]);
    }
}

}  // namespace
}  // namespace tephra::z::gels
