// The kernels for larger matrices, with each block size and slab width that a table could ask for.
// Forcing these reaches at modest orders the code that otherwise only large matrices would.

namespace tephra::z::testing {
namespace {

/// Runs `check` with the variant forced, and with it each choice of the parameter.
void with_each(std::string_view variant, tuning::Parameter& parameter,
               const std::function<void()>& check) {
    const tuning::Force force(getrf::variant, variant);
    BOOST_TEST_CONTEXT("variant = " << variant) {
        for_each_variant({&parameter}, check);
    }
}

void check_shapes(const Routine& routine, const std::vector<Shape>& shapes, Random& random,
                  magma_queue_t queue) {
    for (const Shape& shape : shapes) check_random(routine, shape, 1, random, queue);
}

void check_left_looking(const Routine& routine, magma_queue_t queue) {
    Random random(1);
    with_each("left_looking", getrf::blocks,
              [&] { check_shapes(routine, {{139, 75}, {45, 150}}, random, queue); });
    const tuning::Force narrow(getrf::blocks, "12");
    with_each("left_looking", getrf::warps,
              [&] { check_shapes(routine, {{77, 77}, {270, 19}}, random, queue); });
}

void check_right_looking(const Routine& routine, magma_queue_t queue) {
    Random random(2);
    with_each("right_looking", getrf::stride, [&] {
        const int stride = getrf::stride.number(0, 1);
        check_shapes(routine, {{stride + 35, stride + 9}, {37, stride + 70}}, random, queue);
    });
    const tuning::Force narrow(getrf::stride, "32");
    const tuning::Force right(getrf::variant, "right_looking");
    check_shapes(routine, {{101, 101}, {96, 64}, {64, 96}, {400, 41}}, random, queue);
}

void check_blocked(const Routine& routine, magma_queue_t queue) {
    Random random(3);
    with_each("blocked", getrf::panel_width,
              [&] { check_shapes(routine, {{70, 45}, {19, 50}}, random, queue); });
}

/// A panel of several warps has its own way of falling back on the exact pivot search, and a later
/// panel must keep an earlier one's info.
void check_hard_large_matrices(const Routine& routine, magma_queue_t queue) {
    Random random(4);
    const tuning::Force slabs(getrf::blocks, "12");
    const tuning::Force panels(getrf::stride, "32");
    for (const auto& [variant, shape] :
         {std::pair("left_looking", Shape{150, 20}), std::pair("right_looking", Shape{45, 70})}) {
        const tuning::Force force(getrf::variant, variant);
        contract::check_hard_batch(routine, shape, random, queue);
    }
}

/// One right-hand side has kernels of its own, and in gesv rides along with the factorisation.
void check_one_right_hand_side(const Routine& routine, magma_queue_t queue) {
    Random random(5);
    for_each_variant_of(routine, [&] {
        for (const int n : {1, 3, 5, 9, 13, 17, 21, 25, 33, 34, 40, 41, 57, 64, 65}) {
            const magma_trans_t trans = nth_transpose(n);
            check_random(routine, routine.shape(n, n, 1, trans), 2, random, queue);
        }
    });
}

/// With fewer right-hand sides than rows, and with more.
void check_small_solves(const Routine& routine, magma_queue_t queue) {
    Random random(9);
    for (int n = 1; n <= getrf::widest_leaf; ++n) {
        check_random(routine, {n, n, 1 + n / 2, nth_transpose(n)}, 3, random, queue);
        check_random(routine, {n, n, 40 - n / 5, nth_transpose(n + 1)}, 2, random, queue);
    }
}

void check_solve_blocks(const Routine& routine, magma_queue_t queue) {
    Random random(6);
    for_each_variant({&getrf::solve_warps}, [&] {
        for (const magma_trans_t trans : {MagmaNoTrans, MagmaConjTrans})
            check_shapes(routine, {{83, 83, 1, trans}, {75, 75, 35, trans}}, random, queue);
    });
}

}  // namespace
}  // namespace tephra::z::testing
