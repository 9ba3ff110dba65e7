// Cholesky and its solves, singly and in batches.

#include "magma_lapack.h"
#include "runtime/entrywise.hpp"

//% include "cholesky/choices.hpp"
//% include "cholesky/routines.hpp"
//% include "cholesky/answers.hpp"
//% include "cholesky/geometries.hpp"
//% include "cholesky/calls.hpp"
//% include "contract/mixed_batch.hpp"
//% include "cholesky/batches.hpp"
//% include "contract/host_ways.hpp"
//% include "cholesky/host.hpp"
