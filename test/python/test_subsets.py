"""Subsets of the precisions, each with the tutorial's routine. test_build.py has d."""

import pytest
from conftest import install, run
from scratch import (
    QUICKLY,
    check_its_tests_pass,
    check_only_these_are_there,
    check_same_sources,
    copy_project,
    follow_the_tutorial,
    keep_the_short_suites,
)


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    return copy_project(tmp_path_factory.mktemp("subsets") / "tephra")


def configure(project, precisions, *options, check=True):
    folder = project / precisions.replace(",", "")
    command = ["meson", "setup", folder, f"-Dprecisions={precisions}", *QUICKLY, *options]
    return folder, run(*command, cwd=project, check=check)


@pytest.mark.parametrize("precisions", ["s,c", "z"])
def test_a_subset_builds_and_passes_its_tests(build, precisions, tmp_path):
    project = copy_project(tmp_path / "tephra")
    follow_the_tutorial(project)
    keep_the_short_suites(project)
    subset, _ = configure(project, precisions, "-Dtests=true", "-Dtuner=disabled")
    run("ninja", "-C", subset, "test/tephra-test")
    check_only_these_are_there(subset, precisions.split(","))
    check_its_tests_pass(subset, precisions.split(","))
    assert not list(install(subset, tmp_path).rglob("libmagma*"))
    check_same_sources(subset, precisions.split(","), build)


@pytest.mark.parametrize(("precisions", "pairs"), [("s,z", []), ("s,d", ["ds"]), ("c,z,d", ["zc"])])
def test_mixed_routines_and_their_tests_need_both_precisions(project, precisions, pairs):
    build, _ = configure(project, precisions, "-Dtests=true")
    targets = run("ninja", "-C", build, "-t", "targets", "all").stdout
    for name in ("generated/potrf_mixed", "test/potrf_mixed", "bench/potrf_mixed"):
        assert [pair for pair in ("ds", "zc") if f"{name}_{pair}.cpp" in targets] == pairs


@pytest.mark.parametrize("precisions", ["d,q", "double", "[]"])
def test_a_wrong_precision_names_the_right_ones(project, precisions):
    _, result = configure(project, precisions, check=False)
    assert result.returncode != 0
    assert "s,d,c,z" in result.stdout.replace(" ", "")


@pytest.mark.parametrize(
    ("file", "cause"), [("", "there is no folder"), ("getrf.cpp", "two templates are named getrf")]
)
def test_a_wrong_folder_of_templates_is_refused(project, file, cause, tmp_path):
    if file:
        (tmp_path / "own").mkdir()
        (tmp_path / "own" / file).touch()
    command = ["meson", "setup", tmp_path / "build", f"-Dtemplate_dirs={tmp_path}/own", *QUICKLY]
    result = run(*command, cwd=project, check=False)
    assert result.returncode != 0
    assert cause in result.stdout
