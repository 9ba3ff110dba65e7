"""NumPy's arrays, and nested lists of numbers."""

from collections.abc import Sequence

import numpy as np

from tephra._library import FLOAT_NAMES, Array, DType, EagerLibrary
from tephra._operations import Shape


class NumPy(EagerLibrary):
    def accept(self, operands: Sequence[object], ranks: Sequence[int]) -> list[Array]:
        """Python's integers stand for floats, except as pivots."""
        arrays = list(operands)
        for number, operand in enumerate(operands):
            if isinstance(operand, (list, tuple)):
                array = np.asarray(operand)
                is_widened = ranks[number] > 1 and array.dtype.kind in "biu"
                arrays[number] = array.astype(np.float64) if is_widened else array
        return super().accept(arrays, ranks)

    def adopt(self, operand: object) -> Array:
        if not isinstance(operand, np.ndarray) or isinstance(operand, np.ma.MaskedArray):
            raise self.stranger(operand)
        array = np.asarray(operand)
        # NumPy aligns a complex number only as its parts.
        is_aligned = array.flags.aligned and (
            array.dtype.kind != "c"
            or not any(offset % array.itemsize for offset in (array.ctypes.data, *array.strides))
        )
        if is_aligned and array.dtype.isnative:
            return array
        return array.astype(array.dtype.newbyteorder("="))

    def convert(self, array: Array, dtype: DType) -> Array:
        return array.astype(dtype, copy=False)

    def stack(self, arrays: Sequence[Array]) -> Array:
        return np.stack(arrays)

    def empty(self, like: Array, shape: Shape, dtype: DType) -> Array:
        return np.empty(shape, dtype)

    def export(self, array: Array) -> object:
        return array

    def stream(self, array: Array) -> int:
        return 0


LIBRARY = NumPy("NumPy", [np.dtype(name) for name in FLOAT_NAMES], np.dtype(np.int32))
