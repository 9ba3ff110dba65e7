#pragma once

#include "runtime/views.hpp"

namespace tephra {

/// Calls body(b), which must not throw, for each member of a batch, on OpenMP's threads.
template <class Body>
void for_each_member(int count, Body body) {
#pragma omp parallel for schedule(static) if (count > 1)
    for (Index b = 0; b < count; ++b) body(b);
}

}  // namespace tephra
