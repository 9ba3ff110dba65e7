// What the suites of BLAS's routines share.

//% include "contract/output_c.hpp"

namespace tephra::z::testing {
namespace {

/// Random entries, of which op() is rows x cols.
Entries stored(magma_trans_t trans, int rows, int cols, Random& random) {
    return trans == MagmaNoTrans ? Entries::random(rows, cols, random)
                                 : Entries::random(cols, rows, random);
}

/// Random entries, or NaN if their factor says that they must not be read.
Entries unless_ignored(Scalar factor, Entries X) {
    if (factor == Scalar{}) std::ranges::fill(X.entries, not_a_number);
    return X;
}

void check_answer(const Routine& routine, const Shape& shape, const Member& problem,
                  const Entries& answer, magma_queue_t queue) {
    const auto check = [&] {
        BOOST_TEST(same_values(run(routine, shape, {problem}, queue)[0].C, answer), shape);
    };
    const bool is_small = std::max(shape.m, shape.n) <= 32;
    for_each_choice_of(routine, check,
                       is_small ? MayGiveWay{"packed"} : MayGiveWay{"smallsq", "packed"});
}

/// For a name that shares its kernels with one that has the whole contract.
void check_other_name(const Routine& routine, Fixture& fixture) {
    check_rules_of_a_call(routine, fixture);
    check_shape(routine, {35, 9, 4}, 2, fixture.queue);
    // The vendor has its own routine for each kind of batch.
    const tuning::Force vendor(*routine.parameters[0], "vendor");
    for (const Shape& shape : orientations(routine))
        check_shape(routine, shape.sized(5, 4, 3), 2, fixture.queue);
}

void check_each_variant(const Routine& routine, const std::vector<Shape>& shapes, int count,
                        magma_queue_t queue) {
    for_each_choice_of(routine, [&] {
        for (const Shape& shape : shapes) check_shape(routine, shape, count, queue);
    });
}

/// With each choice of a parameter that matters in one variant alone.
void check_geometry(const Routine& routine, std::string_view variant, tuning::Parameter& parameter,
                    const std::vector<Shape>& shapes, magma_queue_t queue) {
    const tuning::Force force(*routine.parameters[0], variant);
    for_each_variant({&parameter}, [&] {
        for (const Shape& shape : shapes) check_shape(routine, shape, up_to(9, 2), queue);
    });
}

/// alpha = 0 and k = 0 leave A and B unread, so that they may be null. beta = 0 leaves C unread.
void check_special_scalars(const Routine& routine, magma_queue_t queue) {
    Routine without_inputs = routine;
    without_inputs.configure = [](Arguments& a) {
        a.A = a.B = nullptr;
        a.first_A = a.first_B = nullptr;
    };
    Random random(12);
    const auto check_with = [&](int order, int k, Scalar alpha, Scalar beta) {
        Shape shape = any_orientation(routine, random).sized(order, order - 1, k);
        shape.alpha = alpha;
        shape.beta = beta;
        const int count = order < 32 ? 2 : 1;
        check_shape(routine, shape, count, queue);
        if (alpha == Scalar{} || k == 0) check_shape(without_inputs, shape, count, queue);
    };
    const Shape usual;
    for_each_choice_of(routine, [&] {
        for (const int order : {6, 33}) {
            check_with(order, 3, usual.alpha, MAGMA_Z_ZERO);
            check_with(order, 3, MAGMA_Z_ONE, MAGMA_Z_ONE);
            check_with(order, 3, MAGMA_Z_ZERO, usual.beta);
            check_with(order, 3, MAGMA_Z_ZERO, MAGMA_Z_ZERO);
            if (routine.takes(Argument::k)) check_with(order, 0, usual.alpha, usual.beta);
        }
    });
}

}  // namespace
}  // namespace tephra::z::testing
