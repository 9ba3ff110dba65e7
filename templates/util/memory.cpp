// Allocation, copies and pointer arrays for the scalar types.

#include "runtime/scalar.hpp"

//% set prefix = "z"
//% set type = "Scalar"
//% include "util/memory/allocation.hpp"
//% include "util/memory/copies.hpp"
//% include "util/memory/cyclic.hpp"
//% include "util/memory/pointers.hpp"
