"""TEPHRA_TUNING_FILE and TEPHRA_LOG, as a user's program meets them."""

import re

import pytest
from conftest import HERE, ROOT, needs, run

HEADER = "device,routine,parameter,precision,up_to,value\n"
ROW = "cpu,gehrd,nb,d,any,7\n"
BUILT_IN = "256 32\n"


@pytest.fixture(scope="module")
def program(needs_double, flags, tmp_path_factory):
    path = tmp_path_factory.mktemp("user") / "program"
    run("cc", "-std=c99", HERE / "tuned_program.c", *flags, "-o", path)
    return path


@pytest.fixture
def run_with(program, tmp_path):
    def run_with(text, **environment):
        (tmp_path / "my.csv").write_text(text)
        settings = {"TEPHRA_DEVICE": "cpu", "TEPHRA_TUNING_FILE": "my.csv"} | environment
        return run(program, cwd=tmp_path, **settings)

    return run_with


def test_the_file_overrides_rows_for_its_own_device(run_with):
    result = run_with(HEADER + "cpu,potrf,nb,d,100,64\ncpu,gehrd,nb,d,any,7\nsm_90,potrf,nb,d,9,32")
    assert (result.stdout, result.stderr) == ("64 7\n", "")


def test_the_log_names_the_way_and_its_row(run_with):
    assert run_with(HEADER + ROW, TEPHRA_LOG="0").stderr == ""
    assert "must be 0 or 1" in run_with(HEADER, TEPHRA_LOG="loud").stderr

    call = "tephra: magma_dgetrf_batched: host_batches getrf is"
    log = run_with(HEADER + "\ncpu,host_batches,getrf,d,4,strips\n", TEPHRA_LOG=1).stderr
    assert f"{call} strips for size 2, from my.csv:3\n" in log

    log = run_with(HEADER, TEPHRA_LOG=1).stderr
    line = int(re.search(rf"{call} lanes for size 2, from tune/cpu.csv:(\d+)", log)[1])
    row = (ROOT / "tune/cpu.csv").read_text().splitlines()[line - 1]
    assert re.match(r"cpu,host_batches,getrf,[^,]*d[^,]*,.*,lanes,", row)


def test_rows_that_cannot_be_followed_are_skipped_with_a_warning(run_with):
    rows = "cpu,potrf,nb,d,any,100\ncpu,potrf,gone,d,any,1\ncpu,gehrd,nb,d,any,7\n"
    result = run_with(HEADER + rows)
    assert result.stdout == "256 7\n"
    first, second = result.stderr.splitlines()
    assert re.match(r"tephra: my.csv:2: 'potrf nb' takes 256, 32, .* not '100'", first)
    assert second.startswith("tephra: my.csv:3: there is no parameter 'potrf gone'")

    many = run_with(HEADER + "".join(f"cpu,lu,old,d,{n},1\n" for n in range(500))).stderr
    assert len(many.splitlines()) == 21 and many.endswith("480 more rows are skipped\n")


def test_a_malformed_file_gives_one_message_and_changes_nothing(run_with):
    result = run_with(HEADER + "cpu,gehrd,nb,d,any,7\ncpu,potrf,nb,d,many,64\n")
    assert result.stdout == BUILT_IN
    (line,) = result.stderr.splitlines()
    assert re.match(r"tephra: my.csv:3: up_to must be .*'many'; the built-in", line)


def test_a_misspelt_from_does_not_spread_a_row_over_every_size(run_with):
    text = "runs,form," + HEADER + "5,4096,cpu,potrf,nb,d,any,1024\n"
    result = run_with(text)
    (line,) = result.stderr.splitlines()
    assert result.stdout == BUILT_IN and line.startswith("tephra: my.csv:2: the column 'form' ")
    result = run_with(text.replace("form", "from").replace("4096", "100"))
    assert (result.stdout, result.stderr) == ("1024 32\n", "")


@pytest.mark.parametrize(
    "text", ["", HEADER, *(HEADER + ROW.replace("cpu", gpu) for gpu in ("sm_900", "generic"))]
)
def test_one_line_says_that_no_row_applies(run_with, text):
    result = run_with(text)
    (line,) = result.stderr.splitlines()
    assert result.stdout == BUILT_IN
    assert line.startswith("tephra: my.csv: no row applies: none is for cpu ")


def test_a_file_whose_only_row_is_skipped_gets_one_line_too(run_with):
    (line,) = run_with(HEADER + ROW.replace("nb", "gone")).stderr.splitlines()
    assert line.endswith("the row is skipped")


SIZE = 4 << 20


