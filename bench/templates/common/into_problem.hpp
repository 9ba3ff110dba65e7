// What the rows of the routines that take layouts share. They read A and B and write X. Their peer
// is the row of the plain routine. It follows common/batch_problem.hpp.

namespace tephra::z::timed {
namespace {

struct LaidOutMatrices {
    LaidOutMatrices(int m, int n, const Size& size, magma_queue_t queue)
        : by_rows(size.row_major),
          stored(by_rows ? n : m, by_rows ? m : n, (by_rows ? n : m) | (size.ld - size.rows),
                 size.batch, queue) {}

    [[nodiscard]] Scalar* first() const { return stored[0]; }

    [[nodiscard]] tephra_layout_t layout() const {
        return {by_rows ? MagmaRowMajor : MagmaColMajor, stored.ld, stored.stride()};
    }

    [[nodiscard]] Dense<Scalar> member(Index b) const {
        Dense<Scalar> X = stored.member(b);
        if (!by_rows) return X;
        return Dense<Scalar>::tabulate(X.cols, X.rows, [&](int i, int j) { return X(j, i); });
    }

    bool by_rows;
    Matrices stored;
};

class IntoProblem : public BatchProblem {
public:
    void restore() override {
        magma_memset_async(X_.first(), -1, X_.stored.entries.size() * sizeof(Scalar), queue_);
    }

protected:
    /// X has the shape of B if the routine `solves`, and else that of A.
    IntoProblem(Size size, const Context& context, bool solves)
        : BatchProblem(size, context),
          B_(m_, solves ? size.nrhs : 1, size, queue_),
          X_(m_, solves ? size.nrhs : n_, size, queue_) {
        fill_random(A_.stored.entries, queue_);
        fill_random(B_.stored.entries, queue_, Draw::second);
        vendor = nullptr;
        bytes = A_.stored.bytes() + X_.stored.bytes(solves ? 2 : 1);
    }

    LaidOutMatrices A_{m_, n_, size_, queue_};
    LaidOutMatrices B_;
    LaidOutMatrices X_;
    DeviceArray<int> info_{static_cast<std::size_t>(count_)};
};

/// With the batches of the plain rows, which stop at `largest_batch`.
template <class Rows>
Benchmark laid_out_rows(const char* routine, int largest_batch,
                        const std::vector<tuning::Parameter*>& parameters = {}) {
    Benchmark rows = rows_of<Rows>(routine, 256, parameters);
    rows.largest_batch = largest_batch;
    rows.takes_layouts = true;
    return rows;
}

}  // namespace
}  // namespace tephra::z::timed
