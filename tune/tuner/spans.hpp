// The tuner's work. It never speaks for one size where it was asked about many: it takes a span of
// neighbouring sizes at a time.
#pragma once

#include <deque>
#include <vector>

#include "bench/benchmark.hpp"
#include "tune/tuner/options.hpp"

namespace tephra::tuner {

/// Orders, or for a band kl + ku + 1.
struct Span {
    const bench::Benchmark* benchmark;
    int first;
    int last;
    int class_top = 0;  ///< for a batch of many sizes, whose span is a class
};

/// Those that this benchmark's problems tune. A routine may follow another's too, and leaves them.
std::vector<tuning::Parameter*> parameters_of(const bench::Benchmark& benchmark);

/// Small sizes first, since large problems are made of them.
std::deque<Span> plan(const Options& options);

/// The problem that stands for a size.
bench::Size problem_of(const bench::Benchmark& benchmark, int size, const Options& options);

/// Others that follow the span's rows: the benchmark's own, and the other triangle or transpose.
std::vector<bench::Size> bystanders_of(const Span& span);

}  // namespace tephra::tuner
