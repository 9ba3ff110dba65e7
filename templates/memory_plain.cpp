// What memory.cpp gives the scalar types, for integers and for elements of any size.

//% precisions none

//% for prefix, type in [("i", "magma_int_t"), ("index_", "magma_index_t")]
//% include "memory/allocation.hpp"
//% include "memory/copies.hpp"
//% endfor

//% with prefix = "i", type = "magma_int_t"
//% include "memory/pointers.hpp"
//% endwith

//% with prefix = "", type = "void"
//% include "memory/copies.hpp"
//% endwith
