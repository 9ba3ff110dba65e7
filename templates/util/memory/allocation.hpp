// Typed allocation. The includer sets `prefix` and `type`.

#include "runtime/api/memory.hpp"

namespace tephra::z {

//% for suffix in ["", "_pinned", "_cpu"]
/// magma_malloc$suffix$ for n elements.
extern "C" magma_int_t magma_$prefix$malloc$suffix$($type$** ptr, size_t n) {
    return allocate_elements(magma_malloc$suffix$, ptr, n);
}

//% endfor
}  // namespace tephra::z
