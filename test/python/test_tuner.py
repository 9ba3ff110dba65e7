"""tephra-tune on the CPU. Where it must find a gain, it starts from a table that is very slow."""

import csv
import os
import re
import signal
import subprocess

import pytest
from conftest import run

HEADER = "device,routine,parameter,precision,up_to,value\n"
SLOW = HEADER + "cpu,gemm_batched,variant,d,any,smallsq\n"  # plain loops, in place of BLAS
GEMM = ["--routine=gemm_batched", "--precision=d", "--batch=2"]
ONE_THREAD = {"TEPHRA_DEVICE": "cpu", "OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"}

pytestmark = pytest.mark.usefixtures("needs_double")


@pytest.fixture
def tuner(build):
    return build / "tune/tuner/tephra-tune"


@pytest.fixture
def tune(tuner, tmp_path):
    def tune(*arguments, **options):
        return run(tuner, *arguments, cwd=tmp_path, **ONE_THREAD, **options)

    return tune


def rows_of(path, *columns):
    version, *lines = path.read_text().splitlines()
    assert version == "format,1"
    return [tuple(row[column] for column in columns) for row in csv.DictReader(lines)]


def test_it_replaces_a_slow_row_for_the_sizes_asked_and_keeps_all_else(tune, tmp_path):
    table = tmp_path / "my.csv"
    original = "Our notes\n" + SLOW + "sm_80,future,knob,s z,9,on\n"
    table.write_text(original)
    table.chmod(0o640)
    output = tune(*GEMM, "--size=225-256", "--output=my.csv").stdout

    before, after, gain = re.search(r"225-256 +(\S+) +(\S+) +(\S+) +variant=", output).groups()
    assert float(gain) == pytest.approx(float(before) / float(after), rel=0.01)
    assert "1 of 1 spans are faster" in output
    low, found, high, other = rows_of(table, "routine", "precision", "from", "up_to", "value")
    assert low == ("gemm_batched", "d", "", "224", "smallsq")
    assert found[3:] == ("256", "vendor")
    assert high[3:] == ("any", "smallsq")
    assert other == ("future", "s z", "", "9", "on")
    assert rows_of(table, "source")[1][0].startswith("tephra-tune on ")
    assert table.stat().st_mode & 0o777 == 0o640
    assert (tmp_path / "my.csv.bak").read_text() == original

    # Its own file needs no copy.
    tune(*GEMM, "--size=200", TEPHRA_TUNING_FILE="my.csv")
    assert rows_of(table, "up_to")[:4] == [("199",), ("200",), ("224",), ("256",)]
    assert sorted(path.name for path in tmp_path.iterdir()) == ["my.csv", "my.csv.bak"]


def test_what_it_writes_reads_back_where_a_source_is_a_number(tune, tmp_path):
    kept = "sm_80,potrf,nb,d,64,128,2024\n"
    (tmp_path / "my.csv").write_text((HEADER[:-1] + ",source\n" + kept).replace(",", ";"))
    assert tune("--routine=gemex_rankk", "--output=my.csv").stderr == ""
    assert ("64", "128", "2024") in rows_of(tmp_path / "my.csv", "up_to", "value", "source")


def test_a_row_covers_only_the_sizes_that_its_problems_look_up(tune, tmp_path):
    (tmp_path / "my.csv").write_text(SLOW)
    tune(*GEMM, "--size=113-128", "--depth=500", "--output=my.csv")
    rows = rows_of(tmp_path / "my.csv", "up_to", "value")
    assert rows == [("499", "smallsq"), ("500", "vendor"), ("any", "smallsq")]


def test_an_interrupted_run_keeps_what_it_found(tuner, tmp_path):
    table = tmp_path / "my.csv"
    table.write_text(SLOW)
    command = [tuner, *GEMM, "--size=225-2000", "--output", table]
    environment = os.environ | ONE_THREAD
    with subprocess.Popen(command, env=environment, stdout=subprocess.PIPE, text=True) as process:
        assert any("variant=" in line for line in process.stdout)
        process.terminate()
        rest = process.stdout.read()
    assert process.returncode == 128 + signal.SIGTERM
    assert re.search(r"interrupted: sizes from \d+ up are left", rest)
    assert rows_of(table, "up_to")[:2] == [("224",), ("256",)]
    assert not list(tmp_path.glob("*.tmp"))


def test_it_stops_when_the_time_is_up(tune, tmp_path):
    assert "the time is up" in tune("--budget=0.2s").stdout
    assert {device for (device,) in rows_of(tmp_path / "tephra-tuning.csv", "device")} <= {"cpu"}


def test_it_measures_the_rates(tune, tmp_path):
    tune("--routine=gemex_rankk")
    rows = rows_of(tmp_path / "tephra-tuning.csv", "precision", "up_to", "value")
    assert [up_to for _, up_to, _ in rows] == ["32", "64", "128", "256", "any"]
    assert all(precision == "none" and int(rate) > 0 for precision, _, rate in rows)


def test_every_routine_that_it_offers_runs(tune):
    listed = [line.split() for line in tune("--list").stdout.splitlines()[1:]]
    routines = {line[2] for line in listed} - {"-", "gemex_rankk"}
    assert ["potrf", "stride", "potrf_native"] in [line[:3] for line in listed]
    output = tune("--routine", ",".join(routines), "--size=9-10", "--batch=3", "--depth=4").stdout
    assert set(re.findall(r"^\d+/\d+ +\d+  [sdcz] (\w+)", output, re.M)) == routines
    assert "WRONG" not in output and "fails" not in output


def test_a_file_that_it_cannot_read_is_left_alone(tune, tmp_path):
    (tmp_path / "thesis.csv").write_text("chapter,words\n1,9000\n")
    result = tune(*GEMM, "--output=thesis.csv", check=False)
    assert result.returncode == 2 and "thesis.csv:1: the file lacks" in result.stderr
    assert (tmp_path / "thesis.csv").read_text() == "chapter,words\n1,9000\n"


@pytest.mark.parametrize(
    ("argument", "words"),
    [
        ("--routine=getrx", "choose from gbtrf_batched"),
        ("--budget=soon", "such as 90s"),
        ("--budget=0", "such as 90s"),
        ("--size=8x4", "whole numbers"),
        ("--size=50000", "in a batch"),
        ("--output=absent/my.csv", "cannot write"),
        ("--output=.", "not a plain file"),
    ],
)
def test_it_explains_a_bad_option(tune, argument, words):
    result = tune(argument, check=False)
    assert result.returncode == 2 and words in result.stderr
