// Allocation, copies and pointer arrays for the scalar types.

#include "runtime/scalar.hpp"

//% set prefix = "z"
//% set type = "Scalar"
//% include "memory/allocation.hpp"
//% include "memory/copies.hpp"
//% include "memory/cyclic.hpp"
//% include "memory/pointers.hpp"
