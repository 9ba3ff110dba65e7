"""A moved prefix with -Dmagma_names=true, read as the builds of MAGMA's callers read it."""

import re

import pytest
from conftest import HERE, check_user_program, run

pytestmark = pytest.mark.usefixtures("needs_double", "needs_names")
PROGRAM = HERE / "user_program.c"


@pytest.fixture(scope="module")
def needs_names(build):
    if not (build / "install/magma").exists():
        pytest.skip("this build has no -Dmagma_names=true")


@pytest.fixture(scope="module")
def includes(prefix, flags):
    """CUDA's folder is the caller's own business."""
    return [f"-I{prefix}/include", *(flag for flag in flags if flag.startswith("-isystem"))]


@pytest.mark.parametrize("name", ["", "_v2", "_types", "_config", "_auxiliary", "_operators"])
def test_each_header_stands_alone_in_include(includes, tmp_path, name):
    (tmp_path / "use.cpp").write_text(f"#include <magma{name}.h>\n")
    run("c++", "-fsyntax-only", *includes, tmp_path / "use.cpp")


def test_the_version_can_be_read_as_text(prefix):
    types = (prefix / "include/magma_types.h").read_text()
    assert re.findall(r"^#define MAGMA_VERSION_M\w+ +(.*)", types, re.M) == ["2", "9", "0"]
    assert "\nVersion: 2.9.0\n" in (prefix / "lib/pkgconfig/magma.pc").read_text()


def test_by_pkg_config_with_no_library_path(prefix, tmp_path):
    search = {"PKG_CONFIG_PATH": prefix / "lib/pkgconfig"}
    flags = run("pkg-config", "--cflags", "--libs", "magma", **search).stdout.split()
    run("cc", PROGRAM, *flags, "-o", tmp_path / "program")
    check_user_program(tmp_path / "program")


@pytest.mark.parametrize("library", ["libmagma.so", "libmagma.a"])
def test_as_sundials_links_by_the_words_of_the_libs_line(prefix, includes, tmp_path, library):
    (line,) = re.findall(r"Libs:(.*)", (prefix / "lib/pkgconfig/magma.pc").read_text())
    rest = [word for word in line.split() if word not in ("-lmagma", "-L${libdir}")]
    assert "$" not in "".join(rest)
    path = [prefix / "lib" / library, f"-Wl,-rpath,{prefix}/lib"]
    run("cc", PROGRAM, *includes, *path, *rest, "-o", tmp_path / "program")
    check_user_program(tmp_path / "program")


def test_as_mfems_makefile_links_with_no_openmp(prefix, includes, flags, tmp_path):
    libraries = [f"-L{prefix}/lib", "-l:libmagma.a", *(f for f in flags if "rpath" in f)]
    run("cc", PROGRAM, *includes, *libraries, "-o", tmp_path / "program")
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
