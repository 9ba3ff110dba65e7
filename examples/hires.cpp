// Stiff chemistry in many cells at once, all on the device.
//
// HIRES, from the Bari test set for initial value problems, follows eight species in a plant's
// response to light. Each cell starts from its own state and takes its own steps, by the Rosenbrock
// method RODAS3. A step costs one LU of order 8 and four solves. The program does these in two
// ways: by the library's batched calls between its own kernels, and within one kernel. Cell 0
// starts from the published state, and is checked against the published answer.
//
// For a GPU, compile it with nvcc -x cu --extended-lambda. Usage: hires [cells]

#include <algorithm>
#include <charconv>
#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <stdexcept>
#include <string_view>
#include <vector>

#include "tephra.cuh"
#include "tephra.hpp"

#ifdef __CUDACC__
#define ANYWHERE __host__ __device__
#else
#define ANYWHERE
#endif

namespace {

namespace thread = tephra::thread;

// ---- The chemistry ----

constexpr int n = 8;  // species
using State = thread::Vector<double, n>;
using Matrix = thread::Matrix<double, n>;

constexpr double end_time = 321.8122;
constexpr double published_end[n]{7.371312573e-4, 1.442485726e-4, 5.888729741e-5, 1.175651343e-3,
                                  2.386356199e-3, 6.238968253e-3, 2.849998395e-3, 2.850001605e-3};

ANYWHERE State rates(const State& y) {
    const double binding = 280 * y(5) * y(7);
    State f;
    f(0) = -1.71 * y(0) + 0.43 * y(1) + 8.32 * y(2) + 0.0007;
    f(1) = 1.71 * y(0) - 8.75 * y(1);
    f(2) = -10.03 * y(2) + 0.43 * y(3) + 0.035 * y(4);
    f(3) = 8.32 * y(1) + 1.71 * y(2) - 1.12 * y(3);
    f(4) = -1.745 * y(4) + 0.43 * y(5) + 0.43 * y(6);
    f(5) = -binding + 0.69 * y(3) + 1.71 * y(4) - 0.43 * y(5) + 0.69 * y(6);
    f(6) = binding - 1.81 * y(6);
    f(7) = -f(6);
    return f;
}

/// shift I - J, for the Jacobian J of the rates.
ANYWHERE Matrix shifted_jacobian(const State& y, double shift) {
    const double by_y5 = 280 * y(7);
    const double by_y7 = 280 * y(5);
    const double J[n][n]{
        {-1.71, 0.43, 8.32, 0, 0, 0, 0, 0},   {1.71, -8.75, 0, 0, 0, 0, 0, 0},
        {0, 0, -10.03, 0.43, 0.035, 0, 0, 0}, {0, 8.32, 1.71, -1.12, 0, 0, 0, 0},
        {0, 0, 0, 0, -1.745, 0.43, 0.43, 0},  {0, 0, 0, 0.69, 1.71, -by_y5 - 0.43, 0.69, -by_y7},
        {0, 0, 0, 0, 0, by_y5, -1.81, by_y7}, {0, 0, 0, 0, 0, -by_y5, 1.81, -by_y7}};
    Matrix A;
    A.for_each([&](int i, int j, double& entry) { entry = (i == j ? shift : 0) - J[i][j]; });
    return A;
}

// ---- One cell's steps ----

constexpr int stages = 4;
constexpr double relative_tolerance = 1e-6;
constexpr double absolute_tolerance = 1e-10;

/// One cell's k_s, which are `stride` apart.
struct Stages {
    const State* k;
    std::size_t stride;

    [[nodiscard]] ANYWHERE State added_to(State sum, int count, const double* weights,
                                          double scale) const {
        for (int s = 0; s < count; ++s) {
            for (int i = 0; i < n; ++i) sum(i) += scale * weights[s] * k[s * stride](i);
        }
        return sum;
    }
    [[nodiscard]] ANYWHERE const State& last() const { return k[(stages - 1) * stride]; }
};

/// Stage s solves (2 I / h - J) k_s = f(y + sum a_sj k_j) + sum c_sj k_j / h. The step is
/// 2 k_0 + k_2 + k_3, and the last stage alone estimates its error.
struct Cell {
    State y;
    double time_left = end_time;  ///< NaN after a failure
    double h = 1e-4;
    int steps = 0;

