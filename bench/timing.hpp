#pragma once

#include <functional>
#include <vector>

#include "magma_v2.h"

namespace tephra::bench {

/// The wall time of `run` and a device synchronise. `before` precedes it, untimed.
double seconds_of(const std::function<void()>& run, const std::function<void()>& before);

double median(std::vector<double> values);

/// Of such times, after one warm-up.
double median_seconds(
    const std::function<void()>& run, int repeats, const std::function<void()>& before = [] {});

/// Of a large copy within the device, counting what is read and what is written.
double bytes_per_second(magma_queue_t queue);

}  // namespace tephra::bench
