#include "runtime/tuning/settings.hpp"

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <memory>

#include "runtime/core/environment.hpp"
#include "runtime/tuning/log.hpp"

namespace tephra::tuning {
namespace {

constexpr std::size_t most_warnings = 20;
constexpr const char* fallback = "; the built-in tuning tables stay in force";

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

/// Why the row cannot be followed, given its parameter if there is one.
std::string objection(const Row& row, const Declaration* parameter) {
    const std::string name = shown(std::string(row.routine) + " " + std::string(row.parameter));
    if (parameter == nullptr)
        return "there is no parameter " + name + " in precision " + precision_name(row.precision);
    return name + " takes " + choices_of(*parameter) + ", not " + shown(row.value);
}

void read_users_file(Settings& settings) {
    const char* const path = std::getenv("TEPHRA_TUNING_FILE");
    if (path == nullptr || *path == '\0') return;
    try {
        File file = File::read(path);
        Sieve sieve(all_parameters(), builtin_rows());
        file.for_each_row([&](const Row& row) { sieve.take(row); });
        const std::vector<std::string> warnings = sieve.warnings();
        std::ranges::for_each(warnings, warn);
        settings.file = std::move(file);
        settings.may_be_idle = sieve.usable_rows() > 0 || warnings.empty();
    } catch (const FileError& error) {
        warn(error.what() + std::string(fallback));
    } catch (const std::bad_alloc&) {
        std::fprintf(stderr, "tephra: %s: there is no memory to read it%s\n", path, fallback);
    }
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

void Settings::warn_if_file_is_idle(const std::set<std::string>& followed) const {
    if (!may_be_idle.exchange(false)) return;
    bool applies = false;
    std::string devices;
    for (const std::string& table : followed) {
        devices += (devices.empty() ? "" : " or ") + table;
        for (const Parameter* parameter : all_parameters()) {
            if (applies) return;
            file.for_each_setting(parameter->declaration(), table,
                                  [&](const Row&) { applies = true; });
        }
    }
    if (!applies)
        warn(file.name() + (": no row applies: none is for " + devices) +
             " in a precision that was built" + fallback);
}

Sieve::Sieve(std::span<Parameter* const> parameters, std::span<const Row> builtin) {
    for (const Row& row : builtin) unbuilt_routines_.insert({row.precision, row.routine});
    for (const Parameter* parameter : parameters) {
        const Declaration& declared = parameter->declaration();
        declared_[{declared.precision, declared.routine, declared.name}] = &declared;
        precisions_.insert(declared.precision);
        unbuilt_routines_.erase({declared.precision, declared.routine});
    }
}

void Sieve::take(const Row& row) {
    if (!precisions_.contains(row.precision)) return;
    if (unbuilt_routines_.contains({row.precision, row.routine})) return;
    const auto found = declared_.find({row.precision, row.routine, row.parameter});
    const Declaration* const parameter = found != declared_.end() ? found->second : nullptr;
    if (parameter != nullptr && rule_for(*parameter, row.value)) {
        ++usable_rows_;
    } else if (skipped_lines_ == 0 || row.line != last_skipped_.line) {
        last_skipped_ = row;
        if (++skipped_lines_ > most_warnings) return;
        warnings_.push_back(place(row.file, row.line) + ": " + objection(row, parameter) +
                            "; the row is skipped");
    }
}

std::vector<std::string> Sieve::warnings() const {
    std::vector<std::string> all = warnings_;
    if (skipped_lines_ > most_warnings) {
        all.push_back(last_skipped_.file + (": " + std::to_string(skipped_lines_ - most_warnings)) +
                      " more rows are skipped");
    }
    return all;
}

}  // namespace tephra::tuning
