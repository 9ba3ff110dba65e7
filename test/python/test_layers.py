"""Dependencies point one way: see the picture in docs/architecture.md."""

import graphlib
import re
from collections import defaultdict

import pytest
from conftest import ROOT, run

FAMILIES = {path.stem for path in (ROOT / "templates").glob("*.c*")} - {"cpu"}
BELOW = ["runtime", "device", "cpu", "util", "blas"]  # from the bottom up


def layer_of(name):
    """Of a path in the project, of an include, or of a generated file."""
    if name.startswith("runtime"):
        return "runtime"
    stem = re.sub(r"^(templates|generated)/", "", name)
    owners = (owner for owner in [*FAMILIES, *BELOW] if re.match(rf"{owner}[._/]", stem))
    return max(owners, key=len)


def includes():
    """Each as the file that has it, and the file that it names."""
    for folder in ("runtime", "templates"):
        for path in (ROOT / folder).rglob("*.[ch]*"):
            text = path.read_text()
            named = re.findall(r'^#include "((?:runtime|templates|generated)/.+)"', text, re.M)
            parts = re.findall(r'^ *//% include "(.+?)"', text, re.M)
            yield from ((str(path.relative_to(ROOT)), name) for name in named + parts)


def calls(build):
    """Each as the object file that needs a symbol, and the one that has it."""
    listing = run("nm", "--print-file-name", "--portability", build / "libtephra.a").stdout
    pattern = r"\[(?:meson-generated_\.\._generated_)?(\S+)\]: (\S+) ([TDBRU])"
    symbols = [row for row in re.findall(pattern, listing) if not row[0].startswith("tuning_")]
    owners = {symbol: file for file, symbol, kind in symbols if kind != "U"}
    return [(file, owners[name]) for file, name, kind in symbols if kind == "U" and name in owners]


def check_one_way(dependencies):
    def height(layer):
        return BELOW.index(layer) if layer in BELOW else len(BELOW)

    uses = defaultdict(set)
    for user, used in dependencies:
        above, below = layer_of(user), layer_of(used)
        assert height(above) >= height(below), f"{user} must not use {used}"
        uses[above] |= {below} - {above}
    graphlib.TopologicalSorter(uses).prepare()
    return uses


def test_includes_and_calls_point_one_way(build):
    assert {"smallsq", "device", "runtime"} < check_one_way(includes())["getrf"]
    assert {"blas", "cpu", "runtime"} <= check_one_way(calls(build))["getrf"]
    check_one_way([*includes(), *calls(build)])


def test_the_check_finds_a_step_up_and_a_circle():
    with pytest.raises(AssertionError, match="must not use"):
        check_one_way([("templates/blas/gemm.cu", "generated/smallsq.hpp")])
    with pytest.raises(graphlib.CycleError):
        check_one_way([*includes(), ("templates/smallsq.cu", "generated/getrf_vbatched.hpp")])


def test_no_familys_kernel_file_reads_a_parameter_a_table_or_the_back_end(build):
    listing = run("ninja", "-C", build, "-t", "deps").stdout
    records = re.findall(r"^(\S+generated_\S+\.cu(?:\.cpp)?\.o): .*\n((?: +.*\n)+)", listing, re.M)
    current = run("ninja", "-C", build, "-t", "targets", "all").stdout
    kernels = {name: headers for name, headers in records if name in current}
    kernels = {name: kernels[name] for name in kernels if re.search(r"_([sdcz]|ds|zc)_", name)}
    assert len(kernels) > 30
    for name, headers in kernels.items():
        interfaces = re.findall(r"\bgenerated/(\w+)\.hpp", headers)
        assert all(interface.endswith("_kernels") for interface in interfaces), name
        assert not re.search(r"runtime/(tuning|queue|core/backend)\b", headers), name


def test_building_blocks_are_plain_cxx_with_no_queue_or_tuning():
    blocks = list((ROOT / "templates/device").rglob("*.hpp"))
    assert blocks
    for path in blocks:
        assert not re.search(r"//%|\bQueue\b|\btuning\b", path.read_text()), path
