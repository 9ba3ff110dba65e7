#include "tune/tuner/trials.hpp"

#include <atomic>
#include <cmath>
#include <mutex>
#include <ranges>

#include "bench/timing.hpp"

namespace tephra::tuner {
namespace {

class WithChanges {
public:
    explicit WithChanges(const Changes& changes) {
        for (const Change& change : changes)
            before_.emplace_back(change.parameter, change.parameter->rules(0));
        adopt(changes);
    }
    ~WithChanges() {
        for (auto& [parameter, rules] : before_) parameter->set_rules(0, std::move(rules));
    }
    WithChanges(const WithChanges&) = delete;
    WithChanges& operator=(const WithChanges&) = delete;

private:
    std::vector<std::pair<tuning::Parameter*, std::vector<tuning::Rule>>> before_;
};

class Recorder final : public tuning::Listener {
public:
    Recorder() : before_(tuning::listen(this)) {}
    ~Recorder() { tuning::listen(before_); }
    Recorder(const Recorder&) = delete;
    Recorder& operator=(const Recorder&) = delete;

    void looked_up(const tuning::Parameter& parameter, int size,
                   const tuning::Rule& rule) override {
        const std::scoped_lock lock(mutex_);
        lookups.push_back({&parameter, size, parameter.value_of(rule)});
    }

    void took(const tuning::Parameter& parameter, std::string_view way) override {
        const std::scoped_lock lock(mutex_);
        const auto last = std::find_if(lookups.rbegin(), lookups.rend(), [&](const Lookup& lookup) {
            return lookup.parameter == &parameter;
        });
        if (last != lookups.rend() && last->value != way) last->gave_way = true;
    }

    std::vector<Lookup> lookups;

private:
    std::mutex mutex_;
    tuning::Listener* before_;
};

/// Takes the library's error reports while it lives.
class ErrorTrap {
public:
    ErrorTrap() {
        const auto spring = [](const char*, magma_int_t, const char*, void* trap) {
            static_cast<ErrorTrap*>(trap)->sprung = true;
        };
        tephra_set_error_handler(spring, this);
    }
    ~ErrorTrap() { tephra_set_error_handler(nullptr, nullptr); }
    ErrorTrap(const ErrorTrap&) = delete;
    ErrorTrap& operator=(const ErrorTrap&) = delete;

    std::atomic<bool> sprung = false;
};

}  // namespace

void adopt(const Changes& changes) {
    for (const auto& [parameter, from, up_to, value] : changes) {
        const std::vector<tuning::Rule>& rules = parameter->rules(0);
        tuning::BySize<tuning::Rule> by_size(rules.back());
        for (const tuning::Rule& rule : std::views::reverse(rules))
            by_size.set(0, rule.up_to, rule);
        by_size.set(from, up_to, tuning::required_rule(parameter->declaration(), value));
        parameter->set_rules(0, tuning::as_rules(by_size));
    }
}

Glance Trials::glance(const Changes& changes) {
    Recorder recorder;
    const double time = seconds(changes);
    return {std::move(recorder.lookups), time};
}

double Trials::seconds(const Changes& changes) {
    budget_.check();
    const WithChanges in_force(changes);
    const ErrorTrap errors;
    const double time = bench::seconds_of(problem_->tephra, [&] { problem_->restore(); });
    return errors.sprung ? INFINITY : time;
}

Comparison Trials::compare(const Changes& before, const Changes& after) {
    constexpr int rounds = 5;
    std::vector<double> old_times;
    std::vector<double> new_times;
    seconds(before);
    seconds(after);
    bool always_faster = true;
    for (int round = 0; round < rounds; ++round) {
        old_times.push_back(seconds(before));
        new_times.push_back(seconds(after));
        always_faster = always_faster && new_times.back() < old_times.back();
    }
    return {bench::median(old_times), bench::median(new_times), always_faster};
}

bool Trials::is_correct(const Changes& changes) {
    return std::isfinite(seconds(changes)) && problem_->correct();
}

}  // namespace tephra::tuner
