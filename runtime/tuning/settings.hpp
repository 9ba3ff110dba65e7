// What the environment says about tuning.
#pragma once

#include <atomic>
#include <map>
#include <set>
#include <string>
#include <tuple>
#include <vector>

#include "runtime/tuning.hpp"
#include "runtime/tuning/file.hpp"

namespace tephra::tuning {

struct Settings {
    File file;  ///< TEPHRA_TUNING_FILE's
    bool generic_only = false;

    /// The file was read, and the user is yet to hear if none of its rows applies.
    mutable std::atomic<bool> may_be_idle = false;

    /// Once, since only a lookup knows the tables that the devices follow.
    void warn_if_file_is_idle(const std::set<std::string>& followed) const;

    [[nodiscard]] std::vector<std::string> tables(int architecture) const {
        if (generic_only && architecture != 0) return {"generic"};
        return tables_for(architecture);
    }
};

/// Read on first use, and never destroyed. What is wrong with them goes to stderr, and fails no
/// call.
const Settings& settings();

/// Tells the rows that this library can follow from those that it skips.
class Sieve {
public:
    explicit Sieve(std::span<Parameter* const> parameters, std::span<const Row> builtin = {});

    /// Rows for what was not built are left out in silence: a precision that none of the parameters
    /// has, or a routine that only the built-in rows know in its precision.
    void take(const Row& row);

    [[nodiscard]] std::size_t usable_rows() const { return usable_rows_; }

    /// One for each of the first lines that have a skipped row, and one that counts the rest.
    [[nodiscard]] std::vector<std::string> warnings() const;

private:
    std::map<std::tuple<char, std::string_view, std::string_view>, const Declaration*> declared_;
    std::set<char> precisions_;
    std::set<std::pair<char, std::string_view>> unbuilt_routines_;
    std::size_t usable_rows_ = 0;
    std::size_t skipped_lines_ = 0;
    Row last_skipped_{};
    std::vector<std::string> warnings_;
};

}  // namespace tephra::tuning
