"""Programs on a machine, or in a process, that is not as the library would like it."""

import os

import pytest
from conftest import HERE, STRICT, run


@pytest.fixture(scope="module")
def program(needs_double, flags, tmp_path_factory):
    path = tmp_path_factory.mktemp("surroundings") / "program"
    run("c++", "-std=c++17", *STRICT, HERE / "surroundings.cpp", *flags, "-o", path)
    return path


@pytest.mark.parametrize("stacks", [{}, {"OMP_STACKSIZE": "100M"}, {"OMP_STACKSIZE": "1000000"}])
def test_threads_that_cannot_be_started_are_done_without(program, stacks):
    threads = {"OMP_NUM_THREADS": 256, "OPENBLAS_NUM_THREADS": 1, **stacks}
    assert run(program, "few_threads", TEPHRA_DEVICE="cpu", **threads).stdout == "right\n"


@pytest.mark.parametrize("surroundings", ["tf32", "opened_cusparse", "reset", "no_room_for_a_pool"])
def test_on_a_gpu(program, flags, surroundings):
    folders = [flag[2:] for flag in flags if flag.startswith("-L")]
    path = ":".join([*folders, os.environ.get("LD_LIBRARY_PATH", "")])
    override = int(surroundings == "tf32")
    output = run(program, surroundings, NVIDIA_TF32_OVERRIDE=override, LD_LIBRARY_PATH=path).stdout
    if output == "no GPU\n":
        pytest.skip("it needs a GPU")
    assert output == "right\n"


@pytest.fixture(scope="module")
def on_machine(needs_cuda, program, flags):
    mock = program.with_name("mock.so")
    run("cc", "-shared", "-fPIC", *STRICT, HERE / "unusable_gpu.c", *flags, "-o", mock)
    return lambda machine, **more: run(program, "tf32", LD_PRELOAD=mock, MACHINE=machine, **more)


@pytest.mark.parametrize("machine", ["no driver", "no device"])
def test_a_machine_with_no_gpu_gets_the_cpu(on_machine, machine):
    assert on_machine(machine).stderr == ""


@pytest.mark.parametrize(
    ("machine", "cause"),
    [
        ("old driver", "driver version is insufficient"),
        ("mismatch", "driver combination"),
        ("old card", "Tesla V100 is older than sm_75"),
    ],
)
def test_a_gpu_that_cannot_be_used_is_an_error(on_machine, machine, cause):
    (line,) = on_machine(machine).stderr.splitlines()
    assert cause in line and "TEPHRA_DEVICE=cpu" in line
    assert on_machine(machine, TEPHRA_DEVICE="cpu").stderr == ""
