// C = alpha op(A) op(A)^T + beta C, in one triangle. The real routine is herk.

namespace tephra::z::testing {
namespace {

const Operation updating{
    .signature = {Argument::uplo, Argument::plain_trans, Argument::n, Argument::k, Argument::other,
                  Argument::A, Argument::lda, Argument::other, Argument::C, Argument::ldc},
    .pose =
        [](const Shape& s, Random& random) {
            return operands(unless_ignored(s.alpha, stored(s.trans, s.n, s.k, random)), {},
                            unless_ignored(s.beta, Entries::random(s.n, s.n, random)));
        },
    .is_right =
        [](const Shape& s, const Member& before, const Entries& C) {
            const auto symmetric = [&](const Entries& X) {
                return Entries::tabulate(s.n, s.n, [&](int i, int j) {
                    return is_in(s.uplo, i, j) ? X(i, j) : X(j, i);
                });
            };
            const magma_trans_t other = s.trans == MagmaNoTrans ? MagmaTrans : MagmaNoTrans;
            return same_other_triangle(s.uplo, before.C, C) &&
                   product_ratio(s.alpha, widen(before.A, s.trans), widen(before.A, other), s.beta,
                                 symmetric(before.C), symmetric(C),
                                 column_step(s.n, Index{s.n} * s.k)) <= 1;
        },
    .variant = &gemm::variant,
    .may_give_way = {"smallsq"}};  // which takes no triangle

//% for library in ["magma", "magmablas"]
const Routine $library$_update =
    entry_point("$library$_zsyrk", updating, Form::single, [](const Arguments& a) {
        $library$_zsyrk(a.uplo, a.trans, a.n, a.k, a.alpha, a.first_A, a.lda, a.beta, a.first_C,
                        a.ldc, a.queue);
    });

//% endfor
}  // namespace

BOOST_FIXTURE_TEST_SUITE(syrk_$precision$, Fixture)
TEPHRA_CONTRACT_CALLS(magma_update)
TEPHRA_CONTRACT_ORIENTATIONS(magma_update)
TEPHRA_CONTRACT_CASE(magma_update, offsets_past_two_billion, TEPHRA_IN_VAST_MEMORY)

BOOST_AUTO_TEST_CASE(special_scalars) {
    check_special_scalars(magma_update, queue);
}

BOOST_AUTO_TEST_CASE(the_other_name) {
    check_other_name(magmablas_update, *this);
}

BOOST_AUTO_TEST_CASE(nothing_is_conjugated) {
    const Entries A(2, 1, {MAGMA_Z_MAKE(1, 1), MAGMA_Z_MAKE(2, 0)});
    const Scalar seven = MAGMA_Z_MAKE(7, 7);
    const Entries answer(2, 2, {MAGMA_Z_MAKE(0, 2), MAGMA_Z_MAKE(2, 2), seven, MAGMA_Z_MAKE(4, 0)});
    check_answer(magma_update, {.n = 2, .k = 1, .alpha = MAGMA_Z_ONE, .beta = MAGMA_Z_ZERO},
                 {.A = A, .C = Entries(2, 2, seven)}, answer, queue);
}

BOOST_AUTO_TEST_CASE(each_geometry) {
    check_geometry(magma_update, "squares", gemm::square,
                   {{0, 67, 5}, {.n = 70, .k = 3, .trans = MagmaTrans, .uplo = MagmaUpper}}, queue);
}

BOOST_AUTO_TEST_CASE(large, *only_on({"cuda"}) * unsanitized()) {
    check_each_variant(magma_update, {{0, 600, 130}, {0, 5, 20'001}}, 1, queue);
}
BOOST_AUTO_TEST_SUITE_END()

}  // namespace tephra::z::testing
