"""An operation as a call through XLA's FFI, which vmap and the partitioner understand.

Each function here returns the operation's results, and then its info.
"""

import functools
from collections.abc import Callable, Sequence
from typing import Any

import jax
import numpy as np
from jax.experimental.custom_partitioning import custom_partitioning

from tephra import _native
from tephra._library import Array
from tephra._numpy import LIBRARY as NUMPY
from tephra._operations import Operation, Options, Shape

_TARGET = "tephra_linalg"
jax.ffi.register_ffi_target(_TARGET, _native.XLA_ON_CPU, platform="cpu")
jax.ffi.register_ffi_target(_TARGET, _native.XLA_ON_GPU, platform="CUDA")


class _Signature:
    """The shapes of one call, and how they follow a sharding of its batch."""

    def __init__(self, operation: Operation, options: Options, inputs: Sequence[Array]) -> None:
        described = operation.results([x.shape for x in inputs], options)
        self.batch: Shape = operation.batch(inputs[0].shape, described[0][0])
        self.results = [
            *(jax.ShapeDtypeStruct(s, NUMPY.dtype_of(k, inputs[0].dtype)) for s, k in described),
            jax.ShapeDtypeStruct(self.batch, NUMPY.pivot),
        ]

    def follows(self, array: Array) -> list[bool]:
        """For each axis of a result or an aligned input, whether it is one of the batch's."""
        sizes = enumerate(array.shape)
        return [axis < len(self.batch) and size == self.batch[axis] for axis, size in sizes]

    def sharding_of(self, array: Array, mesh: Any, spec: Sequence[Any]) -> Any:
        names = [spec[axis] if own else None for axis, own in enumerate(self.follows(array))]
        return jax.NamedSharding(mesh, jax.P(*names))

    def batch_spec(self, arrays: Sequence[Array]) -> list[Any]:
        """Each axis is as in the first of these that shards it over mesh axes that are free."""
        spec: list[Any] = [None] * len(self.batch)
        taken: set[str] = set()
        for array in arrays:
            for axis, names in enumerate(tuple(getattr(array.sharding, "spec", ()))[: len(spec)]):
                wanted = {names} if isinstance(names, str) else set(names or ())
                if wanted and spec[axis] is None and not wanted & taken:
                    spec[axis] = names
                    taken |= wanted
        return spec


def _aligned(operation: Operation, inputs: Sequence[Array]) -> list[Array]:
    """With as many leading axes each."""
    leading = [x.ndim - rank for x, rank in zip(inputs, operation.ranks, strict=True)]
    return [x[(None,) * (max(leading) - own)] for x, own in zip(inputs, leading, strict=True)]


def _on_one_device(operation: Operation, options: Options, *inputs: Array) -> tuple[Array, ...]:
    described = _Signature(operation, options, inputs).results
    # Inside shard_map, a result's type must say that it differs between devices as the inputs do.
    types = [jax.typeof(jax.lax.full_like(inputs[0], 0, x.dtype, x.shape)) for x in described]
    call = jax.ffi.ffi_call(_TARGET, types)
    integers = np.array([operation.code, *options.integers], np.int32)
    cutoffs = np.array([options.rcond, options.atol], np.float64)
    return tuple(call(*inputs, settings=np.append(integers, cutoffs.view(np.int32))))


def _partitioned(operation: Operation, options: Options, *inputs: Array) -> tuple[Array, ...]:
    """Each device takes the members that it holds. Only a matrix that is itself split is moved."""
    signature = _Signature(operation, options, inputs)
    local = functools.partial(_on_one_device, operation, options)
    if not signature.batch:
        return local(*inputs)

    def partition(mesh: Any, given: Sequence[Array], results: Sequence[Array]) -> tuple[Any, ...]:
        spec = signature.batch_spec([*given, *results])
        of_results = tuple(signature.sharding_of(x, mesh, spec) for x in results)
        return mesh, local, of_results, tuple(signature.sharding_of(x, mesh, spec) for x in given)

    factors = [
        [
            f"b{axis}" if own else f"w{number}_{axis}"
            for axis, own in enumerate(signature.follows(x))
        ]
        for number, x in enumerate([*inputs, *signature.results])
    ]
    terms = [" ".join(names) for names in factors]
    function = custom_partitioning(lambda *arrays: local(*arrays))
    function.def_partition(
        partition,
        sharding_rule=f"{', '.join(terms[: len(inputs)])} -> {', '.join(terms[len(inputs) :])}",
        need_replication_factors=tuple(x for names in factors for x in names if x[0] == "w"),
    )
    results: tuple[Array, ...] = function(*inputs)
    return results


def call(operation: Operation, options: Options, *inputs: Array) -> tuple[Array, ...]:
    def rule(_: int, mapped: Sequence[bool], *arrays: Array) -> tuple[Any, Any]:
        stacked = [x if own else x[None] for x, own in zip(arrays, mapped, strict=True)]
        results = call(operation, options, *stacked)
        return results, (True,) * len(results)

    function = jax.custom_batching.custom_vmap(functools.partial(_partitioned, operation, options))
    function.def_vmap(rule)
    results: tuple[Array, ...] = function(*_aligned(operation, inputs))
    return results


def varying_alike(inputs: Sequence[Array]) -> Sequence[Array]:
    """Inside shard_map, one operand may be the same on devices between which another differs."""
    if not jax.sharding.get_abstract_mesh().manual_axes:
        return inputs
    axes = [jax.typeof(x).manual_axis_type.varying for x in inputs]
    return [
        jax.lax.pcast(x, tuple(frozenset().union(*axes) - own), to="varying")
        for x, own in zip(inputs, axes, strict=True)
    ]


def with_automatic_axes(
    function: Callable[..., Sequence[Array]], operation: Operation, options: Options, *inputs: Array
) -> Sequence[Array]:
    """Calls `function`. Where shardings are part of the arrays' types, it gives the results theirs,
    and leaves the rest to the partitioner."""
    run = functools.partial(function, operation, options)
    meshes = [jax.typeof(x).sharding.mesh for x in inputs]
    mesh = next((mesh for mesh in meshes if mesh.explicit_axes), None)
    if mesh is None:
        return run(*inputs)
    aligned = _aligned(operation, inputs)
    signature = _Signature(operation, options, aligned)
    spec = signature.batch_spec([jax.typeof(x) for x in aligned])
    shardings = tuple(signature.sharding_of(x, mesh, spec) for x in signature.results)
    with jax.sharding.use_abstract_mesh(mesh):
        results: Sequence[Array] = jax.sharding.auto_axes(
            run, axes=mesh.explicit_axes, out_sharding=shardings
        )(*aligned)
    return results
