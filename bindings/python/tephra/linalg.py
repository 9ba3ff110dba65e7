"""Linear algebra for batches of matrices, with the names of the array API and of SciPy.

Every function takes arrays of NumPy, PyTorch, JAX or CuPy, in float32, float64, complex64 or
complex128, and returns the same kind on the same device. The last two axes are a matrix, and the
others broadcast. A list of matrices may have many sizes. No input is changed.

With `check`, a call waits for its result, and raises a LinAlgError that names the first matrix that
is singular or not positive definite, or in lstsq not finite. Without, it only enqueues, and such a
matrix's result is NaN.

SciPy's `overwrite_` and `check_finite` arguments are accepted, and have no effect.
"""

import operator
from typing import Any, Literal, NamedTuple, TypeVar, overload

from numpy.linalg import LinAlgError

from tephra import _operations as operations
from tephra._dispatch import call, library_of
from tephra._operations import NO_OPTIONS, MemberError, Options

__all__ = [
    "LinAlgError",
    "LstsqResult",
    "MemberError",
    "QRResult",
    "SlogdetResult",
    "cho_solve",
    "cholesky",
    "det",
    "inv",
    "lstsq",
    "lu_factor",
    "lu_solve",
    "qr",
    "slogdet",
    "solve",
    "solve_banded",
    "solve_triangular",
]

#: An array of one of the libraries, or a list of them.
Array = TypeVar("Array")
Trans = Literal[0, 1, 2, "N", "T", "C"]

_UPPER = Options(upper=1)
_TRANSPOSES: dict[Trans, int] = {0: 0, 1: 1, 2: 2, "N": 0, "T": 1, "C": 2}
_QR_MODES = {"reduced": operations.QR, "complete": operations.QR_COMPLETE, "r": operations.QR_R}


class SlogdetResult(NamedTuple):
    sign: Any
    logabsdet: Any


class QRResult(NamedTuple):
    Q: Any
    R: Any


class LstsqResult(NamedTuple):
    solution: Any
    residuals: Any
    rank: Any
    singular_values: Any


def _transpose(trans: Trans) -> int:
    if trans not in _TRANSPOSES:
        raise ValueError(f"trans must be 0, 1, 2, 'N', 'T' or 'C', not {trans!r}")
    return _TRANSPOSES[trans]


def solve(x1: Array, x2: Array, /, *, check: bool = True) -> Array:
    """The x for which x1 @ x is x2, by LU with partial pivoting.

    x1 has the shape (..., n, n), and x2 has (..., n, k) or is one vector of n entries.
    """
    x: Array = call(operations.SOLVE, (x1, x2), NO_OPTIONS, check)[0]
    return x


def inv(x: Array, /, *, check: bool = True) -> Array:
    """The inverse of each matrix."""
    inverse: Array = call(operations.INV, (x,), NO_OPTIONS, check)[0]
    return inverse


def det(x: object, /, *, check: bool = True) -> Any:
    """The determinant of each matrix. A singular one has 0, so nothing is checked or waited for."""
    return call(operations.DET, (x,), NO_OPTIONS, False)[0]


def slogdet(x: object, /, *, check: bool = True) -> SlogdetResult:
    """The sign of each determinant, and the logarithm of its modulus.

    A singular matrix has 0 and minus infinity, so nothing is checked or waited for.
    """
    return SlogdetResult._make(call(operations.SLOGDET, (x,), NO_OPTIONS, False))


def cholesky(x: Array, /, *, upper: bool = False, split: bool = False, check: bool = True) -> Array:
    """The lower triangular L for which x is L @ L.mH, or with `upper` the factor L.mH.

    Only that triangle of x is read. A derivative takes x to be Hermitian.

    With `split`, a large matrix of float32 or complex64 has each entry split into two halves for a
    GPU's tensor cores. That is much faster there, and about as accurate.
    """
    options = _UPPER if upper else NO_OPTIONS
    if split:
        options = options._replace(split=1)
    factor: Array = call(operations.CHOLESKY, (x,), options, check)[0]
    return factor


