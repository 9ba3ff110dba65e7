"""TEPHRA_TUNING_FILE and TEPHRA_LOG, as a user's program meets them."""

import re

import pytest
from conftest import HERE, ROOT, needs, run

HEADER = "device,routine,parameter,precision,up_to,value\n"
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
    assert run_with(HEADER, TEPHRA_LOG="0").stderr == ""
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
        assert (result.stdout, result.stderr) == (BUILT_IN, "")


def test_getters_need_no_gpu_even_where_one_is_demanded(program, tmp_path):
    table = tmp_path / "my.csv"
    table.write_text(HEADER + "generic,potrf,nb,d,any,128\ncpu,potrf,nb,d,any,64\n")
    no_gpu = {"TEPHRA_DEVICE": "cuda", "CUDA_VISIBLE_DEVICES": "", "TEPHRA_TUNING_FILE": table}
    result = run(program, "getters only", **no_gpu)
    assert (result.stdout, result.stderr) == ("128 32\n", "")


def test_a_gpu_can_stand_in_for_a_smaller_one(build):
    def solve(**settings):
        case = "--run_test=mfem"
        emulator = {"TEPHRA_DEVICE": "emulated", "TEPHRA_LOG": 1}
        return run(build / "test/tephra-test-emulated", case, check=False, **emulator, **settings)

    needs(build, "TEPHRA_HAVE_D")
    assert "from tune/sm_90.csv" in solve().stderr
    smaller = solve(TEPHRA_TUNING_TABLE="generic", TEPHRA_SHARED_MEMORY_LIMIT="64K")
    assert smaller.returncode == 0
    assert "from tune/generic.csv" in smaller.stderr and "sm_90" not in smaller.stderr
    assert "must be 64K or more" in solve(TEPHRA_SHARED_MEMORY_LIMIT="48K").stdout
