"""PyTorch's tensors: an operator for each operation, and its place in autograd and torch.func."""

import functools
from collections.abc import Sequence
from typing import Any

import torch
from torch.autograd import forward_ad
from torch.utils.dlpack import to_dlpack

from tephra._library import FLOAT_NAMES, Array, DType, EagerLibrary
from tephra._operations import BY_NAME, SPECTRAL, Operation, Options, Shape
from tephra._torch_derivatives import Call, gradients


def _is_transformed() -> bool:
    """By torch.func or by forward-mode differentiation, neither of which sets requires_grad."""
    return bool(torch._C._are_functorch_transforms_active() or forward_ad._current_level >= 0)


class PyTorch(EagerLibrary):
    def adopt(self, operand: object) -> Array:
        if not isinstance(operand, torch.Tensor):
            raise self.stranger(operand)
        if operand.layout is not torch.strided:
            raise TypeError(f"the tensors must be dense, not {operand.layout}")
        return operand

    def convert(self, array: Array, dtype: DType) -> Array:
        return array.to(dtype)

    def stack(self, arrays: Sequence[Array]) -> Array:
        return torch.stack(arrays)

    def empty(self, like: Array, shape: Shape, dtype: DType) -> Array:
        return like.new_empty(shape) if dtype is like.dtype else like.new_empty(shape, dtype=dtype)

    def empty_like(self, array: Array) -> Array:
        return torch.empty_like(array, memory_format=torch.contiguous_format)

    def export(self, array: Array) -> object:
        if array.is_conj() or array.is_neg():
            array = array.resolve_conj().resolve_neg()
        return to_dlpack(array)

    export_result = staticmethod(to_dlpack)

    def stream(self, array: Array) -> int:
        # torch.cuda.current_stream takes longer than the rest of a call.
        return torch._C._cuda_getCurrentRawStream(array.get_device()) if array.is_cuda else 0

    def is_traced(self, arrays: Sequence[Array]) -> bool:
        if torch.compiler.is_compiling() or _is_transformed():
            return True
        for array in arrays:
            if array.requires_grad or type(array) is not torch.Tensor or array.is_meta:
                return True
        return bool(torch._C._len_torch_dispatch_stack() or torch._C._is_tracing())

    def run(
        self, operation: Operation, inputs: Sequence[Array], options: Options, check: bool
    ) -> Sequence[Array]:
        if not self.is_traced(inputs):
            return EagerLibrary.run(self, operation, inputs, options, check)
        return _run_traced(operation, inputs, options, check)


LIBRARY = PyTorch("PyTorch", [getattr(torch, name) for name in FLOAT_NAMES], torch.int32)


def _run_traced(
    operation: Operation, inputs: Sequence[Array], options: Options, check: bool
) -> Sequence[Array]:
    if not _is_transformed():
        return _call_operator(operation, inputs, options, bool(check), False)
    apply = _Transformable.apply
    if torch.compiler.is_compiling():  # which would see only its forward pass
        apply = torch.compiler.disable(apply)
    results: Sequence[Array] = apply(_Settings(operation, options, bool(check)), *inputs)
    return results


def _remember(ctx: Any, operation: Operation, options: Options) -> None:
    ctx.operation, ctx.options = operation, options
    # Zeros for vectors that are not used would be divided by the gap between two equal values.
    ctx.set_materialize_grads(operation not in SPECTRAL)


def _saved_call(ctx: Any, saved: Sequence[Array]) -> Call:
    def run(operation: Operation, options: Options, *inputs: Array) -> Sequence[Array]:
        return _run_traced(operation, inputs, options, False)

    count = len(ctx.operation.ranks)
    return Call(ctx.operation, ctx.options, saved[:count], saved[count:], run)


# ---- The operators, such as tephra::solve, which autograd and torch.compile see ----
#
# Each takes its inputs, its integer options, `check`, and whether its caller sees to the tangents.
# Its cutoffs come after those. Exported programs hold these arguments, so they must not change,
# but for more integers at the end of that list.


def _call_operator(
    operation: Operation, inputs: Sequence[Array], options: Options, *flags: bool
) -> tuple[Array, ...]:
    integers, last = [*options.integers], [getattr(options, name) for name in operation.cutoffs]
    return _as_tuple(getattr(torch.ops.tephra, operation.name)(*inputs, integers, *flags, *last))


def _parse(
    operation: Operation, arguments: Sequence[Any]
) -> tuple[Sequence[Array], Options, bool, bool]:
    count = len(operation.ranks)
    integers, check, has_tangents, *last = arguments[count:]
    options = Options(*integers, **dict(zip(operation.cutoffs, last, strict=True)))
    return arguments[:count], options, check, has_tangents


def _as_tuple(results: Any) -> tuple[Array, ...]:
    return results if isinstance(results, tuple) else (results,)


def _as_returned(results: Sequence[Array]) -> Any:
    return results[0] if len(results) == 1 else tuple(results)


def _compute(operation: Operation, *arguments: Any) -> Any:
    inputs, options, check, has_tangents = _parse(operation, arguments)
    if forward_ad._current_level >= 0 and not has_tangents:
        raise NotImplementedError(
            f"{operation.name} has no forward-mode derivative once it is exported or traced"
        )
    inputs = LIBRARY.accept(inputs, operation.ranks)
    return _as_returned(EagerLibrary.run(LIBRARY, operation, inputs, options, check))


