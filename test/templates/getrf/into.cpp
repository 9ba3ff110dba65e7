// LU for operands in either layout, and the fused forms.

#include "generated/getrf_into.hpp"
#include "runtime/cpu/team.hpp"
#include "test/support/device_stats.hpp"

//% include "contract/costs.hpp"
//% include "getrf/answers.hpp"
//% include "getrf/routines.hpp"

namespace tephra::z::testing {
namespace {

const Routine getrf_into =
    with_layouts(getrf_batched, "tephra_zgetrf_batched_into", Argument::A, [](const Arguments& a) {
        const Placed A = a.placed_A();
        const Placed LU = a.output.value_or(A);
        return tephra_zgetrf_batched_into(a.m, a.n, A.first, A.layout, LU.first, LU.layout,
                                          a.first_pivots, a.stride_pivots, a.info, a.count,
                                          a.queue);
    });

const Routine getrs_into =
    with_layouts(getrs_batched, "tephra_zgetrs_batched_into", Argument::B, [](const Arguments& a) {
        const Placed B = a.placed_B();
        const Placed X = a.output.value_or(B);
        return tephra_zgetrs_batched_into(a.trans, a.n, a.nrhs, a.first_A, a.placed_A().layout,
                                          a.first_pivots, a.stride_pivots, B.first, B.layout,
                                          X.first, X.layout, a.count, a.queue);
    });

/// Returns whether the matrix is regular. If not, the result must be all NaN.
bool check_info(const Member& problem, const Member& output, const Entries& result) {
    BOOST_TEST(output.info == factored_by_lapack(problem).info);
    if (output.info == 0) return true;
    BOOST_TEST(
        std::ranges::all_of(result.entries, [](Scalar entry) { return std::isnan(real(entry)); }));
    return false;
}

void verify_solution(const Shape& /*shape*/, const Member& problem, const Member& output) {
    BOOST_TEST(same_bits(output.A.entries, problem.A.entries));
    if (check_info(problem, output, output.B))
        BOOST_TEST(solve_ratio(MagmaNoTrans, problem.A, problem.B, output.B) < ratio_limit);
}

void verify_inverse(const Shape& shape, const Member& problem, const Member& output) {
    const int step = column_step(shape.n, Index{shape.n} * shape.n);
    if (check_info(problem, output, output.A))
        BOOST_TEST(inverse_ratio(problem.A, output.A, step) < ratio_limit);
}

/// Against the factors of the plain call, whose rounding it shares. Each term of the logarithm has
/// a few roundings of its own, and the sum one for each term.
void verify_determinant(const Shape& shape, const Member& problem, const Member& output) {
    BOOST_TEST(same_bits(output.A.entries, problem.A.entries));
    const OwnedQueue queue;
    const Member factors = run(getrf_batched, shape, {problem}, queue)[0];
    BOOST_TEST(output.info == factors.info);
    Wide sign = 1;
    long double sum = 0;
    long double size = 0;
    for (int k = 0; k < shape.n; ++k) {
        const Wide pivot =
            widen_scalar(factors.pivots(k, 0) == k + 1 ? factors.A(k, k) : -factors.A(k, k));
        sign *= pivot == Wide{} ? pivot : pivot / modulus(pivot);
        sum += std::log(modulus(pivot));
        size += 1 + std::abs(std::log(modulus(pivot)));
    }
    const Real logarithm = output.logarithm(0, 0);
    BOOST_TEST(
        (logarithm == sum || std::abs(logarithm - sum) <= (4 + shape.n) * size * Limits::epsilon()),
        logarithm << " for " << sum);
    BOOST_TEST(modulus(widen_scalar(output.sign(0, 0)) - sign) <=
               (is_complex<Scalar> ? static_cast<Real>(4 * shape.n) * Limits::epsilon() : 0));
}

Routine fused(const char* name, std::vector<Argument> signature, Argument overwritten,
              decltype(Routine::verify) verify, decltype(Routine::call) call) {
    signature.insert(signature.end(), {Argument::info, Argument::count});
    std::vector<tuning::Parameter*> parameters;
    if (overwritten != Argument::A) parameters.push_back(&getrf::fused_variant);
    if (overwritten != Argument::other) parameters.push_back(&getrf::inverse_variant);
    return with_layouts({.name = name,
                         .signature = std::move(signature),
                         .call = {},
                         .verify = std::move(verify),
                         .parameters = std::move(parameters),
                         .geometry = {&getrf::variant},
                         .largest_if_slow = 41,
                         .needs_info = false},
                        name, overwritten, std::move(call));
}

const Routine gesv_fused = fused(
    "tephra_zgesv_batched_fused",
    {Argument::n, Argument::nrhs, Argument::A, Argument::lda, Argument::B, Argument::ldb},
    Argument::B, verify_solution, [](const Arguments& a) {
        const Placed B = a.placed_B();
        const Placed X = a.output.value_or(B);
        return tephra_zgesv_batched_fused(a.n, a.nrhs, a.first_A, a.placed_A().layout, B.first,
                                          B.layout, X.first, X.layout, a.info, a.count, a.queue);
    });

const Routine getri_fused =
    fused("tephra_zgetri_batched_fused", {Argument::n, Argument::A, Argument::lda}, Argument::A,
          verify_inverse, [](const Arguments& a) {
              const Placed A = a.placed_A();
              const Placed X = a.output.value_or(A);
              return tephra_zgetri_batched_fused(a.n, A.first, A.layout, X.first, X.layout, a.info,
                                                 a.count, a.queue);
          });

const Routine gedet_fused =
    fused("tephra_zgedet_batched_fused",
          {Argument::n, Argument::A, Argument::lda, Argument::sign, Argument::logarithm},
          Argument::other, verify_determinant, [](const Arguments& a) {
              return tephra_zgedet_batched_fused(a.n, a.first_A, a.placed_A().layout, a.signs,
                                                 a.logarithms, a.info, a.count, a.queue);
          });

/// A matrix with a column of zeros among regular ones, in each kernel and through scratch memory,
/// with info and without.
void check_singular_members(const Routine& routine, magma_queue_t queue) {
    Random random(1);
    for_each_choice_of(routine, [&] {
        for (const int n : {1, 6, 20, 34, up_to(70, 0)}) {
            for (int nrhs = 1; n > 0 && nrhs <= (routine.takes(Argument::nrhs) ? 2 : 1); ++nrhs) {
                const Shape shape{n, n, nrhs};
                std::vector<Member> problems = random_problems(routine, shape, 3, random);
                std::fill_n(&problems[1].A(0, n / 2), n, Scalar{});
                const std::vector<Member> outputs = run(routine, shape, problems, queue);
                BOOST_TEST(outputs[1].info == n / 2 + 1);
                for (int b = 0; b < 3; ++b) routine.verify(shape, problems[b], outputs[b]);

                std::vector<Member> expected = outputs;
                for (Member& member : expected) member.info = Member::unwritten;
                BOOST_TEST(std::ranges::equal(run(without_info(routine), shape, problems, queue),
                                              expected, identical));
            }
        }
    });
}

/// Past the bordered kernel, with the whole matrix in shared memory and then with slabs of it.
void check_left_looking(const Routine& plain, const Routine& laid_out, magma_queue_t queue) {
    const tuning::Force left_looking(getrf::variant, "left_looking");
    for (const auto& [n, blocks] : {std::pair{37, "1"}, {67, "1"}, {75, "12"}}) {
        const tuning::Force sharing(getrf::blocks, blocks);
        contract::check_layouts(plain, laid_out, {n, n, n == 37 ? 34 : 1}, queue);
    }
}

}  // namespace

BOOST_FIXTURE_TEST_SUITE(getrf_into_$precision$, AsInAFullBatch)
TEPHRA_CONTRACT_LAYOUTS(getrf_into)
TEPHRA_CONTRACT_CASE(getrf_into, hard_matrices_among_healthy_ones)

BOOST_AUTO_TEST_CASE(same_bits_in_every_layout) {
    contract::same_bits_in_every_layout(getrf_batched, getrf_into, *this);
    check_left_looking(getrf_batched, getrf_into, queue);
}

/// With panels to the end, and with one block for the last rows.
BOOST_AUTO_TEST_CASE(wide_panels) {
    const tuning::Force stride(getrf::stride, "32");
    contract::check_layouts(getrf_batched, getrf_into, {up_to(700, 290), up_to(650, 41)}, queue);
    const tuning::Force right_looking(getrf::variant, "right_looking");
    for (const Shape& shape : {Shape{75, 70}, Shape{37, 80}})
        contract::check_layouts(getrf_batched, getrf_into, shape, queue);
}

/// So many members that whole columns take the later swaps, in shared memory.
BOOST_AUTO_TEST_CASE(wide_panels_in_a_long_batch) {
    const tuning::Force stride(getrf::stride, "32");
    const tuning::Force right_looking(getrf::variant, "right_looking");
    Routine by_rows = getrf_into;
    by_rows.layouts = [](const Shape&) { return Layouts{{Argument::A, Argument::output}, false}; };
    contract::check_huge_batch(by_rows, {45, 45}, up_to(300, 9), queue);
}

BOOST_AUTO_TEST_CASE(a_short_batch) {
    const tuning::Force every_batch_is_short(getrf::max_batch, "64");
    contract::check_layouts(getrf_batched, getrf_into, {up_to(300, 37), up_to(280, 34)}, queue);
}
BOOST_AUTO_TEST_SUITE_END()

BOOST_FIXTURE_TEST_SUITE(getrs_into_$precision$, AsInAFullBatch)
TEPHRA_CONTRACT_LAYOUTS(getrs_into)

BOOST_AUTO_TEST_CASE(same_bits_in_every_layout) {
    contract::same_bits_in_every_layout(getrs_batched, getrs_into, *this);
}

BOOST_AUTO_TEST_CASE(a_bad_pivot_in_a_later_part_names_its_member, *only_on({"cpu"})) {
    Random random(2);
    const int count = 40'000 * cpu::usable_threads();
    Member good = random_problems(getrs_into, {2, 2, 1}, 1, random)[0];
    good.pivots.entries = {1, 2};
    std::vector<Member> problems(count, good);
    problems.back().pivots(1, 0) = 3;
    Routine as_given = getrs_into;
    as_given.prepare = [](Member&) {};
    run(as_given, {2, 2, 1}, problems, queue);
    errors.expect(-6, "member " + std::to_string(count - 1));
}
BOOST_AUTO_TEST_SUITE_END()

//% for routine in ["gesv_fused", "getri_fused", "gedet_fused"]
BOOST_FIXTURE_TEST_SUITE($routine$_$precision$, AsInAFullBatch)
TEPHRA_CONTRACT_LAYOUTS($routine$)
TEPHRA_CONTRACT_SHAPES(by_the_tables_if_slow($routine$))

BOOST_AUTO_TEST_CASE(same_bits_in_every_layout) {
    contract::same_bits_in_every_layout(in_place($routine$), $routine$, *this);
    const tuning::Force on_chip(getrf::inverse_variant, "on_chip");
    check_left_looking(in_place($routine$), $routine$, queue);
}

BOOST_AUTO_TEST_CASE(singular_members) {
    check_singular_members($routine$, queue);
}

BOOST_AUTO_TEST_CASE(one_kernel_while_it_fits, *only_on({"emulated"})) {
    const tuning::Force on_chip(getrf::inverse_variant, "on_chip");
    for (const int n : {2, 17, 35, 45}) {
        for (const int nrhs : {1, 3}) {
            const long before = launches;
            Random random(n);
            run($routine$, {n, n, nrhs}, random_problems($routine$, {n, n, nrhs}, 1, random),
                queue);
            BOOST_TEST(launches == before + 1, n);
        }
    }
}
BOOST_AUTO_TEST_SUITE_END()

//% endfor
}  // namespace tephra::z::testing
