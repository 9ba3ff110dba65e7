// Eigenvalues and eigenvectors of Hermitian matrices.

// In a CPU's vector code.
//% unit "heev/lanes.cpp"

// Divide and conquer, which the SVD uses too.
//% unit "heev/merges.cu"

//% output interface "kernels"
#include "runtime/core/strided_batch.hpp"
#include "runtime/device/launch.hpp"
#include "runtime/scalar.hpp"

namespace tephra::z {

/// A = Z diag(values) Z^H for each member of a batch. Z may be in A's place.
struct HeevArgs {
    Batch<Scalar> A;  ///< as it is stored
    magma_uplo_t uplo;
    bool conjugated;  ///< the stored triangle is that of A's conjugate, as when A lies by rows
    Batch<Real> values;
    StridedBatch<Scalar> Z;  ///< not given if no vectors are wanted
    int* info;

    [[nodiscard]] HeevArgs members(Range some) const {
        return {A.members(some),  uplo, conjugated, values.members(some), Z.members(some),
                info + some.begin};
    }
};

namespace heev {

/// So many steps of the reduction to tridiagonal form. The target's lower triangle gets what hetrd
/// would leave there, and then the matrix that is still to be reduced. On chip it may be the
/// source.
struct ReductionArgs {
    Batch<Scalar> source;
    Batch<Scalar> target{};
    Batch<Scalar> taus{};
    int steps = 0;
    magma_uplo_t uplo = MagmaLower;
    bool conjugated = false;
    Batch<Real>
        factors{};  ///< if given, each source is brought near to 1, and this gets the factor
};

namespace kernels {

/// Returns whether a thread's registers hold a matrix.
bool by_jacobi(const HeevArgs& task, const Queue& queue);

bool can_reduce_on_chip(int n, int entries_each, const Queue& queue);
void reduce_on_chip(const ReductionArgs& task, int entries_each, const Queue& queue);
void reduce_in_global_memory(const ReductionArgs& task, const Queue& queue);

}  // namespace kernels
}  // namespace heev
}  // namespace tephra::z

//% output interface
#include "generated/heev_kernels.hpp"
#include "runtime/queue.hpp"

//% include "heev/parameters.hpp"
//% include "heev/stages.hpp"

//% output kernels "jacobi"
#include "generated/heev_kernels.hpp"

//% include "heev/jacobi.cuh"

//% output kernels "reduction"
#include "generated/heev_kernels.hpp"

//% include "heev/reduction.cuh"

//% output host
#include "generated/heev.hpp"

//% include "heev/host.hpp"
//% include "heev/drivers.hpp"
//% include "heev/calls.hpp"
