#pragma once

#include "runtime/core/scratch.hpp"
#include "runtime/device/launch.hpp"

namespace tephra::device {

/// Scratch memory that starts as zeros, for the counters and channels of one launch.
template <class T>
class ZeroedScratch : public Scratch<T> {
public:
    ZeroedScratch(std::size_t count, const Queue& queue) : Scratch<T>(count, queue) {
        fill_with_zeros(this->data(), count * sizeof(T), queue);
    }
};

}  // namespace tephra::device
