// Cholesky for operands in either layout.

#include "test/support/definite.hpp"

//% include "common/batch_problem.hpp"
//% include "common/into_problem.hpp"

namespace tephra::z::timed {
namespace {

class CholeskyInto : public IntoProblem {
protected:
    CholeskyInto(Size size, const Context& context, bool solves)
        : IntoProblem(size, context, solves) {
        make_triangles_safe(A_.stored);
        const double triangle = 0.5 * (n_ + 1) / n_;
        bytes =
            solves ? A_.stored.bytes(triangle) + X_.stored.bytes(2) : A_.stored.bytes(2 * triangle);
        flops = flops_per_fma * count_ *
                (solves ? 1.0 * n_ * n_ * size.nrhs : factoring_fmas(n_, n_) / 2);
    }

    void factor(const LaidOutMatrices& L) const {
        tephra_zpotrf_batched_into(size_.uplo, n_, A_.first(), A_.layout(), L.first(), L.layout(),
                                   info_.data(), count_, queue_);
    }
};

struct PotrfInto : CholeskyInto {
    PotrfInto(Size size, const Context& context) : CholeskyInto(size, context, false) {
        tephra = [this] { factor(X_); };
    }

    [[nodiscard]] bool member_is_correct(Index b) const override {
        return cholesky_ratio(size_.uplo, A_.member(b), X_.member(b), n_) < ratio_limit;
    }
};

struct PotrfFused : PotrfInto {
    PotrfFused(Size size, const Context& context) : PotrfInto(size, context) {
        bytes = A_.stored.bytes(1 + 0.5 * (n_ + 1) / n_);
        tephra = [this] {
            tephra_zpotrf_batched_fused(size_.uplo, n_, A_.first(), A_.layout(), X_.first(),
                                        X_.layout(), info_.data(), count_, queue_);
        };
    }
};

class PotrsInto : public CholeskyInto {
public:
    PotrsInto(Size size, const Context& context) : CholeskyInto(size, context, true) {
        factor(L_);
        tephra = [this] {
            tephra_zpotrs_batched_into(size_.uplo, n_, size_.nrhs, L_.first(), L_.layout(),
                                       B_.first(), B_.layout(), X_.first(), X_.layout(), count_,
                                       queue_);
        };
    }

private:
    [[nodiscard]] bool member_is_correct(Index b) const override {
        return solve_ratio(MagmaNoTrans, hermitian(size_.uplo, A_.member(b)), B_.member(b),
                           X_.member(b)) < ratio_limit;
    }

    LaidOutMatrices L_{n_, n_, size_, queue_};
};

//% for name, problem, solves in [("potrf_into", "PotrfInto", "false"), ("potrf_fused", "PotrfFused", "false"), ("potrs_into", "PotrsInto", "true")]
const Registration $name$_rows([] {
    Benchmark rows = laid_out_rows<$problem$>("$name$", Benchmark{}.largest_batch);
    rows.hermitian = true;
    rows.solves = $solves$;
    return rows;
}());

//% endfor
}  // namespace
}  // namespace tephra::z::timed
