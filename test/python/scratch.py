"""Copies of the project to build as a user would, and the checks that every subset must pass."""

import re
import shutil
import sys

from conftest import ROOT, run, samples

from generator.cli import main as generate

# Nothing here is timed, and CI is short of time.
QUICKLY = ["-Dcuda=disabled", "-Doptimization=0"]


def copy_project(folder):
    ignored = shutil.ignore_patterns("build", ".*", "__pycache__")
    return shutil.copytree(ROOT, folder, ignore=ignored)


def commit_project(folder):
    """A repository of the working tree, with what is not yet committed in it."""
    copy_project(folder)
    author = ["-c", "user.name=test", "-c", "user.email=", "-c", "commit.gpgsign=false"]
    for command in (["init"], ["add", "."], [*author, "commit", "-m", "A copy"]):
        run("git", *command, cwd=folder)
    return folder


def follow_the_tutorial(project):
    (project / "templates/logdet.cu").write_text("\n".join(samples("docs/tutorial.md", "cpp")))


def keep_the_short_suites(project):
    """Most of a subset's cost is in the families' suites, which the main build has too."""
    for suites in (project / "test/templates").glob("*.c*"):
        if suites.stem not in ("contract", "util", "getters"):
            suites.unlink()


def check_same_sources(subset, precisions, build):
    """Those of its library and of all its suites are the ones that the build under test has run."""

    def code_of(source):
        return [line for line in source.read_text().splitlines() if not line.startswith("#line")]

    config = (build / "generated/magma_config.h").read_text()
    chosen = ["--precisions", ",".join(precisions)]
    for suites in (ROOT / "test/templates").glob("*.c*"):
        assert generate([*chosen, "expand", str(suites), str(subset / "all-suites")]) == 0
    for folder, twin in [("generated", "generated"), ("all-suites", "test")]:
        for precision in precisions:
            pattern = f"*_{precision}[._]*"
            tested = [source for source in (build / twin).glob(pattern) if source.is_file()]
            assert bool(tested) == (f"#define TEPHRA_HAVE_{precision.upper()}" in config)
            for source in tested:
                assert code_of(subset / folder / source.name) == code_of(source), source.name


def check_only_these_are_there(build, precisions):
    """In the library's C and C++ symbols, and in its headers."""
    symbols = run("nm", "--demangle", build / "libtephra.a").stdout
    headers = "".join(path.read_text() for path in (build / "install/include").glob("tephra_*"))
    routine = r"\b(?:magma|magmablas|tephra)_(?:get_)?([sdcz])(?:ge|gb|po|trs|he|sy|la|logdet)"
    declared = re.sub(r"//.*|/\*.*?\*/", "", headers, flags=re.M)
    assert set(re.findall(routine, symbols)) == set(precisions)
    assert set(re.findall(routine, declared)) == set(precisions)
    assert set(re.findall(r"\btephra::([sdcz]|ds|zc)::", symbols)) == set(precisions)
    assert not re.search("dsposv|dshposv|zcposv", symbols + declared)
    assert ("shpotrf" in symbols) == ("s" in precisions)


def passed_on_the_cpu(build):
    runner = [sys.executable, "-m", "tools.run_tests", "--build", build, "--only", "cpu"]
    return int(re.search(r"^(\d+) passed, 0 failed$", run(*runner, cwd=ROOT).stdout, re.M)[1])


def check_its_tests_pass(build, precisions):
    assert passed_on_the_cpu(build) > 0
    suites = run(build / "test/tephra-test", "--list_content").stderr
    assert set(re.findall(r"^logdet_(.)", suites, re.M)) == set(precisions)
    assert re.search(r"^cxx\b", suites, re.M)
