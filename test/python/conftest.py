import os
import subprocess
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]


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
    assert not check or process.returncode == 0, process.stdout + process.stderr
    return process


@pytest.fixture(scope="session")
def build():
    """The build folder under test."""
    assert "TEPHRA_BUILD" in os.environ, "run these with ./dev test, or set TEPHRA_BUILD"
    return Path(os.environ["TEPHRA_BUILD"])


@pytest.fixture(scope="module")
def needs_double(build):
    if not (build / "examples/hires").exists():
        pytest.skip("these programs are in double precision")


@pytest.fixture(scope="module")
def flags(build, tmp_path_factory):
    """What pkg-config gives for an installed copy."""
    stage = tmp_path_factory.mktemp("stage")
    run("meson", "install", "-C", build, "--no-rebuild", "--destdir", stage)
    (package,) = stage.rglob("tephra.pc")
    assert not list(stage.rglob("libmagma*")) and not list(stage.rglob("*.hpp"))
    prefix = run("pkg-config", "--variable=prefix", package).stdout.strip()
    package.write_text(
        package.read_text().replace(f"prefix={prefix}", f"prefix={stage}{prefix}", 1)
    )
    return run("pkg-config", "--cflags", "--libs", package).stdout.split()
