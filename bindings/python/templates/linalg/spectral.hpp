// Eigenvalues, singular values, and what follows from them.

#include <limits>

namespace tephra::z::linalg {
namespace {

class SpectralCall {
public:
    SpectralCall(const Request& request, Queue& queue)
        : request_(request),
          options_(request.options),
          queue_(queue),
          count_(request.count()),
          A_(stack_of<Scalar>(request.inputs[0], request.batch_shape()), count_, queue),
          k_(std::min(A_->rows, A_->cols)),
          info_(request, queue) {}

    void eigh() const { diagonalize(values(0), has_vectors() ? result(1) : View{}); }

    void svd() const {
        const View U = has_vectors() ? result(0) : View{};
        const View VH = has_vectors() ? result(2) : View{};
        Real* const S = values(has_vectors() ? 1 : 0);
        if (!options_.hermitian) return decompose(U, S, VH);

        using Sort = SortByModulus<Scalar>;
        const Temporary<Real> W({k_, 1, count_}, queue_);
        const Temporary<Scalar> Z({U.rows, U.cols, count_}, queue_);
        diagonalize(W->data, *Z);
        for_each_stripe({std::clamp(U.rows, 1, Sort::threads_per_column), k_, count_},
                        Sort{{W->data, k_}, *Z, U, S, VH}, queue_);
    }

    void matrix_rank() const {
        auto* const ranks = static_cast<int*>(request_.results[0].data);
        if (!options_.hermitian) return invert({}, ranks);

        const Temporary<Real> W({k_, 1, count_}, queue_);
        diagonalize(W->data, {});
        for_each_stripe({1, 1, count_}, CountRank<Scalar>{with_cutoffs(W->data), ranks}, queue_);
    }

    void pinv() const {
        const View X = result(0);
        if (!options_.hermitian || X.empty()) return invert(X, nullptr);

        // X = Z diag(W)^+ Z^H lies by rows, so gemm gives its transpose, from that of Z.
        const Temporary<Real> W({k_, 1, count_}, queue_);
        const Temporary<Scalar> ZT({k_, k_, count_}, queue_);
        const Temporary<Scalar> divided({k_, k_, count_}, queue_);
        diagonalize(W->data, ZT->transpose());
        for_each_stripe({k_, k_, count_},
                        DivideVectors<Scalar>{with_cutoffs(W->data), *ZT, *divided}, queue_);
        const int stride = as_int(ZT->member_step);
        magmablas_zgemm_batched_strided(MagmaConjTrans, MagmaNoTrans, k_, k_, k_, MAGMA_Z_ONE,
                                        divided->data, k_, stride, ZT->data, k_, stride,
                                        MAGMA_Z_ZERO, X.data, k_, stride, count_, &queue_);
    }

private:
    [[nodiscard]] bool has_vectors() const { return request_.results.size() > 1; }

    [[nodiscard]] View result(int number) const {
        return evenly_spaced(stack_of<Scalar>(request_.results[number], request_.batch_shape()));
    }

    [[nodiscard]] Real* values(int number) const {
        return static_cast<Real*>(request_.results[number].data);
    }

    [[nodiscard]] Eigenvalues<Real> with_cutoffs(Real* W) const {
        const Real usual = static_cast<Real>(k_) * std::numeric_limits<Real>::epsilon();
        return {W, k_, options_.rcond < 0 ? usual : static_cast<Real>(options_.rcond),
                static_cast<Real>(options_.atol)};
    }

    /// Vectors that are not wanted are empty.
    void diagonalize(Real* W, const View& Z) const {
        require_success(tephra_zheev_batched_into(Z.empty() ? MagmaNoVec : MagmaVec, options_.uplo,
                                                  k_, A_->data, layout_of(*A_), W, k_, Z.data,
                                                  layout_of(Z), info_.data(), count_, &queue_));
    }

    void decompose(const View& U, Real* S, const View& VH) const {
        const auto job = [&](const View& X) {
            if (X.empty()) return MagmaNoVec;
            return options_.full ? MagmaAllVec : MagmaSomeVec;
        };
        require_success(tephra_zgesvd_batched_into(
            job(U), job(VH), A_->rows, A_->cols, A_->data, layout_of(*A_), S, k_, U.data,
            layout_of(U), VH.data, layout_of(VH), info_.data(), count_, &queue_));
    }

    void invert(const View& X, int* ranks) const {
        require_success(tephra_zpinv_batched_into(
            A_->rows, A_->cols, A_->data, layout_of(*A_), X.data, layout_of(X),
            static_cast<Real>(options_.atol), static_cast<Real>(options_.rcond), ranks,
            info_.data(), count_, &queue_));
    }

    const Request& request_;
    const Options& options_;
    Queue& queue_;
    int count_;
    Input<Scalar> A_;
    int k_;  ///< the number of values of each member
    Info info_;
};

}  // namespace
}  // namespace tephra::z::linalg
