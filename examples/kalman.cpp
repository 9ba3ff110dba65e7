// A bank of Kalman filters that stays on the device, and the likelihood of each.
//
// A target wanders in a plane, pushed by random accelerations, and its position is measured with
// noise. Each filter assumes another size of those pushes. The one that finds the measurements most
// likely tells how large they are.
//
// Usage: kalman [filters]

#include <algorithm>
#include <charconv>
#include <cmath>
#include <cstdio>
#include <numbers>
#include <random>
#include <string_view>
#include <vector>

#include "tephra.hpp"

namespace {

using Vector = std::vector<double>;
using Batch = tephra::Batch<double>;

constexpr int measured = 2;  // the position, which comes first in the state
constexpr int states = 4;    // and then the velocity
constexpr int steps = 400;
constexpr double noise = 0.5;
constexpr double true_push = 0.2;

// By columns. In a step the state x becomes F x + G a, for an acceleration a.
const Vector motion{1, 0, 0, 0, /**/ 0, 1, 0, 0, /**/ 1, 0, 1, 0, /**/ 0, 1, 0, 1};
const Vector response{0.5, 0, 1, 0, /**/ 0, 0.5, 0, 1};

/// The measurements, step after step.
Vector simulate() {
    std::mt19937 random(1);
    std::normal_distribution<double> normal;
    Vector position(measured);
    Vector velocity(measured);
    Vector track;
    for (int entry = 0; entry < steps * measured; ++entry) {
        const int axis = entry % measured;
        const double push = true_push * normal(random);
        position[axis] += velocity[axis] + push / 2;
        velocity[axis] += push;
        track.push_back(position[axis] + noise * normal(random));
    }
    return track;
}

/// Device memory, and the batch that fills it.
struct Matrices {
    Matrices(int rows, int cols, int count)
        : memory(static_cast<std::size_t>(rows) * cols * count), all(memory, rows, cols, count) {}

    Matrices(const Vector& entries, int rows, int cols, magma_queue_t queue)
        : memory(entries, queue),
          all(memory, rows, cols, static_cast<int>(entries.size()) / rows / cols) {}

    tephra::Buffer<double> memory;
    Batch all;
};

/// G times each size of the pushes.
Vector scaled_responses(const Vector& pushes) {
    Vector all;
    for (const double push : pushes) {
        for (const double entry : response) all.push_back(push * entry);
    }
    return all;
}

class Bank {
public:
    Bank(const Vector& pushes, magma_queue_t queue)
        : queue_(queue),
          count_(static_cast<int>(pushes.size())),
          G_(scaled_responses(pushes), states, measured, queue) {
        tephra::laset(MagmaFull, 0, 0, x_.all, queue_);
        tephra::laset(MagmaFull, 0, 1, P_.all, queue_);
        tephra::laset(MagmaFull, 0, 0, misfit_.all, queue_);
    }

    /// x = F x, and P = F P F^T + G G^T.
    void predict() {
        const auto F = F_.all.broadcast(count_);
        const Batch moved = work_.all.block(0, 0, states, 1);
        tephra::gemv(MagmaNoTrans, 1, F, x_.all, 0, moved, queue_);
        tephra::lacpy(MagmaFull, moved, x_.all, queue_);
        tephra::gemm(MagmaNoTrans, MagmaNoTrans, 1, F, P_.all, 0, work_.all, queue_);
        tephra::gemm(MagmaNoTrans, MagmaTrans, 1, work_.all, F, 0, P_.all, queue_);
        tephra::gemm(MagmaNoTrans, MagmaTrans, 1, G_.all, G_.all, 1, P_.all, queue_);
    }

