// Least squares: gels for full rank, and gelsy for any.
//
// Both factor a tall matrix F = Q R, which is A or its transpose. If the system is F x = b, then
// R x = Q^H b. If it is F^T x = b, the shortest x is conj(Q) z, where R^T z = b. gelsy differs only
// in how it solves with R: see device/qr/minimum_norm.hpp.

//% output interface "kernels"
#include "generated/geqrf_kernels.hpp"
#include "runtime/core/given_pivots.hpp"
#include "templates/device/qr/magnitudes.hpp"
#include "templates/device/qr/minimum_norm.hpp"

//% include "geqrf/gels/args.hpp"
//% include "geqrf/gels/steps.hpp"

namespace tephra::z::geqrf::kernels {

/// For a tall system that is not conjugated. Returns whether shared memory holds F and B.
bool solve_on_chip(const GelsArgs& task, int entries_each, const Queue& queue);

void solve_triangles(const gels::SolveTriangle& job, int entries_each, const Queue& queue);

}  // namespace tephra::z::geqrf::kernels

//% output interface
#include "generated/geqrf.hpp"
#include "generated/geqrf_gels_kernels.hpp"

namespace tephra::z::gels {

/// By min(m, n), for gelsy too. fused gives way to steps if it cannot take the system. On a CPU it
/// is the lanes of host_qr.
enum class Variant { fused, steps };
inline constexpr std::array<std::string_view, 2> variants{"fused", "steps"};
inline constinit tuning::Parameter variant({"gels_batched", precision, "variant", variants});

/// By max(m, n): the entries of A and B that each of fused's threads should have.
inline constinit tuning::Parameter entries({"gels_batched", precision, "entries",
                                            geqrf::entry_counts});

/// By min(m, n): how gelsy's steps invert a triangle to bound its condition.
inline constexpr std::array<std::string_view, 2> inverses{"trsm", "columns"};
inline constinit tuning::Parameter inverse({"gels_batched", precision, "inverse", inverses});

}  // namespace tephra::z::gels

//% output kernels "fused"
#include "generated/geqrf_gels_kernels.hpp"

//% include "geqrf/gels/fused.cuh"

//% output kernels "steps"
#include "generated/geqrf_gels_kernels.hpp"
#include "runtime/core/striped.hpp"
#include "runtime/device/entrywise.hpp"

//% include "geqrf/teams.cuh"

namespace tephra::z::geqrf::kernels {

void solve_triangles(const gels::SolveTriangle& job, int entries_each, const Queue& queue) {
    run_by_columns(job, job.n, Index{job.n} + job.nrhs, entries_each, queue);
}

}  // namespace tephra::z::geqrf::kernels

//% set scaling = ["Survey", "ScaleMatrices", "LoadSides", "StoreSolutions"]
//% set proving = ["MeasureColumns", "ProveFullRank", "TakeProven"]
//% for action in scaling + proving + ["FindZero"]
TEPHRA_ENTRYWISE(tephra::StripedEntries<tephra::z::gels::$action$>);
//% endfor

//% output host
#include "generated/geqrf_gels.hpp"

//% include "geqrf/gels/host.hpp"
//% include "geqrf/gels/drivers.hpp"
//% include "geqrf/gels/calls.hpp"
