// The benchmark. docs/performance.md describes its method.

#include <algorithm>
#include <cstdio>
#include <map>
#include <thread>

#include "bench/benchmark.hpp"
#include "bench/options.hpp"
#include "bench/report.hpp"
#include "bench/timing.hpp"

namespace tephra::bench {
namespace {

struct Job {
    const Benchmark* benchmark;
    Size size;
};

/// On a GPU, 2^27 entries: 1 GiB in double precision.
int full_batch(Size size, const Benchmark& benchmark) {
    const int cols = std::max({benchmark.banded ? size.ld : size.cols, size.nrhs, size.depth});
    const auto within = [&](int entries) { return entries / size.rows / cols; };
    if (test::backend_is("cuda")) return std::clamp(within(1 << 27), 256, benchmark.largest_batch);
    return std::max(within(1 << 21), 2);
}

/// Sets what only some routines have: right-hand sides, a depth and a transpose.
void set_operands(Size& size, const Benchmark& benchmark, const Options& options) {
    if (benchmark.usual_nrhs != nullptr) size.nrhs = benchmark.usual_nrhs(size.rows);
    if (options.nrhs > 0) size.nrhs = options.nrhs;
    const bool updates = benchmark.usual_depth != nullptr;
    if (updates && options.depth > 0) size.depth = options.depth;
    if (updates && size.depth == 0) size.depth = benchmark.usual_depth(size.rows);
    if (options.transposed && (updates || benchmark.transposes)) size.transposed = true;
}

Size adjusted(Size size, const Benchmark& benchmark, const Options& options) {
    const Members members = benchmark.members;
    if (members != Members::one && std::max(size.rows, size.cols) > largest_in_a_batch)
        throw std::invalid_argument("in a batch, --size goes up to " +
                                    std::to_string(largest_in_a_batch));
    set_operands(size, benchmark, options);
    if (benchmark.banded) size.ld = size.band.height();
    if (Index{size.ld | 1} * size.cols > INT_MAX && benchmark.banded)
        throw std::invalid_argument("a band matrix may have up to 2^31 entries");
    if (options.batch > 0) size.batch = options.batch;
    if (members == Members::one) size.batch = 1;
    if (size.batch == 0) size.batch = full_batch(size, benchmark);
    if (members == Members::varied) size.mix = options.mix.value_or(size.mix);
    if (options.odd_ld) size.ld |= 1;
    if (options.upper) size.uplo = MagmaUpper;
    return size;
}

/// Such as 64x32768, 512x32x8192, skewed512x5000, 512/10/7x100, 64x32768 nrhs=16 ld=65 or 8x1
/// k=100C.
std::string describe(const Job& job) {
    const Size size = job.size;
    std::string text(size.mix != Mix::equal ? mix_names[static_cast<int>(size.mix)] : "");
    const bool banded = job.benchmark->banded;
    text += std::to_string(size.rows);
    if (banded) text += '/' + std::to_string(size.band.kl) + '/' + std::to_string(size.band.ku);
    text += 'x';
    if (size.cols != size.rows) text += std::to_string(size.cols) + "x";
    text += std::to_string(size.batch);
    if (job.benchmark->solves && size.nrhs != 1) text += " nrhs=" + std::to_string(size.nrhs);
    if (size.depth > 0) text += " k=" + std::to_string(size.depth) + (size.transposed ? "C" : "N");
    if (size.ld != (banded ? size.band.height() : size.rows))
        text += " ld=" + std::to_string(size.ld);
    if (job.benchmark->hermitian && size.uplo == MagmaUpper) text += " upper";
    if (job.benchmark->transposes && size.transposed) text += " transposed";
    return text;
}

/// A routine's own sizes, without the single matrices that would keep a CPU for minutes.
std::vector<Size> default_sizes(const Benchmark& benchmark) {
    std::vector<Size> sizes = benchmark.sizes;
    if (!test::backend_is("cuda")) std::erase_if(sizes, [](Size size) { return size.rows > 4096; });
    return sizes;
}

/// Those of the sizes asked for that the routine takes, with each band asked for.
std::vector<Size> sizes_for(const Benchmark& benchmark, const Options& options) {
    std::vector<Size> sizes = options.sizes.empty() ? default_sizes(benchmark) : options.sizes;
    const bool square =
        benchmark.square || benchmark.solves || benchmark.hermitian || benchmark.banded;
    std::erase_if(sizes, [&](Size size) {
        return size.rows > benchmark.largest_order || (square && size.rows != size.cols);
    });
    if (!benchmark.banded || options.bands.empty()) return sizes;
    if (options.sizes.empty()) sizes = {{1024}};
    std::vector<Size> with_bands;
    for (const Size size : sizes) {
        for (const test::Bandwidths band : options.bands) with_bands.emplace_back(size).band = band;
    }
    return with_bands;
}

std::vector<Job> plan(const Options& options) {
    const auto passes = [](const std::set<std::string>& filter, const std::string& value) {
        return filter.empty() || filter.contains(value);
    };
    std::ranges::sort(registry(), {}, [](const Benchmark& benchmark) {
        return std::pair(benchmark.routine, std::string_view("sdcz").find(benchmark.precision));
    });
    std::vector<Job> jobs;
    for (const Benchmark& benchmark : registry()) {
        if (!passes(options.routines, benchmark.routine) ||
            !passes(options.precisions, {benchmark.precision}))
            continue;
        for (const Size size : sizes_for(benchmark, options))
            jobs.push_back({&benchmark, adjusted(size, benchmark, options)});
    }
    if (jobs.empty())
        throw std::invalid_argument(
            "nothing to time: only dense LU, QR, gemm and gemv take rectangles, small_reduce stops "
            "at order 32, "
            "mixed solvers have only some precisions, and a CPU by default takes no order "
            "above 4096");
    return jobs;
}

class Runner {
public:
    explicit Runner(const Options& options)
        : options_(options),
          context_{test::OwnedQueue(),
                   options.magma.empty() ? nullptr : std::make_unique<MagmaPeer>(options.magma)},
          report_(options.csv),
          bytes_per_second_(bytes_per_second(context_.queue)) {}

