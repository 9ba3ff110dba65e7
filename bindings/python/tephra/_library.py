"""What Tephra needs of an array library, and how it runs an operation on one's arrays."""

import functools
from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import Any

from tephra import _native
from tephra._operations import ENTRY, REAL, Operation, Options, Shape

Array = Any
DType = Any

# In this order, the type that two of them promote to is at the bitwise or of their places.
FLOAT_NAMES = ("float32", "float64", "complex64", "complex128")


class Library(ABC):
    def __init__(self, name: str, floats: Sequence[DType], pivot: DType) -> None:
        """`floats` are its dtypes for FLOAT_NAMES, and `pivot` is its int32."""
        self.name = name
        self.floats = tuple(floats)
        self.pivot = pivot
        self.built = {
            x for x, name in zip(floats, "sdcz", strict=True) if name in _native.PRECISIONS
        }
        self._places = {dtype: place for place, dtype in enumerate(floats)}

    @abstractmethod
    def adopt(self, operand: object) -> Array:
        """The operand as one of this library's arrays. If it cannot be, raises self.stranger()."""

    @abstractmethod
    def convert(self, array: Array, dtype: DType) -> Array:
        """With no copy if it has that type."""

    @abstractmethod
    def stack(self, arrays: Sequence[Array]) -> Array: ...

    @abstractmethod
    def nothing(self, like: Array) -> Array:
        """A real vector with no entries, in the same precision and on the same device."""

    @abstractmethod
    def run(
        self, operation: Operation, inputs: Sequence[Array], options: Options, check: bool
    ) -> Sequence[Array]:
        """For inputs that `accept` has returned."""

    def stranger(self, operand: object) -> TypeError:
        kind = type(operand)
        return TypeError(
            f"expected an array of {self.name}, not a {kind.__module__}.{kind.__name__}. "
            "The operands must all be from one of NumPy, PyTorch, JAX and CuPy"
        )

    def accept(self, operands: Sequence[object], ranks: Sequence[int]) -> list[Array]:
        """As arrays of one floating type. Those whose rank is 1 are pivots, and become int32."""
        arrays = list(map(self.adopt, operands))
        first = arrays[0].dtype
        if first in self.built and 1 not in ranks:
            for array in arrays:
                if array.dtype != first:
                    break
            else:
                return arrays
        return self.promote(arrays, ranks)

    def dtype_of(self, kind: int, entries: DType) -> DType:
        """That of a result."""
        if kind == ENTRY:
            return entries
        return self.floats[self._places[entries] & 1] if kind == REAL else self.pivot

    def promote(self, arrays: Sequence[Array], ranks: Sequence[int]) -> list[Array]:
        pairs = list(zip(arrays, ranks, strict=True))
        common = 0
        for array, rank in pairs:
            if rank > 1:
                common |= self._place_of(array.dtype)
        dtype = self.floats[common]
        if dtype not in self.built:
            raise TypeError(f"this build of Tephra has no {FLOAT_NAMES[common]}")
        return [self.convert(x, dtype) if rank > 1 else self._as_pivots(x) for x, rank in pairs]

    def _as_pivots(self, array: Array) -> Array:
        if array.dtype == self.pivot:
            return array
        name = str(array.dtype)
        if "int" not in name:
            raise TypeError(f"pivots must be integers, not {name}")
        if name.endswith("64"):  # one that is out of range must stay so
            array = array.clip(0 if "uint" in name else -1, 2**31 - 1)
        return self.convert(array, self.pivot)

    def _place_of(self, dtype: DType) -> int:
        if dtype not in self._places:
            raise TypeError(f"the dtype must be one of {', '.join(FLOAT_NAMES)}, not {dtype}")
        return self._places[dtype]


class EagerLibrary(Library):
    """One whose arrays have memory that the extension module can read and write."""

    @abstractmethod
    def empty(self, like: Array, shape: Shape, dtype: DType) -> Array:
        """A contiguous array on the same device."""

    def empty_like(self, array: Array) -> Array:
        """The same with its shape and its type too."""
        return self.empty(array, array.shape, array.dtype)

    def nothing(self, like: Array) -> Array:
        return self.empty(like, (0,), self.dtype_of(REAL, like.dtype))

    @abstractmethod
    def export(self, array: Array) -> object:
        """A DLPack capsule or what can give one, without a wait for any stream."""

    def export_result(self, array: Array) -> object:
        return self.export(array)

    @abstractmethod
    def stream(self, array: Array) -> int:
        """The current stream of the array's device."""

    def is_traced(self, arrays: Sequence[Array]) -> bool:
        """Whether a compiler or a differentiator must see what is done with these."""
        return False

    def run(
        self, operation: Operation, inputs: Sequence[Array], options: Options, check: bool
    ) -> Sequence[Array]:
        results = self.allocate(operation, inputs, options)
        self.fill(operation, inputs, options, results, check)
        return results

    def allocate(
        self, operation: Operation, inputs: Sequence[Array], options: Options
    ) -> list[Array]:
        like = inputs[-1]
        results = []
        for described in _describe(
            self, operation, options, like.dtype, *[x.shape for x in inputs]
        ):
            like = self.empty_like(like) if described is None else self.empty(like, *described)
            results.append(like)
        return results

    def fill(
        self,
        operation: Operation,
        inputs: Sequence[Array],
        options: Options,
        results: Sequence[Array],
        check: bool,
        info: Array | None = None,
        listed: int = 0,
    ) -> None:
        """For `listed`, see Request in native/request.hpp."""
        failure = _native.run(
            operation.code,
            options.integers,
            options.rcond,
            options.atol,
            [*map(self.export, inputs)],
            [*map(self.export_result, results)],
            None if info is None else self.export_result(info),
            listed,
            self.stream(inputs[0]),
            bool(check),
        )
        if failure is not None:
            batch = (listed,) if listed else operation.batch(inputs[0].shape, results[0].shape)
            raise operation.error(*failure, batch)


@functools.lru_cache(maxsize=256)
def _describe(
    library: Library, operation: Operation, options: Options, entries: DType, *shapes: Shape
) -> list[tuple[Shape, DType] | None]:
    """Each result's shape and type, or None if they are those of the result or input before it.

    To work these out, and to allocate by them, takes a third of a short call's time.
    """
    results = operation.results(shapes, options)
    each = [(tuple(shape), library.dtype_of(kind, entries)) for shape, kind in results]
    before = [(tuple(shapes[-1]), entries), *each]
    return [None if own == other else own for own, other in zip(each, before, strict=False)]
