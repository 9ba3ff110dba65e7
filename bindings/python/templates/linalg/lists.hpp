// For lists, in which each matrix has its own size. The variable-size routines work in place and
// by columns, so they get copies.

namespace tephra::z::linalg {
namespace {

class ListCall {
public:
    ListCall(const Request& request, Queue& queue)
        : request_(request),
          queue_(queue),
          count_(request.listed),
          info_(request, queue),
          A_(input(0), queue) {
        A_.load(input(0));
    }

    void enqueue() const {
        if (request_.operation == Operation::cholesky) return factor_cholesky();
        const Workspace<int> pivots(pivot_shapes(), queue_);
        if (request_.operation == Operation::lu_solve) {
            pivots.load(input<int>(1), 1);
            for_each_stripe({1, 1, count_},
                            CheckEach<Scalar>{A_.matrices(), pivots.matrices(), info_.data()},
                            queue_);
            return solve_with_lu(pivots, input(2));
        }
        require_success(magma_zgetrf_vbatched(A_.rows(), A_.cols(), A_.starts(), A_.leading(),
                                              pivots.starts(), info_.data(), count_, &queue_));
        switch (request_.operation) {
            case Operation::solve: return solve_with_lu(pivots, input(1));
            case Operation::inv: return solve_with_lu(pivots, identities());
            case Operation::det:
            case Operation::slogdet: return multiply_pivots(pivots);
            case Operation::lu_factor:
                A_.store(result(0), info_.data());
                return pivots.store(result<int>(1), nullptr, MagmaFull, -1);
            default: throw Error(MAGMA_ERR_NOT_IMPLEMENTED, "it has no variable-size routine");
        }
    }

private:
    template <class T = Scalar>
    [[nodiscard]] List<T> input(int number) const {
        return list_of<T>(request_.inputs, number, count_);
    }

    template <class T = Scalar>
    [[nodiscard]] List<T> result(int number) const {
        return list_of<T>(request_.results, number, count_);
    }

    [[nodiscard]] List<int> pivot_shapes() const {
        List<int> shapes;
        for (const View& A : input(0))
            shapes.push_back(Matrices<int>::by_columns(nullptr, std::min(A.rows, A.cols), 1));
        return shapes;
    }

    [[nodiscard]] List<Scalar> identities() const {
        List<Scalar> list = input(0);
        for (View& A : list) A.data = nullptr;
        return list;
    }

    void factor_cholesky() const {
        const magma_uplo_t uplo = request_.options.uplo;
        require_success(magma_zpotrf_vbatched(uplo, A_.rows(), A_.starts(), A_.leading(),
                                              info_.data(), count_, &queue_));
        A_.store(result(0), info_.data(), uplo);
    }

    void solve_with_lu(const Workspace<int>& pivots, const List<Scalar>& sides) const {
        const Workspace<Scalar> X(sides, queue_);
        const Scratch<int> unread(count_, queue_);
        X.load(sides);
        require_success(tephra_zgetrs_vbatched(
            request_.options.trans, A_.rows(), X.cols(), A_.starts(), A_.leading(), pivots.starts(),
            X.starts(), X.leading(), unread.data(), count_, &queue_));
        X.store(result(0), info_.data());
    }

    void multiply_pivots(const Workspace<int>& pivots) const {
        take_determinants<Scalar>(request_, queue_, [&](Determinants<Scalar> parts) {
            for_each_stripe({1, 1, count_},
                            MultiplyEachDiagonal<Scalar>{A_.matrices(), pivots.matrices(), parts},
                            queue_);
        });
    }

    const Request& request_;
    Queue& queue_;
    int count_;
    Info info_;
    Workspace<Scalar> A_;
};

}  // namespace
}  // namespace tephra::z::linalg
