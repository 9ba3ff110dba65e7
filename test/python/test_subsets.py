"""Subsets of the precisions, each with the tutorial's routine. test_build.py has all of d.

Most of a subset's cost is in its families' suites. So those are left out here, once their sources
and the library's are seen to be the very ones that the build under test compiles and runs.
"""

import pytest
from conftest import ROOT, install, run
from scratch import (
    QUICKLY,
    check_its_tests_pass,
    check_only_these_are_there,
    copy_project,
    follow_the_tutorial,
)

from generator.cli import main as generate


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    return copy_project(tmp_path_factory.mktemp("subsets") / "tephra")


def configure(project, precisions, *options, check=True):
    folder = project / precisions.replace(",", "")
    command = ["meson", "setup", folder, f"-Dprecisions={precisions}", *QUICKLY, *options]
    return folder, run(*command, cwd=project, check=check)


def code_of(source):
    return [line for line in source.read_text().splitlines() if not line.startswith("#line")]


@pytest.mark.parametrize("precisions", ["s,c", "z"])
def test_a_subset_builds_and_passes_its_tests(build, precisions, tmp_path):
    project = copy_project(tmp_path / "tephra")
    follow_the_tutorial(project)
    for suites in (project / "test/templates").glob("*.cpp"):
        if suites.stem not in ("auxiliary", "getters"):
            suites.unlink()
    subset, _ = configure(project, precisions, "-Dtests=true", "-Dtuner=disabled")
    run("ninja", "-C", subset, "test/tephra-test")
    check_only_these_are_there(subset, precisions.split(","))
    check_its_tests_pass(subset, precisions.split(","), least=80)
    assert not list(install(subset, tmp_path).rglob("libmagma*"))

    for suites in (ROOT / "test/templates").glob("*.cpp"):
        assert (
            generate(["--precisions", precisions, "expand", str(suites), str(subset / "test")]) == 0
        )
    for folder in ("generated", "test"):
        for source in (subset / folder).glob("*_[sdcz][._]*"):
            if (tested := build / folder / source.name).exists():
                assert code_of(source) == code_of(tested), source.name


@pytest.mark.parametrize(("precisions", "pairs"), [("s,z", []), ("s,d", ["ds"]), ("c,z,d", ["zc"])])
def test_mixed_routines_and_their_tests_need_both_precisions(project, precisions, pairs):
    build, _ = configure(project, precisions, "-Dtests=true")
    targets = run("ninja", "-C", build, "-t", "targets", "all").stdout
    for name in ("generated/posv_mixed", "test/cholesky_mixed", "bench/cholesky_mixed"):
        assert [pair for pair in ("ds", "zc") if f"{name}_{pair}.cpp" in targets] == pairs


@pytest.mark.parametrize("precisions", ["d,q", "double", "[]"])
def test_a_wrong_precision_names_the_right_ones(project, precisions):
    _, result = configure(project, precisions, check=False)
    assert result.returncode != 0
    assert "s,d,c,z" in result.stdout.replace(" ", "")