    /// All the filters take one measurement z. The innovation z - H x has the covariance
    /// S = H P H^T + R = L L^T, where H picks the position.
    void update(tephra::Batch<const double> z) {
        tephra::laset(MagmaFull, 0, noise * noise, S_.all, queue_);
        tephra::geadd(1, P_.all.block(0, 0, measured, measured), S_.all, queue_);
        tephra::potrf(MagmaLower, S_.all, info_, queue_);

        // [W y] = L^-1 [H P, z - H x], by one solve.
        const Batch W = whitened_.all.block(0, 0, measured, states);
        const Batch y = whitened_.all.block(0, states, measured, 1);
        tephra::lacpy(MagmaFull, P_.all.block(0, 0, measured, states), W, queue_);
        tephra::lacpy(MagmaFull, z.broadcast(count_), y, queue_);
        tephra::geadd(-1, x_.all.block(0, 0, measured, 1), y, queue_);
        tephra::trsm(MagmaLeft, MagmaLower, MagmaNoTrans, MagmaNonUnit, 1, S_.all, whitened_.all,
                     queue_);

        tephra::gemv(MagmaTrans, 1, W, y, 1, x_.all, queue_);
        tephra::gemm(MagmaTrans, MagmaNoTrans, -1, W, W, 1, P_.all, queue_);

        // The misfit grows by log det S + y^T y.
        tephra::podet(S_.all, logdet_.memory, queue_);
        tephra::geadd(1, logdet_.all, misfit_.all, queue_);
        tephra::gemv(MagmaTrans, 1, y, y, 1, misfit_.all, queue_);
        ++updates_;
    }

    /// Of all the measurements so far. This is the only wait for the device.
    [[nodiscard]] Vector log_likelihoods() const {
        Vector all = misfit_.memory.download(queue_);
        for (double& entry : all)
            entry = -0.5 * (entry + updates_ * measured * std::log(2 * std::numbers::pi));
        return all;
    }

private:
    magma_queue_t queue_;
    int count_;
    int updates_ = 0;
    Matrices G_;
    Matrices F_{motion, states, states, queue_};
    Matrices x_{states, 1, count_};
    Matrices P_{states, states, count_};
    Matrices work_{states, states, count_};
    Matrices S_{measured, measured, count_};
    Matrices whitened_{measured, states + 1, count_};
    Matrices logdet_{1, 1, count_};
    Matrices misfit_{1, 1, count_};
    tephra::Buffer<int> info_{static_cast<std::size_t>(count_)};  ///< R keeps S positive definite
};

void run(int filters) {
    Vector pushes(filters);  // from 0.01 to 1
    for (int f = 0; f < filters; ++f) pushes[f] = 0.01 * std::pow(100.0, (f + 0.5) / filters);

    const tephra::Queue queue;
    const Matrices track(simulate(), measured, steps, queue);
    Bank bank(pushes, queue);
    for (int step = 0; step < steps; ++step) {
        bank.predict();
        bank.update(track.all.block(0, step, measured, 1));
    }
    const Vector likelihoods = bank.log_likelihoods();

    std::printf("%d filters on %s (%s)\n\n    push  log likelihood\n", filters,
                tephra_getdevice_name(), tephra_backend_name());
    for (int f = 0; f < filters; f += 1 + filters / 8)
        std::printf("%8.4f  %14.4f\n", pushes[f], likelihoods[f]);
    const auto best = std::ranges::max_element(likelihoods) - likelihoods.begin();
    std::printf("\nlikeliest: %.4f (the target's is %.4f)\n", pushes[best], true_push);
}

}  // namespace

int main(int argc, char** argv) {
    constexpr int most_filters = 10'000'000;
    int filters = 2000;
    if (argc > 1) {
        const std::string_view text = argv[1];
        const auto [end, error] = std::from_chars(text.begin(), text.end(), filters);
        if (argc > 2 || error != std::errc() || end != text.end() || filters < 1 ||
            filters > most_filters) {
            std::fprintf(stderr, "usage: kalman [number of filters, up to %d]\n", most_filters);
            return 2;
        }
    }
    try {
        run(filters);
    } catch (const std::exception& error) {
        std::fprintf(stderr, "kalman: %s\n", error.what());
        return 1;
    }
}
