// What the kernels and steps of least squares are given.

namespace tephra::z {

struct GelsArgs {
    StridedBatch<Scalar> F;  ///< rows >= cols. gels overwrites it with its factors.
    int rows;
    int cols;
    bool transposed;  ///< the system is F^T x = b
    bool conjugated;  ///< it has the conjugate of that matrix
    StridedBatch<Scalar> B;
    StridedBatch<Scalar> X;  ///< may be B
    int nrhs;
    int count;
    int* info;  ///< gelsy's may be null

    // For gelsy.

    bool any_rank = false;
    Real rcond = 0;
    int* ranks = nullptr;  ///< may be null

    [[nodiscard]] TEPHRA_HOST_DEVICE int equations() const { return transposed ? cols : rows; }
    [[nodiscard]] TEPHRA_HOST_DEVICE int unknowns() const { return transposed ? rows : cols; }

    /// gels leaves the residuals' components below the solutions.
    [[nodiscard]] TEPHRA_HOST_DEVICE int result_rows() const {
        return any_rank ? unknowns() : rows;
    }

    [[nodiscard]] GelsArgs members(Range some) const {
        GelsArgs part = *this;
        part.F = F.members(some);
        part.B = B.members(some);
        part.X = X.members(some);
        part.count = some.size();
        if (info != nullptr) part.info += some.begin;
        if (ranks != nullptr) part.ranks += some.begin;
        return part;
    }

    /// Row i of a result, from that of the scaled problem.
    [[nodiscard]] TEPHRA_HOST_DEVICE Scalar unscaled(Scalar entry, int i,
                                                     const Scaling<Real>& scaling,
                                                     bool failed) const {
        if (failed) return nan_of<Scalar>();
        return entry * (i < unknowns() ? scaling.of_solution() : 1 / scaling.B.scale());
    }
};

/// What gelsy tells of each member. One that is not finite has no rank.
struct RankReport {
    int* info;
    int* ranks;

    TEPHRA_HOST_DEVICE void operator()(Index b, int rank, const Scaling<Real>& scaling) const {
        if (info != nullptr) info[b] = scaling.A.not_finite;
        if (ranks != nullptr) ranks[b] = scaling.A.not_finite != 0 ? 0 : rank;
    }
};

}  // namespace tephra::z
