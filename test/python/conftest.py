import json
import os
import re
import subprocess
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
HERE = Path(__file__).parent
STRICT = ["-pedantic", "-Wall", "-Wextra", "-Werror"]


def without_progress(output):
    return re.sub(r"^\[\d+/\d+\] .*\n", "", output, flags=re.M)


def run(*command, check=True, cwd=None, **environment):
    """Runs a program with no TEPHRA_ setting but those given."""
    inherited = {name: value for name, value in os.environ.items() if "TEPHRA" not in name}
    process = subprocess.run(
        [str(part) for part in command],
        env=inherited | {name: str(value) for name, value in environment.items()},
        cwd=cwd,
        capture_output=True,
        text=True,
    )
    assert not check or process.returncode == 0, without_progress(process.stdout + process.stderr)
    return process


def samples(page, language):
    """The fenced blocks of a page of the manual."""
    return re.findall(rf"^```{language}\n(.*?)^```$", (ROOT / page).read_text(), re.M | re.S)


def install(build, folder):
    """Installs a build, and moves its prefix away from the place that it was made for."""
    run("meson", "install", "-C", build, "--no-rebuild", "--destdir", folder / "stage")
    options = json.loads((build / "meson-info/intro-buildoptions.json").read_text())
    (prefix,) = (option["value"] for option in options if option["name"] == "prefix")
    return (folder / "stage" / prefix.lstrip("/")).rename(folder / "moved")


def flags_of(prefix, package="tephra"):
    (file,) = prefix.rglob("tephra.pc")
    asked = ["--static", "--cflags", "--libs", package]
    return run("pkg-config", *asked, PKG_CONFIG_PATH=file.parent).stdout.split()


def include_flags(flags):
    """Those that name folders of headers. -isystem takes its folder as a word of its own."""
    pairs = zip(["", *flags], flags, strict=False)
    return [flag for before, flag in pairs if flag.startswith("-I") or "-isystem" in (before, flag)]


def check_nvcc_builds_with(flags, folder):
    run("nvcc", HERE / "user_kernel.cu", *flags, "-o", folder / "kernel")
    assert run(folder / "kernel", TEPHRA_DEVICE="cpu").stdout == "0: 2 0.5 2 1\n"


def check_demo(program):
    output = run(program, 9).stdout
    assert float(re.search(r"error: +(\S+)", output)[1]) < 5e-5


def check_user_program(program):
    result = run(program)
    assert re.fullmatch(r"(cpu|cuda) \d 1 2\n", result.stdout)
    assert result.stderr == ""


@pytest.fixture(scope="session", autouse=True)
def ccache_across_runs(tmp_path_factory):
    """Each run has a new folder, whose name comes into the commands of the builds made there."""
    os.environ["CCACHE_BASEDIR"] = str(tmp_path_factory.getbasetemp())


@pytest.fixture(scope="session")
def build():
    """The build folder under test."""
    assert "TEPHRA_BUILD" in os.environ, "run these with ./dev test, or set TEPHRA_BUILD"
    return Path(os.environ["TEPHRA_BUILD"])


def needs(build, macro):
    if f"#define {macro}" not in (build / "generated/magma_config.h").read_text():
        pytest.skip(f"this build has no {macro}")


@pytest.fixture(scope="module")
def needs_double(build):
    needs(build, "TEPHRA_HAVE_D")


@pytest.fixture(scope="module")
def needs_cuda(build):
    needs(build, "MAGMA_HAVE_CUDA")


@pytest.fixture(scope="module")
def prefix(build, tmp_path_factory):
    return install(build, tmp_path_factory.mktemp("installed"))


@pytest.fixture(scope="module")
def flags(prefix):
    """What pkg-config gives for an installed copy."""
    return flags_of(prefix)
