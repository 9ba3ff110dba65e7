#include "tune/tuner/search.hpp"

#include <algorithm>
#include <cmath>
#include <map>

#include "bench/jobs.hpp"
#include "bench/timing.hpp"

namespace tephra::tuner {
namespace {

/// A problem that takes no more than this times as long is no slower.
constexpr double noise = 1.02;

/// The size at which a problem of the span, as a whole, looks the parameter up. Smaller ones are of
/// its parts, and belong to earlier spans; but a band's parameters may go by kl or ku alone.
std::optional<int> key_of(const tuning::Parameter& parameter, const std::vector<Lookup>& lookups,
                          const Span& span, int size) {
    const int least = span.benchmark->banded ? (size - 1) / 2 : size;
    std::optional<int> key;
    for (const Lookup& lookup : lookups) {
        const bool fits = span.class_top > 0 ? lookup.size == span.class_top : lookup.size >= least;
        if (lookup.parameter == &parameter && fits)
            key = std::min(lookup.size, key.value_or(lookup.size));
    }
    return key;
}

/// A row that would leave out only size 0 starts there.
int start_of_row(int size) {
    return size > 1 ? size : 0;
}

/// Changes one parameter at a time, at the span's last size, for as long as that helps.
class Descent {
public:
    Descent(const Span& span, const bench::Size& problem, Trials trials, double least_gain,
            Hopeless& hopeless, Coverage& coverage)
        : span_(span),
          problem_(problem),
          trials_(std::move(trials)),
          least_gain_(least_gain),
          hopeless_(hopeless),
          coverage_(coverage) {}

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

    [[nodiscard]] std::optional<int> size_for(const tuning::Parameter& parameter) const {
        return key_of(parameter, lookups_, span_, span_.last);
    }

    /// The best so far, with this value too.
    [[nodiscard]] Changes best_with(tuning::Parameter& parameter, int size,
                                    std::string_view value) const {
        const int from = size == span_.last || span_.class_top > 0 ? span_.first : size;
        Changes changes = best_;
        std::erase_if(changes, [&](const Change& other) { return other.parameter == &parameter; });
        if (value != parameter.value_of(parameter.rule(0, size)))
            changes.push_back({&parameter, start_of_row(from), size, std::string(value)});
        return changes;
    }

    /// The fastest goes first. But all thresholds on one side of the problem's batch, depth or nrhs
    /// run the same code, and the nearest says least about problems that were not timed.
    [[nodiscard]] double rank(const tuning::Declaration& parameter, std::string_view value,
                              double time) const {
        const int number = required_rule(parameter, value).number;
        if (parameter.name == "batch") return std::abs(number - problem_.batch);
        if (parameter.name == "depth") return std::abs(number - problem_.depth);
        if (parameter.name == "nrhs") return std::abs(number - problem_.nrhs);
        return time;
    }

    /// Those that look faster at a glance, by rank.
    std::multimap<double, std::string_view> hopeful_values(tuning::Parameter& parameter, int size) {
        const auto is_own = [&](const Lookup& lookup) {
            return lookup.parameter == &parameter && lookup.size == size;
        };
        const std::string current = std::ranges::find_if(lookups_, is_own)->value;
        std::multimap<double, std::string_view> hopeful;
        for (const std::string_view value : parameter.declaration().choices) {
            if (value == current || hopeless_.has(parameter, value, span_.last)) continue;
            const Changes changes = best_with(parameter, size, value);
            const auto gave_way = [&](const Lookup& l) { return is_own(l) && l.gave_way; };
            const Glance first = trials_.glance(changes);
            if (std::ranges::any_of(first.lookups, gave_way)) continue;
            const bool is_far_behind =
                first.seconds > 1 + 20 * seconds_;  // no start takes that long
            double time = is_far_behind ? first.seconds : trials_.seconds(changes);
            hopeless_.note(parameter, value, span_.last, time, seconds_);
            if (time < 1.5 * seconds_) time = std::min(time, trials_.seconds(changes));
            if (time * least_gain_ <= seconds_)
                hopeful.emplace(rank(parameter.declaration(), value, time), value);
        }
        return hopeful;
    }

