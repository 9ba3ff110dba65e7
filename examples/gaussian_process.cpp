// Gaussian process regression: a curve and its error bars from noisy samples.
//
// The samples y at the points x have covariance K(i, j) = k(x[i], x[j]), plus the noise's variance
// on the diagonal. One Cholesky factor of K gives the likelihood of a length scale, by which the
// best of a few is chosen, and then the mean and the variance of the curve at any other point.
//
// Usage: gaussian_process [samples]

#include <charconv>
#include <cmath>
#include <cstdio>
#include <memory>
#include <numbers>
#include <numeric>
#include <random>
#include <stdexcept>
#include <string_view>
#include <vector>

#include "magma_v2.h"

namespace {

using Vector = std::vector<double>;

constexpr double noise = 0.1;

double hidden_curve(double x) {
    return std::sin(9 * x) + 0.5 * std::cos(23 * x * x);
}

/// How alike the curve is at each of `rows` and each of `cols`, by columns.
Vector covariance(const Vector& rows, const Vector& cols, double length) {
    Vector K;
    K.reserve(rows.size() * cols.size());
    for (const double b : cols) {
        for (const double a : rows) K.push_back(std::exp(-0.5 * std::pow((a - b) / length, 2)));
    }
    return K;
}

double dot(const double* a, const double* b, int n) {
    return std::inner_product(a, a + n, b, 0.0);
}

void check(magma_int_t info) {
    if (info > 0) throw std::runtime_error("the covariance is not positive definite");
    if (info < 0) throw std::runtime_error(magma_strerror(info));
}

using OnDevice = std::unique_ptr<double, void (*)(double*)>;

/// The copies here take a null queue, which is the default stream.
OnDevice upload(const Vector& entries, int rows) {
    double* memory = nullptr;
    check(magma_dmalloc(&memory, entries.size()));
    const auto cols = static_cast<int>(entries.size() / rows);
    magma_dsetmatrix(rows, cols, entries.data(), rows, memory, rows, nullptr);
    return {memory, [](double* used) { magma_free(used); }};
}

struct Prediction {
    double mean;
    double deviation;
};

class Model {
public:
    Model(const Vector& x, const Vector& y, double length)
        : x_(x), n_(static_cast<int>(x.size())), length_(length), L_(factor()), weights_(solve(y)) {
        // The determinant of K is the square of the product of L's diagonal.
        Vector diagonal(n_);
        magma_dgetvector(n_, L_.get(), n_ + 1, diagonal.data(), 1, nullptr);
        log_likelihood_ =
            -0.5 * (dot(y.data(), weights_.data(), n_) + n_ * std::log(2 * std::numbers::pi));
        for (const double entry : diagonal) log_likelihood_ -= std::log(entry);
    }

    [[nodiscard]] double log_likelihood() const { return log_likelihood_; }

    [[nodiscard]] std::vector<Prediction> predict(const Vector& points) const {
        const Vector k = covariance(x_, points, length_);
        const Vector solved = solve(k);
        std::vector<Prediction> predictions;
        for (std::size_t at = 0; at < k.size(); at += n_) {
            predictions.push_back(
                {dot(&k[at], weights_.data(), n_), std::sqrt(1 - dot(&k[at], &solved[at], n_))});
        }
        return predictions;
    }

private:
    [[nodiscard]] OnDevice factor() const {
        Vector K = covariance(x_, x_, length_);
        for (std::size_t at = 0; at < K.size(); at += n_ + 1) K[at] += noise * noise;
        OnDevice L = upload(K, n_);
        magma_int_t info = 0;
        check(magma_dpotrf_gpu(MagmaLower, n_, L.get(), n_, &info));
        return L;
    }

    /// K^-1 B.
    [[nodiscard]] Vector solve(Vector B) const {
        const OnDevice X = upload(B, n_);
        const auto cols = static_cast<int>(B.size() / n_);
        magma_int_t info = 0;
        check(magma_dpotrs_gpu(MagmaLower, n_, cols, L_.get(), n_, X.get(), n_, &info));
        magma_dgetmatrix(n_, cols, X.get(), n_, B.data(), n_, nullptr);
        return B;
    }

    Vector x_;
    int n_;
    double length_;
    OnDevice L_;
    Vector weights_;
    double log_likelihood_;
};

void run(int samples) {
    std::mt19937 random(1);
    std::uniform_real_distribution<double> place(0, 1);
    std::normal_distribution<double> error(0, noise);
    Vector x(samples);
    Vector y(samples);
    for (int i = 0; i < samples; ++i) {
        x[i] = place(random);
        y[i] = hidden_curve(x[i]) + error(random);
    }
    std::printf("%d samples on %s (%s)\n\nlength  log likelihood\n", samples,
                tephra_getdevice_name(), tephra_backend_name());

    std::unique_ptr<Model> best;
    for (const double length : {0.02, 0.04, 0.08, 0.16, 0.32}) {
        auto model = std::make_unique<Model>(x, y, length);
        std::printf("%6.2f  %14.1f\n", length, model->log_likelihood());
        if (!best || model->log_likelihood() > best->log_likelihood()) best = std::move(model);
    }

    // The last lies beyond the samples, where the model should admit that it knows little.
    const Vector points{0.1, 0.3, 0.5, 0.7, 0.9, 1.3};
    std::printf("\n     x    mean  deviation   curve\n");
    const std::vector<Prediction> predictions = best->predict(points);
    for (std::size_t i = 0; i < points.size(); ++i) {
        std::printf("%6.2f  %6.3f  %9.3f  %6.3f\n", points[i], predictions[i].mean,
                    predictions[i].deviation, hidden_curve(points[i]));
    }
}

}  // namespace

int main(int argc, char** argv) {
    int samples = 2000;
    if (argc > 1) {
        const std::string_view text = argv[1];
        const auto [end, error] = std::from_chars(text.begin(), text.end(), samples);
        if (argc > 2 || error != std::errc() || end != text.end() || samples < 1) {
            std::fprintf(stderr, "usage: gaussian_process [number of samples]\n");
            return 2;
        }
    }
    try {
        run(samples);
    } catch (const std::exception& error) {
        std::fprintf(stderr, "gaussian_process: %s\n", error.what());
        return 1;
    }
}
