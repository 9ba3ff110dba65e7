"""qr and lstsq by the method of table.py. qr is thin, and lstsq has one right-hand side.

A peer that is left out has empty cells. The peers take seconds at some shapes.
"""

from collections.abc import Callable, Iterator, Sequence
from typing import Any

import numpy as np
from tephra import linalg

from bench.python.table import ENTRIES, MOST_MATRICES, ORDERS
from bench.python.timing import Row, milliseconds

TALL = {
    "cuda": [(16, 4), (64, 16), (256, 32), (1024, 64), (512, 128)],
    "cpu": [(16, 4), (64, 16), (256, 32)],
}
SAMPLE = 4


def _check(routine: str, inputs: list[Any], results: Sequence[Any]) -> None:
    """With LAPACK's test ratios, on the last few members."""
    a, *sides = (x[-SAMPLE:].astype(float) for x in inputs)
    m, n = a.shape[1:]

    def fetched(x: Any) -> Any:
        return np.array(x[-SAMPLE:].tolist())

    def norm(matrices: Any) -> Any:
        return np.linalg.norm(matrices, 1, (1, 2))

    if routine == "qr":
        q, r = map(fetched, results)
        errors = np.maximum(
            norm(q @ np.triu(r) - a) / norm(a), norm(q.swapaxes(1, 2) @ q - np.eye(n))
        )
    else:
        (b,), x = sides, fetched(results[0])
        errors = norm(a.swapaxes(1, 2) @ (b - a @ x)) / norm(a) / norm(b)
    if not errors.max() < 30 * m * np.finfo(inputs[0].dtype).eps:
        raise RuntimeError(f"{routine} of {m} x {n} is wrong")


def _on_the_cpu(routine: str, inputs: list[Any], peers: Sequence[str]) -> Row:
    ours = getattr(linalg, routine)
    _check(routine, inputs, ours(*inputs))

    def theirs() -> object:
        """NumPy's lstsq takes one matrix."""
        if routine == "qr":
            return np.linalg.qr(inputs[0])
        return [np.linalg.lstsq(a, b, None) for a, b in zip(*inputs, strict=True)]

    return {
        "tephra_ms": milliseconds(lambda: ours(*inputs)),
        "numpy_ms": milliseconds(theirs) if "numpy" in peers else "",
    }


def _on_a_gpu(routine: str, inputs: list[Any], peers: Sequence[str]) -> Row:
    import jax
    import torch

    tensors = [torch.from_numpy(x).cuda() for x in inputs]
    arrays = [jax.device_put(x, jax.devices("cuda")[0]) for x in inputs]
    ours = getattr(linalg, routine)
    jitted = jax.jit(ours)
    _check(routine, inputs, ours(*tensors))
    _check(routine, inputs, jitted(*arrays))

    def with_torch(function: Callable[..., object]) -> float:
        return milliseconds(lambda: (function(*tensors), torch.cuda.synchronize()))

    def with_jax(function: Callable[..., object]) -> float:
        return milliseconds(lambda: jax.block_until_ready(function(*arrays)))

    # JAX's lstsq takes one matrix.
    theirs = jax.numpy.linalg.qr if routine == "qr" else jax.vmap(jax.numpy.linalg.lstsq)
    return {
        "tephra_ms": with_torch(ours),
        "torch_ms": with_torch(getattr(torch.linalg, routine)) if "torch" in peers else "",
        "jax_ms": with_jax(jax.jit(theirs)) if "jax" in peers else "",
        "tephra_in_jax_ms": with_jax(jitted),
    }


def rows(device: str, peers: Sequence[str] = ("torch", "jax", "numpy")) -> Iterator[Row]:
    uniform = np.random.default_rng(0).uniform(-1, 1, ENTRIES[device])
    entries: dict[str, Any] = {"s": uniform.astype(np.float32), "d": uniform}
    squares = [(n, n) for n in ORDERS[device] if n >= 4]
    for routine, shapes in {"qr": squares + TALL[device], "lstsq": TALL[device]}.items():
        for precision, values in entries.items():
            for m, n in shapes:
                count = min(len(values) // (m * n), MOST_MATRICES)
                a = values[: count * m * n].reshape(count, m, n)
                inputs = [a] if routine == "qr" else [a, a[::-1, :, :1].copy()]
                times = (_on_a_gpu if device == "cuda" else _on_the_cpu)(routine, inputs, peers)
                shape = f"{m}x{count}" if m == n else f"{m}/{n}x{count}"
                yield {"routine": routine, "precision": precision, "shape": shape} | times
