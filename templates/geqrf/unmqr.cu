// Products with Q, and Q itself, which is its product with an identity.
//
// Both sides and all transposes come down to a product from the left, with Q or its adjoint, which
// may be conjugated: C op(Q) is the transpose of op(Q)^T C^T.

//% output interface "kernels"
#include "generated/geqrf_kernels.hpp"

namespace tephra::z {

/// C = Q C, or Q^H C. C has Q's rows.
struct UnmqrArgs {
    Reflections Q;
    bool adjoint;
    StridedBatch<Scalar> C;
    int cols;

    /// C is not read, and stands for an identity's columns. It may be in V's place. Not with
    /// `adjoint`, nor with more steps than columns.
    bool from_identity = false;

    [[nodiscard]] UnmqrArgs members(Range some) const {
        return {Q.members(some), adjoint, C.members(some), cols, from_identity};
    }
};

namespace geqrf {

namespace kernels {

/// Up to largest_small_order rows. `blocks` should share a multiprocessor's shared memory.
void apply_small(const UnmqrArgs& task, int blocks, const Queue& queue);

/// Returns whether shared memory holds a slab.
bool apply_by_slabs(const UnmqrArgs& task, device::Occupancy wanted, const Queue& queue);

}  // namespace kernels
}  // namespace geqrf
}  // namespace tephra::z

//% output interface
#include "generated/geqrf.hpp"
#include "generated/geqrf_unmqr_kernels.hpp"

namespace tephra::z::unmqr {

/// By Q's order. A way that cannot take it gives way to slabs, and that to blocked. Their other
/// parameters are geqrf's. On a CPU, smallsq is loops on OpenMP's threads, and the others are
/// LAPACK.
enum class Variant { slabs, smallsq, blocked };
inline constexpr std::array<std::string_view, 3> variants{"slabs", "smallsq", "blocked"};
inline constinit tuning::Parameter variant({"unmqr_batched", precision, "variant", variants});

/// By the same: the most columns of C for which blocked gives way to slabs.
inline constexpr std::array<std::string_view, 4> narrow_counts{"0", "8", "32", "128"};
inline constinit tuning::Parameter narrow({"unmqr_batched", precision, "narrow", narrow_counts});

/// For a C that is not empty.
void apply(const UnmqrArgs& task, const Queue& queue);

}  // namespace tephra::z::unmqr

//% output kernels "slabs"
#include "generated/geqrf_unmqr_kernels.hpp"

//% include "geqrf/unmqr/slabs.cuh"

//% output kernels "small"
#include "generated/geqrf_unmqr_kernels.hpp"

//% include "geqrf/unmqr/small.cuh"

//% output host
#include "generated/geqrf_unmqr.hpp"

//% include "geqrf/unmqr/host.hpp"
//% include "geqrf/unmqr/drivers.hpp"
//% include "geqrf/unmqr/calls.hpp"
