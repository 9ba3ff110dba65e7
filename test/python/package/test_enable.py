"""torch.linalg gives the same with Tephra behind it."""

import copy

import numpy as np
import pytest
import tephra
from libraries import DEVICES, DTYPES, framework, library_named, needs_double
from problems import definite, general, noise
from tephra import _native

torch = framework("torch")
linalg = torch.linalg


def spread(a):
    """With values far apart and at most about 1, so that rounding hardly turns their vectors."""
    return (a / 8 + torch.diag(torch.linspace(1, 0.2, a.shape[-1], device=a.device))) / 2


def without_phases(results):
    return tuple((x.abs() / 2) ** 4 if x.ndim > 2 else x for x in results)


# Each takes a general matrix, a positive definite one, and right-hand sides.
CALLS = {
    "solve": lambda a, s, b: linalg.solve(a, b),
    "solve by columns": lambda a, s, b: linalg.solve(a.mT, b),
    "solve vectors": lambda a, s, b: linalg.solve(a, b[..., 0]),
    "solve broadcast": lambda a, s, b: linalg.solve(a[:, None], b[:2]),
    "solve_ex": lambda a, s, b: torch.ops.aten._linalg_solve_ex(a, b),
    "inv": lambda a, s, b: linalg.inv_ex(a.mH),
    "det": lambda a, s, b: torch.ops.aten._linalg_det(a),
    "slogdet": lambda a, s, b: torch.ops.aten._linalg_slogdet(a),
    "logdet": lambda a, s, b: torch.logdet(s).real,
    "cholesky": lambda a, s, b: linalg.cholesky_ex(s),
    "cholesky upper": lambda a, s, b: linalg.cholesky(s, upper=True),
    "cholesky_solve": lambda a, s, b: torch.cholesky_solve(b, linalg.cholesky(s).mH, upper=True),
    "lu_factor": lambda a, s, b: linalg.lu_factor_ex(a[..., :-1]),
    "lu_solve": lambda a, s, b: linalg.lu_solve(*linalg.lu_factor(a), b, adjoint=True),
    "lu_solve right": lambda a, s, b: linalg.lu_solve(*linalg.lu_factor(a), b.mT, left=False),
    "solve_triangular": lambda a, s, b: linalg.solve_triangular(s, b, upper=False),
    "solve_triangular right": lambda a, s, b: linalg.solve_triangular(
        s[0].mH, b.mH, upper=True, left=False, unitriangular=True
    ),
    "eigh": lambda a, s, b: without_phases(linalg.eigh(spread(s))),
    "eigvalsh upper": lambda a, s, b: linalg.eigvalsh(a, "u"),
    "svd": lambda a, s, b: without_phases(linalg.svd(spread(a)[..., :2], full_matrices=False)),
    "svd full": lambda a, s, b: without_phases(linalg.svd(spread(a)[..., :4, :])),
    "svdvals": lambda a, s, b: linalg.svdvals(b.mH),
    # The factor brings their gradients to about 1, which the absolute tolerance is meant for.
    "pinv": lambda a, s, b: linalg.pinv(8 * a[..., :3]),
    "pinv hermitian": lambda a, s, b: linalg.pinv(8 * s, hermitian=True),
}


@pytest.fixture(params=DEVICES)
def library(request):
    return library_named(f"torch-{request.param}")


@pytest.fixture(autouse=True)
def our_calls(monkeypatch):
    """Grows with each call of the extension module that succeeds."""
    calls, run = [], _native.run
    monkeypatch.setattr(_native, "run", lambda *args: (run(*args), calls.append(args[0]))[0])
    yield calls
    tephra.torch.disable()


def operands(library, dtype, count=3, n=5):
    rng = np.random.default_rng(0)
    arrays = [f(rng, (count,), n, dtype) for f in (general, definite)]
    return [library.put(x).requires_grad_() for x in (*arrays, noise(rng, (count, n, 2), dtype))]


def results_and_gradients(call, inputs):
    results = call(*inputs)
    results = tuple(results) if isinstance(results, tuple) else (results,)
    loss = sum((x.abs() + x.real).sum() for x in results if x.requires_grad)
    return results, torch.autograd.grad(loss, inputs, materialize_grads=True)


@pytest.mark.parametrize("dtype", DTYPES, ids=str)
@pytest.mark.parametrize("name", CALLS)
def test_results_strides_and_gradients(library, our_calls, name, dtype):
    inputs = operands(library, dtype)
    theirs = results_and_gradients(CALLS[name], inputs)
    tephra.torch.enable(always=True)
    our_calls.clear()
    ours = results_and_gradients(CALLS[name], inputs)
    assert our_calls
    torch.testing.assert_close(ours, theirs)
    if not name.startswith("solve_triangular"):  # whose strides follow its inputs'
        assert [x.stride() for x in ours[0]] == [x.stride() for x in theirs[0]]


