// Stiff chemistry in many cells at once.
//
// HIRES, from the Bari test set for initial value problems, follows eight species in a plant's
// response to light. Each cell starts from its own state and takes its own steps, by the Rosenbrock
// method RODAS3. A step costs one LU of order 8 and four solves, which Tephra does for all cells
// together. Cell 0 starts from the published state, and is checked against the published answer.
//
// Usage: hires [cells]

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <cstdio>
#include <stdexcept>
#include <string_view>
#include <vector>

#include "magma_v2.h"

namespace {

// ---- The chemistry ----

constexpr int species = 8;
using State = std::array<double, species>;
using Matrix = std::array<State, species>;  // by columns

constexpr double end_time = 321.8122;
constexpr State published_start{1, 0, 0, 0, 0, 0, 0, 0.0057};
constexpr State published_end{7.371312573e-4, 1.442485726e-4, 5.888729741e-5, 1.175651343e-3,
                              2.386356199e-3, 6.238968253e-3, 2.849998395e-3, 2.850001605e-3};

State rates(const State& y) {
    const double binding = 280 * y[5] * y[7];
    return {-1.71 * y[0] + 0.43 * y[1] + 8.32 * y[2] + 0.0007,
            1.71 * y[0] - 8.75 * y[1],
            -10.03 * y[2] + 0.43 * y[3] + 0.035 * y[4],
            8.32 * y[1] + 1.71 * y[2] - 1.12 * y[3],
            -1.745 * y[4] + 0.43 * y[5] + 0.43 * y[6],
            -binding + 0.69 * y[3] + 1.71 * y[4] - 0.43 * y[5] + 0.69 * y[6],
            binding - 1.81 * y[6],
            -binding + 1.81 * y[6]};
}

Matrix jacobian(const State& y) {
    const double by_y5 = 280 * y[7];
    const double by_y7 = 280 * y[5];
    return {{{-1.71, 1.71, 0, 0, 0, 0, 0, 0},
             {0.43, -8.75, 0, 8.32, 0, 0, 0, 0},
             {8.32, 0, -10.03, 1.71, 0, 0, 0, 0},
             {0, 0, 0.43, -1.12, 0, 0.69, 0, 0},
             {0, 0, 0.035, 0, -1.745, 1.71, 0, 0},
             {0, 0, 0, 0, 0.43, -by_y5 - 0.43, by_y5, -by_y5},
             {0, 0, 0, 0, 0.43, 0.69, -1.81, 1.81},
             {0, 0, 0, 0, 0, -by_y7, by_y7, -by_y7}}};
}

// ---- The linear algebra: everything that touches Tephra ----

void check(magma_int_t code) {
    if (code != MAGMA_SUCCESS) throw std::runtime_error(magma_strerror(code));
}

template <class T>
class DeviceArray {
public:
    explicit DeviceArray(std::size_t size) { check(magma_malloc(&memory_, size * sizeof(T))); }
    ~DeviceArray() { magma_free(memory_); }
    DeviceArray(const DeviceArray&) = delete;
    DeviceArray& operator=(const DeviceArray&) = delete;

    [[nodiscard]] T* data() const { return static_cast<T*>(memory_); }

private:
    void* memory_ = nullptr;
};

class BatchSolver {
public:
    long long systems = 0;
    double seconds = 0;  ///< in the factorisations and solves, without the copies

    BatchSolver(std::size_t cells, magma_queue_t queue)
        : count_(static_cast<int>(cells)),
          queue_(queue),
          A_(cells * n * n),
          b_(cells * n),
          pivots_(cells * n),
          info_(cells),
          A_array_(cells),
          b_array_(cells),
          pivots_array_(cells) {
        magma_dset_pointer(A_array_.data(), A_.data(), n, 0, 0, n * n, count_, queue);
        magma_dset_pointer(b_array_.data(), b_.data(), n, 0, 0, n, count_, queue);
        magma_iset_pointer(pivots_array_.data(), pivots_.data(), n, 0, 0, n, count_, queue);
    }

    void factor(const std::vector<Matrix>& matrices) {
        magma_dsetmatrix(n * n, count_, matrices[0][0].data(), n * n, A_.data(), n * n, queue_);
        const double start = magma_wtime();
        check(magma_dgetrf_batched(n, n, A_array_.data(), n, pivots_array_.data(), info_.data(),
                                   count_, queue_));
        seconds += magma_sync_wtime(queue_) - start;

        std::vector<magma_int_t> info(count_);
        magma_igetvector(count_, info_.data(), 1, info.data(), 1, queue_);
        if (*std::ranges::max_element(info) > 0) throw std::runtime_error("a matrix is singular");
    }

    /// Overwrites each right-hand side with its solution.
    void solve(std::vector<State>& vectors) {
        magma_dsetmatrix(n, count_, vectors[0].data(), n, b_.data(), n, queue_);
        const double start = magma_wtime();
        check(magma_dgetrs_batched(MagmaNoTrans, n, 1, A_array_.data(), n, pivots_array_.data(),
                                   b_array_.data(), n, count_, queue_));
        seconds += magma_sync_wtime(queue_) - start;
        magma_dgetmatrix(n, count_, b_.data(), n, vectors[0].data(), n, queue_);
        systems += count_;
    }

private:
    static constexpr int n = species;

