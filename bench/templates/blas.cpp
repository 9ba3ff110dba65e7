// The rows of the batched BLAS.

//% include "common/batch_problem.hpp"

namespace tephra::z::timed {
namespace {

const Scalar alpha = make_scalar<Scalar>(0.75, 0.5);
const Scalar beta = make_scalar<Scalar>(-1.5, 0.25);

int as_the_order(int order) {
    return order;
}

}  // namespace
}  // namespace tephra::z::timed

//% include "blas/products.hpp"
//% include "blas/trsm.hpp"
//% include "blas/trmm.hpp"
