"""The derivatives of eigh, svd and pinv: tangents for JAX, and gradients for PyTorch.

They are made of operations that have derivatives themselves. d is the tangent of the matrix. A g is
the gradient of a result, in PyTorch's convention, or None if that result is not used.

Where the matrix leaves vectors open, by a phase or as a basis of what a full SVD adds, they are
taken to turn no more than they must.
"""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

from tephra import _operations as operations
from tephra._library import Array
from tephra._operations import NO_OPTIONS, Options


def _adjoint(a: Array) -> Array:
    return a.mT.conj()


def _hermitian_part(a: Array) -> Array:
    return (a + _adjoint(a)) / 2


def _real_diagonal(a: Array) -> Array:
    return a.diagonal(0, -2, -1).real


def _is_wide(a: Array) -> bool:
    return bool(a.shape[-2] < a.shape[-1])


@dataclass(frozen=True)
class Rules:
    """Each takes the options, the matrix and the results, and then d or each g."""

    #: torch or jax.numpy.
    xp: Any
    multiply: Callable[[Array, Array], Array]
    identity_like: Callable[[Array], Array]
    #: run(operation, options, a) gives the results of another operation.
    run: Callable[..., Sequence[Array]]

    def _product(self, a: Array, b: Array, c: Array) -> Array:
        return self.multiply(self.multiply(a, b), c)

    def _reciprocals_off_diagonal(self, a: Array) -> Array:
        return 1 / self.xp.where(self.identity_like(a) == 1, math.inf, a)

    def _over_gaps(self, values: Array) -> Array:
        return self._reciprocals_off_diagonal(values[..., None, :] - values[..., None])

    def _over_sums(self, values: Array, a: Array) -> Array:
        """The diagonal turns phases, which a real matrix lacks: there a value may be 0."""
        sums = values[..., None, :] + values[..., None]
        return self._reciprocals_off_diagonal(sums) if a.dtype == values.dtype else 1 / sums

    # ---- Eigenvalues ----

    def eigh_tangents(
        self, options: Options, a: Array, results: Sequence[Array], d: Array
    ) -> list[Array]:
        w, v = results[:2]
        inner = self._product(_adjoint(v), _hermitian_part(d), v)
        return [_real_diagonal(inner), self.multiply(v, inner * self._over_gaps(w))]

    def eigvalsh_tangents(self, options: Options, a: Array, _: object, d: Array) -> list[Array]:
        v = self.run(operations.EIGH, options, a)[1]
        return [(v.conj() * self.multiply(d, v)).sum(-2).real]

    def eigh_gradient(
        self, options: Options, a: Array, results: Sequence[Array], g_w: Array, g_v: Array
    ) -> Array:
        w, v = results
        left = self.xp.zeros_like(v) if g_w is None else v * g_w[..., None, :]
        if g_v is not None:
            left = left + self.multiply(v, self.multiply(_adjoint(v), g_v) * self._over_gaps(w))
        return _hermitian_part(self.multiply(left, _adjoint(v)))

    def eigvalsh_gradient(self, options: Options, a: Array, _: object, g: Array) -> Array:
        return self.eigh_gradient(options, a, self.run(operations.EIGH, options, a), g, None)

    # ---- Singular values. A wide matrix is the adjoint of a tall one. ----

    def svd_tangents(
        self, options: Options, a: Array, results: Sequence[Array], d: Array
    ) -> list[Array]:
        u, s, vh = results[:3]
        if _is_wide(a):
            turned = _adjoint(vh), s, _adjoint(u)
            d_v, d_s, d_uh = self.svd_tangents(options, _adjoint(a), turned, _adjoint(d))
            return [_adjoint(d_uh), d_s, _adjoint(d_v)]
        k = s.shape[-1]
        u, others = u[..., :k], u[..., k:]
        moved = self.multiply(_hermitian_part(d) if options.hermitian else d, _adjoint(vh))
        inner = self.multiply(_adjoint(u), moved)
        together = _hermitian_part(inner) * self._over_gaps(s)
        apart = (inner - _adjoint(inner)) / 2 * self._over_sums(s, a)
        d_u = self.multiply(u, together + apart)
        if a.shape[-2] > k:
            outer = (moved - self.multiply(u, inner)) / s[..., None, :]
            d_u = d_u + outer
            if options.full:
                d_others = -self.multiply(u, self.multiply(_adjoint(outer), others))
                d_u = self.xp.concatenate([d_u, d_others], -1)
        return [d_u, _real_diagonal(inner), self.multiply(_adjoint(together - apart), vh)]

    def svdvals_tangents(self, options: Options, a: Array, _: object, d: Array) -> list[Array]:
        u, _s, vh = self.run(operations.SVD, options, a)[:3]
        moved = self.multiply(_hermitian_part(d) if options.hermitian else d, _adjoint(vh))
        return [(u.conj() * moved).sum(-2).real]

    def svd_gradient(
        self, options: Options, a: Array, results: Sequence[Array], *cotangents: Array
    ) -> Array:
        (u, s, vh), (g_u, g_s, g_vh) = results, cotangents
        if _is_wide(a):
            g_v, g_uh = (None if g is None else _adjoint(g) for g in (g_vh, g_u))
            turned = _adjoint(vh), s, _adjoint(u)
            return _adjoint(self.svd_gradient(options, _adjoint(a), turned, g_v, g_s, g_uh))
        k = s.shape[-1]
        u, others = u.split([k, u.shape[-1] - k], -1)
        left = self.xp.zeros_like(u) if g_s is None else u * g_s[..., None, :]
        of_u, of_v = 0, 0
        if g_u is not None:
            g_u, g_others = g_u.split([k, others.shape[-1]], -1)
            of_u = self.multiply(_adjoint(u), g_u)
            if a.shape[-2] > k:
                outer = g_u - self.multiply(u, of_u)
                if options.full:
                    outer = outer - self.multiply(others, self.multiply(_adjoint(g_others), u))
                left = left + outer / s[..., None, :]
        if g_vh is not None:
            of_v = self.multiply(vh, _adjoint(g_vh))
        if g_u is not None or g_vh is not None:
            together = _hermitian_part((of_u + of_v) * self._over_gaps(s))
            apart = (of_u - of_v) * self._over_sums(s, a)
            left = left + self.multiply(u, together + (apart - _adjoint(apart)) / 2)
        g = self.multiply(left, vh)
        return _hermitian_part(g) if options.hermitian else g

    def svdvals_gradient(self, options: Options, a: Array, _: object, g: Array) -> Array:
        return self.svd_gradient(options, a, self.run(operations.SVD, options, a), None, g, None)

    # ---- The pseudoinverse, while the number of values that count stays the same ----

    def pinv_tangents(
        self, options: Options, a: Array, results: Sequence[Array], d: Array
    ) -> list[Array]:
        """Golub and Pereyra's formula, which divides by no gap between singular values."""
        x = results[0]
        if _is_wide(a):
            return [_adjoint(*self.pinv_tangents(options, _adjoint(a), [_adjoint(x)], _adjoint(d)))]
        if options.hermitian:
            below = self.xp.tril(a, -1)
            a = below + _adjoint(below) + self.identity_like(a) * _real_diagonal(a)[..., None]
            d = _hermitian_part(d)
        relative = self.multiply(x, d)
        of_range = self._product(x, _adjoint(x), _adjoint(d))
        of_null_space = _adjoint(relative) - self._product(x, a, _adjoint(relative))
        change = of_range + self.multiply(of_null_space - relative - self.multiply(of_range, a), x)
        drops_only_rounding = options.rcond < 0
        return [change if drops_only_rounding else change + self._of_dropped(options, a, d)]

    def _of_dropped(self, options: Options, a: Array, d: Array) -> Array:
        """What that formula lacks if more than rounding is dropped. It has a term for each pair of
        values of which one is kept and one dropped, and those two always differ."""
        s = self.run(operations.SVDVALS, Options(hermitian=options.hermitian), a)[0]
        kept = (s > options.atol) & (s > options.rcond * s[..., :1])
        dropped = ~kept & (s > a.shape[-2] * self.xp.finfo(s.dtype).eps * s[..., :1])
        paired = kept[..., None] & dropped[..., None, :]
        # A member with no such pair must have a second derivative even if its SVD has none, so a
        # matrix with distinct values stands in for it.
        stand_in = self.xp.tril(self.xp.ones_like(a))
        a = self.xp.where(dropped.any(-1)[..., None, None], a, stand_in)
        u, s, vh = self.run(operations.SVD, NO_OPTIONS, a)[:3]
        larger = self.xp.where(paired, s[..., None], 1)
        ratios = self.xp.where(paired, s[..., None, :], 0) / larger
        weights = ratios / (1 - ratios * ratios) / larger / larger
        inner = self._product(_adjoint(u), d, _adjoint(vh))
        inner = (weights + weights.mT) * (inner + (ratios + ratios.mT) * _adjoint(inner))
        return self._product(_adjoint(vh), inner, _adjoint(u))

    def pinv_gradient(
        self, options: Options, a: Array, results: Sequence[Array], g: Array
    ) -> Array:
        """The adjoint of pinv(a) is the gradient of the sum of the kept values' logarithms, so its
        derivative is its own adjoint."""
        return _adjoint(*self.pinv_tangents(options, a, results, _adjoint(g)))
