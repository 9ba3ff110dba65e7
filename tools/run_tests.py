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
GROUPS = (*PROGRAMS, "python")
SANITIZER_TOOLS = ("memcheck", "racecheck")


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
        if process.returncode != 0:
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


def _suite_jobs(build: Path, backend: str, pattern: str, tool: str | None) -> Iterator[list[Job]]:
    """Rounds of jobs. Those of one round may run at once."""
    program = build.resolve() / "test" / PROGRAMS[backend]
    wrapper = ["compute-sanitizer", f"--tool={tool}", "--error-exitcode=1"] if tool else []
    # Many processes share the cores, so their idle threads must not spin.
    environment = {
        "TEPHRA_DEVICE": backend,
        "TEPHRA_VIRTUAL_DEVICES": "8",
        "OPENBLAS_NUM_THREADS": "1",
        "OMP_NUM_THREADS": "2",
        "OMP_WAIT_POLICY": "passive",
    }
    if tool == "racecheck":
        environment["TEPHRA_TEST_RACECHECK"] = "1"

    logs = "--logger=HRF,error,stdout:JUNIT,message,{report}"
    command = [*wrapper, str(program), logs, "--color_output=no"]
    suites = {name: cases for name, cases in _suites(program).items() if re.search(pattern, name)}

    def jobs(wanted: Callable[[str], bool]) -> Iterator[Job]:
        for suite, cases in suites.items():
            if chosen := [case for case, labels in cases.items() if wanted(labels)]:
                selection = f"--run_test={suite}/{','.join(chosen)}"
                yield Job([*command, selection], environment, [f"{suite}/{c}" for c in chosen])

    if tool:
        yield list(jobs(lambda labels: "@unsanitized" not in labels))
    elif backend == "cuda":
        yield list(jobs(lambda labels: "@exclusive" not in labels))
        yield from ([job] for job in jobs(lambda labels: "@exclusive" in labels))
    else:
        yield list(jobs(lambda _: True))


def _python_jobs(build: Path, pattern: str) -> Iterator[list[Job]]:
    pytest = [sys.executable, "-m", "pytest", "-q", "--junitxml={report}"]
    files = sorted((ROOT / "test" / "python").glob("test_*.py"))
    files = [file for file in files if re.search(pattern, file.stem)]
    yield [Job([*pytest, str(file)], {"TEPHRA_BUILD": str(build.resolve())}) for file in files]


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
    parser = argparse.ArgumentParser(prog="./dev test", description=__doc__)
    parser.add_argument("--build", type=Path, required=True, help=argparse.SUPPRESS)
    parser.add_argument("--gpu", action="store_true", help=argparse.SUPPRESS)
    parser.add_argument("--some-families", action="store_true", help=argparse.SUPPRESS)
    parser.add_argument("--only", nargs="+", choices=GROUPS, help="run just these")
    parser.add_argument("--suite", default="", help="suites that match this regular expression")
    parser.add_argument("--sanitize", action="store_true", help="add memcheck and racecheck (GPU)")
    options = parser.parse_args()

    lacking = {} if options.gpu else {"cuda": "a GPU and the CUDA toolkit"}
    if options.some_families:
        lacking["python"] = "every family"
    groups = options.only or [group for group in GROUPS if group not in lacking]
    for group in [*groups, *(["cuda"] if options.sanitize else [])]:
        if group in lacking:
            parser.error(f"that needs {lacking[group]}")

    runs = {
        group: _python_jobs(options.build, options.suite)
        if group == "python"
        else _suite_jobs(options.build, group, options.suite, None)
        for group in groups
    }
    for tool in SANITIZER_TOOLS if options.sanitize else ():
        runs[f"cuda, {tool}"] = _suite_jobs(options.build, "cuda", options.suite, tool)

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
