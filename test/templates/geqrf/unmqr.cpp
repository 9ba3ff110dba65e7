// Forming Q, and products with it. A member's A has the vectors, and its B the taus.

//% include "geqrf/matrices.hpp"
//% include "geqrf/ways.hpp"

namespace tephra::z::testing {
namespace {

/// Reflections as geqrf leaves them, with NaN in all that must not be read. Every fifth is an
/// identity, whose tau is 0.
Member random_reflections(int rows, int cols, int steps, Random& random) {
    Member member{Entries(rows, cols, not_a_number), Entries(steps, 1)};
    for (int k = 0; k < steps; ++k) {
        const Dense<Wide> x = widen(Entries::random(rows - k, 1, random));
        const long double beta = -std::copysign(length_of(x, 0), x(0, 0).real());
        const auto narrowed = [](Wide w) {
            return make_scalar<Scalar>(static_cast<Real>(w.real()), static_cast<Real>(w.imag()));
        };
        const Wide factor = Wide(1) / (x(0, 0) - beta);
        for (int i = 1; i < x.rows; ++i) member.A(k + i, k) = narrowed(x(i, 0) * factor);
        if (k % 5 != 3) member.B(k, 0) = narrowed((beta - x(0, 0)) / beta);
    }
    return member;
}

/// The worst column's distance from that of op(Q) C, for which the reflections are taken one at a
/// time in extended precision. op(Q) is conjugated once more if `conjugated` says so.
double product_error(const Member& Q, magma_trans_t trans, bool conjugated, const Entries& C,
                     const Entries& result) {
    const int m = C.rows;
    const int steps = Q.B.rows;
    const bool conjugates = conjugated != (trans == MagmaTrans);
    const auto seen = [&](Scalar x) { return widen_scalar(conj_if(conjugates, x)); };
    const int step = sample_step(C.cols, Index{2} * m * steps);
    long double worst = 0;
    for (int j = C.cols - 1; j >= 0; j -= step) {
        auto x = Dense<Wide>::tabulate(m, 1, [&](int i, int) { return widen_scalar(C(i, j)); });
        for (int turn = 0; turn < steps; ++turn) {
            const int k = trans == MagmaNoTrans ? steps - 1 - turn : turn;
            Wide weight = x(k, 0);
            for (int i = k + 1; i < m; ++i) weight += std::conj(seen(Q.A(i, k))) * x(i, 0);
            weight *= seen(conj_if(trans != MagmaNoTrans, Q.B(k, 0)));
            x(k, 0) -= weight;
            for (int i = k + 1; i < m; ++i) x(i, 0) -= seen(Q.A(i, k)) * weight;
        }
        const long double length = length_of(x, 0);
        for (int i = 0; i < m; ++i) x(i, 0) -= widen_scalar(result(i, j));
        worst = worse(worst, ratio_of(length_of(x, 0), length, m));
    }
    return static_cast<double>(worst);
}

void verify_formed(const Shape& /*shape*/, const Member& problem, const Member& output) {
    const Entries identity = Entries::tabulate(problem.A.rows, problem.A.cols, [](int i, int j) {
        return make_scalar<Scalar>(i == j ? 1 : 0);
    });
    BOOST_TEST(product_error(problem, MagmaNoTrans, false, identity, output.A) < ratio_limit);
    BOOST_TEST(is_finite(output.A));
    BOOST_TEST(same_bits(output.B.entries, problem.B.entries));
    BOOST_TEST(output.info == 0);
}

/// The suite's k is cut down to n.
const Routine forming{
    .name = "tephra_zungqr_batched",
    .signature = {Argument::m, Argument::n, Argument::k, Argument::A, Argument::lda, Argument::B,
                  Argument::info, Argument::count},
    .call =
        [](const Arguments& a) {
            return tephra_zungqr_batched(a.m, a.n, a.k, a.A, a.lda, a.B, a.info, a.count, a.queue);
        },
    .verify = verify_formed,
    .pose =
        [](const Shape& shape, Random& random) {
            return random_reflections(shape.m, shape.n, std::min(shape.k, shape.n), random);
        },
    .parameters = {&unmqr::variant},
    .largest_if_slow = 35,
    .idles_if_empty = false,
    .configure = [](Arguments& a) { a.k = std::min(a.k, a.n); },
};

const Routine strided_forming =
    with_strides(forming, "tephra_zungqr_batched_strided", {Argument::A}, [](const Arguments& a) {
        return tephra_zungqr_batched_strided(a.m, a.n, a.k, a.first_A, a.lda, a.stride_A, a.first_B,
                                             a.stride_B, a.info, a.count, a.queue);
    });

int order_of(const Shape& shape) {
    return shape.side == MagmaLeft ? shape.m : shape.n;
}

void verify_product(const Shape& shape, const Member& problem, const Member& output) {
    // C op(Q) is the transpose of op(Q)^T C^T.
    const double error =
        shape.side == MagmaLeft
            ? product_error(problem, shape.trans, false, problem.C, output.C)
            : product_error(problem, shape.trans == MagmaNoTrans ? MagmaTrans : MagmaNoTrans,
                            shape.trans == MagmaConjTrans, transposed(problem.C),
                            transposed(output.C));
    BOOST_TEST(error < ratio_limit * coarseness(problem.C));
    BOOST_TEST(is_finite(output.C));
    BOOST_TEST(same_bits(output.A.entries, problem.A.entries));
    BOOST_TEST(same_bits(output.B.entries, problem.B.entries));
    BOOST_TEST(output.info == 0);
}

int multiply(const Arguments& a, int64_t* bytes) {
    return magma_zunmqr_batched(a.side, a.trans, a.m, a.n, a.k, a.A, a.lda, a.B, a.C, a.ldc,
                                nullptr, bytes, a.info, a.count, a.queue);
}

/// The suite's k is cut down to Q's order.
const Routine multiplying{
    .name = "magma_zunmqr_batched",
    .signature = {Argument::side, Argument::trans, Argument::m, Argument::n, Argument::k,
                  Argument::A, Argument::lda, Argument::B, Argument::C, Argument::ldc,
                  Argument::other, Argument::other, Argument::info, Argument::count},
    .call =
        [](const Arguments& a) {
            int64_t bytes = 0;
            return multiply(a, &bytes);
        },
    .verify = verify_product,
    .pose =
        [](const Shape& shape, Random& random) {
            const int steps = std::min(shape.k, order_of(shape));
            Member member = random_reflections(order_of(shape), steps, steps, random);
            member.C = Entries::random(shape.m, shape.n, random);
            return member;
        },
    .parameters = {&unmqr::variant},
    .largest_if_slow = 35,
    .idles_if_empty = false,
    .configure = [](Arguments& a) { a.k = std::min(a.k, order_of(a)); },
};

Routine without_workspace(Routine routine) {
    std::erase(routine.signature, Argument::other);
    return routine;
}

const Routine strided_multiplying =
    with_strides(without_workspace(multiplying), "tephra_zunmqr_batched_strided", {Argument::C},
                 [](const Arguments& a) {
                     return tephra_zunmqr_batched_strided(
                         a.side, a.trans, a.m, a.n, a.k, a.first_A, a.lda, a.stride_A, a.first_B,
                         a.stride_B, a.first_C, a.ldc, a.stride_C, a.info, a.count, a.queue);
                 });

/// In this orientation, a Q of this order meets so many vectors.
Shape product_of(const Shape& orientation, int order, int vectors, int steps) {
    return orientation.side == MagmaLeft ? orientation.sized(order, vectors, steps)
                                         : orientation.sized(vectors, order, steps);
}

/// Each variant whatever the count, and with several steps of blocked from 17 reflections on.
void for_each_way(const std::function<void()>& body) {
    const tuning::Force any_count(geqrf::max_batch, "0");
    const tuning::Force stride(geqrf::stride, "16");
    for_each_choice({&unmqr::variant}, body);
}

/// The reflection of (3, 4) is [-3 -4; -4 3] / 5.
Member known_reflection(int order, int cols) {
    return {resized(Entries::from_rows({{-5}, {0.5}}), order, cols), Entries::from_rows({{1.6}})};
}

}  // namespace

BOOST_FIXTURE_TEST_SUITE(ungqr_$precision$, Fixture)
TEPHRA_CONTRACT_OWN_SHAPES(forming)
TEPHRA_CONTRACT_STRIDED_FORM(forming, strided_forming)

BOOST_AUTO_TEST_CASE(known_answer) {
    for_each_way([&] {
        for (const int n : {2, 35}) {
            const Entries Q = run(forming, {n, n, 1}, {known_reflection(n, n)}, queue)[0].A;
            Entries answer = resized(Entries::from_rows({{-0.6, -0.8}, {-0.8, 0.6}}), n, n);
            for (int k = 2; k < n; ++k) answer(k, k) = MAGMA_Z_ONE;
            BOOST_TEST(is_near(Q, answer));
        }
    });
}

BOOST_AUTO_TEST_CASE(thin_full_and_between) {
    for_each_way([&] {
        for (const int m : {1, 2, 4, 5, 8, 9, 13, 16, 17, 24, 25, 32, 33, up_to(97, 42)}) {
            const int some = m / 2 + 1;
            for (const Shape& shape :
                 {Shape{m, m, m}, Shape{m, some, some}, Shape{m, m, m / 3}, Shape{m, 1, 1}})
                check_shape(forming, shape, m < 10 ? 3 : 1, queue);
        }
    });
}

BOOST_AUTO_TEST_CASE(blocked_with_wide_steps) {
    const tuning::Force way(unmqr::variant, "blocked");
    check_shape(forming, {up_to(200, 70), up_to(150, 67), up_to(140, 66)}, 1, queue);
}

BOOST_AUTO_TEST_CASE(nan_among_healthy_members) {
    Random random(1);
    for_each_way([&] {
        for (const Shape& shape : {Shape{3, 3, 2}, Shape{20, 18, 17}}) {
            std::vector<Member> hard = random_problems(forming, shape, 2, random);
            hard[0].A(2, 0) = not_a_number;
            hard[1].B(1, 0) = not_a_number;
            for (const Member& output : run_among_healthy(forming, shape, hard, queue))
                BOOST_TEST(!is_finite(output.A));
        }
    });
}

BOOST_AUTO_TEST_CASE(bounds_and_empty_shapes) {
    for (const Routine& routine : {forming, strided_forming}) {
        check_refused(routine, {6, 5, 4}, 2, *this, [](Arguments& a) { a.n = 7; });
        check_refused(routine, {6, 5, 4}, 3, *this, [](Arguments& a) { a.k = 6; });
        for (const Shape& shape : {Shape{0, 0, 0}, Shape{6, 0, 0}, Shape{6, 5, 0}})
            check_shape(routine, shape, 3, queue);
    }
    BOOST_TEST(tephra_zungqr_batched(6, 0, 0, nullptr, 6, nullptr, nullptr, 3, queue) == 0);
}

BOOST_AUTO_TEST_CASE(large, *only_on({"cuda"}) * unsanitized()) {
    for (const Shape& shape :
         {Shape{100'000, 8, 8}, Shape{320, 320, 100}, Shape{321, 200, 200}, Shape{1100, 270, 260}})
        check_shape(forming, shape, 1, queue);
    for_each_way([&] { check_shape(forming, {700, 50, 45}, 2, queue); });
}
BOOST_AUTO_TEST_SUITE_END()

BOOST_FIXTURE_TEST_SUITE(unmqr_$precision$, Fixture)
TEPHRA_CONTRACT_OWN_SHAPES(multiplying)
TEPHRA_CONTRACT_STRIDED_FORM(multiplying, strided_multiplying)

BOOST_AUTO_TEST_CASE(known_answers) {
    for_each_way([&] {
        for (const Shape& orientation : orientations(multiplying)) {
            const Shape shape = orientation.sized(2, 2, 1);
            Member problem = known_reflection(2, 1);
            problem.C = Entries::from_rows({{3, 5}, {4, 10}});
            BOOST_TEST(
                is_near(run(multiplying, shape, {problem}, queue)[0].C,
                        shape.side == MagmaLeft ? Entries::from_rows({{-5, -11}, {0, 2}})
                                                : Entries::from_rows({{-5.8, 0.6}, {-10.4, 2.8}})),
                shape);
            //% if complex
            // With a tau of 1 - i, a Q of order 1 is i.
            problem = {Entries(1, 1), Entries(1, 1, MAGMA_Z_MAKE(1, -1))};
            problem.C = Entries(1, 1, MAGMA_Z_MAKE(3, 4));
            const Scalar answer = MAGMA_Z_MAKE(-4, 3);
            BOOST_TEST(is_near(run(multiplying, shape.cube(1), {problem}, queue)[0].C,
                               Entries(1, 1, shape.trans == MagmaConjTrans ? -answer : answer)),
                       shape);
            //% endif
        }
    });
}

BOOST_AUTO_TEST_CASE(every_orientation) {
    for_each_way([&] {
        for (const Shape& orientation : orientations(multiplying)) {
            check_shape(multiplying, product_of(orientation, 7, 5, 6), 3, queue);
            check_shape(multiplying, product_of(orientation, up_to(70, 35), up_to(41, 9), 19), 1,
                        queue);
        }
    });
}

BOOST_AUTO_TEST_CASE(each_size_at_each_boundary) {
    Random random(1);
    const auto check = [&](int order, int vectors, int steps) {
        const Shape shape = product_of(any_orientation(multiplying, random), order, vectors, steps);
        check_shape(multiplying, shape, order < 10 ? 3 : 1, queue);
    };
    for_each_way([&] {
        for (const int size : {1, 2, 4, 5, 8, 9, 13, 16, 17, 24, 25, 32, 33, 65}) {
            check(size, 1, size);
            check(size, uniform(random, 2, 12), uniform(random, 1, size));
            check(uniform(random, 1, 12), size, 12);
        }
        check(6, up_to(3000, 150), 5);
        check(up_to(700, 150), 3, 5);
    });
}

BOOST_AUTO_TEST_CASE(hard_members_among_healthy_ones) {
    Random random(2);
    for_each_way([&] {
        for (const Shape& shape : {Shape{3, 2, 3}, Shape{18, 3, 17, MagmaConjTrans}}) {
            std::vector<Member> hard = random_problems(multiplying, shape, 6, random);
            hard[0].C = just_below(Limits::min_exponent - 6, hard[0].C);
            hard[1].C = just_below(Limits::max_exponent - 6, hard[1].C);
            hard[2].C = graded(hard[2].C);
            hard[3].A(2, 0) = hard[4].B(1, 0) = hard[5].C(1, 1) = not_a_number;
            const std::vector<Member> outputs = run_among_healthy(multiplying, shape, hard, queue);
            for (int b = 0; b < 3; ++b) {
                BOOST_TEST_CONTEXT(shape << ", problem " << b) {
                    verify_product(shape, hard[b], outputs[b]);
                    BOOST_TEST(!is_finite(outputs[3 + b].C));
                }
            }
        }
    });
}

BOOST_AUTO_TEST_CASE(bounds_and_empty_shapes) {
    for (const Routine& routine : {multiplying, strided_multiplying}) {
        for (const Shape& orientation : orientations(routine)) {
            check_refused(routine, product_of(orientation, 5, 7, 4), 5, *this,
                          [](Arguments& a) { a.k = 6; });
            for (const Shape& shape : {Shape{0, 5, 3}, Shape{6, 0, 3}, Shape{6, 5, 0}})
                check_shape(routine, orientation.sized(shape.m, shape.n, shape.k), 2, queue);
        }
    }
    int64_t bytes = 0;
    BOOST_TEST(magma_zunmqr_batched(MagmaLeft, MagmaNoTrans, 6, 0, 3, nullptr, 6, nullptr, nullptr,
                                    6, nullptr, &bytes, nullptr, 3, queue) == 0);
}

BOOST_AUTO_TEST_CASE(a_query_asks_for_no_workspace_and_touches_nothing) {
    Routine query = multiplying;
    query.call = [](Arguments a) {
        for (int round = 0; round < 2; ++round) {
            int64_t bytes = -1;
            BOOST_TEST(multiply(a, &bytes) == MAGMA_SUCCESS);
            BOOST_TEST(bytes == 0);
            a.A = a.B = a.C = nullptr;
            a.info = nullptr;
        }
        return MAGMA_SUCCESS;
    };
    Random random(3);
    const Shape shape{6, 5, 4};
    const Member problem = query.pose(shape, random);
    BOOST_TEST(identical(run(query, shape, {problem}, queue)[0], problem));

    query.call = [](const Arguments& a) { return multiply(a, nullptr); };
    check_refused(query, shape, 12, *this, [](Arguments&) {});
}

BOOST_AUTO_TEST_CASE(large, *only_on({"cuda"}) * unsanitized()) {
    Random random(4);
    for (const Shape& sizes : {Shape{100'000, 2, 8}, Shape{20'000, 3, 16}, Shape{320, 70, 100},
                               Shape{1100, 130, 260}, Shape{8, 100'000, 8}}) {
        const Shape orientation = any_orientation(multiplying, random);
        check_shape(multiplying, product_of(orientation, sizes.m, sizes.n, sizes.k), 1, queue);
    }
    for_each_way([&] { check_shape(multiplying, {700, 50, 45, MagmaConjTrans}, 2, queue); });
}
BOOST_AUTO_TEST_SUITE_END()

}  // namespace tephra::z::testing
