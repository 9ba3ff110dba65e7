// LU for operands in either layout, with results in a place of their own; and the fused forms,
// which go from a matrix to its solution, inverse or determinant.
//
// While a block can hold a panel, the kernels read and write each operand as it lies, and do the
// arithmetic of those that the plain call would take. For the rest, see moves::ByColumns.

//% output interface "kernels"
#include "generated/getrf_kernels.hpp"
#include "templates/device/lu/into_args.hpp"

namespace tephra::z::getrf {

using IntoArgs = lu::IntoArgs<Scalar>;
using Fused = lu::Fused<Scalar>;

namespace kernels {

// Each returns whether it can take the shape. The first two do not solve afterwards.

bool bordered_into(const IntoArgs& task, const Fused& fused, const Queue& queue);

/// A fused form needs the whole matrix in shared memory, however few blocks then fit.
bool left_looking_into(const IntoArgs& task, const Fused& fused, device::Occupancy wanted,
                       const Queue& queue);

bool solve_afterwards(const IntoArgs& task, const Fused& fused, int warps, const Queue& queue);

/// apply_panel for the first `depth` columns of the task.
void apply_panel_into(const IntoArgs& task, int depth, const Queue& queue);

}  // namespace kernels
}  // namespace tephra::z::getrf

//% output interface
#include "generated/getrf.hpp"
#include "generated/getrf_into_kernels.hpp"

namespace tephra::z::getrf {

/// By max(n, nrhs): whether a fused form keeps the factors on chip if they fit, or in scratch
/// memory.
enum class FusedVariant { on_chip, scratch };
inline constexpr std::array<std::string_view, 2> fused_variants{"on_chip", "scratch"};
inline constinit tuning::Parameter fused_variant({"gesv_fused", precision, "variant",
                                                  fused_variants});

/// The same for an inverse, and for several right-hand sides. Their solves gain less from it, since
/// the factors leave room for few blocks.
inline constinit tuning::Parameter inverse_variant({"getri_fused", precision, "variant",
                                                    fused_variants});

}  // namespace tephra::z::getrf

//% output kernels "bordered"
#include "generated/getrf_into_kernels.hpp"

//% include "getrf/into/bordered.cuh"

//% output kernels "left_looking"
#include "generated/getrf_into_kernels.hpp"

//% include "getrf/into/left_looking.cuh"

//% output kernels "apply"
#include "generated/getrf_into_kernels.hpp"

//% include "getrf/into/apply.cuh"

//% output kernels "afterwards"
#include "generated/getrf_into_kernels.hpp"

//% include "getrf/into/afterwards.cuh"

//% output host
#include "generated/getrf_into.hpp"
#include "runtime/batched.hpp"

//% include "getrf/into/drivers.hpp"
//% include "getrf/into/calls.hpp"
