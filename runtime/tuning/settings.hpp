// What the environment says about tuning.
#pragma once

#include <string>
#include <vector>

#include "runtime/tuning.hpp"
#include "runtime/tuning/file.hpp"

namespace tephra::tuning {

struct Settings {
    File file;              ///< TEPHRA_TUNING_FILE's
    std::vector<Row> rows;  ///< those of its rows that this library can follow
    bool generic_only = false;

    [[nodiscard]] std::vector<std::string> tables(int architecture) const {
        if (generic_only && architecture != 0) return {"generic"};
        return tables_for(architecture);
    }
};

/// Read on first use, and never destroyed. What is wrong with them goes to stderr, and fails no
/// call.
const Settings& settings();

struct Sifted {
    std::vector<Row> usable;
    std::vector<std::string> warnings;  ///< one for each line that has a row which is not
};

/// Rows for a precision that none of the parameters has are left out in silence.
Sifted sift(std::span<const Row> rows, std::span<Parameter* const> parameters);

}  // namespace tephra::tuning
