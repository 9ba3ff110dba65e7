"""eigh, svd and pinv in PyTorch and JAX: derivatives, compilers and shardings."""

import io
import re

import numpy as np
import pytest
from libraries import DOUBLES, each_device, each_gradient, library_named, needs_double
from problems import adjoint, assert_close, noise, with_values
from tephra import linalg

pytestmark = needs_double
pytorch_fixture = each_device("torch", "pytorch")
jax_fixture = each_device("jax", "jax")
gradient_fixture = each_gradient(jitted=True)


# Each case is a function whose results depend on no choice of a phase or a basis.


def outer_products(left, right):
    """Of each column with its row."""
    return left.mT[..., None] * right[..., None, :]


def of_eigh(a, module=linalg):
    a = a + adjoint(a)
    w, v = module.eigh(a)
    return w, outer_products(v, adjoint(v)), module.eigvalsh(a, UPLO="U")


def of_thin_svd(a, module=linalg):
    u, s, vh = module.svd(a, full_matrices=False)
    return s, outer_products(u, vh), module.svdvals(a)


def of_full_svd(a):
    u, s, vh = linalg.svd(a)
    k = s.shape[-1]
    others = u[..., k:] if u.shape[-1] > k else adjoint(vh[..., k:, :])
    return outer_products(u[..., :k], vh[..., :k, :]), others @ adjoint(others)


def of_hermitian(a):
    a = a + adjoint(a)
    u, _, vh = linalg.svd(a, hermitian=True)
    s = linalg.svd(a, compute_uv=False, hermitian=True)
    return outer_products(u, vh), s, linalg.pinv(a, hermitian=True, atol=3)


def of_pinv(a, module=linalg):
    return (module.pinv(a),)


def of_truncated_pinv(a):
    return (linalg.pinv(a, rtol=0.4),)


def of_pinv_at_low_rank(a):
    """The rank stays 2 when `a` moves, and the third singular value is rounding."""
    return (linalg.pinv(a[..., :2] @ a[..., :2, :], rtol=1e-9),)


def matrices(values, m=3, n=3, dtype=float, hermitian=False):
    return with_values(np.random.default_rng(0), [values] * 2, m, n, dtype, hermitian)


def _case(function, m, n, values=(3, -2, 1)):
    def make(dtype):
        return matrices(values, m, n, dtype, hermitian=function in (of_eigh, of_hermitian))

    return pytest.param(function, make, id=f"{function.__name__}-{m}x{n}")


AS_THE_FRAMEWORKS = [
    _case(of_eigh, 3, 3),
    _case(of_thin_svd, 5, 3),
    _case(of_thin_svd, 3, 4),
    _case(of_pinv, 5, 3, values=(1, 1, 1)),
]
CASES = [
    *AS_THE_FRAMEWORKS,
    _case(of_full_svd, 5, 3),
    _case(of_full_svd, 3, 4),
    _case(of_hermitian, 3, 3),
    _case(of_truncated_pinv, 3, 5),
    _case(of_pinv_at_low_rank, 5, 4, values=(3, 2, 1, 1)),
]


@pytest.mark.parametrize(("function", "make"), CASES)
@pytest.mark.parametrize("dtype", DOUBLES, ids=str)
def test_pytorchs_derivatives_agree_with_differences(pytorch, function, make, dtype):
    torch, inputs = pytorch.torch, [pytorch.put(make(dtype)).requires_grad_()]
    torch.manual_seed(0)
    assert torch.autograd.gradcheck(
        function, inputs, check_forward_ad=True, check_batched_grad=True, fast_mode=True
    )
    assert torch.autograd.gradgradcheck(function, inputs, fast_mode=True)


@pytest.mark.parametrize(("function", "make"), CASES)
def test_jaxs_derivatives_agree_with_differences(jax, function, make):
    from jax.test_util import check_grads

    check_grads(jax.jax.jit(function), [jax.put(make(DOUBLES[-1]))], order=1, eps=1e-6)


@pytest.mark.parametrize(("function", "make"), AS_THE_FRAMEWORKS)
def test_the_gradients_are_the_frameworks_own(gradient, function, make):
    def with_module(module):
        def weighted(a):
            return sum((x.real + abs(x) ** 3).sum() for x in function(a, module))

        return gradient(weighted, make(DOUBLES[-1]))

    np.testing.assert_allclose(
        with_module(linalg), with_module(gradient.own_linalg), atol=1e-11, equal_nan=False
    )


def test_values_alone_have_a_gradient_where_they_repeat(gradient):
    """Each of these is the square of the Frobenius norm."""
    a = np.stack([np.eye(3), np.diag([2.0, 0, 0]), matrices([1, -1, 1], hermitian=True)[0]])

    def squares(a):
        each = linalg.eigvalsh(a), linalg.eigh(a).eigenvalues, linalg.svdvals(a), linalg.svd(a).S
        return sum(values**2 for values in each) / len(each)

    np.testing.assert_allclose(gradient(squares, a), 2 * a, atol=1e-13)
    found = gradient(lambda a: linalg.eigh(a).eigenvectors, a[:2])
    assert not np.isfinite(found).all((1, 2)).any()


