"""Programs on the library under test: a user's own, the demo and the benchmark."""

import csv
import re

import pytest
from conftest import HERE, STRICT, run

from tools.plot_sweep import read_sweep


@pytest.fixture(scope="module")
def program(needs_double, flags, tmp_path_factory):
    path = tmp_path_factory.mktemp("user") / "program"
    run("cc", "-std=c99", *STRICT, HERE / "user_program.c", *flags, "-o", path)
    return path


@pytest.mark.parametrize(("compiler", "standard"), [("cc", "c99"), ("c++", "c++11")])
def test_the_headers_compile_cleanly(flags, tmp_path, compiler, standard):
    headers = ("magma.h", "magma_v2.h", "magma_lapack.h", "magma_operators.h", "tephra-support.h")
    source = tmp_path / "use.c"
    source.write_text("".join(f"#include <{name}>\n" for name in headers) + "int main() {}\n")
    strict = [f"-std={standard}", *STRICT]
    assert run(compiler, *strict, source, *flags, "-o", tmp_path / "use").stderr == ""


@pytest.mark.usefixtures("needs_double")
@pytest.mark.parametrize(("compiler", "standard"), [("cc", "c99"), ("c++", "c++11")])
@pytest.mark.parametrize(
    ("name", "output"),
    [
        ("two_signatures.c", "pivots 2 2, info 12\npivots 2 2, info 22\n"),
        ("two_band_signatures.c", "pivots 1 2, info 0\n" + "pivots 2 2, info 0\n" * 2),
    ],
    ids=["panel", "band"],
)
def test_both_signatures_of_a_routine(flags, tmp_path, compiler, standard, name, output):
    run(compiler, f"-std={standard}", *STRICT, HERE / name, *flags, "-o", tmp_path / "calls")
    assert run(tmp_path / "calls").stdout == output


def test_the_environment_picks_back_end_and_devices(program):
    assert run(program, TEPHRA_DEVICE=" CPU", TEPHRA_VIRTUAL_DEVICES=3).stdout == "cpu 3 1 2\n"
    assert run(program, CUDA_VISIBLE_DEVICES="").stdout == "cpu 1 1 2\n"


@pytest.mark.parametrize(
    ("setting", "words"),
    [
        ({"TEPHRA_DEVICE": "cuda"}, "TEPHRA_DEVICE is cuda, but (no GPU|.* without CUDA)"),
        ({"TEPHRA_DEVICE": "tpu"}, "TEPHRA_DEVICE is 'tpu' but must be cuda or cpu"),
        ({"TEPHRA_VIRTUAL_DEVICES": "0"}, "TEPHRA_VIRTUAL_DEVICES is '0' but must be"),
    ],
)
def test_a_bad_setting_is_one_clear_line(program, setting, words):
    result = run(program, check=False, CUDA_VISIBLE_DEVICES="", **setting)
    assert (result.returncode, result.stdout) == (1, "")
    (line,) = result.stderr.splitlines()
    assert re.search(words, line)


@pytest.mark.usefixtures("needs_double")
def test_the_demo_matches_the_published_answer(build):
    output = run(build / "examples/hires", 65).stdout
    assert float(re.search(r"error: +(\S+)", output)[1]) < 5e-5
    assert re.search(r"device: \S.*\n(.*\n)*speed: .* systems solved per second .* fused", output)
    assert run(build / "examples/hires", "many", check=False).returncode == 2


@pytest.mark.usefixtures("needs_double")
def test_the_gaussian_process_finds_its_curve(build):
    output = run(build / "examples/gaussian_process", 700).stdout
    table = output.partition("curve\n")[2].splitlines()
    *inside, outside = ([float(word) for word in line.split()] for line in table)
    assert len(inside) == 5
    for _, mean, deviation, curve in inside:
        assert 0.005 < deviation < 0.03 and abs(mean - curve) < 4 * deviation
    assert 0.5 < outside[2] <= 1
    assert run(build / "examples/gaussian_process", 0, check=False).returncode == 2


