#include "runtime/tuning.hpp"

#include <array>
#include <climits>

#include "runtime/error.hpp"
#include "test/support/fixture.hpp"

namespace tephra::test {
namespace {

constexpr std::array<std::string_view, 3> widths{"8", "16", "32"};
constexpr tuning::Declaration width{"demo", 'd', "width", widths};

/// Each rule's limit and choice, in turn.
std::vector<int> rules(const std::vector<tuning::Row>& rows, int architecture) {
    std::vector<int> flat;
    for (const tuning::Rule rule : tuning::rules_for(width, rows, architecture))
        flat.insert(flat.end(), {rule.up_to, rule.choice});
    return flat;
}

}  // namespace

BOOST_FIXTURE_TEST_SUITE(tuning_lookup, Fixture)

BOOST_AUTO_TEST_CASE(a_device_table_comes_before_the_generic_one) {
    const std::vector<tuning::Row> rows{
        {"cpu", "demo", "width", 'd', 5, "32"},    {"generic", "demo", "width", 'd', 100, "16"},
        {"sm_90", "demo", "width", 'd', 10, "32"}, {"sm_90", "demo", "width", 's', 20, "8"},
        {"sm_90", "demo", "depth", 'd', 30, "8"},  {"sm_90", "other", "width", 'd', 40, "8"},
    };
    BOOST_TEST(rules(rows, 900) == std::vector({10, 2, 100, 1, INT_MAX, 0}));
    BOOST_TEST(rules(rows, 860) == std::vector({100, 1, INT_MAX, 0}));
    BOOST_TEST(rules(rows, 0) == std::vector({5, 2, INT_MAX, 0}));
}

BOOST_AUTO_TEST_CASE(a_value_that_the_code_cannot_run_is_refused) {
    BOOST_CHECK_THROW(rules({{"generic", "demo", "width", 'd', 100, "64"}}, 900), Error);
}

BOOST_AUTO_TEST_CASE(forcing_lasts_for_a_scope) {
    static constinit tuning::Parameter parameter(width);
    BOOST_TEST(parameter.number(0, 50) == 8);
    {
        const tuning::Force force(parameter, "32");
        BOOST_TEST(parameter.number(0, 50) == 32);
    }
    BOOST_TEST(parameter.number(0, INT_MAX) == 8);
}

BOOST_AUTO_TEST_CASE(each_allocation_of_a_first_lookup_fails, *only_on({"emulated"})) {
    static constinit tuning::Parameter parameter(width);
    int number = 0;
    BOOST_TEST(fail_each_allocation([&] {
                   return guarded({"test"}, [&] { number = parameter.number(0, 50); });
               }) > 1);
    BOOST_TEST(number == 8);
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace tephra::test
