"""The derivatives of each operation for JAX, which works out the gradients from them.

A square solve only says what its system is. The others have a rule for their tangents, which is
made of operations that have derivatives themselves.
"""

import functools
from collections.abc import Callable, Sequence

import jax
import jax.numpy as jnp
from jax.custom_derivatives import SymbolicZero, zero_from_primal

from tephra import _jax_ffi
from tephra import _operations as operations
from tephra._library import Array
from tephra._operations import ADJOINT, NO_OPTIONS, PLAIN, TRANSPOSE, Operation, Options
from tephra._spectral_derivatives import Rules

_UNIT_LOWER = Options(unit=1)
_UPPER_TRANSPOSED = Options(upper=1, trans=TRANSPOSE)

# By default a GPU would round float32 to TF32.
_multiply = functools.partial(jnp.matmul, precision="highest")


def run(operation: Operation, options: Options, *inputs: Array) -> tuple[Array, ...]:
    """The operation's results, and then its info."""
    results: tuple[Array, ...] = (
        _by_rule(operation, options, *inputs)
        if operation in _TANGENTS
        else _solve(operation, options, inputs[:-1], inputs[-1])
    )
    return results


def _adjoint(a: Array) -> Array:
    return a.mT.conj()


def _identity_like(a: Array) -> Array:
    return jnp.eye(a.shape[-1], dtype=a.dtype)[(None,) * (a.ndim - 2)]


def _unit_lower(lu: Array) -> Array:
    return jnp.tril(lu, -1) + _identity_like(lu)


def _rows_in_pivot_order(a: Array, pivots: Array) -> Array:
    order = jax.lax.linalg.lu_pivots_to_permutation(pivots, a.shape[-2])
    order = order[(None,) * (a.ndim - 1 - order.ndim)]
    return jnp.take_along_axis(a, order[..., None], -2)


# ---- Solves. Each of these gives A @ x, for the A that the factors stand for. ----


def _times_matrix(options: Options, factors: Sequence[Array], x: Array) -> Array:
    return _multiply(factors[0], x)


def _times_triangle(options: Options, factors: Sequence[Array], x: Array) -> Array:
    (a,) = factors
    product = _multiply(
        jnp.triu(a, options.unit) if options.upper else jnp.tril(a, -options.unit), x
    )
    return product + x if options.unit else product


def _times_cholesky(options: Options, factors: Sequence[Array], x: Array) -> Array:
    lower = jnp.tril(_adjoint(factors[0]) if options.upper else factors[0])
    return _multiply(lower, _multiply(_adjoint(lower), x))


def _times_lu(options: Options, factors: Sequence[Array], x: Array) -> Array:
    lu, pivots = factors
    product = _multiply(_unit_lower(lu), _multiply(jnp.triu(lu), x))
    reorder = jax.linear_transpose(lambda rows: _rows_in_pivot_order(rows, pivots), product)
    return reorder(product)[0]


def _times_band(options: Options, factors: Sequence[Array], x: Array) -> Array:
    (band,) = factors
    n = x.shape[-2]
    total = jnp.zeros_like(x)
    for row in range(band.shape[-2]):
        down = row - options.above
        if abs(down) < n:
            columns = slice(max(-down, 0), n - max(down, 0))
            terms = band[..., row, columns, None] * x[..., columns, :]
            total += jnp.pad(
                terms, [*[(0, 0)] * (x.ndim - 2), (max(down, 0), max(-down, 0)), (0, 0)]
            )
    return total


_PRODUCTS = {
    operations.SOLVE: _times_matrix,
    operations.LU_SOLVE: _times_lu,
    operations.CHO_SOLVE: _times_cholesky,
    operations.SOLVE_TRIANGULAR: _times_triangle,
    operations.SOLVE_BANDED: _times_band,
}


def _solve(
    operation: Operation, options: Options, factors: Sequence[Array], b: Array
) -> tuple[Array, Array]:
    ((shape, _),) = operation.results([x.shape for x in (*factors, b)], options)

    def product(x: Array) -> Array:
        plain = functools.partial(_PRODUCTS[operation], options, factors)
        if options.trans == PLAIN:
            return plain(x)
        transposed = jax.linear_transpose(plain, x)
        return transposed(x)[0] if options.trans == TRANSPOSE else transposed(x.conj())[0].conj()

    def solve_with(trans: int, sides: Array, conjugated: bool = False) -> tuple[Array, Array]:
        sides = sides.conj() if conjugated else sides
        x, info = _jax_ffi.call(operation, options._replace(trans=trans), *factors, sides)
        return x.conj() if conjugated else x, info

    def solve_transposed(_: object, sides: Array) -> tuple[Array, Array]:
        if operation is operations.CHO_SOLVE or options.trans == ADJOINT:
            return solve_with(PLAIN, sides, conjugated=True)
        return solve_with(TRANSPOSE - options.trans, sides)

    results: tuple[Array, Array] = jax.lax.custom_linear_solve(
        product,
        jnp.broadcast_to(b, shape),
        lambda _, sides: solve_with(options.trans, sides),
        solve_transposed,
        has_aux=True,
    )
    return results


