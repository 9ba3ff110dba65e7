"""The operations, whatever the array library: their options, their shapes and their failures."""

import functools
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from tephra import _native

Shape = tuple[int, ...]

# A result has the type of the inputs' entries, that of their real parts, or int32.
ENTRY, REAL, PIVOT = range(3)
Results = tuple[tuple[Shape, int], ...]

# SciPy's numbers.
PLAIN, TRANSPOSE, ADJOINT = range(3)


class Options(NamedTuple):
    upper: int = 0
    trans: int = PLAIN
    unit: int = 0
    below: int = 0
    above: int = 0
    #: Pivots count from 1, and a member that fails keeps what LAPACK would leave in place of NaN.
    as_lapack: int = 0
    #: Cholesky in single precision may split its floats into halves.
    split: int = 0
    #: The matrix is Hermitian, so its singular values are to come from its eigenvalues.
    hermitian: int = 0
    #: The SVD has whole bases.
    full: int = 0
    #: The cutoffs of a rank. This one is relative, or negative for the operation's default.
    rcond: float = -1.0
    atol: float = 0.0

    @property
    def integers(self) -> tuple[int, ...]:
        return self[:-2]


NO_OPTIONS = Options()


class MemberError(np.linalg.LinAlgError):
    """One matrix of a batch is singular, indefinite or not finite, has a bad pivot, or did not
    converge."""

    def __init__(self, message: str, index: tuple[int, ...] = (), info: int = 0) -> None:
        super().__init__(message)
        #: Its place along the leading axes, or in a list.
        self.index = index
        #: LAPACK's: the step that failed, from 1. For a bad pivot it is negated. For eigenvalues
        #: and singular values it is 1 if the matrix is not finite, and 2 if they did not converge.
        self.info = info


def broadcast(first: Shape, second: Shape) -> Shape:
    """Unlike NumPy's, it takes the symbolic sizes of a compiler."""
    rank = max(len(first), len(second))
    left, right = ((1,) * (rank - len(shape)) + tuple(shape) for shape in (first, second))
    pairs = list(zip(left, right, strict=True))
    if any(x != y and x != 1 and y != 1 for x, y in pairs):
        raise ValueError(f"the leading axes {tuple(first)} and {tuple(second)} do not broadcast")
    return tuple(y if x == 1 else x for x, y in pairs)


def _require_matrices(shape: Shape) -> None:
    if len(shape) < 2:
        raise ValueError(f"matrices need two axes or more, but the shape is {tuple(shape)}")


def _require_squares(shape: Shape) -> None:
    if len(shape) < 2 or shape[-1] != shape[-2]:
        _require_matrices(shape)
        raise ValueError(f"the matrices must be square, but the shape is {tuple(shape)}")


def _square(shapes: Sequence[Shape], _: Options) -> Results:
    _require_squares(shapes[0])
    return ((shapes[0], ENTRY),)


def _determinant(shapes: Sequence[Shape], _: Options) -> Results:
    _require_squares(shapes[0])
    return ((shapes[0][:-2], ENTRY),)


def _sign_and_logarithm(shapes: Sequence[Shape], _: Options) -> Results:
    _require_squares(shapes[0])
    batch = shapes[0][:-2]
    return (batch, ENTRY), (batch, REAL)


def _factors_and_pivots(shapes: Sequence[Shape], _: Options) -> Results:
    (a,) = shapes
    _require_matrices(a)
    return (a, ENTRY), ((*a[:-2], min(a[-2], a[-1])), PIVOT)


def _q_and_r(shapes: Sequence[Shape], _: Options, complete: bool = False) -> Results:
    (a,) = shapes
    _require_matrices(a)
    *batch, m, n = a
    k = m if complete else min(m, n)
    return ((*batch, m, k), ENTRY), ((*batch, k, n), ENTRY)


def _r_alone(shapes: Sequence[Shape], options: Options) -> Results:
    return _q_and_r(shapes, options)[1:]


