// A user's kernels on tephra.cuh, which load a matrix, call one routine and store.

//% precisions d

//% output interface "kernels"

#include "runtime/core/handles.hpp"
#include "runtime/scalar.hpp"

namespace tephra::z::timed {

enum class InKernelCall { getrf, gesv, potrf, geqrf, gels };

/// Members follow each other with no gap but that of ld.
struct InKernelTask {
    int n;
    int count;
    Scalar* A;
    int ld;
    Scalar* b;  ///< or geqrf's taus
    int* pivots;
    int* info;
};

constexpr int largest_in_kernel = 128;

void launch_in_kernel(InKernelCall call, const InKernelTask& task, const Queue& queue);

}  // namespace tephra::z::timed

//% output kernels "calls"
//% include "in_kernel/calls.cuh"

//% output host
//% include "common/batch_problem.hpp"
//% include "in_kernel/rows.hpp"
