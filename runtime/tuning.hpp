// The one lookup behind every block size, crossover and choice of kernel. See docs/tuning.md.
#pragma once

#include <atomic>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "runtime/tuning/rows.hpp"

namespace tephra::tuning {

/// What a template declares about one of its parameters.
struct Declaration {
    std::string_view routine;
    char precision;
    std::string_view name;

    /// The values that the code can run with, as the tables spell them: names or numbers. The
    /// first is taken where no row applies.
    std::span<const std::string_view> choices;

    /// Whether every number from 1 up will do as well. The tuner leaves such a parameter alone.
    bool any_number = false;

    [[nodiscard]] bool is_set_by(const Row& row) const {
        return row.precision == precision && row.parameter == name && row.routine == routine;
    }
};

/// A value for the sizes above those of the rule before, up to a limit.
struct Rule {
    int up_to;
    int choice;  ///< its index
    int number;  ///< 0 if it is a name
    int line = 0;
    const char* file = nullptr;  ///< of its row: null for the default, and for a forced choice
};

/// A rule for any size, or nothing if the code cannot run with this value.
std::optional<Rule> rule_for(const Declaration& parameter, std::string_view value);

/// The same, but throws.
Rule required_rule(const Declaration& parameter, std::string_view value);

std::vector<Rule> as_rules(const BySize<Rule>& by_size);

/// The tables that a device follows, the first first. A CPU's architecture is 0.
std::vector<std::string> tables_for(int architecture);

class File;

/// What these tables say, in the user's rows before the built-in ones. The last rule is for any
/// size. They point to the files' names.
std::vector<Rule> rules_for(const Declaration& parameter, std::span<const std::string> tables,
                            std::span<const Row> builtin, const File* users = nullptr);

/// For a lookup that has no back end to ask. It follows the generic table.
constexpr int no_device = -1;

class Parameter;

/// Hears of every lookup, on the thread that makes it: the log, or the tuner.
class Listener {
public:
    virtual void looked_up(const Parameter& parameter, int size, const Rule& rule) = 0;
    virtual void took(const Parameter& parameter, std::string_view variant) = 0;

protected:
    ~Listener() = default;
};

/// Makes this the one listener, or with null none, and returns the one before.
Listener* listen(Listener* listener);

/// Declare these `inline constinit` in a family's interface, where the generator finds them.
class Parameter {
public:
    constexpr explicit Parameter(const Declaration& declaration) : declaration_(declaration) {}

    /// The lookup.
    [[nodiscard]] Rule rule(int device, int size) const;

    /// The index of the choice for a problem of this size.
    [[nodiscard]] int choice(int device, int size) const { return rule(device, size).choice; }

    /// That choice as a number, for parameters whose choices are numbers.
    [[nodiscard]] int number(int device, int size) const { return rule(device, size).number; }

    /// Says which way the call takes after all, since one that cannot take it gives way to another.
    void took(std::string_view variant) const;

    template <class Variant>
        requires std::is_enum_v<Variant>
    void took(Variant variant) const {
        took(declaration_.choices[static_cast<int>(variant)]);
    }

    [[nodiscard]] const Declaration& declaration() const { return declaration_; }

    /// As a table spells it.
    [[nodiscard]] std::string value_of(const Rule& chosen) const;

    /// They rise, and the last is for any size.
    [[nodiscard]] const std::vector<Rule>& rules(int device) const { return own_rules(device); }

    /// For the tuner, while no other thread uses the library.
    void set_rules(int device, std::vector<Rule> rules) { own_rules(device) = std::move(rules); }

private:
    friend class Force;
    static constexpr int not_forced = -1;
    using RulesByDevice = std::vector<std::vector<Rule>>;

    [[nodiscard]] std::vector<Rule>& own_rules(int device) const;

    Declaration declaration_;
    std::atomic<int> forced_ = not_forced;
    mutable std::atomic<RulesByDevice*> of_numbered_devices_ = nullptr;
    mutable std::atomic<RulesByDevice*> of_cpu_device_ = nullptr;
    mutable std::atomic<RulesByDevice*> of_no_device_ = nullptr;
};

/// Those of every template, in the precisions that were built. Generated.
std::span<Parameter* const> all_parameters();

/// For tests and benchmarks: while it lives, every lookup of the parameter gives one choice.
class Force {
public:
    Force(Parameter& parameter, std::string_view choice);
    ~Force() { parameter_.forced_ = previous_; }
    Force(const Force&) = delete;
    Force& operator=(const Force&) = delete;

private:
    Parameter& parameter_;
    int previous_;
};

}  // namespace tephra::tuning
