// The operations of tephra.linalg, in terms of the library's C routines.

#include "bindings/python/native/list_operands.hpp"
#include "bindings/python/native/spectral_actions.hpp"
#include "magma_v2.h"
#include "runtime/core/arrays.hpp"

namespace tephra::z::linalg {
using namespace python;
using View = Matrices<Scalar>;
}  // namespace tephra::z::linalg

//% include "linalg/spectral.hpp"
//% include "linalg/batches.hpp"
//% include "linalg/lists.hpp"

namespace tephra::z::linalg {

void enqueue(const Request& request, Queue& queue) {
    if (request.listed > 0) return ListCall(request, queue).enqueue();
    BatchCall(request, queue).enqueue();
}

}  // namespace tephra::z::linalg
