"""Programs link an installed copy of the build under test, after its prefix has been moved."""

import os
import re
import shutil
from pathlib import Path

import pytest
from conftest import (
    HERE,
    ROOT,
    STRICT,
    check_demo,
    check_nvcc_builds_with,
    check_user_program,
    include_flags,
    run,
    samples,
)

pytestmark = pytest.mark.usefixtures("needs_double", "without_nvcc")
DEMO = ROOT / "examples/hires.cpp"
WHOLE_PATH = os.environ["PATH"]


@pytest.fixture
def without_nvcc(monkeypatch):
    folders = os.environ["PATH"].split(os.pathsep)
    # A distribution's nvcc stands beside the compilers, and must stay.
    kept = [f for f in folders if not Path(f, "nvcc").exists() or Path(f, "cc").exists()]
    monkeypatch.setenv("PATH", os.pathsep.join(kept))


def test_by_pkg_config(flags, tmp_path):
    run("cc", "-std=c99", *STRICT, HERE / "user_program.c", *flags, "-o", tmp_path / "program")
    run("c++", "-std=c++20", *STRICT, DEMO, *flags, "-o", tmp_path / "demo")
    check_user_program(tmp_path / "program")
    check_demo(tmp_path / "demo")
    assert not re.search("tephra|magma|cusolver|cusparse", needed_by(tmp_path / "demo"))


@pytest.mark.skipif(not shutil.which("nvcc"), reason="needs the CUDA toolkit")
def test_by_nvcc_with_the_same_flags(flags, tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", WHOLE_PATH)
    check_nvcc_builds_with(flags, tmp_path)


def needed_by(program):
    return " ".join(re.findall(r"NEEDED.*\[(.*)\]", run("readelf", "-d", program).stdout))


def cmake(prefix, folder, rules, check=True):
    (folder / "CMakeLists.txt").write_text(rules)
    shutil.copy(HERE / "user_program.c", folder / "program.c")
    options = ["-GNinja", f"-DCMAKE_PREFIX_PATH={prefix}", "-DCMAKE_CXX_STANDARD=20"]
    return run("cmake", "-B", "build", *options, cwd=folder, check=check)


def test_by_cmake(prefix, tmp_path):
    (in_c,) = samples("docs/linking.md", "cmake")
    in_cxx = in_c.replace("program C)", "program CXX)").replace("program.c", f'"{DEMO}"')
    for name, rules, check in [("c", in_c, check_user_program), ("cxx", in_cxx, check_demo)]:
        folder = tmp_path / name
        folder.mkdir()
        cmake(prefix, folder, rules)
        run("ninja", "-C", "build", cwd=folder)
        check(folder / "build/program")


def test_by_cmakes_reading_of_pkg_config(prefix, tmp_path, monkeypatch):
    (file,) = prefix.rglob("tephra.pc")
    monkeypatch.setenv("PKG_CONFIG_PATH", str(file.parent))
    (rules,) = samples("docs/linking.md", "cmake")
    found = "find_package(PkgConfig)\npkg_check_modules(found REQUIRED IMPORTED_TARGET tephra)"
    rules = re.sub(r"find_package.*", found, rules).replace("Tephra::tephra", "PkgConfig::found")
    cmake(prefix, tmp_path, rules)
    run("ninja", "-C", "build", cwd=tmp_path)
    check_user_program(tmp_path / "build/program")


@pytest.mark.parametrize(
    ("wanted", "words"),
    [("COMPONENTS q", "and not q"), ("99", "compatible with requested version")],
)
def test_cmake_says_what_is_missing(prefix, tmp_path, wanted, words):
    (rules,) = samples("docs/linking.md", "cmake")
    rules = rules.replace("0.1 REQUIRED COMPONENTS d", f"{wanted} REQUIRED")
    result = cmake(prefix, tmp_path, rules, check=False)
    assert result.returncode != 0 and words in " ".join(result.stderr.split())


def test_no_internal_header_is_installed(prefix):
    names = [path.name for path in (prefix / "include").rglob("*") if path.is_file()]
    assert "tephra.hpp" in names and all(re.match("magma|tephra", name) for name in names)


@pytest.mark.usefixtures("needs_cuda")
@pytest.mark.parametrize(
    ("routine", "units"),
    [
        ("magma_init", ""),
        ("magma_dgetrf_batched", "blas_gemm blas_trsm getrf smallsq"),
        ("magma_dgbtrf_batched", "gbtrf"),
        ("magma_dpotrf_gpu", "blas_gemm potrf"),
        ("magma_dpotrf_batched", "blas_gemm potrf potrf_batched"),
        ("magma_dgeqrf_batched", "blas_gemm blas_trsm geqrf geqrf_block_reflector util_moves"),
        ("magma_dsyrk", "blas_gemm herk"),
    ],
)
def test_one_routine_links_only_the_kernels_that_it_can_reach(flags, tmp_path, routine, units):
    (tmp_path / "empty.c").write_text("int main(void) {}\n")
    run("cc", "empty.c", f"-Wl,-u,{routine}", "-Wl,-Map=map", *flags, cwd=tmp_path)
    members = re.findall(r"^\S*libtephra\.a\((\S+)\.cu\.o\)", (tmp_path / "map").read_text(), re.M)
    names = {member.rpartition("generated_")[2] for member in members}
    names.discard("runtime_core_arrays_kernels")
    assert sorted({name.partition("_d_")[0] for name in names}) == units.split()
    assert not [
        name for name in names if re.search("into|fused|afterwards|cholesky|gemm_d_small", name)
    ]
    small = [name for name in names if name.startswith("smallsq")]
    assert all(re.search("getrf|gesv|tiny|two", name) for name in small)


@pytest.mark.usefixtures("needs_cuda")
def test_a_profiler_sees_each_call_by_name(flags, tmp_path):
    includes = include_flags(flags)
    run("cc", "-shared", "-fPIC", *includes, HERE / "profiler.c", "-o", tmp_path / "profiler.so")
    run("cc", HERE / "user_program.c", *flags, "-o", tmp_path / "program")
    seen = run(tmp_path / "program", NVTX_INJECTION64_PATH=tmp_path / "profiler.so").stderr
    calls = re.findall(r"\[Tephra (\w+)\]", seen)
    assert "".join(f"[Tephra {call}]" for call in calls) == seen
    last = "magma_dgesv_batched magma_dgetvector tephra_backend_name magma_queue_destroy"
    assert calls[-4:] == last.split()
