#include "tune/tuner/options.hpp"

#include <array>
#include <charconv>
#include <cstdlib>

#include "bench/command_line.hpp"
#include "bench/values.hpp"
#include "tune/tuner/rates.hpp"
#include "tune/tuner/spans.hpp"

namespace tephra::tuner {
namespace {

constexpr const char* usage =
    R"(Times the choices that Tephra's tuning tables make, and writes those that are faster on this
machine to a file. A program then follows it if TEPHRA_TUNING_FILE names it.

  --routine LIST     such as getrf_batched,potrf_batched (default: all)
  --precision LIST   such as s,d (default: all that are built)
  --size LIST        orders and ranges, such as 53,96-256; for a band, kl + ku + 1
                     (default: each routine's own range)
  --budget TIME      such as 90s, 10m or 2h (default: 10m)
  --output FILE      gets the rows, and keeps those that it has
                     (default: TEPHRA_TUNING_FILE, or else tephra-tuning.csv)
  --gain PERCENT     the least for which a choice is changed (default: 3)
  --list             list the parameters, and the routines that tune them

To tune for your own problems:

  --batch N          matrices in a batch (default: enough to fill the device)
  --nrhs N           right-hand sides of a solve
  --depth K          the rank of an update, or gemm's k
  --upper            the upper triangle of Hermitian matrices, and in trsm
  --transposed       updates by A^H A, and A^H in gemm, gemv and trsm
)";

double seconds_in(std::string_view text) {
    double number = 0;
    const char* end =
        std::from_chars(text.begin(), text.end(), number, std::chars_format::fixed).ptr;
    const std::string_view unit(end, text.end());
    if (number > 0) {
        if (unit.empty() || unit == "s") return number;
        if (unit == "m" || unit == "min") return 60 * number;
        if (unit == "h") return 3600 * number;
    }
    throw std::invalid_argument("--budget takes a time such as 90s, 10m or 2h, not '" +
                                std::string(text) + "'");
}

std::set<int> sizes_in(const std::string& list) {
    std::set<int> sizes;
    for (const std::string& item : bench::split(list)) {
        for (const int size : bench::numbers_in(item, "--size")) sizes.insert(size);
    }
    return sizes;
}

std::set<std::string> routines() {
    std::set<std::string> names{rates_routine};
    for (const bench::Benchmark& benchmark : bench::registry()) {
        if (!parameters_of(benchmark).empty()) names.insert(benchmark.routine);
    }
    return names;
}

}  // namespace

std::optional<Options> parse_options(int argc, char** argv) {
    using namespace bench;
    constexpr std::array<option, 6> table{{
        {"routine", required_argument, nullptr, 'r'},
        {"size", required_argument, nullptr, 's'},
        {"budget", required_argument, nullptr, 'B'},
        {"output", required_argument, nullptr, 'o'},
        {"gain", required_argument, nullptr, 'g'},
        {"list", no_argument, nullptr, 'l'},
    }};
    Options options;
    const char* const in_use = std::getenv("TEPHRA_TUNING_FILE");
    options.output = in_use != nullptr && *in_use != '\0' ? in_use : "tephra-tuning.csv";
    bench::Options& problems = options.problems;
    const auto take = [&](int key, const char* value) {
        switch (key) {
            case 'r': problems.routines = items_among("--routine", value, routines()); break;
            case 's': options.sizes = sizes_in(value); break;
            case 'B': options.seconds = seconds_in(value); break;
            case 'o': options.output = value; break;
            case 'g': options.least_gain = 1 + positive("--gain", value) / 100.0; break;
            case 'l': options.list = true; break;
            default: break;
        }
    };
    if (!read_command_line(argc, argv, {usage, "o:", table, take}, problems)) return std::nullopt;
    return options;
}

}  // namespace tephra::tuner
