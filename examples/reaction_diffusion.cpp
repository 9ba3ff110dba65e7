// Implicit time steps for many reaction-diffusion problems at once.
//
// Each is Fisher's equation, u_t = u_xx + r u (1 - u) on [0, 1], with its own growth rate r. It has
// a travelling wave that is known exactly, which gives the first values, the boundaries' and the
// answer. Space is differenced centrally and time by the trapezoidal rule. So each Newton
// iteration solves one tridiagonal system for each problem, and all of them in one call.
//
// Usage: reaction_diffusion [problems]

#include <algorithm>
#include <charconv>
#include <cmath>
#include <cstdio>
#include <memory>
#include <stdexcept>
#include <string_view>
#include <vector>

#include "magma_v2.h"

namespace {

constexpr double end_time = 0.04;

// LAPACK's band storage. A column holds room for fill, and then the entries above, on and below the
// diagonal.
constexpr int kl = 1;
constexpr int ku = 1;
constexpr int band_rows = 2 * kl + ku + 1;

/// Ablowitz and Zeppetella's solution.
double wave(double rate, double x, double t) {
    return std::pow(1 + std::exp(std::sqrt(rate / 6) * x - 5 * rate * t / 6), -2);
}

void check(magma_int_t code) {
    if (code != MAGMA_SUCCESS) throw std::runtime_error(magma_strerror(code));
}

template <class T>
using OnDevice = std::unique_ptr<T, void (*)(T*)>;

template <class T>
OnDevice<T> on_device(std::size_t count) {
    void* memory = nullptr;
    check(magma_malloc(&memory, count * sizeof(T)));
    return {static_cast<T*>(memory), [](T* used) { magma_free(used); }};
}

/// Tridiagonal systems of order n, which lie one after another. A null queue is the default stream.
class Systems {
public:
    Systems(int n, int count) : n_(n), count_(count) {}

    /// Entry (i, j) of a member's matrix.
    double& matrix(int member, int i, int j) {
        return A_[place(member, j) * band_rows + (kl + ku + i - j)];
    }

    /// Of its right-hand side, and then of its solution.
    double& vector(int member, int i) { return b_[place(member, i)]; }

    void solve() {
        const int stride = band_rows * n_;
        magma_dsetmatrix(stride, count_, A_.data(), stride, dA_.get(), stride, nullptr);
        magma_dsetmatrix(n_, count_, b_.data(), n_, db_.get(), n_, nullptr);
        check(magma_dgbsv_batched_strided(n_, kl, ku, 1, dA_.get(), band_rows, stride, dipiv_.get(),
                                          n_, db_.get(), n_, n_, dinfo_.get(), count_, nullptr));
        std::vector<magma_int_t> info(count_);
        magma_igetvector(count_, dinfo_.get(), 1, info.data(), 1, nullptr);
        if (std::ranges::max(info) > 0) throw std::runtime_error("a Jacobian is singular");
        magma_dgetmatrix(n_, count_, db_.get(), n_, b_.data(), n_, nullptr);
    }

private:
    [[nodiscard]] std::size_t place(std::size_t member, int i) const { return member * n_ + i; }

    int n_;
    int count_;
    std::vector<double> b_ = std::vector<double>(place(count_, 0));
    std::vector<double> A_ = std::vector<double>(b_.size() * band_rows);
    OnDevice<double> dA_ = on_device<double>(A_.size());
    OnDevice<double> db_ = on_device<double>(b_.size());
    OnDevice<magma_int_t> dipiv_ = on_device<magma_int_t>(b_.size());
    OnDevice<magma_int_t> dinfo_ = on_device<magma_int_t>(count_);
};

/// One problem. Its unknowns are the values between u[0] and u[cells], which are the boundaries'.
struct Population {
    double rate;
    int cells;
    std::vector<double> u = std::vector<double>(cells + 1);
    std::vector<double> known = u;  ///< the half of a step that its start settles

    [[nodiscard]] double exact(int i, double t) const { return wave(rate, 1.0 * i / cells, t); }

    [[nodiscard]] double slope(int i) const {
        return (u[i - 1] - 2 * u[i] + u[i + 1]) * cells * cells + rate * u[i] * (1 - u[i]);
    }

    void start_step(double dt, double t_after) {
        for (int i = 1; i < cells; ++i) known[i] = u[i] + dt / 2 * slope(i);
        for (const int i : {0, cells}) u[i] = exact(i, t_after);
    }

    /// Newton's system for u - dt / 2 slope(u) = known.
    void pose(double dt, Systems& systems, int member) const {
        const double coupling = dt / 2 * cells * cells;
        for (int i = 1; i < cells; ++i) {
            const int row = i - 1;
            systems.vector(member, row) = known[i] - u[i] + dt / 2 * slope(i);
            systems.matrix(member, row, row) = 1 + 2 * coupling - dt / 2 * rate * (1 - 2 * u[i]);
            if (row == 0) continue;
            systems.matrix(member, row, row - 1) = systems.matrix(member, row - 1, row) = -coupling;
        }
    }
};

/// One iteration for all the problems. Returns the largest change.
double improve(std::vector<Population>& all, double dt, Systems& systems) {
    const auto count = static_cast<int>(all.size());
    for (int b = 0; b < count; ++b) all[b].pose(dt, systems, b);
    systems.solve();
    double largest = 0;
    for (int b = 0; b < count; ++b) {
        for (int i = 1; i < all[b].cells; ++i) {
            const double change = systems.vector(b, i - 1);
            if (!std::isfinite(change)) throw std::runtime_error("Newton's method diverged");
            all[b].u[i] += change;
            largest = std::max(largest, std::abs(change));
        }
    }
    return largest;
}

/// The largest error at the end, in any of the problems.
double error_with(int problems, int cells, int steps) {
    std::vector<Population> all;
    for (int b = 0; b < problems; ++b) {
        Population& one = all.emplace_back(Population{100 - 90.0 * b / problems, cells});
        for (int i = 0; i <= cells; ++i) one.u[i] = one.exact(i, 0);
    }

    Systems systems(cells - 1, problems);
    const double dt = end_time / steps;
    for (int step = 1; step <= steps; ++step) {
        for (Population& one : all) one.start_step(dt, step * dt);
        for (int tries = 0; improve(all, dt, systems) > 1e-10; ++tries) {
            if (tries == 10) throw std::runtime_error("Newton's method does not converge");
        }
    }

    double error = 0;
    for (const Population& one : all) {
        for (int i = 0; i <= cells; ++i)
            error = std::max(error, std::abs(one.u[i] - one.exact(i, end_time)));
    }
    return error;
}

}  // namespace

int main(int argc, char** argv) {
    int problems = 1000;
    if (argc > 1) {
        const std::string_view text = argv[1];
        const auto [end, error] = std::from_chars(text.begin(), text.end(), problems);
        if (argc > 2 || error != std::errc() || end != text.end() || problems < 1) {
            std::fprintf(stderr, "usage: reaction_diffusion [number of problems]\n");
            return 2;
        }
    }
    try {
        std::printf("%d problems on %s (%s)\n", problems, tephra_getdevice_name(),
                    tephra_backend_name());
        std::printf(
            "Halving the cells and the steps should quarter the error.\n\ncells  steps     "
            "error\n");
        for (const int cells : {32, 64, 128})
            std::printf("%5d  %5d  %8.2e\n", cells, cells / 2,
                        error_with(problems, cells, cells / 2));
    } catch (const std::exception& error) {
        std::fprintf(stderr, "reaction_diffusion: %s\n", error.what());
        return 1;
    }
}
