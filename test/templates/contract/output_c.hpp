// A void routine that reads A and B and overwrites C, in the contract's terms.

//% include "contract/costs.hpp"

namespace tephra::z::testing {
namespace {

/// What the entry points of one such routine share.
struct Operation {
    std::vector<Argument> signature;  ///< for one matrix
    Member (*pose)(const Shape&, Random&);
    bool (*is_right)(const Shape&, const Member& before, const Entries& C);
    tuning::Parameter* variant = nullptr;  ///< if it has several, one of which is the vendor's
    MayGiveWay may_give_way = {};
};

/// A stride follows each leading dimension or increment, and a count follows all.
std::vector<Argument> signature_in(Form form, const std::vector<Argument>& for_one_matrix) {
    using enum Argument;
    std::vector<Argument> signature;
    for (const Argument argument : for_one_matrix) {
        signature.push_back(argument);
        if (form != Form::strided) continue;
        if (argument == lda || argument == ldb || argument == incx) signature.push_back(other);
        if (argument == ldc || argument == incy) signature.push_back(stride_C);
    }
    if (form != Form::single) signature.push_back(count);
    return signature;
}

Routine entry_point(const char* name, const Operation& operation, Form form,
                    void (*call)(const Arguments&)) {
    const auto verify = [is_right = operation.is_right](const Shape& shape, const Member& problem,
                                                        const Member& output) {
        BOOST_TEST(is_right(shape, problem, output.C));
        BOOST_TEST(same_bits(output.A.entries, problem.A.entries));
        BOOST_TEST(same_bits(output.B.entries, problem.B.entries));
    };
    Routine routine{
        .name = name,
        .signature = signature_in(form, operation.signature),
        .call = [call](const Arguments& a) { return ErrorLog::code_of([&] { call(a); }); },
        .verify = verify,
        .pose = operation.pose,
        .may_give_way = operation.may_give_way,
        .calls_vendor = operation.variant != nullptr,
        .largest_if_slow = 41,
        .form = form};
    if (routine.calls_vendor) routine.parameters = {operation.variant};
    return routine;
}

Member operands(Entries A, Entries B, Entries C) {
    return {.A = std::move(A), .B = std::move(B), .C = std::move(C)};
}

/// What each name of a routine must get right for itself.
void check_rules_of_a_call(const Routine& routine, Fixture& fixture) {
    BOOST_TEST_CONTEXT(routine.name) {
        if (backend_is("cuda")) contract::replays_from_a_graph(routine, fixture);
        contract::each_bad_argument(routine, fixture);
        contract::empty_problems(routine, fixture);
        contract::pinned_tables_and_the_default_stream(routine, fixture);
        if (backend_is("emulated")) contract::each_allocation_fails(routine, fixture);
    }
}

}  // namespace
}  // namespace tephra::z::testing
