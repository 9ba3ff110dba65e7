// Finds faster choices for one span. docs/tuner.md has the method.
#pragma once

#include <map>
#include <optional>

#include "tune/tuner/spans.hpp"
#include "tune/tuner/trials.hpp"

namespace tephra::tuner {

struct Outcome {
    double before;  ///< seconds, at the span's last size
    double after;
    Changes changes = {};
    std::vector<std::string> remarks = {};

    /// What is faster at the last size is not at the first, so each half should be tuned alone.
    bool has_crossover = false;
};

/// Choices that were so slow that trying them at the next sizes would only use up the budget.
class Hopeless {
public:
    void note(const tuning::Parameter& parameter, std::string_view value, int size, double seconds,
              double best_seconds);
    [[nodiscard]] bool has(const tuning::Parameter& parameter, std::string_view value,
                           int size) const;

private:
    std::map<std::pair<const tuning::Parameter*, std::string_view>, double> below_size_;
};

/// Finds the parameters that problems looked up, but never at a size that their span speaks for.
class Coverage {
public:
    void note(const tuning::Parameter& parameter, const std::vector<Lookup>& lookups,
              bool is_tried);

    /// The routine and name of each, and the largest size at which it was looked up.
    [[nodiscard]] std::map<std::string, int> passed_over() const;

private:
    struct Seen {
        bool is_tried = false;
        int largest = -1;
    };
    std::map<std::string, Seen> seen_;
};

Outcome tune(const Span& span, const Options& options, const bench::Context& context,
             const Budget& budget, Hopeless& hopeless, Coverage& coverage);

/// Such as variant=shfl.
std::string describe(const Change& change);

}  // namespace tephra::tuner
