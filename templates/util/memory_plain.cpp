// What util/memory.cpp gives the scalar types, for integers and for elements of any size.

//% precisions none

//% for prefix, type in [("i", "magma_int_t"), ("index_", "magma_index_t")]
//% include "util/memory/allocation.hpp"
//% include "util/memory/copies.hpp"
//% endfor

//% with prefix = "i", type = "magma_int_t"
//% include "util/memory/pointers.hpp"
//% endwith

//% with prefix = "", type = "void"
//% include "util/memory/copies.hpp"
//% endwith
