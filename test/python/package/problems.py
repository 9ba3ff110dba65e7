"""For each function of tephra.linalg: well-conditioned inputs, and SciPy's or NumPy's answer."""

import functools
import math
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import scipy.linalg
from tephra import linalg


def noise(rng, shape, dtype):
    values = rng.uniform(-1, 1, shape)
    if np.dtype(dtype).kind == "c":
        values = values + 1j * rng.uniform(-1, 1, shape)
    return np.asarray(values, dtype)


def adjoint(a):
    return a.conj().swapaxes(-1, -2)


def widened(a):
    return a.astype(np.result_type(a, float))


def norm(a):
    return np.abs(a).sum(-2).max(-1, initial=0)


def of_rank(rng, batch, m, n, rank, dtype):
    """Its singular values are from 1 to 2, or exactly zero but for rounding."""
    return with_values(rng, np.broadcast_to(np.linspace(1, 2, rank), (*batch, rank)), m, n, dtype)


def with_values(rng, values, m, n, dtype, hermitian=False):
    """Each row of `values` has a matrix's eigenvalues, or its singular values with any signs."""
    *batch, k = np.shape(values)
    left, right = (np.linalg.qr(widened(noise(rng, (*batch, x, k), dtype)))[0] for x in (m, n))
    a = left * np.expand_dims(values, -2) @ adjoint(left if hermitian else right)
    return ((a + adjoint(a)) / 2 if hermitian else a).astype(dtype)


def dominant(rng, batch, n, dtype, extra=(0, 0)):
    shape = (*batch, n + extra[0], n + extra[1])
    return noise(rng, shape, dtype) / (2 * math.sqrt(n + 4)) + np.eye(*shape[-2:], dtype=dtype)


def general(rng, batch, n, dtype, extra=(0, 0)):
    """Each member has its rows in another order, so it pivots in its own way, and never closely."""
    a = dominant(rng, batch, n, dtype, extra)
    order = rng.random(a.shape[:-1]).argsort(-1)
    return np.take_along_axis(a, order[..., None], -2)


def definite(rng, batch, n, dtype):
    a = dominant(rng, batch, n, dtype)
    return (a + a.conj().swapaxes(-1, -2)) / 2


def triangle(a, lower, unit=False):
    """What must not be read is NaN."""
    i, j = np.indices(a.shape[-2:])
    return np.where((i - j if lower else j - i) >= unit, a, np.nan).astype(a.dtype)


def lu_factors(rng, batch, n, dtype):
    pivots = (
        rng.integers(np.arange(n), n, (*batch, n), np.int32) if n else np.empty((*batch, 0), int)
    )
    return dominant(rng, batch, n, dtype), pivots


def cholesky_factor(rng, batch, n, dtype, lower):
    return (triangle(definite(rng, batch, n, dtype), lower),)


def band(rng, batch, n, dtype, below, above):
    ab = noise(rng, (*batch, below + above + 1, n), dtype) / (2 * (below + above + 1))
    ab[..., above, :] += 1
    row = np.arange(-above, below + 1)[:, None] + np.arange(n)
    return (np.where((row >= 0) & (row < n), ab, np.nan).astype(dtype),)


@dataclass(frozen=True)
class Problem:
    name: str
    #: factors(rng, batch, n, dtype) gives the inputs before the right-hand sides.
    factors: Callable
    ours: Callable
    #: For one member.
    theirs: Callable
    solves: bool = True

    def __repr__(self):
        return self.name

    def inputs(self, rng, batch, n, dtype, sides=(2,), batch_of_sides=None):
        factors = self.factors(rng, batch, n, dtype)
        batch_of_sides = batch if batch_of_sides is None else batch_of_sides
        return [*factors, *([noise(rng, (*batch_of_sides, n, *sides), dtype)] * self.solves)]

    def call(self, *inputs, **options):
        results = self.ours(*inputs, **options)
        return list(results) if isinstance(results, tuple) else [results]

    def expected(self, *inputs):
        """Worked out in double precision, a member at a time. There must be one."""
        ranks = [1 if x.dtype.kind == "i" or x.ndim == 1 else 2 for x in inputs]
        batch = np.broadcast_shapes(*(x.shape[:-r] for x, r in zip(inputs, ranks, strict=True)))
        wide = [x if x.dtype.kind == "i" else x.astype(np.result_type(x, float)) for x in inputs]
        whole = [np.broadcast_to(x, batch + x.shape[-r:]) for x, r in zip(wide, ranks, strict=True)]
        each = [self.theirs(*(x[index].copy() for x in whole)) for index in np.ndindex(batch)]
        each = [results if isinstance(results, tuple) else (results,) for results in each]
        return [np.reshape(x, batch + np.shape(x[0])) for x in zip(*each, strict=True)]


