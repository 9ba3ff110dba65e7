// Cholesky and its solves, singly and in batches.

//% unit "potrf/mgpu.cpp"
//% unit "potrf/half.cpp"
//% unit "potrf/split.cpp"
//% unit "potrf/mixed.cpp"

#include "magma_lapack.h"
#include "runtime/core/entrywise.hpp"

//% include "potrf/choices.hpp"
//% include "potrf/fused.hpp"
//% include "potrf/routines.hpp"
//% include "potrf/answers.hpp"
//% include "potrf/geometries.hpp"
//% include "potrf/calls.hpp"
//% include "contract/mixed_batch.hpp"
//% include "potrf/batches.hpp"
//% include "contract/host_ways.hpp"
//% include "potrf/host.hpp"
