"""qr and lstsq: their results for each library's arrays, and their place in PyTorch and JAX."""

import io
import re

import numpy as np
import pytest
import scipy.linalg
from libraries import (
    DOUBLES,
    DTYPES,
    each_device,
    each_gradient,
    each_library,
    library_named,
    needs_double,
)
from problems import adjoint, assert_close, noise, norm, of_rank, widened
from tephra import linalg

library_fixture = each_library()
pytorch_fixture = each_device("torch", "pytorch")
jax_fixture = each_device("jax", "jax")
gradient_fixture = each_gradient()
DTYPE = DTYPES[-1]
SHAPES = [(1, 1), (5, 1), (1, 5), (4, 4), (16, 4), (7, 12), (33, 33), (150, 40), (40, 70)]
KINDS = ["plain", "graded", "nearly dependent", "zero column", "zero", "tiny", "huge"]


def hard_matrices(m, n, dtype):
    """One of each of KINDS, and the powers of two that they were multiplied by."""
    rng, limits = np.random.default_rng(m * n), np.finfo(dtype)
    a = noise(rng, (len(KINDS), m, n), dtype)
    a[1] *= np.geomspace(1, limits.eps, n)
    a[2] = a[2, :, :1] + limits.eps**0.5 * a[2]
    a[3, :, n // 2] = 0
    a[4] = 0
    scales = np.ones((len(KINDS), 1, 1), limits.dtype)
    scales[5], scales[6] = 2.0 ** (limits.minexp + 30), 2.0 ** (limits.maxexp - 30)
    return a * scales, scales


def shortest(a, b):
    return np.linalg.pinv(widened(a), 1e-3) @ b


def each_case(library):
    """Every dtype at every shape, except where each is compiled."""
    if library.examples > 10:
        return [(m, n, dtype) for m, n in SHAPES for dtype in DTYPES]
    return [(m, n, DTYPES[number % len(DTYPES)]) for number, (m, n) in enumerate(SHAPES[2:7])]


@pytest.mark.parametrize("mode", ["reduced", "complete"])
def test_the_factors_of_hard_matrices_pass_lapacks_ratios(library, mode):
    for m, n, dtype in each_case(library):
        a, scales = hard_matrices(m, n, dtype)
        given = library.put(a)
        result = linalg.qr(given, mode=mode)
        q, r = library.get(result.Q), library.get(result.R)
        k = m if mode == "complete" else min(m, n)
        assert (q.shape[1:], r.shape[1:], q.dtype, r.dtype) == ((m, k), (k, n), dtype, dtype)
        assert (r == np.triu(r)).all() and not r.diagonal(0, 1, 2).imag.any()
        np.testing.assert_array_equal(library.get(given), a)

        bound = 30 * m * np.finfo(dtype).eps
        q, r, a = widened(q), widened(r / scales), widened(a / scales)
        assert (norm(adjoint(q) @ q - np.eye(k)) <= bound).all()
        # Each column has its own bound, however small it is.
        assert (np.abs(q @ r - a).sum(1) <= bound * np.abs(a).sum(1)).all()


@pytest.mark.parametrize("mode", ["reduced", "complete", "r"])
@pytest.mark.parametrize(("m", "n"), [(9, 4), (4, 9)])
def test_the_factors_are_numpys_for_any_strides(library, mode, m, n):
    whole = noise(np.random.default_rng(0), (3, 2, 2 * m, n), DTYPE)
    a = whole[:, :, :m]
    by_columns = a.swapaxes(2, 3).copy().swapaxes(2, 3)
    for view in (a, by_columns, whole[:, :, ::2], a.swapaxes(0, 1), a[0, 0]):
        found, expected = linalg.qr(library.put(view), mode=mode), np.linalg.qr(view, mode)
        for ours, theirs in (
            [(found, expected)] if mode == "r" else zip(found, expected, strict=True)
        ):
            assert_close(library.get(ours), theirs, DTYPE, 9)


def test_each_member_has_its_own_rank_and_shortest_solution(library):
    rng = np.random.default_rng(0)
    for m, n, dtype in each_case(library):
        ranks = [min(m, n), min(m, n) - 1, min(m, n) // 2, 1, 0]
        a = np.stack([of_rank(rng, (), m, n, rank, dtype) for rank in ranks])
        b = noise(rng, (len(ranks), m, 3), dtype)
        given = library.put(a), library.put(b)
        x, residuals, rank, singular_values = map(library.get, linalg.lstsq(*given))
        assert_close(x, shortest(a, b), dtype, max(m, n))
        assert_close(rank, np.array(ranks), dtype, 0)
        for empty in (residuals, singular_values):
            assert (empty.shape, empty.dtype) == ((0,), np.finfo(dtype).dtype)
        for after, before in zip(given, (a, b), strict=True):
            np.testing.assert_array_equal(library.get(after), before)


def test_hard_matrices_get_scipys_rank_and_the_least_residual(library):
    for m, n, dtype in each_case(library):
        a, scales = hard_matrices(m, n, dtype)
        b = noise(np.random.default_rng(0), (m, 1), dtype)
        result = linalg.lstsq(library.put(a), library.put(b))
        a, x = widened(a / scales), widened(library.get(result.solution) * scales)
        cutoff = max(m, n) * np.finfo(dtype).eps
        residual = b - a @ x
        size = norm(a) * (norm(b) + norm(a) * norm(x))
        assert (norm(adjoint(a) @ residual) <= 30 * cutoff * size).all()
        for kind, matrix, rank in zip(KINDS, a, library.get(result.rank), strict=True):
            # Rounding may decide for a singular value that is near the cutoff.
            least, most = (
                scipy.linalg.lstsq(matrix, b, cutoff * factor, lapack_driver="gelsy")[2]
                for factor in (4, 0.25)
            )
            assert least <= rank <= most, (kind, m, n, dtype)


def test_many_rows_in_single_precision_keep_their_rank(library):
    """Powers of t have a condition of 700. A constant is the sum of two groups' indicators."""
    if np.float32 not in DTYPES:
        pytest.skip("the build has no float32")
    t = np.linspace(0, 1, 100_000)
    groups = [t**0, t < 0.3, t >= 0.3, t, t**2]
    a = np.stack([np.vander(t, 5), np.stack(groups, -1)]).astype(np.float32)
    b = np.cos(3 * t)[:, None].astype(np.float32)
    x, _, rank, _ = linalg.lstsq(library.put(a), library.put(b))
    assert library.get(rank).tolist() == [5, 4]
    expected = np.linalg.pinv(widened(a), 1e-6) @ b
    assert np.abs(library.get(x) - expected).max() < 700 * 30 * np.finfo(np.float32).eps


def test_rcond_decides_the_rank(library):
    a, b = library.put(np.diag([2, 2**-9]).astype(DTYPE)), library.put(np.ones(2, DTYPE))
    for rcond, x, rank in [(None, 512, 2), (-1, 512, 2), (0, 512, 2), (0.01, 0, 1)]:
        result = linalg.lstsq(a, b, rcond)
        assert library.get(result.solution) == pytest.approx([0.5, x])
        assert library.get(result.rank).tolist() == rank


@pytest.mark.parametrize(
    ("batch", "sides"), [((2, 1), (3, 6, 2)), ((), (3, 6, 1)), ((3,), (6,)), ((), (6,))]
)
def test_operands_broadcast(library, batch, sides):
    rng = np.random.default_rng(0)
    a, b = adjoint(of_rank(rng, batch, 4, 6, 3, DTYPE)), noise(rng, sides, DTYPE)
    result = linalg.lstsq(library.put(a), library.put(b))
    assert_close(library.get(result.solution), shortest(a, b), DTYPE, 6)
    assert_close(library.get(result.rank), np.full(np.broadcast_shapes(batch, sides[:-2]), 3), 0, 0)


@pytest.mark.parametrize(
    ("count", "m", "n", "k"), [(0, 3, 2, 1), (2, 0, 2, 1), (2, 3, 0, 1), (2, 3, 2, 0)]
)
def test_empty_shapes(library, count, m, n, k):
    a, b = np.tile(np.eye(m, n, dtype=DTYPE), (count, 1, 1)), np.ones((count, m, k), DTYPE)
    result = linalg.lstsq(library.put(a), library.put(b))
    assert_close(library.get(result.solution), np.zeros((count, n, k), DTYPE), DTYPE, 0)
    assert library.get(result.rank).tolist() == [min(m, n)] * count
    for mode in ("reduced", "complete"):
        for ours, theirs in zip(
            linalg.qr(library.put(a), mode=mode), np.linalg.qr(a, mode), strict=True
        ):
            assert_close(library.get(ours), theirs, DTYPE, 0)
    assert library.get(linalg.qr(library.put(a), mode="r")).shape == (count, min(m, n), n)


def test_a_list_of_many_sizes(library):
    rng = np.random.default_rng(0)
    shapes = [(5, 3, 2), (2, 4, 2), (5, 3, 3)]
    a = [of_rank(rng, (), *shape, DTYPE) for shape in shapes]
    b = [noise(rng, shape, DTYPE) for shape in [(5,), (2, 3), (5,)]]
    matrices, sides = ([library.put(x) for x in each] for each in (a, b))
    result = linalg.lstsq(matrices, sides)
    assert library.get(result.rank).tolist() == [2, 2, 3]
    assert library.get(result.residuals).shape == (0,)
    (q, r), alone = linalg.qr(matrices), linalg.qr(matrices, mode="r")
    for i, matrix in enumerate(a):
        assert_close(library.get(result.solution[i]), shortest(matrix, b[i]), DTYPE, 5)
        assert_close(library.get(q[i]) @ library.get(r[i]), matrix, DTYPE, 5)
        assert_close(library.get(alone[i]), library.get(r[i]), DTYPE, 5)
    assert linalg.qr([]) == ([], []) and linalg.lstsq([], []) == ([], [], [], [])


@pytest.mark.parametrize("value", [np.nan, np.inf])
@pytest.mark.parametrize(("m", "n"), [(6, 3), (40, 50)])
def test_a_matrix_that_is_not_finite_spoils_only_itself(library, value, m, n):
    rng = np.random.default_rng(0)
    sound, b = of_rank(rng, (2, 3), m, n, min(m, n), DTYPE), noise(rng, (m,), DTYPE)
    a, bad = sound.copy(), np.arange(6).reshape(2, 3) == 4
    a[1, 1, 2, 1] = value
    given = library.put(a), library.put(b)
    with pytest.raises(linalg.MemberError, match=r"lstsq: matrix \[1, 1\] has a NaN or an inf"):
        linalg.lstsq(*given)
    with pytest.raises(linalg.MemberError, match=r"matrix \[1\]"):
        linalg.lstsq([*given[0][1]], [given[1]] * 3)
    x, _, rank, _ = map(library.get, linalg.lstsq(*given, check=False))
    assert np.isnan(x[bad]).all() and (rank == np.where(bad, 0, min(m, n))).all()
    assert_close(x[~bad], shortest(sound, b)[~bad], DTYPE, max(m, n))
    q, r = map(library.get, linalg.qr(given[0]))
    assert not np.isfinite(r[bad]).all()
    assert_close(q[~bad] @ r[~bad], sound[~bad], DTYPE, m)


def test_wrong_arguments(library):
    a = library.put(np.ones((4, 3), DTYPE))
    for message, call in {
        "mode must be": lambda: linalg.qr(a, mode="raw"),
        "two axes or more": lambda: linalg.qr(a[0]),
        "need two axes": lambda: linalg.lstsq(a[0], a[0]),
        r"shape \(4,\) or": lambda: linalg.lstsq(a, a[0]),
        "rcond must not be NaN": lambda: linalg.lstsq(a, a, np.nan),
    }.items():
        with pytest.raises(ValueError, match=message):
            call()


# ---- Derivatives, compilers and shardings ----


def factors(mode):
    return lambda a: (linalg.qr(a, mode=mode),) if mode == "r" else tuple(linalg.qr(a, mode=mode))


def solution_of_product(left, right, b):
    """The rank stays as it is when the factors move."""
    return (linalg.lstsq(left @ right, b, 1e-9).solution,)


def _qr_case(mode, m, n):
    return pytest.param(factors(mode), [(2, m, n)], id=f"qr-{mode}-{m}x{n}")


def _lstsq_case(m, n, rank):
    shapes = [(2, 1, m, rank), (rank, n), (3, m, 2)]
    return pytest.param(solution_of_product, shapes, id=f"lstsq-{m}x{n}-rank-{rank}")


each_derivative = pytest.mark.parametrize(
    ("function", "shapes"),
    [
        _qr_case("reduced", 5, 3),
        _qr_case("reduced", 3, 5),
        _qr_case("complete", 3, 3),
        _qr_case("r", 5, 3),
        _lstsq_case(5, 3, 3),
        _lstsq_case(3, 5, 3),
        _lstsq_case(5, 4, 2),
        _lstsq_case(3, 3, 2),
    ],
)


def well_conditioned(library, shapes, dtype):
    rng = np.random.default_rng(0)
    return [library.put(of_rank(rng, s[:-2], *s[-2:], min(s[-2:]), dtype)) for s in shapes]


def loss(a, b, rcond=1e-9):
    q, r = linalg.qr(a)
    x, _, rank, _ = linalg.lstsq(a, b, rcond)
    terms = q * q, r, linalg.qr(a, mode="r"), x * rank[..., None, None]
    return sum((term**3).sum((-2, -1)) for term in terms)


@each_derivative
@pytest.mark.parametrize("dtype", DOUBLES, ids=str)
def test_pytorchs_derivatives_agree_with_differences(pytorch, function, shapes, dtype):
    torch = pytorch.torch
    inputs = [x.requires_grad_() for x in well_conditioned(pytorch, shapes, dtype)]
    torch.manual_seed(0)
    assert torch.autograd.gradcheck(
        function, inputs, check_forward_ad=True, check_batched_grad=True, fast_mode=True
    )
    assert torch.autograd.gradgradcheck(function, inputs, fast_mode=True)


@needs_double
@each_derivative
def test_jaxs_derivatives_agree_with_differences(jax, function, shapes):
    from jax.test_util import check_grads

    check_grads(jax.jax.jit(function), well_conditioned(jax, shapes, DOUBLES[-1]), order=1)


@needs_double
def test_second_derivatives_under_vmap_are_the_same_in_both(pytorch, jax):
    shapes = [(2, 4, 3), (4, 1)]
    func = pytorch.torch.func
    ours = func.vmap(func.hessian(loss), (0, None))(*well_conditioned(pytorch, shapes, float))
    with jax.jax.numpy_rank_promotion("raise"):
        hessians = jax.jax.jit(jax.jax.vmap(jax.jax.hessian(loss), (0, None)))
        theirs = hessians(*well_conditioned(jax, shapes, float))
    np.testing.assert_allclose(pytorch.get(ours), jax.get(theirs), atol=1e-9, equal_nan=False)


@needs_double
def test_a_derivative_that_does_not_exist_is_refused_or_nan(gradient):
    with pytest.raises(NotImplementedError, match='no derivative in the mode "complete"'):
        gradient(lambda a: linalg.qr(a, mode="complete").Q, np.eye(3, 2))
    a = np.array([np.diag([1.0, last]) for last in (1, 1e-3, 1e-15, 0)])
    found = gradient(lambda a: linalg.qr(a).Q, a)
    assert np.isnan(found).any((1, 2)).tolist() == [False, False, False, True]

    # In the second, rcond drops a part that is not negligible.
    found = gradient(lambda a, b: linalg.lstsq(a, b, 0.01).solution, a, np.ones(2))
    assert np.isnan(found[1]).all()
    np.testing.assert_allclose(
        found[[0, 2, 3]], [-np.ones((2, 2)), *[[[-1, 1], [1, 0]]] * 2], atol=1e-13
    )


@needs_double
def test_the_right_hand_sides_alone_have_a_gradient(gradient):
    a = of_rank(np.random.default_rng(0), (2,), 5, 4, 2, float)
    found = gradient(lambda b, a: linalg.lstsq(a, b).solution, np.ones(5), a)
    assert_close(found, shortest(a, np.eye(5)).sum((0, 1)), np.dtype(float), 5)


@needs_double
def test_pytorch_compiles_and_exports_them_with_their_gradients(pytorch):
    torch = pytorch.torch

    def check(function, shapes, rcond):
        def with_gradients(function):
            inputs = [x.requires_grad_() for x in well_conditioned(pytorch, shapes, float)]
            value = function(*inputs, rcond)
            return value, torch.autograd.grad(value.sum(), inputs)

        torch.testing.assert_close(with_gradients(function), with_gradients(loss), equal_nan=True)

    compiled = torch.compile(loss, fullgraph=True, dynamic=True, backend="aot_eager")
    check(compiled, [(2, 5, 3), (5, 4)], None)
    check(compiled, [(4, 7, 3), (7, 2)], 1e-9)
    check(compiled, [(4, 7, 3), (7, 2)], 0.6)  # which lowers the rank

    class Loss(torch.nn.Module):
        forward = staticmethod(loss)

    shapes, file = [(2, 5, 3), (5, 4)], io.BytesIO()
    program = torch.export.export(Loss(), (*well_conditioned(pytorch, shapes, float), 1e-9))
    torch.export.save(program, file)
    file.seek(0)
    check(torch.export.load(file).module(), shapes, 1e-9)


@needs_double
@pytest.mark.parametrize(
    ("kind", "way"), [("Auto", "vmap"), ("Explicit", "plain"), ("Auto", "shard_map")]
)
def test_a_sharded_batch_and_its_gradients_stay_where_they_lie(kind, way):
    library = library_named("jax-cpu")
    jax, spec = library.jax, library.jax.P("x")
    types = (getattr(jax.sharding.AxisType, kind),)
    mesh = jax.make_mesh((4,), ("x",), types, devices=jax.devices("cpu"))
    inputs = well_conditioned(library, [(8, 4, 3), (8, 4, 2)], float)
    mapped = {
        "plain": loss,
        "vmap": jax.vmap(loss),
        "shard_map": jax.shard_map(loss, mesh=mesh, in_specs=spec, out_specs=spec),
    }[way]

    def gradient_of(function):
        return jax.jit(jax.grad(lambda a, b: function(a, b).sum()))

    expected = gradient_of(loss)(*inputs)
    with jax.set_mesh(mesh):
        given = jax.device_put(inputs, jax.NamedSharding(mesh, spec))
        compiled = gradient_of(mapped).lower(*given).compile()
        found = compiled(*given)
        result = linalg.lstsq(*given)
    assert not re.search("all-gather|all-reduce|all-to-all|collective-perm", compiled.as_text())
    assert_close(np.array(found), np.array(expected), np.dtype(float), 4)
    assert result.rank.addressable_shards[0].data.tolist() == [3, 3] and result.residuals.size == 0
