"""Runs clang-tidy on the sources of a build, generated ones and kernels included."""

import json
import os
import re
import shlex
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

# d and z take both sides of every `if complex`; s and c repeat their text.
_REPEATS = re.compile(r"_[sc](_\w+\.cu)?\.cpp$")
_IN_D = re.compile(r"_d(?=(_\w+\.cu)?\.cpp$)")
# A third of the analyser's usual budget, as in its shallow mode.
_SHALLOW = ["-Xclang", "-analyzer-config", "-Xclang", "max-nodes=75000"]


def _commands(build: Path) -> dict[str, list[str]]:
    """Each C++ file's flags. Kernels come in as the emulator compiles them."""
    commands: dict[str, list[str]] = {}
    for entry in json.loads((build / "compile_commands.json").read_text(encoding="utf-8")):
        file = entry["file"]
        if file.endswith(".cpp") and not _REPEATS.search(file):
            words = shlex.split(entry["command"])
            flags = [word for word in words if word.startswith(("-I", "-isystem", "-D", "-std"))]
            commands.setdefault(file, flags)
    return commands


def _is_analysed(file: str, flags: list[str]) -> bool:
    """The analyser takes most of the time, and far more on Boost.Test's macros. A kernel has more
    paths than it can follow, and runs under the emulator's sanitizers instead."""
    return not file.endswith(".cu.cpp") and "libsuites" not in " ".join(flags)


def _repeats_z(file: Path, is_analysed: bool) -> bool:
    """Whether this is code in d that came from the same template lines as its twin in z."""
    twin = file.with_name(_IN_D.sub("_z", file.name))
    if twin == file or not twin.exists():
        return False

    def outline(path: Path) -> list[str]:
        lines = path.read_text(encoding="utf-8").splitlines()
        return [line if line.startswith("#line") else "" for line in lines]

    has_other_paths = is_analysed and "is_complex" in file.read_text(encoding="utf-8")
    return outline(file) == outline(twin) and not has_other_paths


def main() -> int:
    build = Path(sys.argv[1])
    config = Path(__file__).resolve().parent.parent / ".clang-tidy"
    # For the sanitizers' headers, which come with the compiler.
    query = ["c++", "-print-file-name=include"]
    compiler_headers = subprocess.run(query, capture_output=True, text=True, check=True).stdout

    def tidy(file: str, flags: list[str]) -> bool:
        command = ["clang-tidy", "--quiet", f"--config-file={config}", file, "--", *flags]
        command += ["-idirafter", compiler_headers.strip()]
        if _is_analysed(file, flags):
            command += _SHALLOW
        else:
            command.insert(1, "--checks=-clang-analyzer-*")
        process = subprocess.run(command, cwd=build, capture_output=True, text=True)
        if process.returncode != 0:
            print(process.stdout + process.stderr, flush=True)
        return process.returncode == 0

    commands = _commands(build)
    # Some of them are generated, for targets that need not have been built.
    subprocess.run(["ninja", *commands], cwd=build, stdout=subprocess.DEVNULL, check=True)
    commands = {
        file: flags
        for file, flags in commands.items()
        if not _repeats_z(build / file, _is_analysed(file, flags))
    }
    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        clean = list(pool.map(tidy, commands, commands.values()))
    print(f"clang-tidy: {sum(clean)} of {len(clean)} files are clean")
    return 0 if clean and all(clean) else 1


if __name__ == "__main__":
    sys.exit(main())