    ANYWHERE explicit Cell(int number = 0) {
        y(0) = 1 + 0.3 * std::sin(1.0 * number);
        y(7) = 0.0057 * (number == 0 ? 1 : 1 + 0.3 * std::cos(1.7 * number));
    }

    [[nodiscard]] ANYWHERE Matrix step_matrix() const { return shifted_jacobian(y, 2 / h); }

    [[nodiscard]] ANYWHERE State right_side(int s, Stages k) const {
        static constexpr double a[stages][stages]{{}, {}, {2}, {2, 0, 1}};
        static constexpr double c[stages][stages]{{}, {4}, {1, -1}, {1, -1, -8.0 / 3}};
        return k.added_to(rates(k.added_to(y, s, a[s], 1)), s, c[s], 1 / h);
    }

    /// Takes the step if it was accurate enough, and sizes the next. `info` is that of its LU.
    ANYWHERE void conclude_step(Stages k, int info) {
        ++steps;
        double squares = 0;
        for (int i = 0; i < n; ++i) {
            const double share =
                k.last()(i) / (absolute_tolerance + relative_tolerance * std::abs(y(i)));
            squares += share * share;
        }
        const double error = std::sqrt(squares / n);
        if (info != 0 || !std::isfinite(error)) time_left = NAN;
        if (error <= 1) {
            constexpr double weights[stages]{2, 0, 1, 1};
            y = k.added_to(y, stages, weights, 1);
            time_left -= h;
        }
        const double growth = std::fmin(std::fmax(0.9 / std::cbrt(error), 0.2), 5.0);
        if (time_left > 0) h = std::fmin(time_left, h * growth);
    }
};

// ---- All the cells ----

bool has_gpu() {
    return std::string_view(tephra_backend_name()) == "cuda";
}

#ifdef __CUDACC__
constexpr int threads = 64;

/// The results go by way of shared memory, so that neighbouring threads write neighbouring words.
/// If each wrote its own, forming the matrices would take longer than factoring and solving.
template <class T, class Make>
__global__ void fill_kernel(T* results, int count, Make make) {
    constexpr int words = sizeof(T) / sizeof(double);
    __shared__ double staged[threads][words | 1];
    const int first = blockIdx.x * threads;
    const int cells = min(threads, count - first);
    if (const int t = threadIdx.x; t < cells) {
        const T result = make(first + t);
        memcpy(staged[t], &result, sizeof(T));
    }
    __syncthreads();
    for (int w = threadIdx.x; w < cells * words; w += threads)
        reinterpret_cast<double*>(results + first)[w] = staged[w / words][w % words];
}
#endif

/// Sets results[c] = make(c) for each cell, in a kernel if there is a GPU.
template <class T, class Make>
void fill(T* results, int count, [[maybe_unused]] magma_queue_t queue, Make make) {
    if (!has_gpu()) {
#ifdef _OPENMP
#pragma omp parallel for
#endif
        for (int c = 0; c < count; ++c) results[c] = make(c);
        return;
    }
#ifdef __CUDACC__
    fill_kernel<<<magma_ceildiv(count, threads), threads, 0, magma_queue_get_cuda_stream(queue)>>>(
        results, count, make);
    if (const cudaError_t error = cudaGetLastError())
        throw std::runtime_error(cudaGetErrorString(error));
#endif
}

/// Each thread takes its cell to the end, with the matrix in its registers.
void integrate_fused(Cell* cells, int count, tephra::Queue& queue) {
    fill(cells, count, queue, [=] ANYWHERE(int c) {
        Cell cell = cells[c];
        while (cell.time_left > 0) {
            Matrix A = cell.step_matrix();
            thread::Pivots<n> pivots;
            const int info = thread::getrf(A, pivots);
            State k[stages];
#ifdef __CUDA_ARCH__
#pragma unroll  // so that the stages stay in registers too
#endif
            for (int s = 0; s < stages; ++s) {
                k[s] = cell.right_side(s, {k, 1});
                thread::getrs(A, pivots, k[s]);
            }
            cell.conclude_step({k, 1}, info);
        }
        return cell;
    });
}

struct ColumnMajor {
    double entries[n * n];
};

/// The cells take each step together. Those that have finished keep the others company.
void integrate_batched(Cell* cells, int count, tephra::Queue& queue) {
    constexpr std::int64_t stride = std::int64_t{n} * n;
    const std::size_t size = count;
    tephra::Buffer<ColumnMajor> matrices(size);
    tephra::Buffer<State> all_stages(size * stages);
    tephra::Buffer<int> swaps(size * n);
    tephra::Buffer<int> infos(size);
    tephra::Buffer<int> flag(1);
    double* const A = matrices.data()->entries;
    State* const k = all_stages.data();
    int* const info = infos.data();
    int* const unfinished = flag.data();
    const auto check = [](int code) {
        if (code != MAGMA_SUCCESS) throw std::runtime_error(magma_strerror(code));
    };
    do {
        fill(matrices.data(), count, queue, [=] ANYWHERE(int c) {
            if (c == 0) *unfinished = 0;
            ColumnMajor matrix{};
            thread::store(cells[c].step_matrix(), matrix.entries);
            return matrix;
        });
        check(
            tephra_dgetrf_batched_strided(n, n, A, n, stride, swaps.data(), n, info, count, queue));
        for (int s = 0; s < stages; ++s) {
            fill(k + s * size, count, queue,
                 [=] ANYWHERE(int c) { return cells[c].right_side(s, {k + c, size}); });
            check(tephra_dgetrs_batched_strided(MagmaNoTrans, n, 1, A, n, stride, swaps.data(), n,
                                                &k[s * size](0), n, n, count, queue));
        }
        fill(cells, count, queue, [=] ANYWHERE(int c) {
            Cell cell = cells[c];
            if (cell.time_left > 0) cell.conclude_step({k + c, size}, info[c]);
            if (cell.time_left > 0) *unfinished = 1;
            return cell;
        });
    } while (flag.download(queue)[0] != 0);
}

struct Outcome {
    double error = 0;  ///< of cell 0, relative to the published answer
    double millions_per_second = 0;
    int steps = 0;  ///< of the slowest cell
};

Outcome run(void (*integrate)(Cell*, int, tephra::Queue&), int count, tephra::Queue& queue) {
    tephra::Buffer<Cell> buffer(count);
    Cell* const cells = buffer.data();
    const double start = magma_sync_wtime(queue);
    fill(cells, count, queue, [] ANYWHERE(int c) { return Cell(c); });
    integrate(cells, count, queue);
    const double seconds = magma_sync_wtime(queue) - start;

    Outcome outcome;
    const std::vector<Cell> results = buffer.download(queue);
    for (const Cell& cell : results) {
        if (cell.time_left != 0)
            throw std::runtime_error("a matrix is singular, or a solution is not finite");
        outcome.steps = std::max(outcome.steps, cell.steps);
        outcome.millions_per_second += stages * cell.steps / seconds / 1e6;
    }
    for (int i = 0; i < n; ++i)
        outcome.error = std::max(outcome.error, std::abs(results[0].y(i) / published_end[i] - 1));
    return outcome;
}

bool compare(int count) {
    tephra::Queue queue;
    const Outcome batched = run(integrate_batched, count, queue);
    const Outcome fused = run(integrate_fused, count, queue);
    const double error = std::max(batched.error, fused.error);
    const bool matches = error < 5e-5;
    std::printf("HIRES: %d cells, up to %d steps to t = %.4f\n", count, fused.steps, end_time);
    std::printf("device: %s (%s)\n", tephra_getdevice_name(), tephra_backend_name());
    std::printf("error:  %.1e relative to the published answer: %s\n", error,
                matches ? "4 digits match" : "TOO LARGE");
    std::printf("speed:  %.1f million systems solved per second by batched calls, %.1f fused\n",
                batched.millions_per_second, fused.millions_per_second);
    return matches;
}

}  // namespace

int main(int argc, char** argv) {
    int cells = 0;
    if (argc > 1) {
        const std::string_view text = argv[1];
        const auto [end, error] = std::from_chars(text.begin(), text.end(), cells);
        if (argc > 2 || error != std::errc() || end != text.end() || cells < 1) {
            std::fprintf(stderr, "usage: hires [number of cells]\n");
            return 2;
        }
    }

#ifndef __CUDACC__
    setenv("TEPHRA_DEVICE", "cpu", 1);  // with no kernels of its own, it must stay on the host
#endif
    if (magma_init() != MAGMA_SUCCESS) return 1;
    if (cells == 0) cells = has_gpu() ? 262144 : 2048;
    bool matches = false;
    try {
        matches = compare(cells);
    } catch (const std::exception& error) {
        std::fprintf(stderr, "hires: %s\n", error.what());
    }
    magma_finalize();
    return matches ? 0 : 1;
}
