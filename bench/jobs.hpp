// From the options to the problems that they ask for. The tuner uses these too.
#pragma once

#include "bench/benchmark.hpp"
#include "bench/options.hpp"

namespace tephra::bench {

struct Job {
    const Benchmark* benchmark;
    Size size;
};

/// By routine, and then by precision.
std::vector<const Benchmark*> chosen_benchmarks(const Options& options);

/// A routine's own sizes, without the single matrices that would keep a CPU for minutes.
std::vector<Size> default_sizes(const Benchmark& benchmark);

/// With the options applied, and all that was left open filled in.
Size adjusted(Size size, const Benchmark& benchmark, const Options& options);

/// Such as 64x32768, 512x32x8192, skewed512x5000, 512/10/7x100, 64x32768 nrhs=16 ld=65 or 8x1
/// k=100C.
std::string describe(const Job& job);

std::vector<Job> plan(const Options& options);

}  // namespace tephra::bench
