"""Puts Tephra's kernels behind torch.linalg, for code that does not know of them.

They take the place of ATen's own, below autograd, so gradients and errors stay PyTorch's. A call
goes on to PyTorch's kernel if that is faster for its shape, or if Tephra does not take it.
"""

import csv
import functools
import importlib.resources
import math
import warnings
from collections.abc import Callable, Sequence
from typing import Any

import torch

import tephra
from tephra import _operations as operations
from tephra._library import Array
from tephra._operations import ADJOINT, PLAIN, TRANSPOSE, Operation, Options, Shape
from tephra._torch import LIBRARY

__all__ = ["disable", "enable", "is_enabled"]

_AS_LAPACK = Options(as_lapack=1)

_registration: Any = None


def enable(*, always: bool = False) -> None:
    """From now on, in every thread. With `always`, even for shapes at which PyTorch is faster."""
    global _registration
    disable()
    registration = torch.library.Library("aten", "IMPL")
    for device in ["cpu", *(["cuda"] if tephra.has_cuda and torch.version.cuda else [])]:
        for name, ours in _KERNELS.items():
            original = torch.library.get_kernel(
                getattr(torch.ops.aten, name).default, device.upper()
            )
            if name in _KEEP_FACTORS:
                ours = functools.partial(ours, _factors_transposes(name))
            crossovers = [(math.inf, 1.0)] if always else _crossovers()[device, name]
            kernel = functools.partial(_choose, ours, original, crossovers)
            with warnings.catch_warnings():
                warnings.filterwarnings("ignore", "(?s).*Overriding a previously registered kernel")
                registration.impl(name, kernel, device.upper(), with_keyset=True)
    _registration = registration


def disable() -> None:
    """Gives PyTorch its own kernels back."""
    global _registration
    if _registration is not None:
        _registration._destroy()
        _registration = None


def is_enabled() -> bool:
    return _registration is not None


# ---- The choice ----

# For orders up to the first number, the fewest matrices for which Tephra is faster.
Crossovers = Sequence[tuple[float, float]]


@functools.cache
def _crossovers() -> dict[tuple[str, str], list[tuple[float, float]]]:
    table: dict[tuple[str, str], list[tuple[float, float]]] = {}
    text = (importlib.resources.files("tephra") / "torch_crossovers.csv").read_text("utf-8")
    for row in csv.DictReader(text.splitlines()):
        rows = table.setdefault((row["device"], row["operator"]), [])
        rows.append((float(row["up_to"]), float(row["fewest"])))
    return table


def _suits(crossovers: Crossovers, a: Array, tensors: Sequence[Array]) -> bool:
    """For the matrices or the factors `a`. Whatever is wrong with a call, PyTorch is to say."""
    if a.ndim < 2 or a.dtype not in LIBRARY.built:
        return False
    order, count = max(a.shape[-2:]), math.prod(a.shape[:-2])
    if not next((count >= fewest for up_to, fewest in crossovers if order <= up_to), False):
        return False
    return all(x.dtype in (a.dtype, torch.int32) and x.ndim and x.numel() for x in tensors)


def _choose(
    ours: Callable[..., Any],
    original: Any,
    crossovers: Crossovers,
    keys: Any,
    *args: Any,
    **named: Any,
) -> Any:
    a = args[1 if ours is _cholesky_solve else 0]
    if _suits(crossovers, a, [x for x in args if isinstance(x, torch.Tensor)]):
        try:
            return ours(*args, **named)
        except (ValueError, RuntimeError, MemoryError):
            pass  # PyTorch either says what is wrong, or has the memory or the cuBLAS that we lack
    return original.call_boxed(keys, *args, **named)


# ---- The kernels, with ATen's signatures. Compiled code counts on their results' strides. ----


def _by_columns(like: Array, shape: Shape) -> Array:
    return like.new_empty((*shape[:-2], shape[-1], shape[-2])).mT


