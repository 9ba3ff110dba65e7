// The cpu back end's own LU, Cholesky and solves, in vector instructions. See docs/cpu.md.
//
// Small matrices go one to each lane of a vector. A larger one has a thread to itself, and goes
// by strips that are a vector wide. Neither calls BLAS, which may not be safe on our threads.

//% output interface
#include "runtime/queue.hpp"
#include "templates/device/lu/into_args.hpp"

//% include "cpu/parameters.hpp"

namespace tephra::z::host_batches {

// Each takes a batch that is not empty. It returns false, and does nothing, if the tables leave
// that batch to the caller's own steps.

/// Solves for the task's right-hand side too, if it has one.
bool factor_lu(const lu::GetrfArgs<Scalar>& task, const Queue& queue);
bool solve_lu(const Operand<Scalar>& LU, const Pivots& pivots, const Batch<Scalar>& B, Skip skip,
              const Queue& queue);

bool factor_cholesky(magma_uplo_t uplo, const Batch<Scalar>& A, int* info, const Queue& queue);
bool solve_cholesky(magma_uplo_t uplo, const Batch<Scalar>& factors, const Batch<Scalar>& B,
                    Skip skip, const Queue& queue);

// The fused forms, for operands in either layout. They have only the way named lanes, and need no
// info.

bool fuse_lu(const Operand<Scalar>& A, const lu::Fused<Scalar>& fused, int* info,
             const Queue& queue);
bool fuse_cholesky(magma_uplo_t uplo, const Operand<Scalar>& A, const Operand<Scalar>& factors,
                   int* info, const Queue& queue);

}  // namespace tephra::z::host_batches

//% output host
#include "generated/cpu.hpp"

#include "runtime/core/laid_out.hpp"

//% include "cpu/plan.hpp"
//% include "cpu/tasks.hpp"
//% set vector_code = "cpu/factorisations.hpp"
//% include "cpu/dispatch.hpp"
//% include "cpu/drivers.hpp"
