// The singular value decomposition. A member's B takes U, and its C takes V.

#include "generated/gesvd.hpp"
#include "generated/gesvd_lanes.hpp"

//% include "heev/checks.hpp"
//% include "heev/host_ways.hpp"
//% include "gesvd/routines.hpp"

namespace tephra::z::testing {
namespace {

Shape values_only(const Shape& shape) {
    return with_jobs(shape, MagmaNoVec, MagmaNoVec);
}

Shape whole_bases(const Shape& shape) {
    return with_jobs(shape, MagmaAllVec, MagmaAllVec);
}

/// Each pair of these jobs.
std::vector<Shape> each_pair(const Shape& shape, const std::vector<magma_vec_t>& jobs) {
    std::vector<Shape> shapes;
    for (const magma_vec_t left : jobs) {
        for (const magma_vec_t right : jobs) shapes.push_back(with_jobs(shape, left, right));
    }
    return shapes;
}

/// With signs or phases.
Example permutation(int m, int n, Random& random) {
    Entries A(m, n);
    for (int k = 0; k < std::min(m, n); ++k) A(m - 1 - k, k) = nth_unit(k);
    return {shuffled_columns(A, random), Values(std::min(m, n), 1)};
}

/// Its smallest singular value is far below each entry of its diagonal.
Entries ones_above_minus_ones(int m, int n) {
    return Entries::tabulate(m, n, [](int i, int j) {
        if (i > j) return Scalar{};
        return make_scalar<Scalar>(i == j ? 1 : -1);
    });
}

std::vector<Example> hard_matrices(const Shape& shape, Examples examples) {
    const int m = shape.m;
    const int n = shape.n;
    const int k = std::min(m, n);
    Random random(m + 100 * n);
    const std::vector<Column> U = reflections(m, random);
    const std::vector<Column> V = reflections(n, random);
    const Entries A = Entries::random(m, n, random);
    for (const Spectrum& spectrum : spectra)
        examples.offer(spectrum.name, [&] { return with_spectrum(spectrum, U, V); });
    for (const Tridiagonal& kind : tridiagonals) {
        examples.offer(kind.name, [&] {
            const Example square = tridiagonal(kind, k);
            return Example{resized(square.A, m, n), square.values};
        });
    }
    for (const Grading& grading : gradings) {
        examples.offer(grading.name, [&] { return Example{with_grades(A, grading.value, ones)}; });
        examples.offer(grading.name, [&] { return Example{with_grades(A, ones, grading.value)}; });
        examples.offer(grading.name,
                       [&] { return Example{with_grades(A, grading.value, grading.value)}; });
    }
    examples.offer("random", [&] { return Example{A}; });
    examples.offer("ones", [&] { return all_ones(m, n); });
    examples.offer("a permutation", [&] { return permutation(m, n, random); });
    examples.offer("a zero column", [&] { return Example{with_zero_column(A, n / 2)}; });
    examples.offer("a triangle", [&] { return Example{ones_above_minus_ones(m, n)}; });
    examples.offer("exactly of low rank",
                   [&] { return Example{of_rank(m, n, std::min((k + 1) / 2, 9), random)}; });
    return std::move(examples.made);
}

/// One in every `step` of them, with both sets of vectors and with neither.
void check_hard_matrices(const Shape& shape, int step, magma_queue_t queue, int turn = 0) {
    const std::vector<Example> examples =
        hard_matrices(shape, Examples(step, shape.m + shape.n + turn));
    check_examples(svd, shape, examples, queue);
    check_examples(svd, values_only(shape), examples, queue);
}

/// It passes null, and a leading dimension of -1, for vectors that are not wanted.
Routine without_unwanted(Routine routine) {
    routine.configure = [](Arguments& a) {
        if (a.job == MagmaNoVec) std::tie(a.B, a.first_B, a.ldb) = std::tuple(nullptr, nullptr, -1);
        if (a.job_C == MagmaNoVec)
            std::tie(a.C, a.first_C, a.ldc) = std::tuple(nullptr, nullptr, -1);
    };
    return routine;
}

Routine with_u_in_place(Routine routine) {
    routine.configure = [](Arguments& a) {
        std::tie(a.B, a.first_B, a.ldb, a.stride_B) = std::tie(a.A, a.first_A, a.lda, a.stride_A);
    };
    routine.verify = [](const Shape& shape, const Member& problem, Member output) {
        output.B = std::exchange(output.A, problem.A);
        verify_svd(shape, problem, output);
    };
    return routine;
}

}  // namespace

BOOST_FIXTURE_TEST_SUITE(gesvd_accuracy_$precision$, Fixture)

/// A = 50 u_1 v_1^H + 25 u_2 v_2^H.
BOOST_AUTO_TEST_CASE(known_answers) {
    const Entries A = Entries::from_rows({{-16, 12}, {-12, 9}, {30, 40}});
    const Entries U = Entries::from_rows({{0, 0.8}, {0, 0.6}, {1, 0}});
    const Entries V = Entries::from_rows({{0.6, -0.8}, {0.8, 0.6}});
    const auto check = [&](const Entries& X, const Entries& left, const Entries& right) {
        const Shape shape{X.rows, X.cols};
        const Member output = run(decomposing, shape, {svd_problem(shape, X)}, queue)[0];
        BOOST_TEST(values_ratio(X, values_of(output), {50, 25}) < ratio_limit);
        // A pair of vectors is settled up to a phase that both have.
        const Entries phases = product(adjoint(right), output.C);
        const Entries diagonal =
            Entries::tabulate(2, 2, [&](int i, int j) { return i == j ? phases(i, j) : Scalar{}; });
        BOOST_TEST(orthogonality_ratio(diagonal) < ratio_limit);
        BOOST_TEST(is_near(output.B, product(left, diagonal)));
        BOOST_TEST(is_near(output.C, product(right, diagonal)));
    };
    for_each_choice_of(decomposing, [&] {
        check(A, U, V);
        check(adjoint(A), V, U);
        check_examples(svd, {1, 1}, {{Entries::from_rows({{-7}}), {7}}}, queue);
        check_examples(svd, {1, 2}, {{Entries::from_rows({{3, -4}}), {5}}}, queue);
        check_examples(
            svd, {2, 2},
            {{Entries::from_rows({{3, 0}, {4, 5}}), {std::sqrt(45.0L), std::sqrt(5.0L)}}}, queue);
    });
}

BOOST_AUTO_TEST_CASE(hard_matrices_of_small_shapes) {
    for_each_choice_of(decomposing, [&] {
        for (const Shape& shape : {Shape{1, 1}, Shape{2, 2}, Shape{3, 3}, Shape{4, 4}, Shape{4, 1},
                                   Shape{4, 3}, Shape{2, 3}})
            check_hard_matrices(shape, 1, queue);
    });
    for (const Shape& shape : {Shape{5, 4}, Shape{5, 5}, Shape{8, 8}, Shape{9, 9}, Shape{2, 9}})
        check_hard_matrices(shape, 1, queue);
}

BOOST_AUTO_TEST_CASE(hard_matrices_of_larger_shapes) {
    for (const Shape& shape : {Shape{16, 16}, Shape{17, 17}, Shape{70, 6}, Shape{11, 40},
                               Shape{32, 32}, Shape{35, 33}}) {
        const int k = std::min(shape.m, shape.n);
        check_hard_matrices(shape, up_to(1, 2 + k * k / 100), queue);
    }
    if (is_slow()) return;
    for (const Shape& shape : {Shape{64, 64}, Shape{65, 67}, Shape{130, 100}})
        check_hard_matrices(shape, 1 + shape.m / 40, queue);
}

/// Those of zero singular values too must be orthonormal, and so must the rest of a whole basis.
BOOST_AUTO_TEST_CASE(hard_matrices_with_each_job) {
    int turn = 0;
    const auto check = [&](const Shape& sizes, int step) {
        for (const Shape& shape : each_pair(sizes, {MagmaNoVec, MagmaVec, MagmaAllVec}))
            check_examples(svd_into, shape, hard_matrices(shape, Examples(step, ++turn)), queue);
    };
    for_each_choice_of(decomposing, [&] {
        for (const Shape& shape : {Shape{4, 2}, Shape{3, 4}}) check(shape, up_to(1, 3));
    });
    for (const Shape& shape : {Shape{up_to(40, 9), up_to(17, 5)}, Shape{6, up_to(35, 11)}})
        check(shape, up_to(2, 9));
}

/// With one leaf, and with one, two and three levels of merges.
BOOST_AUTO_TEST_CASE(hard_matrices_around_each_leaf) {
    int turn = 0;
    for_each_choice({&gesvd::leaf}, [&] {
        const int leaf = choice_of(gesvd::leaf);
        for (const int n : {leaf, leaf + 1, 2 * leaf + 1, 4 * leaf + 1}) {
            if (n > up_to(130, 49)) continue;
            const Examples some(up_to(1 + n / 30, 1 + n * n / 100), ++turn);
            check_examples(svd, {n, n}, hard_matrices({n, n}, some), queue);
        }
    });
}

/// The reduction leaves these as they are, so that merges meet null vectors that do not matter, and
/// poles at and near zero.
BOOST_AUTO_TEST_CASE(bidiagonal_matrices_with_zeros_and_tiny_entries) {
    const tuning::Force way(gesvd::leaf, "16");
    const std::array<long double, 6> sizes{0, 0, eps, 5 * eps, std::sqrt(eps), 1};
    Random random(3);
    for (const auto& [n, count] : {std::pair{6, up_to(2000, 40)}, {19, up_to(300, 4)}}) {
        std::vector<Example> examples(count);
        for (Example& example : examples) {
            example.A = Entries::tabulate(n, n, [&](int i, int j) {
                const int pick = static_cast<int>(random() % 24);
                return i == j || i + 1 == j
                           ? nth_unit(pick / 6) * static_cast<Real>(sizes[pick % 6])
                           : Scalar{};
            });
        }
        check_examples(svd, {n, n}, examples, queue);
    }
}

BOOST_AUTO_TEST_CASE(each_geometry_of_the_reduction) {
    const tuning::Force way(gesvd::variant, "bidiagonal");
    for_each_choice({&gesvd::entries}, [&] {
        for (const int n : {3, 7, 14, 23, up_to(47, 0), up_to(100, 0)}) {
            if (n > 0) check_shape(decomposing, {n + n / 3, n}, 1 + 14 / n, queue);
        }
    });
    for_each_choice({&gesvd::handover}, [&] {
        const int handover = choice_of(gesvd::handover);
        const Shape shape{handover + 7, handover + 1};
        if (is_slow() && handover > 32)
            return check_shape(decomposing, values_only(shape), 1, queue);
        check_shape(decomposing, shape, up_to(3, 1), queue);
    });
}

/// Twice as many rows as columns go through QR first.
BOOST_AUTO_TEST_CASE(both_sides_of_the_shapes_that_start_with_qr) {
    for (const int m : {13, 14}) {
        check_hard_matrices({m, 7}, up_to(1, 4), queue);
        check_not_finite(svd_into, whole_bases({7, m}), queue);
    }
}

/// A short batch has several blocks to a member. A long one has more members than can run at once.
BOOST_AUTO_TEST_CASE(steps_in_global_memory, *only_on({"cuda", "emulated"})) {
    Random random(2);
    const Shape tall{3300, 5};
    const Entries A = Entries::random(tall.m, tall.n, random);
    check_pair_with_nan(svd, tall, A, queue);
    check_examples(svd_into, {tall.n, tall.m}, {{adjoint(A)}}, queue);

    const LeastSharedMemory least;
    int n = 1;
    while (n < LeastSharedMemory::too_many(n + n / 2)) ++n;
    const Shape shape{n + n / 2, n + 3};
    check_shape(decomposing, shape, 1, queue);
    if (is_slow()) return;
    check_not_finite(svd, shape, queue);
    contract::check_huge_batch(decomposing, shape, device_info(0).multiprocessors + 1, queue);
}

BOOST_AUTO_TEST_CASE(members_that_are_not_finite) {
    const auto check = [&](const Shape& shape) {
        check_not_finite(svd, shape, queue);
        check_not_finite(svd, values_only(shape), queue);
        if (shape.m != shape.n) check_not_finite(svd_into, whole_bases(shape), queue);
    };
    for_each_choice_of(decomposing, [&] {
        for (const Shape& shape : {Shape{1, 1}, Shape{3, 3}, Shape{2, 4}}) check(shape);
    });
    check({up_to(45, 9), up_to(35, 6)});
}

/// Shapes on both sides of the columns that are made at a time.
BOOST_AUTO_TEST_CASE(lanes_with_each_instruction_set, *only_on({"cpu"})) {
    const tuning::Force way(host_spectra::gesvd_variant, "lanes");
    for (const Shape& shape : {Shape{1, 1}, Shape{2, 2}, Shape{3, 3}, Shape{6, 16}, Shape{19, 18},
                               values_only({7, 7}), whole_bases({21, 4}), whole_bases({1, 5})})
        check_lanes(svd_into, shape, hard_matrices(shape, Examples()), queue);
}

/// A zero anywhere on a bidiagonal matrix's diagonal stops a shift, and is found exactly.
BOOST_AUTO_TEST_CASE(lanes_with_zeros_on_the_diagonal, *only_on({"cpu"})) {
    const tuning::Force way(host_spectra::gesvd_variant, "lanes");
    const Shape shape{6, 6};
    std::vector<Example> examples;
    for (int zeros = 1; zeros < 1 << shape.n; ++zeros) {
        examples.push_back({Entries::tabulate(shape.m, shape.n, [&](int i, int j) {
            const bool is_set = j == i + 1 || (j == i && (zeros >> i) % 2 == 0);
            return is_set ? make_scalar<Scalar>(static_cast<Real>(1 + i + j)) : Scalar{};
        })});
        const Member problem = svd_problem(shape, examples.back().A);
        BOOST_TEST(values_of(run(decomposing, shape, {problem}, queue)[0]).back() == 0);
    }
    check_lanes(svd, shape, examples, queue);
}

BOOST_AUTO_TEST_CASE(both_sides_of_the_last_order_in_lanes, *only_on({"cpu"})) {
    const int last = host_spectra::gesvd_variant.rules(magma_queue_get_device(queue)).front().up_to;
    for (const int m : {last, last + 1}) check_hard_matrices({m, last}, 7, queue);
}

/// LAPACK drops couplings of up to 50 eps, which is too much for the smallest shapes.
BOOST_AUTO_TEST_CASE(the_hosts_lapack, *only_on({"cpu"})) {
    const tuning::Force way(host_spectra::gesvd_variant, "steps");
    int turn = 0;
    for (const Shape& sizes : {Shape{27, 27}, Shape{40, 14}, Shape{15, 18}}) {
        for (const Shape& shape : each_pair(sizes, {MagmaNoVec, MagmaVec, MagmaAllVec})) {
            check_examples(svd_into, shape, hard_matrices(shape, Examples(3, ++turn)), queue);
            check_not_finite(svd_into, shape, queue);
        }
        check_shape(sizes.m < sizes.n ? decomposing : with_u_in_place(decomposing), sizes, 2,
                    queue);
        contract::check_layouts(in_place(decomposing_into), decomposing_into, sizes, queue);
    }
}

BOOST_AUTO_TEST_CASE(large, *only_on({"cuda"}) * unsanitized()) {
    check_hard_matrices({200, 200}, 2, queue);
    check_hard_matrices({20'000, 16}, 7, queue);
    for (const Shape& shape : {Shape{257, 300}, Shape{600, 513}, Shape{1100, 1030}})
        check_examples(svd, shape, hard_matrices(shape, Examples(shape.m / 50, shape.m)), queue);
    check_shape(decomposing, {16, 20'000}, 2, queue);
    check_shape(decomposing_into, whole_bases({700, 40}), 2, queue);
}
BOOST_AUTO_TEST_SUITE_END()

BOOST_FIXTURE_TEST_SUITE(gesvd_$precision$, Fixture)
TEPHRA_CONTRACT_OWN_SHAPES(decomposing)
TEPHRA_CONTRACT_CASE(decomposing, a_full_device, *only_on({"cuda"}) * exclusive() * unsanitized())
TEPHRA_CONTRACT_STRIDED_FORM(decomposing, strided_decomposing)

BOOST_AUTO_TEST_CASE(every_small_shape) {
    for (int m = 1; m <= up_to(18, 5); ++m) {
        for (int n = 1; n <= up_to(18, 5); ++n)
            check_shape(decomposing, {m, n}, up_to(19, 2), queue);
    }
}

BOOST_AUTO_TEST_CASE(a_batch_in_parts, *only_on({"cuda"}) * unsanitized()) {
    check_batch_in_parts(decomposing, {64, 5}, 3, queue);
}

BOOST_AUTO_TEST_CASE(each_job_with_null_for_what_is_not_wanted) {
    for (const Routine& routine : {decomposing, strided_decomposing, decomposing_into}) {
        for (const Shape& sizes : {Shape{3, 2}, Shape{3, 4}, Shape{7, 5}, Shape{2, 6}}) {
            for (const Shape& shape : each_pair(sizes, {MagmaNoVec, MagmaSomeVec}))
                check_shape(without_unwanted(routine), shape, 2, queue);
        }
    }
}

BOOST_AUTO_TEST_CASE(u_in_the_place_of_a) {
    const auto check = [&](const Shape& shape) {
        check_shape(with_u_in_place(decomposing), shape, 2, queue);
        check_shape(with_u_in_place(strided_decomposing), with_jobs(shape, MagmaVec, MagmaNoVec), 2,
                    queue);
    };
    for_each_choice_of(decomposing, [&] {
        for (const Shape& shape : {Shape{3, 3}, Shape{4, 2}}) check(shape);
    });
    for (const Shape& shape : {Shape{9, 9}, Shape{up_to(150, 40), up_to(70, 5)}}) check(shape);
}

BOOST_AUTO_TEST_CASE(whole_bases_are_refused) {
    for (const Routine& routine : {decomposing, strided_decomposing}) {
        check_refused(routine, {3, 3}, 1, *this, [](Arguments& a) { a.job = MagmaAllVec; });
        check_refused(routine, {3, 3}, 2, *this, [](Arguments& a) { a.job_C = MagmaAllVec; });
    }
}

BOOST_AUTO_TEST_CASE(the_rules_of_a_call_with_other_jobs,
                     *only_on({"cuda", "emulated"}) * unsanitized()) {
    check_rules(decomposing, values_only({up_to(70, 9), up_to(41, 6)}), *this);
    check_rules(decomposing_into, whole_bases({up_to(41, 6), up_to(70, 9)}), *this);
}

BOOST_AUTO_TEST_CASE(workspace, *only_on({"emulated"})) {
    for (const Shape& sizes :
         {Shape{4, 3}, Shape{9, 9}, Shape{33, 33}, Shape{6, 50}, Shape{18, 9}}) {
        for (const Shape& shape : each_pair(sizes, {MagmaNoVec, MagmaVec}))
            check_workspace(svd, shape, 2 + 1024 / shape.m / shape.n, queue);
        check_workspace(svd_into, whole_bases(sizes), 2, queue);
    }
}
BOOST_AUTO_TEST_SUITE_END()

BOOST_FIXTURE_TEST_SUITE(gesvd_into_$precision$, Fixture)
TEPHRA_CONTRACT_LAYOUTS(by_the_tables_if_slow(decomposing_into))

BOOST_AUTO_TEST_CASE(same_bits_in_every_layout) {
    const auto check = [&](const Shape& shape) {
        contract::check_layouts(in_place(decomposing_into), decomposing_into, shape, queue);
    };
    for_each_choice_of(decomposing, [&] {
        for (const Shape& shape : {Shape{3, 3}, whole_bases({4, 2}), whole_bases({1, 3})})
            check(shape);
    });
    const int k = up_to(35, 5);
    for (const Shape& shape : {Shape{k, k}, Shape{k + 2, k}, Shape{k, k + 3},
                               whole_bases({k + 4, k}), whole_bases({k, k + 1})})
        check(shape);
}

BOOST_AUTO_TEST_CASE(lone_rows_and_columns_with_no_gaps) {
    Routine tight = decomposing_into;
    tight.call = [](Arguments a) {
        turn_if_lone(a.m, a.n, a.order_A, a.lda);
        turn_if_lone(a.m, 1, a.order_B, a.ldb);
        turn_if_lone(1, a.n, a.order_C, a.ldc);
        return decompose_into(a);
    };
    for (const Shape& shape : {Shape{1, 1}, Shape{1, 3}, Shape{3, 1}, Shape{1, 40}, Shape{40, 1}})
        contract::check_layouts(in_place(decomposing_into), tight, shape, queue);
}

BOOST_AUTO_TEST_CASE(the_whole_basis_of_an_empty_matrix_is_an_identity) {
    Random random(1);
    for (const Shape& sizes : {Shape{0, 5}, Shape{6, 0}, Shape{0, 0}}) {
        for (const Shape& shape : each_pair(sizes, {MagmaNoVec, MagmaVec, MagmaAllVec})) {
            const std::vector<Member> problems =
                random_problems(decomposing_into, shape, 3, random);
            for (const Member& output : run(decomposing_into, shape, problems, queue)) {
                BOOST_TEST(output.info == 0);
                for (const Entries& X : {output.B, output.C}) {
                    const auto identity = Entries::tabulate(X.rows, X.cols, [](int i, int j) {
                        return make_scalar<Scalar>(i == j ? 1 : 0);
                    });
                    BOOST_TEST(same_values(X, identity), shape);
                }
            }
        }
    }
}
BOOST_AUTO_TEST_SUITE_END()

}  // namespace tephra::z::testing

//% include "in_kernel/gesvd_cases.hpp"
//% include "gesvd/pinv.hpp"
