// y = alpha op(A) x + beta y. B is x, and C is y.

#include "generated/blas_gemv.hpp"

namespace tephra::z::testing {
namespace {

/// A stored vector as the column that it stands for.
Entries as_column(const Entries& row, int sign) {
    return Entries::tabulate(row.cols, 1,
                             [&](int i, int) { return row(0, sign > 0 ? i : row.cols - 1 - i); });
}

const Operation applying{
    .signature = {Argument::trans, Argument::m, Argument::n, Argument::other, Argument::A,
                  Argument::lda, Argument::B, Argument::incx, Argument::other, Argument::C,
                  Argument::incy},
    .pose =
        [](const Shape& s, Random& random) {
            const bool plain = s.trans == MagmaNoTrans;
            return operands(unless_ignored(s.alpha, Entries::random(s.m, s.n, random)),
                            unless_ignored(s.alpha, Entries::random(1, plain ? s.n : s.m, random)),
                            unless_ignored(s.beta, Entries::random(1, plain ? s.m : s.n, random)));
        },
    .is_right =
        [](const Shape& s, const Member& before, const Entries& y) {
            return product_ratio(s.alpha, widen(before.A, s.trans),
                                 widen(as_column(before.B, s.sign_x)), s.beta,
                                 as_column(before.C, s.sign_y), as_column(y, s.sign_y)) <= 1;
        },
    .variant = &gemv::variant,
    .may_give_way = {"mixed"}};  // which picks one of the others

//% for library in ["magma", "magmablas"]
const Routine $library$_one_gemv =
    entry_point("$library$_zgemv", applying, Form::single, [](const Arguments& a) {
        $library$_zgemv(a.trans, a.m, a.n, a.alpha, a.first_A, a.lda, a.first_B, a.sign_x * a.ldb,
                        a.beta, a.first_C, a.sign_y * a.ldc, a.queue);
    });

//% endfor
const Routine gemvs =
    entry_point("magmablas_zgemv_batched", applying, Form::batched, [](const Arguments& a) {
        magmablas_zgemv_batched(a.trans, a.m, a.n, a.alpha, a.A, a.lda, a.B, a.sign_x * a.ldb,
                                a.beta, a.C, a.sign_y * a.ldc, a.count, a.queue);
    });

const Routine strided_gemvs =
    entry_point("magmablas_zgemv_batched_strided", applying, Form::strided, [](const Arguments& a) {
        magmablas_zgemv_batched_strided(
            a.trans, a.m, a.n, a.alpha, a.first_A, a.lda, static_cast<int>(a.stride_A), a.first_B,
            a.sign_x * a.ldb, static_cast<int>(a.stride_B), a.beta, a.first_C, a.sign_y * a.ldc,
            static_cast<int>(a.stride_C), a.count, a.queue);
    });

}  // namespace

/// Tests' batches are so small that they could otherwise all go to the vendor.
struct ManyGemvs : Fixture {
    tuning::Force no_batch_is_short{gemv::max_batch, "0"};
};

BOOST_FIXTURE_TEST_SUITE(gemv_$precision$, ManyGemvs)
TEPHRA_CONTRACT_CALLS(gemvs)
TEPHRA_CONTRACT_ORIENTATIONS(gemvs)
TEPHRA_CONTRACT_SIZES(gemvs)
TEPHRA_CONTRACT_STRIDES(strided_gemvs)

BOOST_AUTO_TEST_CASE(special_scalars) {
    check_special_scalars(gemvs, queue);
}

BOOST_AUTO_TEST_CASE(the_other_names) {
    for (const Routine* entry : {&magma_one_gemv, &magmablas_one_gemv, &strided_gemvs})
        check_other_name(*entry, *this);
}

BOOST_AUTO_TEST_CASE(known_answers) {
    const Entries A = Entries::from_rows({{1, 2, 3}, {4, 5, 6}});
    const Entries pair = Entries::from_rows({{1, 10}});
    const Entries triple = Entries::from_rows({{1, 10, 100}});
    Shape shape{.m = 2, .n = 3, .alpha = MAGMA_Z_ONE, .beta = MAGMA_Z_NEG_ONE};
    check_answer(gemvs, shape, operands(A, triple, pair), Entries::from_rows({{320, 644}}), queue);
    shape.sign_x = -1;
    check_answer(gemvs, shape, operands(A, triple, pair), Entries::from_rows({{122, 446}}), queue);
    shape.trans = MagmaTrans;
    shape.sign_y = -1;
    check_answer(gemvs, shape, operands(A, pair, triple), Entries::from_rows({{35, 15, -86}}),
                 queue);
}

BOOST_AUTO_TEST_CASE(each_geometry) {
    const std::vector<Shape> shapes{{3, 5, 0, MagmaTrans}, {75, 19, 0, MagmaConjTrans}, {21, 37}};
    check_geometry(gemvs, "dots", gemv::lanes, shapes, queue);
    check_geometry(gemvs, "dots", gemv::across, shapes, queue);
    check_geometry(gemvs, "dots", gemv::max_batch, shapes, queue);
}

BOOST_AUTO_TEST_CASE(large, *only_on({"cuda"}) * unsanitized()) {
    std::vector<Shape> shapes;
    for (const magma_trans_t trans : {MagmaNoTrans, MagmaConjTrans})
        shapes.insert(shapes.end(),
                      {{900, 701, 0, trans}, {3, 70'001, 0, trans}, {70'001, 3, 0, trans}});
    check_each_variant(gemvs, shapes, 2, queue);
}
BOOST_AUTO_TEST_SUITE_END()

}  // namespace tephra::z::testing
