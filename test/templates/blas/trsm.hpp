// op(A) X = alpha B or X op(A) = alpha B, for a triangle A. C is B, and then X.

#include "generated/blas_trsm.hpp"

namespace tephra::z::testing {
namespace {

/// A triangle whose inverse is about as large as itself, with NaN wherever it must not be read.
Entries random_triangle(const Task& t, Random& random) {
    const int order = t.side == MagmaLeft ? t.m : t.n;
    const Entries drawn = Entries::random(order, order, random);
    const Real root = std::sqrt(static_cast<Real>(order));
    return Entries::tabulate(order, order, [&](int i, int j) {
        if (!is_in(t.uplo, i, j) || (i == j && t.diag == MagmaUnit)) return not_a_number;
        if (i != j) return drawn(i, j) / root;
        return drawn(i, i) + make_scalar<Scalar>(i % 2 == 0 ? 2 : -2);
    });
}

bool is_solution(const Task& t, const Operands& before, const Entries& X) {
    if (t.alpha == Scalar{}) return same_values(X, Entries(t.m, t.n));
    Entries T = triangular(t.uplo, t.diag, before.A);
    if (t.trans == MagmaConjTrans) {
        for (Scalar& entry : T.entries) entry = conj(entry);
    }
    // A solve from the right is the transpose of one from the left.
    const bool right = t.side == MagmaRight;
    const magma_trans_t turn = right ? MagmaTrans : MagmaNoTrans;
    return triangular_ratio(
               t.alpha, widen(T, right == (t.trans == MagmaNoTrans) ? MagmaTrans : MagmaNoTrans),
               widen(before.C, turn), widen(X, turn),
               column_step(right ? t.m : t.n, Index{T.rows} * T.rows)) < ratio_limit;
}

const Operation solving{.signature = {Slot::side, Slot::uplo, Slot::trans, Slot::diag, Slot::m,
                                      Slot::n, Slot::other, Slot::A, Slot::lda, Slot::C, Slot::ldc},
                        .pose =
                            [](const Task& t, Random& random) {
                                return Operands{
                                    unless_ignored(t.alpha, random_triangle(t, random)),
                                    {},
                                    unless_ignored(t.alpha, Entries::random(t.m, t.n, random))};
                            },
                        .is_right = is_solution,
                        .way = &trsm::variant};

//% for library in ["magma", "magmablas"]
const EntryPoint $library$_one_trsm{
    "$library$_ztrsm", solving, Batching::none, [](const Invocation& a) {
        $library$_ztrsm(a.side, a.uplo, a.trans, a.diag, a.m, a.n, a.alpha, a.A.first, a.A.ld,
                        a.C.first, a.C.ld, a.queue);
    }};

//% endfor
const EntryPoint trsms{
    "magmablas_ztrsm_batched", solving, Batching::pointers, [](const Invocation& a) {
        magmablas_ztrsm_batched(a.side, a.uplo, a.trans, a.diag, a.m, a.n, a.alpha, a.A.pointers,
                                a.A.ld, a.C.pointers, a.C.ld, a.count, a.queue);
    }};

Task with_triangle(const Task& task, int order, int nrhs) {
    return task.side == MagmaLeft ? task.sized(order, nrhs, 0) : task.sized(nrhs, order, 0);
}

}  // namespace

/// Tests' batches are so small that they could otherwise all go to the vendor. Without memory for
/// that one's pointers, a solve takes our own gemm.
struct ManyTrsms : Fixture {
    ManyTrsms() { may_fall_back = true; }

