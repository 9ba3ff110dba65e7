"""The package as a whole, and what is particular to NumPy."""

import os
import re
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest
import tephra
from conftest import run, samples
from libraries import DTYPES, framework, needs_double
from problems import general
from tephra import _native, linalg

pytestmark = needs_double
PAGES = ("README.md", "docs/python.md", "docs/python-frameworks.md")


def python(script, **environment):
    return run(sys.executable, "-c", script, **environment).stdout


def test_host_arrays_load_no_framework_and_no_library_of_cudas():
    """With that setting, any use of the default back end would fail."""
    script = """if True:
        import sys, numpy, tephra
        for n, count in [(4, 500), (60, 100), (300, 1)]:
            a = numpy.tile(numpy.eye(n), (count, 1, 1))
            tephra.linalg.solve(a, a), tephra.linalg.inv([*a]), tephra.linalg.cholesky(a)
        print({"torch", "jax", "cupy", "scipy"} & set(sys.modules))
        print(open("/proc/self/maps").read())"""
    output = python(script, TEPHRA_DEVICE="neither")
    assert output.startswith("set()\n") and "_native" in output
    assert not re.search(r"lib(cuda|cublas)", output)


def test_the_module_needs_and_exports_nothing_of_cudas_or_magmas():
    assert "libcu" not in run("readelf", "--dynamic", _native.__file__).stdout
    symbols = run("nm", "--dynamic", "--defined-only", "--just-symbols", _native.__file__).stdout
    assert symbols.split() == ["PyInit__native"]
    assert (Path(tephra.__file__).parent / "py.typed").exists()


def test_other_threads_run_during_a_call():
    a = general(np.random.default_rng(0), (), 1500, float)
    moments, done = [], threading.Event()

    def tick():
        while not done.wait(0.001):
            moments.append(time.perf_counter())

    thread = threading.Thread(target=tick)
    thread.start()
    start = time.perf_counter()
    linalg.inv(a)
    third = (time.perf_counter() - start) / 3
    done.set()
    thread.join()
    assert any(start + third < moment < start + 2 * third for moment in moments)


def test_threads_get_their_own_answers_and_errors():
    def work(number):
        a = np.tile(np.eye(6) * (number + 1), (200, 1, 1))
        assert linalg.inv(a) == pytest.approx(a / (number + 1) ** 2)
        a[number] = 0
        with pytest.raises(linalg.MemberError) as raised:
            linalg.inv(a)
        return raised.value.index[0]

    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(work, range(100))) == list(range(100))


def test_a_forked_child_goes_on():
    script = """if True:
        import os, numpy, tephra
        a = numpy.tile(4 * numpy.eye(8), (5000, 1, 1))
        tephra.linalg.cholesky(a)
        if os.fork() == 0:
            print(tephra.linalg.cholesky(a).max(), flush=True)
            os._exit(0)
        os.wait()"""
    assert python(script, OMP_NUM_THREADS=2) == "2.0\n"


def test_nested_lists_are_numpys():
    x = linalg.solve([[2, 0], [0, 4]], (1, 2))
    assert type(x) is np.ndarray and x.tolist() == [0.5, 0.5]
    assert linalg.lu_solve(([[2, 0], [0, 4]], [1, 1]), [4, 2], check=0).tolist() == [1, 1]


@pytest.mark.parametrize("dtype", DTYPES)
def test_memory_that_dlpack_cannot_describe(dtype):
    a = general(np.random.default_rng(0), (50,), 4, dtype)
    expected = linalg.inv(a)
    odd = [a.astype(dtype.newbyteorder()), np.broadcast_to(a, a.shape)]
    for offset in (1, dtype.itemsize // 2):
        odd.append(
            np.frombuffer(bytes(offset) + a.tobytes(), dtype, offset=offset).reshape(a.shape)
        )
        records = np.zeros(a.shape, [("value", dtype), ("gap", f"V{offset}")])
        records["value"] = a
        odd.append(records["value"])
    for array in odd:
        np.testing.assert_array_equal(linalg.inv(array), expected)


def test_a_mask_is_not_ignored():
    with pytest.raises(TypeError, match="MaskedArray"):
        linalg.inv(np.ma.masked_equal(np.eye(2), 0))


def test_a_batch_past_the_limit_is_refused():
    with pytest.raises(ValueError, match="2147483647 matrices at most"):
        linalg.inv(np.broadcast_to(np.empty((0, 0)), (2**31, 0, 0)))


def test_calls_leave_no_memory_behind():
    def resident():
        return int(Path("/proc/self/statm").read_text().split()[1]) * os.sysconf("SC_PAGESIZE")

    def work():
        for _ in range(300):
            a = np.zeros((200, 10, 20))[..., ::2]
            linalg.inv([*a[:20]], check=False)
            with pytest.raises(linalg.LinAlgError):
                linalg.solve(a, a)

    work()
    before = resident()
    work()
    assert resident() - before < 8 << 20


@pytest.mark.parametrize("text", [text for page in PAGES for text in samples(page, "python")])
def test_the_manuals_samples_print_what_they_say(text):
    for name in re.findall(r"\b(torch|jax)\b", text):
        framework(name)
    assert python(text).splitlines() == re.findall(r"# prints (.*)", text)
