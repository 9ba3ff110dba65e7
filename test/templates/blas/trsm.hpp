// op(A) X = alpha B or X op(A) = alpha B, for a triangle A. C is B, and then X.

//% include "contract/many_blocks.hpp"

namespace tephra::z::testing {
namespace {

/// A triangle whose inverse is about as large as itself, with NaN wherever it must not be read.
Entries random_triangle(const Shape& s, Random& random) {
    const int order = s.side == MagmaLeft ? s.m : s.n;
    const Entries drawn = Entries::random(order, order, random);
    const Real root = std::sqrt(static_cast<Real>(order));
    return Entries::tabulate(order, order, [&](int i, int j) {
        if (!is_in(s.uplo, i, j) || (i == j && s.diag == MagmaUnit)) return not_a_number;
        if (i != j) return drawn(i, j) / root;
        return drawn(i, i) + make_scalar<Scalar>(i % 2 == 0 ? 2 : -2);
    });
}

bool is_solution(const Shape& s, const Member& before, const Entries& X) {
    if (s.alpha == Scalar{}) return same_values(X, Entries(s.m, s.n));
    Entries T = triangular(s.uplo, s.diag, before.A);
    if (s.trans == MagmaConjTrans) {
        for (Scalar& entry : T.entries) entry = conj(entry);
    }
    // A solve from the right is the transpose of one from the left.
    const bool right = s.side == MagmaRight;
    const magma_trans_t turn = right ? MagmaTrans : MagmaNoTrans;
    return triangular_ratio(
               s.alpha, widen(T, right == (s.trans == MagmaNoTrans) ? MagmaTrans : MagmaNoTrans),
               widen(before.C, turn), widen(X, turn),
               column_step(right ? s.m : s.n, Index{T.rows} * T.rows)) < ratio_limit;
}

const Operation solving{.signature = {Argument::side, Argument::uplo, Argument::trans,
                                      Argument::diag, Argument::m, Argument::n, Argument::other,
                                      Argument::A, Argument::lda, Argument::C, Argument::ldc},
                        .pose =
                            [](const Shape& s, Random& random) {
                                return operands(
                                    unless_ignored(s.alpha, random_triangle(s, random)), {},
                                    unless_ignored(s.alpha, Entries::random(s.m, s.n, random)));
                            },
                        .is_right = is_solution,
                        .variant = &trsm::variant};

//% for library in ["magma", "magmablas"]
const Routine $library$_one_trsm =
    entry_point("$library$_ztrsm", solving, Form::single, [](const Arguments& a) {
        $library$_ztrsm(a.side, a.uplo, a.trans, a.diag, a.m, a.n, a.alpha, a.first_A, a.lda,
                        a.first_C, a.ldc, a.queue);
    });

//% endfor
const Routine trsms =
    entry_point("magmablas_ztrsm_batched", solving, Form::batched, [](const Arguments& a) {
        magmablas_ztrsm_batched(a.side, a.uplo, a.trans, a.diag, a.m, a.n, a.alpha, a.A, a.lda, a.C,
                                a.ldc, a.count, a.queue);
    });

const Routine strided_trsms =
    with_strides(trsms, "tephra_ztrsm_batched_strided", {Argument::C}, [](const Arguments& a) {
        return tephra_ztrsm_batched_strided(a.side, a.uplo, a.trans, a.diag, a.m, a.n, a.alpha,
                                            a.first_A, a.lda, a.stride_A, a.first_C, a.ldc,
                                            a.stride_C, a.count, a.queue);
    });

const Routine trsms_into =
    with_layouts(trsms, "tephra_ztrsm_batched_into", Argument::C, [](const Arguments& a) {
        const Placed B = a.placed_C();
        const Placed X = a.output.value_or(B);
        return tephra_ztrsm_batched_into(a.side, a.uplo, a.trans, a.diag, a.m, a.n, a.alpha,
                                         a.first_A, a.placed_A().layout, B.first, B.layout, X.first,
                                         X.layout, a.count, a.queue);
    });

Shape with_triangle(const Shape& shape, int order, int nrhs) {
    return shape.side == MagmaLeft ? shape.sized(order, nrhs, 0) : shape.sized(nrhs, order, 0);
}

}  // namespace

/// Tests' batches are so small that they could otherwise all go to the vendor. Without memory for
/// that one's pointers, a solve takes our own gemm.
struct ManyTrsms : Fixture {
    ManyTrsms() { may_fall_back = true; }

