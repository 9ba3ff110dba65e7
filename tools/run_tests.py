"""Runs the C++ suites on each back end and the Python tests, and adds up the results."""

import argparse
import os
import re
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from pathlib import Path
from xml.etree import ElementTree

ROOT = Path(__file__).resolve().parent.parent
PROGRAMS = {"cpu": "tephra-test", "emulated": "tephra-test-emulated", "cuda": "tephra-test"}
GROUPS = (*PROGRAMS, "generic", "python", "package")
SANITIZER_TOOLS = ("memcheck", "racecheck")
# These build copies of the project.
SLOW_PYTHON_TESTS = ("test_build", "test_families", "test_subsets", "test_install")
# These run once for each array library.
LIBRARY_TESTS = ("test_results", "test_split", "test_failures")
# This watches the GPU's free memory, which any other process would change.
EXCLUSIVE_PYTHON_TEST = "test_surroundings"
NO_TESTS_RAN = 5  # how pytest ends if it skips a whole file
# Many processes share the cores, so their idle threads must not spin.
FEW_THREADS = {"OPENBLAS_NUM_THREADS": "1", "OMP_NUM_THREADS": "2", "OMP_WAIT_POLICY": "passive"}
# Every GPU from sm_75 up that has no table of its own.
GENERIC_GPU = {"TEPHRA_TUNING_TABLE": "generic", "TEPHRA_SHARED_MEMORY_LIMIT": "64K"}

Cases = dict[str, list[str]]  # by suite


@dataclass
class Tally:
    passed: int = 0
    failed: int = 0
    skipped: int = 0
    remarks: list[str] = field(default_factory=list)

    def add(self, other: "Tally") -> None:
        self.passed += other.passed
        self.failed += other.failed
        self.skipped += other.skipped
        self.remarks += other.remarks

    def __str__(self) -> str:
        return f"{self.passed} passed, {self.failed} failed"


@dataclass(frozen=True)
class Job:
    """A process that writes a JUnit report to the file for which {report} stands."""

    command: Sequence[str]
    environment: dict[str, str]
    cases: Sequence[str] = ()  # those asked for, since Boost.Test reports the rest as skipped too

    def run(self) -> Tally:
        with tempfile.TemporaryDirectory() as folder:
            report = Path(folder) / "report.xml"
            command = [part.replace("{report}", str(report)) for part in self.command]
            process = subprocess.run(
                command,
                env=os.environ | self.environment,
                cwd=ROOT,
                stdout=subprocess.PIPE,
                stderr=subprocess.STDOUT,
                text=True,
                errors="replace",
            )
            tally = self._read(report)
        tally.remarks += re.findall(r"^note: .*", process.stdout, re.M)
        # A crash or a sanitizer's finding is in no report.
        if process.returncode != 0 and not (process.returncode == NO_TESTS_RAN and tally.skipped):
            tally.failed = max(tally.failed, 1)
        if tally.failed:
            lines = process.stdout.splitlines()
            shown = lines if len(lines) <= 60 else [*lines[:45], "...", *lines[-15:]]
            tally.remarks.append("\n".join([f"FAILED: {' '.join(command)}", *shown]))
        return tally

    def _read(self, report: Path) -> Tally:
        tally = Tally()
        try:
            cases = ElementTree.parse(report).iter("testcase")
        except (OSError, ElementTree.ParseError):
            return Tally(failed=1)
        for case in cases:
            if case.find("failure") is not None or case.find("error") is not None:
                tally.failed += 1
            elif case.find("skipped") is None:
                tally.passed += 1
            elif not self.cases or f"{case.get('classname')}/{case.get('name')}" in self.cases:
                tally.skipped += 1
        return tally


