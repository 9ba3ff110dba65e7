// Pivots that no factorisation gives, in the input of a routine that takes factors.

namespace tephra::z::testing::contract {
namespace {

/// Whether its pivots are an input that only the device reads.
bool is_given_pivots(const Routine& routine) {
    if (routine.form == Form::single || !routine.takes(Argument::pivots)) return false;
    Random random(6);
    Member input = random_problems(routine, routine.shape(6, 5), 1, random)[0];
    routine.prepare(input);
    return input.pivots(0, 0) != Member::unwritten;
}

const std::array<void (*)(std::vector<int>&), 5> pivot_mistakes{
    [](std::vector<int>& pivots) { std::ranges::for_each(pivots, [](int& pivot) { --pivot; }); },
    [](std::vector<int>& pivots) { pivots.front() = 0; },
    [](std::vector<int>& pivots) { ++pivots.back(); },
    [](std::vector<int>& pivots) { pivots[pivots.size() / 2] = INT_MAX; },
    [](std::vector<int>& pivots) { pivots[pivots.size() / 3] = INT_MIN; }};

}  // namespace

/// The staged batch's guards show an access outside the operands.
void check_bad_pivots(const Routine& routine, const Shape& shape, Fixture& fixture) {
    Random random(19);
    const auto position = static_cast<int>(std::ranges::find(routine.signature, Argument::pivots) -
                                           routine.signature.begin() + 1);
    const Member problem = random_problems(routine, shape, 1, random)[0];
    const Member undisturbed = run(routine, shape, {problem}, fixture.queue)[0];
    Member input = problem;
    routine.prepare(input);
    Routine as_given = routine;
    as_given.prepare = [](Member&) {};

    std::vector<Member> inputs(2 * pivot_mistakes.size() + 1, input);
    for (std::size_t k = 0; k < pivot_mistakes.size(); ++k)
        pivot_mistakes[k](inputs[2 * k + 1].pivots.entries);
    const Staged staged(as_given, shape, inputs, fixture.queue);
    BOOST_TEST(routine.call(staged.arguments()) == MAGMA_SUCCESS);
    magma_queue_sync(fixture.queue);
    fixture.errors.expect(-position, std::string(routine.name) + ": invalid argument " +
                                         std::to_string(position) + ": member ");

    const std::vector<Member> outputs = staged.download();
    for (std::size_t b = 0; b < outputs.size(); b += 2)
        BOOST_TEST(identical(outputs[b], undisturbed), shape << ", member " << b);
    for (std::size_t b = 1; b < outputs.size(); b += 2) {
        const auto check_nan = [&](const auto& X) {
            const auto is_nan = [](auto entry) { return std::isnan(real(entry)); };
            BOOST_TEST(std::ranges::all_of(X.entries, is_nan), shape << ", member " << b);
        };
        check_nan(outputs[b].B);
        check_nan(outputs[b].sign);
        check_nan(outputs[b].logarithm);
        BOOST_TEST(outputs[b].info == (routine.takes(Argument::info) ? -position : input.info));
    }
}

}  // namespace tephra::z::testing::contract
