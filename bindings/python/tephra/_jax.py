"""JAX's arrays and tracers."""

from collections.abc import Sequence

import jax
import jax.numpy as jnp
import numpy as np

from tephra import _jax_derivatives, _jax_ffi
from tephra._library import FLOAT_NAMES, Array, DType, Library
from tephra._operations import Operation, Options

_has_failed = jax.jit(jnp.any)
# An argument that is kept decides the device.
_nothing = jax.jit(lambda like: jnp.zeros(0, jnp.finfo(like.dtype).dtype), keep_unused=True)


class Jax(Library):
    def adopt(self, operand: object) -> Array:
        """JAX's own functions take NumPy's arrays too."""
        if isinstance(operand, jax.Array):
            return operand
        if isinstance(operand, np.ndarray):
            return jnp.asarray(operand)
        raise self.stranger(operand)

    def convert(self, array: Array, dtype: DType) -> Array:
        return array.astype(dtype)

    def stack(self, arrays: Sequence[Array]) -> Array:
        return jnp.stack(arrays)

    def nothing(self, like: Array) -> Array:
        return _nothing(like)

    def run(
        self, operation: Operation, inputs: Sequence[Array], options: Options, check: bool
    ) -> Sequence[Array]:
        operation.results([array.shape for array in inputs], options)
        results: list[Array]
        *results, info = _compiled(operation, options, *inputs)
        is_traced = any(isinstance(array, jax.core.Tracer) for array in (*inputs, info))
        if check and not is_traced and _has_failed(info):
            codes = np.asarray(_replicated(info)).ravel()
            member = int(np.flatnonzero(codes)[0])
            raise operation.error(member, int(codes[member]), info.shape)
        return results


def _replicated(info: Array) -> Array:
    """Other processes may hold parts of it."""
    if info.is_fully_addressable:
        return info
    return jax.device_put(info, jax.NamedSharding(info.sharding.mesh, jax.P()))


def _run(operation: Operation, options: Options, *inputs: Array) -> Sequence[Array]:
    alike = _jax_ffi.varying_alike(inputs)
    return _jax_ffi.with_automatic_axes(_jax_derivatives.run, operation, options, *alike)


_compiled = jax.jit(_run, static_argnums=(0, 1))

LIBRARY = Jax("JAX", [np.dtype(name) for name in FLOAT_NAMES], np.dtype(np.int32))
