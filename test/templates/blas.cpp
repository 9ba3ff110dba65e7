// BLAS's routines, and util's that set and move entries. They have up to three operands, so the
// first two parts check the contract's promises in those terms.

//% include "blas/calls.hpp"
//% include "blas/promises.hpp"
//% include "blas/gemm.hpp"
//% include "blas/gemv.hpp"
//% if complex
//% include "blas/syrk.hpp"
//% endif
//% include "blas/trsm.hpp"
//% include "blas/moves.hpp"
