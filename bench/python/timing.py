"""What the parts of the benchmark share."""

import statistics
import time
from collections.abc import Callable, Collection, Sequence

Row = dict[str, object]

BUDGET_MS = 3000


def selected(names: Collection[str], only: Sequence[str]) -> list[str]:
    """For --only. Without it they are all."""
    if unknown := set(only) - set(names):
        raise SystemExit(f"--only takes {', '.join(names)}, not {', '.join(sorted(unknown))}")
    return [name for name in names if name in only or not only]


def milliseconds(call: Callable[[], object], repeats: int = 21, budget: float = BUDGET_MS) -> float:
    """The median after a warm-up, of a call that is finished on return.

    A slow one is repeated only until it has used the budget.
    """

    def once() -> float:
        start = time.perf_counter()
        call()
        return (time.perf_counter() - start) * 1e3

    once()
    times: list[float] = []
    while len(times) < repeats and sum(times) < budget:
        times.append(once())
    return statistics.median(times)
