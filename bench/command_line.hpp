// The part of the command line that the benchmark and the tuner share.
#pragma once

#include <getopt.h>

#include <functional>
#include <span>

#include "bench/options.hpp"

namespace tephra::bench {

/// A program's own options.
struct OwnOptions {
    const char* usage;
    const char* letters;  ///< as getopt takes them
    std::span<const option> table;
    std::function<void(int key, const char* value)> take;
};

/// Takes --precision, --batch, --nrhs, --depth, --upper and --transposed into `problems`. Returns
/// false if the user asked for help, and got it. Throws if the command line is wrong.
bool read_command_line(int argc, char** argv, const OwnOptions& own, Options& problems);

}  // namespace tephra::bench
