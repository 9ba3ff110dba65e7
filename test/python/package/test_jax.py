"""jit, vmap, derivatives and shardings."""

import re
import socket
import subprocess
import sys

import numpy as np
import pytest
from libraries import DEVICES, DOUBLES, framework, library_named, needs_double
from problems import BY_NAME, PROBLEMS, assert_close, differentiable, without_nan
from tephra import linalg

jax = framework("jax")
from jax.test_util import check_grads  # noqa: E402

pytestmark = needs_double
each_problem = pytest.mark.parametrize("problem", PROBLEMS, ids=repr)
DOUBLE = np.dtype(float)
COLLECTIVE = re.compile("all-gather|all-reduce|all-to-all|collective-permute")


@pytest.fixture(params=DEVICES)
def library(request):
    return library_named(f"jax-{request.param}")


def inputs_of(problem, batch, dtype=DOUBLE, **shapes):
    return without_nan(problem.inputs(np.random.default_rng(0), batch, 3, dtype, **shapes))


def of_floats(problem, inputs):
    """The problem as a function of all but its pivots, and those arguments."""
    pivots = inputs[1:-1]
    function = differentiable(problem)
    return lambda a, *b: function(a, *pivots, *b), [inputs[0], *inputs[1:][-1:]]


@each_problem
def test_derivatives_agree_with_differences(library, problem):
    inputs = inputs_of(problem, (2, 1), DOUBLES[-1], batch_of_sides=(2,))
    function, arguments = of_floats(problem, [library.put(x) for x in inputs])
    check_grads(jax.jit(function), arguments, order=1)


def test_second_derivatives_are_jaxs(library):
    a, b = map(library.put, inputs_of(BY_NAME["solve"], (2,)))

    def hessians(module):
        def loss(a, b):
            factor = module.cholesky(a @ a.T)
            terms = module.solve(a, b), module.inv(a), factor, module.det(a), module.slogdet(a)[1]
            return sum((x**3).sum() for x in terms)

        return jax.jit(jax.vmap(jax.hessian(loss)))(a, b)

    np.testing.assert_allclose(hessians(linalg), hessians(jax.numpy.linalg), atol=1e-10)


@each_problem
def test_vmap_is_a_leading_axis(library, problem):
    inputs = inputs_of(problem, (4,), batch_of_sides=(5, 1))
    given = [library.put(x) for x in inputs]
    if problem.solves:
        axes = (*[0] * (len(inputs) - 1), None)
        found = jax.jit(jax.vmap(problem.call, axes, 1))(*given[:-1], given[-1][:, 0])
    else:
        found = jax.vmap(problem.call, 1)(given[0].swapaxes(0, 1))
    for ours, theirs in zip(found, problem.expected(*inputs), strict=True):
        assert_close(library.get(ours), theirs, DOUBLE, 3)


def test_under_jit_failure_is_nan(library):
    a = library.put(np.array([np.eye(2), np.ones((2, 2))]))
    for function in (linalg.inv, linalg.cholesky, lambda a: linalg.solve(a, np.ones(2))):
        assert [np.isnan(x).mean() for x in jax.jit(function)(a)] == [0, 1]


def test_a_singular_matrix_has_cofactors_and_no_other_gradient(library):
    a = library.put(np.array([[[1.0, 2], [2, 4]], [[0, 0], [0, 3]], [[0, 0], [0, 0]]]))
    with jax.numpy_rank_promotion("raise"):
        found = jax.grad(lambda a: linalg.det(a).sum())(a)
    np.testing.assert_allclose(found, np.flip(a, (1, 2)) * np.array([[1, -1], [-1, 1]]), atol=1e-13)
    assert np.isnan(jax.grad(lambda a: linalg.inv(a).sum())(a)).all()


def test_gradients_flow_through_lists(library):
    matrices = [library.put(np.eye(n) * n) for n in (2, 4, 2)]
    found = jax.jit(jax.grad(lambda each: linalg.slogdet(each).logabsdet.sum()))(matrices)
    assert [library.get(x).diagonal().tolist() for x in found] == [[0.5] * 2, [0.25] * 4, [0.5] * 2]


def mesh_of(kind):
    types = (getattr(jax.sharding.AxisType, kind),) * 2
    return jax.make_mesh((2, 2), ("x", "y"), types, devices=jax.devices("cpu"))


def shard(mesh, array, *names):
    return jax.device_put(array, jax.NamedSharding(mesh, jax.P(*names)))


@each_problem
@pytest.mark.parametrize("kind", ["Auto", "Explicit"])
def test_a_sharded_batch_is_solved_where_it_lies(problem, kind):
    mesh = mesh_of(kind)
    inputs = inputs_of(problem, (4, 6))
    given = [shard(mesh, x, "x", "y") for x in inputs]
    compiled = jax.jit(problem.call).lower(*given).compile()
    assert "tephra" in compiled.as_text() and not COLLECTIVE.search(compiled.as_text())
    for results in (compiled(*given), problem.call(*given)):
        for ours, theirs in zip(results, problem.expected(*inputs), strict=True):
            assert ours.addressable_shards[0].data.shape[:2] == (2, 3)
            assert_close(np.array(ours), theirs, DOUBLE, 3)


