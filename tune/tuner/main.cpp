// tephra-tune. docs/tuner.md describes it.

#include <cmath>
#include <cstdio>
#include <cstdlib>

#include "bench/jobs.hpp"
#include "runtime/core/devices.hpp"
#include "runtime/tuning/settings.hpp"
#include "tune/tuner/rates.hpp"
#include "tune/tuner/search.hpp"
#include "tune/tuner/store.hpp"

namespace tephra::tuner {
namespace {

template <class Items>
std::string joined(const Items& items, std::string_view between) {
    std::string text;
    for (const auto& item : items) text.append(text.empty() ? "" : between).append(item);
    return text;
}

void list_parameters() {
    std::map<const tuning::Parameter*, std::string> tuned_by;
    for (const bench::Benchmark* benchmark : bench::chosen_benchmarks({})) {
        for (const auto* parameter : parameters_of(*benchmark))
            tuned_by.emplace(parameter, benchmark->routine);
    }
    std::map<std::pair<std::string, std::string>, std::pair<std::string, std::string>> lines;
    for (const tuning::Parameter* parameter : tuning::all_parameters()) {
        const tuning::Declaration& declared = parameter->declaration();
        std::string choices = joined(declared.choices, " ");
        if (declared.any_number) choices += ", or any other number";
        const std::string by =
            declared.routine == rates_routine ? rates_routine : tuned_by[parameter];
        lines[{std::string(declared.routine), std::string(declared.name)}] = {by, choices};
    }
    constexpr const char* columns = "%-16s %-15s %-25s %s\n";
    std::printf(columns, "routine", "parameter", "tuned by --routine",
                "choices, the default first");
    for (const auto& [name, line] : lines) {
        std::printf(columns, name.first.c_str(), name.second.c_str(),
                    line.first.empty() ? "-" : line.first.c_str(), line.second.c_str());
    }
}

class Tuner {
public:
    Tuner(const Options& options, const Store& store, const Budget& budget)
        : options_(options), store_(store), budget_(budget) {}

    /// Returns the exit status.
    int run() {
        const std::set<std::string>& routines = options_.problems.routines;
        const bool wants_rates =
            routines.contains(rates_routine) || (routines.empty() && options_.sizes.empty());
        if (spans_.empty() && !wants_rates)
            throw std::invalid_argument(
                "nothing to tune: those routines do not have those precisions or sizes, and a CPU "
                "by default takes no order above 4096");
        std::printf("%s (%s), for up to %g s; times in ms, at the last size\n",
                    tephra_getdevice_name(), device_.c_str(), options_.seconds);
        std::printf("%-9s %5s  %-26s %-12s %9s %9s %6s  %s\n", "done", "s", "routine", "sizes",
                    "before", "after", "gain", "changes");
        try {
            if (wants_rates) take_rates();
            while (!spans_.empty()) tune_next();
        } catch (const Stop& stop) {
            std::printf("%s: sizes from %d up are left\n",
                        stop.signal != 0 ? "interrupted" : "the time is up",
                        spans_.empty() ? 1 : std::ranges::min(spans_, {}, &Span::first).first);
            sum_up();
            return stop.signal != 0 ? 128 + stop.signal : 0;
        }
        sum_up();
        return 0;
    }

private:
    void take_rates() const {
        try {
            measure_rates(context_.queue, budget_, [&](const Changes& rows) { keep_rates(rows); });
        } catch (const std::bad_alloc&) {
            std::printf("%s: out of memory\n", rates_routine);
        }
    }

    void keep_rates(const Changes& rows) const {
        store_.add(rows, device_, source_);
        std::printf("%s %s: up to %s GFLOP/s\n", rates_routine,
                    std::string(rows.back().parameter->declaration().name).c_str(),
                    rows.back().value.c_str());
    }

    Outcome outcome_of(const Span& span) {
        try {
            return tune(span, options_, context_, budget_, hopeless_, coverage_);
        } catch (const std::bad_alloc&) {
            return {NAN, NAN, {}, {"out of memory; try a smaller --batch"}};
        }
    }

