"""For each of PyTorch's operators and each order, the fewest matrices for which Tephra is faster.

It must be so in s and d, with one right-hand side and with many, and in each longer batch that is
timed. Handing a call on to PyTorch has a cost too, so PyTorch is timed with that.
"""

import functools
import itertools
import math
from collections.abc import Callable, Iterator
from typing import Any
from unittest import mock

import tephra.torch
import torch

from bench.python.timing import Row, milliseconds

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


def _is_faster(name: str, device: str, n: int, count: int) -> bool:
    def call(*inputs: Any) -> None:
        OPERATORS[name](*inputs)
        torch.get_device_module(device).synchronize()

    pivots = torch.arange(1, n + 1, dtype=torch.int32, device=device).repeat(count, 1)
    for dtype in (torch.float32, torch.float64):
        a = torch.rand(count, n, n, dtype=dtype, device=device) + n * torch.eye(n, device=device)
        for b in (a[..., :1].clone(), a)[: 2 if "solve" in name else 1]:
            timed = functools.partial(call, a, pivots, b)
            ours = milliseconds(timed, 5)
            with mock.patch.object(tephra.torch, "_suits", lambda *_: False):
                if milliseconds(timed, 5) < ours:
                    return False
    return True


def _fewest(name: str, device: str, n: int) -> float:
    counts = [count for count in reversed(COUNTS) if count * n**2 <= MOST_ENTRIES[device]]
    return min(
        itertools.takewhile(functools.partial(_is_faster, name, device, n), counts),
        default=math.inf,
    )


def rows(device: str) -> Iterator[Row]:
    tephra.torch.enable(always=True)
    for name in OPERATORS:
        fewest = {n: _fewest(name, device, n) for n in ORDERS[device]}
        for count, orders in itertools.groupby(fewest, fewest.get):
            yield {"device": device, "operator": name, "up_to": max(orders), "fewest": count}
