#pragma once

#include "magma_v2.h"
#include "runtime/cpu/parallel.hpp"

namespace tephra::bench {

/// Calls body(b) for each member of a batch. The threads go to the loop, and none to LAPACK.
template <class Body>
void loop_over_lapack(int count, Body body) {
    const int threads = magma_get_lapack_numthreads();
    magma_set_lapack_numthreads(1);
    for_each_member(count, body);
    magma_set_lapack_numthreads(threads);
}

}  // namespace tephra::bench