def _factor(operation: Operation, a: Array, options: Options = _AS_LAPACK) -> list[Array]:
    """The results, and then info."""
    (shape, _), *others = operation.results([a.shape], options)
    integers = [a.new_empty(s, dtype=torch.int32) for s in (*(s for s, _ in others), shape[:-2])]
    results = [_by_columns(a, shape), *integers]
    LIBRARY.fill(operation, [a], options, results[:-1], False, results[-1])
    return results


def _solve(
    operation: Operation, options: Options, inputs: Sequence[Array], by_rows: bool = False
) -> Array:
    if [x.dtype == torch.int32 for x in inputs] != [rank == 1 for rank in operation.ranks]:
        raise NotImplementedError
    ((shape, _),) = operation.results([x.shape for x in inputs], options)
    x = inputs[0].new_empty(shape) if by_rows else _by_columns(inputs[0], shape)
    LIBRARY.fill(operation, inputs, options, [x], False)
    return x


def _check_errors(wanted: bool, info: Array, function: str) -> None:
    if wanted:
        torch.ops.aten._linalg_check_errors(info, function, is_matrix=info.ndim == 0)


def _cholesky_ex(a: Array, *, upper: bool = False, check_errors: bool = False) -> Any:
    factor, info = _factor(operations.CHOLESKY, a, _AS_LAPACK._replace(upper=int(upper)))
    _check_errors(check_errors, info, "linalg.cholesky_ex")
    return factor, info


def _inv_ex(a: Array, *, check_errors: bool = False) -> Any:
    inverse, info = _factor(operations.INV, a)
    _check_errors(check_errors, info, "linalg.inv_ex")
    return inverse, info


def _lu_factor_ex(a: Array, *, pivot: bool = True, check_errors: bool = False) -> Any:
    if not pivot:
        raise NotImplementedError
    lu, pivots, info = _factor(operations.LU_FACTOR, a)
    _check_errors(check_errors, info, "torch.linalg.lu_factor_ex")
    return lu, pivots, info


def _unswapped(pivots: Array) -> Array:
    return torch.arange(1, pivots.shape[-1] + 1, dtype=pivots.dtype, device=pivots.device)


def _lu_solve(
    lu: Array, pivots: Array, b: Array, *, left: bool = True, adjoint: bool = False
) -> Array:
    if lu.shape[:-1] != pivots.shape or b.ndim < 2 or (adjoint and not left and lu.is_complex()):
        raise NotImplementedError
    # On a GPU, where PyTorch checks nothing either, such pivots give NaN.
    if pivots.is_cpu and ((pivots < _unswapped(pivots)) | (pivots > pivots.shape[-1])).any():
        raise NotImplementedError
    if left:
        options = _AS_LAPACK._replace(trans=ADJOINT if adjoint else PLAIN)
        return _solve(operations.LU_SOLVE, options, [lu, pivots, b])
    options = _AS_LAPACK._replace(trans=PLAIN if adjoint else TRANSPOSE)
    return _solve(operations.LU_SOLVE, options, [lu, pivots, b.mT]).mT


def _solve_triangular(
    a: Array, b: Array, *, upper: bool, left: bool = True, unitriangular: bool = False
) -> Array:
    options = Options(int(upper), PLAIN if left else TRANSPOSE, int(unitriangular), as_lapack=1)
    if left or b.ndim < 2:
        return _solve(operations.SOLVE_TRIANGULAR, options, [a, b])
    return _solve(operations.SOLVE_TRIANGULAR, options, [a, b.mT], by_rows=True).mT


def _cholesky_solve(b: Array, factor: Array, upper: bool = False) -> Array:
    return _solve(operations.CHO_SOLVE, _AS_LAPACK._replace(upper=int(upper)), [factor, b])


def _factors_transposes(name: str) -> bool:
    """Whether this release's operator factors the transpose of a contiguous real matrix, as some
    do. Its backward pass uses those factors."""
    a = torch.tensor([[1.0, 2.0], [4.0, 3.0]], dtype=torch.float64, device="cpu")
    results = getattr(torch.ops.aten, name)(*((a, a) if name == "_linalg_solve_ex" else (a,)))
    return bool(next(x for x in results[1:] if x.ndim == 2)[0, 0] == 2)


