#include "bench/report.hpp"

#include <unistd.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdio>
#include <tuple>

#include "test/support/resources.hpp"

namespace tephra::bench {
namespace {

constexpr const char* columns = "%-24s %-4s %-22s %10s %10s %10s %10s %8s  %s\n";

std::string decimal(double value, int places) {
    std::array<char, 32> text{};
    std::snprintf(text.data(), text.size(), "%.*f", places, value);
    return text.data();
}

/// A wrong result has no time.
std::string milliseconds(const std::optional<Timing>& timing) {
    if (!timing) return "";
    return timing->correct ? decimal(timing->seconds * 1e3, 4) : "WRONG";
}

std::string speedup(const Row& row) {
    double best = INFINITY;
    for (const auto& peer : {row.vendor, row.magma}) {
        if (peer && peer->correct) best = std::min(best, peer->seconds);
    }
    return row.tephra.correct && std::isfinite(best) ? decimal(best / row.tephra.seconds, 2) : "";
}

}  // namespace

Report::Report(const std::string& csv_path) : interactive_(isatty(STDERR_FILENO) != 0) {
    if (!csv_path.empty()) {
        csv_.open(csv_path);
        if (!csv_) throw std::runtime_error("cannot write " + csv_path);
        csv_ << "routine,precision,shape,tephra_ms,vendor_ms,magma_ms,floor_ms,speedup,forced\n";
    }
    std::printf("%s (%s); times in ms; speedup is over the best peer\n", tephra_getdevice_name(),
                tephra_backend_name());
    std::printf(columns, "routine", "prec", "size x batch", "Tephra",
                test::backend_is("cuda") ? "NVIDIA" : "LAPACK", "MAGMA", "floor", "speedup", "");
}

void Report::progress(std::size_t done, std::size_t total, const std::string& what) const {
    if (interactive_) std::fprintf(stderr, "\r\033[K[%zu/%zu] %s", done + 1, total, what.c_str());
}

void Report::add(const Row& row) {
    all_correct_ = all_correct_ && row.tephra.correct;
    const std::array<std::string, 9> cells{row.routine,
                                           std::string{row.precision},
                                           row.shape,
                                           milliseconds(row.tephra),
                                           milliseconds(row.vendor),
                                           milliseconds(row.magma),
                                           decimal(row.floor_seconds * 1e3, 4),
                                           speedup(row),
                                           row.forced};
    if (interactive_) std::fputs("\r\033[K", stderr);
    std::apply([](const auto&... cell) { std::printf(columns, cell.c_str()...); }, cells);
    std::fflush(stdout);
    if (!csv_.is_open()) return;
    for (const std::string& cell : cells) csv_ << cell << (&cell == &cells.back() ? '\n' : ',');
    if (!csv_.flush()) throw std::runtime_error("cannot write the CSV file");
}

}  // namespace tephra::bench
