"""Runs clang-tidy on the sources of a build, generated ones and kernels included."""

import hashlib
import json
import os
import re
import shlex
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

CONFIG = Path(__file__).resolve().parent.parent / ".clang-tidy"
# An empty file for each clean run, named by a hash of all that clang-tidy read.
CLEAN_RUNS = Path(os.environ.get("XDG_CACHE_HOME", Path.home() / ".cache")) / "tephra" / "tidy"

_PRECISION = re.compile(r"_([sdcz]|ds|zc)(?=(_\w+\.cu|\.test|\.benchmark)?\.cpp$)")


@dataclass(frozen=True)
class Run:
    file: Path
    flags: list[str]
    checks: str  # changes to those of .clang-tidy


def _output(*command: str, cwd: Path | None = None) -> bytes:
    return subprocess.run(command, cwd=cwd, stdout=subprocess.PIPE, check=True).stdout


def _commands(build: Path) -> dict[str, list[str]]:
    """Each C++ file's flags. Kernels come in as the emulator compiles them."""
    commands: dict[str, list[str]] = {}
    for entry in json.loads((build / "compile_commands.json").read_text(encoding="utf-8")):
        if entry["file"].endswith(".cpp") and "/nanobind/" not in entry["file"]:
            words = shlex.split(entry["command"])
            flags = [word for word in words if word.startswith(("-I", "-isystem", "-D", "-std"))]
            commands.setdefault(entry["file"], flags)
    return commands


def _paths_of(file: Path) -> tuple[str, ...]:
    """Alike for two precisions that took the same lines of a template, and the same branches."""
    text = file.read_text(encoding="utf-8")
    is_complex = re.search(r"_(c|z|zc)[._]", file.name) is not None
    outline = [line if line.startswith("#line") else "" for line in text.splitlines()]
    return (*outline, str(is_complex and "is_complex" in text))


def _runs(build: Path, commands: dict[str, list[str]]) -> list[Run]:
    """A template's precisions are linted as one file, which reads its headers once and shows that
    they can be merged. The analyser takes each distinct set of paths, but none in the suites,
    where it gets lost in Boost.Test's macros."""
    groups: dict[str, list[str]] = {}
    for file in commands:
        groups.setdefault(_PRECISION.sub("_all", file), []).append(file)
    runs = []
    for name, files in groups.items():
        flags = commands[files[0]]
        is_suite = "libsuites" in " ".join(flags)
        if len(files) == 1:
            runs.append(Run(Path(files[0]), flags, "-clang-analyzer-*" if is_suite else ""))
            continue
        merged = Path("tidy") / name
        (build / merged).parent.mkdir(parents=True, exist_ok=True)
        (build / merged).write_bytes(b"".join((build / file).read_bytes() for file in files))
        runs.append(Run(merged, flags, "-clang-analyzer-*"))
        distinct = {} if is_suite else {_paths_of(build / file): file for file in files}
        runs += [Run(Path(file), flags, "-*,clang-analyzer-*") for file in distinct.values()]
    return runs


def main() -> int:
    build = Path(sys.argv[1])
    # For the sanitizers' headers, which come with the compiler.
    compiler_headers = _output("c++", "-print-file-name=include").decode().strip()
    settings = _output("clang-tidy", "--version") + CONFIG.read_bytes()
    CLEAN_RUNS.mkdir(parents=True, exist_ok=True)

    def tidy(run: Run) -> bool:
        text = _output(
            "c++", "-E", "-fdirectives-only", "-CC", *run.flags, str(run.file), cwd=build
        )
        clean_run = CLEAN_RUNS / hashlib.sha256(settings + repr(run).encode() + text).hexdigest()
        if clean_run.exists():
            return True
        command = ["clang-tidy", "--quiet", f"--config-file={CONFIG}", f"--checks={run.checks}"]
        command += [str(run.file), "--", *run.flags, "-idirafter", compiler_headers]
        process = subprocess.run(command, cwd=build, capture_output=True, text=True)
        if process.returncode == 0:
            clean_run.touch()
        else:
            print(process.stdout + process.stderr, flush=True)
        return process.returncode == 0

    commands = _commands(build)
    # Some of them are generated, for targets that need not have been built.
    _output("ninja", *commands, cwd=build)
    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        clean = list(pool.map(tidy, _runs(build, commands)))
    print(f"clang-tidy: {sum(clean)} of {len(clean)} runs are clean")
    return 0 if clean and all(clean) else 1


if __name__ == "__main__":
    sys.exit(main())