def _allocate(operation: Operation, *arguments: Any) -> Any:
    inputs, options, _, _ = _parse(operation, arguments)
    if len({array.device for array in inputs}) > 1:
        raise ValueError(f"the arrays must be on one device, not {[x.device for x in inputs]}")
    like = inputs[0]
    results = operation.results([x.shape for x in inputs], options)
    return _as_returned(
        [like.new_empty(shape, dtype=LIBRARY.dtype_of(kind, like.dtype)) for shape, kind in results]
    )


def _save(operation: Operation, ctx: Any, inputs: tuple[Any, ...], output: Any) -> None:
    tensors, options, _, _ = _parse(operation, inputs)
    _remember(ctx, operation, options)
    ctx.save_for_backward(*tensors, *_as_tuple(output))


def _backward(ctx: Any, *cotangents: Array) -> tuple[Array | None, ...]:
    call = _saved_call(ctx, ctx.saved_tensors)
    count, wanted = len(call.inputs), ctx.needs_input_grad
    return *gradients(call, cotangents, wanted[:count]), *[None] * (len(wanted) - count)


def _define(operation: Operation) -> None:
    name = f"tephra::{operation.name}"
    inputs = "".join(f"Tensor input{number}, " for number in range(len(operation.ranks)))
    results = ", ".join(["Tensor"] * operation.result_count)
    last = "".join(f", float {name}" for name in operation.cutoffs)
    schema = f"({inputs}int[] options, bool check, bool has_tangents{last}) -> ({results})"
    torch.library.define(name, schema, tags=[torch.Tag.pt2_compliant_tag])
    torch.library.impl(name, ("cpu", "cuda"), functools.partial(_compute, operation))
    torch.library.register_fake(name, functools.partial(_allocate, operation))
    torch.library.register_autograd(
        name, _backward, setup_context=functools.partial(_save, operation)
    )


for _operation in BY_NAME.values():
    _define(_operation)


# ---- The same for torch.func and forward mode, which an operator cannot have from Python ----


class _Settings:
    """torch.func would look inside a tuple."""

    def __init__(self, operation: Operation, options: Options, check: bool) -> None:
        self.operation, self.options, self.check = operation, options, check


class _Transformable(torch.autograd.Function):  # type: ignore[misc]
    @staticmethod
    def forward(settings: _Settings, *inputs: Array) -> tuple[Array, ...]:
        return _call_operator(settings.operation, inputs, settings.options, settings.check, True)

    @staticmethod
    def setup_context(ctx: Any, inputs: tuple[Any, ...], output: tuple[Array, ...]) -> None:
        _remember(ctx, inputs[0].operation, inputs[0].options)
        ctx.save_for_backward(*inputs[1:], *output)
        ctx.save_for_forward(*inputs[1:], *output)
        ctx.mark_non_differentiable(*(x for x in output if x.dtype == LIBRARY.pivot))

    @staticmethod
    def backward(ctx: Any, *cotangents: Array) -> tuple[Array | None, ...]:
        return None, *gradients(
            _saved_call(ctx, ctx.saved_tensors), cotangents, ctx.needs_input_grad[1:]
        )

    @staticmethod
    def jvp(ctx: Any, _: None, *tangents: Array | None) -> tuple[Array | None, ...]:
        """The gradients are a linear function of the cotangents, and this is its adjoint."""
        # An outer transform's tangents must go through, and this one's must not come back here.
        with forward_ad._set_fwd_grad_enabled(True), torch._C._DisableAutocast():
            call = _saved_call(ctx, [forward_ad.unpack_dual(x).primal for x in ctx.saved_tensors])
            wanted = [x.dtype != LIBRARY.pivot for x in call.inputs]
            zeros = [torch.zeros_like(x) for x in call.results if x.dtype != LIBRARY.pivot]
            if not zeros:
                return (None,) * len(call.results)

            def pull_back(*cotangents: Array) -> list[Array]:
                return [x for x in gradients(call, cotangents, wanted) if x is not None]

            push_forward = torch.func.vjp(pull_back, *zeros)[1]
            results = push_forward([x for x, used in zip(tangents, wanted, strict=True) if used])
        return *results, *[None] * (len(call.results) - len(results))

    @staticmethod
    def vmap(
        _: Any, axes: tuple[int | None, ...], settings: _Settings, *inputs: Array
    ) -> tuple[tuple[Array, ...], int]:
        """The mapped axis goes before those that broadcast."""
        operation = settings.operation
        pairs = zip(inputs, axes[1:], strict=True)
        moved = [x[None] if axis is None else x.movedim(axis, 0) for x, axis in pairs]
        shapes = [x.shape[1:] for x in moved]
        operation.results(shapes, settings.options)
        leading = [x.ndim - rank for x, rank in zip(moved, operation.ranks, strict=True)]
        aligned = [
            x[(slice(None), *[None] * (max(leading) - own))]
            for x, own in zip(moved, leading, strict=True)
        ]
        return tuple(LIBRARY.run(operation, aligned, settings.options, settings.check)), 0
