// The routines that go with the factorisations. The inverse and QR join the contract suite. BLAS's
// routines and the auxiliaries do not fit its one matrix and right-hand sides, so the first two
// parts check the same promises for routines of up to three operands.

//% include "companions/calls.hpp"
//% include "companions/promises.hpp"
//% include "companions/gemm.hpp"
//% include "companions/gemv.hpp"
//% if complex
//% include "companions/syrk.hpp"
//% endif
//% include "companions/trsm.hpp"
//% include "companions/moves.hpp"
//% include "companions/lapack.hpp"
//% include "companions/getri.hpp"
//% include "companions/geqrf.hpp"
