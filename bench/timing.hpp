#pragma once

#include <functional>

#include "magma_v2.h"

namespace tephra::bench {

/// The median wall time of `run` and a device synchronise, after one warm-up. `before` precedes
/// each run, untimed.
double median_seconds(
    const std::function<void()>& run, int repeats, const std::function<void()>& before = [] {});

/// Of a large copy within the device, counting what is read and what is written.
double bytes_per_second(magma_queue_t queue);

}  // namespace tephra::bench
