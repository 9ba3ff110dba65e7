// The one lookup behind every block size, crossover and choice of kernel. See docs/tuning.md.
#pragma once

#include <atomic>
#include <span>
#include <string_view>
#include <vector>

namespace tephra::tuning {

/// A row of a table in tune/, for one precision.
struct Row {
    std::string_view device;
    std::string_view routine;
    std::string_view parameter;
    char precision;
    int up_to;
    std::string_view value;
};

/// Generated from the tables. Each parameter's rows come by rising size.
std::vector<Row> builtin_rows();

/// What a template declares about one of its parameters.
struct Declaration {
    std::string_view routine;
    char precision;
    std::string_view name;

    /// The values that the code can run with, as the tables spell them: names or numbers. The
    /// first is taken where no row applies.
    std::span<const std::string_view> choices;
};

/// A choice that holds for sizes up to a limit, unless an earlier rule covers them.
struct Rule {
    int up_to;
    int choice;
};

/// The rules that `rows` give for a device: those of its own table, then the generic ones (which
/// are for GPUs), then the first choice for any size.
std::vector<Rule> rules_for(const Declaration& parameter, std::span<const Row> rows,
                            int architecture);

/// Declare these `inline constinit` in a family's interface.
class Parameter {
public:
    constexpr explicit Parameter(const Declaration& declaration) : declaration_(declaration) {}

    /// The index of the choice for a problem of this size.
    [[nodiscard]] int choice(int device, int size) const;

    /// That choice as a number, for parameters whose choices are numbers.
    [[nodiscard]] int number(int device, int size) const;

    [[nodiscard]] const Declaration& declaration() const { return declaration_; }
    [[nodiscard]] const std::vector<Rule>& rules(int device) const;

    /// Those that a lookup can reach. They rise, and the last is for any size.
    [[nodiscard]] std::vector<Rule> live_rules(int device) const;

private:
    friend class Force;
    static constexpr int not_forced = -1;

    Declaration declaration_;
    std::atomic<int> forced_ = not_forced;
    mutable std::atomic<const std::vector<std::vector<Rule>>*> rules_by_device_ = nullptr;
};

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