    void tune_next() {
        const Span span = spans_.front();
        const Outcome outcome = outcome_of(span);
        if (!outcome.changes.empty()) {
            store_.add(outcome.changes, device_, source_);
            adopt(outcome.changes);
            gains_.push_back(outcome.before / outcome.after);
        }
        spans_.pop_front();
        if (outcome.has_crossover) {
            const int middle = (span.first + span.last) / 2;
            spans_.push_front({span.benchmark, middle + 1, span.last});
            spans_.push_front({span.benchmark, span.first, middle});
        }
        ++done_;
        show(span, outcome);
    }

    void show(const Span& span, const Outcome& outcome) const {
        std::vector<std::string> words;
        std::ranges::transform(outcome.changes, std::back_inserter(words), describe);
        for (const std::string& remark : outcome.remarks) words.push_back("(" + remark + ")");
        const std::string done =
            std::to_string(done_) + "/" + std::to_string(done_ + spans_.size());
        const std::string routine = span.benchmark->precision + (" " + span.benchmark->routine);
        const std::string sizes = (span.first < span.last ? std::to_string(span.first) + "-" : "") +
                                  std::to_string(span.last);
        std::printf("%-9s %5.0f  %-26s %-12s %9.4f %9.4f %6.2f  %s\n", done.c_str(),
                    budget_.seconds_spent(), routine.c_str(), sizes.c_str(), 1e3 * outcome.before,
                    1e3 * outcome.after, outcome.before / outcome.after,
                    joined(words, " ").c_str());
        std::fflush(stdout);
    }

    void sum_up() const {
        const std::map<std::string, int> passed_over = coverage_.passed_over();
        for (const auto& [name, size] : passed_over) {
            std::printf("%s is not tuned: it was looked up only at smaller sizes, up to %d\n",
                        name.c_str(), size);
        }
        if (!passed_over.empty())
            std::puts("name those sizes with --size; for a bandwidth, the Benchmark needs .banded");
        std::printf("%zu of %zu spans are faster", gains_.size(), done_);
        if (!gains_.empty()) {
            double logs = 0;
            for (const double gain : gains_) logs += std::log(gain);
            std::printf(": %.2f times in their geometric mean, and up to %.2f",
                        std::exp(logs / static_cast<double>(gains_.size())),
                        std::ranges::max(gains_));
        }
        std::printf("\nto use the rows: export TEPHRA_TUNING_FILE=%s\n",
                    std::filesystem::absolute(options_.output).c_str());
    }

    const Options& options_;
    const Store& store_;
    const Budget& budget_;
    bench::Context context_{test::OwnedQueue(), nullptr};
    std::string device_ = tuning::settings().tables(device_info(0).architecture).front();
    std::string source_ = std::string("tephra-tune on ") + tephra_getdevice_name();
    std::deque<Span> spans_ = plan(options_);
    Hopeless hopeless_;
    Coverage coverage_;
    std::size_t done_ = 0;
    std::vector<double> gains_;
};

}  // namespace
}  // namespace tephra::tuner

int main(int argc, char** argv) {
    using namespace tephra::tuner;
    try {
        const auto options = parse_options(argc, argv);
        if (!options) return 0;
        if (options->list) {
            list_parameters();
            return 0;
        }
        const Budget budget(options->seconds);
        if (magma_init() != MAGMA_SUCCESS) return 1;
        const Store store(options->output);
        // Before the first lookup, so that the table to beat is the one that this file gives.
        setenv("TEPHRA_TUNING_FILE", options->output.c_str(), 1);
        // Its rows for this machine may be yet to be found.
        tephra::tuning::settings().may_be_idle = false;
        return Tuner(*options, store, budget).run();
    } catch (const std::exception& error) {
        std::fflush(stdout);
        std::fprintf(stderr, "tephra-tune: %s\n", error.what());
        return 2;
    }
}