def _on_matrices(name, theirs, extra=(0, 0), solves=False):
    def factors(*args):
        return (general(*args, extra),)

    return Problem(name, factors, getattr(linalg, name.split("-")[0]), theirs, solves)


def _cholesky(upper):
    return Problem(
        f"cholesky-{'upper' if upper else 'lower'}",
        functools.partial(cholesky_factor, lower=not upper),
        functools.partial(linalg.cholesky, upper=upper),
        functools.partial(scipy.linalg.cholesky, lower=not upper, check_finite=False),
        solves=False,
    )


def _as_in_scipy(name, factors, pack, **settings):
    def call(module, *inputs, **options):
        return getattr(module, name)(*pack(*inputs), check_finite=False, **settings, **options)

    label = "-".join([name, *(f"{key}={value}" for key, value in settings.items())])
    ours, theirs = functools.partial(call, linalg), functools.partial(call, scipy.linalg)
    return Problem(label, factors, ours, theirs)


def _triangular(lower, trans, unit):
    return _as_in_scipy(
        "solve_triangular",
        lambda *args: (triangle(dominant(*args), lower, unit),),
        lambda a, b: (a, b),
        lower=lower,
        trans=trans,
        unit_diagonal=unit,
    )


def _named(problem, suffix):
    return Problem(f"{problem.name}-{suffix}", problem.factors, problem.ours, problem.theirs)


def _cho_solve(lower):
    def factors(*args):
        return (triangle(dominant(*args), lower),)

    return _named(_as_in_scipy("cho_solve", factors, lambda c, b: ((c, lower), b)), lower)


def _banded(below, above):
    factors = functools.partial(band, below=below, above=above)
    problem = _as_in_scipy("solve_banded", factors, lambda ab, b: ((below, above), ab, b))
    return _named(problem, f"{below}-{above}")


PROBLEMS = [
    _on_matrices("solve", np.linalg.solve, solves=True),
    _on_matrices("inv", np.linalg.inv),
    _on_matrices("det", np.linalg.det),
    _on_matrices("slogdet", np.linalg.slogdet),
    _cholesky(upper=False),
    _cholesky(upper=True),
    _on_matrices("lu_factor", scipy.linalg.lu_factor),
    _on_matrices("lu_factor-tall", scipy.linalg.lu_factor, (2, 0)),
    _on_matrices("lu_factor-wide", scipy.linalg.lu_factor, (0, 2)),
    *(
        _as_in_scipy("lu_solve", lu_factors, lambda lu, piv, b: ((lu, piv), b), trans=trans)
        for trans in range(3)
    ),
    _cho_solve(lower=True),
    _cho_solve(lower=False),
    _triangular(True, "N", False),
    _triangular(False, "T", True),
    _triangular(False, "C", False),
    _banded(2, 1),
    _banded(0, 3),
]
BY_NAME = {problem.name: problem for problem in PROBLEMS}


def assert_close(found, expected, dtype, n):
    """Within 30 roundings for each row, as LAPACK's tests allow."""
    assert found.shape == expected.shape
    if expected.dtype.kind == "i":
        assert found.dtype == np.int32 and (found == expected).all()
        return
    assert found.dtype == (dtype if expected.dtype.kind == "c" else np.finfo(dtype).dtype)
    scale = max(np.abs(expected).max(initial=0), 1)
    error = np.abs(found - expected).max(initial=0)
    assert error <= 30 * max(n, 1) * np.finfo(dtype).eps * scale


def without_nan(inputs):
    """For finite differences."""
    return [np.nan_to_num(x) for x in inputs]


def differentiable(problem):
    """The problem as a function of any numbers, where it takes only a Hermitian matrix.
    It returns the results that are not pivots."""

    def function(first, *others):
        if problem.name.startswith("cholesky"):
            first = (first + first.conj().mT) / 2
        results = problem.call(first, *others)
        return tuple(results[:1] if problem.name.startswith("lu_factor") else results)

    return function
