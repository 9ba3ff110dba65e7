// Solves with the low-precision factor by products alone.
//
// Substitution is a chain of 2 n steps, which for a few right-hand sides takes several times as
// long as reading the factor. With the inverses of the triangles on the diagonal there is one step
// for each. That is not backward stable, but its error goes with their condition numbers, which are
// at most the root of A's. So refinement has more to correct from the factor than from this.

#include "generated/blas_trsm.hpp"
#include "generated/blas_vendor.hpp"
#include "generated/util_moves.hpp"
#include "runtime/core/scratch.hpp"

namespace tephra::zc::posv {
namespace {

class BlockInverses {
public:
    /// For solves with `nrhs` columns. This and those only enqueue.
    BlockInverses(Oriented<LowScalar> L, int n, int nrhs, int order, const Queue& queue)
        : L_(L),
          n_(n),
          nrhs_(nrhs),
          order_(std::min(n, order)),
          queue_(queue),
          inverses_(Index{order_} * n, queue),
          halfway_(Index{n} * nrhs, queue) {
        const int rest = n % order_;
        invert(0, order_, n / order_);
        if (rest > 0) invert(n - rest, rest, 1);
    }

    /// B = (L L^H)^-1 B.
    void solve(Matrix<LowScalar> B) const {
        const Matrix<LowScalar> Y{halfway_.data(), n_};
        const magma_trans_t forward = L_.transposed ? adjoint : MagmaNoTrans;
        const magma_trans_t backward = L_.transposed ? MagmaNoTrans : adjoint;
        const auto blocks = static_cast<int>(ceil_div(n_, order_));
        for (int k = 0; k < blocks; ++k) {
            const Range own = block(k);
            step(forward, own, B, Y, {own.end, n_}, L_.from(own.end, own.begin).stored);
        }
        for (int k = blocks - 1; k >= 0; --k) {
            const Range own = block(k);
            step(backward, own, Y, B, {0, own.begin}, L_.from(own.begin, 0).stored);
        }
    }

private:
    static constexpr magma_trans_t adjoint = is_complex<LowScalar> ? MagmaConjTrans : MagmaTrans;

    [[nodiscard]] Range block(int k) const {
        return {k * order_, k * order_ + std::min(order_, n_ - k * order_)};
    }

    /// They lie side by side, each as its triangle is stored.
    [[nodiscard]] Matrix<LowScalar> inverse_at(int first) const {
        return Matrix<LowScalar>{inverses_.data(), order_}.from(0, first);
    }

    /// `count` triangles of that order, from row `first` on.
    void invert(int first, int order, int count) const {
        const Matrix<LowScalar> L = L_.stored.from(first, first);
        const auto inverses = spaced(inverse_at(first).data, Index{order_} * order_);
        c::moves::set_identity({inverses, order, order, order_, count}, queue_);
        c::trsm::solve(
            {MagmaLeft, uplo_of(L_), MagmaNoTrans, MagmaNonUnit, order, order, MAGMA_C_ONE,
             spaced(L.data, L.distance(order, order)), L.ld, inverses, order_, count},
            queue_);
    }

    /// Works out the rows `own` of X, and takes op(coupling) times those from the rows `rest` of B.
    void step(magma_trans_t op, Range own, Matrix<LowScalar> B, Matrix<LowScalar> X, Range rest,
              Matrix<LowScalar> coupling) const {
        const Matrix<LowScalar> solved = X.from(own.begin, 0);
        c::blas::multiply({op, MagmaNoTrans, own.size(), nrhs_, own.size(), inverse_at(own.begin),
                           B.from(own.begin, 0), solved},
                          MAGMA_C_ONE, MAGMA_C_ZERO, queue_);
        if (rest.empty()) return;
        c::blas::subtract({op, MagmaNoTrans, rest.size(), nrhs_, own.size(), coupling, solved,
                           B.from(rest.begin, 0)},
                          queue_);
    }

    Oriented<LowScalar> L_;
    int n_;
    int nrhs_;
    int order_;
    const Queue& queue_;
    Scratch<LowScalar> inverses_;
    Scratch<LowScalar> halfway_;  ///< L^-1 B
};

}  // namespace
}  // namespace tephra::zc::posv