    tuning::Force no_batch_is_short{trsm::max_batch, "0"};
    NoManyBlocks no_many_blocks;
};

BOOST_FIXTURE_TEST_SUITE(trsm_into_$precision$, ManyTrsms)
TEPHRA_CONTRACT_LAYOUTS(trsms_into)
TEPHRA_CONTRACT_CASE(trsms_into, every_orientation)

BOOST_AUTO_TEST_CASE(same_bits_in_every_layout) {
    contract::same_bits_in_every_layout(strided_trsms, trsms_into, *this);
}

BOOST_AUTO_TEST_CASE(halves_have_the_same_bits_in_every_layout) {
    const tuning::Force slabs(trsm::variant, "slabs");
    const tuning::Force triangle(trsm::triangle, "32");
    const tuning::Force vector_triangle(trsm::vector_triangle, "32");
    Random random(3);
    for (const auto& [product, nrhs] : {std::pair{"squares", 5}, {"smallsq", 3}, {"squares", 1}}) {
        const tuning::Force way(gemm::variant, product);
        const Shape shape = with_triangle(any_orientation(trsms, random), up_to(150, 67), nrhs);
        contract::check_layouts(strided_trsms, trsms_into, shape, queue);
    }
}

BOOST_AUTO_TEST_CASE(an_alpha_of_zero_reads_nothing) {
    contract::check_layouts(strided_trsms, trsms_into, {.m = 35, .n = 6, .alpha = Scalar{}}, queue);
}
BOOST_AUTO_TEST_SUITE_END()

BOOST_FIXTURE_TEST_SUITE(trsm_$precision$, ManyTrsms)
TEPHRA_CONTRACT_CALLS(trsms)
TEPHRA_CONTRACT_ORIENTATIONS(trsms)
TEPHRA_CONTRACT_SIZES(trsms)
TEPHRA_CONTRACT_STRIDED_FORM(trsms, strided_trsms)

BOOST_AUTO_TEST_CASE(special_scalars) {
    check_special_scalars(trsms, queue);
}

BOOST_AUTO_TEST_CASE(the_other_names) {
    for (const Routine* entry : {&magma_one_trsm, &magmablas_one_trsm})
        check_other_name(*entry, *this);
}

BOOST_AUTO_TEST_CASE(known_answers) {
    const Entries A = Entries::from_rows({{2, 3}, {1, 4}});
    const Member column{.A = A, .C = Entries::from_rows({{4}, {10}})};
    Shape shape{.m = 2, .n = 1, .alpha = make_scalar<Scalar>(2)};
    check_answer(trsms, shape, column, Entries::from_rows({{4}, {4}}), queue);
    shape.diag = MagmaUnit;
    check_answer(trsms, shape, column, Entries::from_rows({{8}, {12}}), queue);
    shape.trans = MagmaTrans;
    check_answer(trsms, shape, column, Entries::from_rows({{-12}, {20}}), queue);
    shape = {.m = 2, .n = 2, .side = MagmaRight, .uplo = MagmaUpper, .alpha = MAGMA_Z_ONE};
    check_answer(trsms, shape, {.A = A, .C = Entries::from_rows({{2, 11}, {6, 25}})},
                 Entries::from_rows({{1, 2}, {3, 4}}), queue);
}

BOOST_AUTO_TEST_CASE(a_subnormal_diagonal_is_divided_by) {
    const Real tiny = Limits::min() / 256;
    for (const Shape& orientation : {Shape{}, Shape{.side = MagmaRight, .uplo = MagmaUpper}}) {
        for (const int order : {13, up_to(400, 35)}) {
            Shape shape = with_triangle(orientation, order, 2);
            shape.alpha = MAGMA_Z_ONE;
            const Entries A = Entries::tabulate(
                order, order, [&](int i, int j) { return make_scalar<Scalar>(i == j ? tiny : 0); });
            for (const Routine* entry : {&trsms, &magma_one_trsm}) {
                check_answer(
                    *entry, shape,
                    {.A = A, .C = Entries(shape.m, shape.n, make_scalar<Scalar>(3 * tiny))},
                    Entries(shape.m, shape.n, make_scalar<Scalar>(3)), queue);
            }
        }
    }
}

BOOST_AUTO_TEST_CASE(a_zero_on_the_diagonal_spares_the_earlier_unknowns) {
    for_each_choice_of(
        trsms,
        [&] {
            for (const int order : {13, up_to(400, 35)}) {
                const Shape shape{1, order, 0, MagmaNoTrans, MagmaNoTrans, MagmaRight, MagmaUpper};
                const Entries A = Entries::tabulate(order, order, [](int i, int j) {
                    return make_scalar<Scalar>(i == j && i != 1 ? 1 : 0);
                });
                const Entries X =
                    run(trsms, shape, {{.A = A, .C = Entries(1, order, MAGMA_Z_ONE)}}, queue)[0].C;
                BOOST_TEST((X(0, 0) == shape.alpha));
                BOOST_TEST(!is_finite(X));
            }
        },
        {"packed"});
}

BOOST_AUTO_TEST_CASE(one_right_hand_side) {
    for_each_choice_of(trsms,
                       [&] {
                           for (const Shape& shape : orientations(trsms)) {
                               for (const int order : {6, up_to(150, 35)})
                                   check_shape(trsms, with_triangle(shape, order, 1), 2, queue);
                           }
                       },
                       {"packed"});
}

BOOST_AUTO_TEST_CASE(tiles_change_no_bit) {
    const tuning::Force slabs(trsm::variant, "slabs");
    Random random(4);
    for (const Shape& orientation : orientations(trsms)) {
        const Shape shape = with_triangle(orientation, up_to(150, 43), 1);
        const std::vector<Member> problems = random_problems(trsms, shape, 1, random);
        const auto solved = [&](const char* way) {
            const tuning::Force rows(trsm::by_rows, way);
            return run(trsms, shape, problems, queue)[0];
        };
        BOOST_TEST(identical(solved("tiled"), solved("direct")), shape);
    }
}

BOOST_AUTO_TEST_CASE(each_geometry) {
    check_geometry(trsms, "slabs", trsm::warps, {{45, 19}, {9, 41}}, queue);
    check_geometry(trsms, "slabs", trsm::max_batch, {{9, 7}}, queue);
}

BOOST_AUTO_TEST_CASE(packed_groups) {
    const tuning::Force variant(trsm::variant, "packed");
    Random random(5);
    for (const auto& [order, nrhs] : {std::pair{33, 33}, {36, 19}, {37, 75}, {40, 70}, {48, 47}})
        check_shape(trsms, with_triangle(any_orientation(trsms, random), order, nrhs), up_to(23, 4),
                    queue);
    contract::check_layouts(strided_trsms, trsms_into,
                            with_triangle(any_orientation(trsms, random), 34, 30), queue);
}

BOOST_AUTO_TEST_CASE(split_by_gemm) {
    const tuning::Force triangle(trsm::triangle, "32");
    const tuning::Force vector_triangle(trsm::vector_triangle, "32");
    for (const auto& [name, entry] : {std::pair{"slabs", &trsms},
                                      {"vendor", &trsms},
                                      {"vendor", &strided_trsms},
                                      {"vendor", &magma_one_trsm}}) {
        const tuning::Force variant(trsm::variant, name);
        for (int round = 0; const Shape& shape : orientations(trsms))
            check_shape(*entry, with_triangle(shape, up_to(150, 67), 1 + round++ % 5), 1, queue);
    }
}

/// The residual must stay small where the inverse is large, and where entries cannot be squared.
BOOST_AUTO_TEST_CASE(ill_conditioned_huge_and_tiny) {
    Random random(1);
    const auto check_scaled = [&](int order, Real scale) {
        const Shape shape =
            with_triangle(any_orientation(trsms, random), order, order > 32 ? 19 : 3);
        Member problem = trsms.pose(shape, random);
        const bool unit = shape.diag == MagmaUnit;
        for (int j = 0; j < order; ++j) {
            for (int i = 0; i < order; ++i)
                problem.A(i, j) *= Real(i == j ? 1 : 16) * (unit ? 1 : scale);
        }
        for (Scalar& entry : problem.C.entries) entry *= unit ? 1 : scale;
        trsms.verify(shape, problem, run(trsms, shape, {problem}, queue)[0]);
    };
    for_each_choice_of(trsms, [&] {
        for (const int order : {7, 20, 37}) {
            for (const Real scale :
                 {Real(1), 16 * moderate_limit<Real> * 0x1p10F, 0x1p-20F / moderate_limit<Real>})
                check_scaled(order, scale);
        }
    });
}

BOOST_AUTO_TEST_CASE(large, *only_on({"cuda"}) * unsanitized()) {
    const Shape left;
    const Shape right{.trans = MagmaConjTrans, .side = MagmaRight};
    for_each_choice_of(trsms, [&] {
        for (const Shape& shape : {left, right}) {
            for (const int order : {9, 70})
                check_shape(trsms, with_triangle(shape, order, 3001), 1, queue);
            check_shape(trsms, with_triangle(shape, 300, 70), 2, queue);
        }
    });
    const tuning::Force variant(trsm::variant, "slabs");
    check_shape(trsms, with_triangle(left, 2, 600'001), 1, queue);
    check_shape(magma_one_trsm, with_triangle(left, 3000, 1), 1, queue);
    const tuning::Force as_tall_as_fits(trsm::triangle, "2048");
    check_shape(magma_one_trsm, with_triangle(right, 3000, 9), 1, queue);
}
BOOST_AUTO_TEST_SUITE_END()

BOOST_FIXTURE_TEST_SUITE(trsm_many_blocks_$precision$, Fixture)
BOOST_AUTO_TEST_CASE(every_orientation) {
    for_each_way_of_many_blocks([&](std::string_view way) {
        const bool sweeps = way == "sweeps";
        for (int round = 0; const Shape& shape : orientations(trsms)) {
            const int nrhs = sweeps ? 1 + round % 2 : std::array{67, 5, 5, 5}[round % 4];
            const int order = up_to(290, sweeps ? 125 : 60) + round++ % 13;
            check_shape(trsms, with_triangle(shape, order, nrhs), up_to(3, 1), queue);
        }
    });
}

BOOST_AUTO_TEST_CASE(same_bits_in_every_layout) {
    Random random(1);
    for_each_way_of_many_blocks([&](std::string_view /*way*/) {
        const Shape shape = with_triangle(any_orientation(trsms, random), up_to(200, 67), 2);
        contract::check_layouts(strided_trsms, trsms_into, shape, queue);
    });
}

/// Each unknown is exactly 3, until a zero on the diagonal.
BOOST_AUTO_TEST_CASE(any_diagonal_is_divided_by) {
    const int n = 140;
    const auto diagonal = [](int k) {
        const std::array sizes{Real(49), Limits::min() / 256, Real(0.125) / Limits::min(),
                               Real(-7)};
        return make_scalar<Scalar>(k == n - 3 ? 0 : sizes[k < 64 ? 0 : k % 4]);
    };
    const Entries A =
        Entries::tabulate(n, n, [&](int i, int j) { return i == j ? diagonal(i) : Scalar{}; });
    const Entries B = Entries::tabulate(n, 2, [&](int i, int) { return diagonal(i) * Real(3); });
    for_each_way_of_many_blocks([&](std::string_view /*way*/) {
        const Entries X =
            run(trsms, {.m = n, .n = 2, .alpha = MAGMA_Z_ONE}, {{.A = A, .C = B}}, queue)[0].C;
        for (int i = 0; i < n - 3; ++i)
            BOOST_TEST((X(i, 1) == make_scalar<Scalar>(3)), "row " << i);
        BOOST_TEST(!is_finite(X));
    });
}

BOOST_AUTO_TEST_CASE(more_blocks_than_are_resident, *only_on({"cuda"}) * unsanitized()) {
    for_each_way_of_many_blocks([&](std::string_view way) {
        check_shape(trsms, with_triangle({}, 1100, way == "sweeps" ? 80 : 1300), 3, queue);
    });
}
BOOST_AUTO_TEST_SUITE_END()

}  // namespace tephra::z::testing
