#pragma once

#include <cstdint>

#include "magma_auxiliary.h"

namespace tephra {

/// Calls one of the magma_malloc functions for n elements.
template <class T>
int allocate_elements(magma_int_t (*allocate)(void**, size_t), T** ptr, size_t n) {
    // A product that wrapped around would succeed with too little.
    constexpr size_t impossible = PTRDIFF_MAX;
    const size_t bytes = n > impossible / sizeof(T) ? impossible : n * sizeof(T);
    if (ptr == nullptr) return allocate(nullptr, bytes);
    void* memory = nullptr;
    const int code = allocate(&memory, bytes);
    *ptr = static_cast<T*>(memory);
    return code;
}

}  // namespace tephra
