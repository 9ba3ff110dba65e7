#include "runtime/tuning/settings.hpp"

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <memory>
#include <utility>

#include "runtime/environment.hpp"
#include "runtime/tuning/log.hpp"

namespace tephra::tuning {
namespace {

void warn(const std::string& message) {
    std::fprintf(stderr, "tephra: %s\n", message.c_str());
}

std::string choices_of(const Declaration& parameter) {
    if (parameter.any_number) return "a whole number from 1 up";
    std::string list;
    for (const std::string_view choice : parameter.choices)
        list.append(list.empty() ? "" : ", ").append(choice);
    return list;
}

/// Why the row cannot be followed, or nothing.
std::string objection(const Row& row, std::span<Parameter* const> parameters) {
    const auto found = std::ranges::find_if(
        parameters, [&](const Parameter* known) { return known->declaration().is_set_by(row); });
    if (found != parameters.end() && rule_for((*found)->declaration(), row.value)) return "";

    const std::string name = shown(std::string(row.routine) + " " + std::string(row.parameter));
    if (found == parameters.end())
        return "there is no parameter " + name + " in precision " + precision_name(row.precision);
    return name + " takes " + choices_of((*found)->declaration()) + ", not " + shown(row.value);
}

void read_users_file(Settings& settings) {
    const char* const path = std::getenv("TEPHRA_TUNING_FILE");
    if (path == nullptr || *path == '\0') return;
    try {
        settings.file = File::read(path);
    } catch (const FileError& error) {
        return warn(error.what() + std::string("; the built-in tuning tables stay in force"));
    }
    Sifted sifted = sift(settings.file.rows(), all_parameters());
    settings.rows = std::move(sifted.usable);

    constexpr std::size_t most_warnings = 20;
    const std::size_t count = sifted.warnings.size();
    std::for_each_n(sifted.warnings.begin(), std::min(count, most_warnings), warn);
    if (count > most_warnings)
        warn(path + (": " + std::to_string(count - most_warnings) + " more rows are skipped"));
}

std::unique_ptr<Settings> read_settings() {
    auto settings = std::make_unique<Settings>();
    const auto table = environment::word("TEPHRA_TUNING_TABLE");
    settings->generic_only = table == "generic";
    if (table && !settings->generic_only)
        warn("TEPHRA_TUNING_TABLE is " + shown(*table) + " but can only be generic; it is ignored");

    const std::string log = environment::word("TEPHRA_LOG").value_or("0");
    if (log == "1") listen(&logger());
    if (log != "1" && log != "0")
        warn("TEPHRA_LOG is " + shown(log) + " but must be 0 or 1; it is ignored");

    read_users_file(*settings);
    return settings;
}

}  // namespace

const Settings& settings() {
    static const Settings& read = *read_settings().release();
    return read;
}

Sifted sift(std::span<const Row> rows, std::span<Parameter* const> parameters) {
    std::string built;
    for (const Parameter* parameter : parameters) built += parameter->declaration().precision;

    Sifted sifted;
    int warned_line = 0;
    for (const Row& row : rows) {
        if (built.find(row.precision) == std::string::npos) continue;
        const std::string why = objection(row, parameters);
        if (why.empty()) {
            sifted.usable.push_back(row);
        } else if (std::exchange(warned_line, row.line) != row.line) {
            sifted.warnings.push_back(place(row.file, row.line) + ": " + why +
                                      "; the row is skipped");
        }
    }
    return sifted;
}

}  // namespace tephra::tuning