# ---- The others. Each of these takes the inputs, the results and the inputs' tangents. ----


def _solve_triangular(triangle: Array, b: Array, options: Options = NO_OPTIONS) -> Array:
    return run(operations.SOLVE_TRIANGULAR, options, triangle, b)[0]


def _inv(options: Options, a: Array, results: Sequence[Array], d: Array) -> list[Array]:
    return [-_multiply(_multiply(results[0], d), results[0])]


def _det(options: Options, a: Array, results: Sequence[Array], d: Array) -> list[Array]:
    """The adjugate is det(A) inv(A), also in the limit as tiny pivots go to zero."""
    lu, pivots, _ = run(operations.LU_FACTOR, Options(as_lapack=1), a)
    pivots, diagonal, identity = pivots - 1, jnp.diagonal(lu, 0, -2, -1), _identity_like(lu)
    size = abs(jax.lax.stop_gradient(lu)).sum((-2, -1))[..., None]
    raised = jnp.where(diagonal == 0, jnp.finfo(lu.dtype).eps * jnp.where(size == 0, 1, size), 0)
    raised = raised.astype(lu.dtype)
    unswapped = pivots == jax.lax.broadcasted_iota(pivots.dtype, pivots.shape, pivots.ndim - 1)
    det = jnp.where(unswapped, diagonal + raised, -diagonal - raised).prod(-1)
    factors, identity = _jax_ffi.varying_alike([lu + raised[..., None] * identity, identity])
    inverse, _ = run(operations.LU_SOLVE, NO_OPTIONS, factors, pivots, identity)
    return [(det[..., None, None] * inverse.mT * d).sum((-2, -1))]


def _slogdet(options: Options, a: Array, results: Sequence[Array], d: Array) -> list[Array]:
    sign, change = results[0], (run(operations.INV, NO_OPTIONS, a)[0].mT * d).sum((-2, -1))
    return [1j * change.imag * sign if jnp.iscomplexobj(a) else jnp.zeros_like(sign), change.real]


def _cholesky(options: Options, a: Array, results: Sequence[Array], d: Array) -> list[Array]:
    lower = _adjoint(results[0]) if options.upper else results[0]
    middle = _solve_triangular(lower, _adjoint(_solve_triangular(lower, (d + _adjoint(d)) / 2)))
    change = _multiply(lower, (jnp.tril(middle) + jnp.tril(middle, -1)) / 2)
    return [_adjoint(change) if options.upper else change]


def _lu_factor(options: Options, a: Array, results: Sequence[Array], d: Array) -> list[Array]:
    """By blocks around the leading square, of which the one beside it or the one below is empty."""
    lu, pivots = results[:2]
    k = pivots.shape[-1]
    square, beside, below = lu[..., :k, :k], lu[..., :k, k:], lu[..., k:, :k]
    d = _rows_in_pivot_order(d, pivots - options.as_lapack)

    def over_upper(x: Array) -> Array:
        return _solve_triangular(square, x.mT, _UPPER_TRANSPOSED).mT

    top = _solve_triangular(square, d[..., :k, :], _UNIT_LOWER)
    middle = over_upper(top[..., :k])
    to_lower, to_upper = jnp.tril(middle, -1), jnp.triu(middle)
    change = _multiply(_unit_lower(square), to_lower) + _multiply(to_upper, jnp.triu(square))
    if lu.shape[-1] > k:
        change = jnp.concatenate([change, top[..., k:] - _multiply(to_lower, beside)], -1)
    if lu.shape[-2] > k:
        change = jnp.concatenate(
            [change, over_upper(d[..., k:, :]) - _multiply(below, to_upper)], -2
        )
    return [change]


