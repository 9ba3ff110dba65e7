"""pip builds and installs the package, as it would for a user with no CUDA toolkit."""

import sys

from conftest import run
from scratch import QUICKLY, commit_project

USE = """if True:
    import importlib.metadata, numpy, tephra
    print(tephra.__version__ == importlib.metadata.version("tephra"), tephra.precisions)
    print(tephra.has_cuda, "site-packages" in tephra.__file__)
    print(tephra.linalg.solve(2 * numpy.eye(2), numpy.ones(2)))
    try:
        tephra.linalg.inv(numpy.eye(2, dtype="float32"))
    except TypeError as error:
        print(error)
    print({x.parts[0] for x in importlib.metadata.files("tephra") if "-" not in x.parts[0]})"""


def test_a_wheel_from_a_git_url_works_in_a_new_environment_and_has_types(tmp_path):
    project = commit_project(tmp_path / "project")
    run(sys.executable, "-m", "venv", tmp_path / "venv")
    python = tmp_path / "venv/bin/python"
    options = [f"--config-settings=setup-args={x}" for x in (*QUICKLY, "-Dprecisions=d")]
    pip = [python, "-m", "pip"]
    run(*pip, "wheel", "--no-deps", *options, f"git+file://{project}", cwd=tmp_path, PYTHONPATH="")
    project.rename(tmp_path / "gone")
    run(*pip, "install", *tmp_path.glob("tephra-*.whl"), PYTHONPATH="")
    assert run(python, "-c", USE, cwd=tmp_path, PYTHONPATH="").stdout.splitlines() == [
        "True ('d',)",
        "False True",
        "[0.5 0.5]",
        "this build of Tephra has no float32",
        "{'tephra'}",
    ]
    (package,) = tmp_path.glob("venv/lib/*/site-packages/tephra")
    assert {"py.typed", "_native.pyi", "torch_crossovers.csv"} < {x.name for x in package.iterdir()}
    assert (package / "include/tephra.cuh").is_file()
