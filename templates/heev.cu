// Eigenvalues and eigenvectors of Hermitian matrices.

// In a CPU's vector code.
//% unit "heev/lanes.cpp"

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

namespace heev::kernels {

/// Returns whether a thread's registers hold a matrix.
bool by_jacobi(const HeevArgs& task, const Queue& queue);

}  // namespace heev::kernels
}  // namespace tephra::z

//% output interface "tridiagonal"
#include "generated/heev_kernels.hpp"

//% include "heev/tridiagonal.hpp"

//% output interface
#include "generated/heev_kernels.hpp"
#include "runtime/queue.hpp"

//% include "heev/parameters.hpp"

namespace tephra::z::heev {

/// For a batch that is not empty.
void solve(const HeevArgs& task, const Queue& queue);

}  // namespace tephra::z::heev

//% output kernels "jacobi"
#include "generated/heev_kernels.hpp"

//% include "heev/jacobi.cuh"

//% output kernels "reduction"
#include "generated/heev_tridiagonal.hpp"

//% include "heev/reduction.cuh"

//% output kernels "merges"
#include "generated/heev_tridiagonal.hpp"
#include "runtime/core/striped.hpp"
#include "runtime/device/entrywise.hpp"

//% include "heev/leaves.cuh"
//% include "heev/products.cuh"

TEPHRA_ENTRYWISE(tephra::StripedEntries<tephra::z::heev::MergeStep>);

//% output host
#include "generated/heev.hpp"

//% include "heev/host.hpp"
//% include "heev/drivers.hpp"
//% include "heev/calls.hpp"