def _qr(options: Options, a: Array, results: Sequence[Array], d: Array) -> list[Array]:
    """Q follows from the first k columns. R has others beside them if the matrix is wide."""
    q, r = results[:2]
    k = q.shape[-1]
    square, beside = r[..., :k], r[..., k:]
    first = _solve_triangular(square, d[..., :k].mT, _UPPER_TRANSPOSED).mT
    middle = _multiply(_adjoint(q), first)
    hermitian = middle + _adjoint(middle)
    to_upper = (jnp.triu(hermitian) + jnp.triu(hermitian, 1)) / 2
    change = _multiply(to_upper, square)
    if r.shape[-1] > k:
        others = _multiply(_adjoint(q), d[..., k:]) - _multiply(middle - to_upper, beside)
        change = jnp.concatenate([change, others], -1)
    return [first - _multiply(q, to_upper), change]


def _qr_complete(options: Options, a: Array, results: Sequence[Array], d: Array) -> list[Array]:
    operations.require_derivative_of_qr(operations.QR_COMPLETE, a.shape)
    return _qr(options, a, results, d)


def _qr_r(options: Options, a: Array, results: Sequence[Array], d: Array) -> list[Array]:
    return _qr(options, a, run(operations.QR, options, a), d)[1:]


def _pseudoinverse(options: Options, a: Array, rank: Array) -> Array:
    """From the smaller identity. It is NaN if its rank is not the given one."""
    is_tall = a.shape[-2] > a.shape[-1]
    wide = (_adjoint(a) if is_tall else a)[(None,) * (rank.ndim + 2 - a.ndim)]
    options = operations.for_pseudoinverse(options, float(jnp.finfo(a.dtype).eps))
    system = _jax_ffi.varying_alike([wide, _identity_like(wide.mT)])
    inverse, own_rank, _ = run(operations.LSTSQ, options, *system)
    inverse *= jnp.where(own_rank == rank, 1, jnp.nan).astype(a.dtype)[..., None, None]
    return _adjoint(inverse) if is_tall else inverse


def _lstsq(
    options: Options, a: Array, b: Array, results: Sequence[Array], d_a: Array, d_b: Array
) -> list[Array]:
    """x is pinv(a) @ b, and the rank is taken to be constant."""
    x, inverse = results[0], _pseudoinverse(options, a, results[1])
    terms = [] if isinstance(d_b, SymbolicZero) else [_multiply(inverse, d_b)]
    if not isinstance(d_a, SymbolicZero):
        residual = jnp.broadcast_to(b, (*x.shape[:-2], *b.shape[-2:])) - _multiply(a, x)
        of_residual = _multiply(_adjoint(inverse), _multiply(_adjoint(d_a), residual))
        of_null_space = _multiply(_adjoint(d_a), _multiply(_adjoint(inverse), x))
        sides = of_residual - _multiply(d_a, x) - _multiply(a, of_null_space)
        terms += [_multiply(inverse, sides), of_null_space]
    return [functools.reduce(jnp.add, terms)]


_SPECTRAL = Rules(jnp, _multiply, _identity_like, run)

_TANGENTS: dict[Operation, Callable[..., list[Array]]] = {
    operations.INV: _inv,
    operations.DET: _det,
    operations.SLOGDET: _slogdet,
    operations.CHOLESKY: _cholesky,
    operations.LU_FACTOR: _lu_factor,
    operations.QR: _qr,
    operations.QR_COMPLETE: _qr_complete,
    operations.QR_R: _qr_r,
    operations.LSTSQ: _lstsq,
    operations.EIGH: _SPECTRAL.eigh_tangents,
    operations.EIGVALSH: _SPECTRAL.eigvalsh_tangents,
    operations.SVD: _SPECTRAL.svd_tangents,
    operations.SVDVALS: _SPECTRAL.svdvals_tangents,
    operations.PINV: _SPECTRAL.pinv_tangents,
    operations.MATRIX_RANK: lambda *_: [],
}


def _with_tangents(
    operation: Operation, options: Options, inputs: Sequence[Array], tangents: Sequence[Array]
) -> tuple[tuple[Array, ...], tuple[Array, ...]]:
    results = run(operation, options, *inputs)
    changes = _TANGENTS[operation](options, *inputs, results, *tangents)
    of_integers = [zero_from_primal(x, symbolic_zeros=True) for x in results[len(changes) :]]
    return results, (*changes, *of_integers)


_by_rule = jax.custom_jvp(_jax_ffi.call, nondiff_argnums=(0, 1))
_by_rule.defjvp(_with_tangents, symbolic_zeros=True)
