// The solvers that refine from a factor in lower precision.

//% precisions zc, ds
#include "generated/potrf.hpp"
#include "generated/potrf_mixed.hpp"
#include "test/support/circulant.hpp"
#include "test/support/definite.hpp"
#include "test/support/fixture.hpp"
#include "test/support/guarded_batch.hpp"
//% if not complex
#include "generated/potrf_half.hpp"
//% endif

#include "generated/potrf_split.hpp"

namespace tephra::zc::testing {
namespace {

using namespace tephra::test;
using Block = Dense<Scalar>;

struct Arguments {
    magma_uplo_t uplo;
    int n, nrhs;
    Scalar* A;
    int lda;
    Scalar* B;
    int ldb;
    Scalar* X;
    int ldx;
    Scalar* work;
    LowScalar* low_work;
    int* iter;
    int* info;
};

struct Solver {
    int (*call)(const Arguments&);
    bool takes_work;
    double sure;      ///< it refines up to this condition number
    double hopeless;  ///< and from this one it cannot
};

const std::vector<Solver> solvers{
    {[](const Arguments& a) {
         return magma_zcposv_gpu(a.uplo, a.n, a.nrhs, a.A, a.lda, a.B, a.ldb, a.X, a.ldx, a.work,
                                 a.low_work, a.iter, a.info);
     },
     true, 1e6, 1e10},
    //% for name in ([] if complex else ["native", "gpu"])
    {[](const Arguments& a) {
         return magma_dshposv_$name$(a.uplo, a.n, a.nrhs, a.A, a.lda, a.B, a.ldb, a.X, a.ldx,
                                     a.iter, a.info);
     },
     false, 1e3, 1e8},
    //% endfor
};

/// A system on the device, between guards.
class Staged {
public:
    Staged(magma_uplo_t uplo, const Block& A, const Block& B, magma_queue_t queue)
        : uplo_(uplo),
          given_A_(triangle(uplo, A)),
          given_B_(B),
          A_(guarded(given_A_, 1, queue)),
          B_(guarded(B, 2, queue)),
          X_(guarded(Block(B.rows, B.cols, MAGMA_Z_MAKE(NAN, NAN)), 3, queue)),
          work_(B.entries.size()),
          low_work_(A.entries.size() + B.entries.size()) {}

    int iter = -999;
    int info = -999;

    Arguments arguments() {
        return {uplo_,   given_B_.rows, given_B_.cols, A_.first(),   A_.ld(),          B_.first(),
                B_.ld(), X_.first(),    X_.ld(),       work_.data(), low_work_.data(), &iter,
                &info};
    }

    [[nodiscard]] bool keeps_A() const { return same_bits(fetch(A_).entries, given_A_.entries); }

    /// Solves, and checks all that holds whichever way it went. Returns iter.
    int solve(const Solver& solver) {
        BOOST_TEST(solver.call(arguments()) == 0);
        BOOST_TEST(info == 0);
        BOOST_TEST(same_bits(fetch(B_).entries, given_B_.entries));
        BOOST_TEST(solve_ratio(MagmaNoTrans, hermitian(uplo_, given_A_), given_B_, fetch(X_)) <
                   ratio_limit);
        if (iter >= 0) {
            BOOST_TEST(keeps_A());
        } else {
            BOOST_TEST(cholesky_ratio(uplo_, given_A_, fetch(A_), given_A_.rows) < ratio_limit);
            BOOST_TEST(same_other_triangle(uplo_, given_A_, fetch(A_)));
        }
        return iter;
    }

private:
    static GuardedBatch<Scalar> guarded(const Block& block, int padding, magma_queue_t queue) {
        return {1, [&](int) -> const Block& { return block; }, padding, Where::device, queue};
    }

    static Block fetch(const GuardedBatch<Scalar>& batch) {
        Block block;
        batch.download([&](int, Block member) { block = std::move(member); });
        return block;
    }

