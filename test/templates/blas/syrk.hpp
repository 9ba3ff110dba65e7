// C = alpha op(A) op(A)^T + beta C, in one triangle. The real routine is herk.

namespace tephra::z::testing {
namespace {

const Operation updating{
    .signature = {Slot::uplo, Slot::plain_trans, Slot::n, Slot::k, Slot::other, Slot::A, Slot::lda,
                  Slot::other, Slot::C, Slot::ldc},
    .pose =
        [](const Task& t, Random& random) {
            return Operands{unless_ignored(t.alpha, stored(t.trans, t.n, t.k, random)),
                            {},
                            unless_ignored(t.beta, Entries::random(t.n, t.n, random))};
        },
    .is_right =
        [](const Task& t, const Operands& before, const Entries& C) {
            const auto symmetric = [&](const Entries& X) {
                return Entries::tabulate(t.n, t.n, [&](int i, int j) {
                    return is_in(t.uplo, i, j) ? X(i, j) : X(j, i);
                });
            };
            const magma_trans_t other = t.trans == MagmaNoTrans ? MagmaTrans : MagmaNoTrans;
            return same_other_triangle(t.uplo, before.C, C) &&
                   product_ratio(t.alpha, widen(before.A, t.trans), widen(before.A, other), t.beta,
                                 symmetric(before.C), symmetric(C),
                                 column_step(t.n, Index{t.n} * t.k)) <= 1;
        },
    .way = &gemm::variant};

//% for library in ["magma", "magmablas"]
const EntryPoint $library$_update{"$library$_zsyrk", updating, Batching::none,
                                  [](const Invocation& a) {
                                      $library$_zsyrk(a.uplo, a.trans, a.n, a.k, a.alpha, a.A.first,
                                                      a.A.ld, a.beta, a.C.first, a.C.ld, a.queue);
                                  }};

//% endfor
}  // namespace

BOOST_FIXTURE_TEST_SUITE(syrk_$precision$, Fixture)
TEPHRA_PROMISES(magma_update)
TEPHRA_PROMISE(magma_update, special_scalars)
TEPHRA_PROMISE(magmablas_update, other_name)

BOOST_AUTO_TEST_CASE(nothing_is_conjugated) {
    const Entries A(2, 1, {MAGMA_Z_MAKE(1, 1), MAGMA_Z_MAKE(2, 0)});
    const Scalar seven = MAGMA_Z_MAKE(7, 7);
    const Entries answer(2, 2, {MAGMA_Z_MAKE(0, 2), MAGMA_Z_MAKE(2, 2), seven, MAGMA_Z_MAKE(4, 0)});
    check_answer(magma_update, {.n = 2, .k = 1, .alpha = MAGMA_Z_ONE, .beta = MAGMA_Z_ZERO},
                 {A, {}, Entries(2, 2, seven)}, answer, queue);
}

BOOST_AUTO_TEST_CASE(each_geometry) {
    promise::each_choice(magma_update, "squares", gemm::square,
                         {{0, 67, 5}, {.n = 70, .k = 3, .trans = MagmaTrans, .uplo = MagmaUpper}},
                         queue);
}

BOOST_AUTO_TEST_CASE(large, *only_on({"cuda"}) * unsanitized()) {
    promise::each_way(magma_update, {{0, 600, 130}, {0, 5, 20'001}}, 1, queue);
}
BOOST_AUTO_TEST_SUITE_END()

}  // namespace tephra::z::testing
