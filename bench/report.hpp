// The table on stdout, its copy as CSV, and progress on stderr.
#pragma once

#include <fstream>
#include <optional>
#include <string>

namespace tephra::bench {

struct Timing {
    double seconds;
    bool correct;
};

struct Row {
    std::string routine;
    char precision;
    std::string shape;
    std::string forced;  ///< empty for the tuning table's choices
    Timing tephra;
    std::optional<Timing> vendor;
    std::optional<Timing> magma;
    double floor_seconds;
};

class Report {
public:
    /// Writes the headings. `csv_path` may be empty.
    explicit Report(const std::string& csv_path);

    /// Shown until the next row, if stderr is a terminal.
    void progress(std::size_t done, std::size_t total, const std::string& what) const;

    /// Rows are written as they come, so an interrupted run keeps them.
    void add(const Row& row);

    [[nodiscard]] bool all_correct() const { return all_correct_; }

private:
    std::ofstream csv_;
    bool interactive_;
    bool all_correct_ = true;
};

}  // namespace tephra::bench