    bool run(const std::vector<Job>& jobs) {
        measure_gemm_rates(jobs);
        for (std::size_t done = 0; done < jobs.size(); ++done) {
            const auto& [benchmark, size] = jobs[done];
            const std::string shape = describe(jobs[done]);
            report_.progress(done, jobs.size(),
                             benchmark->precision + benchmark->routine + " " + shape);
            run(*benchmark, *benchmark->make(size, context_), shape);
        }
        return report_.all_correct();
    }

private:
    void run(const Benchmark& benchmark, Problem& problem, const std::string& shape) {
        const auto time = [&](const std::function<void()>& call) {
            const double seconds =
                median_seconds(call, options_.repeats, [&] { problem.restore(); });
            return Timing{seconds, problem.correct()};
        };
        const auto time_peer = [&](const std::function<void()>& call) {
            return call ? std::optional(time(call)) : std::nullopt;
        };

        const double floor = std::max(problem.bytes / bytes_per_second_,
                                      problem.flops / gemm_rates_.at(benchmark.precision));
        const Timing ours = time(problem.tephra);
        const std::string remark = problem.remark();
        Row row{benchmark.routine,
                benchmark.precision,
                shape + (remark.empty() ? "" : " " + remark),
                "",
                ours,
                time_peer(problem.vendor),
                time_peer(problem.magma),
                floor};
        report_.add(row);
        if (!options_.variants) return;
        for (tuning::Parameter* parameter : benchmark.parameters) {
            for (const std::string_view choice : parameter->declaration().choices) {
                const tuning::Force force(*parameter, choice);
                row.forced = std::string(parameter->declaration().name) + "=" + std::string(choice);
                row.tephra = time(problem.tephra);
                report_.add(row);
            }
        }
    }

    /// All before the first row: a GPU lowers its clock for a moment after a large gemm.
    void measure_gemm_rates(const std::vector<Job>& jobs) {
        for (const Job& job : jobs) {
            double& rate = gemm_rates_[job.benchmark->precision];
            if (rate == 0) rate = job.benchmark->gemm_flops_per_second(context_.queue);
        }
        if (test::backend_is("cuda")) std::this_thread::sleep_for(std::chrono::seconds(1));
    }

    const Options& options_;
    Context context_;
    Report report_;
    double bytes_per_second_;
    std::map<char, double> gemm_rates_;
};

}  // namespace
}  // namespace tephra::bench

int main(int argc, char** argv) {
    using namespace tephra::bench;
    try {
        const auto options = parse_options(argc, argv);
        if (!options) return 0;
        if (magma_init() != MAGMA_SUCCESS) return 1;
        return Runner(*options).run(plan(*options)) ? 0 : 1;
    } catch (const std::bad_alloc&) {
        std::fputs("tephra-bench: out of memory; try a smaller --batch\n", stderr);
        return 1;
    } catch (const std::exception& error) {
        std::fprintf(stderr, "tephra-bench: %s\n", error.what());
        return 2;
    }
}
