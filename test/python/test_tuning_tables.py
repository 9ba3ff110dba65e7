import csv
import re

import pytest
from conftest import ROOT

from generator.source import SourceError
from generator.tuning import tuning_source

HEADER = "device,routine,parameter,precision,up_to,value,source\n"
ROWS = "sm_90,lu,panel,s d,any,16,measured\nsm_90,lu,panel,d z,100,8,measured\n"


def compile_table(tmp_path, text, built="sdcz"):
    table = tmp_path / "table.csv"
    table.write_bytes(text.encode())
    return tuning_source([table], built)


def test_rows_come_by_rising_size_for_built_precisions(tmp_path):
    rows = re.findall(r'\{("sm_90".*)\}', compile_table(tmp_path, HEADER + ROWS, "d"))
    assert rows == [
        '"sm_90", "lu", "panel", \'d\', 100, "8"',
        '"sm_90", "lu", "panel", \'d\', 2147483647, "16"',
    ]


def test_every_row_names_a_parameter_that_a_template_declares():
    source = "".join(path.read_text() for path in (ROOT / "templates").rglob("*.*"))
    declared = set(re.findall(r'Parameter \w+\(\s*\{"(\w+)",\s+precision,\s+"(\w+)"', source))
    tables = [path.read_text(encoding="utf-8-sig") for path in (ROOT / "tune").glob("*.csv")]
    rows = [row for table in tables for row in csv.DictReader(table.splitlines())]
    assert rows and {(row["routine"], row["parameter"]) for row in rows} <= declared


def test_a_table_from_a_spreadsheet_reads_the_same(tmp_path):
    saved = "\ufeff" + (HEADER + ",,,,,,\n" + ROWS.replace("s d", '"s, d" ')).replace("\n", "\r\n")
    european = (HEADER + ROWS).upper().replace(",", ";").replace("\n", ";\n")
    clean = compile_table(tmp_path, HEADER + ROWS)
    assert compile_table(tmp_path, saved) == clean
    assert compile_table(tmp_path, european) == clean


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "table.csv:1: error: the first line must be"),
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
