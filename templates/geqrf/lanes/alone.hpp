// The scalar code for a lane that has been copied out. It is compiled once for all instruction
// sets.

#ifdef TEPHRA_HAVE_VECTORS
namespace tephra::z::host_batches {
namespace {
namespace alone {

[[gnu::noinline]] Real norm(Matrix<Scalar> column, int rows) {
    return column_norm<Scalar>(OneThreadTeam{}, column, 0, rows);
}

/// For a member of gelsy whose full rank is not proven. W has its R, then its Q^H B, and then a
/// MinimumNorm's space.
[[gnu::noinline]] void solve_any_rank(const GelsArgs& task, Index b, const Scaling<Real>& scaling,
                                      Matrix<Scalar> W) {
    const int n = task.cols;
    const Strided<Scalar> X = task.X[b];
    const MinimumNorm<Scalar, OneThreadTeam> triangle({}, W.strided(), n, task.nrhs,
                                                      &W(0, n + task.nrhs));
    const int rank = triangle.finish(false, task.rcond, [&](int i, int j, Scalar x) {
        X(i, j) = task.unscaled(x, i, scaling, scaling.A.not_finite != 0);
    });
    RankReport{task.info, task.ranks}(b, rank, scaling);
}

}  // namespace alone
}  // namespace
}  // namespace tephra::z::host_batches
#endif
