// What the rows of eigenvalues and of the SVD share. It follows common/batch_problem.hpp.

#include <optional>

#include "bench/cusolver.hpp"

namespace tephra::z::timed {
namespace {

/// LAPACK's two drivers for each problem: heev and gesvd, or heevd and gesdd.
enum class Driver { qr_iteration, divide_and_conquer };

/// The largest order of cuSOLVER's batched Jacobi methods.
constexpr int largest_jacobi = 32;

/// Whether the last column of V, and every step-th before it, is orthonormal to the others.
bool is_orthonormal(const Dense<Scalar>& V, int step) {
    long double error = 0;
    for (int j = V.cols - 1; j >= 0; j -= step) {
        Dense<Wide> products(V.cols, 1);
        products(j, 0) = -1;
        for (int k = 0; k < V.cols; ++k) {
            for (int i = 0; i < V.rows; ++i)
                products(k, 0) += std::conj(widen_scalar(V(i, k))) * widen_scalar(V(i, j));
        }
        error = worse(error, column_norm(products, 0));
    }
    return in_roundoffs<Scalar>(error, V.rows) < ratio_limit;
}

/// Whether A V = U diag(values) with orthonormal U and V, in the same columns.
bool decomposes(const Dense<Scalar>& A, const Dense<Scalar>& U, const std::vector<Real>& values,
                const Dense<Scalar>& V, int step) {
    const Dense<Wide> a = widen(A);
    long double error = 0;
    for (int j = V.cols - 1; j >= 0; j -= step) {
        auto residual = Dense<Wide>::tabulate(
            A.rows, 1, [&](int i, int) { return widen_scalar(values[j]) * widen_scalar(U(i, j)); });
        for (int k = 0; k < A.cols; ++k) {
            for (int i = 0; i < A.rows; ++i) residual(i, 0) -= a(i, k) * widen_scalar(V(k, j));
        }
        error = worse(error, column_norm(residual, 0));
    }
    return in_roundoffs<Scalar>(error, std::max(A.rows, A.cols) * one_norm(a)) < ratio_limit &&
           is_orthonormal(U, step) && is_orthonormal(V, step);
}

/// A batch of random matrices, which a peer may overwrite, and min(m, n) real values for each.
class SpectralProblem : public BatchProblem {
public:
    void restore() override {
        A_.restore();
        magma_memset_async(values_.data(), -1, values_.size() * sizeof(Real), queue_);
    }

protected:
    SpectralProblem(Size size, const Context& context, bool with_vectors)
        : BatchProblem(size, context), with_vectors_(with_vectors) {
        std::vector<Real*> pointers(count_);
        for (Index b = 0; b < count_; ++b) pointers[b] = values_at(b);
        value_pointers_.upload(pointers, queue_);
        leave_out_cublas();
        bytes = static_cast<double>(values_.size() * sizeof(Real));
    }

    [[nodiscard]] Real* values_at(Index b) const { return values_.data() + b * k_; }

    [[nodiscard]] std::vector<Real> values_of(Index b) const {
        return values_.download(b * k_, k_, queue_);
    }

    /// Within the bound that backward stability gives for each value.
    [[nodiscard]] bool values_are_near(Index b, const std::vector<Real>& expected) const {
        const double norm = std::max(std::abs(expected.front()), std::abs(expected.back()));
        return std::ranges::equal(values_of(b), expected, [&](Real x, Real y) {
            return in_roundoffs<Scalar>(std::abs(x - y), std::max(m_, n_) * norm) < ratio_limit;
        });
    }

#ifdef MAGMA_HAVE_CUDA
    /// Made on a peer's first call, which is not timed.
    template <class T>
    T* peer_workspace(std::size_t entries) {
        if (!workspace_) workspace_.emplace(entries * sizeof(T));
        return reinterpret_cast<T*>(workspace_->data());
    }

    [[nodiscard]] cusolverEigMode_t cusolver_job() const {
        return with_vectors_ ? CUSOLVER_EIG_MODE_VECTOR : CUSOLVER_EIG_MODE_NOVECTOR;
    }
#endif

    bool with_vectors_;
    magma_vec_t job_ = with_vectors_ ? MagmaVec : MagmaNoVec;
    int k_ = std::min(m_, n_);
    Overwritten A_{m_, n_, size_.ld, count_, queue_};
    DeviceArray<int> info_{static_cast<std::size_t>(count_)};
    DeviceArray<Real> values_{info_.size() * k_};
    DeviceArray<Real*> value_pointers_{info_.size()};

private:
    std::optional<DeviceArray<char>> workspace_;
};

/// These take far longer than a factorisation, so their batches are smaller.
template <class Rows>
Benchmark spectral_rows(const char* routine, const std::vector<tuning::Parameter*>& parameters) {
    Benchmark rows = rows_of<Rows>(routine, 0, parameters);
    for (const int n : {2, 3, 4, 6, 8, 12, 16, 24, 32, 48, 64, 96, 128, 192, 256, 512, 1024})
        rows.sizes.push_back({n});
    rows.full_entries = 1 << 24;
    rows.smallest_batch = 1;
    rows.largest_batch = 1 << 18;
    rows.has_strided_form = true;
    return rows;
}

}  // namespace
}  // namespace tephra::z::timed