    magma_uplo_t uplo_;
    Block given_A_;
    Block given_B_;
    GuardedBatch<Scalar> A_;
    GuardedBatch<Scalar> B_;
    GuardedBatch<Scalar> X_;
    DeviceArray<Scalar> work_;
    DeviceArray<LowScalar> low_work_;
};

Block times(Block block, double factor) {
    for (Scalar& entry : block.entries) entry *= factor;
    return block;
}

}  // namespace

/// Gives modest matrices products and inverses, as a GPU does large ones.
struct InPanels : Fixture {
    tuning::Force products{posv::products, "split"};
    tuning::Force inverse{posv::inverse, "64"};
    //% if not complex
    tuning::Force stride{c::shpotrf::stride, "128"};
    //% endif
    tuning::Force low_stride{c::potrf::stride, "128"};
    tuning::Force split_stride{c::potrf_split::stride, "128"};
};

BOOST_FIXTURE_TEST_SUITE(potrf_mixed_$precision$, InPanels)

BOOST_AUTO_TEST_CASE(condition_numbers) {
    Random random(1);
    const int n = up_to(420, 160);
    for (const int exponent : {2, 3, 4, 6, 8, 10, 12}) {
        const double condition = std::pow(10, exponent);
        const Block A = with_condition<Scalar>(n, condition, random);
        int turn = exponent / 2;
        for (const Solver& solver : solvers) {
            BOOST_TEST_CONTEXT("condition " << condition << ", solver "
                                            << &solver - solvers.data()) {
                const Block B = Block::random(n, ++turn % 3 == 0 ? 3 : 1, random);
                const int iter =
                    Staged(turn % 2 == 0 ? MagmaLower : MagmaUpper, A, B, queue).solve(solver);
                BOOST_TEST_MESSAGE("condition " << condition << ": iter " << iter);
                if (condition <= solver.sure) BOOST_TEST((iter >= 1 && iter <= 30), iter);
                if (condition >= solver.hopeless) BOOST_TEST((iter == -3 || iter == -31), iter);
            }
        }
    }
}

/// The orders have a part of an inverted triangle, exactly two, and two and a row.
BOOST_AUTO_TEST_CASE(each_way_to_factor_and_to_solve) {
    Random random(3);
    for (const int n : {1, 40, 128, 129}) {
        const Block A = Circulant<Scalar>(n, 1e5, random).dense();
        for (const char* way : {"plain", "split"}) {
            for (const char* order : {"0", "64"}) {
                const tuning::Force own_products(posv::products, way);
                const tuning::Force own_inverse(posv::inverse, order);
                for (const magma_uplo_t uplo : {MagmaLower, MagmaUpper}) {
                    const Block B = Block::random(n, uplo == MagmaLower ? 1 : 5, random);
                    const int iter = Staged(uplo, A, B, queue).solve(solvers[0]);
                    BOOST_TEST((iter >= 0 && iter <= 6),
                               n << ' ' << way << ' ' << order << ": " << iter);
                }
            }
        }
    }
}

BOOST_AUTO_TEST_CASE(an_exact_factor_needs_no_steps) {
    const int n = 33;
    const Block A = staircase<Scalar>(n);
    const Block last_column = Block::tabulate(n, 1, [&](int i, int) { return A(i, n - 1); });
    for (const Solver& solver : solvers)
        BOOST_TEST(Staged(MagmaUpper, A, last_column, queue).solve(solver) == 0);
}

BOOST_AUTO_TEST_CASE(scales_beyond_single_precision) {
    Random random(2);
    const int n = 40;
    const Block A = definite(Block::random(n, n, random));
    const Block drawn = Block::random(n, 3, random);
    const Block B = Block::tabulate(
        n, 3, [&](int i, int j) { return drawn(i, j) * std::array{1e-200, 0.0, 1e200}[j]; });
    for (const Solver& solver : solvers) {
        for (const double scale : {1e-33, 1.0, 1e36})
            BOOST_TEST(Staged(MagmaLower, times(A, scale), B, queue).solve(solver) >= 0, scale);
        BOOST_TEST(Staged(MagmaUpper, times(A, 1e38), B, queue).solve(solver) == -2);
        BOOST_TEST(Staged(MagmaLower, times(A, 1e-60), B, queue).solve(solver) == -3);
    }
}

/// Single precision rounds the coupling to 1, and so takes the second pivot for twenty times what
/// it is. Each step then leaves 95% of the error.
BOOST_AUTO_TEST_CASE(steps_that_are_too_slow) {
    const double coupling = 1 + 0x1p-25 * 1.9;
    const Block A = Block::from_rows({{1, coupling}, {coupling, 1 + 0x1p-23}});
    for (const Solver& solver : solvers)
        BOOST_TEST(Staged(MagmaLower, A, Block::from_rows({{1}, {-1}}), queue).solve(solver) ==
                   -31);
}

/// The same block all down the diagonal, with a first error of about 40 that the steps hardly
/// lessen. That is within sqrt(n), but beyond the contract.
BOOST_AUTO_TEST_CASE(a_stall_is_no_success, *only_on({"cuda", "cpu"}) * unsanitized()) {
    const int n = 2000;
    const double coupling = 1 + 0x1p-25 * 1.9;
    const Block pair = Block::from_rows({{1, coupling}, {coupling, 1 + 0x1p-23}});
    const Block A = Block::tabulate(
        n, n, [&](int i, int j) { return i / 2 == j / 2 ? pair(i % 2, j % 2) : Scalar{}; });
    const Block b = Block::tabulate(
        n, 1, [&](int i, int) { return make_scalar<Scalar>(i % 2 == 0 ? 1 : coupling + 9e-15); });
    BOOST_TEST(Staged(MagmaLower, A, b, queue).solve(solvers[0]) == -31);
}

BOOST_AUTO_TEST_CASE(a_matrix_that_is_not_definite) {
    Block A = staircase<Scalar>(20);
    A(11, 11) -= MAGMA_Z_ONE;
    for (const Solver& solver : solvers) {
        Staged staged(MagmaLower, A, Block(20, 1, MAGMA_Z_ONE), queue);
        BOOST_TEST(solver.call(staged.arguments()) == 12);
        BOOST_TEST(staged.info == 12);
        BOOST_TEST(staged.iter == -3);
    }
}

BOOST_AUTO_TEST_CASE(bad_arguments_and_empty_problems) {
    for (const Solver& solver : solvers) {
        Staged staged(MagmaLower, staircase<Scalar>(5), Block(5, 2, MAGMA_Z_ONE), queue);
        int position = 0;
        const auto spoil = [&]<class T>(T Arguments::* field, std::type_identity_t<T> value) {
            Arguments bad = staged.arguments();
            bad.*field = value;
            BOOST_TEST(solver.call(bad) == -++position);
            if (bad.info != nullptr) BOOST_TEST(staged.info == -position);
            errors.expect(-position);
        };
        spoil(&Arguments::uplo, MagmaFull);
        spoil(&Arguments::n, -1);
        spoil(&Arguments::nrhs, -1);
        spoil(&Arguments::A, nullptr);
        spoil(&Arguments::lda, 4);
        spoil(&Arguments::B, nullptr);
        spoil(&Arguments::ldb, 4);
        spoil(&Arguments::X, nullptr);
        spoil(&Arguments::ldx, 4);
        if (solver.takes_work) spoil(&Arguments::work, nullptr);
        if (solver.takes_work) spoil(&Arguments::low_work, nullptr);
        spoil(&Arguments::iter, nullptr);
        spoil(&Arguments::info, nullptr);

        Arguments empty = staged.arguments();
        empty.nrhs = 0;
        empty.B = empty.X = empty.work = nullptr;
        BOOST_TEST(solver.call(empty) == 0);
        BOOST_TEST(staged.keeps_A());
        BOOST_TEST(solver.call({MagmaUpper, 0, 2, {}, 1, {}, 1, {}, 1, {}, {}, {}, {}}) == 0);
    }
}

BOOST_AUTO_TEST_CASE(each_allocation_fails, *only_on({"emulated"})) {
    may_fall_back = true;
    const Block identity = Block::from_rows({{1, 0}, {0, 1}});
    for (const Solver& solver : solvers) {
        Staged staged(MagmaLower, identity, Block::from_rows({{3}, {4}}), queue);
        bool fell_back = false;
        fail_each_allocation([&] {
            const int code = solver.call(staged.arguments());
            fell_back |= code == 0 && staged.iter == -1;
            return code;
        });
        BOOST_TEST(fell_back);
    }
}

BOOST_AUTO_TEST_SUITE_END()

BOOST_FIXTURE_TEST_SUITE(potrf_mixed_as_tuned_$precision$, Fixture)

/// Large enough for every GPU's table to split the floats.
BOOST_AUTO_TEST_CASE(a_large_ill_conditioned_matrix, *only_on({"cuda"}) * unsanitized()) {
    Random random(4);
    const int n = 4300;
    const Block A = Circulant<Scalar>(n, 1e6, random).dense();
    BOOST_TEST(Staged(MagmaLower, A, Block::random(n, 1, random), queue).solve(solvers[0]) >= 1);
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace tephra::zc::testing
