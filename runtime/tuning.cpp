#include "runtime/tuning.hpp"

#include <algorithm>
#include <charconv>
#include <climits>
#include <memory>
#include <string>

#include "runtime/devices.hpp"
#include "runtime/error.hpp"

namespace tephra::tuning {
namespace {

int index_of(const Declaration& parameter, std::string_view choice) {
    const auto found = std::ranges::find(parameter.choices, choice);
    if (found == parameter.choices.end()) {
        throw Error(MAGMA_ERR_ILLEGAL_VALUE,
                    "tuning: '" + std::string(choice) + "' is no choice for " +
                        std::string(parameter.routine) + " " + std::string(parameter.name));
    }
    return static_cast<int>(found - parameter.choices.begin());
}

std::vector<std::string> tables_for(int architecture) {
    if (architecture == 0) return {"cpu"};
    return {"sm_" + std::to_string(architecture / 10), "generic"};
}

}  // namespace

std::vector<Rule> rules_for(const Declaration& parameter, std::span<const Row> rows,
                            int architecture) {
    std::vector<Rule> rules;
    for (const std::string& table : tables_for(architecture)) {
        for (const Row& row : rows) {
            if (row.device == table && row.routine == parameter.routine &&
                row.parameter == parameter.name && row.precision == parameter.precision) {
                rules.push_back({row.up_to, index_of(parameter, row.value)});
            }
        }
    }
    rules.push_back({INT_MAX, 0});
    return rules;
}

const std::vector<Rule>& Parameter::rules(int device) const {
    const auto* known = rules_by_device_.load();
    if (known == nullptr) {
        auto found = std::make_unique<std::vector<std::vector<Rule>>>();
        const std::vector<Row> rows = builtin_rows();
        for (const DeviceInfo& info : backend().devices()) {
            found->push_back(rules_for(declaration_, rows, info.architecture));
        }
        // If another thread got there first, `known` becomes its equal answer.
        if (rules_by_device_.compare_exchange_strong(known, found.get())) known = found.release();
    }
    return (*known)[physical_device(device)];
}

std::vector<Rule> Parameter::live_rules(int device) const {
    std::vector<Rule> live;
    for (const Rule rule : rules(device)) {
        if (live.empty() || rule.up_to > live.back().up_to) live.push_back(rule);
    }
    return live;
}

int Parameter::choice(int device, int size) const {
    if (const int forced = forced_; forced != not_forced) return forced;
    return std::ranges::find_if(rules(device), [&](Rule rule) { return size <= rule.up_to; })
        ->choice;
}

int Parameter::number(int device, int size) const {
    const std::string_view text = declaration_.choices[choice(device, size)];
    int value = 0;
    std::from_chars(text.begin(), text.end(), value);
    return value;
}

Force::Force(Parameter& parameter, std::string_view choice)
    : parameter_(parameter),
      previous_(parameter.forced_.exchange(index_of(parameter.declaration_, choice))) {}

}  // namespace tephra::tuning