def _solution_for(batch: Shape, n: int, b: Shape) -> Results:
    if len(b) < 2 or b[-2] != n:
        raise ValueError(
            f"the right-hand sides must have the shape ({n},) or (..., {n}, k), but have "
            f"{b[-2] if b else 'no'} rows. For a batch of vectors, pass b[..., None]"
        )
    return ((b if b[:-2] == batch else (*broadcast(batch, b[:-2]), n, b[-1]), ENTRY),)


def _solution(shapes: Sequence[Shape], _: Options) -> Results:
    a, b = shapes
    _require_squares(a)
    return _solution_for(a[:-2], a[-1], b)


def _solution_with_pivots(shapes: Sequence[Shape], _: Options) -> Results:
    lu, pivots, b = shapes
    _require_squares(lu)
    if pivots[-1:] != lu[-1:]:
        raise ValueError(f"the pivots must have the shape (..., {lu[-1]}), not {tuple(pivots)}")
    return _solution_for(broadcast(lu[:-2], pivots[:-1]), lu[-1], b)


def _solution_with_band(shapes: Sequence[Shape], options: Options) -> Results:
    band, b = shapes
    _require_matrices(band)
    if min(options.below, options.above) < 0 or options.below + options.above + 1 != band[-2]:
        raise ValueError(
            f"l and u must be 0 or more, and l + u + 1 the {band[-2]} rows of the band, "
            f"but they are {options.below} and {options.above}"
        )
    return _solution_for(band[:-2], band[-1], b)


def _solution_and_rank(shapes: Sequence[Shape], _: Options) -> Results:
    a, b = shapes
    _require_matrices(a)
    ((sides, _kind),) = _solution_for(a[:-2], a[-2], b)
    batch = sides[:-2]
    return ((*batch, a[-1], b[-1]), ENTRY), (batch, PIVOT)


def _values_and_vectors(shapes: Sequence[Shape], _: Options) -> Results:
    _require_squares(shapes[0])
    return (shapes[0][:-1], REAL), (shapes[0], ENTRY)


def _eigenvalues(shapes: Sequence[Shape], options: Options) -> Results:
    return _values_and_vectors(shapes, options)[:1]


def _u_s_and_vh(shapes: Sequence[Shape], options: Options) -> Results:
    (a,) = shapes
    (_require_squares if options.hermitian else _require_matrices)(a)
    *batch, m, n = a
    k = min(m, n)
    left, right = (m, n) if options.full else (k, k)
    return ((*batch, m, left), ENTRY), ((*batch, k), REAL), ((*batch, right, n), ENTRY)


def _singular_values(shapes: Sequence[Shape], options: Options) -> Results:
    return _u_s_and_vh(shapes, options)[1:2]


def _pseudoinverse(shapes: Sequence[Shape], options: Options) -> Results:
    (a,) = shapes
    (_require_squares if options.hermitian else _require_matrices)(a)
    return (((*a[:-2], a[-1], a[-2]), ENTRY),)


def _rank(shapes: Sequence[Shape], options: Options) -> Results:
    ((inverse, _),) = _pseudoinverse(shapes, options)
    return ((inverse[:-2], PIVOT),)


@dataclass(frozen=True, eq=False)
class Operation:
    name: str
    #: Its number in the extension module.
    code: int
    #: Gives the results for the inputs' shapes, or raises a ValueError.
    results: Callable[[Sequence[Shape], Options], Results]
    #: The axes that one member has in each input. An input with one is pivots.
    ranks: tuple[int, ...]
    #: Whether the library has a variable-size routine for it.
    takes_lists: bool
    result_count: int
    #: The options that it takes beside the integers.
    cutoffs: tuple[str, ...]

    @property
    def is_determinant(self) -> bool:
        return self.name in ("det", "slogdet")

    def batch(self, first_input: Shape, first_result: Shape) -> Shape:
        """The leading axes of a call. Several inputs broadcast to those of a solution."""
        return (first_input if len(self.ranks) == 1 else first_result)[:-2]

    def error(self, member: int, info: int, batch: Shape) -> "MemberError":
        """For a member by its place in the flattened batch, and its LAPACK info."""
        index = tuple(int(i) for i in np.unravel_index(member, batch))
        matrix = f"matrix {list(index)}" if index else "the matrix"
        if info < 0:
            cause = f"has a bad pivot: piv[{-info - 1}] is out of range"
        elif self in SPECTRAL and info > 1:
            cause = "did not converge"
        elif self in SPECTRAL or self is LSTSQ:
            cause = "has a NaN or an infinity"
        elif self.name == "cholesky":
            cause = f"is not positive definite: its leading minor of order {info} is not positive"
        else:
            cause = f"is singular: entry {info - 1} of its factor's diagonal is zero"
        return MemberError(f"{self.name}: {matrix} {cause}", index, info)


