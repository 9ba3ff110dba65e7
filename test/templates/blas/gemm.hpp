// C = alpha op(A) op(B) + beta C.

#include "generated/blas_gemm.hpp"

namespace tephra::z::testing {
namespace {

const Operation multiplying{
    .signature = {Argument::trans, Argument::trans_B, Argument::m, Argument::n, Argument::k,
                  Argument::other, Argument::A, Argument::lda, Argument::B, Argument::ldb,
                  Argument::other, Argument::C, Argument::ldc},
    .pose =
        [](const Shape& s, Random& random) {
            return operands(unless_ignored(s.alpha, stored(s.trans, s.m, s.k, random)),
                            unless_ignored(s.alpha, stored(s.trans_B, s.k, s.n, random)),
                            unless_ignored(s.beta, Entries::random(s.m, s.n, random)));
        },
    .is_right =
        [](const Shape& s, const Member& before, const Entries& C) {
            return product_ratio(s.alpha, widen(before.A, s.trans), widen(before.B, s.trans_B),
                                 s.beta, before.C, C, column_step(s.n, Index{s.m} * s.k)) <= 1;
        },
    .variant = &gemm::variant};

//% for library in ["magma", "magmablas"]
const Routine $library$_one_gemm =
    entry_point("$library$_zgemm", multiplying, Form::single, [](const Arguments& a) {
        $library$_zgemm(a.trans, a.trans_B, a.m, a.n, a.k, a.alpha, a.first_A, a.lda, a.first_B,
                        a.ldb, a.beta, a.first_C, a.ldc, a.queue);
    });

const Routine $library$_gemms =
    entry_point("$library$_zgemm_batched", multiplying, Form::batched, [](const Arguments& a) {
        $library$_zgemm_batched(a.trans, a.trans_B, a.m, a.n, a.k, a.alpha, a.A, a.lda, a.B, a.ldb,
                                a.beta, a.C, a.ldc, a.count, a.queue);
    });

//% endfor
const Routine strided_gemms = entry_point(
    "magmablas_zgemm_batched_strided", multiplying, Form::strided, [](const Arguments& a) {
        magmablas_zgemm_batched_strided(a.trans, a.trans_B, a.m, a.n, a.k, a.alpha, a.first_A,
                                        a.lda, static_cast<int>(a.stride_A), a.first_B, a.ldb,
                                        static_cast<int>(a.stride_B), a.beta, a.first_C, a.ldc,
                                        static_cast<int>(a.stride_C), a.count, a.queue);
    });

}  // namespace

BOOST_FIXTURE_TEST_SUITE(gemm_$precision$, Fixture)
TEPHRA_CONTRACT_CALLS(magma_gemms)
TEPHRA_CONTRACT_ORIENTATIONS(magma_gemms)
TEPHRA_CONTRACT_SIZES(magma_gemms)
TEPHRA_CONTRACT_STRIDES(strided_gemms)

BOOST_AUTO_TEST_CASE(special_scalars) {
    check_special_scalars(magma_gemms, queue);
}

BOOST_AUTO_TEST_CASE(the_other_names) {
    for (const Routine* entry :
         {&magma_one_gemm, &magmablas_one_gemm, &magmablas_gemms, &strided_gemms})
        check_other_name(*entry, *this);
}

/// cuBLAS splits so long a sum, if it finds its handle's workspace free.
BOOST_AUTO_TEST_CASE(the_same_bits_on_twelve_queues_at_once, *only_on({"cuda"}) * unsanitized()) {
    constexpr int n = 40;
    constexpr int k = 100'000;
    constexpr int calls = 60;
    Random random(1);
    const DeviceArray<Scalar> A(Entries::random(n, k, random).entries, queue);
    const DeviceArray<Scalar> C(std::size_t{n} * n * (calls + 1));
    const auto multiply = [&](Index call, magma_queue_t on) {
        magma_zgemm(MagmaNoTrans, MagmaTrans, n, n, k, MAGMA_Z_ONE, A.data(), n, A.data(), n,
                    MAGMA_Z_ZERO, C.data() + call * n * n, n, on);
    };
    const auto result = [&](Index call) { return C.download(call * n * n, Index{n} * n, nullptr); };
    multiply(calls, queue);
    const std::vector<Scalar> alone = result(calls);
    const std::array<OwnedQueue, 12> queues;
    for (int round = 0; round < 2; ++round) {
        for (int call = 0; call < calls; ++call) multiply(call, queues[call % queues.size()]);
        for (int call = 0; call < calls; ++call) BOOST_TEST(same_bits(result(call), alone));
    }
}

BOOST_AUTO_TEST_CASE(known_answers) {
    const Entries A = Entries::from_rows({{1, 2, 3}, {4, 5, 6}});
    Shape shape{.m = 2, .n = 2, .k = 3, .trans_B = MagmaTrans};
    shape.alpha = make_scalar<Scalar>(2);
    shape.beta = MAGMA_Z_NEG_ONE;
    check_answer(magma_gemms, shape, operands(A, A, Entries::from_rows({{1, 2}, {3, 4}})),
                 Entries::from_rows({{27, 62}, {61, 150}}), queue);
    //% if complex

    // 2 conj(1 + 2i) (3 + i) - i
    shape = shape.sized(2, 2, 1);
    shape.trans = MagmaConjTrans;
    const auto all = [](int rows, int cols, Real re, Real im) {
        return Entries(rows, cols, MAGMA_Z_MAKE(re, im));
    };
    check_answer(magma_gemms, shape, operands(all(1, 2, 1, 2), all(2, 1, 3, 1), all(2, 2, 0, 1)),
                 all(2, 2, 10, -11), queue);
    //% endif
}

BOOST_AUTO_TEST_CASE(each_geometry) {
    check_geometry(magma_gemms, "squares", gemm::square,
                   {{67, 35, 19}, {20, 70, 41, MagmaConjTrans, MagmaTrans}}, queue);
    check_geometry(magma_gemms, "smallsq", gemm::lanes,
                   {{3, 4, 2},
                    {8, 7, 8},
                    {11, 12, 9},
                    {16, 13, 15},
                    {23, 17, up_to(24, 5)},
                    {29, 32, up_to(31, 6)}},
                   queue);
}

BOOST_AUTO_TEST_CASE(large, *only_on({"cuda"}) * unsanitized()) {
    const std::vector<Shape> shapes{{700, 513, 300}, {5, 3, 20'001}, {3000, 3, 2}};
    check_each_variant(magma_one_gemm, shapes, 1, queue);
    check_each_variant(magma_gemms, {{257, 130, 129}}, 3, queue);
    const tuning::Force variant(gemm::variant, "squares");
    const tuning::Force square(gemm::square, "32");
    check_shape(magma_one_gemm, {2, 2'100'001, 1}, 1, queue);  // more squares than fit along y
}
BOOST_AUTO_TEST_SUITE_END()

}  // namespace tephra::z::testing
