// A matrix whose entries a function gives. It stands in for a SharedTile that is only read, so
// that one routine serves transposes, reversals, conjugates and packed triangles too.
#pragma once

#include "runtime/core/attributes.hpp"

namespace tephra::device {

template <class Function>
class Computed {
public:
    /// entry(i, j) is called only when that entry is used. It must outlive this.
    TEPHRA_HOST_DEVICE explicit Computed(const Function& entry, int top = 0, int left = 0)
        : entry_(&entry), top_(top), left_(left) {}

    TEPHRA_HOST_DEVICE auto operator()(int i, int j) const {
        return (*entry_)(top_ + i, left_ + j);
    }
    TEPHRA_HOST_DEVICE auto operator[](int j) const { return (*this)(0, j); }

    [[nodiscard]] TEPHRA_HOST_DEVICE Computed from(int i, int j) const {
        return Computed(*entry_, top_ + i, left_ + j);
    }

    template <int Length = 0>
    [[nodiscard]] TEPHRA_HOST_DEVICE Computed run(int i, int j) const {
        return from(i, j);
    }

private:
    const Function* entry_;
    int top_;
    int left_;
};

}  // namespace tephra::device
