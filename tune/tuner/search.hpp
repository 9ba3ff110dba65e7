// Finds faster choices for one span. docs/tuner.md has the method.
#pragma once

#include <optional>

#include "tune/tuner/spans.hpp"
#include "tune/tuner/trials.hpp"

namespace tephra::tuner {

struct Outcome {
    double before;  ///< seconds, at the span's last size
    double after;
    Changes changes = {};
    std::vector<std::string> remarks = {};

    /// What is faster at the last size is not at the first, so each half should be tuned alone.
    bool has_crossover = false;
};

Outcome tune(const Span& span, const Options& options, const bench::Context& context,
             const Budget& budget);

/// Such as variant=shfl.
std::string describe(const Change& change);

}  // namespace tephra::tuner
