// Cholesky with products in half precision.

//% precisions s
#include "generated/potrf_half.hpp"

//% include "potrf/choices.hpp"

namespace tephra::z::testing {
namespace {

constexpr std::array<Choices, 4> ways{{{MagmaLower, MagmaNative, 32, 16},
                                       {MagmaUpper, MagmaNative, 27, 27},
                                       {MagmaLower, MagmaHybrid, 50, 11},
                                       {MagmaUpper, MagmaHybrid, 32, 8}}};

Routine routine_of(const char* name, std::vector<Argument> signature,
                   std::function<int(const HostArguments&)> call, Choices choices) {
    const auto verify = [uplo = choices.uplo](const Shape& shape, const Member& problem,
                                              const Member& output) {
        BOOST_TEST(output.info == 0);
        BOOST_TEST(same_other_triangle(uplo, problem.A, output.A));
        BOOST_TEST(cholesky_error(uplo, problem.A, output.A, shape.n).scaled < 0x1p-10L);
    };
    return with_choices(choices, {.name = name,
                                  .signature = std::move(signature),
                                  .call = on_host(std::move(call)),
                                  .verify = verify});
}

Routine expert(Choices choices) {
    const auto call = [](const HostArguments& a) {
        return magma_shpotrf_LL_expert_gpu(a.rest.uplo, a.n, a.A, a.lda, a.rest.blocking,
                                           a.rest.inner_blocking, a.info, a.rest.mode);
    };
    return routine_of("magma_shpotrf_LL_expert_gpu",
                      {Argument::uplo, Argument::n, Argument::A, Argument::lda, Argument::blocking,
                       Argument::inner_blocking, Argument::info, Argument::mode},
                      call, choices);
}

//% for name in ["native", "gpu"]
Routine shpotrf_$name$(Choices choices) {
    const auto call = [](const HostArguments& a) {
        return magma_shpotrf_$name$(a.rest.uplo, a.n, a.A, a.lda, a.info);
    };
    return routine_of("magma_shpotrf_$name$",
                      {Argument::uplo, Argument::n, Argument::A, Argument::lda, Argument::info},
                      call, choices);
}

//% endfor
}  // namespace

BOOST_FIXTURE_TEST_SUITE(potrf_half, Fixture)

BOOST_AUTO_TEST_CASE(every_half_is_the_nearest_to_its_neighbourhood) {
    int wrong = 0;
    const auto expect = [&](float value, unsigned bits) {
        wrong += to_half(value).bits == bits && to_half(-value).bits == (bits | Half::sign) ? 0 : 1;
    };
    for (std::uint16_t bits = 0; bits < Half::infinity; ++bits) {
        const float value = to_float({bits});
        const auto next = static_cast<std::uint16_t>(bits + 1);
        const float middle = (value + std::min(to_float({next}), 0x1p16F)) / 2;
        expect(value, bits);
        expect(std::nextafter(middle, 0.0F), bits);
        expect(middle, bits % 2 == 0 ? bits : next);
        expect(std::nextafter(middle, INFINITY), next);
    }
    expect(INFINITY, Half::infinity);
    BOOST_TEST(wrong == 0);
    BOOST_TEST(std::isnan(to_float(to_half(NAN))));
    BOOST_TEST(to_float({0xc000}) == -2);
    BOOST_TEST(to_float({0x7bff}) == 65504);
    BOOST_TEST(to_float({1}) == 0x1p-24F);
}

BOOST_AUTO_TEST_CASE(bad_arguments_and_empty_problems) {
    for (const auto routine : {expert, shpotrf_native, shpotrf_gpu}) {
        contract::each_bad_argument(routine(ways[0]), *this);
        contract::empty_problems(routine(ways[3]), *this);
    }
}

BOOST_AUTO_TEST_CASE(entries_far_outside_the_range_of_a_half) {
    Random random(1);
    const int n = 150;
    // The constant puts half of each row's length off the diagonal, where it is rounded.
    Square A = definite(Square::random(n, n, random));
    for (float& entry : A.entries) entry += definite_diagonal<float>(n);
    const auto wild = [](int k) { return std::exp2(static_cast<float>(k * 37 % 113) - 54.5F); };
    for (const Choices choices : ways) {
        for (const Square& scaled : {A, graded(A, [](int) { return 1e17F; }),
                                     graded(A, [](int) { return 1e-17F; }), graded(A, wild)}) {
            const Member problem = problem_of(triangle(choices.uplo, scaled));
            const Member output = factor_by(expert(choices), problem.A, queue);
            expert(choices).verify({n, n}, problem, output);
            // Single precision alone would be a hundred times closer.
            BOOST_TEST(cholesky_error(choices.uplo, problem.A, output.A, n).scaled > 1e-5L);
        }
    }
}

BOOST_AUTO_TEST_CASE(a_staircase_gives_ones_or_its_first_bad_minor) {
    const int n = 100;
    for (const Choices choices : ways) {
        Square A = staircase<float>(n);
        const Member whole = factor_by(expert(choices), A, queue);
        BOOST_TEST(same_values(hermitian(choices.uplo, whole.A), Square(n, n, 1)));

        // The last row overflows a half, and must not spoil the minors before it.
        A(n - 1, 0) = A(0, n - 1) = 1e6F;
        BOOST_TEST(factor_by(expert(choices), A, queue).info == n);
        A(79, 79) -= 4;
        const Member broken = factor_by(expert(choices), A, queue);
        BOOST_TEST(broken.info == 80);
        BOOST_TEST(broken.A(79, 79) == -3);
        BOOST_TEST(cholesky_error(choices.uplo, A, broken.A, 79).scaled == 0);
    }
}

BOOST_AUTO_TEST_CASE(the_tables_choices, *unsanitized()) {
    Random random(2);
    const int n = backend_is("cuda") ? 4200 : up_to(2200, 70);
    check_random(shpotrf_native(ways[0]), {n, n}, 1, random, queue);
    check_random(shpotrf_gpu(ways[1]), {n + 1, n + 1}, 1, random, queue);
}

BOOST_AUTO_TEST_CASE(batches_of_products, *only_on({"cuda", "cpu"})) {
    Random random(3);
    const tuning::Force triangle(potrf::triangle, "64");
    for (const Choices choices : ways) check_random(expert(choices), {333, 333}, 1, random, queue);
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace tephra::z::testing
