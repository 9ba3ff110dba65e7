// Tephra for C++17 and later: a thin layer over the C API.
#pragma once

#include "magma_v2.h"
#include "tephra-blas.hpp"
#include "tephra-checked.hpp"  // routines for batches that wait, and throw for a member that fails
#include "tephra-resources.hpp"  // Queue, Buffer
#include "tephra-spectral.hpp"   // eigenvalues and the SVD
#include "tephra-strided.hpp"    // Batch, and routines for batches that have no pointer arrays
#include "tephra_routines.hpp"   // each C routine, overloaded on its precision
