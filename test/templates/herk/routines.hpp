// The updates in the contract's terms. A member's A is C, and its B is op(A): n x k, with k as
// nrhs.

#include "generated/herk.hpp"
#include "test/contract.hpp"
#include "test/support/definite.hpp"

namespace tephra::z::testing {
namespace {

using Limits = std::numeric_limits<Real>;

struct Options {
    magma_uplo_t uplo = MagmaLower;
    magma_trans_t trans = MagmaNoTrans;
    Real alpha = 0.75;
    Real beta = -1.5;
};

constexpr std::array<Options, 4> usual_options{{{MagmaLower, MagmaNoTrans},
                                                {MagmaUpper, MagmaConjTrans},
                                                {MagmaUpper, MagmaNoTrans},
                                                {MagmaLower, MagmaConjTrans}}};

std::ostream& operator<<(std::ostream& out, const Options& options) {
    return out << lapack_uplo_const(options.uplo) << ", " << lapack_trans_const(options.trans)
               << ", alpha " << options.alpha << ", beta " << options.beta;
}

/// The worst entry's error, in units of the bound for a sum in any order: k + 2 roundoffs of the
/// terms' sizes (Higham, Accuracy and Stability, 3.5), and 2 sqrt(2) times that if complex (3.13).
double update_ratio(const Options& options, const Member& problem, const Dense<Scalar>& result) {
    const Dense<Wide> C = widen(hermitian(options.uplo, problem.A));
    const Dense<Wide> X = widen(problem.B, MagmaTrans);
    const Dense<Wide> output = widen(result);
    const long double alpha = options.alpha;
    const long double beta = options.beta;
    const int k = alpha != 0 ? X.rows : 0;
    std::vector<long double> lengths(C.rows);
    for (int i = 0; i < C.rows; ++i) {
        for (int l = 0; l < k; ++l) lengths[i] += std::norm(X(l, i));
    }
    long double worst = 0;
    for (int j = 0; j < C.cols; ++j) {
        for (int i = 0; i < C.rows; ++i) {
            if (!is_in(options.uplo, i, j)) continue;
            const Wide kept = beta != 0 ? beta * C(i, j) : Wide();
            Wide product;
            for (int l = 0; l < k; ++l) product += X(l, i) * std::conj(X(l, j));
            const long double size =
                std::abs(alpha) * std::sqrt(lengths[i] * lengths[j]) + std::sqrt(std::norm(kept));
            const Wide error = output(i, j) - kept - alpha * product;
            worst = worse(worst, in_roundoffs<Scalar>(std::sqrt(std::norm(error)), (k + 2) * size));
        }
    }
    return static_cast<double>(worst) / (is_complex<Scalar> ? 2 * std::sqrt(2) : 1);
}

Dense<Scalar> as_stored(const Options& options, const Dense<Scalar>& X) {
    if (options.trans == MagmaNoTrans) return X;
    return Dense<Scalar>::tabulate(X.cols, X.rows, [&](int l, int i) { return conj(X(i, l)); });
}

using Call = std::function<void(const Arguments&, Real alpha, Real beta)>;

/// The suite takes trans for `other`, since it cannot transpose B by itself.
Routine updating(const char* name, Form form, const Options& options, Call call) {
    Routine routine{
        .name = name,
        .signature = {Argument::uplo, Argument::other, Argument::n, Argument::nrhs, Argument::other,
                      Argument::B, Argument::ldb, Argument::other, Argument::A, Argument::lda},
        .call =
            [options, call = std::move(call)](const Arguments& a) {
                return ErrorLog::code_of([&] { call(a, options.alpha, options.beta); });
            },
        .verify =
            [options](const Shape&, const Member& problem, const Member& output) {
                BOOST_TEST(update_ratio(options, problem, output.A) <= 1, options);
                BOOST_TEST(same_other_triangle(options.uplo, problem.A, output.A));
                BOOST_TEST(same_bits(output.B.entries, as_stored(options, problem.B).entries));
                int not_real = 0;
                for (int i = 0; i < output.A.rows; ++i)
                    not_real += imag(output.A(i, i)) == 0 ? 0 : 1;
                BOOST_TEST(not_real == 0);
            },
        .tame = [options](Dense<Scalar>& C) { C = triangle(options.uplo, C); },
        .prepare = [options](Member& member) { member.B = as_stored(options, member.B); },
        .form = form,
        .configure =
            [options](Arguments& a) {
                a.uplo = options.uplo;
                a.trans = options.trans;
            }};
    if (form != Form::single) routine.signature.push_back(Argument::count);
    return routine;
}

//% for library in ["magma", "magmablas"]
Routine $library$_single(const Options& options = {}) {
    const auto call = [](const Arguments& a, Real alpha, Real beta) {
        $library$_zherk(a.uplo, a.trans, a.n, a.nrhs, alpha, a.first_B, a.ldb, beta, a.first_A,
                        a.lda, a.queue);
    };
    Routine routine = updating("$library$_zherk", Form::single, options, call);
    routine.parameters = {&herk::variant, &herk::square};
    routine.geometry = {&herk::blocks, &herk::triangle};
    return routine;
}

Routine $library$_batch(const Options& options = {}) {
    const auto call = [](const Arguments& a, Real alpha, Real beta) {
        $library$_zherk_batched(a.uplo, a.trans, a.n, a.nrhs, alpha, a.B, a.ldb, beta, a.A, a.lda,
                                a.count, a.queue);
    };
    Routine routine = updating("$library$_zherk_batched", Form::batched, options, call);
    routine.geometry = {&herk::small, &herk::square};
    return routine;
}

//% endfor
Routine strided_batch(const Options& options) {
    const auto call = [options](const Arguments& a) {
        return tephra_zherk_batched_strided(a.uplo, a.trans, a.n, a.nrhs, options.alpha, a.first_B,
                                            a.ldb, a.stride_B, options.beta, a.first_A, a.lda,
                                            a.stride_A, a.count, a.queue);
    };
    return with_strides(magma_batch(options), "tephra_zherk_batched_strided", {Argument::A}, call);
}

Routine small_reduce(const Options& options = {}, int hint = 7) {
    const auto call = [hint](const Arguments& a, Real alpha, Real beta) {
        magmablas_zherk_small_reduce(a.uplo, a.trans, a.n, a.nrhs, alpha, a.first_B, a.ldb, beta,
                                     a.first_A, a.lda, hint, a.queue);
    };
    Routine routine = updating("magmablas_zherk_small_reduce", Form::single, options, call);
    routine.largest_order = 32;
    return routine;
}

Routine varied(const Options& options = {}) {
    const auto call = [](const Arguments& a, Real alpha, Real beta) {
        magmablas_zherk_vbatched(a.uplo, a.trans, a.each(0, a.n), a.each(1, a.nrhs), alpha, a.B,
                                 a.each(2, a.ldb), beta, a.A, a.each(3, a.lda), a.count, a.queue);
    };
    return updating("magmablas_zherk_vbatched", Form::varied, options, call);
}

/// What holds of any routine and any way.
void check_special_values(Routine (*routine_for)(const Options&), int n, magma_queue_t queue) {
    const auto nans = [](int rows, int cols) {
        return Dense<Scalar>(rows, cols, MAGMA_Z_MAKE(Limits::quiet_NaN(), Limits::quiet_NaN()));
    };
    Random random(n);
    const auto check = [&](Options options, const Dense<Scalar>& C, const Dense<Scalar>& X) {
        const Routine routine = routine_for(options);
        const Member problem = problem_of(triangle(options.uplo, C), X);
        const Shape shape{n, n, X.cols};
        routine.verify(shape, problem, run(routine, shape, {problem}, queue)[0]);
    };
    const auto [uplo, trans, alpha, beta] = usual_options[n % 4];
    const Dense<Scalar> C = Dense<Scalar>::random(n, n, random);
    const Dense<Scalar> X = Dense<Scalar>::random(n, 3, random);
    check({uplo, trans, alpha, 0}, nans(n, n), X);
    check({uplo, trans, alpha, 1}, C, X);
    check({uplo, trans, 0, beta}, C, nans(n, 3));
    check({uplo, trans, 0, 0}, nans(n, n), nans(n, 3));
    check({uplo, trans, alpha, beta}, C, nans(n, 0));

    // BLAS returns at once from these, and leaves even a complex diagonal.
    for (const int k : {0, 3}) {
        const Routine routine = routine_for({uplo, trans, k == 0 ? alpha : 0, 1});
        const Member output = run(routine, {n, n, k}, {problem_of(C, nans(n, k))}, queue)[0];
        BOOST_TEST(same_bits(output.A.entries, C.entries));
    }
}

}  // namespace
}  // namespace tephra::z::testing
