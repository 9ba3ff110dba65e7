"""eigh and svd by the method of table.py. Both have vectors, and svd is thin.

A peer that is left out, or that fails, has empty cells. On a GPU the peers take seconds for an svd
above order 32, and tephra_in_jax_ms is timed only with the peer jax, whose start takes seconds too.
"""

import functools
import sys
from collections.abc import Callable, Iterator, Sequence
from typing import Any

import numpy as np
from tephra import linalg

from bench.python.table import ENTRIES, MOST_MATRICES, ORDERS
from bench.python.timing import Row, milliseconds, selected

ROUTINES: dict[str, dict[str, bool]] = {"eigh": {}, "svd": {"full_matrices": False}}
TALL = [(64, 16), (256, 32)]
SAMPLE = 2


def _function(module: Any, routine: str) -> Callable[[Any], Any]:
    return functools.partial(getattr(module, routine), **ROUTINES[routine])


def _check(routine: str, given: Any, results: Sequence[Any]) -> None:
    """With LAPACK's test ratios, on the last few members."""
    a, *found = (np.array(x[-SAMPLE:].tolist()) for x in (given, *results))
    u, values, vh = found if routine == "svd" else (found[1], found[0], found[1].swapaxes(1, 2))
    m, n = a.shape[1:]

    def norm(matrices: Any) -> Any:
        return np.linalg.norm(matrices, 1, (1, 2))

    errors = [
        norm(u * values[:, None] @ vh - a) / norm(a),
        norm(u.swapaxes(1, 2) @ u - np.eye(n)),
        norm(vh @ vh.swapaxes(1, 2) - np.eye(n)),
    ]
    if not np.max(errors) < 30 * m * np.finfo(f"f{given.dtype.itemsize}").eps:
        raise RuntimeError(f"{routine} of {m} x {n} is wrong")


def _on_the_cpu(routine: str, a: Any, peers: Sequence[str]) -> Row:
    ours, theirs = _function(linalg, routine), _function(np.linalg, routine)
    _check(routine, a, ours(a))
    return {
        "tephra_ms": milliseconds(lambda: ours(a)),
        "numpy_ms": milliseconds(lambda: theirs(a)) if "numpy" in peers else "",
    }


def _unless_it_fails(time: Callable[[], float]) -> float | str:
    """The peers' eigh runs out of memory on long batches, or cuSOLVER refuses them."""
    try:
        return time()
    except RuntimeError as error:
        print(f"a peer failed: {str(error)[:100]}", file=sys.stderr)
        return ""


def _on_a_gpu(routine: str, tensor: Any, peers: Sequence[str]) -> Row:
    import torch

    def with_torch(function: Callable[[Any], object]) -> float:
        return milliseconds(lambda: (function(tensor), torch.cuda.synchronize()))

    ours = _function(linalg, routine)
    _check(routine, tensor, ours(tensor))
    row: Row = {"tephra_ms": with_torch(ours), "torch_ms": "", "jax_ms": "", "tephra_in_jax_ms": ""}
    if "torch" in peers:
        row["torch_ms"] = _unless_it_fails(lambda: with_torch(_function(torch.linalg, routine)))
        torch.cuda.empty_cache()
    if "jax" in peers:
        import jax

        array = jax.device_put(tensor.numpy(force=True), jax.devices("cuda")[0])

        def with_jax(function: Callable[[Any], object]) -> float:
            return milliseconds(lambda: jax.block_until_ready(function(array)))

        jitted, theirs = jax.jit(ours), jax.jit(_function(jax.numpy.linalg, routine))
        _check(routine, tensor, jitted(array))
        row["tephra_in_jax_ms"] = with_jax(jitted)
        row["jax_ms"] = _unless_it_fails(lambda: with_jax(theirs))
    return row


def _entries(device: str) -> dict[str, Any]:
    """They go to a GPU once, since that takes longer than most rows."""
    uniform = np.random.default_rng(0).uniform(-1, 1, ENTRIES[device])
    if device == "cpu":
        return {"s": uniform.astype(np.float32), "d": uniform}
    import torch

    tensor = torch.from_numpy(uniform).cuda()
    return {"s": tensor.float(), "d": tensor}


def rows(
    device: str, peers: Sequence[str] = ("torch", "jax", "numpy"), only: Sequence[str] = ()
) -> Iterator[Row]:
    entries = _entries(device)
    squares = [(n, n) for n in sorted({3, *ORDERS[device]})]
    for routine in selected(ROUTINES, only):
        for precision, values in entries.items():
            for m, n in squares + TALL * (routine == "svd"):
                count = min(len(values) // (m * n), MOST_MATRICES)
                a = values[: count * m * n].reshape(count, m, n)
                if routine == "eigh":
                    a = (a + a.swapaxes(1, 2)) / 2
                times = (_on_a_gpu if device == "cuda" else _on_the_cpu)(routine, a, peers)
                shape = f"{m}x{count}" if m == n else f"{m}/{n}x{count}"
                yield {"routine": routine, "precision": precision, "shape": shape} | times
