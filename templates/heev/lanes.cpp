// Eigenvalues in the cpu back end's vector code, with one matrix in each lane. See docs/cpu.md.

//% output interface
#include <array>

#include "generated/heev_kernels.hpp"
#include "runtime/queue.hpp"
#include "runtime/tuning.hpp"

namespace tephra::z::host_spectra {

/// By n. `steps` is LAPACK. The `batch` and `instructions` of host_batches hold too.
inline constexpr std::array<std::string_view, 2> heev_variants{"steps", "lanes"};
inline constinit tuning::Parameter heev_variant({"host_spectra", precision, "heev", heev_variants});

/// For a batch that is not empty. It returns false, and does nothing, if the tables leave that
/// batch to LAPACK.
bool solve(const HeevArgs& task, const Queue& queue);

}  // namespace tephra::z::host_spectra

//% output host
#include "generated/heev_lanes.hpp"

#include "generated/cpu.hpp"
#include "templates/device/convergence.hpp"

//% include "cpu/plan.hpp"
//% include "geqrf/lanes/alone_reflector.hpp"
//% set vector_code = "heev/lanes/task.hpp"
//% include "cpu/dispatch.hpp"

namespace tephra::z::host_spectra {

bool solve(const HeevArgs& task, const Queue& queue) {
    const int n = task.A.rows;
    return host_batches::dispatch(task, heev_variant, {n, n, task.A.count}, queue);
}

}  // namespace tephra::z::host_spectra
