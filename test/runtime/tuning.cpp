#include "runtime/tuning.hpp"

#include <algorithm>
#include <array>
#include <map>
#include <random>
#include <sstream>

#include "runtime/core/error.hpp"
#include "runtime/tuning/settings.hpp"
#include "test/support/fixture.hpp"

namespace tephra::test {
namespace {

using tuning::any_size;
using Rows = std::vector<tuning::Row>;

constexpr std::array<std::string_view, 3> widths{"8", "16", "32"};
constexpr tuning::Declaration width{"demo", 'd', "width", widths};

/// Each rule's limit and number, in turn.
std::vector<int> rules(int architecture, const Rows& builtin, const Rows& users = {}) {
    std::ostringstream text;
    text << "device,routine,parameter,precision,from,up_to,value\n";
    for (const tuning::Row& row : users)
        text << row.device << ",demo,width,d," << row.from << ',' << row.up_to << ',' << row.value
             << '\n';
    const auto file = tuning::File::parse(text.str(), "demo.csv");
    std::vector<int> flat;
    for (const auto& rule : rules_for(width, tuning::tables_for(architecture), builtin, &file))
        flat.insert(flat.end(), {rule.up_to, rule.number});
    return flat;
}

tuning::Row row(std::string_view device, int from, int up_to, std::string_view value) {
    return {device, "demo", "width", 'd', up_to, value, from, "demo.csv", up_to};
}

}  // namespace

BOOST_FIXTURE_TEST_SUITE(tuning_lookup, Fixture)

BOOST_AUTO_TEST_CASE(a_device_table_comes_before_the_generic_one) {
    const Rows rows{
        {"cpu", "demo", "width", 'd', 5, "32"},    {"generic", "demo", "width", 'd', 100, "16"},
        {"sm_90", "demo", "width", 'd', 10, "32"}, {"sm_90", "demo", "width", 's', 20, "8"},
        {"sm_90", "demo", "depth", 'd', 30, "8"},  {"sm_90", "other", "width", 'd', 40, "8"},
    };
    BOOST_TEST(rules(900, rows) == std::vector({10, 32, 100, 16, any_size, 8}));
    BOOST_TEST(rules(860, rows) == std::vector({100, 16, any_size, 8}));
    BOOST_TEST(rules(0, rows) == std::vector({5, 32, any_size, 8}));
}

BOOST_AUTO_TEST_CASE(the_users_rows_come_first_and_only_for_their_sizes) {
    const Rows builtin{row("sm_90", 0, 10, "32"), row("generic", 0, 100, "16")};
    BOOST_TEST(rules(900, builtin, {row("generic", 0, 20, "8")}) ==
               std::vector({20, 8, 100, 16, any_size, 8}));
    BOOST_TEST(rules(900, builtin, {row("sm_90", 7, 50, "8"), row("generic", 40, 60, "32")}) ==
               std::vector({6, 32, 50, 8, 60, 32, 100, 16, any_size, 8}));
    BOOST_TEST(rules(900, builtin, {row("sm_80", 0, any_size, "8"), row("cpu", 0, 5, "8")}) ==
               rules(900, builtin));
}

BOOST_AUTO_TEST_CASE(of_the_rows_that_cover_a_size_the_one_that_ends_first_holds) {
    const Rows rows{row("cpu", 5, 9, "32"), row("cpu", 0, any_size, "16"), row("cpu", 7, 7, "8")};
    BOOST_TEST(rules(0, rows) == std::vector({4, 16, 6, 32, 7, 8, 9, 32, any_size, 16}));
}

BOOST_AUTO_TEST_CASE(any_rows_give_the_stretches_that_setting_them_in_turn_does) {
    std::mt19937 random(1);
    for (int trial = 0; trial < 300; ++trial) {
        tuning::BySize<int> expected(8);
        std::array<Rows, 2> builtin_and_users;
        for (Rows& rows : builtin_and_users) {
            for (int up_to = 20; up_to >= 0; --up_to) {
                if (random() % 4 != 0) continue;
                const int from = static_cast<int>(random() % (up_to + 1));
                const int choice = static_cast<int>(random() % widths.size());
                rows.push_back(row("cpu", from, up_to, widths[choice]));
                expected.set(from, up_to, 8 << choice);
            }
            std::ranges::shuffle(rows, random);
        }
        std::vector<int> flat;
        for (const auto& [up_to, number] : expected.stretches())
            flat.insert(flat.end(), {up_to, number});
        BOOST_TEST(rules(0, builtin_and_users[0], builtin_and_users[1]) == flat);
    }
}

BOOST_AUTO_TEST_CASE(a_value_that_the_code_cannot_run_is_refused) {
    BOOST_CHECK_THROW(rules(900, {row("generic", 0, 100, "64")}), Error);
    constexpr tuning::Declaration free{"demo", 'd', "width", widths, true};
    BOOST_TEST(required_rule(free, "64").number == 64);
    for (const char* value : {"0", "-64", "64x", "", "99999999999"})
        BOOST_TEST(!rule_for(free, value).has_value(), value);
}

#if TEPHRA_ALL_FAMILIES
BOOST_AUTO_TEST_CASE(every_builtin_row_is_a_choice_of_a_declared_parameter) {
    const auto lacks_lower_precision = [](const tuning::Row& row) {
        const char lower = row.precision == 'd' ? 's' : 'c';
        return row.routine == "posv_mixed" &&
               std::ranges::count(tuning::builtin_rows(), lower, &tuning::Row::precision) == 0;
    };
    tuning::Sieve sieve(tuning::all_parameters());
    std::size_t taken = 0;
    for (const tuning::Row& row : tuning::builtin_rows()) {
        if (lacks_lower_precision(row)) continue;
        sieve.take(row);
        ++taken;
    }
    for (const std::string& warning : sieve.warnings()) BOOST_ERROR(warning);
    BOOST_TEST(sieve.usable_rows() == taken);
}
#endif

BOOST_AUTO_TEST_CASE(every_parameter_has_a_name_of_its_own_and_follows_its_rules) {
    std::map<std::tuple<std::string_view, std::string_view, char>, int> uses;
    for (const tuning::Parameter* parameter : tuning::all_parameters()) {
        const tuning::Declaration& declared = parameter->declaration();
        BOOST_TEST((++uses[{declared.routine, declared.name, declared.precision}]) == 1);
        for (const int device : {0, tuning::no_device}) {
            int below = -1;
            for (const tuning::Rule& rule : parameter->rules(device)) {
                BOOST_TEST(parameter->rule(device, below + 1).line == rule.line);
                BOOST_TEST(parameter->rule(device, rule.up_to).line == rule.line);
                below = rule.up_to;
            }
            BOOST_TEST(below == any_size);
        }
    }
    BOOST_TEST(uses.size() > (TEPHRA_ALL_FAMILIES ? 50U : 0U));
}

BOOST_AUTO_TEST_CASE(forcing_lasts_for_a_scope) {
    static constinit tuning::Parameter parameter(width);
    BOOST_TEST(parameter.number(0, 50) == 8);
    {
        const tuning::Force force(parameter, "32");
        BOOST_TEST(parameter.number(0, 50) == 32);
    }
    BOOST_TEST(parameter.number(0, any_size) == 8);
}

BOOST_AUTO_TEST_CASE(the_log_names_each_row_once_in_each_call) {
    static constinit tuning::Parameter parameter(width);
    static const Rows rows{row("cpu", 0, 10, "32")};
    parameter.set_rules(0, rules_for(width, tuning::tables_for(0), rows));
    const auto call = [] {
        guarded({"outer"}, [] {
            for (const int size : {4, 40, 5}) static_cast<void>(parameter.choice(0, size));
            guarded({"inner"}, [] { parameter.took("16"); });
            static_cast<void>(parameter.choice(0, 50));
            parameter.took("8");
        });
    };
    for (int time = 0; time < 2; ++time) {
        BOOST_TEST(logged(call) ==
                   "tephra: outer: demo width is 32 for size 4, from demo.csv:10\n"
                   "tephra: outer: demo width is 8 for size 40, with no row\n"
                   "tephra: outer: demo width 32 gives way to 16\n");
    }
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
