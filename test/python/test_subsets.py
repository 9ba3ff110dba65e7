"""Subsets of the precisions, each with the tutorial's routine. test_build.py has d."""

import re
import shlex

import pytest
from conftest import install, needs, run
from scratch import (
    QUICKLY,
    check_its_tests_pass,
    check_only_these_are_there,
    check_same_sources,
    copy_project,
    follow_the_tutorial,
    keep_the_short_suites,
    passed_on_the_cpu,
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


def objects_of(build, archive, precisions):
    """Those of the main build that a subset has too."""
    objects = re.findall(r"\S+\.o$", run("ninja", "-C", build, "-t", "query", archive).stdout, re.M)
    needed = {name: re.search(r"generated_.*_([sdcz]|ds|zc)[._]", name) for name in objects}
    return [name for name, found in needed.items() if not found or set(found[1]) <= set(precisions)]


@pytest.mark.parametrize("precisions", ["sc", "z"])
def test_all_of_a_subsets_suites_link_and_pass_without_the_other_precisions(
    build, precisions, tmp_path
):
    for precision in precisions:
        needs(build, f"TEPHRA_HAVE_{precision.upper()}")
    library = tmp_path / "libtephra.a"
    run("ar", "rcs", library, *objects_of(build, "libtephra.a", precisions), cwd=build)
    suites = objects_of(build, "test/libsuites-routines.a", precisions)
    suites += objects_of(build, "test/libsuites-kernels.a", precisions)
    support = objects_of(build, "test/libsuites-runtime.a", precisions)
    suites += [name for name in support if "/support_" in name]

    (tmp_path / "test").mkdir()
    replaced = {"test/tephra-test": tmp_path / "test/tephra-test", "libtephra.a": library}
    link = run("ninja", "-C", build, "-t", "commands", "-s", "test/tephra-test").stdout
    words = [replaced.get(word, word) for word in shlex.split(link) if "libsuites" not in word]
    first_library = words.index("-Wl,--whole-archive")
    run(*words[:first_library], *suites, *words[first_library:], cwd=build)
    assert passed_on_the_cpu(tmp_path) >= 300 * len(precisions)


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