def _suites(program: Path) -> dict[str, dict[str, str]]:
    """The labels of each case of each suite. Only Boost.Test's listing as a graph has them."""
    command = [str(program), "--list_content=DOT"]
    graph = subprocess.run(command, capture_output=True, text=True, check=True).stderr
    nodes = re.findall(r'^(tu\d+)\[.*label="(\w+)(.*)"', graph, re.M)
    names = {node: name for node, name, _ in nodes}
    parents = {child: parent for parent, child in re.findall(r"^(tu\d+) -> (tu\d+);", graph, re.M)}
    suites: dict[str, dict[str, str]] = {}
    for node, name, labels in nodes:
        if parents.get(node) in parents:
            suites.setdefault(names[parents[node]], {})[name] = labels
    return suites


class Suites:
    """The chosen suites on one back end, as rounds of jobs. Those of one round may run at once."""

    def __init__(self, build: Path, backend: str, pattern: str, quick: bool = False) -> None:
        self.program = build.resolve() / "test" / (PROGRAMS[backend] + ("-quick" if quick else ""))
        self.backend = backend
        self.pattern = pattern

    def plain(self, thorough: bool) -> Iterator[list[Job]]:
        settings = {"TEPHRA_TEST_ALL": "1"} if thorough else {}
        if self.backend != "cuda":
            yield self._jobs(self._cases(lambda *_: True), settings)
            return
        yield self._jobs(self._cases(lambda _, labels: "@exclusive" not in labels), settings)
        exclusive = self._cases(lambda _, labels: "@exclusive" in labels)
        # The routines' suites share one start of CUDA. The runtime's need a new process.
        shared = {
            suite: cases for suite, cases in exclusive.items() if re.search("_[sdcz]$", suite)
        }
        if shared:
            yield [self._job(shared, settings)]
        for suite in sorted(exclusive.keys() - shared.keys()):
            yield [self._job({suite: exclusive[suite]}, settings)]

    def as_a_generic_gpu(self) -> Iterator[list[Job]]:
        yield self._jobs(self._cases(lambda case, _: case.endswith("each_boundary")), GENERIC_GPU)

    def sanitized(self, tool: str) -> Iterator[list[Job]]:
        cases = self._cases(lambda _, labels: "@unsanitized" not in labels)
        settings = {"TEPHRA_TEST_RACECHECK": "1"} if tool == "racecheck" else {}
        yield self._jobs(
            cases, settings, "compute-sanitizer", f"--tool={tool}", "--error-exitcode=1"
        )

    def _cases(self, wanted: Callable[[str, str], bool]) -> Cases:
        chosen = {
            suite: [case for case, labels in cases.items() if wanted(case, labels)]
            for suite, cases in _suites(self.program).items()
            if re.search(self.pattern, suite)
        }
        return {suite: cases for suite, cases in chosen.items() if cases}

    def _jobs(self, cases: Cases, settings: dict[str, str], *wrapper: str) -> list[Job]:
        return [self._job({suite: cases[suite]}, settings, *wrapper) for suite in cases]

    def _job(self, cases: Cases, settings: dict[str, str], *wrapper: str) -> Job:
        environment = {"TEPHRA_DEVICE": self.backend, "TEPHRA_VIRTUAL_DEVICES": "8", **FEW_THREADS}
        logs = "--logger=HRF,error,stdout:JUNIT,message,{report}"
        selection = [f"--run_test={suite}/{','.join(cases[suite])}" for suite in cases]
        return Job(
            [*wrapper, str(self.program), logs, "--color_output=no", *selection],
            environment | settings,
            [f"{suite}/{case}" for suite in cases for case in cases[suite]],
        )


def _pytest(*arguments: str | Path) -> list[str]:
    return [sys.executable, "-m", "pytest", "-q", "--junitxml={report}", *map(str, arguments)]


def _pytest_files(folder: str, options: argparse.Namespace) -> list[Path]:
    """The slow ones first, if they are wanted."""
    files = sorted((ROOT / folder).glob("test_*.py"))
    files = [file for file in files if re.search(options.suite, file.stem)]
    slow = [file for file in files if file.stem in SLOW_PYTHON_TESTS]
    return (slow if options.all or options.suite else []) + [f for f in files if f not in slow]


