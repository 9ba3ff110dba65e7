// BLAS's routines.

//% include "blas/checks.hpp"
//% include "blas/gemm.hpp"
//% include "blas/gemv.hpp"
//% if complex
//% include "blas/syrk.hpp"
//% endif
//% include "blas/trsm.hpp"
//% include "blas/trmm.hpp"
