"""The gradients of each operation, in PyTorch's convention for complex numbers.

They are made of operations that have gradients themselves. g is the gradient of the result.
"""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import torch

from tephra import _operations as operations
from tephra._library import Array
from tephra._operations import ADJOINT, NO_OPTIONS, PLAIN, TRANSPOSE, Operation, Options
from tephra._spectral_derivatives import Rules

_UNIT_LOWER = Options(unit=1)
_UPPER = Options(upper=1)
_AS_LAPACK = Options(as_lapack=1)


class Call(NamedTuple):
    operation: Operation
    options: Options
    inputs: Sequence[Array]
    results: Sequence[Array]
    #: run_whole(operation, options, *inputs) gives the results of another operation.
    run_whole: Callable[..., Sequence[Array]]

    def run(self, operation: Operation, options: Options, *inputs: Array) -> Array:
        return self.run_whole(operation, options, *inputs)[0]

    def solve_adjoint(self, triangle: Array, b: Array, options: Options = NO_OPTIONS) -> Array:
        return self.run(operations.SOLVE_TRIANGULAR, options._replace(trans=ADJOINT), triangle, b)


def gradients(
    call: Call, cotangents: Sequence[Array], wanted: Sequence[bool]
) -> list[Array | None]:
    """One for each input that is wanted."""
    with torch._C._DisableAutocast():
        if all(g is None for g in cotangents):
            return [None] * len(call.inputs)
        if call.operation in _OF_SPECTRUM:
            rules = Rules(torch, torch.matmul, _identity_like, call.run_whole)
            rule = _OF_SPECTRUM[call.operation]
            return [rule(rules, call.options, *call.inputs, call.results, *cotangents)]
        if len(call.inputs) == 1:
            return [_OF_ONE_INPUT[call.operation](call, *cotangents)]
        if call.operation is operations.LSTSQ:
            return _of_least_squares(call, cotangents[0], wanted)
        return _of_system(call, cotangents[0], wanted)


def _of_system(call: Call, g: Array, wanted: Sequence[bool]) -> list[Array | None]:
    factors, b = call.inputs[0], call.inputs[-1]
    (x,) = call.results
    found: list[Array | None] = [None] * len(call.inputs)
    g_b = _solve_adjoint_system(call, g)
    if wanted[-1]:
        found[-1] = g_b.sum_to_size(b.shape)
    if wanted[0]:
        # The matrix that the factors stand for has the gradient left @ right.mH.
        left, right = (-g_b, x) if call.options.trans == PLAIN else (x, -g_b)
        if call.options.trans == TRANSPOSE:
            left, right = left.conj(), right.conj()
        found[0] = _OF_FACTORS[call.operation](call, left, right).sum_to_size(factors.shape)
    return found


def _solve_adjoint_system(call: Call, g: Array) -> Array:
    operation, options, factors = call.operation, call.options, call.inputs[:-1]
    if operation is operations.SOLVE:
        return call.run(operation, options, factors[0].mH, g)
    if operation is operations.CHO_SOLVE:
        return call.run(operation, options, *factors, g)
    if options.trans == TRANSPOSE:
        return call.run(operation, options._replace(trans=PLAIN), *factors, g.conj()).conj()
    return call.run(operation, options._replace(trans=ADJOINT - options.trans), *factors, g)


def _pseudoinverse(call: Call) -> Array:
    """From the smaller identity. It is NaN if its rank is not that of the call."""
    a, rank = call.inputs[0], call.results[1]
    is_tall = a.shape[-2] > a.shape[-1]
    wide = a.mH if is_tall else a
    identity = torch.eye(wide.shape[-2], dtype=a.dtype, device=a.device)
    options = operations.for_pseudoinverse(call.options, torch.finfo(a.dtype).eps)
    inverse, own_rank = call.run_whole(operations.LSTSQ, options, wide, identity)
    inverse = inverse * torch.where(own_rank == rank, 1.0, torch.nan).to(a.dtype)[..., None, None]
    return inverse.mH if is_tall else inverse


