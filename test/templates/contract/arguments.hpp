// Bad arguments, and arguments that look bad but describe an empty problem.

namespace tephra::z::testing::contract {
namespace {

/// The calls that are bad in one argument alone.
std::vector<Arguments> spoiled(const Routine& routine, Argument argument, const Arguments& good) {
    std::vector<Arguments> calls;
    const auto with = [&]<class T>(T Arguments::* field, std::type_identity_t<T> value) {
        calls.emplace_back(good).*field = value;
    };
    switch (argument) {
        case Argument::trans:
            with(&Arguments::trans, static_cast<magma_trans_t>(MagmaUpper));
            break;
        case Argument::m: with(&Arguments::m, -1); break;
        case Argument::n: with(&Arguments::n, -1); break;
        case Argument::nrhs: with(&Arguments::nrhs, -1); break;
        case Argument::A: with(&Arguments::A, nullptr); break;
        case Argument::lda: with(&Arguments::lda, good.m - 1); break;
        case Argument::pivots: with(&Arguments::pivots, nullptr); break;
        case Argument::B: with(&Arguments::B, nullptr); break;
        case Argument::ldb: with(&Arguments::ldb, good.n - 1); break;
        case Argument::info: with(&Arguments::info, nullptr); break;
        case Argument::count: with(&Arguments::count, -1); break;
    }
    if (argument == Argument::n && routine.largest_order < INT_MAX)
        with(&Arguments::n, routine.largest_order + 1);
    return calls;
}

std::vector<Member> with_info(std::vector<Member> members, int info) {
    for (Member& member : members) member.info = info;
    return members;
}

}  // namespace

void each_bad_argument(const Routine& routine, Fixture& fixture) {
    Random random(6);
    const Shape shape = routine.shape(6, 5);
    const Staged staged(routine, shape, random_problems(shape, 3, random), fixture.queue);
    int code = 0;
    for (const Argument argument : routine.signature) {
        --code;
        for (const Arguments& bad : spoiled(routine, argument, staged.arguments())) {
            BOOST_TEST_CONTEXT("argument " << -code) {
                staged.restore();
                BOOST_TEST(routine.call(bad) == code);
                fixture.errors.expect(code, std::string(routine.name) + ": invalid argument " +
                                                std::to_string(-code));
                const bool info_is_usable =
                    routine.takes(Argument::info) && bad.info != nullptr && bad.count > 0;
                BOOST_TEST(identical(
                    staged.download(),
                    with_info(staged.inputs(), info_is_usable ? code : Member::unwritten)));
            }
        }
    }
}

void empty_problems(const Routine& routine, Fixture& fixture) {
    Random random(7);
    const Shape shape = routine.shape(6, 5);
    const Staged staged(routine, shape, random_problems(shape, 3, random), fixture.queue);
    for (const auto& [argument, size] : {std::pair{Argument::m, &Arguments::m},
                                         {Argument::n, &Arguments::n},
                                         {Argument::count, &Arguments::count}}) {
        if (!routine.takes(argument)) continue;
        Arguments empty = staged.arguments();
        empty.*size = 0;
        empty.A = empty.B = nullptr;
        empty.pivots = nullptr;
        staged.restore();
        BOOST_TEST(routine.call(empty) == MAGMA_SUCCESS);
        const bool writes_info = routine.takes(Argument::info) && empty.count > 0;
        BOOST_TEST(identical(staged.download(),
                             with_info(staged.inputs(), writes_info ? 0 : Member::unwritten)));
        empty.info = nullptr;
        BOOST_TEST(routine.call(empty) == MAGMA_SUCCESS);
    }

    // With no right-hand sides, whatever else the routine does is still done.
    const Shape no_columns = routine.shape(6, 5, 0);
    const std::vector<Member> problems = random_problems(no_columns, 3, random);
    const Staged without_B(routine, no_columns, problems, fixture.queue);
    Arguments arguments = without_B.arguments();
    arguments.B = nullptr;
    BOOST_TEST(routine.call(arguments) == MAGMA_SUCCESS);
    verify_all(routine, no_columns, problems, without_B.download());
}

}  // namespace tephra::z::testing::contract
