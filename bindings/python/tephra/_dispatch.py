"""From a function of tephra.linalg to the library whose arrays it was given."""

import sys
from collections.abc import Sequence
from typing import Any

from tephra import _lists, _numpy
from tephra._library import Library
from tephra._operations import Operation, Options


def library_of(operands: Sequence[object]) -> Library:
    """A framework that the program has not imported cannot have made them."""
    torch = sys.modules.get("torch")
    for operand in operands:
        if torch is not None and isinstance(operand, torch.Tensor):
            import tephra._torch

            return tephra._torch.LIBRARY
        if "cupy" in sys.modules and isinstance(operand, sys.modules["cupy"].ndarray):
            import tephra._cupy

            return tephra._cupy.LIBRARY
        if "jax" in sys.modules and isinstance(operand, sys.modules["jax"].Array):
            import tephra._jax

            return tephra._jax.LIBRARY
    return _numpy.LIBRARY


def call(
    operation: Operation, operands: Sequence[Any], options: Options, check: bool
) -> Sequence[Any]:
    if isinstance(operands[0], (list, tuple)) and _lists.holds_matrices(operands[0]):
        members = _lists.members_of(operands)
        return _lists.call(library_of(members), operation, members, options, check)
    library = library_of(operands)
    inputs = library.accept(operands, operation.ranks)
    if len(inputs) == 1 or inputs[-1].ndim != 1:
        return library.run(operation, inputs, options, check)
    x, *others = library.run(operation, [*inputs[:-1], inputs[-1][:, None]], options, check)
    return [x[..., 0], *others]