def numbered(pattern):
    return "".join(pattern.format(n) for n in range(101, 101 + SIZE // len(pattern.format(99999))))


LARGE_FILES = {
    "cells": lambda: "a," * (SIZE // 2),
    "lines": lambda: "a\n" * (SIZE // 2),
    "columns": lambda: "a," * (SIZE // 4) + HEADER + "," * (SIZE // 2) + "\n",
    "a long row": lambda: HEADER[:-1] + ",source\n" + ROW[:-1] + ",a" * (SIZE // 2),
    "a long cell": lambda: HEADER + ROW + f'cpu,"{"a" * SIZE}",nb,d,1,1',
    "repeats": lambda: HEADER + ROW + "cpu,a,b,d,1,1\n" * (SIZE // 14),
    "unknown rows": lambda: HEADER + ROW + numbered("sm1,a,b,sdcz,{},1\n"),
    "rows that apply": lambda: HEADER + ROW + numbered("cpu,potrf,nb,sdcz,{},64\n"),
}
ANSWERS = dict.fromkeys(LARGE_FILES, "256 7\n") | {"rows that apply": "64 7\n"}
ANSWERS |= dict.fromkeys(["cells", "lines", "columns"], BUILT_IN)


@pytest.fixture
def run_within(program, tmp_path):
    """With this many bytes of address space to spare."""

    def run_within(room, text):
        (tmp_path / "my.csv").write_text(text)
        settings = {"TEPHRA_DEVICE": "cpu", "TEPHRA_TUNING_FILE": "my.csv", "ROOM": room}
        threads = {"OMP_NUM_THREADS": 1, "OPENBLAS_NUM_THREADS": 1}
        return run(program, cwd=tmp_path, **settings, **threads)

    return run_within


@pytest.mark.parametrize("kind", LARGE_FILES)
def test_a_file_is_read_whole_in_four_times_its_size(run_within, kind):
    text = LARGE_FILES[kind]()
    result = run_within(4 * len(text), text)
    assert result.stdout == ANSWERS[kind] and "memory" not in result.stderr


def test_no_call_fails_when_there_is_no_memory_for_the_file(run_within):
    text = LARGE_FILES["rows that apply"]()
    result = run_within(len(text) // 2, text)
    (line,) = result.stderr.splitlines()
    assert result.stdout == BUILT_IN and "my.csv: there is no memory to read it" in line
    for quarters in range(5, 12):
        result = run_within(len(text) * quarters // 4, text)
        assert (result.stdout == "64 7\n") != ("no memory" in result.stderr)
        assert all(line.startswith("tephra: my.csv: ") for line in result.stderr.splitlines())


@pytest.mark.parametrize(
    ("name", "cause"),
    [
        ("absent", "No such file"),
        (".", "Is a directory"),
        ("vast", "16 MiB"),
        ("/dev/zero", "16 MiB"),
    ],
)
def test_a_file_that_cannot_be_read_is_named(run_with, tmp_path, name, cause):
    with (tmp_path / "vast").open("wb") as vast:
        vast.truncate((16 << 20) + 1)
    result = run_with("", TEPHRA_TUNING_FILE=name)
    (line,) = result.stderr.splitlines()
    assert result.stdout == BUILT_IN and line.startswith(f"tephra: {name}: ") and cause in line


def test_a_file_of_just_16_mib_is_read(run_with):
    assert run_with((HEADER + "cpu,gehrd,nb,d,any,7\n#").ljust(16 << 20)).stdout == "256 7\n"


def test_the_built_in_tables_are_tuning_files(run_with):
    for table in (ROOT / "tune").glob("*.csv"):
        result = run_with("", TEPHRA_TUNING_FILE=table)
        assert result.stdout == BUILT_IN
        is_for_cpu = "\ncpu," in table.read_text()
        assert re.fullmatch("" if is_for_cpu else ".*: no row applies: .*\n", result.stderr)


def test_getters_need_no_gpu_even_where_one_is_demanded(program, tmp_path):
    table = tmp_path / "my.csv"
    table.write_text(HEADER + "generic,potrf,nb,d,any,128\ncpu,potrf,nb,d,any,64\n")
    no_gpu = {"TEPHRA_DEVICE": "cuda", "CUDA_VISIBLE_DEVICES": "", "TEPHRA_TUNING_FILE": table}
    result = run(program, "getters only", **no_gpu)
    assert (result.stdout, result.stderr) == ("128 32\n", "")


def test_a_gpu_can_stand_in_for_a_smaller_one(build):
    def solve(**settings):
        case = "--run_test=gesv_batched_d/pinned_tables_and_the_default_stream"
        emulator = {"TEPHRA_DEVICE": "emulated", "TEPHRA_LOG": 1}
        program = build / "test/tephra-test-emulated-quick"
        return run(program, case, check=False, **emulator, **settings)

    needs(build, "TEPHRA_HAVE_D")
    assert "from tune/sm_90.csv" in solve().stderr
    smaller = solve(TEPHRA_TUNING_TABLE="generic", TEPHRA_SHARED_MEMORY_LIMIT="64K")
    assert smaller.returncode == 0
    assert "from tune/generic.csv" in smaller.stderr and "sm_90" not in smaller.stderr
    assert "must be 64K or more" in solve(TEPHRA_SHARED_MEMORY_LIMIT="48K").stdout
