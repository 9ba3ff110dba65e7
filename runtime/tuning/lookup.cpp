#include <algorithm>
#include <charconv>
#include <cstdio>
#include <memory>
#include <ranges>

#include "runtime/core/devices.hpp"
#include "runtime/core/error.hpp"
#include "runtime/tuning.hpp"
#include "runtime/tuning/settings.hpp"

namespace tephra::tuning {
namespace {

constinit std::atomic<Listener*> the_listener = nullptr;

/// Lays rows, which come by falling up_to, over the rules: where rows overlap, the one that ends
/// first holds. A file may have a million, so this takes no memory but the result's.
template <class ForEachRow>
void overlay(std::vector<Rule>& rules, const Declaration& parameter, ForEachRow for_each_row) {
    // Later rows can still change the rules before `open`. Those from `settled` on are above them.
    std::size_t open = rules.size();
    std::size_t settled = open;
    for_each_row([&](const Row& row) { settled += row.from > 0 ? 2 : 1; });
    rules.reserve(settled);
    rules.resize(settled);

    const auto first_open_size = [&] { return open > 1 ? rules[open - 2].up_to + 1 : 0; };
    for_each_row([&](const Row& row) {
        while (first_open_size() > row.up_to) rules[--settled] = rules[--open];
        if (rules[open - 1].up_to > row.up_to) rules[--settled] = rules[open - 1];
        while (open > 0 && first_open_size() >= row.from) --open;
        if (open > 0) rules[open - 1].up_to = row.from - 1;
        Rule& rule = rules[open++] = required_rule(parameter, row.value);
        rule.up_to = row.up_to;
        rule.file = row.file;
        rule.line = row.line;
    });
    rules.erase(rules.begin() + static_cast<std::ptrdiff_t>(open),
                rules.begin() + static_cast<std::ptrdiff_t>(settled));
}

/// No call fails because of the user's file.
std::vector<Rule> rules_that_fit(const Declaration& parameter, std::span<const std::string> tables,
                                 const File& users) {
    if (users.empty()) return rules_for(parameter, tables, builtin_rows());
    try {
        return rules_for(parameter, tables, builtin_rows(), &users);
    } catch (const std::bad_alloc&) {
        std::vector<Rule> builtin = rules_for(parameter, tables, builtin_rows());
        std::fprintf(stderr,
                     "tephra: %s: there is no memory for the rows of '%s %s'; they are skipped\n",
                     users.name(), std::string(parameter.routine).c_str(),
                     std::string(parameter.name).c_str());
        return builtin;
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
                            std::span<const Row> builtin, const File* users) {
    std::vector<Rule> rules{required_rule(parameter, parameter.choices[0])};
    for (const std::string& table : std::views::reverse(tables)) {
        std::vector<const Row*> own;
        for (const Row& row : builtin) {
            if (parameter.is_set_by(row) && row.device == table) own.push_back(&row);
        }
        std::ranges::sort(own, std::greater(), &Row::up_to);
        overlay(rules, parameter, [&](const auto& visit) {
            for (const Row* row : own) visit(*row);
        });
    }
    if (users == nullptr) return rules;
    for (const std::string& table : std::views::reverse(tables)) {
        overlay(rules, parameter,
                [&](const auto& visit) { users->for_each_setting(parameter, table, visit); });
    }
    return rules;
}

Listener* listen(Listener* listener) {
    return the_listener.exchange(listener);
}

std::vector<Rule>& Parameter::own_rules(int device) const {
    auto& unnumbered = device == no_device ? of_no_device_ : of_cpu_device_;
    auto& cache = device >= 0 ? of_numbered_devices_ : unnumbered;
    RulesByDevice* known = cache.load();
    if (known == nullptr) {
        const Settings& user = settings();
        auto found = std::make_unique<RulesByDevice>();
        std::set<std::string> followed;
        const auto add = [&](const std::vector<std::string>& tables) {
            found->push_back(rules_that_fit(declaration_, tables, user.file));
            followed.insert(tables.begin(), tables.end());
        };
        if (device == no_device) {
            add({"generic"});
        } else if (device == TEPHRA_CPU_DEVICE) {
            add(user.tables(device_info(device).architecture));
        } else {
            for (const DeviceInfo& info : default_backend().devices())
                add(user.tables(info.architecture));
        }
        // The file may be meant for a GPU beside that CPU.
        if (device != TEPHRA_CPU_DEVICE) user.warn_if_file_is_idle(followed);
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

void Parameter::took(std::string_view variant) const {
    if (Listener* const listener = the_listener) listener->took(*this, variant);
}

std::string Parameter::value_of(const Rule& chosen) const {
    if (declaration_.any_number) return std::to_string(chosen.number);
    return std::string(declaration_.choices[chosen.choice]);
}

Force::Force(Parameter& parameter, std::string_view choice)
    : parameter_(parameter),
      previous_(parameter.forced_.exchange(required_rule(parameter.declaration_, choice).choice)) {}

}  // namespace tephra::tuning
