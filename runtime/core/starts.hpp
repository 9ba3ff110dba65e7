#pragma once

#include "runtime/views.hpp"

namespace tephra {

/// Where a batch's members start: as an array of pointers says, or else evenly spaced.
template <class T>
struct Starts {
    T* const* pointers = nullptr;
    T* first = nullptr;
    int stride = 0;

    [[nodiscard]] TEPHRA_HOST_DEVICE bool given() const {
        return pointers != nullptr || first != nullptr;
    }

    /// Null if the batch is not given.
    TEPHRA_HOST_DEVICE T* operator[](Index b) const {
        if (pointers != nullptr) return pointers[b];
        return first != nullptr ? first + b * stride : nullptr;
    }
};

template <class T>
Starts<T> strided(T* first, int stride) {
    return {nullptr, first, stride};
}

}  // namespace tephra