    int count_;
    magma_queue_t queue_;
    DeviceArray<double> A_, b_;
    DeviceArray<magma_int_t> pivots_, info_;
    DeviceArray<double*> A_array_, b_array_;
    DeviceArray<magma_int_t*> pivots_array_;
};

// ---- The integrator ----

// Stage s solves (I / (h gamma) - J) k_s = f(y + sum a_sj k_j) + sum c_sj k_j / h. The step is
// sum m_j k_j, and the last stage alone estimates its error.
constexpr int stages = 4;
using Weights = std::array<double, stages>;
constexpr double rodas_gamma = 0.5;
constexpr std::array<Weights, stages> rodas_a{{{}, {}, {2}, {2, 0, 1}}};
constexpr std::array<Weights, stages> rodas_c{{{}, {4}, {1, -1}, {1, -1, -8.0 / 3}}};
constexpr Weights rodas_m{2, 0, 1, 1};

constexpr double relative_tolerance = 1e-6;
constexpr double absolute_tolerance = 1e-10;

struct Cell {
    State y = published_start;
    double time_left = end_time;
    double h = 1e-4;
    std::array<State, stages> k{};

    [[nodiscard]] State plus_stages(State sum, const Weights& weights, double scale = 1) const {
        for (int s = 0; s < stages; ++s) {
            if (weights[s] == 0) continue;
            for (int i = 0; i < species; ++i) sum[i] += scale * weights[s] * k[s][i];
        }
        return sum;
    }

    [[nodiscard]] Matrix step_matrix() const {
        Matrix matrix = jacobian(y);
        for (int j = 0; j < species; ++j) {
            for (double& entry : matrix[j]) entry = -entry;
            matrix[j][j] += 1 / (h * rodas_gamma);
        }
        return matrix;
    }

    [[nodiscard]] State right_hand_side(int s) const {
        return plus_stages(rates(plus_stages(y, rodas_a[s])), rodas_c[s], 1 / h);
    }

    /// Takes the step if it was accurate enough, and sizes the next.
    void conclude_step() {
        if (time_left == 0) return;  // it only keeps the others company
        double error = 0;
        for (int i = 0; i < species; ++i) {
            error += std::pow(
                k[stages - 1][i] / (absolute_tolerance + relative_tolerance * std::abs(y[i])), 2);
        }
        error = std::sqrt(error / species);
        if (!std::isfinite(error)) throw std::runtime_error("the solution is not finite");
        if (error <= 1) {
            y = plus_stages(y, rodas_m);
            time_left -= h;
        }
        if (time_left > 0)
            h = std::min(time_left, h * std::clamp(0.9 / std::cbrt(error), 0.2, 5.0));
    }
};

/// Returns the number of steps that the slowest cell took.
int integrate(std::vector<Cell>& cells, BatchSolver& solver) {
    std::vector<Matrix> matrices(cells.size());
    std::vector<State> vectors(cells.size());
    int steps = 0;
    for (; std::ranges::any_of(cells, [](const Cell& cell) { return cell.time_left > 0; });
         ++steps) {
        std::ranges::transform(cells, matrices.begin(), &Cell::step_matrix);
        solver.factor(matrices);
        for (int s = 0; s < stages; ++s) {
            std::ranges::transform(cells, vectors.begin(),
                                   [&](const Cell& cell) { return cell.right_hand_side(s); });
            solver.solve(vectors);
            for (std::size_t c = 0; c < cells.size(); ++c) cells[c].k[s] = vectors[c];
        }
        std::ranges::for_each(cells, &Cell::conclude_step);
    }
    return steps;
}

bool run(int count, magma_queue_t queue) {
    std::vector<Cell> cells(count);
    for (int c = 1; c < count; ++c) {
        cells[c].y[0] *= 1 + 0.3 * std::sin(c);
        cells[c].y[7] *= 1 + 0.3 * std::cos(1.7 * c);
    }

    BatchSolver solver(cells.size(), queue);
    const double start = magma_wtime();
    const int steps = integrate(cells, solver);
    const double seconds = magma_wtime() - start;

    double error = 0;
    for (int i = 0; i < species; ++i)
        error = std::max(error, std::abs(cells[0].y[i] / published_end[i] - 1));
    const bool matches = error < 5e-5;
    const double millions = static_cast<double>(solver.systems) / 1e6;
    std::printf("HIRES: %d cells, %d steps to t = %.4f, in %.2f s\n", count, steps, end_time,
                seconds);
    std::printf("device: %s (%s)\n", tephra_getdevice_name(), tephra_backend_name());
    std::printf("error:  %.1e relative to the published answer: %s\n", error,
                matches ? "4 digits match" : "TOO LARGE");
    std::printf(
        "speed:  %.1f million systems solved per second in Tephra, %.1f with copies and "
        "chemistry\n",
        millions / solver.seconds, millions / seconds);
    return matches;
}

}  // namespace

int main(int argc, char** argv) {
    int cells = 2048;
    if (argc > 1) {
        const std::string_view text = argv[1];
        const auto [end, error] = std::from_chars(text.begin(), text.end(), cells);
        if (argc > 2 || error != std::errc() || end != text.end() || cells < 1) {
            std::fprintf(stderr, "usage: hires [number of cells]\n");
            return 2;
        }
    }

    if (magma_init() != MAGMA_SUCCESS) return 1;
    magma_queue_t queue = nullptr;
    magma_queue_create(0, &queue);
    bool matches = false;
    try {
        matches = run(cells, queue);
    } catch (const std::exception& error) {
        std::fprintf(stderr, "hires: %s\n", error.what());
    }
    magma_queue_destroy(queue);
    magma_finalize();
    return matches ? 0 : 1;
}
