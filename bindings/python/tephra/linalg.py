"""Linear algebra for batches of matrices, with the names of the array API and of SciPy.

Every function takes arrays of NumPy, PyTorch, JAX or CuPy, in float32, float64, complex64 or
complex128, and returns the same kind on the same device. The last two axes are a matrix, and the
others broadcast. A list of matrices may have many sizes. No input is changed.

With `check`, a call waits for its result, and raises a LinAlgError that names the first matrix that
is singular or not positive definite, or not finite where a rank, eigenvalues or singular values are
sought. Without, it only enqueues, and such a matrix's result is NaN.

SciPy's `overwrite_` and `check_finite` arguments are accepted, and have no effect.
"""

import operator
from typing import Any, Literal, NamedTuple, TypeVar, overload

from numpy.linalg import LinAlgError

from tephra import _operations as operations
from tephra._dispatch import call, library_of
from tephra._operations import NO_OPTIONS, MemberError, Options

__all__ = [
    "EighResult",
    "LinAlgError",
    "LstsqResult",
    "MemberError",
    "QRResult",
    "SVDResult",
    "SlogdetResult",
    "cho_solve",
    "cholesky",
    "det",
    "eigh",
    "eigvalsh",
    "inv",
    "lstsq",
    "lu_factor",
    "lu_solve",
    "matrix_rank",
    "pinv",
    "qr",
    "slogdet",
    "solve",
    "solve_banded",
    "solve_triangular",
    "svd",
    "svdvals",
]

#: An array of one of the libraries, or a list of them.
Array = TypeVar("Array")
Trans = Literal[0, 1, 2, "N", "T", "C"]
Uplo = Literal["L", "U", "l", "u"]

_UPPER = Options(upper=1)
_FULL = Options(full=1)
_TRIANGLES = {"L": NO_OPTIONS, "U": _UPPER, "l": NO_OPTIONS, "u": _UPPER}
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


class EighResult(NamedTuple):
    eigenvalues: Any
    eigenvectors: Any


class SVDResult(NamedTuple):
    U: Any
    S: Any
    Vh: Any


def _triangle(uplo: Uplo) -> Options:
    if uplo not in _TRIANGLES:
        raise ValueError(f"UPLO must be 'L' or 'U', not {uplo!r}")
    return _TRIANGLES[uplo]


def _tolerance(value: float | None) -> float:
    # PyTorch 2.11 cannot trace the question whether a float has an attribute.
    if not isinstance(value, int | float) and getattr(value, "ndim", 0) > 0:
        raise TypeError("a tolerance must be one number for the whole batch, not an array")
    number = 0.0 if value is None else float(value)
    if not number >= 0:
        raise ValueError(f"a tolerance must be 0 or more, not {number}")
    return number


def _cutoffs(atol: float | None, rtol: float | None, hermitian: bool) -> Options:
    absolute = _tolerance(atol)
    relative = NO_OPTIONS.rcond if rtol is None and absolute == 0 else _tolerance(rtol)
    return Options(hermitian=int(hermitian), rcond=relative, atol=absolute)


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


def eigh(x: object, /, UPLO: Uplo = "L", *, check: bool = True) -> EighResult:
    """The eigenvalues of each Hermitian matrix in ascending order, and orthonormal eigenvectors.

    The vectors are the columns. Only the lower or the upper triangle of x is read, and its diagonal
    is taken as real. A derivative takes x to be Hermitian.
    """
    return EighResult._make(call(operations.EIGH, (x,), _triangle(UPLO), check))


def eigvalsh(x: Array, /, UPLO: Uplo = "L", *, check: bool = True) -> Array:
    """The eigenvalues of eigh alone."""
    values: Array = call(operations.EIGVALSH, (x,), _triangle(UPLO), check)[0]
    return values


@overload
def svd(
    x: object,
    /,
    full_matrices: bool = True,
    compute_uv: Literal[True] = True,
    hermitian: bool = False,
    *,
    check: bool = True,
) -> SVDResult: ...
@overload
def svd(
    x: object,
    /,
    full_matrices: bool = True,
    compute_uv: bool = True,
    hermitian: bool = False,
    *,
    check: bool = True,
) -> Any: ...
def svd(
    x: object,
    /,
    full_matrices: bool = True,
    compute_uv: bool = True,
    hermitian: bool = False,
    *,
    check: bool = True,
) -> Any:
    """U and Vh with orthonormal columns and rows, and the singular values S in descending order.

    For m x n matrices, S has k = min(m, n) entries, and x is U[..., :k] @ diag(S) @ Vh[..., :k, :].
    U and Vh are square with `full_matrices`, and otherwise have only those k vectors. Without
    `compute_uv` it returns S alone. With `hermitian` it reads the lower triangle, and uses eigh.
    """
    options = _FULL if full_matrices and compute_uv else NO_OPTIONS
    if hermitian:
        options = Options(hermitian=1)
    if not compute_uv:
        return call(operations.SVDVALS, (x,), options, check)[0]
    return SVDResult._make(call(operations.SVD, (x,), options, check))


def svdvals(x: Array, /, *, check: bool = True) -> Array:
    """The singular values of each matrix, in descending order."""
    values: Array = call(operations.SVDVALS, (x,), NO_OPTIONS, check)[0]
    return values


def pinv(
    x: Array,
    /,
    rcond: float | None = None,
    hermitian: bool = False,
    *,
    atol: float | None = None,
    rtol: float | None = None,
    check: bool = True,
) -> Array:
    """The pseudoinverse of each matrix, from the singular values that matrix_rank counts.

    rcond is NumPy's other name for rtol.
    """
    if rcond is not None and rtol is not None:
        raise ValueError("rcond is another name for rtol, so only one of them may be given")
    options = _cutoffs(atol, rtol if rcond is None else rcond, hermitian)
    inverse: Array = call(operations.PINV, (x,), options, check)[0]
    return inverse


def matrix_rank(
    x: object,
    /,
    tol: float | None = None,
    hermitian: bool = False,
    *,
    atol: float | None = None,
    rtol: float | None = None,
    check: bool = True,
) -> Any:
    """The number of singular values above both atol and rtol times the largest, as int32.

    By default atol is 0, and rtol is max(m, n) * eps for the dtype's eps, or 0 if atol is positive.
    tol is NumPy's name for atol, and with it rtol is 0 by default. With `hermitian` it reads the
    lower triangle, and uses eigh.
    """
    if tol is not None:
        if atol is not None:
            raise ValueError("tol is another name for atol, so only one of them may be given")
        atol, rtol = tol, rtol or 0.0
    return call(operations.MATRIX_RANK, (x,), _cutoffs(atol, rtol, hermitian), check)[0]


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