def _python_jobs(options: argparse.Namespace) -> Iterator[list[Job]]:
    environment = {"TEPHRA_BUILD": str(options.build.resolve())}
    jobs = {f.stem: Job(_pytest(f), environment) for f in _pytest_files("test/python", options)}
    yield [job for name, job in jobs.items() if name != EXCLUSIVE_PYTHON_TEST]
    yield [job for name, job in jobs.items() if name == EXCLUSIVE_PYTHON_TEST]


def _package_jobs(options: argparse.Namespace) -> Iterator[list[Job]]:
    build = options.build.resolve()
    environment = {"PYTHONPATH": str(build / "bindings/python"), "TEPHRA_BUILD": str(build)}
    environment |= FEW_THREADS
    environment |= {"TEPHRA_TEST_GPU": "1"} if options.gpu else {}
    environment |= {"TEPHRA_TEST_ALL": "1"} if options.all else {}
    libraries = ["jax-cpu", "torch-cpu", "numpy-cpu"]
    libraries += ["jax-cuda", "torch-cuda", "cupy-cuda"] if options.gpu else []
    jobs = []
    for file in _pytest_files("test/python/package", options):
        parts = [["-k", name] for name in libraries] if file.stem in LIBRARY_TESTS else [[]]
        jobs += [Job(_pytest(file, *part), environment) for part in parts]
    yield jobs


def _rounds(group: str, options: argparse.Namespace) -> Iterator[list[Job]]:
    if group == "python":
        return _python_jobs(options)
    if group == "package":
        return _package_jobs(options)
    if group == "generic":
        return Suites(options.build, "emulated", options.suite).as_a_generic_gpu()
    quick = group == "emulated" and not (options.all or options.only)
    return Suites(options.build, group, options.suite, quick).plain(options.all)


def _run(label: str, rounds: Iterator[list[Job]]) -> Tally:
    start = time.monotonic()
    tally = Tally()
    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        for jobs in rounds:
            for result in pool.map(Job.run, jobs):
                tally.add(result)
                for remark in result.remarks:
                    print(remark, flush=True)
    seconds = time.monotonic() - start
    print(f"{label:<18} {tally}, {tally.skipped} skipped ({seconds:.0f} s)", flush=True)
    return tally


def main() -> int:
    parser = argparse.ArgumentParser(prog="./dev test", description=__doc__, allow_abbrev=False)
    parser.add_argument("--build", type=Path, required=True, help=argparse.SUPPRESS)
    parser.add_argument("--gpu", action="store_true", help=argparse.SUPPRESS)
    parser.add_argument("--some-families", action="store_true", help=argparse.SUPPRESS)
    parser.add_argument("--all", action="store_true", help="add the slow checks, as CI does")
    parser.add_argument("--only", nargs="+", choices=GROUPS, help="run just these")
    parser.add_argument("--suite", default="", help="suites that match this regular expression")
    parser.add_argument("--sanitize", action="store_true", help="add memcheck and racecheck (GPU)")
    options = parser.parse_args()

    lacking = {} if options.gpu else {"cuda": "a GPU and the CUDA toolkit"}
    if options.some_families:
        lacking["python"] = lacking["package"] = "every family"
    groups = options.only or [group for group in GROUPS if group not in lacking]
    if not (options.all or options.only):
        groups.remove("generic")
    for group in [*groups, *(["cuda"] if options.sanitize else [])]:
        if group in lacking:
            parser.error(f"that needs {lacking[group]}")

    runs = {group: _rounds(group, options) for group in groups}
    for tool in SANITIZER_TOOLS if options.sanitize else ():
        runs[f"cuda, {tool}"] = Suites(options.build, "cuda", options.suite).sanitized(tool)

    total = Tally()
    for label, rounds in runs.items():
        tally = _run(label, rounds)
        if tally.passed == 0 and not options.suite:
            tally.failed = max(tally.failed, 1)
        total.add(tally)
    if not options.only:
        for group, need in lacking.items():
            print(f"{group:<18} not run: it needs {need}")
    print(total)
    return 0 if total.passed and not total.failed else 1


if __name__ == "__main__":
    sys.exit(main())
