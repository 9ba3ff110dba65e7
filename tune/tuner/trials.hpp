// One problem, run with some changes to the tables.
#pragma once

#include <memory>
#include <vector>

#include "bench/benchmark.hpp"
#include "tune/tuner/budget.hpp"

namespace tephra::tuner {

/// A new row.
struct Change {
    tuning::Parameter* parameter;
    int from;
    int up_to;
    std::string value;
};
using Changes = std::vector<Change>;

/// Makes them part of this process's tables.
void adopt(const Changes& changes);

struct Lookup {
    const tuning::Parameter* parameter;
    int size;
    std::string value;
    bool gave_way = false;
};

/// One run, which recording and a cold start may have slowed.
struct Glance {
    std::vector<Lookup> lookups;
    double seconds;
};

/// Medians of runs that took turns, so that a drifting clock or a busy neighbour hits both.
struct Comparison {
    double before;
    double after;
    bool always_faster;
};

/// Each method runs the problem with the changes in force, and then takes them back. A run in which
/// the library reports an error takes an infinite time, and is not correct.
class Trials {
public:
    Trials(std::unique_ptr<bench::Problem> problem, const Budget& budget)
        : problem_(std::move(problem)), budget_(budget) {}

    Glance glance(const Changes& changes);
    std::vector<Lookup> lookups(const Changes& changes) { return glance(changes).lookups; }
    double seconds(const Changes& changes);
    Comparison compare(const Changes& before, const Changes& after);
    bool is_correct(const Changes& changes);

private:
    std::unique_ptr<bench::Problem> problem_;
    const Budget& budget_;
};

}  // namespace tephra::tuner