def _kept_factors(transposes: bool, a: Array) -> tuple[bool, Array, Array, Array]:
    operations.INV.results([a.shape], _AS_LAPACK)
    turned = transposes and a.is_contiguous() and not a.is_complex()
    lu, pivots, info = _factor(operations.LU_FACTOR, a.mT if turned else a)
    return turned, lu, pivots, info


def _solve_ex(
    transposes: bool, a: Array, b: Array, *, left: bool = True, check_errors: bool = False
) -> Any:
    if not left:
        raise NotImplementedError
    vectors = b.ndim == 1 or b.shape == a.shape[:-1]
    turned, lu, pivots, info = _kept_factors(transposes, a)
    options = _AS_LAPACK._replace(trans=ADJOINT if turned else PLAIN)
    x = _solve(operations.LU_SOLVE, options, [lu, pivots, b[..., None] if vectors else b])
    _check_errors(check_errors, info, "torch.linalg.solve_ex")
    if vectors:  # ATen stores even their last two axes by columns
        x = x[..., 0].mT.contiguous().mT if x.ndim > 2 else x[:, 0]
    return x, lu, pivots, info


def _signed_diagonal(lu: Array, pivots: Array) -> Array:
    """Whose product is the determinant."""
    diagonal = lu.diagonal(0, -2, -1)
    return torch.where(pivots == _unswapped(pivots), diagonal, -diagonal)


def _det(transposes: bool, a: Array) -> Any:
    _, lu, pivots, _ = _kept_factors(transposes, a)
    return _signed_diagonal(lu, pivots).prod(-1), lu, pivots


def _slogdet(transposes: bool, a: Array) -> Any:
    _, lu, pivots, _ = _kept_factors(transposes, a)
    diagonal = _signed_diagonal(lu, pivots)
    return diagonal.sgn().prod(-1), diagonal.abs().log().sum(-1), lu, pivots


def _eigh(a: Array, uplo: str = "L", compute_v: bool = True) -> Any:
    """Like _svd it checks, so a batch with a member that fails goes on to PyTorch. What that does
    with a NaN depends on its device and its solver."""
    if uplo.upper() not in ("L", "U"):
        raise NotImplementedError
    options = Options(upper=int(uplo.upper() == "U"))
    (values,) = LIBRARY.allocate(operations.EIGVALSH, [a], options)
    vectors = _by_columns(a, a.shape) if compute_v else a.new_empty(0)
    LIBRARY.fill(operations.EIGH, [a], options, [values, vectors] if compute_v else [values], True)
    return values, vectors


def _svd(
    a: Array, full_matrices: bool = False, compute_uv: bool = True, *, driver: str | None = None
) -> Any:
    if driver is not None:
        raise NotImplementedError
    options = Options(full=int(full_matrices))
    (values,) = LIBRARY.allocate(operations.SVDVALS, [a], options)
    if not compute_uv:
        LIBRARY.fill(operations.SVDVALS, [a], options, [values], True)
        return a.new_empty(0), values, a.new_empty(0)
    (left, _), _, (right, _) = operations.SVD.results([a.shape], options)
    u, vh = _by_columns(a, left), a.new_empty(right) if a.is_cuda else _by_columns(a, right)
    LIBRARY.fill(operations.SVD, [a], options, [u, values, vh], True)
    return u, values, vh


_KEEP_FACTORS = ("_linalg_solve_ex", "_linalg_det", "_linalg_slogdet")
_KERNELS: dict[str, Callable[..., Any]] = {
    "linalg_cholesky_ex": _cholesky_ex,
    "linalg_inv_ex": _inv_ex,
    "linalg_lu_factor_ex": _lu_factor_ex,
    "linalg_lu_solve": _lu_solve,
    "linalg_solve_triangular": _solve_triangular,
    "cholesky_solve": _cholesky_solve,
    "_linalg_solve_ex": _solve_ex,
    "_linalg_det": _det,
    "_linalg_slogdet": _slogdet,
    "_linalg_eigh": _eigh,
    "_linalg_svd": _svd,
}
