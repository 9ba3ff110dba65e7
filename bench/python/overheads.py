"""What a call costs beside its arithmetic."""

import functools
import importlib.util
import subprocess
import sys
from collections.abc import Callable, Iterator
from typing import Any

from tephra import linalg

from bench.python.timing import Row, milliseconds

CALLS = 200

# Each makes `a` and `b`, and defines wait().
SET_UPS = {
    "torch": """import torch
a = torch.eye(16, dtype=torch.float64, device=device).repeat(100, 1, 1); b = a[..., :1].clone()
wait = torch.get_device_module(device).synchronize""",
    "cupy": """import cupy
a = cupy.tile(cupy.eye(16), (100, 1, 1)); b = a[..., :1].copy()
wait = cupy.cuda.runtime.deviceSynchronize""",
    "numpy": """import numpy
a = numpy.tile(numpy.eye(16), (1, 1, 1)); b = a[..., :1].copy()
wait = lambda: None""",
}
FIRST_CALL = """
wait(); import time; start = time.perf_counter()
import tephra; tephra.linalg.solve(a, b); print(time.perf_counter() - start)"""


def _microseconds(call: Callable[[], object], wait: Callable[[], object]) -> float:
    """So few calls do not fill CUDA's queue, so none waits for the device."""
    times = []
    for _ in range(7):
        wait()
        times.append(milliseconds(lambda: [call() is None for _ in range(CALLS)], 1))
    return sorted(times)[3] * 1e3 / CALLS


def rows(device: str) -> Iterator[Row]:
    for library in ("torch", "cupy") if device == "cuda" else ("numpy",):
        if importlib.util.find_spec(library) is None:
            continue
        set_up = f"device = {device!r}\n{SET_UPS[library]}"
        first = subprocess.check_output([sys.executable, "-c", set_up + FIRST_CALL])
        row: Row = {"library": library, "import_and_first_call_s": float(first)}
        names: dict[str, Any] = {}
        exec(set_up, names)
        for routine in ("solve", "inv", "slogdet", "cholesky", "lu_factor", "solve_triangular"):
            inputs = [names["a"], names["b"]] if "solve" in routine else [names["a"]]
            call = functools.partial(getattr(linalg, routine), *inputs, check=False)
            row[f"{routine}_us"] = _microseconds(call, names["wait"])
        yield row
