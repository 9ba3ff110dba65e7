// The benchmark. docs/benchmark.md describes its method.

#include <algorithm>
#include <cstdio>
#include <map>
#include <thread>

#include "bench/jobs.hpp"
#include "bench/report.hpp"
#include "bench/timing.hpp"

namespace tephra::bench {
namespace {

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
            run(*benchmark, *benchmark->make(size, context_), size.batch, shape);
        }
        return report_.all_correct();
    }

private:
    void run(const Benchmark& benchmark, Problem& problem, int members, const std::string& shape) {
        const auto time = [&](const std::function<void()>& call) {
            const double seconds =
                median_seconds(call, options_.repeats, [&] { problem.restore(); });
            return Timing{seconds, problem.correct()};
        };
        const auto time_peer = [&](const std::function<void()>& call) {
            return call && !options_.alone ? std::optional(time(call)) : std::nullopt;
        };

        const auto time_vendor = [&] {
            const auto first = time_peer(problem.vendor);
            const auto other = time_peer(problem.other_vendor);
            if (!first || !other || !other->correct) return first;
            return first->correct && first->seconds <= other->seconds ? first : other;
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
                options_.loop && problem.vendor_loop && !options_.alone
                    ? better_vendor(problem, members)
                    : time_vendor(),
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

    /// The vendor's batched routine or a loop over its single one. Either can take seconds where
    /// the other takes milliseconds, so a first run says which to time: the loop's, of a few
    /// members.
    [[nodiscard]] Timing better_vendor(Problem& problem, int members) const {
        const auto restore = [&] { problem.restore(); };
        const int few = std::min(members, 4);
        const double loop =
            median_seconds([&] { problem.vendor_loop(few); }, 1, restore) * members / few;
        double batched = seconds_of(problem.vendor, restore);
        constexpr double longest_start = 0.2;  // of a routine's first call
        if (batched < loop + longest_start)
            batched = std::min(batched, seconds_of(problem.vendor, restore));

        const std::function<void()> all = [&] { problem.vendor_loop(members); };
        const double seconds =
            median_seconds(batched < loop ? problem.vendor : all, options_.repeats, restore);
        return {seconds, problem.correct()};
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
