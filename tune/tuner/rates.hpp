// The rates behind magma_get_gemex_rankk_time. They are measured, not chosen.
#pragma once

#include <functional>

#include "tune/tuner/trials.hpp"

namespace tephra::tuner {

constexpr const char* rates_routine = "gemex_rankk";

/// Calls found(rows) for each kind of product that the device has.
void measure_rates(magma_queue_t queue, const Budget& budget,
                   const std::function<void(const Changes&)>& found);

}  // namespace tephra::tuner
