"""On a GPU: streams, graphs, and host arrays beside it."""

import sys

import numpy as np
import pytest
from conftest import run
from libraries import DTYPES, HAS_GPU, library_named
from problems import PROBLEMS, assert_close, with_values
from tephra import linalg

pytestmark = pytest.mark.skipif(not HAS_GPU, reason="needs a GPU")
DTYPE = DTYPES[0]


@pytest.fixture(scope="module")
def pytorch():
    return library_named("torch-cuda")


@pytest.fixture(scope="module")
def cupy():
    return library_named("cupy-cuda")


@pytest.mark.parametrize("problem", PROBLEMS, ids=repr)
@pytest.mark.parametrize("orders", [[6], [150], [3, 40, 3]], ids=str)
def test_a_graph_captures_a_call_with_no_warm_up(pytorch, problem, orders):
    rng = np.random.default_rng(0)
    listed = len(orders) > 1

    def members():
        return [problem.inputs(rng, () if listed else (5,), n, DTYPE) for n in orders]

    given = [[pytorch.put(x) for x in each] for each in zip(*members(), strict=True)]
    graph = pytorch.torch.cuda.CUDAGraph()
    with pytorch.torch.cuda.graph(graph):
        result = problem.call(*(x if listed else x[0] for x in given), check=False)[0]
    for _ in range(2):
        fresh = members()
        for tensors, arrays in zip(given, zip(*fresh, strict=True), strict=True):
            for tensor, array in zip(tensors, arrays, strict=True):
                tensor.copy_(pytorch.put(array))
        graph.replay()
        for found, inputs, n in zip(result if listed else [result], fresh, orders, strict=True):
            assert_close(pytorch.get(found), problem.expected(*inputs)[0], DTYPE, n)


@pytest.mark.parametrize(("m", "n"), [(6, 3), (300, 70), (20, 50)])
def test_a_graph_captures_qr_and_least_squares(pytorch, m, n):
    a, b = np.eye(m, n, dtype=DTYPE)[None], np.ones((1, m, 1), DTYPE)
    given = pytorch.put(0 * a), pytorch.put(b)
    graph = pytorch.torch.cuda.CUDAGraph()
    with pytorch.torch.cuda.graph(graph):
        (q, r), fit = linalg.qr(given[0]), linalg.lstsq(*given, check=False)
    given[0].copy_(pytorch.put(2 * a))
    graph.replay()
    assert_close(pytorch.get(q) @ pytorch.get(r), 2 * a, DTYPE, m)
    assert_close(pytorch.get(fit.solution), a.swapaxes(1, 2) @ b / 2, DTYPE, m)
    assert pytorch.get(fit.rank).tolist() == [min(m, n)]


@pytest.mark.parametrize("n", [3, 20, 150])
def test_a_graph_captures_eigenvalues_and_singular_values(pytorch, n):
    values = np.linspace(1, 2, n)
    a = with_values(np.random.default_rng(0), [values] * 3, n, n, DTYPE, hermitian=True)
    given = pytorch.put(0 * a)
    graph = pytorch.torch.cuda.CUDAGraph()
    with pytorch.torch.cuda.graph(graph):
        w, s = linalg.eigh(given, check=False).eigenvalues, linalg.svd(given, check=False).S
        inverse, rank = linalg.pinv(given, check=False), linalg.matrix_rank(given, check=False)
    given.copy_(pytorch.put(a))
    graph.replay()
    for found in (pytorch.get(w), pytorch.get(s)[:, ::-1]):
        assert_close(found, np.tile(values, (3, 1)), DTYPE, n)
    assert_close(pytorch.get(inverse), np.linalg.inv(a), DTYPE, n)
    assert pytorch.get(rank).tolist() == [n] * 3


def test_a_call_that_checks_refuses_a_capture_and_leaves_it_whole(pytorch):
    a = pytorch.put(2 * np.eye(3, dtype=DTYPE))
    graph = pytorch.torch.cuda.CUDAGraph()
    with pytorch.torch.cuda.graph(graph):
        with pytest.raises(RuntimeError, match="check=False"):
            linalg.inv(a)
        x = linalg.inv(a, check=False)
    graph.replay()
    assert pytorch.get(x).trace() == 1.5


def test_pytorchs_current_stream_is_used_and_not_waited_for(pytorch):
    torch = pytorch.torch
    a, later = (pytorch.put(scale * np.eye(3, dtype=DTYPE)) for scale in (1, 2))
    stream = torch.cuda.Stream()
    with torch.cuda.stream(stream):
        linalg.inv(a, check=False)  # which loads its kernel
        torch.cuda.synchronize()
        torch.cuda._sleep(2_000_000_000)
        x = linalg.inv(a.copy_(later), check=False)
        assert not stream.query()
        assert pytorch.get(x).trace() == 1.5


def test_cupys_current_stream_can_be_captured(cupy):
    a = cupy.put(np.eye(3, dtype=DTYPE))
    with cupy.cupy.cuda.Stream(non_blocking=True) as stream:
        stream.begin_capture()
        x = linalg.cholesky(a, check=False)
        graph = stream.end_capture()
        a *= 4
        graph.launch(stream)
        assert cupy.get(x).trace() == 6


def test_host_and_device_arrays_take_turns_but_do_not_mix(pytorch, cupy):
    a = 2 * np.eye(40, dtype=DTYPE)
    on_gpu = pytorch.put(a)
    for array in (a, on_gpu, on_gpu.cpu(), cupy.put(a), on_gpu.cpu().pin_memory(), a):
        assert float(linalg.inv(array).real.sum()) == 20
    with pytest.raises(ValueError, match="on cuda:0 and cpu"):
        linalg.solve(on_gpu, on_gpu.cpu())
    with pytest.raises(TypeError, match="cupy"):
        linalg.solve(on_gpu, cupy.put(a))


def test_a_large_matrix_finds_cublas_and_a_gpu_array_never_goes_to_the_cpu(cupy):
    script = f"""if True:
        import cupy, numpy, tephra
        a = cupy.asarray(2 * numpy.eye(3000, dtype="{DTYPE}"))
        print(tephra.linalg.solve(a, a).get().trace().real)
        print("libcublas" in open("/proc/self/maps").read())"""
    assert run(sys.executable, "-c", script).stdout == "3000.0\nTrue\n"
    refusal = run(sys.executable, "-c", script, check=False, TEPHRA_DEVICE="cpu").stderr
    assert "the arrays are on a GPU" in refusal
