"""For each of PyTorch's operators and each order, the fewest matrices for which Tephra is faster.

It must be so in s and d, with one right-hand side and with many, and in each longer batch that is
timed. Handing a call on to PyTorch has a cost too, so PyTorch is timed with that.

Eigenvalues and singular values are timed with vectors and without. PyTorch takes seconds or runs
out of memory on long batches of those, so they are timed from the shortest up, and only until
Tephra is faster where PyTorch's time has outgrown its overheads.
"""

import functools
import itertools
import math
from collections.abc import Callable, Iterator, Sequence
from typing import Any
from unittest import mock

import tephra.torch
import torch

from bench.python.timing import BUDGET_MS, Row, milliseconds, selected

ORDERS = {
    "cuda": (2, 4, 8, 16, 32, 64, 128, 256, 512, 1024, 2048),
    "cpu": (2, 4, 8, 16, 32, 64, 128, 256),
}
MOST_ENTRIES = {"cuda": 1 << 26, "cpu": 1 << 20}
COUNTS = (1, 2, 8, 32, 128, 512, 2048, 8192, 32768, 131072, 1 << 20)

# Each takes a positive definite matrix, its pivots, and right-hand sides.
aten = torch.ops.aten
OPERATORS: dict[str, Callable[[Any, Any, Any], object]] = {
    "linalg_cholesky_ex": lambda a, p, b: aten.linalg_cholesky_ex(a),
    "linalg_inv_ex": lambda a, p, b: aten.linalg_inv_ex(a),
    "linalg_lu_factor_ex": lambda a, p, b: aten.linalg_lu_factor_ex(a),
    "linalg_lu_solve": lambda a, p, b: aten.linalg_lu_solve(a.mT, p, b),
    "linalg_solve_triangular": lambda a, p, b: aten.linalg_solve_triangular(a.mT, b, upper=False),
    "cholesky_solve": lambda a, p, b: aten.cholesky_solve(b, a.mT),
    "_linalg_solve_ex": lambda a, p, b: aten._linalg_solve_ex(a, b),
    "_linalg_det": lambda a, p, b: aten._linalg_det(a),
    "_linalg_slogdet": lambda a, p, b: aten._linalg_slogdet(a),
}

# Each takes a matrix, and whether its vectors are wanted.
SPECTRAL: dict[str, Callable[[Any, bool], object]] = {
    "_linalg_eigh": lambda a, vectors: aten._linalg_eigh(a, "L", vectors),
    "_linalg_svd": lambda a, vectors: aten._linalg_svd(a, False, vectors),
}
SPECTRAL_MOST_ORDER = 512
SPECTRAL_MOST_COUNT = 8192
#: PyTorch's time for a batch that stands for all longer ones.
LONG_MS = 5


def _ours_and_theirs(
    call: Callable[[], object], device: str, budget: float = BUDGET_MS
) -> tuple[float, float]:
    def timed() -> None:
        call()
        torch.get_device_module(device).synchronize()

    ours = milliseconds(timed, 5, budget)
    with mock.patch.object(tephra.torch, "_suits", lambda *_: False):
        return ours, milliseconds(timed, 5, budget)


def _counts(device: str, n: int) -> list[int]:
    return [count for count in COUNTS if count * n**2 <= MOST_ENTRIES[device]]


def _is_faster(name: str, device: str, n: int, count: int) -> bool:
    pivots = torch.arange(1, n + 1, dtype=torch.int32, device=device).repeat(count, 1)
    for dtype in (torch.float32, torch.float64):
        a = torch.rand(count, n, n, dtype=dtype, device=device) + n * torch.eye(n, device=device)
        for b in (a[..., :1].clone(), a)[: 2 if "solve" in name else 1]:
            call = functools.partial(OPERATORS[name], a, pivots, b)
            ours, theirs = _ours_and_theirs(call, device)
            if theirs < ours:
                return False
    return True


def _fewest(name: str, device: str, n: int) -> float:
    is_faster = functools.partial(_is_faster, name, device, n)
    return min(itertools.takewhile(is_faster, reversed(_counts(device, n))), default=math.inf)


def _fewest_spectral(name: str, device: str, n: int) -> float:
    fewest = math.inf
    for count in (count for count in _counts(device, n) if count <= SPECTRAL_MOST_COUNT):
        longest = 0.0
        for dtype, vectors in itertools.product((torch.float32, torch.float64), (False, True)):
            a = 2 * torch.rand(count, n, n, dtype=dtype, device=device) - 1
            call = functools.partial(SPECTRAL[name], a, vectors)
            ours, theirs = _ours_and_theirs(call, device, 2 * LONG_MS)
            if theirs < ours:
                fewest = math.inf
                break
            longest = max(longest, theirs)
        else:
            fewest = min(fewest, count)
            if longest > LONG_MS:
                break
    return fewest


def rows(device: str, only: Sequence[str] = ()) -> Iterator[Row]:
    tephra.torch.enable(always=True)
    for name in selected([*OPERATORS, *SPECTRAL], only):
        if name in SPECTRAL:
            orders = [n for n in ORDERS[device] if n <= SPECTRAL_MOST_ORDER]
            fewest = {n: _fewest_spectral(name, device, n) for n in orders}
        else:
            fewest = {n: _fewest(name, device, n) for n in ORDERS[device]}
        for count, alike in itertools.groupby(fewest, fewest.get):
            yield {"device": device, "operator": name, "up_to": max(alike), "fewest": count}
