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
