#include "tune/tuner/spans.hpp"

#include <algorithm>
#include <bit>
#include <utility>

#include "bench/jobs.hpp"

namespace tephra::tuner {
namespace {

using bench::Benchmark;
using bench::Members;

int size_of(const bench::Size& problem, const Benchmark& benchmark) {
    if (benchmark.banded) return problem.band.kl + problem.band.ku + 1;
    return std::max(problem.rows, problem.cols);
}

/// 1, 2, the multiples of 4 to 32, and then four sizes to each doubling; two above 2048.
bool is_on_ladder(int size) {
    const int octave = static_cast<int>(std::bit_floor(static_cast<unsigned>(size)));
    return size <= 2 || size % std::max(4, octave / (size > 2048 ? 2 : 4)) == 0;
}

/// As far as the benchmark's rows go. One matrix that is much smaller than those is all latency.
std::set<int> usual_sizes(const Benchmark& benchmark) {
    std::set<int> sizes;
    for (const bench::Size& row : default_sizes(benchmark)) sizes.insert(size_of(row, benchmark));
    if (sizes.empty()) return sizes;
    const int first = benchmark.members == Members::one ? (*sizes.begin() / 2) + 1 : 1;
    for (int size = first; size < *sizes.rbegin(); ++size) sizes.insert(size);
    return sizes;
}

/// Each class that has one of the sizes, whole. The last class is timed at the largest of them.
void add_classes(std::deque<Span>& spans, const Benchmark& benchmark, const std::set<int>& sizes,
                 const std::set<int>& ends) {
    int first = 1;
    for (const int top : ends) {
        const auto within = sizes.lower_bound(first);
        if (within == sizes.end()) break;
        const int last = top <= bench::largest_in_a_batch ? top : *sizes.rbegin();
        if (*within <= top) spans.push_back({&benchmark, first, last, top});
        if (top > bench::largest_in_a_batch) break;
        first = top + 1;
    }
}

/// No span straddles the end of a row.
void add_spans(std::deque<Span>& spans, const Benchmark& benchmark, const Options& options) {
    std::set<int> ends;
    for (const tuning::Parameter* parameter : parameters_of(benchmark)) {
        for (const tuning::Rule& rule : parameter->rules(0)) ends.insert(rule.up_to);
    }
    if (ends.empty()) return;
    const std::set<int> sizes = options.sizes.empty() ? usual_sizes(benchmark) : options.sizes;
    if (benchmark.members == Members::varied) return add_classes(spans, benchmark, sizes, ends);

    int first = 0;
    for (const int size : sizes) {
        if (size > benchmark.largest_order) break;
        if (first == 0) first = size;
        const bool is_last = !sizes.contains(size + 1) || size == benchmark.largest_order;
        if (is_on_ladder(size) || is_last || ends.contains(size))
            spans.push_back({&benchmark, std::exchange(first, 0), size});
    }
}

}  // namespace

std::vector<tuning::Parameter*> parameters_of(const Benchmark& benchmark) {
    const auto is_adopted = [&](const tuning::Parameter* parameter) {
        return std::ranges::count(benchmark.parameters, parameter) > 0 &&
               std::ranges::count(bench::registry(), parameter->declaration().routine,
                                  &Benchmark::routine) == 0;
    };
    std::vector<tuning::Parameter*> own;
    for (tuning::Parameter* parameter : tuning::all_parameters()) {
        const tuning::Declaration& declared = parameter->declaration();
        if (declared.precision == benchmark.precision && !declared.any_number &&
            (declared.routine == benchmark.routine || is_adopted(parameter)))
            own.push_back(parameter);
    }
    return own;
}

std::deque<Span> plan(const Options& options) {
    std::deque<Span> spans;
    for (const Benchmark* benchmark : chosen_benchmarks(options.problems))
        add_spans(spans, *benchmark, options);
    std::ranges::sort(spans, {}, [](const Span& span) {
        return std::tie(span.first, span.benchmark->routine, span.benchmark->precision);
    });
    for (const Span& span : spans) problem_of(*span.benchmark, span.last, options);  // may throw
    return spans;
}

bench::Size problem_of(const Benchmark& benchmark, int size, const Options& options) {
    bench::Size problem{benchmark.banded ? std::max(256, 4 * size) : size};
    if (benchmark.banded) problem.band = {size / 2, (size - 1) / 2};
    if (benchmark.members == Members::varied) problem.mix = bench::Mix::uniform;
    return adjusted(problem, benchmark, options.problems);
}

std::vector<bench::Size> bystanders_of(const Span& span) {
    const Benchmark& benchmark = *span.benchmark;
    std::vector<bench::Size> rows;
    for (const bench::Size& row : default_sizes(benchmark)) {
        const int size = size_of(row, benchmark);
        if (size >= span.first && size <= span.last) rows.push_back(adjusted(row, benchmark, {}));
    }
    if (benchmark.hermitian || benchmark.transposes) {
        Options other_way;
        other_way.problems.upper = other_way.problems.transposed = true;
        rows.push_back(problem_of(benchmark, span.last, other_way));
    }
    return rows;
}

}  // namespace tephra::tuner
