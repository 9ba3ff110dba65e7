"""What the parts of the benchmark share."""

import statistics
import time
from collections.abc import Callable

Row = dict[str, object]


def milliseconds(call: Callable[[], object], repeats: int = 21) -> float:
    """The median after a warm-up, of a call that is finished on return."""

    def once() -> float:
        start = time.perf_counter()
        call()
        return (time.perf_counter() - start) * 1e3

    once()
    return statistics.median(once() for _ in range(repeats))
