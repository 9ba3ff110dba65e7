// The rows of the batched BLAS, the inverse and QR.

//% include "companions/problem.hpp"
//% include "companions/products.hpp"
//% include "companions/trsm.hpp"
//% include "companions/getri.hpp"
//% include "companions/geqrf.hpp"
