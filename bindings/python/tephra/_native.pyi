from collections.abc import Sequence

VERSION: str
PRECISIONS: str
HAS_CUDA: bool
OPERATIONS: list[str]
XLA_ON_CPU: object
XLA_ON_GPU: object

def run(
    operation: int,
    options: Sequence[int],
    rcond: float,
    atol: float,
    inputs: Sequence[object],
    results: Sequence[object],
    info: object | None,
    listed: int,
    stream: int,
    check: bool,
    /,
) -> tuple[int, int] | None:
    """Makes the Request of native/request.hpp from DLPack tensors, and runs it without the GIL.

    Returns the first member that failed and its info, if it is to check and there is one.
    """