@pytest.mark.usefixtures("needs_double")
def test_the_likeliest_kalman_filter_has_the_targets_pushes(build):
    output = run(build / "examples/kalman", 101).stdout
    rows = re.findall(r"^ +([\d.]+) +(-[\d.]+)$", output, re.M)
    likelihoods = [float(likelihood) for _, likelihood in rows]
    assert abs(float(re.search(r"likeliest: (\S+)", output)[1]) - 0.2) < 0.02
    # In the steady state S is 0.607 on each axis, so 800 innovations have a mean of -935 in all.
    assert abs(max(likelihoods) + 935) < 3 * 20
    assert len(rows) == 8 and max(likelihoods[0], likelihoods[-1]) < max(likelihoods) - 50
    assert run(build / "examples/kalman", 0, check=False).returncode == 2


@pytest.mark.usefixtures("needs_double")
def test_reaction_diffusion_converges_to_the_exact_wave(build):
    table = run(build / "examples/reaction_diffusion", 37).stdout.splitlines()[-3:]
    coarse, middle, fine = (float(line.split()[-1]) for line in table)
    assert fine < 2e-4 and 3.8 < coarse / middle < 4.2 and 3.8 < middle / fine < 4.2
    assert run(build / "examples/reaction_diffusion", "-1", check=False).returncode == 2


def bench(build, *arguments, **options):
    small = ["--precision=d", "--batch=50", "--repeats=1"]
    return run(build / "bench/tephra-bench", *small, *arguments, **options)


def read_rows(path):
    with path.open() as file:
        return list(csv.DictReader(file))


@pytest.mark.usefixtures("needs_double")
def test_the_benchmark_filters_and_times_a_magma_library(build, flags, tmp_path):
    """Tephra, linked as a shared library, has MAGMA's symbols."""
    library = tmp_path / "libmagma.so"
    names = ["init", "queue_create_internal", "dgetrf_native", "dgetrf_nopiv_batched"]
    run("c++", "-shared", *(f"-Wl,-u,magma_{name}" for name in names), *flags, "-o", library)
    table = tmp_path / "table.csv"
    routines = "--routine=getrf_batched,getrs_batched,gesv_nopiv_batched,getrf_native"
    bench(build, routines, "--size=5-6,40", "--magma", library, "--csv", table)
    rows = read_rows(table)
    batches = ["5x50", "6x50", "40x50"]
    assert [row["shape"] for row in rows] == [*batches, *batches, "5x1", "6x1", "40x1", *batches]
    assert all(float(row[f"{who}_ms"]) > 0 for row in rows for who in ("tephra", "vendor", "magma"))


@pytest.mark.usefixtures("needs_double")
def test_the_benchmark_takes_steps_rectangles_and_odd_leading_dimensions(build, tmp_path):
    table = tmp_path / "table.csv"
    sizes = ["--size=4-10/3,12x5,5x70", "--odd-ld", "--nrhs=3"]
    bench(build, "--routine=getrf_batched,getrs_batched", *sizes, "--csv", table)
    rows = read_rows(table)
    assert [row["shape"] for row in rows] == [
        *["4x50 ld=5", "7x50", "10x50 ld=11", "12x5x50 ld=13", "5x70x50"],
        *["4x50 nrhs=3 ld=5", "7x50 nrhs=3", "10x50 nrhs=3 ld=11"],
    ]
    assert all(float(row["tephra_ms"]) > 0 for row in rows)
    assert [point.order for point in read_sweep(table)["d"]] == [4, 7, 10]


@pytest.mark.usefixtures("needs_double")
def test_the_benchmark_can_leave_the_peers_out(build, tmp_path):
    bench(build, "--routine=getrf_batched", "--size=5", "--alone", "--csv", tmp_path / "table.csv")
    (row,) = read_rows(tmp_path / "table.csv")
    assert float(row["tephra_ms"]) > 0 and row["vendor_ms"] == row["speedup"] == ""


