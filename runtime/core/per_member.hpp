#pragma once

#include "runtime/views.hpp"

namespace tephra {

/// An argument that a call gives for each member of its batch, or once for all.
template <class T>
struct PerMember {
    const T* each = nullptr;
    T common{};

    TEPHRA_HOST_DEVICE T operator[](Index b) const { return each != nullptr ? each[b] : common; }
};

}  // namespace tephra
