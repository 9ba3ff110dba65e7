#include <random>

#include "runtime/core/environment.hpp"
#include "runtime/tuning/cells.hpp"
#include "runtime/tuning/settings.hpp"
#include "test/support/fixture.hpp"

namespace tephra::test {
namespace {

using namespace std::string_literals;
using tuning::File;

const std::string header = "device,routine,parameter,precision,up_to,value\n";

const std::string clean =
    "format,1\n"
    "device,routine,parameter,precision,from,up_to,value,source\n"
    "sm_90,getrf_batched,variant,s d,33,1024,left_looking,measured\n"
    "generic,potrf,nb,z,,any,2048,\n"
    "cpu,divideconquer,smlsize,none,,any,25,a guess\n";

const std::string meaning =
    "sm_90 getrf_batched variant s 33 1024 left_looking\n"
    "sm_90 getrf_batched variant d 33 1024 left_looking\n"
    "generic potrf nb z 0 2147483647 2048\n"
    "cpu divideconquer smlsize - 0 2147483647 25\n";

/// Its rows, or the message of its fault.
std::string read(const std::string& bytes) {
    try {
        const File file = File::parse(bytes, "f.csv");
        std::ostringstream text;
        for (const tuning::Row& row : file.rows()) {
            text << row.device << ' ' << row.routine << ' ' << row.parameter << ' ' << row.precision
                 << ' ' << row.from << ' ' << row.up_to << ' ' << row.value << '\n';
        }
        return text.str();
    } catch (const tuning::FileError& error) {
        return error.what();
    }
}

std::string replaced(std::string text, std::string_view old, std::string_view with) {
    for (auto at = text.find(old); at != std::string::npos; at = text.find(old, at + with.size()))
        text.replace(at, old.size(), with);
    return text;
}

std::string as_utf16(const std::string& text, bool big_endian) {
    std::string bytes = big_endian ? "\xFE\xFF" : "\xFF\xFE";
    for (const char letter : text)
        bytes.append(big_endian ? std::string{0, letter} : std::string{letter, 0});
    return bytes;
}

std::vector<std::string> spellings() {
    const std::string typed =
        "Value;Up to;Notes;PRECISION;Parameter;Routine;Device;From\n"
        "Left-looking;1.024;x;\"D, S\";Variant;GETRF batched;SM90;33,0\n"
        "2 048;ANY;;Z;NB;potrf;Generic\n"
        "25.00;any;;None;smlsize;divideconquer;CPU;any\n";
    const std::string quoted = replaced(replaced(clean, ",", R"(",")"), "\n", "\"\n\"");
    return {
        clean,
        "\xEF\xBB\xBF" + replaced(clean, "\n", "\r\n"),
        replaced(clean, "\n", "\r"),
        replaced(replaced(clean, ",", ";"), "s d", "s,d").insert(0, "sep=;\n"),
        as_utf16(replaced(clean, ",", "\t"), false),
        as_utf16(clean, true),
        replaced(clean, ",", " ,\xC2\xA0"),
        replaced(clean, "\n", ",,\n\n,,,\n"),
        "\"" + quoted.substr(0, quoted.size() - 1),
        "Tuning of \"our\" cluster, March\n\n" + replaced(clean, "generic", "Cholesky,,\ngeneric"),
        replaced(clean, "cpu,", "# cpu,potrf,nb,z,,any,32,off\ncpu,"),
        replaced(clean, "measured", "\"so, \"\"fast\"\"\nand \xE9 \""),
        clean + "\xEF\xBB\xBF" + clean,
        clean.substr(0, clean.size() - 1),
        typed,
    };
}

/// With a few pieces cut out, repeated, or put in.
std::string mutated(std::string text, std::mt19937& random) {
    static const std::vector<std::string> pieces{
        ",",          ";",          "\t",       "\"",           "\"\"",       "\n",  "\r", " ",
        "#",          "\0"s,        "\xFF\xFE", "\xEF\xBB\xBF", "-",          ".",   "0",  "1",
        "2147483647", "2147483648", "any",      "none",         "format,2\n", "sm_", "d",  header};
    const auto below = [&](std::size_t end) { return random() % end; };
    for (std::size_t edits = 1 + below(4); edits > 0; --edits) {
        const std::size_t at = below(text.size() + 1);
        switch (below(4)) {
            case 0: text.erase(at, 1 + below(12)); break;
            case 1: text.insert(below(text.size() + 1), text.substr(at, below(80))); break;
            case 2: text.insert(at, 1, static_cast<char>(random())); break;
            default: text.insert(at, pieces[below(pieces.size())]);
        }
    }
    return text;
}

/// Whether each parameter that the rows name ends up with rising rules, and with its own choices.
bool gives_sound_rules(const File& file) {
    const std::vector<tuning::Row> rows = file.rows();
    for (const tuning::Parameter* parameter : tuning::all_parameters()) {
        const tuning::Declaration& declared = parameter->declaration();
        if (std::ranges::none_of(rows, [&](const auto& row) { return declared.is_set_by(row); }))
            continue;
        int below = -1;
        for (const auto& rule : rules_for(declared, tuning::tables_for(900), {}, &file)) {
            if (rule.up_to <= below || !rule_for(declared, parameter->value_of(rule))) return false;
            below = rule.up_to;
        }
        if (below != tuning::any_size) return false;
    }
    return true;
}

}  // namespace

BOOST_FIXTURE_TEST_SUITE(tuning_file, Fixture)

BOOST_AUTO_TEST_CASE(it_reads_the_same_however_it_was_saved_or_typed) {
    for (const std::string& bytes : spellings()) BOOST_TEST(read(bytes) == meaning);
}

BOOST_AUTO_TEST_CASE(a_table_from_before_there_was_a_format_line_is_of_format_1) {
    BOOST_TEST(read("device,routine,parameter,precision,up_to,value,source\n"
                    "sm_80,potrf,nb,d,1024,256,measured on A100\n") ==
               "sm_80 potrf nb d 0 1024 256\n");
}

BOOST_AUTO_TEST_CASE(a_file_with_no_rows_is_no_fault) {
    for (const std::string& bytes : {""s, "\r\n \n"s, "# none yet\n"s, "format,1\n" + header})
        BOOST_TEST(read(bytes).empty());
}

BOOST_AUTO_TEST_CASE(a_fault_gives_file_line_and_cause) {
    const std::string noted = replaced(header, "\n", ",source\n");
    const std::string row = "cpu,lu,panel,d,9,8\n";
    const std::vector<std::pair<std::string, std::string>> faults{
        {"Dear reader,\nhello\n", "f.csv:1: the file lacks a row that names the columns"},
        {"PK\3\4\0\0"s, "f.csv:1: this is not text"},
        {"\xFF\xFE"
         "a",
         "f.csv:1: this is not text"},
        {"\nformat;2\n" + header, "f.csv:2: the format is 2"},
        {"title\ndevice,routine,parameter,precision,value\n", "f.csv:2: no column is named up_to"},
        {replaced(header, "up_to", "Upto"),
         "f.csv:1: no column is named up_to, though one is 'Upto'"},
        {replaced(header, "value", "vlaue"),
         "f.csv:1: no column is named value, though one is 'vlaue'"},
        {"value," + header, "f.csv:1: two columns are named value"},
        {row + header, "f.csv:1: this row must come after"},
        {header + "cpu;lu;panel;d;9;8\n", "f.csv:2: its cells are not set apart"},
        {header + "cpu lu panel d any 8\n", "f.csv:2: its cells are not set apart"},
        {header + "\nh100,lu,panel,d,9,8\n", "f.csv:3: device must be"},
        {header + "cpu,lu,panel,q,9,8\n", "f.csv:2: precision must be"},
        {header + "cpu,lu,panel,s,d,9,8\n", "f.csv:2: up_to must be"},
        {header + "cpu,lu,panel,d,-9,8\n", "f.csv:2: up_to must be"},
        {header + "cpu,lu,panel,d,9\n", "f.csv:2: this row has no value"},
        {header + "cpu,lu,panel,d,1,024,8\n", "f.csv:2: this row has more cells"},
        {header + "cpu,lu,panel,d,9,\"8\n" + row, "f.csv:2: a quote is not closed"},
        {header + "cpu,lu,panel,d,9,\"8\n\"\ncpu,lu,panel,s d,9,4",
         "f.csv:4: this row contradicts line 2"},
        {noted + "cpu,lu,panel,d,8,192,64,mine\n", "f.csv:2: a comma in a number"},
        {noted + "cpu,lu,panel,d,8,4,\"mine\n" + row + "\"", "f.csv:2: a quote is not closed"},
        {"from," + header + "10," + row, "f.csv:2: from is larger than up_to"},
    };
    for (const auto& [bytes, message] : faults)
        BOOST_TEST(read(bytes).substr(0, message.size()) == message);
}

BOOST_AUTO_TEST_CASE(a_misspelt_from_is_refused_by_name) {
    for (const std::string name :
         {"form", "Frm", "fromm", "fron", "fomr", "from:", "From size", "size_form", "from (n)"}) {
        for (const char* size : {"4096", "\"4,096\"", "4.000"}) {
            const std::string message = "f.csv:3: the column '" + name + "' holds a size";
            std::ostringstream text;
            text << name << ',' << header << ",cpu,lu,nb,d,9,8\n" << size << ",cpu,lu,nb,d,any,64";
            BOOST_TEST(read(text.str()).substr(0, message.size()) == message);
        }
    }
}

BOOST_AUTO_TEST_CASE(other_columns_are_passed_over) {
    const std::vector<std::pair<std::string, std::string>> columns{
        {"runs", "4096"}, {"min", "3"},   {"gain from tuning", "2"},
        {"format", "1"},  {"sorce", "7"}, {"form", "dense"},
        {"form", ""},     {"form", "0"},  {"from,form", ",4096"}};
    for (const auto& [name, cell] : columns) {
        std::ostringstream text;
        text << name << ',' << header << cell << ",cpu,lu,nb,d,9,8";
        BOOST_TEST(read(text.str()) == "cpu lu nb d 0 9 8\n", name);
    }
}

BOOST_AUTO_TEST_CASE(a_source_in_quotes_may_be_a_number) {
    BOOST_TEST(read(replaced(header, "\n", ",source\n") + "cpu,lu,nb,d,64,128,\"2024\"") ==
               "cpu lu nb d 0 64 128\n");
}

BOOST_AUTO_TEST_CASE(a_number_is_never_guessed) {
    using tuning::cells::whole_number;
    for (const char* cell : {"16384", "16384.0", "16384,000", "16,384", "16.384", "16'384",
                             "16\u00A0384", "16,384.00"})
        BOOST_TEST(whole_number(cell).value_or(0) == 16'384, cell);
    BOOST_TEST(whole_number("1,000,000").value_or(0) == 1'000'000);
    for (const char* cell :
         {"", ".", "1.000", "16,000", "1.5", "0.128", "1,23", "1,234.567", "2147483648"})
        BOOST_TEST(!whole_number(cell).has_value(), cell);
}

BOOST_AUTO_TEST_CASE(rows_that_no_longer_apply_are_skipped_with_a_warning) {
    static constexpr std::array<std::string_view, 2> ways{"fast", "safe"};
    static constinit tuning::Parameter way({"lu", 'd', "way", ways});
    const File file = File::parse(header +
                                      "cpu,lu,way,s d,1,safe\ncpu,lu,way,s d,2,old\n"
                                      "cpu,lu,gone,d,3,fast\ncpu,lu,gone,z,4,fast\n",
                                  "f.csv");
    tuning::Sieve sieve(std::array{&way});
    for (const tuning::Row& row : file.rows()) sieve.take(row);
    BOOST_TEST(sieve.usable_rows() == 1U);
    const auto rules = rules_for(way.declaration(), tuning::tables_for(0), {}, &file);
    BOOST_TEST_REQUIRE(rules.size() == 2U);
    BOOST_TEST(rules[0].line == 2);
    const std::vector<std::string> warnings{
        "f.csv:3: 'lu way' takes fast, safe, not 'old'; the row is skipped",
        "f.csv:4: there is no parameter 'lu gone' in precision d; the row is skipped"};
    BOOST_TEST(sieve.warnings() == warnings, boost::test_tools::per_element());
}

/// A build of s, d and z has the mixed solver for d, and not the one for z.
BOOST_AUTO_TEST_CASE(rows_for_a_routine_that_one_precision_lacks_are_left_out_in_silence) {
    static constexpr std::array<std::string_view, 1> ways{"fast"};
    static constinit tuning::Parameter mixed({"mixed", 'd', "way", ways});
    static constinit tuning::Parameter plain({"plain", 'z', "way", ways});
    const File file = File::parse(header + "cpu,mixed,way,d z,1,fast\n", "f.csv");
    const std::vector<tuning::Row> rows = file.rows();
    tuning::Sieve sieve(std::array{&mixed, &plain}, rows);
    for (const tuning::Row& row : rows) sieve.take(row);
    BOOST_TEST(sieve.usable_rows() == 1U);
    BOOST_TEST(sieve.warnings().empty());
}

/// TEPHRA_FUZZ_FILES asks for a longer run, with a seed of its own.
BOOST_AUTO_TEST_CASE(any_bytes_give_sound_rules_or_one_line, *only_on({"emulated"})) {
    const int count = environment::count("TEPHRA_FUZZ_FILES").value_or(5000);
    std::mt19937 random(count);
    const std::vector<std::string> seeds = spellings();
    int accepted = 0;
    for (int i = 0; i < count; ++i) {
        const std::string bytes = mutated(seeds[random() % seeds.size()], random);
        try {
            const File file = File::parse(bytes, "f.csv");
            if (!gives_sound_rules(file)) BOOST_FAIL(bytes);
            ++accepted;
        } catch (const tuning::FileError& error) {
            const std::string_view message = error.what();
            if (!message.starts_with("f.csv:") || contains(message, "\n")) BOOST_FAIL(message);
        }
    }
    BOOST_TEST(accepted > count / 10);
    BOOST_TEST(accepted < count - (count / 10));
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace tephra::test
