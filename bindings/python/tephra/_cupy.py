"""CuPy's arrays."""

from collections.abc import Sequence

import cupy

from tephra._library import FLOAT_NAMES, Array, DType, EagerLibrary
from tephra._operations import Shape


class CuPy(EagerLibrary):
    def adopt(self, operand: object) -> Array:
        if not isinstance(operand, cupy.ndarray):
            raise self.stranger(operand)
        return operand

    def convert(self, array: Array, dtype: DType) -> Array:
        return array.astype(dtype, copy=False)

    def promote(self, arrays: Sequence[Array], ranks: Sequence[int]) -> list[Array]:
        with arrays[0].device:
            return super().promote(arrays, ranks)

    def stack(self, arrays: Sequence[Array]) -> Array:
        with arrays[0].device:
            return cupy.stack(arrays)

    def empty(self, like: Array, shape: Shape, dtype: DType) -> Array:
        with like.device:
            return cupy.ndarray(shape, dtype)

    def export(self, array: Array) -> object:
        return array.__dlpack__(stream=-1)

    def stream(self, array: Array) -> int:
        return int(cupy.cuda.get_current_stream(array.device.id).ptr)


LIBRARY = CuPy("CuPy", [cupy.dtype(name) for name in FLOAT_NAMES], cupy.dtype("int32"))