BY_NAME: dict[str, Operation] = {}


def _define(
    name: str,
    results: Callable[[Sequence[Shape], Options], Results],
    ranks: tuple[int, ...] = (2,),
    takes_lists: bool = True,
    result_count: int = 1,
    native_name: str = "",
    cutoffs: tuple[str, ...] = (),
) -> Operation:
    code = _native.OPERATIONS.index(native_name or name)
    BY_NAME[name] = Operation(name, code, results, ranks, takes_lists, result_count, cutoffs)
    return BY_NAME[name]


INV = _define("inv", _square)
DET = _define("det", _determinant)
SLOGDET = _define("slogdet", _sign_and_logarithm, result_count=2)
CHOLESKY = _define("cholesky", _square)
LU_FACTOR = _define("lu_factor", _factors_and_pivots, result_count=2)

# The extension module tells the modes of QR by their results.
_define_qr = functools.partial(_define, takes_lists=False, native_name="qr")
QR = _define_qr("qr", _q_and_r, result_count=2)
QR_COMPLETE = _define_qr("qr_complete", functools.partial(_q_and_r, complete=True), result_count=2)
QR_R = _define_qr("qr_r", _r_alone)

# It tells by them too whether vectors are wanted.
_define_spectral = functools.partial(_define, takes_lists=False)
EIGH = _define_spectral("eigh", _values_and_vectors, result_count=2)
EIGVALSH = _define_spectral("eigvalsh", _eigenvalues, native_name="eigh")
SVD = _define_spectral("svd", _u_s_and_vh, result_count=3)
SVDVALS = _define_spectral("svdvals", _singular_values, native_name="svd")
PINV = _define_spectral("pinv", _pseudoinverse, cutoffs=("rcond", "atol"))
MATRIX_RANK = _define_spectral("matrix_rank", _rank, cutoffs=("rcond", "atol"))
SPECTRAL = (EIGH, EIGVALSH, SVD, SVDVALS, PINV, MATRIX_RANK)

# Those with several inputs solve a system, whose right-hand sides are the last.
SOLVE = _define("solve", _solution, (2, 2))
LU_SOLVE = _define("lu_solve", _solution_with_pivots, (2, 1, 2))
CHO_SOLVE = _define("cho_solve", _solution, (2, 2), takes_lists=False)
SOLVE_TRIANGULAR = _define("solve_triangular", _solution, (2, 2), takes_lists=False)
SOLVE_BANDED = _define("solve_banded", _solution_with_band, (2, 2), takes_lists=False)
LSTSQ = _define(
    "lstsq", _solution_and_rank, (2, 2), takes_lists=False, result_count=2, cutoffs=("rcond",)
)


def require_derivative_of_qr(operation: Operation, shape: Shape) -> None:
    if operation is QR_COMPLETE and shape[-2] > shape[-1]:
        raise NotImplementedError(
            'qr has no derivative in the mode "complete" for more rows than columns, since the '
            'matrix does not determine the last columns of Q. Pass mode="reduced"'
        )


def for_pseudoinverse(options: Options, epsilon: float) -> Options:
    """Those of the call of lstsq that gives the pseudoinverse for another's derivative.

    That derivative holds if what rcond drops is rounding, or far smaller than what it keeps. The
    rank is then the same with this lower rcond.
    """
    rcond = options.rcond
    return options._replace(rcond=min(rcond, max(rcond * epsilon**0.5, 100 * epsilon)))
