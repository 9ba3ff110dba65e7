import re

import pytest

from generator.catalogue import catalogue_source
from generator.source import SourceError
from generator.tuning import tuning_source

HEADER = "device,routine,parameter,precision,up_to,value,source\n"
ROWS = "sm_90,lu,panel,s d,any,16,measured\nsm_90,lu,panel,d z,100,8,measured\n"


def compile_table(tmp_path, text, built="sdcz"):
    table = tmp_path / "table.csv"
    table.write_bytes(text.encode())
    return tuning_source([table], built)


def test_rows_come_by_rising_size_for_built_precisions(tmp_path):
    rows = re.findall(
        r'\{("sm_90".*), 0, "tune/table.csv", \d\}', compile_table(tmp_path, HEADER + ROWS, "d")
    )
    assert rows == [
        '"sm_90", "lu", "panel", \'d\', 100, "8"',
        '"sm_90", "lu", "panel", \'d\', 2147483647, "16"',
    ]


def test_a_table_may_have_a_format_line_first_sizes_and_rows_with_no_precision(tmp_path):
    text = "format,1\nfrom," + HEADER + "5,sm_90,lu,rate,none,9,8,x\n"
    assert """{"sm_90", "lu", "rate", '-', 9, "8", 5, "tune/table.csv", 3}""" in compile_table(
        tmp_path, text, "d"
    )


def test_the_catalogue_has_the_parameters_that_stand_in_namespaces(tmp_path):
    (tmp_path / "empty.hpp").write_text("namespace tephra { int f(); }\n")
    (tmp_path / "lu.hpp").write_text("""
        #include <array>
        namespace tephra::d {
        namespace lu {
        // tuning::Parameter in_a_comment({});
        inline constinit tuning::Parameter way({"lu", precision, "way", ways});
        inline int f(const tuning::Parameter& p) { static tuning::Parameter local({}); return 0; }
        }
        using namespace std;
        inline constinit tephra::tuning::Parameter
            other{declared("x")};
        }""")
    source = catalogue_source([tmp_path / "empty.hpp", tmp_path / "lu.hpp"])
    assert re.findall(r"&(.*),", source) == ["::tephra::d::lu::way", "::tephra::d::other"]
    assert re.findall(r'"generated/(.*)"', source) == ["lu.hpp"]


def test_a_table_from_a_spreadsheet_reads_the_same(tmp_path):
    saved = "\ufeff" + (HEADER + ROWS.replace("s d", '"s, d" ') + ",,,,,,\n").replace("\n", "\r\n")
    clean = compile_table(tmp_path, HEADER + ROWS)
    assert compile_table(tmp_path, saved) == clean
    assert compile_table(tmp_path, (HEADER + ROWS).upper()) == clean


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "table.csv:1: error: the first line must be"),
        (HEADER.replace(",", ";"), "table.csv:1: error: the first line must be"),
        ("format,2\n" + HEADER, "table.csv:1: error: the format must be 1"),
        ("from," + HEADER + "10,cpu,lu,panel,d,9,8,x\n", "table.csv:2: error: from is larger"),
        (HEADER + "h100,lu,panel,d,9,8,x\n", "table.csv:2: error: device must be"),
        (HEADER + "cpu,lu,panel,d,-9,8,x\n", "table.csv:2: error: up_to must be"),
        (HEADER + "cpu,lu,panel,q,9,8,x\n", "table.csv:2: error: unknown precision 'q'"),
        (HEADER + "cpu,lu,panel,d,9,8\n", "table.csv:2: error: 6 cells"),
        (HEADER + ROWS + "sm_90,lu,panel,z,100,4,x\n", "table.csv:4: error: this row repeats"),
    ],
)
def test_a_fault_gives_file_line_and_cause(tmp_path, text, message):
    with pytest.raises(SourceError, match=message):
        compile_table(tmp_path, text)