    tuning::Force no_batch_is_short{trsm::max_batch, "0"};
};

BOOST_FIXTURE_TEST_SUITE(trsm_$precision$, ManyTrsms)
TEPHRA_BATCHED_PROMISES(trsms)
TEPHRA_PROMISE(trsms, special_scalars)

BOOST_AUTO_TEST_CASE(the_other_names) {
    for (const EntryPoint* entry : {&magma_one_trsm, &magmablas_one_trsm})
        promise::other_name(*entry, *this);
}

BOOST_AUTO_TEST_CASE(known_answers) {
    const Entries A = Entries::from_rows({{2, 3}, {1, 4}});
    const Operands column{A, {}, Entries::from_rows({{4}, {10}})};
    Task task{.m = 2, .n = 1, .alpha = make_scalar<Scalar>(2)};
    check_answer(trsms, task, column, Entries::from_rows({{4}, {4}}), queue);
    task.diag = MagmaUnit;
    check_answer(trsms, task, column, Entries::from_rows({{8}, {12}}), queue);
    task.trans = MagmaTrans;
    check_answer(trsms, task, column, Entries::from_rows({{-12}, {20}}), queue);
    task = {.m = 2, .n = 2, .side = MagmaRight, .uplo = MagmaUpper, .alpha = MAGMA_Z_ONE};
    check_answer(trsms, task, {A, {}, Entries::from_rows({{2, 11}, {6, 25}})},
                 Entries::from_rows({{1, 2}, {3, 4}}), queue);
}

BOOST_AUTO_TEST_CASE(a_subnormal_diagonal_is_divided_by) {
    const Real tiny = Limits::min() / 256;
    for (const Task& orientation : {Task{}, Task{.side = MagmaRight, .uplo = MagmaUpper}}) {
        for (const int order : {13, up_to(400, 35)}) {
            Task task = with_triangle(orientation, order, 2);
            task.alpha = MAGMA_Z_ONE;
            const Entries A = Entries::tabulate(
                order, order, [&](int i, int j) { return make_scalar<Scalar>(i == j ? tiny : 0); });
            for (const EntryPoint* entry : {&trsms, &magma_one_trsm}) {
                check_answer(*entry, task,
                             {A, {}, Entries(task.m, task.n, make_scalar<Scalar>(3 * tiny))},
                             Entries(task.m, task.n, make_scalar<Scalar>(3)), queue);
            }
        }
    }
}

BOOST_AUTO_TEST_CASE(a_zero_on_the_diagonal_spares_the_earlier_unknowns) {
    for_each_choice(solving.way, [&] {
        for (const int order : {13, up_to(400, 35)}) {
            const Task task{1, order, 0, MagmaNoTrans, MagmaNoTrans, MagmaRight, MagmaUpper};
            const Entries A = Entries::tabulate(order, order, [](int i, int j) {
                return make_scalar<Scalar>(i == j && i != 1 ? 1 : 0);
            });
            const Entries X = run(trsms, task, {{A, {}, Entries(1, order, MAGMA_Z_ONE)}}, queue)[0];
            BOOST_TEST((X(0, 0) == task.alpha));
            BOOST_TEST(!is_finite(X));
        }
    });
}

BOOST_AUTO_TEST_CASE(one_right_hand_side) {
    for_each_choice(solving.way, [&] {
        for (const Task& task : orientations(solving)) {
            for (const int order : {6, up_to(150, 35)})
                check(trsms, with_triangle(task, order, 1), 2, queue);
        }
    });
}

BOOST_AUTO_TEST_CASE(each_geometry) {
    promise::each_choice(trsms, "slabs", trsm::warps, {{45, 19}, {9, 41}}, queue);
    promise::each_choice(trsms, "slabs", trsm::max_batch, {{9, 7}}, queue);
}

BOOST_AUTO_TEST_CASE(split_by_gemm) {
    const tuning::Force triangle(trsm::triangle, "32");
    for (const auto& [name, entry] :
         {std::pair{"slabs", &trsms}, {"vendor", &trsms}, {"vendor", &magma_one_trsm}}) {
        const tuning::Force way(trsm::variant, name);
        for (int round = 0; const Task& task : orientations(solving))
            check(*entry, with_triangle(task, up_to(150, 67), 1 + round++ % 5), 1, queue);
    }
}

/// The residual must stay small where the inverse is large, and where entries cannot be squared.
BOOST_AUTO_TEST_CASE(ill_conditioned_huge_and_tiny) {
    Random random(1);
    const auto check_scaled = [&](int order, Real scale) {
        const Task task = with_triangle(any_orientation(solving, random), order, 3);
        std::vector<Operands> problems = trsms.pose(task, 1, random);
        const bool unit = task.diag == MagmaUnit;
        for (int j = 0; j < order; ++j) {
            for (int i = 0; i < order; ++i)
                problems[0].A(i, j) *= (i == j ? 1 : 16) * (unit ? 1 : scale);
        }
        for (Scalar& entry : problems[0].C.entries) entry *= unit ? 1 : scale;
        trsms.verify(task, problems, run(trsms, task, problems, queue));
    };
    for_each_choice(solving.way, [&] {
        for (const int order : {7, 20, 37}) {
            for (const Real scale :
                 {Real(1), 16 * moderate_limit<Real> * 0x1p10F, 0x1p-20F / moderate_limit<Real>})
                check_scaled(order, scale);
        }
    });
}

BOOST_AUTO_TEST_CASE(large, *only_on({"cuda"}) * unsanitized()) {
    const Task left;
    const Task right{.trans = MagmaConjTrans, .side = MagmaRight};
    for_each_choice(solving.way, [&] {
        for (const Task& task : {left, right}) {
            for (const int order : {9, 70})
                check(trsms, with_triangle(task, order, 3001), 1, queue);
            check(trsms, with_triangle(task, 300, 70), 2, queue);
        }
    });
    const tuning::Force way(trsm::variant, "slabs");
    check(trsms, with_triangle(left, 2, 600'001), 1, queue);
    check(magma_one_trsm, with_triangle(left, 3000, 1), 1, queue);
    const tuning::Force as_tall_as_fits(trsm::triangle, "2048");
    check(magma_one_trsm, with_triangle(right, 3000, 9), 1, queue);
}
BOOST_AUTO_TEST_SUITE_END()

}  // namespace tephra::z::testing
