"""A moved prefix with -Dmagma_names=true, read as the builds of MAGMA's callers read it."""

import re
import shutil
from pathlib import Path

import pytest
from conftest import HERE, check_nvcc_builds_with, check_user_program, include_flags, run

pytestmark = pytest.mark.usefixtures("needs_double", "needs_names")
PROGRAM = HERE / "user_program.c"


@pytest.fixture(scope="module")
def needs_names(build):
    if not (build / "install/magma").exists():
        pytest.skip("this build has no -Dmagma_names=true")


@pytest.fixture(scope="module")
def includes(prefix, flags):
    """CUDA's folder is the caller's own business."""
    return [f"-I{prefix}/include", *(f for f in include_flags(flags) if not f.startswith("-I"))]


@pytest.fixture(scope="module")
def run_path(flags):
    """So is finding CUDA's libraries, and the BLAS, when the program starts."""
    return [f"-Wl,{flag}" for flag in flags if flag.startswith("-rpath")]


@pytest.fixture(scope="module")
def magma_flags(prefix):
    search = {"PKG_CONFIG_PATH": prefix / "lib/pkgconfig"}
    return run("pkg-config", "--cflags", "--libs", "magma", **search).stdout.split()


@pytest.mark.parametrize("name", ["", "_v2", "_types", "_config", "_auxiliary", "_operators"])
def test_each_header_stands_alone_in_include(includes, tmp_path, name):
    (tmp_path / "use.cpp").write_text(f"#include <magma{name}.h>\n")
    run("c++", "-fsyntax-only", *includes, tmp_path / "use.cpp")


def test_the_version_can_be_read_as_text(prefix):
    types = (prefix / "include/magma_types.h").read_text()
    assert re.findall(r"^#define MAGMA_VERSION_M\w+ +(.*)", types, re.M) == ["2", "9", "0"]
    assert "\nVersion: 2.9.0\n" in (prefix / "lib/pkgconfig/magma.pc").read_text()


def test_by_pkg_config_with_no_library_path(magma_flags, tmp_path):
    run("cc", PROGRAM, *magma_flags, "-o", tmp_path / "program")
    check_user_program(tmp_path / "program")
    assert magma_flags.count("-Xlinker") == 1  # CMake would drop a second


@pytest.mark.skipif(not shutil.which("nvcc"), reason="needs the CUDA toolkit")
def test_by_nvcc_with_the_same_flags(magma_flags, tmp_path):
    check_nvcc_builds_with(magma_flags, tmp_path)


@pytest.mark.parametrize("library", ["libmagma.so", "libmagma.a"])
def test_as_sundials_links_by_the_words_of_the_libs_line(
    prefix, includes, run_path, tmp_path, library
):
    (line,) = re.findall(r"Libs:(.*)", (prefix / "lib/pkgconfig/magma.pc").read_text())
    rest = [word for word in line.split() if word not in ("-lmagma", "-L${libdir}")]
    assert "$" not in "".join(rest)
    path = [prefix / "lib" / library, f"-Wl,-rpath,{prefix}/lib", *run_path]
    run("cc", PROGRAM, *includes, *path, *rest, "-o", tmp_path / "program")
    check_user_program(tmp_path / "program")


def test_as_mfems_makefile_links_with_no_openmp(prefix, includes, flags, run_path, tmp_path):
    libraries = [f"-L{prefix}/lib", "-l:libmagma.a", *run_path]
    # Where the linker looks first, as it would for a distribution's toolkit and BLAS.
    own = [Path(flag[2:]) for flag in flags if flag.startswith("-L")]
    for name in ("libcudart.so", "libcublas.so", "libopenblas.so"):
        if any((folder / name).exists() for folder in own):
            (tmp_path / name).write_text("another release")
    run("cc", PROGRAM, *includes, f"-L{tmp_path}", *libraries, "-o", tmp_path / "program")
    check_user_program(tmp_path / "program")


def test_the_shared_library_exports_what_the_headers_declare_and_no_more(
    prefix, includes, tmp_path
):
    listing = run("nm", "--dynamic", "--defined-only", prefix / "lib/libmagma.so").stdout
    exported = {line.split()[-1] for line in listing.splitlines()}
    (tmp_path / "all.c").write_text("#include <magma_v2.h>\n#include <tephra-support.h>\n")
    text = run("cc", "-E", "-P", *includes, tmp_path / "all.c").stdout
    names = r"\b((?:magma|magmablas|tephra|lapacke?|cublas)_\w+)\("
    inline = re.findall(rf"static inline \w+ {names}", text)
    assert exported == set(re.findall(names, text)) - set(inline)
    assert "magma_dgetrf_batched" in exported
