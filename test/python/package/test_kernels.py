"""The package's copy of tephra.cuh, and the manual's kernels through CuPy."""

from pathlib import Path

import numpy as np
import pytest
import tephra
from conftest import samples
from libraries import library_named

PAGE = "docs/kernels.md"


@pytest.fixture(scope="module")
def cp():
    library_named("cupy-cuda")
    return pytest.importorskip("cupy")


def kernel(cp, number, name):
    options = ("-std=c++17", f"-I{tephra.get_include()}")
    return cp.RawKernel(samples(PAGE, "cuda")[number], name, options=options)


def test_the_package_has_the_librarys_header(build):
    own = Path(tephra.get_include(), "tephra.cuh")
    assert own.read_bytes() == (build / "bindings/cuda/tephra.cuh").read_bytes()


@pytest.mark.usefixtures("cp")
def test_the_manuals_raw_kernel(capsys):
    (text,) = samples(PAGE, "python")
    exec(text, {})
    assert capsys.readouterr().out == "True\n"


def test_the_manuals_kernel_for_warps(cp):
    rng = np.random.default_rng(0)
    a, b = rng.normal(size=(11, 12, 12)), rng.normal(size=(11, 12, 1))
    x, info = cp.asarray(b), cp.full(11, -7, cp.int32)
    kernel(cp, 0, "solve")((2,), (128,), (cp.asarray(a), x, info, cp.int32(11)))
    assert not info.any()
    np.testing.assert_allclose(a.transpose(0, 2, 1) @ x.get(), b, atol=1e-10)


@pytest.mark.parametrize(
    ("threads", "n", "expected"),
    [((128,), 96, 0), ((8, 4, 3), 45, 0), (None, 45, 0), ((48,), 45, -103), ((64,), 97, -1)],
)
def test_the_manuals_kernel_for_blocks_of_any_shape(cp, threads, n, expected):
    rng = np.random.default_rng(0)
    t, y = rng.uniform(0, 30, size=(3, n, 1)), rng.normal(size=(3, n, 1))
    x, info = cp.asarray(y), cp.full(3, -7, cp.int32)
    fit = kernel(cp, 1, "fit")
    fit.max_dynamic_shared_size_bytes = 64 * 1024
    threads = threads or (fit.max_threads_per_block,)
    fit((3,), threads, (cp.int32(n), cp.asarray(t), x, info), shared_mem=64 * 1024)
    assert info.get().tolist() == [expected] * 3
    K = np.exp(-((t - t.transpose(0, 2, 1)) ** 2)) + 0.01 * np.eye(n)
    np.testing.assert_allclose(K @ x.get() if expected == 0 else x.get(), y, atol=1e-10)