@overload
def qr(x: object, /, *, mode: Literal["reduced", "complete"] = "reduced") -> QRResult: ...
@overload
def qr(x: Array, /, *, mode: Literal["r"]) -> Array: ...
def qr(x: object, /, *, mode: str = "reduced") -> Any:
    """Q with orthonormal columns and an upper triangular R, for which x is Q @ R.

    For m x n matrices, Q is m x k and R is k x n. k is min(m, n), or m in the mode "complete". The
    mode "r" returns R alone. Every matrix has these factors, so nothing is checked or waited for.
    """
    if mode not in _QR_MODES:
        raise ValueError(f"mode must be 'reduced', 'complete' or 'r', not {mode!r}")
    results = call(_QR_MODES[mode], (x,), NO_OPTIONS, False)
    return results[0] if mode == "r" else QRResult(*results)


def lstsq(a: Array, b: Array, rcond: float | None = None, *, check: bool = True) -> LstsqResult:
    """The shortest x among those that bring a @ x nearest to b, and the rank of a, as int32.

    a has the shape (..., m, n) and any rank, and b has (..., m, k) or is one vector of m entries.
    As in LAPACK's gelsy, the rank is that of the largest leading triangle of a pivoted QR whose
    estimated condition is at most 1 / rcond. None or a negative rcond stands for the lesser of
    max(m, n) * eps and sqrt(eps), for the dtype's eps. The residuals and the singular values are
    empty.

    Only a matrix with a NaN or an infinity fails.
    """
    options = NO_OPTIONS
    if rcond is not None:
        options = Options(rcond=float(rcond))
        if options.rcond != options.rcond:  # torch.compile cannot trace math.isnan
            raise ValueError("rcond must not be NaN")
    x, rank = call(operations.LSTSQ, (a, b), options, check)
    solutions = x if isinstance(x, list) else [x]
    nothing = library_of(solutions).nothing(solutions[0]) if solutions else []
    return LstsqResult(x, nothing, rank, nothing)


def lu_factor(
    a: Array, overwrite_a: bool = False, check_finite: bool = True, *, check: bool = True
) -> tuple[Array, Any]:
    """L and U in one array, without L's unit diagonal, and the pivots, as int32.

    Step i swapped the rows i and piv[i], which count from 0. The matrices need not be square.
    """
    lu, pivots = call(operations.LU_FACTOR, (a,), NO_OPTIONS, check)
    return lu, pivots


def lu_solve(
    lu_and_piv: tuple[Array, Any],
    b: Array,
    trans: Trans = 0,
    overwrite_b: bool = False,
    check_finite: bool = True,
    *,
    check: bool = True,
) -> Array:
    """Solves with the result of lu_factor: for a, its transpose (1) or its adjoint (2)."""
    lu, pivots = lu_and_piv
    options = Options(trans=_transpose(trans))
    x: Array = call(operations.LU_SOLVE, (lu, pivots, b), options, check)[0]
    return x


def cho_solve(
    c_and_lower: tuple[Array, bool],
    b: Array,
    overwrite_b: bool = False,
    check_finite: bool = True,
    *,
    check: bool = True,
) -> Array:
    """Solves with a Cholesky factor, of which only the lower or the upper triangle is read."""
    factor, lower = c_and_lower
    x: Array = call(operations.CHO_SOLVE, (factor, b), NO_OPTIONS if lower else _UPPER, check)[0]
    return x


def solve_triangular(
    a: Array,
    b: Array,
    trans: Trans = 0,
    lower: bool = False,
    unit_diagonal: bool = False,
    overwrite_b: bool = False,
    check_finite: bool = True,
    *,
    check: bool = True,
) -> Array:
    """Solves with one triangle of a, its transpose (1 or "T") or its adjoint (2 or "C")."""
    options = Options(int(not lower), _transpose(trans), int(unit_diagonal))
    x: Array = call(operations.SOLVE_TRIANGULAR, (a, b), options, check)[0]
    return x


def solve_banded(
    l_and_u: tuple[int, int],
    ab: Array,
    b: Array,
    overwrite_ab: bool = False,
    overwrite_b: bool = False,
    check_finite: bool = True,
    *,
    check: bool = True,
) -> Array:
    """Solves with band matrices that have l diagonals below the main one, and u above.

    ab has the shape (..., l + u + 1, n), with entry (i, j) of a matrix at ab[..., u + i - j, j].
    """
    below, above = l_and_u
    options = Options(below=operator.index(below), above=operator.index(above))
    x: Array = call(operations.SOLVE_BANDED, (ab, b), options, check)[0]
    return x