    bool improve(tuning::Parameter& parameter) {
        const std::optional<int> size = size_for(parameter);
        coverage_.note(parameter, lookups_, size.has_value());
        if (!size) return false;
        for (const auto& [place, value] : hopeful_values(parameter, *size)) {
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
    bench::Size problem_;
    Trials trials_;
    double least_gain_;
    Hopeless& hopeless_;
    Coverage& coverage_;
    std::vector<std::string> remarks_;

    Changes best_;
    double seconds_ = 0;
    std::vector<Lookup> lookups_;
};

/// Not every parameter goes by the order. So each row starts where the span's first problem looks.
void start_at_first_size(Changes& changes, const Span& span, Trials& trials) {
    for (Change& change : changes) {
        const auto key = key_of(*change.parameter, trials.lookups(changes), span, span.first);
        if (key && *key <= change.up_to) change.from = start_of_row(*key);
    }
}

/// What speaks against the changes on another problem, or nothing.
std::string objection(Trials& trials, const Changes& changes) {
    if (!trials.is_correct(changes)) return "gives a WRONG result";
    const Comparison times = trials.compare({}, changes);
    return times.after > noise * times.before ? "is slower" : "";
}

}  // namespace

void Hopeless::note(const tuning::Parameter& parameter, std::string_view value, int size,
                    double seconds, double best_seconds) {
    // Even if it gains with the square of the size, it is still 64 times as slow up to there.
    if (seconds > 0.1 && std::isfinite(seconds))
        below_size_[{&parameter, value}] = size * std::sqrt(seconds / best_seconds / 64);
}

bool Hopeless::has(const tuning::Parameter& parameter, std::string_view value, int size) const {
    const auto found = below_size_.find({&parameter, value});
    return found != below_size_.end() && size < found->second;
}

void Coverage::note(const tuning::Parameter& parameter, const std::vector<Lookup>& lookups,
                    bool is_tried) {
    const tuning::Declaration& declared = parameter.declaration();
    Seen& seen = seen_[std::string(declared.routine) + " " + std::string(declared.name)];
    seen.is_tried = seen.is_tried || is_tried;
    for (const Lookup& lookup : lookups) {
        if (lookup.parameter == &parameter) seen.largest = std::max(seen.largest, lookup.size);
    }
}

std::map<std::string, int> Coverage::passed_over() const {
    std::map<std::string, int> sizes;
    for (const auto& [name, seen] : seen_) {
        if (!seen.is_tried && seen.largest >= 0) sizes[name] = seen.largest;
    }
    return sizes;
}

Outcome tune(const Span& span, const Options& options, const bench::Context& context,
             const Budget& budget, Hopeless& hopeless, Coverage& coverage) {
    const bench::Benchmark& benchmark = *span.benchmark;
    const auto trials_of = [&](const bench::Size& problem) {
        budget.check();
        return Trials(benchmark.make(problem, context), budget);
    };
    const bench::Size last = problem_of(benchmark, span.last, options);
    Outcome outcome =
        Descent(span, last, trials_of(last), options.least_gain, hopeless, coverage).run();
    if (outcome.changes.empty()) return outcome;

    const auto is_vetoed_by = [&](const bench::Size& problem, Trials trials) {
        const std::string why = objection(trials, outcome.changes);
        if (why.empty()) return false;
        std::string remark;
        for (const Change& change : outcome.changes) remark += describe(change) + " ";
        outcome.remarks.push_back(remark + why + " on " + bench::describe({&benchmark, problem}));
        outcome.changes.clear();
        outcome.after = outcome.before;
        return true;
    };
    if (span.first < span.last) {
        const bench::Size first = problem_of(benchmark, span.first, options);
        Trials trials = trials_of(first);
        if (span.class_top == 0) start_at_first_size(outcome.changes, span, trials);
        if (is_vetoed_by(first, std::move(trials))) {
            outcome.has_crossover = span.class_top == 0 && span.last - span.first >= span.last / 16;
            return outcome;
        }
    }
    if (options.has_shape()) return outcome;
    for (const bench::Size& problem : bystanders_of(span)) {
        if (is_vetoed_by(problem, trials_of(problem))) break;
    }
    return outcome;
}

std::string describe(const Change& change) {
    return std::string(change.parameter->declaration().name) + "=" + change.value;
}

}  // namespace tephra::tuner
