// QR and least squares in the cpu back end's vector code, with one matrix in each lane. See
// docs/cpu.md.
//
// A lane that needs more than the common case is copied out to the scalar code of device/qr. The
// others then meet the same arithmetic as ever, so no member's bits depend on its neighbours.

//% output interface
#include <array>

#include "generated/geqrf_gels_kernels.hpp"
#include "generated/geqrf_geqp3_kernels.hpp"
#include "generated/geqrf_unmqr_kernels.hpp"
#include "runtime/queue.hpp"
#include "runtime/tuning.hpp"

namespace tephra::z::host_qr {

/// By the order of the least square that has as many entries as A, or as unmqr's vectors, or as A
/// and B in gels and gelsy. The caches set the limit, and so a narrow matrix may be tall. The
/// `batch` and `instructions` of host_batches hold too.
inline constexpr std::array<std::string_view, 2> variants{"steps", "lanes"};
//% for routine in ["geqrf", "unmqr", "geqp3", "gels"]
inline constinit tuning::Parameter $routine$_variant({"host_qr", precision, "$routine$", variants});
//% endfor

// Each takes a batch that is not empty. It returns false, and does nothing, if the tables leave
// that batch to the caller's own steps.

bool factor(const GeqrfArgs& task, const Queue& queue);
bool factor_with_pivots(const geqrf::Pivoting& job, const Queue& queue);

/// For a Q that has steps.
bool apply(const UnmqrArgs& task, const Queue& queue);

/// For a tall system that is not conjugated.
bool solve(const GelsArgs& task, const Queue& queue);

}  // namespace tephra::z::host_qr

//% output host
#include "generated/geqrf_lanes.hpp"

#include <climits>

#include "generated/cpu.hpp"
#include "templates/device/qr/one_thread_team.hpp"

//% include "cpu/plan.hpp"
//% include "geqrf/lanes/alone.hpp"
//% include "geqrf/lanes/alone_reflector.hpp"
//% set vector_code = "geqrf/lanes/tasks.hpp"
//% include "cpu/dispatch.hpp"

namespace tephra::z::host_qr {
namespace {

using host_batches::dispatch;

/// For rows x cols entries in each lane.
host_batches::Sizes sizes_of(int rows, Index cols, int nrhs, int count) {
    const auto fitted = [](auto size) {
        return static_cast<int>(std::min<decltype(size)>(size, INT_MAX));
    };
    const double order = std::ceil(std::sqrt(static_cast<double>(rows * cols)));
    return {fitted(order), std::max({rows, fitted(cols), nrhs}), count};
}

}  // namespace

bool factor(const GeqrfArgs& task, const Queue& queue) {
    const Batch<Scalar>& A = task.A;
    return dispatch(task, geqrf_variant, sizes_of(A.rows, A.cols, 0, A.count), queue);
}

bool factor_with_pivots(const geqrf::Pivoting& job, const Queue& queue) {
    const Batch<Scalar>& A = job.A;
    return dispatch(job, geqp3_variant, sizes_of(A.rows, A.cols, 0, A.count), queue);
}

bool apply(const UnmqrArgs& task, const Queue& queue) {
    const Reflections& Q = task.Q;
    return dispatch(task, unmqr_variant, sizes_of(Q.rows, Q.steps(), task.cols, Q.count()), queue);
}

bool solve(const GelsArgs& task, const Queue& queue) {
    const Index cols = Index{task.cols} + task.nrhs;
    return dispatch(task, gels_variant, sizes_of(task.rows, cols, 0, task.count), queue);
}

}  // namespace tephra::z::host_qr