def test_values_alone_and_ranks(library, our_calls):
    a, s, _ = (x.detach() for x in operands(library, DTYPES[-1]))
    a[1, :, 2] = 0

    def results():
        ranks = linalg.matrix_rank(a), linalg.matrix_rank(s, hermitian=True)
        aten = torch.ops.aten
        return ranks, aten._linalg_eigh(a, "U", False), aten._linalg_svd(a[:, :3], True, False)

    theirs = results()
    tephra.torch.enable(always=True)
    our_calls.clear()
    torch.testing.assert_close(results(), theirs)
    assert len(our_calls) == 4


def test_a_matrix_that_is_not_finite_gets_pytorchs_own_answer(library):
    s = operands(library, DTYPES[0])[1].detach()
    s[1, 2, 1] = torch.nan

    def outcome(function):
        try:
            return function(s).isnan().tolist()
        except linalg.LinAlgError as error:
            return str(error)

    theirs = [outcome(linalg.eigvalsh), outcome(linalg.svdvals)]
    tephra.torch.enable(always=True)
    assert [outcome(linalg.eigvalsh), outcome(linalg.svdvals)] == theirs


def test_failures_and_errors_stay_pytorchs(library):
    a, s, b = (x.detach() for x in operands(library, DTYPES[0]))
    a[1, :, 2] = s[1, :, 2] = 0
    calls = [
        lambda: linalg.inv(a),
        lambda: linalg.solve(a, b),
        lambda: linalg.cholesky(s),
        lambda: linalg.cholesky_ex(s, check_errors=True),
        lambda: linalg.inv_ex(a, check_errors=True),
        lambda: linalg.solve_ex(a, b, check_errors=True),
        lambda: linalg.lu_factor_ex(a, check_errors=True),
        lambda: linalg.inv(b),
        lambda: linalg.det(b),
        lambda: linalg.eigh(b),
        lambda: linalg.eigh(s, "lower"),
        lambda: linalg.svd(a, driver="none"),
        lambda: linalg.inv(a.int()),
        lambda: linalg.solve(a, b.half()),
        lambda: linalg.solve(a, b[:2]),
        lambda: torch.cholesky_solve(b.int(), s),
    ]

    def outcomes():
        errors = []
        for call in calls:
            with pytest.raises(RuntimeError) as raised:
                call()
            errors.append((raised.type, str(raised.value)))
        values = [linalg.cholesky_ex(s).info, linalg.lu_factor_ex(a).info, linalg.det(a) == 0]
        return errors, [x.tolist() for x in values]

    theirs = outcomes()
    tephra.torch.enable(always=True)
    assert outcomes() == theirs


def test_pivots_that_count_from_zero_give_no_plausible_answer(library):
    a, _, b = (x.detach() for x in operands(library, DTYPES[0]))
    lu, pivots = tephra.linalg.lu_factor(a)
    tephra.torch.enable(always=True)
    if library.device == "cuda":
        assert linalg.lu_solve(lu, pivots, b).isnan().all()
    else:
        with pytest.raises(RuntimeError, match="Pivots"):
            linalg.lu_solve(lu, 0 * pivots, b)


def test_the_table_leaves_some_shapes_to_pytorch_and_disable_leaves_all(library, our_calls):
    def is_ours(count, n):
        our_calls.clear()
        linalg.inv(operands(library, DTYPES[0], count, n)[0])
        return bool(our_calls)

    tephra.torch.enable()
    tephra.torch.enable()
    assert tephra.torch.is_enabled() and is_ours(20_000, 8) and not is_ours(0, 8)
    assert library.device != "cpu" or not is_ours(1, 300)
    tephra.torch.disable()
    assert not tephra.torch.is_enabled() and not is_ours(20_000, 8)


def test_compiled_code_calls_it_too(library, our_calls):
    _, s, b = (x.detach() for x in operands(library, DTYPES[0]))

    def function(s, b):
        return linalg.solve(linalg.cholesky(2 * s), b) + 1

    expected = function(s, b)
    tephra.torch.enable(always=True)
    our_calls.clear()
    torch.testing.assert_close(torch.compile(function)(s, b), expected)
    assert our_calls


@needs_double
def test_gpytorch_trains_to_the_same_losses(library, our_calls):
    framework("gpytorch")
    from bench.python.gaussian_processes import Processes

    start = Processes(8, 20, library.device, torch.float64)
    theirs = copy.deepcopy(start).fit(10)
    tephra.torch.enable(always=True)
    our_calls.clear()
    assert start.fit(10) == pytest.approx(theirs, rel=1e-9) and our_calls
    assert theirs[-1] < theirs[0]
