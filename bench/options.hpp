#pragma once

#include <optional>
#include <set>
#include <string>
#include <vector>

#include "bench/benchmark.hpp"

namespace tephra::bench {

/// Its square is still an int, as strides must be.
constexpr int largest_in_a_batch = 46'340;

/// An empty filter lets everything through.
struct Options {
    std::set<std::string> routines;
    std::set<std::string> precisions;
    std::vector<Size> sizes;
    std::vector<test::Bandwidths> bands;
    int batch = 0;
    int nrhs = 0;
    int depth = 0;
    std::optional<Mix> mix;
    bool odd_ld = false;
    bool upper = false;
    bool strided = false;
    bool row_major = false;
    bool transposed = false;
    int repeats = 7;
    bool grid = false;
    bool loop = false;
    bool variants = false;
    bool alone = false;
    std::string magma;
    std::string csv;
};

/// Nothing if the user asked for help, and got it. Throws if the command line is wrong.
std::optional<Options> parse_options(int argc, char** argv);

}  // namespace tephra::bench
