// Eigenvalues and eigenvectors of Hermitian matrices. A member's A takes the vectors.

#include "generated/heev.hpp"
#include "generated/heev_lanes.hpp"

//% include "heev/checks.hpp"
//% include "heev/host_ways.hpp"
//% include "heev/routines.hpp"

namespace tephra::z::testing {
namespace {

constexpr magma_vec_t jobs[] = {MagmaVec, MagmaNoVec};

/// The triangles take turns.
Shape square(int n, magma_vec_t job = MagmaVec, int turn = 0) {
    return {.m = n, .n = n, .uplo = (n + turn) % 2 == 0 ? MagmaLower : MagmaUpper, .job = job};
}

/// Its eigenvalues are 1 and -1.
Example exchange(int n) {
    Example example{Entries(n, n), Values(n)};
    for (int k = 0; k < n; ++k) {
        example.A(k, n - 1 - k) = MAGMA_Z_ONE;
        example.values[k] = alternating(k);
    }
    return example;
}

std::vector<Example> hard_matrices(int n, Examples examples) {
    Random random(n);
    const std::vector<Column> Z = reflections(n, random);
    const Entries A = hermitian(MagmaLower, Entries::random(n, n, random));
    for (const Spectrum& spectrum : spectra)
        examples.offer(spectrum.name, [&] { return with_spectrum(spectrum, Z, Z); });
    for (const Tridiagonal& kind : tridiagonals)
        examples.offer(kind.name, [&] { return tridiagonal(kind, n); });
    for (const Grading& grading : gradings) {
        examples.offer(grading.name,
                       [&] { return Example{with_grades(A, grading.value, grading.value)}; });
    }
    examples.offer("random", [&] { return Example{A}; });
    examples.offer("ones", [&] { return all_ones(n, n); });
    examples.offer("a permutation", [&] { return exchange(n); });
    examples.offer("exactly of low rank", [&] {
        const Entries X = integers(n, std::min(n, 2), random);
        return Example{product(X, adjoint(X))};
    });
    return std::move(examples.made);
}

/// One in every `step` of them, for each job.
void check_hard_matrices(int n, int step, magma_queue_t queue, int turn = 0) {
    const std::vector<Example> examples = hard_matrices(n, Examples(step, n + turn));
    for (const magma_vec_t job : jobs)
        check_examples(eigenvalues, square(n, job, job + turn), examples, queue);
}

/// Each column of Z is that of the answer, times a number of modulus 1.
bool has_directions(const Entries& Z, const Entries& answer) {
    return std::ranges::all_of(probes(Z.cols), [&](const Column& x) {
        const Column overlaps = adjoint_times(answer, times(Z, x));
        const auto j = std::ranges::find(x, Precise(1)) - x.begin();
        Column expected(Z.cols);
        expected[j] = overlaps[j] / modulus(overlaps[j]);
        return in_roundoffs<Scalar>(distance(overlaps, expected), Z.cols) < ratio_limit;
    });
}

/// The least order of which shared memory does not hold a triangle.
int beyond_shared_memory() {
    int n = 1;
    while (n < LeastSharedMemory::too_many(n / 2 + 1)) ++n;
    return n + 2;
}

}  // namespace

BOOST_FIXTURE_TEST_SUITE(heev_accuracy_$precision$, Fixture)

BOOST_AUTO_TEST_CASE(known_answers) {
    const auto check = [&](const Entries& A, const Values& values, const Entries& Z) {
        for (const int turn : {0, 1}) {
            const Shape shape = square(A.rows, MagmaVec, turn);
            const Member output = run(diagonalising, shape, {eigenproblem(shape, A)}, queue)[0];
            BOOST_TEST(values_ratio(A, values_of(output), values) < ratio_limit);
            BOOST_TEST(has_directions(output.A, Z), shape);
            check_examples(eigenvalues, with_jobs(shape, MagmaNoVec), {{A, values}}, queue);
        }
    };
    for_each_choice_of(diagonalising, [&] {
        check(Entries::from_rows({{-7}}), {-7}, Entries::from_rows({{1}}));
        check(Entries::from_rows({{7, 24}, {24, -7}}), {-25, 25},
              Entries::from_rows({{-0.6, 0.8}, {0.8, 0.6}}));
        constexpr double third = 1.0 / 3;
        check(Entries::from_rows({{7, -2, 0}, {-2, 6, -2}, {0, -2, 5}}), {3, 6, 9},
              Entries::from_rows({{third, 2 * third, 2 * third},
                                  {2 * third, third, -2 * third},
                                  {2 * third, -2 * third, third}}));
        //% if complex
        const Scalar i = MAGMA_Z_MAKE(0, 1);
        const auto with_phase = [&](Entries X, bool of_columns) {
            for (int j = 0; j < 2; ++j) X(1, j) *= i;
            for (int k = 0; k < 2 && of_columns; ++k) X(k, 1) *= conj(i);
            return X;
        };
        check(with_phase(Entries::from_rows({{7, 24}, {24, -7}}), true), {-25, 25},
              with_phase(Entries::from_rows({{-0.6, 0.8}, {0.8, 0.6}}), false));
        //% endif
    });
}

BOOST_AUTO_TEST_CASE(hard_matrices_of_small_orders) {
    for_each_choice_of(diagonalising, [&] {
        for (const int n : {1, 2, 3, 4, 5, 8}) check_hard_matrices(n, 1, queue);
    });
    for (int n = 6; n <= up_to(16, 0); ++n) check_hard_matrices(n, 1, queue, 1);
    check_hard_matrices(9, 1, queue);
}

/// With one leaf, and with one, two and three levels of merges.
BOOST_AUTO_TEST_CASE(hard_matrices_around_each_leaf) {
    int turn = 0;
    for_each_choice({&heev::leaf}, [&] {
        const int leaf = choice_of(heev::leaf);
        for (const int n : {leaf, leaf + 1, 2 * leaf, 2 * leaf + 1, 3 * leaf, 4 * leaf + 1}) {
            if (n <= up_to(130, 65))
                check_hard_matrices(n, up_to(1 + n / 40, 1 + n * n / 200), queue, ++turn);
        }
    });
}

BOOST_AUTO_TEST_CASE(each_geometry_of_the_reduction) {
    const tuning::Force way(heev::variant, "tridiagonal");
    int turn = 0;
    for_each_choice({&heev::entries}, [&] {
        for (const int n : {3, 7, 14, 23, up_to(45, 37), up_to(100, 0)}) {
            if (n > 0) check_shape(diagonalising, square(n, MagmaVec, ++turn), 1 + 30 / n, queue);
        }
    });
    for_each_choice({&heev::handover}, [&] {
        const int handover = choice_of(heev::handover);
        const magma_vec_t job = is_slow() && handover > 32 ? MagmaNoVec : MagmaVec;
        for (const int n : {handover + 1, handover + 5})
            check_shape(diagonalising, square(n, job), up_to(3, 1), queue);
    });
}

/// A short batch has several blocks to a member. A long one has more members than can run at once.
BOOST_AUTO_TEST_CASE(reduction_in_global_memory, *only_on({"cuda", "emulated"})) {
    const LeastSharedMemory least;
    const int n = beyond_shared_memory();
    check_shape(diagonalising, square(n), 1, queue);
    Random random(1);
    check_pair_with_nan(eigenvalues, square(n, MagmaNoVec, 1), Entries::random(n, n, random),
                        queue);
    check_examples(eigenvalues, square(n + 1, is_slow() ? MagmaNoVec : MagmaVec),
                   hard_matrices(n + 1, Examples(up_to(3, 21), 1)), queue);
    if (under_racecheck()) return;
    contract::check_huge_batch(diagonalising, square(n, MagmaNoVec),
                               device_info(0).multiprocessors + 1, queue);
    if (!is_slow()) check_not_finite(eigenvalues, square(n), queue);
}

BOOST_AUTO_TEST_CASE(members_that_are_not_finite) {
    for_each_choice_of(diagonalising, [&] {
        for (const int n : {1, 2, 4, 7}) {
            for (const magma_vec_t job : jobs) check_not_finite(eigenvalues, square(n, job), queue);
        }
    });
    const tuning::Force merges(heev::leaf, "16");
    for (const magma_vec_t job : jobs)
        check_not_finite(eigenvalues, square(up_to(70, 17), job), queue);
}

/// Orders on both sides of the columns that are made at a time.
BOOST_AUTO_TEST_CASE(lanes_with_each_instruction_set, *only_on({"cpu"})) {
    const tuning::Force way(host_spectra::heev_variant, "lanes");
    for (const int n : {1, 2, 3, 6, 16, 19}) {
        for (const magma_vec_t job : jobs)
            check_lanes(eigenvalues, square(n, job, job), hard_matrices(n, Examples()), queue);
    }
}

BOOST_AUTO_TEST_CASE(both_sides_of_the_last_order_in_lanes, *only_on({"cpu"})) {
    const int last = host_spectra::heev_variant.rules(magma_queue_get_device(queue)).front().up_to;
    for (const int n : {last, last + 1}) check_hard_matrices(n, 7, queue);
}

BOOST_AUTO_TEST_CASE(the_hosts_lapack, *only_on({"cpu"})) {
    const tuning::Force way(host_spectra::heev_variant, "steps");
    for (const int n : {1, 6, 27}) {
        check_hard_matrices(n, 1, queue);
        for (const int turn : {0, 1}) {
            check_not_finite(eigenvalues, square(n, jobs[turn]), queue);
            contract::check_layouts(diagonalising, diagonalising_into, square(n, MagmaVec, turn),
                                    queue);
        }
    }
}

BOOST_AUTO_TEST_CASE(large, *only_on({"cuda"}) * unsanitized()) {
    check_hard_matrices(200, 1, queue);
    check_hard_matrices(257, 3, queue);
    for (const int n : {512, 700, 1100}) {
        check_examples(eigenvalues, square(n, MagmaVec, n / 100),
                       hard_matrices(n, Examples(n / 100, n)), queue);
    }
    check_shape(diagonalising, square(1025, MagmaNoVec), 1, queue);
}
BOOST_AUTO_TEST_SUITE_END()

BOOST_FIXTURE_TEST_SUITE(heev_$precision$, Fixture)
TEPHRA_CONTRACT_OWN_SHAPES(diagonalising)
TEPHRA_CONTRACT_CASE(diagonalising, a_full_device, *only_on({"cuda"}) * exclusive() * unsanitized())
TEPHRA_CONTRACT_STRIDED_FORM(diagonalising, strided_diagonalising)

BOOST_AUTO_TEST_CASE(every_small_order) {
    for (int n = 1; n <= up_to(70, 20); ++n) {
        for (const magma_vec_t job : jobs)
            check_shape(diagonalising, square(n, job, n / 2), 1 + up_to(70, 12) / n, queue);
    }
}

BOOST_AUTO_TEST_CASE(a_batch_of_merges_in_parts, *only_on({"cuda"}) * unsanitized()) {
    const tuning::Force merges(heev::leaf, "16");
    check_batch_in_parts(diagonalising, square(17), 2, queue);
}

BOOST_AUTO_TEST_CASE(the_rules_of_a_call_without_vectors, *unsanitized()) {
    const tuning::Force merges(heev::leaf, "16");
    for (const int n : {3, up_to(70, 17)}) {
        check_rules(diagonalising, square(n, MagmaNoVec), *this);
        check_shape(strided_diagonalising, square(n, MagmaNoVec), 2, queue);
    }
}

BOOST_AUTO_TEST_CASE(jobs_of_the_svd_are_refused) {
    for (const Routine& routine :
         {diagonalising, strided_diagonalising, in_place(diagonalising_into)}) {
        for (const magma_vec_t job : {MagmaSomeVec, MagmaAllVec})
            check_refused(routine, square(3), 1, *this, [job](Arguments& a) { a.job = job; });
    }
}

BOOST_AUTO_TEST_CASE(workspace, *only_on({"emulated"})) {
    for (const int n : {3, 9, 16, 33, 40, 65}) {
        for (const magma_vec_t job : jobs)
            check_workspace(eigenvalues, square(n, job), 4 + 4096 / n / n, queue);
    }
}
BOOST_AUTO_TEST_SUITE_END()

BOOST_FIXTURE_TEST_SUITE(heev_into_$precision$, Fixture)
TEPHRA_CONTRACT_LAYOUTS(by_the_tables_if_slow(diagonalising_into))

BOOST_AUTO_TEST_CASE(same_bits_in_every_layout) {
    const auto check = [&](int n) {
        for (const int turn : {0, 1})
            contract::check_layouts(diagonalising, diagonalising_into, square(n, MagmaVec, turn),
                                    queue);
    };
    for_each_choice_of(diagonalising, [&] {
        for (const int n : {1, 3, 6}) check(n);
    });
    for (const int n : {17, 33, 70}) {
        if (n <= up_to(70, 17)) check(n);
    }
    if (backend_is("cuda") && !is_slow()) check(beyond_shared_memory());
}

/// Whether they are in A's place, or null with no layout.
BOOST_AUTO_TEST_CASE(unwanted_vectors_are_not_looked_at) {
    Routine routine = diagonalising_into;
    for (const std::optional<Placed> Z :
         {std::optional<Placed>(), std::optional(Placed{nullptr, {MagmaColMajor, -1, 0}})}) {
        routine.configure = [Z](Arguments& a) { a.output = Z; };
        for (const Layouts& layouts : {Layouts{}, Layouts{{Argument::A}}}) {
            routine.layouts = [layouts](const Shape&) { return layouts; };
            for (const int n : {3, 4, 10, up_to(41, 11)})
                check_shape(routine, square(n, MagmaNoVec), 2, queue);
        }
    }
}
BOOST_AUTO_TEST_SUITE_END()

}  // namespace tephra::z::testing

//% include "in_kernel/heev_cases.hpp"