@pytest.mark.usefixtures("needs_double")
def test_the_benchmark_mixes_sizes(build, tmp_path):
    table = tmp_path / "table.csv"
    routines = "--routine=getrf_batched,getrf_vbatched,getrf_vbatched_work,getrs_vbatched"
    bench(build, routines, "--size=40", "--mix=skewed", "--csv", table)
    rows = read_rows(table)
    assert [row["shape"] for row in rows] == ["40x50", *["skewed40x50"] * 3]
    assert all(float(row["tephra_ms"]) > 0 for row in rows)


@pytest.mark.usefixtures("needs_double")
def test_the_benchmark_takes_either_triangle(build, tmp_path):
    table = tmp_path / "table.csv"
    for options, shape in [([], "300x1"), (["--upper", "--odd-ld"], "300x1 ld=301 upper")]:
        bench(build, "--routine=potrf_native", "--size=300,9x4", *options, "--csv", table)
        (row,) = read_rows(table)
        assert row["shape"] == shape and float(row["tephra_ms"]) * float(row["vendor_ms"]) > 0


@pytest.mark.usefixtures("needs_double")
@pytest.mark.parametrize("options", [[], ["--upper", "--odd-ld"]])
def test_the_benchmark_takes_several_devices_and_a_limit(build, tmp_path, options):
    table = tmp_path / "table.csv"
    routines = "--routine=potrf_mgpu,potrf_mgpu_right,potrf_m,potrf_m_pageable"
    devices = {"TEPHRA_VIRTUAL_DEVICES": 3, "MAGMA_NUM_GPUS": 3, "TEPHRA_DEVICE_MEMORY_LIMIT": "1M"}
    bench(build, routines, "--size=700", *options, "--csv", table, **devices)
    rows = read_rows(table)
    assert len(rows) == 4
    assert all("devices=3" in row["shape"] and float(row["tephra_ms"]) > 0 for row in rows)


@pytest.mark.usefixtures("needs_double")
def test_the_benchmark_takes_the_depth_and_the_side_of_an_update(build, tmp_path):
    table = tmp_path / "table.csv"
    routines = "--routine=herk_batched,herk_small_reduce,potrs_batched"
    options = ["--size=6,40", "--depth=70", "--transposed", "--upper"]
    bench(build, routines, *options, "--csv", table)
    rows = read_rows(table)
    shapes = ["6x50 k=70C", "40x50 k=70C", "6x1 k=70C", "6x50", "40x50"]
    assert [row["shape"] for row in rows] == [f"{shape} upper" for shape in shapes]
    assert all(float(row[f"{who}_ms"]) > 0 for row in rows for who in ("tephra", "vendor"))


@pytest.mark.usefixtures("needs_double")
def test_the_benchmark_takes_the_options_of_blas(build, tmp_path):
    table = tmp_path / "table.csv"
    routines = "gemm_batched,gemv_batched,geqrf_batched,getri_outofplace_batched,trsm_batched"
    options = ["--size=6,9x40", "--depth=3", "--transposed", "--upper"]
    bench(build, "--routine", routines, *options, "--csv", table)
    rows = read_rows(table)
    assert [row["shape"] for row in rows] == [
        *["6x50 k=3C", "9x40x50 k=3C", "6x50 transposed", "9x40x50 transposed"],
        *["6x50", "9x40x50", "6x50", "6x50 nrhs=6 upper transposed"],
    ]
    assert all(float(row[f"{who}_ms"]) > 0 for row in rows for who in ("tephra", "vendor"))


@pytest.mark.usefixtures("needs_double")
def test_the_benchmark_times_and_checks_each_strided_form(build, tmp_path):
    lu = ["getrf", "getrs", "gesv", "getrf_nopiv", "gesv_nopiv", "getri_outofplace"]
    names = [*lu, "potrf", "potrs", "geqrf", "trsm", "trmm", "herk", "heev", "gesvj"]
    names += ["laset", "lacpy", "geadd", "transpose", "gedet"]
    routines = ",".join(f"{name}_batched" for name in [*names, "gemv"])
    table = tmp_path / "table.csv"
    bench(build, "--routine", routines, "--size=6", "--odd-ld", "--strided", "--csv", table)
    strided = [row for row in read_rows(table) if row["shape"].endswith(" strided")]
    assert {row["routine"] for row in strided} == {f"{name}_batched" for name in names}
    assert all(float(row["tephra_ms"]) > 0 for row in strided)


