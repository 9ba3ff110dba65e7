// Batches, of one size and of many. The lower triangle meets the whole contract, and the upper one
// the parts that reach every kernel.

//% include "contract/many_blocks.hpp"

namespace tephra::z::testing {

/// Tests' batches are so small that they would otherwise spread over the device.
struct OneBlockEach : Fixture {
    tuning::Force no_batch_is_short{potrf_batched::max_batch, "0"};
    NoManyBlocks no_many_blocks;
};

namespace {

/// A matrix, and what is known of its factor.
struct Trial {
    const char* name;
    Square A;
    int info = 0;
    bool factor_is_finite = true;
};

std::vector<Trial> trials_from(const Square& healthy) {
    const int n = healthy.rows;
    const auto with = [&](int i, int j, Real value) {
        Square A = healthy;
        A(i, j) = A(j, i) = make_scalar<Scalar>(value);
        return A;
    };
    const auto scaled = [](const Square& A, Real root) {
        return graded(A, [&](int) { return root; });
    };
    Square singular = staircase<Scalar>(n);
    singular(n / 2, n / 2) -= MAGMA_Z_ONE;
    return {{"zero", Square(n, n), 1},
            {"singular", singular, n / 2 + 1},
            {"negative last", with(n - 1, n - 1, -1), n},
            {"NaN below", with(n - 1, n / 3, Limits::quiet_NaN()), n},
            {"NaN pivot", with(n / 2, n / 2, Limits::quiet_NaN()), n / 2 + 1},
            {"infinity below", with(n - 1, 0, Limits::infinity()), n},
            {"infinite pivot", with(1, 1, Limits::infinity()), 0, false},
            {"huge", scaled(healthy, std::sqrt(Limits::max()) / 8)},
            {"subnormal", scaled(staircase<Scalar>(n), std::sqrt(Limits::min()) / 16)}};
}

/// Hard and healthy members alternate, so that they share warps and blocks. A member that fails
/// keeps any B.
void check_trials(const Routine& routine, magma_uplo_t uplo, int n, magma_queue_t queue) {
    Random random(n);
    const Shape shape = routine.shape(n, n, 1 + n % 2);
    const Member healthy = random_problems(routine, shape, 1, random)[0];
    const std::vector<Trial> trials = trials_from(hermitian(uplo, healthy.A));
    std::vector<Member> problems(2 * trials.size(), healthy);
    for (std::size_t t = 0; t < trials.size(); ++t) problems[2 * t].A = triangle(uplo, trials[t].A);

    const Member undisturbed = run(routine, shape, {healthy}, queue)[0];
    const std::vector<Member> outputs = run(routine, shape, problems, queue);
    for (std::size_t t = 0; t < trials.size(); ++t) {
        const auto& [name, A, info, factor_is_finite] = trials[t];
        const Member& output = outputs[2 * t];
        BOOST_TEST_CONTEXT("order " << n << ", " << name) {
            BOOST_TEST(identical(outputs[2 * t + 1], undisturbed));
            BOOST_TEST(output.info == info);
            if (factor_is_finite)
                verify_minor(uplo, problems[2 * t].A, output.A, info > 0 ? info - 1 : n);
            if (info > 0) BOOST_TEST(same_bits(output.B.entries, healthy.B.entries));
        }
    }
}

int factor_mixed(magma_uplo_t uplo, const MixedBatch& batch) {
    return magma_zpotrf_vbatched(uplo, batch.n.data(), batch.A.data(), batch.ld.data(),
                                 batch.info.data(), batch.count, batch.queue);
}

void check_mixed(magma_uplo_t uplo, const std::vector<int>& orders, magma_queue_t queue) {
    Random random(1);
    std::vector<Shape> shapes(orders.size());
    std::ranges::transform(orders, shapes.begin(), [](int n) { return Shape{n, n}; });
    const Routine routine = potrf_varied(uplo);
    const MixedBatch batch(routine, shapes, random, queue);
    BOOST_TEST(factor_mixed(uplo, batch) == MAGMA_SUCCESS);
    batch.verify();
    BOOST_TEST(batch.n.download(queue) == orders);
}

}  // namespace

BOOST_FIXTURE_TEST_SUITE(potrf_batched_$precision$, OneBlockEach)
TEPHRA_CONTRACT_CALLS(potrf_batch(MagmaLower))
TEPHRA_CONTRACT_SHAPES(potrf_batch(MagmaLower))
TEPHRA_CONTRACT_SIZES(potrf_batch(MagmaLower))
TEPHRA_CONTRACT_STRIDED_FORM(potrf_batch(MagmaLower), strided_potrf(MagmaLower))

BOOST_AUTO_TEST_CASE(hard_matrices_among_healthy_ones) {
    for (const magma_uplo_t uplo : triangles) {
        for (const int n : {3, 8, 11, 19, 32}) check_trials(potrf_batch(uplo), uplo, n, queue);
    }
    const tuning::Force in_shared(potrf_batched::variant, "shared");
    check_trials(potrf_batch(MagmaUpper), MagmaUpper, 43, queue);
    const tuning::Force small_squares(potrf_batched::square, "32");
    const tuning::Force by_squares(potrf_batched::variant, "one_block");
    check_trials(potrf_batch(MagmaLower), MagmaLower, 37, queue);
    const tuning::Force multi_block(potrf_batched::variant, "many_blocks");
    check_trials(potrf_batch(MagmaUpper), MagmaUpper, 66, queue);
}

BOOST_AUTO_TEST_CASE(each_order_of_square) {
    for (const char* const name : {"one_block", "many_blocks"}) {
        const tuning::Force variant(potrf_batched::variant, name);
        for_each_choice({&potrf_batched::square}, [&] {
            check_shape(potrf_batch(MagmaLower), {35, 35}, 2, queue);
            check_shape(potrf_batch(MagmaUpper), {69, 69}, 1, queue);
        });
    }
}

BOOST_AUTO_TEST_CASE(alignment_changes_no_bit) {
    const tuning::Force variant(potrf_batched::variant, "one_block");
    for_each_choice({&potrf_batched::square}, [&] {
        for (const int n : {72, 79}) check_each_alignment(potrf_batch(MagmaLower), {n, n}, queue);
    });
}

BOOST_AUTO_TEST_CASE(orders_around_the_most_that_shared_memory_holds,
                     *only_on({"cuda"}) * unsanitized()) {
    Random random(2);
    const tuning::Force in_shared(potrf_batched::variant, "shared");
    const tuning::Force in_shared_class(potrf_batched::class_variant, "shared");
    std::vector<int> orders;
    for (int n = 64; n <= 344; n += 8) orders.insert(orders.end(), {n, n + 1});
    for (const int n : orders) check_random(potrf_batch(MagmaLower), {n, n}, 1, random, queue);
    check_mixed(MagmaUpper, orders, queue);
}

BOOST_AUTO_TEST_CASE(one_block_and_many_give_the_same_bits) {
    Random random(1);
    const tuning::Force by_squares(potrf_batched::variant, "one_block");
    const Routine routine = potrf_batch(MagmaLower);
    const int n = up_to(300, 131);
    const std::vector<Member> problems = random_problems(routine, {n, n}, up_to(40, 2), random);
    const std::vector<Member> by_one = run(routine, {n, n}, problems, queue);
    const tuning::Force every_batch_is_short(potrf_batched::max_batch, "4096");
    BOOST_TEST(std::ranges::equal(run(routine, {n, n}, problems, queue), by_one, identical));
}

BOOST_AUTO_TEST_CASE(a_few_matrices_can_do_without_scratch, *only_on({"emulated"})) {
    const tuning::Force by_squares(potrf_batched::variant, "one_block");
    const tuning::Force every_batch_is_short(potrf_batched::max_batch, "4096");
    may_fall_back = true;
    contract::check_failing_allocations(potrf_batch(MagmaLower), {70, 70}, *this);
}

BOOST_AUTO_TEST_CASE(a_few_matrices_in_a_graph, *only_on({"cuda"})) {
    const tuning::Force by_squares(potrf_batched::variant, "one_block");
    const tuning::Force every_batch_is_short(potrf_batched::max_batch, "4096");
    contract::check_graph(potrf_batch(MagmaUpper), {140, 140}, queue);
}
BOOST_AUTO_TEST_SUITE_END()

BOOST_FIXTURE_TEST_SUITE(potrs_batched_$precision$, OneBlockEach)
TEPHRA_CONTRACT_CALLS(potrs_batch(MagmaLower))
TEPHRA_CONTRACT_SHAPES(potrs_batch(MagmaLower))
TEPHRA_CONTRACT_SIZES(potrs_batch(MagmaLower))
TEPHRA_CONTRACT_STRIDED_FORM(potrs_batch(MagmaLower), strided_potrs(MagmaLower))

BOOST_AUTO_TEST_CASE(thousands_of_right_hand_sides, *unsanitized()) {
    Random random(1);
    const auto check = [&] {
        check_random(potrs_batch(MagmaUpper), {3, 3, up_to(70'001, 101)}, 2, random, queue);
    };
    check();
    const tuning::Force never(potrf_batched::min_columns, "0");
    for_each_variant({&potrf_batched::solve_variant}, check);
}

BOOST_AUTO_TEST_CASE(a_lane_to_each_right_hand_side) {
    Random random(3);
    const tuning::Force always(potrf_batched::min_columns, "1");
    for (int n = 1; n <= 32; ++n)
        check_random(potrs_batch(triangles[n % 2]), {n, n, 1 + 5 * n % 37}, 3, random, queue);
    for_each_variant({&potrf_batched::column_blocks}, [&] {
        check_random(potrs_batch(MagmaLower), {14, 14, 20}, 9, random, queue);
    });
    check_trials(posv_batch(MagmaUpper), MagmaUpper, 5, queue);
}

BOOST_AUTO_TEST_CASE(many_blocks_to_each_member) {
    Random random(4);
    for_each_way_of_many_blocks([&](std::string_view /*way*/) {
        const int n = up_to(401, 133);
        for (const magma_uplo_t uplo : triangles)
            check_random(potrs_batch(uplo), {n, n, 2}, up_to(3, 1), random, queue);
        check_random(potrs_gpu({MagmaUpper}), {70, 70, 3}, 1, random, queue);
        check_trials(posv_batch(MagmaLower), MagmaLower, 35, queue);
    });
}

BOOST_AUTO_TEST_CASE(more_rows_than_a_slab_holds, *only_on({"cuda"}) * unsanitized()) {
    Random random(2);
    const int n = 1 + std::size_t{227} * 1024 / (8 * sizeof(Scalar) + 16);
    check_random(potrs_batch(MagmaLower), {n, n, 2}, 1, random, queue);
}
BOOST_AUTO_TEST_SUITE_END()

//% for name in ["potrf", "potrs"]
BOOST_FIXTURE_TEST_SUITE($name$_batched_upper_$precision$, OneBlockEach)
TEPHRA_CONTRACT_CASE($name$_batch(MagmaUpper), every_variant_at_every_small_order)
TEPHRA_CONTRACT_CASE($name$_batch(MagmaUpper), both_sides_of_each_boundary)
TEPHRA_CONTRACT_SIZES($name$_batch(MagmaUpper))
BOOST_AUTO_TEST_SUITE_END()

//% endfor
//% for name in ["potrf", "potrs"]
BOOST_FIXTURE_TEST_SUITE($name$_into_$precision$, OneBlockEach)
TEPHRA_CONTRACT_LAYOUTS($name$_into(MagmaUpper))

BOOST_AUTO_TEST_CASE(same_bits_in_every_layout) {
    for (const magma_uplo_t uplo : triangles)
        contract::same_bits_in_every_layout($name$_batch(uplo), $name$_into(uplo), *this);
}
BOOST_AUTO_TEST_SUITE_END()

//% endfor

BOOST_FIXTURE_TEST_SUITE(potrf_fused_$precision$, OneBlockEach)
TEPHRA_CONTRACT_LAYOUTS(potrf_fused(MagmaLower))

/// The bits of the plain call among zeros, beside a member that fails, with info and without.
BOOST_AUTO_TEST_CASE(whole_factors_in_each_variant_and_layout) {
    Random random(31);
    std::size_t turn = 0;
    for (const magma_uplo_t uplo : triangles) {
        const Routine plain = potrf_batch(uplo);
        for_each_choice_of(plain, [&] {
            for (const int n : {1, 3, 8, 13, 21, 32, 43, 70, up_to(150, 4)}) {
                const Shape shape = plain.shape(n, n);
                std::vector<Member> problems =
                    random_problems(plain, shape, n > 32 ? 2 : 7, random);
                problems[1].A(n - 1, n - 1) = MAGMA_Z_NEG_ONE;
                const std::vector<Member> factors = run(plain, shape, problems, queue);

                Routine fused = potrf_fused(uplo);
                fused.layouts = [chosen = fused_layouts[turn++ % fused_layouts.size()]](
                                    const Shape&) { return chosen; };
                const bool has_info = turn % 3 != 0;
                const auto outputs =
                    run(has_info ? fused : without_info(fused), shape, problems, queue);
                for (std::size_t b = 0; b < problems.size(); ++b) {
                    BOOST_TEST(outputs[b].info == (has_info ? factors[b].info : Member::unwritten));
                    BOOST_TEST(
                        (b == 1 ? is_all_nan(outputs[b].A)
                                : same_bits(outputs[b].A.entries,
                                            triangle_among_zeros(uplo, factors[b].A).entries)),
                        shape << ", member " << b);
                }
            }
        });
    }
}
BOOST_AUTO_TEST_SUITE_END()
BOOST_FIXTURE_TEST_SUITE(posv_batched_$precision$, OneBlockEach)
TEPHRA_CONTRACT_CALLS(posv_batch(MagmaUpper))
TEPHRA_CONTRACT_STRIDED_FORM(posv_batch(MagmaUpper), strided_posv(MagmaUpper))

BOOST_AUTO_TEST_CASE(a_member_that_fails_keeps_its_right_hand_sides) {
    for (const int n : {5, 34, 51}) check_trials(posv_batch(MagmaLower), MagmaLower, n, queue);
}

BOOST_AUTO_TEST_CASE(a_system_worked_by_hand) {
    // [4, 2 - 6i; 2 + 6i, 26] (1, 2) = (8 - 12i, 54 + 6i). A real 2 has 17 for the 26.
    const Scalar corner = MAGMA_Z_MAKE(is_complex<Scalar> ? 26 : 17, 0);
    const Square A(2, 2, {MAGMA_Z_MAKE(4, 0), MAGMA_Z_MAKE(2, 6), MAGMA_Z_MAKE(2, -6), corner});
    const Dense<Scalar> b(2, 1, {MAGMA_Z_MAKE(8, -12), MAGMA_Z_MAKE(2, 6) + corner + corner});
    for (const magma_uplo_t uplo : triangles) {
        for_each_variant({&potrf_batched::solve_variant}, [&] {
            const Member output =
                run(posv_batch(uplo), {2, 2, 1}, {problem_of(triangle(uplo, A), b)}, queue)[0];
            BOOST_TEST(same_values(output.B, Dense<Scalar>::from_rows({{1}, {2}})));
        });
    }
}
BOOST_AUTO_TEST_SUITE_END()

BOOST_FIXTURE_TEST_SUITE(potrf_vbatched_$precision$, Fixture)
TEPHRA_CONTRACT_CALLS(potrf_varied(MagmaLower))
TEPHRA_CONTRACT_CASE(potrf_varied(MagmaLower), both_sides_of_each_boundary)
TEPHRA_CONTRACT_CASE(potrf_varied(MagmaLower), both_sides_of_large_boundaries,
                     *only_on({"cuda"}) * unsanitized())
TEPHRA_CONTRACT_SIZES(potrf_varied(MagmaUpper))

BOOST_AUTO_TEST_CASE(every_small_order_at_once) {
    std::vector<int> orders(100);
    for (int b = 0; b < 100; ++b) orders[b] = b * 11 % 35;
    for (const magma_uplo_t uplo : triangles) check_mixed(uplo, orders, queue);
}

BOOST_AUTO_TEST_CASE(every_way_with_mixed_orders) {
    const tuning::Force small_squares(potrf_batched::square, "32");
    for_each_variant({&potrf_batched::class_variant}, [&] {
        check_mixed(MagmaUpper, {70, 0, 3, up_to(700, 97), 33, 20, up_to(290, 65), 1}, queue);
    });
}

BOOST_AUTO_TEST_CASE(the_last_class_with_mixed_orders, *unsanitized()) {
    check_mixed(MagmaLower, {257, 5, up_to(1100, 6), up_to(300, 7)}, queue);
}

BOOST_AUTO_TEST_CASE(hard_matrices_among_healthy_ones) {
    check_trials(potrf_varied(MagmaLower), MagmaLower, 7, queue);
    for (const char* way : {"shared", "one_block", "many_blocks"}) {
        const tuning::Force force(potrf_batched::class_variant, way);
        check_trials(potrf_varied(MagmaLower), MagmaLower, 40, queue);
    }
}

BOOST_AUTO_TEST_CASE(a_bad_entry_fails_its_own_member) {
    Random random(2);
    const Routine routine = potrf_varied(MagmaLower);
    const MixedBatch batch(routine, {{4, 4}, {5, 5}, {40, 40}, {6, 6}, {7, 7}}, random, queue);
    std::vector<Scalar*> pointers = batch.A.download(queue);
    std::vector<int> ld = batch.ld.download(queue);
    pointers[2] = nullptr;
    ld[3] = 5;
    batch.n.upload({4, -1}, queue);
    batch.A.upload(pointers, queue);
    batch.ld.upload(ld, queue);
    BOOST_TEST(factor_mixed(MagmaLower, batch) == MAGMA_SUCCESS);
    batch.verify({0, -2, -3, -4, 0});
}
BOOST_AUTO_TEST_SUITE_END()

}  // namespace tephra::z::testing
