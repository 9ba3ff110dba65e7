#include "bench/options.hpp"

#include <algorithm>
#include <array>
#include <stdexcept>

#include "bench/command_line.hpp"
#include "bench/values.hpp"

namespace tephra::bench {
namespace {

constexpr const char* usage =
    R"(Times Tephra beside its peers and the floor, and checks every result.

  --routine LIST     such as getrf_batched,gesv_batched (default: all)
  --precision LIST   such as s,d (default: all that are built)
  --size LIST        orders, ranges, ranges in steps, and rows x columns, such as
                     8,24-32,64-512/64,512x32 (default: each routine's own)
  --sweep            the sizes 1-300,320-1024/64,1280-2048/256
  --grid             orders to 4096 against batch counts, or for a solve against right-hand
                     sides too, with --loop
  --loop             the peer of batched LU, Cholesky, their solves, trsm and QR is the faster of
                     the vendor's batched routine and a loop over its single one
  --band LIST        kl = ku as for --size, and kl:ku, such as 1-8,16-128/16,10:0
                     (default: each row's own, or 4); without --size, at order 1024
  --nrhs N           right-hand sides of a solve (default: each row's own, or 1)
  --depth K          the rank of an update, or gemm's k (default: each row's own)
  --transposed       updates by A^H A, and A^H in gemm, gemv and trsm
  --mix NAME         orders of a variable-size batch, up to its size: equal, uniform
                     or skewed (default: each row's own, or equal)
  --odd-ld           pad even leading dimensions to odd ones
  --strided          Tephra's tephra_*_strided form, for routines that have one
  --row-major        every matrix by rows, for routines that take layouts
  --upper            the upper triangle of Hermitian matrices, and in trsm
  --batch N          matrices in a batch (default: enough to fill the device)
  --repeats N        timed runs, of which the median counts (default: 7)
  --variants         also time Tephra with each tuning choice forced
  --alone            time no peer, as when two builds or tuning files are compared
  --magma FILE       also time this MAGMA shared library
  --csv FILE         also write the table as CSV
)";

constexpr const char* sweep = "1-300,320-1024/64,1280-2048/256";

std::vector<test::Bandwidths> bands_in(const std::string& list) {
    const auto width = [](const std::string& text) {
        return text == "0" ? 0 : extent(text, "--band");
    };
    std::vector<test::Bandwidths> bands;
    for (const std::string& item : split(list)) {
        if (item == "0" || item.find(':') != std::string::npos) {
            const auto [kl, ku] = split_at(item, ':', item);
            bands.push_back({width(kl), width(ku)});
            continue;
        }
        for (const int both : numbers_in(item, "--band")) bands.push_back({both, both});
    }
    return bands;
}

std::vector<Size> sizes_in(const std::string& list) {
    std::vector<Size> sizes;
    for (const std::string& item : split(list)) {
        if (item.find('x') != std::string::npos) {
            const auto [rows, cols] = split_at(item, 'x', "");
            sizes.push_back({extent(rows), extent(cols)});
            continue;
        }
        for (const int order : numbers_in(item, "--size")) sizes.push_back({order});
    }
    return sizes;
}

Mix mix_named(const std::string& name) {
    const auto* found = std::ranges::find(mix_names, name);
    if (found == mix_names.end())
        throw std::invalid_argument("--mix takes equal, uniform or skewed, not '" + name + "'");
    return static_cast<Mix>(found - mix_names.begin());
}

std::set<std::string> routines() {
    std::set<std::string> names;
    for (const Benchmark& benchmark : registry()) names.insert(benchmark.routine);
    return names;
}

}  // namespace

std::optional<Options> parse_options(int argc, char** argv) {
    constexpr std::array<option, 15> table{{
        {"routine", required_argument, nullptr, 'r'},
        {"size", required_argument, nullptr, 's'},
        {"sweep", no_argument, nullptr, 'w'},
        {"grid", no_argument, nullptr, 'g'},
        {"loop", no_argument, nullptr, 'L'},
        {"band", required_argument, nullptr, 'l'},
        {"mix", required_argument, nullptr, 'x'},
        {"odd-ld", no_argument, nullptr, 'o'},
        {"strided", no_argument, nullptr, 'S'},
        {"row-major", no_argument, nullptr, 'R'},
        {"repeats", required_argument, nullptr, 'n'},
        {"variants", no_argument, nullptr, 'v'},
        {"alone", no_argument, nullptr, 'a'},
        {"magma", required_argument, nullptr, 'm'},
        {"csv", required_argument, nullptr, 'c'},
    }};
    Options options;
    const auto take = [&](int key, const char* value) {
        switch (key) {
            case 'r': options.routines = items_among("--routine", value, routines()); break;
            case 's': options.sizes = sizes_in(value); break;
            case 'w': options.sizes = sizes_in(sweep); break;
            case 'g': options.grid = options.loop = true; break;
            case 'L': options.loop = true; break;
            case 'l': options.bands = bands_in(value); break;
            case 'x': options.mix = mix_named(value); break;
            case 'o': options.odd_ld = true; break;
            case 'S': options.strided = true; break;
            case 'R': options.row_major = true; break;
            case 'n': options.repeats = positive("--repeats", value); break;
            case 'v': options.variants = true; break;
            case 'a': options.alone = true; break;
            case 'm': options.magma = value; break;
            case 'c': options.csv = value; break;
            default: break;
        }
    };
    if (!read_command_line(argc, argv, {usage, "", table, take}, options)) return std::nullopt;
    return options;
}

}  // namespace tephra::bench
