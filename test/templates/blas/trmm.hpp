// B = alpha op(A) B or B = alpha B op(A), for a triangle A. C is B. The problems are trsm's.

namespace tephra::z::testing {
namespace {

bool is_product(const Shape& s, const Member& before, const Entries& C) {
    const Dense<Wide> T = widen(triangular(s.uplo, s.diag, before.A), s.trans);
    const Dense<Wide> B = widen(before.C);
    const bool left = s.side == MagmaLeft;
    return product_ratio(s.alpha, left ? T : B, left ? B : T, Scalar{}, before.C, C,
                         column_step(s.n, Index{s.m} * T.rows)) <= 1;
}

const Routine trmms =
    entry_point("magmablas_ztrmm_batched", {solving.signature, solving.pose, is_product},
                Form::batched, [](const Arguments& a) {
                    magmablas_ztrmm_batched(a.side, a.uplo, a.trans, a.diag, a.m, a.n, a.alpha, a.A,
                                            a.lda, a.C, a.ldc, a.count, a.queue);
                });

const Routine strided_trmms =
    with_strides(trmms, "tephra_ztrmm_batched_strided", {Argument::C}, [](const Arguments& a) {
        return tephra_ztrmm_batched_strided(a.side, a.uplo, a.trans, a.diag, a.m, a.n, a.alpha,
                                            a.first_A, a.lda, a.stride_A, a.first_C, a.ldc,
                                            a.stride_C, a.count, a.queue);
    });

}  // namespace

BOOST_FIXTURE_TEST_SUITE(trmm_$precision$, Fixture)
TEPHRA_CONTRACT_CALLS(trmms)
TEPHRA_CONTRACT_ORIENTATIONS(trmms)
TEPHRA_CONTRACT_SIZES(trmms)
TEPHRA_CONTRACT_STRIDED_FORM(trmms, strided_trmms)

BOOST_AUTO_TEST_CASE(special_scalars) {
    check_special_scalars(trmms, queue);
}

BOOST_AUTO_TEST_CASE(known_answers) {
    const Entries A = Entries::from_rows({{2, 3}, {1, 4}});
    const Member column{.A = A, .C = Entries::from_rows({{4}, {10}})};
    Shape shape{.m = 2, .n = 1, .alpha = make_scalar<Scalar>(2)};
    check_answer(trmms, shape, column, Entries::from_rows({{16}, {88}}), queue);
    shape.diag = MagmaUnit;
    shape.trans = MagmaTrans;
    check_answer(trmms, shape, column, Entries::from_rows({{28}, {20}}), queue);
}

BOOST_AUTO_TEST_CASE(an_infinity_spares_the_rows_that_do_not_depend_on_it) {
    for (const int order : {13, 70}) {
        const Shape shape{.m = order, .n = 1, .alpha = MAGMA_Z_ONE};
        Member problem{.A = Entries(order, order, MAGMA_Z_ONE),
                       .C = Entries(order, 1, MAGMA_Z_ONE)};
        problem.C(order - 2, 0) = make_scalar<Scalar>(Limits::infinity());
        const Entries C = run(trmms, shape, {problem}, queue)[0].C;
        for (int i = 0; i < order - 2; ++i) BOOST_TEST((C(i, 0) == make_scalar<Scalar>(i + 1)));
        BOOST_TEST(!std::isfinite(real(C(order - 1, 0))));
    }
}

BOOST_AUTO_TEST_CASE(halved_twice) {
    for (int round = 0; const Shape& shape : orientations(trmms))
        check_shape(trmms, with_triangle(shape, up_to(300, 100), 1 + round++ % 5), 1, queue);
}
BOOST_AUTO_TEST_SUITE_END()

}  // namespace tephra::z::testing