def test_values_alone_have_a_tangent_where_they_repeat(pytorch, jax):
    def values(a):
        return linalg.eigh(a).eigenvalues + linalg.svd(a).S + linalg.matrix_rank(a)[..., None]

    for library, jvp in ((pytorch, pytorch.torch.func.jvp), (jax, jax.jax.jvp)):
        a = library.put(np.eye(3))
        assert library.get(jvp(values, (a,), (a,))[1]) == pytest.approx([2, 2, 2])


@pytest.mark.parametrize("options", [{}, {"rtol": 0.1}, {"hermitian": True}], ids=str)
def test_pinv_has_a_gradient_where_values_repeat_and_are_zero(gradient, options):
    found = gradient(lambda a: linalg.pinv(a, **options), np.diag([1.0, 1, 0, 0]))
    np.testing.assert_allclose(found, np.kron([[-1, 1], [1, 0]], np.ones((2, 2))), atol=1e-13)


def test_a_hermitian_matrixs_gradient_reads_one_triangle(gradient):
    def results(a):
        return linalg.pinv(a, hermitian=True).real + linalg.eigvalsh(a)[..., None] ** 3

    a = matrices([3, -2, 1], dtype=DOUBLES[-1], hermitian=True)
    expected = gradient(results, a)
    assert_close(expected, adjoint(expected), a.dtype, 3)
    assert_close(gradient(results, np.where(np.tri(3), a, np.nan)), expected, a.dtype, 3)


def test_a_real_square_has_a_nearest_rotation_at_rank_two(gradient):
    """As for a flat point cloud. The sign of the last pair of vectors is open."""

    def entry(a):
        u, _, vh = linalg.svd(a)
        return (u @ vh)[0, 1]

    expected = np.array([[0, 1, 0], [-1, 0, 0], [0, 0, 0]]) / 3
    np.testing.assert_allclose(gradient(entry, np.diag([2.0, 1, 0])), expected, atol=1e-13)


def loss(a, rtol=0.4):
    u, s, vh = linalg.svd(a)
    w, v = linalg.eigh(a.mT @ a)
    rank = linalg.matrix_rank(a, rtol=rtol)[..., None, None]
    terms = u * u, vh * vh, v * v, linalg.pinv(a, rtol=rtol) * rank, (s + w)[..., None]
    return sum((term**3).sum((-2, -1)) for term in terms)


def test_second_derivatives_under_vmap_are_the_same_in_both(pytorch, jax):
    a, func = matrices([1.5, 1, 0.5], 4, 3), pytorch.torch.func
    ours = func.vmap(func.hessian(loss))(pytorch.put(a))
    with jax.jax.numpy_rank_promotion("raise"):
        theirs = jax.jax.jit(jax.jax.vmap(jax.jax.hessian(loss)))(jax.put(a))
    np.testing.assert_allclose(pytorch.get(ours), jax.get(theirs), atol=1e-9, equal_nan=False)


def test_pytorch_compiles_and_exports_them_with_their_gradients(pytorch):
    torch, a = pytorch.torch, matrices([1.5, 1, 0.5], 4, 3)

    def with_gradient(function):
        given = pytorch.put(a).requires_grad_()
        value = function(given)
        return value, torch.autograd.grad(value.sum(), given)

    class Loss(torch.nn.Module):
        forward = staticmethod(loss)

    file = io.BytesIO()
    torch.export.save(torch.export.export(Loss(), (pytorch.put(a),)), file)
    file.seek(0)
    compiled = torch.compile(loss, fullgraph=True, dynamic=True, backend="aot_eager")
    for function in (compiled, torch.export.load(file).module()):
        torch.testing.assert_close(with_gradient(function), with_gradient(loss))


@pytest.mark.parametrize(("kind", "way"), [("Explicit", "plain"), ("Auto", "shard_map")])
def test_a_sharded_batch_and_its_gradients_stay_where_they_lie(kind, way):
    jax = library_named("jax-cpu").jax
    spec, types = jax.P("x"), (getattr(jax.sharding.AxisType, kind),)
    mesh = jax.make_mesh((4,), ("x",), types, devices=jax.devices("cpu"))
    a = noise(np.random.default_rng(0), (8, 4, 3), float)
    mapped = (
        loss if way == "plain" else jax.shard_map(loss, mesh=mesh, in_specs=spec, out_specs=spec)
    )

    def gradient_of(function):
        return jax.jit(jax.grad(lambda a: function(a).sum()))

    expected = gradient_of(loss)(jax.device_put(a, jax.devices("cpu")[0]))
    with jax.set_mesh(mesh):
        given = jax.device_put(a, jax.NamedSharding(mesh, spec))
        compiled = gradient_of(mapped).lower(given).compile()
        found, ranks = compiled(given), linalg.matrix_rank(given)
    assert not re.search("all-gather|all-reduce|all-to-all|collective-perm", compiled.as_text())
    assert_close(np.array(found), np.array(expected), np.dtype(float), 4)
    assert ranks.addressable_shards[0].data.tolist() == [3, 3]
