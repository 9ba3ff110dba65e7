// For arrays, whose matrices have one size.

namespace tephra::z::linalg {
namespace {

class BatchCall {
public:
    BatchCall(const Request& request, Queue& queue)
        : request_(request), options_(request.options), queue_(queue), count_(request.count()) {}

    void enqueue() const {
        switch (request_.operation) {
            case Operation::solve: return solve();
            case Operation::inv: return invert();
            case Operation::det:
            case Operation::slogdet: return multiply_pivots();
            case Operation::cholesky: return factor_cholesky();
            case Operation::lu_factor: return factor_lu();
            case Operation::lu_solve: return solve_with_given_lu();
            case Operation::cho_solve: return solve_with_cholesky();
            case Operation::solve_triangular: return solve_with_triangle();
            case Operation::solve_banded: return solve_with_band();
            case Operation::qr: return factor_qr();
            case Operation::lstsq: return solve_least_squares();
            case Operation::eigh: return SpectralCall(request_, queue_).eigh();
            case Operation::svd: return SpectralCall(request_, queue_).svd();
            case Operation::pinv: return SpectralCall(request_, queue_).pinv();
            case Operation::matrix_rank: return SpectralCall(request_, queue_).matrix_rank();
        }
    }

private:
    template <class T = Scalar>
    [[nodiscard]] Stack<T> stack(int input) const {
        return stack_of<T>(request_.inputs[input], request_.batch_shape());
    }

    [[nodiscard]] Input<Scalar> input(const Stack<Scalar>& stack) const {
        return {stack, count_, queue_};
    }

    template <class T = Scalar>
    [[nodiscard]] Matrices<T> result(int number = 0) const {
        return evenly_spaced(stack_of<T>(request_.results[number], request_.batch_shape()));
    }

    void solve() const {
        const Stack<Scalar> given = stack(0);
        const auto A = input(options_.trans == MagmaTrans ? given.transpose() : given);
        const auto B = input(stack(1));
        const View X = result();
        const int n = A->rows;
        if (count_ == 1 || !given.axes.are_shared()) {
            return require_success(tephra_zgesv_batched_fused(
                n, X.cols, A->data, layout_of(*A), B->data, layout_of(*B), X.data, layout_of(X),
                request_.info, count_, &queue_));
        }
        // One matrix serves the whole batch, and is factored once.
        const Info info(request_, queue_);
        const Temporary<Scalar> LU({n, n, 1}, queue_);
        const Temporary<int> pivots({n, 1, 1}, queue_);
        require_success(tephra_zgetrf_batched_into(n, n, A->data, layout_of(*A), LU->data,
                                                   layout_of(*LU), pivots->data, 0, info.data(), 1,
                                                   &queue_));
        solve_with_lu(MagmaNoTrans, *LU, *pivots, *B, X);
        check_factors(*LU, X);
    }

    void invert() const {
        const auto A = input(stack(0));
        const View X = result();
        require_success(tephra_zgetri_batched_fused(X.rows, A->data, layout_of(*A), X.data,
                                                    layout_of(X), request_.info, count_, &queue_));
    }

    void multiply_pivots() const {
        const auto A = input(stack(0));
        take_determinants<Scalar>(request_, queue_, [&](Determinants<Scalar> parts) {
            require_success(tephra_zgedet_batched_fused(A->rows, A->data, layout_of(*A),
                                                        parts.signs, parts.logarithms,
                                                        request_.info, count_, &queue_));
        });
    }

    void factor_cholesky() const {
        const auto A = input(stack(0));
        const View L = result();
        if (options_.as_lapack)
            backend().fill(L.data, 0, sizeof(Scalar) * L.rows * L.cols * count_, queue_.stream);
        require_success(cholesky_routine()(options_.uplo, L.rows, A->data, layout_of(*A), L.data,
                                           layout_of(L), request_.info, count_, &queue_));
    }

    [[nodiscard]] decltype(&tephra_zpotrf_batched_fused) cholesky_routine() const {
        if (options_.as_lapack) return tephra_zpotrf_batched_into;
        //% if single
        if (options_.split) return tephra_zpotrf_split_batched_fused;
        //% endif
        return tephra_zpotrf_batched_fused;
    }

    void factor_lu() const {
        const auto A = input(stack(0));
        const View LU = result();
        const Matrices<int> pivots = result<int>(1);
        const Info info(request_, queue_);
        require_success(tephra_zgetrf_batched_into(
            LU.rows, LU.cols, A->data, layout_of(*A), LU.data, layout_of(LU), pivots.data,
            pivots.member_step, info.data(), count_, &queue_));
        if (options_.as_lapack) return;
        for_each_stripe({1, pivots.rows, count_}, CountPivotsFromZero{pivots}, queue_);
        mark_failures(LU, info);
    }

    void solve_with_given_lu() const {
        const auto LU = input(stack(0));
        const GivenPivots given{stack<int>(1), options_.as_lapack ? 1 : 0};
        const int distinct = given.values.axes.are_shared() ? 1 : count_;
        const Temporary<int> pivots({LU->rows, 1, distinct}, queue_);
        for_each_stripe({1, LU->rows, distinct}, ImportPivots{given, *pivots}, queue_);
        solve_with_lu(options_.trans, *LU, *pivots, *input(stack(2)), result());
        check_factors(*LU, result(), given);
    }

