#include "tune/tuner/search.hpp"

#include <algorithm>
#include <cmath>
#include <map>

#include "bench/jobs.hpp"
#include "bench/timing.hpp"
#include "runtime/views.hpp"

namespace tephra::tuner {
namespace {

/// A problem that takes no more than this times as long is no slower.
constexpr double noise = 1.02;

/// Changes one parameter at a time, at the span's last size, for as long as that helps.
class Descent {
public:
    Descent(const Span& span, Trials trials, double least_gain)
        : span_(span), trials_(std::move(trials)), least_gain_(least_gain) {}

    Outcome run() {
        lookups_ = trials_.lookups(best_);
        seconds_ =
            bench::median({trials_.seconds(best_), trials_.seconds(best_), trials_.seconds(best_)});
        if (!std::isfinite(seconds_)) return {seconds_, seconds_, {}, {"the call fails"}};

        // Until each parameter has been tried since the last change.
        const std::vector<tuning::Parameter*> parameters = parameters_of(*span_.benchmark);
        const std::size_t count = parameters.size();
        for (std::size_t step = 0, end = count; step < std::min(end, 4 * count); ++step) {
            if (improve(*parameters[step % count])) end = step + count;
        }
        std::erase_if(best_, [&](const Change& change) { return !size_for(*change.parameter); });
        if (best_.empty()) return {seconds_, seconds_, {}, remarks_};

        const Comparison times = trials_.compare({}, best_);
        if (!is_a_gain(times)) return {times.before, times.before, {}, remarks_};
        return {times.before, times.after, best_, remarks_};
    }

private:
    [[nodiscard]] bool is_a_gain(const Comparison& times) const {
        return times.always_faster && times.before >= least_gain_ * times.after;
    }

    /// The size at which the problem as a whole looks the parameter up. Smaller ones are of its
    /// parts, and belong to earlier spans; but a band's solves go by half of its width.
    [[nodiscard]] std::optional<int> size_for(const tuning::Parameter& parameter) const {
        const int least = span_.benchmark->banded ? span_.last / 2 : span_.last;
        std::optional<int> found;
        for (const Lookup& lookup : lookups_) {
            if (lookup.parameter == &parameter && lookup.size >= least)
                found = std::min(lookup.size, found.value_or(lookup.size));
        }
        return found;
    }

    /// The best so far, with this value for the whole span.
    [[nodiscard]] Changes best_with(tuning::Parameter& parameter, int size,
                                    std::string_view value) const {
        // The size is that of a class, or in proportion to the problem's, as n times nrhs is.
        const bool by_class = span_.benchmark->members == bench::Members::varied;
        const Index below = Index{span_.first - 1} * (by_class ? span_.last : size) / span_.last;
        Changes changes = best_;
        std::erase_if(changes, [&](const Change& other) { return other.parameter == &parameter; });
        if (value != parameter.value_of(parameter.rule(0, size)))
            changes.push_back({&parameter, static_cast<int>(below + 1), size, std::string(value)});
        return changes;
    }

    /// Those that look faster at a glance, by their times.
    std::multimap<double, std::string_view> hopeful_values(tuning::Parameter& parameter, int size) {
        const auto is_own = [&](const Lookup& lookup) {
            return lookup.parameter == &parameter && lookup.size == size;
        };
        const std::string current = std::ranges::find_if(lookups_, is_own)->value;
        std::multimap<double, std::string_view> hopeful;
        for (const std::string_view value : parameter.declaration().choices) {
            if (value == current) continue;
            const Changes changes = best_with(parameter, size, value);
            const auto gave_way = [&](const Lookup& l) { return is_own(l) && l.gave_way; };
            if (std::ranges::any_of(trials_.lookups(changes), gave_way)) continue;
            double time = trials_.seconds(changes);
            if (time < 1.5 * seconds_) time = std::min(time, trials_.seconds(changes));
            if (time * least_gain_ <= seconds_) hopeful.emplace(time, value);
        }
        return hopeful;
    }

    bool improve(tuning::Parameter& parameter) {
        const std::optional<int> size = size_for(parameter);
        if (!size) return false;
        for (const auto& [glance, value] : hopeful_values(parameter, *size)) {
            const Changes changes = best_with(parameter, *size, value);
            const Comparison times = trials_.compare(best_, changes);
            seconds_ = times.before;
            if (!is_a_gain(times)) continue;
            if (!trials_.is_correct(changes)) {
                remarks_.push_back(describe({&parameter, 0, 0, std::string(value)}) +
                                   " gives a WRONG result");
                continue;
            }
            best_ = changes;
            seconds_ = times.after;
            lookups_ = trials_.lookups(best_);
            return true;
        }
        return false;
    }

    const Span& span_;
    Trials trials_;
    double least_gain_;
    std::vector<std::string> remarks_;

    Changes best_;
    double seconds_ = 0;
    std::vector<Lookup> lookups_;
};

/// What speaks against the changes on another problem, or nothing.
std::string objection(Trials trials, const Changes& changes) {
    if (!trials.is_correct(changes)) return "gives a WRONG result";
    const Comparison times = trials.compare({}, changes);
    return times.after > noise * times.before ? "is slower" : "";
}

}  // namespace

Outcome tune(const Span& span, const Options& options, const bench::Context& context,
             const Budget& budget) {
    const bench::Benchmark& benchmark = *span.benchmark;
    const auto trials_of = [&](const bench::Size& problem) {
        budget.check();
        return Trials(benchmark.make(problem, context), budget);
    };
    Outcome outcome =
        Descent(span, trials_of(problem_of(benchmark, span.last, options)), options.least_gain)
            .run();
    if (outcome.changes.empty()) return outcome;

    const auto is_vetoed_by = [&](const bench::Size& problem) {
        const std::string why = objection(trials_of(problem), outcome.changes);
        if (why.empty()) return false;
        std::string remark;
        for (const Change& change : outcome.changes) remark += describe(change) + " ";
        outcome.remarks.push_back(remark + why + " on " + bench::describe({&benchmark, problem}));
        outcome.changes.clear();
        outcome.after = outcome.before;
        return true;
    };
    if (span.first < span.last && is_vetoed_by(problem_of(benchmark, span.first, options))) {
        const bool is_wide = span.last - span.first >= span.last / 16;
        outcome.has_crossover = is_wide && benchmark.members != bench::Members::varied;
    } else if (!options.has_shape()) {
        static_cast<void>(std::ranges::any_of(benchmark_rows_in(span), is_vetoed_by));
    }
    return outcome;
}

std::string describe(const Change& change) {
    return std::string(change.parameter->declaration().name) + "=" + change.value;
}

}  // namespace tephra::tuner
