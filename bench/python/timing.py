"""What the parts of the benchmark share."""

import statistics
import time
from collections.abc import Callable

Row = dict[str, object]

BUDGET_MS = 3000


def milliseconds(call: Callable[[], object], repeats: int = 21) -> float:
    """The median after a warm-up, of a call that is finished on return.

    A slow one is repeated only until it has used the budget.
    """

    def once() -> float:
        start = time.perf_counter()
        call()
        return (time.perf_counter() - start) * 1e3

    once()
    times: list[float] = []
    while len(times) < repeats and sum(times) < BUDGET_MS:
        times.append(once())
    return statistics.median(times)