    void solve_with_lu(magma_trans_t trans, const View& LU, const Matrices<int>& pivots,
                       const View& B, const View& X) const {
        require_success(tephra_zgetrs_batched_into(
            trans, X.rows, X.cols, LU.data, layout_of(LU), pivots.data, pivots.member_step, B.data,
            layout_of(B), X.data, layout_of(X), count_, &queue_));
    }

    void solve_with_cholesky() const {
        const auto L = input(stack(0));
        const auto B = input(stack(1));
        const View X = result();
        //% if complex
        // potrs may take the diagonal to be real, where SciPy and the derivatives do not.
        const bool upper = options_.uplo == MagmaUpper;
        substitute(upper ? MagmaConjTrans : MagmaNoTrans, *L, *B, X);
        substitute(upper ? MagmaNoTrans : MagmaConjTrans, *L, X, X);
        //% else
        require_success(tephra_zpotrs_batched_into(options_.uplo, X.rows, X.cols, L->data,
                                                   layout_of(*L), B->data, layout_of(*B), X.data,
                                                   layout_of(X), count_, &queue_));
        //% endif
        check_factors(*L, X);
    }

    void solve_with_triangle() const {
        const auto A = input(stack(0));
        const View X = result();
        substitute(options_.trans, *A, *input(stack(1)), X);
        if (options_.diag == MagmaUnit) return set_info(request_.info, count_, 0, queue_);
        check_factors(*A, X);
    }

    void substitute(magma_trans_t trans, const View& A, const View& B, const View& X) const {
        require_success(tephra_ztrsm_batched_into(
            MagmaLeft, options_.uplo, trans, options_.diag, X.rows, X.cols, MAGMA_Z_ONE, A.data,
            layout_of(A), B.data, layout_of(B), X.data, layout_of(X), count_, &queue_));
    }

    /// SciPy's band is LAPACK's without the rows for the fill.
    void solve_with_band() const {
        const View X = result();
        const int n = X.rows;
        if (n == 0) return set_info(request_.info, count_, 0, queue_);
        const int kl = options_.below;
        const int ku = options_.above;
        const int ld = as_int(Index{2} * kl + ku + 1);
        const int stride = as_int(Index{ld} * n);
        const int stride_x = as_int(Index{n} * X.cols);
        const Temporary<Scalar> band({ld, n, count_}, queue_);
        const Temporary<int> pivots({n, 1, count_}, queue_);
        gather(stack(0), {band->data + kl, ld - kl, n, 1, ld, stride}, count_, queue_);

        std::optional<Temporary<Scalar>> by_columns;
        const View B = X.by_rows() ? *by_columns.emplace(Extents{n, X.cols, count_}, queue_) : X;
        gather(stack(1), B, count_, queue_);

        const Info info(request_, queue_);
        if (options_.trans == MagmaNoTrans) {
            require_success(magma_zgbsv_batched_strided(n, kl, ku, B.cols, band->data, ld, stride,
                                                        pivots->data, n, B.data, n, stride_x,
                                                        info.data(), count_, &queue_));
        } else {
            const Scratch<int> unread(count_, queue_);
            require_success(magma_zgbtrf_batched_strided(n, n, kl, ku, band->data, ld, stride,
                                                         pivots->data, n, info.data(), count_,
                                                         &queue_));
            require_success(magma_zgbtrs_batched_strided(
                options_.trans, n, kl, ku, B.cols, band->data, ld, stride, pivots->data, n, B.data,
                n, stride_x, unread.data(), count_, &queue_));
        }
        if (by_columns) {
            Stack<Scalar> solutions{B};
            solutions.axes.prepend(count_, stride_x);
            gather(solutions, X, count_, queue_);
        }
        mark_failures(X, info);
    }

    void factor_qr() const {
        const auto A = input(stack(0));
        const bool has_Q = request_.results.size() > 1;
        const View Q = has_Q ? result() : View{};
        const View R = result(has_Q ? 1 : 0);
        require_success(tephra_zgeqrf_batched_fused(A->rows, A->cols, R.rows, A->data,
                                                    layout_of(*A), Q.data, layout_of(Q), R.data,
                                                    layout_of(R), count_, &queue_));
        set_info(request_.info, count_, 0, queue_);
    }

    void solve_least_squares() const {
        const auto A = input(stack(0));
        const auto B = input(stack(1));
        const View X = result();
        require_success(tephra_zgelsy_batched_fused(
            A->rows, A->cols, X.cols, A->data, layout_of(*A), B->data, layout_of(*B), X.data,
            layout_of(X), static_cast<Real>(options_.rcond),
            static_cast<int*>(request_.results[1].data), request_.info, count_, &queue_));
    }

    void mark_failures(const View& X, const Info& info) const {
        const View stored = X.by_rows() ? X.transpose() : X;
        for_each_stripe({1, stored.cols, count_}, MarkFailure<Scalar>{stored, info.data()}, queue_);
    }

    void check_factors(View factors, const View& X, const GivenPivots& pivots = {}) const {
        if (options_.as_lapack) factors.data = nullptr;
        if (options_.as_lapack && pivots.values.first.data == nullptr) return;
        set_info(request_.info, count_, 0, queue_);
        for_each_stripe({1, factors.rows, count_},
                        CheckFactors<Scalar>{factors, pivots, X, request_.info}, queue_);
    }

    const Request& request_;
    const Options& options_;
    Queue& queue_;
    int count_;
};

}  // namespace
}  // namespace tephra::z::linalg
