// The singular value decomposition.

// Pseudo-inverses and ranks.
//% unit "gesvd/pinv.cu"
// In a CPU's vector code.
//% unit "gesvd/lanes.cpp"

//% output interface "kernels"
#include "runtime/core/strided_batch.hpp"
#include "runtime/device/launch.hpp"
#include "runtime/scalar.hpp"

namespace tephra::z {

/// A = U diag(values) V^H for each member of a batch. A has no more columns than rows: the entry
/// points transpose a wide one. U may be in A's place.
struct GesvdArgs {
    StridedBatch<Scalar> A;
    int rows;
    int cols;
    int count;
    bool conjugates_a;  ///< what is stored is the conjugate of A
    Batch<Real> values;
    StridedBatch<Scalar> U;  ///< either set of vectors is not given if it is not wanted
    int u_cols;              ///< `cols`, or `rows` for the whole basis
    StridedBatch<Scalar> V;
    bool conjugates_v;  ///< what is to be stored is the conjugate of V
    int* info;

    [[nodiscard]] GesvdArgs members(Range some) const {
        GesvdArgs part = *this;
        part.A = A.members(some);
        part.count = some.size();
        part.values = values.members(some);
        part.U = U.members(some);
        part.V = V.members(some);
        part.info += some.begin;
        return part;
    }
};

namespace gesvd {

/// So many steps of the reduction to bidiagonal form, in place. The taus of the reflections from
/// the left go to one column, and those from the right to the next.
struct ReductionArgs {
    Batch<Scalar> A;
    Batch<Scalar> taus{};
    int steps = 0;
};

namespace kernels {

/// Returns whether a thread's registers hold a matrix.
bool by_jacobi(const GesvdArgs& task, const Queue& queue);

/// Copies A, brought near to 1. Each member's first value gets the factor.
void normalise(const GesvdArgs& task, const Batch<Scalar>& target, const Queue& queue);

bool can_reduce_on_chip(int m, int n, int entries_each, const Queue& queue);
void reduce_on_chip(const ReductionArgs& task, int entries_each, const Queue& queue);
void reduce_in_global_memory(const ReductionArgs& task, const Queue& queue);

}  // namespace kernels
}  // namespace gesvd
}  // namespace tephra::z

//% output interface
#include "generated/gesvd_kernels.hpp"
#include "runtime/queue.hpp"

//% include "gesvd/parameters.hpp"

namespace tephra::z::gesvd {

/// A = U diag(values) VH, for a batch that is not empty. U and VH need not be given.
void decompose_into(const Operand<Scalar>& A, const Batch<Real>& values, const Operand<Scalar>& U,
                    const Operand<Scalar>& VH, int* info, const Queue& queue);

}  // namespace tephra::z::gesvd

//% output kernels "jacobi"
#include "generated/gesvd_kernels.hpp"

//% include "gesvd/jacobi.cuh"

//% output kernels "reduction"
#include "generated/gesvd_kernels.hpp"

//% include "gesvd/reduction.cuh"

//% output host
#include "generated/gesvd.hpp"

//% include "gesvd/host.hpp"
//% include "gesvd/drivers.hpp"
//% include "gesvd/calls.hpp"
