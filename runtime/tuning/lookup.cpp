#include <algorithm>
#include <charconv>
#include <memory>
#include <ranges>

#include "runtime/devices.hpp"
#include "runtime/error.hpp"
#include "runtime/tuning.hpp"
#include "runtime/tuning/settings.hpp"

namespace tephra::tuning {
namespace {

constinit std::atomic<Listener*> the_listener = nullptr;

/// Where rows overlap, the one that ends first holds.
void overlay(BySize<Rule>& rules, const Declaration& parameter, std::string_view table,
             std::span<const Row> rows) {
    std::vector<const Row*> own;
    for (const Row& row : rows) {
        if (parameter.is_set_by(row) && row.device == table) own.push_back(&row);
    }
    std::ranges::sort(own, std::greater(), &Row::up_to);
    for (const Row* row : own) {
        Rule rule = required_rule(parameter, row->value);
        rule.row = row;
        rules.set(row->from, row->up_to, rule);
    }
}

}  // namespace

std::optional<Rule> rule_for(const Declaration& parameter, std::string_view value) {
    int number = 0;
    const bool is_number = std::from_chars(value.begin(), value.end(), number).ptr == value.end();
    const auto found = std::ranges::find(parameter.choices, value);
    if (found != parameter.choices.end())
        return Rule{any_size, static_cast<int>(found - parameter.choices.begin()), number};
    if (parameter.any_number && is_number && number > 0) return Rule{any_size, 0, number};
    return std::nullopt;
}

Rule required_rule(const Declaration& parameter, std::string_view value) {
    if (const auto rule = rule_for(parameter, value)) return *rule;
    throw Error(MAGMA_ERR_ILLEGAL_VALUE, "tuning: '" + std::string(value) + "' is no choice for " +
                                             std::string(parameter.routine) + " " +
                                             std::string(parameter.name));
}

std::vector<Rule> as_rules(const BySize<Rule>& by_size) {
    std::vector<Rule> rules;
    for (const auto& [up_to, rule] : by_size.stretches()) rules.emplace_back(rule).up_to = up_to;
    return rules;
}

std::vector<std::string> tables_for(int architecture) {
    if (architecture == 0) return {"cpu"};
    return {"sm_" + std::to_string(architecture / 10), "generic"};
}

std::vector<Rule> rules_for(const Declaration& parameter, std::span<const std::string> tables,
                            std::span<const Row> builtin, std::span<const Row> users) {
    BySize<Rule> by_size(required_rule(parameter, parameter.choices[0]));
    for (const std::span<const Row> rows : {builtin, users}) {
        for (const std::string& table : std::views::reverse(tables))
            overlay(by_size, parameter, table, rows);
    }
    return as_rules(by_size);
}

Listener* listen(Listener* listener) {
    return the_listener.exchange(listener);
}

std::vector<Rule>& Parameter::own_rules(int device) const {
    auto& cache = device == no_device ? without_back_end_ : with_back_end_;
    RulesByDevice* known = cache.load();
    if (known == nullptr) {
        const Settings& user = settings();
        auto found = std::make_unique<RulesByDevice>();
        const auto add = [&](const std::vector<std::string>& tables) {
            found->push_back(rules_for(declaration_, tables, builtin_rows(), user.rows));
        };
        if (device == no_device) {
            add({"generic"});
        } else {
            for (const DeviceInfo& info : backend().devices()) add(user.tables(info.architecture));
        }
        // If another thread got there first, `known` becomes its equal answer.
        if (cache.compare_exchange_strong(known, found.get())) known = found.release();
    }
    return (*known)[known->size() == 1 ? 0 : physical_device(device)];
}

Rule Parameter::rule(int device, int size) const {
    const int forced = forced_;
    const Rule found = forced != not_forced
                           ? required_rule(declaration_, declaration_.choices[forced])
                           : *std::ranges::lower_bound(rules(device), size, {}, &Rule::up_to);
    if (Listener* const listener = the_listener) listener->looked_up(*this, size, found);
    return found;
}

void Parameter::took(std::string_view way) const {
    if (Listener* const listener = the_listener) listener->took(*this, way);
}

std::string Parameter::value_of(const Rule& chosen) const {
    if (declaration_.any_number) return std::to_string(chosen.number);
    return std::string(declaration_.choices[chosen.choice]);
}

Force::Force(Parameter& parameter, std::string_view choice)
    : parameter_(parameter),
      previous_(parameter.forced_.exchange(required_rule(parameter.declaration_, choice).choice)) {}

}  // namespace tephra::tuning
