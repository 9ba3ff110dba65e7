// Householder QR. A member's B takes the taus.

//% unit "geqrf/lanes.cpp"
//% unit "geqrf/unmqr.cpp"
//% unit "geqrf/geqp3.cpp"
//% unit "geqrf/gels.cpp"
//% unit "geqrf/whole.cpp"

#include "generated/geqrf.hpp"
#include "test/support/against_lapack.hpp"

//% include "contract/one_matrix.hpp"

namespace tephra::z::testing {
namespace {

/// Whether each reflector is the one that LAPACK's larfg chooses. It makes R's diagonal real, with
/// the sign that puts tau's real part between 1 and 2; or else nothing needed reflecting, and tau
/// is 0. With a small residual, that settles the factors of a matrix of full rank.
bool are_lapacks_reflectors(const Entries& QR, const Entries& tau) {
    constexpr Real slack = ratio_limit * Limits::epsilon();
    for (int k = 0; k < tau.rows; ++k) {
        bool is_trivial = true;
        for (int i = k + 1; i < QR.rows; ++i) is_trivial = is_trivial && QR(i, k) == Scalar{};
        const Scalar t = tau(k, 0);
        const bool allowed =
            t == Scalar{} ? is_trivial : real(t) >= 1 - slack && real(t) <= 2 + slack;
        if (!allowed || imag(QR(k, k)) != 0) return false;
    }
    // A real last row has nothing below it.
    return is_complex<Scalar> || QR.rows > QR.cols || tau(tau.rows - 1, 0) == Scalar{};
}

void verify_qr(const Shape& shape, const Member& problem, const Member& output) {
    const Reflectors reflectors(output.A, output.B);
    const Index work = Index{4} * shape.m * output.B.rows;
    BOOST_TEST(reflectors.residual_ratio(problem.A, column_step(shape.n, work)) < ratio_limit);
    BOOST_TEST(reflectors.orthogonality_ratio(1 + shape.m / 4) < ratio_limit);
    BOOST_TEST(are_lapacks_reflectors(output.A, output.B));
    BOOST_TEST(output.info == 0);
}

const Routine reflecting{
    .name = "magma_zgeqrf_batched",
    .signature = {Argument::m, Argument::n, Argument::A, Argument::lda, Argument::B, Argument::info,
                  Argument::count},
    .call =
        [](const Arguments& a) {
            return magma_zgeqrf_batched(a.m, a.n, a.A, a.lda, a.B, a.info, a.count, a.queue);
        },
    .verify = verify_qr,
    .prepare =
        [](Member& member) {
            member.B = Entries(std::min(member.A.rows, member.A.cols), 1, not_a_number);
        },
    .parameters = {&geqrf::variant},
    .geometry = {&geqrf::warps, &geqrf::blocks, &geqrf::narrow, &geqrf::max_batch},
    .largest_if_slow = 41,
};

const Routine strided_reflecting = with_strides(
    reflecting, "tephra_zgeqrf_batched_strided", {Argument::A, Argument::B},
    [](const Arguments& a) {
        return tephra_zgeqrf_batched_strided(a.m, a.n, a.first_A, a.lda, a.stride_A, a.first_B,
                                             a.stride_B, a.info, a.count, a.queue);
    });

const Routine reflecting_into =
    with_layouts(reflecting, "tephra_zgeqrf_batched_into", Argument::A, [](const Arguments& a) {
        const Placed A = a.placed_A();
        const Placed QR = a.output.value_or(A);
        return tephra_zgeqrf_batched_into(a.m, a.n, A.first, A.layout, QR.first, QR.layout,
                                          a.first_B, a.stride_B, a.info, a.count, a.queue);
    });

/// Entry by entry, to within a few roundoffs of entries that are near 1.
bool is_near(const Entries& X, const Entries& answer) {
    return std::ranges::equal(X.entries, answer.entries, [](Scalar x, Scalar y) {
        return abs1(x - y) <= ratio_limit * Limits::epsilon() * std::max<Real>(abs1(y), 1);
    });
}

}  // namespace

BOOST_FIXTURE_TEST_SUITE(geqrf_into_$precision$, Fixture)
TEPHRA_CONTRACT_LAYOUTS(by_the_tables_if_slow(reflecting_into))

BOOST_AUTO_TEST_CASE(same_bits_in_every_layout) {
    contract::same_bits_in_every_layout(reflecting, reflecting_into, *this);
}
BOOST_AUTO_TEST_SUITE_END()

BOOST_FIXTURE_TEST_SUITE(geqrf_$precision$, Fixture)
TEPHRA_CONTRACT(by_the_tables_if_slow(reflecting))
TEPHRA_CONTRACT_STRIDED_FORM(reflecting, strided_reflecting)

BOOST_AUTO_TEST_CASE(each_way) {
    check_each_way(reflecting, queue);
}

BOOST_AUTO_TEST_CASE(known_answers) {
    const auto check_corner = [&](const Entries& A, const Entries& QR, Scalar first_tau) {
        for (const int n : {2, 33}) {
            const Member output = output_for(reflecting, embedded(A, n), queue);
            BOOST_TEST(is_near(output.A, embedded(QR, n)));
            BOOST_TEST(abs1(output.B(0, 0) - first_tau) <= ratio_limit * Limits::epsilon());
            BOOST_TEST(std::ranges::count(output.B.entries, Scalar{}) >= n - 1);
        }
    };
    for_each_choice({&geqrf::variant}, [&] {
        const auto eight_fifths = make_scalar<Scalar>(Real(8) / 5);
        check_corner(Entries::from_rows({{3, 5}, {4, 10}}),
                     Entries::from_rows({{-5, -11}, {0.5, 2}}), eight_fifths);
        check_corner(Entries::from_rows({{-3, 5}, {4, 10}}),
                     Entries::from_rows({{5, 5}, {-0.5, 10}}), eight_fifths);
        // Zero counts as positive.
        check_corner(Entries::from_rows({{0, 1}, {2, 0}}), Entries::from_rows({{-2, 0}, {1, -1}}),
                     MAGMA_Z_ONE);
        //% if complex
        check_corner(Entries(1, 1, MAGMA_Z_MAKE(3, 4)), Entries::from_rows({{-5}}),
                     MAGMA_Z_MAKE(8, 4) / Real(5));
        //% endif
    });
}

BOOST_AUTO_TEST_CASE(a_triangle_needs_no_reflection) {
    Random random(1);
    for_each_choice({&geqrf::variant}, [&] {
        for (const int n : {7, 35}) {
            Entries R = triangular(MagmaUpper, MagmaNonUnit, Entries::random(n + 2, n, random));
            for (int k = 0; k < n; ++k) R(k, k) = make_scalar<Scalar>(real(R(k, k)));
            const Member output = output_for(reflecting, R, queue);
            BOOST_TEST(same_values(output.A, R));
            BOOST_TEST(same_values(output.B, Entries(n, 1)));
        }
    });
}

BOOST_AUTO_TEST_CASE(an_infinity_that_nothing_reflects_stays_put) {
    Entries R = embedded(Entries(1, 1, MAGMA_Z_ONE), 12);
    R(0, 10) = make_scalar<Scalar>(Limits::infinity());
    for_each_choice({&geqrf::variant},
                    [&] { BOOST_TEST(same_values(output_for(reflecting, R, queue).A, R)); },
                    {"bordered"});
}

BOOST_AUTO_TEST_CASE(rank_deficient_and_graded_columns) {
    Random random(2);
    // From columns whose squares underflow to ones whose squares overflow.
    const auto grade = [](int j) {
        return std::ldexp(Real(1), (j * 3 % 7 - 3) * (Limits::max_exponent / 4));
    };
    for_each_choice({&geqrf::variant}, [&] {
        for (const Shape& shape :
             {Shape{8, 8}, Shape{11, 19}, Shape{34, 33}, Shape{up_to(75, 35), up_to(40, 10)}}) {
            const int m = shape.m;
            const int n = shape.n;
            const Entries A = Entries::random(m, n, random);
            check_matrix(reflecting,
                         Entries::tabulate(m, n, [&](int i, int j) { return A(i, j % 3); }), queue);
            check_matrix(reflecting, Entries(m, n, MAGMA_Z_ONE), queue);

            // Scaling a column scales that of R alone, so each must be as accurate as before.
            Member output = output_for(
                reflecting,
                Entries::tabulate(m, n, [&](int i, int j) { return A(i, j) * grade(j); }), queue);
            for (int j = 0; j < n; ++j) {
                for (int i = 0; i <= j && i < m; ++i) output.A(i, j) /= grade(j);
            }
            verify_qr(shape, problem_of(A), output);
        }
    });
}

/// R has few digits there, but Q must still be unitary.
BOOST_AUTO_TEST_CASE(subnormal_matrices) {
    Random random(3);
    const int exponent = Limits::min_exponent - 8;
    for_each_choice({&geqrf::variant}, [&] {
        for (const int n : {5, 33}) {
            Entries A = Entries::random(n, n, random);
            for (Scalar& entry : A.entries) entry = scaled(entry, exponent);
            const Member output = output_for(reflecting, A, queue);
            const Reflectors reflectors(output.A, output.B);
            BOOST_TEST(reflectors.orthogonality_ratio() < ratio_limit);
            // The spacing of subnormals is 2^8 roundoffs of these entries.
            BOOST_TEST(reflectors.residual_ratio(A) < 0x1p8 * ratio_limit);
            BOOST_TEST(are_lapacks_reflectors(output.A, output.B));
        }
    });
}

BOOST_AUTO_TEST_CASE(a_subnormal_column_before_tiny_ones) {
    Random random(11);
    const Entries A = Entries::random(34, 3, random);
    const auto graded = [&](int i, int j) {
        return A(i, j) * (j == 0 ? Limits::denorm_min() * 0x1p4F : Limits::min() * 0x1p14F);
    };
    const tuning::Force any_way(geqrf::narrow, "0");
    for_each_choice({&geqrf::variant},
                    [&] { check_matrix(reflecting, Entries::tabulate(34, 3, graded), queue); },
                    {"smallsq"});
}

BOOST_AUTO_TEST_CASE(a_column_whose_norm_is_nearly_the_largest_number) {
    const Entries corner = Entries::from_rows({{0.6 * Limits::max(), 0}, {0.3 * Limits::max(), 1}});
    const auto tau = static_cast<Real>(1 + 2 / std::sqrt(5.0));
    for_each_choice({&geqrf::variant}, [&] {
        for (const int n : {9, 34, up_to(65, 10)}) {
            const Member output = output_for(reflecting, embedded(corner, n), queue);
            BOOST_TEST(abs1(output.B(0, 0) - tau) <= ratio_limit * Limits::epsilon());
            BOOST_TEST(is_finite(output.A));
        }
    });
}

BOOST_AUTO_TEST_CASE(very_tall_and_very_wide) {
    Random random(4);
    const int side = up_to(700, 150);
    const auto check = [&] {
        for (const Shape& shape : {Shape{side, 11}, Shape{11, side}, Shape{1, 70}, Shape{70, 1}})
            check_random(reflecting, shape, 1, random, queue);
    };
    const tuning::Force any_way(geqrf::narrow, "0");
    for_each_choice({&geqrf::variant}, check, {"smallsq", "bordered"});
}

BOOST_AUTO_TEST_CASE(each_border) {
    Random random(7);
    const tuning::Force any_way(geqrf::narrow, "0");
    const tuning::Force way(geqrf::variant, "bordered");
    for (const Shape& shape :
         {Shape{33, 33}, Shape{40, 40}, Shape{33, 39}, Shape{39, 5}, Shape{3, 38}})
        check_random(reflecting, shape, 3, random, queue);
}

BOOST_AUTO_TEST_CASE(panels_by_lanes_and_by_a_block) {
    Random random(8);
    const tuning::Force way(geqrf::variant, "panel");
    for_each_choice({&geqrf::entries}, [&] {
        for (const Shape& shape : {Shape{16, 4}, Shape{63, 13}, Shape{up_to(301, 131), 17}})
            check_random(reflecting, shape, 3, random, queue);
    });
    contract::check_hard_batch(reflecting, {21, 6}, random, queue);
    const tuning::Force many_threads(geqrf::entries, "16");
    contract::check_hard_batch(reflecting, {up_to(400, 270), 4}, random, queue);
}

/// One block's shared memory holds neither. That of the emulator's few holds only the first.
BOOST_AUTO_TEST_CASE(panels_by_several_blocks) {
    Random random(9);
    constexpr int rows = (250 << 10) / sizeof(Scalar);
    for (const Shape& shape : {Shape{rows / 10 + 1, 10}, Shape{4 * rows / 3, 3}}) {
        check_random(reflecting, shape, up_to(3, 1), random, queue);
        const Entries A = Entries::random(shape.m, shape.n, random);
        const Real grades[] = {Limits::min() * 0x1p20F, 0, Limits::max() * 0x1p-20F, 1};
        const auto graded = [&](int i, int j) { return A(i, j) * grades[j % 4]; };
        if (shape.n > 3)
            check_matrix(reflecting, Entries::tabulate(shape.m, shape.n, graded), queue);
    }
}

BOOST_AUTO_TEST_CASE(each_blocking) {
    Random random(10);
    const tuning::Force way(geqrf::variant, "blocked");
    const auto check = [&](int m, int n) {
        check_random(reflecting, {m, n}, up_to(2, 1), random, queue);
    };
    const tuning::Force leaf(geqrf::leaf, "8");
    for_each_choice({&geqrf::stride}, [&] { check(up_to(333, 37), up_to(290, 35)); });
    const tuning::Force stride(geqrf::stride, "16");
    check(19, 70);
    check(150, 37);
}

BOOST_AUTO_TEST_CASE(each_geometry) {
    Random random(5);
    const tuning::Force any_way(geqrf::narrow, "0");
    const tuning::Force any_batch(geqrf::max_batch, "0");
    const tuning::Force way(geqrf::variant, "slabs");
    for_each_variant({&geqrf::warps, &geqrf::blocks}, [&] {
        check_random(reflecting, {up_to(200, 70), up_to(170, 27)}, 1, random, queue);
    });
}

BOOST_AUTO_TEST_CASE(large, *only_on({"cuda"}) * unsanitized()) {
    Random random(6);
    const Shape shapes[] = {{3000, 70}, {20'000, 19}, {40, 5000}, {600, 520}};
    for (const Shape& shape : shapes) check_random(reflecting, shape, 2, random, queue);
    check_random(reflecting, {2100, 1300}, 2, random, queue);
    // More than all the shared memory of a GPU.
    check_random(reflecting, {(40 << 20) / 9 / static_cast<int>(sizeof(Scalar)), 9}, 1, random,
                 queue);
    contract::check_huge_batch(reflecting, {9000, 12}, 150, queue);
    const tuning::Force way(geqrf::variant, "slabs");
    const tuning::Force any_way(geqrf::narrow, "0");
    const tuning::Force any_batch(geqrf::max_batch, "0");
    for (const Shape& shape : shapes) check_random(reflecting, shape, 2, random, queue);
}
BOOST_AUTO_TEST_SUITE_END()

}  // namespace tephra::z::testing