@pytest.mark.parametrize("kind", ["Auto", "Explicit"])
@pytest.mark.parametrize("way", ["plain", "vmap", "shard_map"])
def test_so_are_its_gradients(kind, way):
    mesh = mesh_of(kind)
    a, b = inputs_of(BY_NAME["solve"], (8,))

    def losses(a, b, module=linalg):
        factor = module.cholesky(a @ a.mT)
        return module.solve(factor, b).sum((-2, -1)) + module.slogdet(a)[1] * module.det(a)

    spec = jax.P(("x", "y"))
    mapped = {
        "plain": losses,
        "vmap": jax.vmap(losses),
        "shard_map": jax.shard_map(losses, mesh=mesh, in_specs=spec, out_specs=spec),
    }[way]
    with jax.set_mesh(mesh):
        given = [shard(mesh, x, *spec) for x in (a, b)]
        compiled = jax.jit(jax.grad(lambda a, b: mapped(a, b).sum())).lower(*given).compile()
        found = compiled(*given)
    assert not COLLECTIVE.search(compiled.as_text())
    expected = jax.grad(lambda a: losses(a, b, jax.numpy.linalg).sum())(a)
    assert_close(np.array(found), np.array(expected), DOUBLE, 3)


@pytest.mark.parametrize("kind", ["Auto", "Explicit"])
def test_operands_that_are_shared_split_or_bad(kind):
    mesh = mesh_of(kind)
    a, b = inputs_of(BY_NAME["solve"], (), batch_of_sides=(8,))
    given = shard(mesh, a), shard(mesh, b, "x")
    compiled = jax.jit(linalg.solve).lower(*given).compile()
    assert not COLLECTIVE.search(compiled.as_text())
    assert_close(np.array(compiled(*given)), np.linalg.solve(a, b), DOUBLE, 3)

    crossed = shard(mesh, np.stack([a, a])[:, None], "x"), shard(mesh, b[None], None, "y")
    assert not COLLECTIVE.search(jax.jit(linalg.solve).lower(*crossed).compile().as_text())

    specs = {"in_specs": (jax.P(), jax.P("x")), "out_specs": jax.P("x")}
    mapped = jax.shard_map(linalg.solve, mesh=mesh, **specs)
    with jax.set_mesh(mesh):
        found = jax.grad(lambda *x: mapped(*x).sum())(*given)
    expected = jax.grad(lambda *x: jax.numpy.linalg.solve(*x).sum())(a, b)
    assert_close(np.array(found), np.array(expected), DOUBLE, 3)

    a = np.random.default_rng(0).random((4, 6, 6)) + 6 * np.eye(6)
    assert_close(np.array(linalg.inv(shard(mesh, a, "x", "y"))), np.linalg.inv(a), DOUBLE, 6)
    assert_close(np.array(linalg.inv(shard(mesh, a[0], "x"))), np.linalg.inv(a[0]), DOUBLE, 6)
    a[3] = 0
    with pytest.raises(np.linalg.LinAlgError, match=r"matrix \[3\]"):
        linalg.inv(shard(mesh, a, ("x", "y")))


def test_a_batch_that_two_processes_share():
    script = """if True:
        import sys, jax, numpy, tephra
        jax.config.update("jax_platforms", "cpu")
        _, address, number = sys.argv
        jax.distributed.initialize(address, 2, int(number), coordinator_bind_address=address)
        rows = jax.NamedSharding(jax.make_mesh((jax.device_count(),), ("x",)), jax.P("x"))
        a = numpy.arange(8.0)[::-1, None, None] * numpy.eye(2)
        shared = jax.make_array_from_callback(a.shape, rows, lambda index: a[index])
        inverses = jax.jit(tephra.linalg.inv)(shared)
        print("answer", [float(1 / part.data[0, 0, 0]) for part in inverses.addressable_shards])
        try:
            tephra.linalg.inv(shared)
        except tephra.linalg.MemberError as error:
            print("answer", error.index)"""
    with socket.create_server(("127.0.0.1", 0)) as unused:
        address = f"127.0.0.1:{unused.getsockname()[1]}"
    commands = [[sys.executable, "-c", script, address, number] for number in "01"]
    processes = [
        subprocess.Popen(command, stdout=subprocess.PIPE, text=True) for command in commands
    ]
    try:
        outputs = [process.communicate(timeout=300)[0] for process in processes]
    finally:
        for process in processes:
            process.kill()
    assert [re.findall("answer (.*)", output) for output in outputs] == [
        ["[7.0, 6.0, 5.0, 4.0]", "(7,)"],
        ["[3.0, 2.0, 1.0, nan]", "(7,)"],
    ]
