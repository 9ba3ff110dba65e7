// Cholesky of one matrix, and its solves.

#include "magma_lapack.h"
#include "runtime/entrywise.hpp"

//% include "cholesky/choices.hpp"
//% include "cholesky/routines.hpp"
//% include "cholesky/answers.hpp"
//% include "cholesky/geometries.hpp"
//% include "cholesky/calls.hpp"
