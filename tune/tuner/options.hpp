#pragma once

#include <optional>
#include <set>
#include <string>

#include "bench/options.hpp"

namespace tephra::tuner {

struct Options {
    bench::Options problems;  ///< the routines, the precisions, and all about a shape but its size
    std::set<int> sizes;      ///< empty for each routine's own
    double seconds = 600;
    double least_gain = 1.03;
    std::string output;
    bool list = false;

    /// Whether the user has particular problems in mind, so that the benchmark's have no say.
    [[nodiscard]] bool has_shape() const {
        return problems.batch > 0 || problems.nrhs > 0 || problems.depth > 0 || problems.upper ||
               problems.transposed;
    }
};

/// Nothing if the user asked for help, and got it. Throws if the command line is wrong.
std::optional<Options> parse_options(int argc, char** argv);

}  // namespace tephra::tuner
