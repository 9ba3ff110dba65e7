"""One call with default arguments, on arrays that are stored by rows, with its results allocated.

On a GPU, Tephra gets PyTorch's tensors, and then JAX's arrays under jit. On a CPU it gets NumPy's.
"""

from collections.abc import Iterator
from typing import Any

import numpy as np
from tephra import linalg

from bench.python.timing import Row, milliseconds

ROUTINES = ("solve", "inv", "slogdet", "cholesky")
ORDERS = {"cuda": (3, 4, 8, 16, 32, 64, 128, 256), "cpu": (4, 8, 13, 16, 24, 32)}
ENTRIES = {"cuda": 1 << 24, "cpu": 1 << 21}
MOST_MATRICES = 1 << 18


def _inputs(routine: str, uniform: Any, n: int) -> list[Any]:
    a = uniform.reshape(-1, n, n)
    if routine == "cholesky":
        return [(a + a.swapaxes(1, 2)) / 2 + n * np.eye(n, dtype=a.dtype)]
    return [a, a[::-1, :, :1].copy()] if routine == "solve" else [a]


def _check(routine: str, inputs: list[Any], result: Any) -> None:
    """With LAPACK's test ratio, or for a determinant by the condition number."""
    a, x = inputs[0].astype(float), result.astype(float)
    n, roundoff = a.shape[-1], np.finfo(result.dtype).eps

    def norm(matrices: Any) -> Any:
        return np.linalg.norm(matrices, 1, (1, 2))

    if routine == "slogdet":
        errors = abs(x - np.linalg.slogdet(a)[1]) / (np.linalg.cond(a, 1) + abs(x))
    elif routine == "cholesky":
        errors = norm(x @ x.swapaxes(1, 2) - a) / norm(a)
    else:
        errors = norm(a @ x - (inputs[1] if routine == "solve" else np.eye(n))) / norm(a) / norm(x)
    if not errors.max() < 30 * n * roundoff:
        raise RuntimeError(f"{routine} of order {n} is wrong")


def _last(results: Any) -> Any:
    return results[-1] if isinstance(results, tuple) else results


def _on_the_cpu(routine: str, inputs: list[Any]) -> Row:
    ours, theirs = getattr(linalg, routine), getattr(np.linalg, routine)
    _check(routine, [x[:16] for x in inputs], _last(ours(*inputs))[:16])
    return {
        "tephra_ms": milliseconds(lambda: ours(*inputs)),
        "numpy_ms": milliseconds(lambda: theirs(*inputs)),
    }


def _on_a_gpu(routine: str, inputs: list[Any]) -> Row:
    import jax
    import torch

    tensors = [torch.from_numpy(x).cuda() for x in inputs]
    arrays = [jax.device_put(x, jax.devices("cuda")[0]) for x in inputs]
    ours = getattr(linalg, routine)
    jitted = jax.jit(ours)
    for result in (_last(ours(*tensors))[-4:].cpu(), _last(jitted(*arrays))[-4:]):
        _check(routine, [x[-4:] for x in inputs], np.asarray(result))

    def with_torch(function: Any) -> float:
        return milliseconds(lambda: (function(*tensors), torch.cuda.synchronize()))

    def with_jax(function: Any) -> float:
        return milliseconds(lambda: jax.block_until_ready(function(*arrays)))

    return {
        "tephra_ms": with_torch(ours),
        "torch_ms": with_torch(getattr(torch.linalg, routine)),
        "jax_ms": with_jax(jax.jit(getattr(jax.numpy.linalg, routine))),
        "tephra_in_jax_ms": with_jax(jitted),
    }


def rows(device: str) -> Iterator[Row]:
    uniform = np.random.default_rng(0).uniform(-1, 1, ENTRIES[device])
    entries: dict[str, Any] = {"s": uniform.astype(np.float32), "d": uniform}
    for routine in ROUTINES:
        for precision, values in entries.items():
            for n in ORDERS[device]:
                count = min(len(values) // n**2, MOST_MATRICES)
                inputs = _inputs(routine, values[: count * n**2], n)
                times = (_on_a_gpu if device == "cuda" else _on_the_cpu)(routine, inputs)
                yield {"routine": routine, "precision": precision, "shape": f"{n}x{count}"} | times