def _of_least_squares(call: Call, g: Array, wanted: Sequence[bool]) -> list[Array | None]:
    """x is pinv(a) @ b, and the rank is taken to be constant."""
    (a, b), x, inverse = call.inputs, call.results[0], _pseudoinverse(call)
    g_a, g_b = None, inverse.mH @ g
    if wanted[0]:
        of_residual = (b - a @ x) @ (inverse @ g_b).mH
        of_null_space = (inverse.mH @ x) @ (g - inverse @ (a @ g)).mH
        g_a = (of_residual + of_null_space - g_b @ x.mH).sum_to_size(a.shape)
    return [g_a, g_b.sum_to_size(b.shape) if wanted[1] else None]


def _triangle(a: Array, options: Options) -> Array:
    """The entries that are read."""
    return a.triu(options.unit) if options.upper else a.tril(-options.unit)


def _identity_like(a: Array) -> Array:
    return torch.eye(a.shape[-1], dtype=a.dtype, device=a.device)


def _unit_lower(lu: Array) -> Array:
    return lu.tril(-1) + _identity_like(lu)


def _permutation(lu: Array, pivots: Array) -> Array:
    """The P of P L U."""
    stand_in = lu.new_zeros(()).expand(*pivots.shape[:-1], *lu.shape[-2:])
    return torch.lu_unpack(stand_in, (pivots + 1).contiguous(), unpack_data=False)[0]


def _of_matrix(call: Call, left: Array, right: Array) -> Array:
    return left @ right.mH


def _of_triangle(call: Call, left: Array, right: Array) -> Array:
    return _triangle(left @ right.mH, call.options)


def _of_cholesky_factor(call: Call, left: Array, right: Array) -> Array:
    factor = _triangle(call.inputs[0], call.options)
    lower = factor.mH if call.options.upper else factor
    g = (left @ (right.mH @ lower) + right @ (left.mH @ lower)).tril()
    return g.mH if call.options.upper else g


def _of_lu_factors(call: Call, left: Array, right: Array) -> Array:
    lu, pivots, _ = call.inputs
    left = _permutation(lu, pivots).mT @ left
    g_lower = left @ (lu.triu() @ right).mH
    g_upper = (_unit_lower(lu).mH @ left) @ right.mH
    return g_lower.tril(-1) + g_upper.triu()


def _of_band(call: Call, left: Array, right: Array) -> Array:
    below, above, n = call.options.below, call.options.above, right.shape[-2]
    padded = torch.nn.functional.pad(left, (0, 0, above, below))
    diagonals = [
        (padded[..., row : row + n, :] * right.conj()).sum(-1) for row in range(below + above + 1)
    ]
    return torch.stack(diagonals, -2)


def _inv(call: Call, g: Array) -> Array:
    adjoint = call.results[0].mH
    return -(adjoint @ g @ adjoint)


def _det(call: Call, g: Array) -> Array:
    """The adjugate is det(A) inv(A), also in the limit as tiny pivots go to zero."""
    lu, pivots = call.run_whole(operations.LU_FACTOR, _AS_LAPACK, call.inputs[0])
    pivots, diagonal = pivots - 1, lu.diagonal(0, -2, -1)
    identity = _identity_like(lu)
    size = lu.detach().abs().sum((-2, -1))[..., None]
    raised = torch.where(diagonal == 0, torch.finfo(lu.dtype).eps * (size + (size == 0)), 0)
    unswapped = pivots == torch.arange(lu.shape[-1], device=lu.device)
    det = (torch.where(unswapped, 1, -1) * (diagonal + raised)).prod(-1)
    inverse = call.run(
        operations.LU_SOLVE, NO_OPTIONS, lu + raised[..., None] * identity, pivots, identity
    )
    return (g * det.conj())[..., None, None] * inverse.mH


def _slogdet(call: Call, g_sign: Array, g_logarithm: Array) -> Array:
    sign = call.results[0]
    g = g_logarithm + 1j * (g_sign * sign.conj()).imag if sign.is_complex() else g_logarithm
    return g[..., None, None] * call.run(operations.INV, NO_OPTIONS, call.inputs[0]).mH