@pytest.mark.usefixtures("needs_double")
def test_the_benchmark_times_and_checks_eigenvalues_and_singular_values(build, tmp_path):
    table = tmp_path / "table.csv"
    routines = "--routine=gesvj_batched,gesvj_graded,gesvj_values,heev_batched,heev_values"
    bench(build, routines, "--size=3,34,9x4,4x9", "--upper", "--csv", table)
    rows = read_rows(table)
    shapes = ["3x50", "34x50", "9x4x50", "4x9x50"] * 3 + ["3x50 upper", "34x50 upper"] * 2
    assert [row["shape"] for row in rows] == shapes
    assert all(float(row["tephra_ms"]) > 0 for row in rows)


@pytest.mark.usefixtures("needs_double")
def test_the_benchmark_takes_bands(build, tmp_path):
    table = tmp_path / "table.csv"
    options = ["--size=30,9x4", "--band=0,1-2,40:0", "--odd-ld"]
    bench(build, "--routine=gbtrf_batched,gbtrs_batched,gbsv_batched", *options, "--csv", table)
    rows = read_rows(table)
    shapes = ["30/0/0x50", "30/1/1x50 ld=5", "30/2/2x50", "30/40/0x50"]
    assert [row["shape"] for row in rows] == shapes * 3
    assert all(float(row["tephra_ms"]) > 0 for row in rows)


@pytest.mark.usefixtures("needs_double")
def test_the_benchmark_gives_no_time_for_a_wrong_result_or_an_absent_routine(build, tmp_path):
    routines = ["gesv_batched", "getrf_batched", "getrf_native", "getrf_vbatched", "getrs_batched"]
    routines += ["potrf_native", "potrf_batched", "potrf_vbatched", "potrs_batched"]
    routines += ["gbtrf_batched", "gbtrs_batched", "gbsv_batched", "gesvj_batched"]
    names = ["init", "queue_create_internal", *(f"d{routine}" for routine in routines)]
    names += ["dsyrk", "dsyrk_batched"]
    routines += ["herk", "herk_batched", "gesvj_values", "gesvj_graded"]
    (tmp_path / "idle.c").write_text("".join(f"int magma_{n}() {{ return 0; }}\n" for n in names))
    run("cc", "-shared", "-fPIC", "idle.c", "-o", "idle.so", cwd=tmp_path)
    bench(build, "--size=5", "--magma=./idle.so", "--csv=table.csv", cwd=tmp_path)
    rows = read_rows(tmp_path / "table.csv")
    timed = {row["routine"]: row["magma_ms"] for row in rows if row["magma_ms"]}
    assert timed == dict.fromkeys(routines, "WRONG") and len(rows) > len(timed)


@pytest.mark.parametrize(
    ("argument", "words"),
    [
        ("--routine=getrx", "choose from gbsv_batched"),
        ("--size=8-x", "whole numbers"),
        ("--size=8-16/0", "whole numbers"),
        ("--size=9-8", "rising"),
        ("--size=46341", "in a batch"),
        ("--band=3:", "whole numbers"),
        ("--depth=0", "whole numbers"),
        ("--mix=even", "equal, uniform or skewed"),
        ("--magma=libm.so.6", "no MAGMA library"),
        ("--magma=/absent.so", "cannot load MAGMA"),
        ("--csv=/absent/table.csv", "cannot write"),
    ],
)
@pytest.mark.usefixtures("needs_double")
def test_the_benchmark_explains_a_bad_option(build, argument, words):
    result = bench(build, argument, check=False)
    assert result.returncode == 2
    assert words in result.stderr
