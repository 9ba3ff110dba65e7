// Singular values in the cpu back end's vector code, with one matrix in each lane. See docs/cpu.md.

//% output interface
#include <array>

#include "generated/gesvd_kernels.hpp"
#include "runtime/queue.hpp"
#include "runtime/tuning.hpp"

namespace tephra::z::host_spectra {

/// By the order of the least square that has as many entries as A. `steps` is LAPACK. The `batch`
/// and `instructions` of host_batches hold too.
inline constexpr std::array<std::string_view, 2> gesvd_variants{"steps", "lanes"};
inline constinit tuning::Parameter gesvd_variant({"host_spectra", precision, "gesvd",
                                                  gesvd_variants});

/// For a batch that is not empty. It returns false, and does nothing, if the tables leave that
/// batch to LAPACK.
bool decompose(const GesvdArgs& task, const Queue& queue);

}  // namespace tephra::z::host_spectra

//% output host
#include "generated/gesvd_lanes.hpp"

#include "generated/cpu.hpp"
#include "templates/device/convergence.hpp"

//% include "cpu/plan.hpp"
//% include "geqrf/lanes/alone_reflector.hpp"
//% set vector_code = "gesvd/lanes/task.hpp"
//% include "cpu/dispatch.hpp"

namespace tephra::z::host_spectra {

bool decompose(const GesvdArgs& task, const Queue& queue) {
    const auto order = static_cast<int>(std::ceil(std::sqrt(1.0 * task.rows * task.cols)));
    return host_batches::dispatch(task, gesvd_variant, {order, task.rows, task.count}, queue);
}

}  // namespace tephra::z::host_spectra