def _cholesky(call: Call, g: Array) -> Array:
    lower, g = (call.results[0].mH, g.mH) if call.options.upper else (call.results[0], g)
    middle = lower.mH @ g
    middle = middle.tril() + middle.tril(-1).mH
    whole = call.solve_adjoint(lower, call.solve_adjoint(lower, middle).mH)
    return (whole + whole.mH) / 4


def _blocks(a: Array, k: int) -> tuple[Array, Array, Array]:
    top, bottom = a.split([k, a.shape[-2] - k], -2)
    square, beside = top.split([k, a.shape[-1] - k], -1)
    return square, beside, bottom.narrow(-1, 0, k)


def _lu_factor(call: Call, g: Array, *_: Array) -> Array:
    """By blocks around the leading square, of which the one beside it or the one below is empty."""
    lu, pivots = call.results
    k = pivots.shape[-1]
    (square, beside, below), (g_square, g_beside, g_below) = _blocks(lu, k), _blocks(g, k)

    def over_upper_adjoint(x: Array) -> Array:
        return call.run(operations.SOLVE_TRIANGULAR, _UPPER, square, x.mH).mH

    from_lower = _unit_lower(square).mH @ g_square.tril(-1) - g_beside @ beside.mH
    from_upper = g_square.triu() @ square.triu().mH - below.mH @ g_below
    middle = over_upper_adjoint(from_lower.tril(-1) + from_upper.triu())
    rows = call.solve_adjoint(square, torch.cat([middle, g_beside], -1), _UNIT_LOWER)
    if lu.shape[-2] > k:
        rows = torch.cat([rows, over_upper_adjoint(g_below)], -2)
    return _permutation(lu, pivots - call.options.as_lapack) @ rows


def _qr(call: Call, g_q: Array, g_r: Array) -> Array:
    """Q follows from the first k columns. R has others beside them if the matrix is wide."""
    operations.require_derivative_of_qr(call.operation, call.inputs[0].shape)
    q, r = call.results
    k = q.shape[-1]
    (square, beside), (_, g_beside) = (x.split([k, r.shape[-1] - k], -1) for x in (r, g_r))
    middle = g_r @ r.mH - q.mH @ g_q
    middle = (middle.triu() + middle.triu(1)) / 2
    first = g_q + q @ (middle + middle.mH - g_beside @ beside.mH)
    first = call.run(operations.SOLVE_TRIANGULAR, _UPPER, square, first.mH).mH
    return torch.cat([first, q @ g_beside], -1)


def _qr_r(call: Call, g: Array) -> Array:
    q, r = call.run_whole(operations.QR, NO_OPTIONS, *call.inputs)
    return _qr(call._replace(results=(q, r)), torch.zeros_like(q), g)


_OF_FACTORS = {
    operations.SOLVE: _of_matrix,
    operations.LU_SOLVE: _of_lu_factors,
    operations.CHO_SOLVE: _of_cholesky_factor,
    operations.SOLVE_TRIANGULAR: _of_triangle,
    operations.SOLVE_BANDED: _of_band,
}

_OF_ONE_INPUT: dict[Operation, Callable[..., Array]] = {
    operations.INV: _inv,
    operations.DET: _det,
    operations.SLOGDET: _slogdet,
    operations.CHOLESKY: _cholesky,
    operations.LU_FACTOR: _lu_factor,
    operations.QR: _qr,
    operations.QR_COMPLETE: _qr,
    operations.QR_R: _qr_r,
}

_OF_SPECTRUM: dict[Operation, Callable[..., Array]] = {
    operations.EIGH: Rules.eigh_gradient,
    operations.EIGVALSH: Rules.eigvalsh_gradient,
    operations.SVD: Rules.svd_gradient,
    operations.SVDVALS: Rules.svdvals_gradient,
    operations.PINV: Rules.pinv_gradient,
}
