"""Lists of matrices, each of which has its own size."""

from collections.abc import Sequence
from typing import Any

from tephra._library import Array, EagerLibrary, Library
from tephra._operations import MemberError, Operation, Options, Shape

# For each member its inputs, or its results.
Members = Sequence[Sequence[Array]]


def holds_matrices(operand: Sequence[object]) -> bool:
    """As against numbers, or rows of them."""
    return not operand or getattr(operand[0], "ndim", 0) >= 2


def members_of(operands: Sequence[Any]) -> list[object]:
    """The items of the first list, then those of the second, and so on."""
    count = len(operands[0])
    if not all(isinstance(each, list | tuple) and len(each) == count for each in operands):
        raise ValueError(f"beside a list of {count} matrices, each operand must be such a list")
    return [item for operand in operands for item in operand]


def call(
    library: Library, operation: Operation, items: Sequence[object], options: Options, check: bool
) -> list[Any]:
    """Each result is a list, except that determinants and ranks are one array."""
    count = len(items) // len(operation.ranks)
    if count == 0:
        return [[] for _ in range(operation.result_count)]
    arrays = library.accept(items, [rank for rank in operation.ranks for _ in range(count)])
    members = [arrays[number::count] for number in range(count)]
    vectors = [len(inputs) > 1 and inputs[-1].ndim == 1 for inputs in members]
    for number, inputs in enumerate(members):
        if vectors[number]:
            inputs[-1] = inputs[-1][:, None]
        _check_shapes(operation, inputs, options, number)

    if (
        operation.takes_lists
        and not options.split
        and isinstance(library, EagerLibrary)
        and not library.is_traced(arrays)
    ):
        results = _all_at_once(library, operation, members, options, check)
    else:
        results = _by_shapes(library, operation, members, options, check)
    if any(vectors):
        pairs = zip(results[0], vectors, strict=True)
        results[0] = [x[:, 0] if vector else x for x, vector in pairs]
    return results


def _check_shapes(
    operation: Operation, inputs: Sequence[Array], options: Options, number: int
) -> None:
    shapes = [tuple(array.shape) for array in inputs]
    try:
        if tuple(len(shape) for shape in shapes) != operation.ranks:
            raise ValueError(f"a list takes single matrices, but the shapes are {shapes}")
        operation.results(shapes, options)
    except ValueError as error:
        raise ValueError(f"item {number} of the list: {error}") from None


def _all_at_once(
    library: EagerLibrary, operation: Operation, members: Members, options: Options, check: bool
) -> list[Any]:
    count, like = len(members), members[0][0]
    results: list[Any]
    if not operation.is_determinant:
        each = [library.allocate(operation, inputs, options) for inputs in members]
        results = [list(result) for result in zip(*each, strict=True)]
        arrays = [array for result in results for array in result]
    else:
        kinds = [kind for _, kind in operation.results([like.shape], options)]
        results = [library.empty(like, (count,), library.dtype_of(k, like.dtype)) for k in kinds]
        arrays = results
    inputs = [array for operand in zip(*members, strict=True) for array in operand]
    library.fill(operation, inputs, options, arrays, check, listed=count)
    return results


def _by_shapes(
    library: Library, operation: Operation, members: Members, options: Options, check: bool
) -> list[Any]:
    """One call for each shape, which a framework can differentiate and compile."""
    groups: dict[tuple[Shape, ...], list[int]] = {}
    for number, inputs in enumerate(members):
        groups.setdefault(tuple(tuple(array.shape) for array in inputs), []).append(number)

    each: dict[int, Sequence[Array]] = {}
    for numbers in groups.values():
        operands = zip(*(members[number] for number in numbers), strict=True)
        stacks = [library.stack(operand) for operand in operands]
        try:
            stacked = library.run(operation, stacks, options, check)
        except MemberError as error:
            raise operation.error(numbers[error.index[0]], error.info, (len(members),)) from None
        each.update(zip(numbers, zip(*stacked, strict=True), strict=True))

    results = zip(*(each[number] for number in range(len(members))), strict=True)
    return [list(result) if result[0].ndim else library.stack(result) for result in results]
