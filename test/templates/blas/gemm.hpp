// C = alpha op(A) op(B) + beta C.

#include "generated/blas_gemm.hpp"

namespace tephra::z::testing {
namespace {

const Operation multiplying{
    .signature = {Slot::trans, Slot::trans_B, Slot::m, Slot::n, Slot::k, Slot::other, Slot::A,
                  Slot::lda, Slot::B, Slot::ldb, Slot::other, Slot::C, Slot::ldc},
    .pose =
        [](const Task& t, Random& random) {
            return Operands{unless_ignored(t.alpha, stored(t.trans, t.m, t.k, random)),
                            unless_ignored(t.alpha, stored(t.trans_B, t.k, t.n, random)),
                            unless_ignored(t.beta, Entries::random(t.m, t.n, random))};
        },
    .is_right =
        [](const Task& t, const Operands& before, const Entries& C) {
            return product_ratio(t.alpha, widen(before.A, t.trans), widen(before.B, t.trans_B),
                                 t.beta, before.C, C, column_step(t.n, Index{t.m} * t.k)) <= 1;
        },
    .way = &gemm::variant};

//% for library in ["magma", "magmablas"]
const EntryPoint $library$_one_gemm{
    "$library$_zgemm", multiplying, Batching::none, [](const Invocation& a) {
        $library$_zgemm(a.trans, a.trans_B, a.m, a.n, a.k, a.alpha, a.A.first, a.A.ld, a.B.first,
                        a.B.ld, a.beta, a.C.first, a.C.ld, a.queue);
    }};

const EntryPoint $library$_gemms{
    "$library$_zgemm_batched", multiplying, Batching::pointers, [](const Invocation& a) {
        $library$_zgemm_batched(a.trans, a.trans_B, a.m, a.n, a.k, a.alpha, a.A.pointers, a.A.ld,
                                a.B.pointers, a.B.ld, a.beta, a.C.pointers, a.C.ld, a.count,
                                a.queue);
    }};

//% endfor
const EntryPoint strided_gemms{
    "magmablas_zgemm_batched_strided", multiplying, Batching::strides, [](const Invocation& a) {
        magmablas_zgemm_batched_strided(a.trans, a.trans_B, a.m, a.n, a.k, a.alpha, a.A.first,
                                        a.A.ld, a.A.stride, a.B.first, a.B.ld, a.B.stride, a.beta,
                                        a.C.first, a.C.ld, a.C.stride, a.count, a.queue);
    }};

}  // namespace

BOOST_FIXTURE_TEST_SUITE(gemm_$precision$, Fixture)
TEPHRA_BATCHED_PROMISES(magma_gemms)
TEPHRA_PROMISE(magma_gemms, special_scalars)
TEPHRA_PROMISE(strided_gemms, any_strides)
TEPHRA_PROMISE(strided_gemms, vast_strides,
               *exclusive() * unsanitized() * VastMemory::fits(sizeof(Scalar) * 3 << 30))

BOOST_AUTO_TEST_CASE(the_other_names) {
    for (const EntryPoint* entry :
         {&magma_one_gemm, &magmablas_one_gemm, &magmablas_gemms, &strided_gemms})
        promise::other_name(*entry, *this);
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
    Task task{.m = 2, .n = 2, .k = 3, .trans_B = MagmaTrans};
    task.alpha = make_scalar<Scalar>(2);
    task.beta = MAGMA_Z_NEG_ONE;
    check_answer(magma_gemms, task, {A, A, Entries::from_rows({{1, 2}, {3, 4}})},
                 Entries::from_rows({{27, 62}, {61, 150}}), queue);
    //% if complex

    // 2 conj(1 + 2i) (3 + i) - i
    task = task.cube(1);
    task.trans = MagmaConjTrans;
    const auto single = [](Real re, Real im) { return Entries(1, 1, MAGMA_Z_MAKE(re, im)); };
    check_answer(magma_gemms, task, {single(1, 2), single(3, 1), single(0, 1)}, single(10, -11),
                 queue);
    //% endif
}

BOOST_AUTO_TEST_CASE(each_geometry) {
    promise::each_choice(magma_gemms, "squares", gemm::square,
                         {{67, 35, 19}, {20, 70, 41, MagmaConjTrans, MagmaTrans}}, queue);
    promise::each_choice(magma_gemms, "smallsq", gemm::lanes,
                         {{3, 4, 2},
                          {8, 7, 8},
                          {11, 12, 9},
                          {16, 13, 15},
                          {23, 17, up_to(24, 5)},
                          {29, 32, up_to(31, 6)}},
                         queue);
}

BOOST_AUTO_TEST_CASE(large, *only_on({"cuda"}) * unsanitized()) {
    const std::vector<Task> shapes{{700, 513, 300}, {5, 3, 20'001}, {3000, 3, 2}};
    promise::each_way(magma_one_gemm, shapes, 1, queue);
    promise::each_way(magma_gemms, {{257, 130, 129}}, 3, queue);
    const tuning::Force way(gemm::variant, "squares");
    const tuning::Force square(gemm::square, "32");
    check(magma_one_gemm, {2, 2'100'001, 1}, 1, queue);  // more squares than fit along y
}
BOOST_AUTO_TEST_SUITE_END()

}  // namespace tephra::z::testing
