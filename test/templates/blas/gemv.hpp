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
    .signature = {Slot::trans, Slot::m, Slot::n, Slot::other, Slot::A, Slot::lda, Slot::B,
                  Slot::incx, Slot::other, Slot::C, Slot::incy},
    .pose =
        [](const Task& t, Random& random) {
            const bool plain = t.trans == MagmaNoTrans;
            return Operands{unless_ignored(t.alpha, Entries::random(t.m, t.n, random)),
                            unless_ignored(t.alpha, Entries::random(1, plain ? t.n : t.m, random)),
                            unless_ignored(t.beta, Entries::random(1, plain ? t.m : t.n, random))};
        },
    .is_right =
        [](const Task& t, const Operands& before, const Entries& y) {
            return product_ratio(t.alpha, widen(before.A, t.trans),
                                 widen(as_column(before.B, t.sign_x)), t.beta,
                                 as_column(before.C, t.sign_y), as_column(y, t.sign_y)) <= 1;
        },
    .way = &gemv::variant};

//% for library in ["magma", "magmablas"]
const EntryPoint $library$_one_gemv{
    "$library$_zgemv", applying, Batching::none, [](const Invocation& a) {
        $library$_zgemv(a.trans, a.m, a.n, a.alpha, a.A.first, a.A.ld, a.B.first, a.sign_x * a.B.ld,
                        a.beta, a.C.first, a.sign_y * a.C.ld, a.queue);
    }};

//% endfor
const EntryPoint gemvs{
    "magmablas_zgemv_batched", applying, Batching::pointers, [](const Invocation& a) {
        magmablas_zgemv_batched(a.trans, a.m, a.n, a.alpha, a.A.pointers, a.A.ld, a.B.pointers,
                                a.sign_x * a.B.ld, a.beta, a.C.pointers, a.sign_y * a.C.ld, a.count,
                                a.queue);
    }};

const EntryPoint strided_gemvs{
    "magmablas_zgemv_batched_strided", applying, Batching::strides, [](const Invocation& a) {
        magmablas_zgemv_batched_strided(a.trans, a.m, a.n, a.alpha, a.A.first, a.A.ld, a.A.stride,
                                        a.B.first, a.sign_x * a.B.ld, a.B.stride, a.beta, a.C.first,
                                        a.sign_y * a.C.ld, a.C.stride, a.count, a.queue);
    }};

}  // namespace

/// Tests' batches are so small that they could otherwise all go to the vendor.
struct ManyGemvs : Fixture {
    tuning::Force no_batch_is_short{gemv::max_batch, "0"};
};

BOOST_FIXTURE_TEST_SUITE(gemv_$precision$, ManyGemvs)
TEPHRA_BATCHED_PROMISES(gemvs)
TEPHRA_PROMISE(gemvs, special_scalars)
TEPHRA_PROMISE(strided_gemvs, any_strides)
TEPHRA_PROMISE(strided_gemvs, vast_strides,
               *exclusive() * unsanitized() * VastMemory::fits(sizeof(Scalar) * 3 << 30))

BOOST_AUTO_TEST_CASE(the_other_names) {
    for (const EntryPoint* entry : {&magma_one_gemv, &magmablas_one_gemv, &strided_gemvs})
        promise::other_name(*entry, *this);
}

BOOST_AUTO_TEST_CASE(known_answers) {
    const Entries A = Entries::from_rows({{1, 2, 3}, {4, 5, 6}});
    const Entries pair = Entries::from_rows({{1, 10}});
    const Entries triple = Entries::from_rows({{1, 10, 100}});
    Task task{.m = 2, .n = 3, .alpha = MAGMA_Z_ONE, .beta = MAGMA_Z_NEG_ONE};
    check_answer(gemvs, task, {A, triple, pair}, Entries::from_rows({{320, 644}}), queue);
    task.sign_x = -1;
    check_answer(gemvs, task, {A, triple, pair}, Entries::from_rows({{122, 446}}), queue);
    task.trans = MagmaTrans;
    task.sign_y = -1;
    check_answer(gemvs, task, {A, pair, triple}, Entries::from_rows({{35, 15, -86}}), queue);
}

BOOST_AUTO_TEST_CASE(each_geometry) {
    const std::vector<Task> shapes{{3, 5, 0, MagmaTrans}, {75, 19, 0, MagmaConjTrans}, {21, 37}};
    promise::each_choice(gemvs, "dots", gemv::lanes, shapes, queue);
    promise::each_choice(gemvs, "dots", gemv::across, shapes, queue);
    promise::each_choice(gemvs, "dots", gemv::max_batch, shapes, queue);
}

BOOST_AUTO_TEST_CASE(large, *only_on({"cuda"}) * unsanitized()) {
    std::vector<Task> shapes;
    for (const magma_trans_t trans : {MagmaNoTrans, MagmaConjTrans})
        shapes.insert(shapes.end(),
                      {{900, 701, 0, trans}, {3, 70'001, 0, trans}, {70'001, 3, 0, trans}});
    promise::each_way(gemvs, shapes, 2, queue);
}
BOOST_AUTO_TEST_SUITE_END()

}  // namespace tephra::z::testing
