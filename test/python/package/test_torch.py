"""Gradients, torch.func and torch.compile."""

import numpy as np
import pytest
import tephra
from libraries import DEVICES, DOUBLES, framework, library_named, needs_double
from problems import BY_NAME, PROBLEMS, differentiable, without_nan
from tephra import linalg

torch = framework("torch")
pytestmark = needs_double
each_problem = pytest.mark.parametrize("problem", PROBLEMS, ids=repr)


@pytest.fixture(params=DEVICES)
def tensors(request):
    """Makes a problem's inputs. Those that can have a gradient want one."""
    library = library_named(f"torch-{request.param}")

    def tensors(problem, batch=(2,), dtype=float, n=3, **shapes):
        inputs = problem.inputs(np.random.default_rng(0), batch, n, dtype, **shapes)
        return [library.put(x).requires_grad_(x.dtype.kind != "i") for x in without_nan(inputs)]

    return tensors


@each_problem
@pytest.mark.parametrize("dtype", DOUBLES, ids=str)
def test_first_and_second_derivatives_agree_with_differences(tensors, problem, dtype):
    inputs = tensors(problem, (2, 1), dtype, batch_of_sides=(2,))
    function = differentiable(problem)
    torch.manual_seed(0)
    assert torch.autograd.gradcheck(
        function, inputs, check_forward_ad=True, check_batched_grad=True, fast_mode=True
    )
    assert torch.autograd.gradgradcheck(function, inputs, fast_mode=True)


def test_choleskys_gradient_is_pytorchs(tensors):
    (a,) = tensors(BY_NAME["cholesky-lower"], dtype=DOUBLES[-1])
    ours, theirs = (f(a).abs().sum() for f in (linalg.cholesky, torch.linalg.cholesky))
    torch.testing.assert_close(torch.autograd.grad(ours, a), torch.autograd.grad(theirs, a))


@pytest.mark.parametrize("name", ["solve", "slogdet", "lu_factor", "lu_solve-trans=0"])
def test_gradients_flow_through_lists(tensors, name):
    members = [tensors(BY_NAME[name], (), n=n, sides=()) for n in (2, 3, 2)]
    width = len(members[0])

    def function(*flat):
        results = BY_NAME[name].call(*(list(flat[first::width]) for first in range(width)))
        return tuple(x for result in results for x in result if x.is_floating_point())

    flat = [x for inputs in members for x in inputs]
    assert all(x.requires_grad for x in function(*flat))
    assert torch.autograd.gradcheck(function, flat)


@each_problem
def test_vmap_is_a_leading_axis(tensors, problem):
    inputs = tensors(problem, (4,), batch_of_sides=(5, 1))
    if problem.solves:
        axes = (*[0] * (len(inputs) - 1), None)
        (found,) = torch.vmap(problem.call, axes, 1)(*inputs[:-1], inputs[-1][:, 0])
        torch.testing.assert_close(found, problem.call(*inputs)[0])
    else:
        found = torch.vmap(problem.call, 1)(inputs[0].movedim(0, 1))
        torch.testing.assert_close(found, problem.call(*inputs))


@pytest.mark.parametrize("outer", ["jacfwd", "jacrev"])
@pytest.mark.parametrize("inner", ["jacfwd", "jacrev"])
def test_the_transforms_of_torch_func_nest(tensors, outer, inner):
    a, b = (x.detach() for x in tensors(BY_NAME["solve"], (3,)))

    def hessians(module):
        def loss(a, b):
            return module.solve(a, b).square().sum() + module.slogdet(a)[1] * module.inv(a).sum()

        if module is linalg:
            return torch.vmap(getattr(torch.func, outer)(getattr(torch.func, inner)(loss)))(a, b)
        hessian = torch.autograd.functional.hessian
        return torch.stack([hessian(loss, pair)[0][0] for pair in zip(a, b, strict=True)])

    torch.testing.assert_close(hessians(linalg), hessians(torch.linalg))


def loss_and_gradients(function, inputs):
    loss = sum(x.abs().sum() for x in function(*inputs))
    return loss, torch.autograd.grad(loss, [x for x in inputs if x.requires_grad])


@each_problem
def test_each_function_is_traced_whole_with_its_gradient(tensors, problem):
    torch.compiler.reset()
    inputs = tensors(problem, dtype=DOUBLES[-1])
    function = differentiable(problem)
    compiled = torch.compile(function, fullgraph=True, backend="aot_eager")
    torch.testing.assert_close(
        loss_and_gradients(compiled, inputs), loss_and_gradients(function, inputs)
    )


def test_inductor_with_sizes_that_change(tensors):
    def function(a, b):
        factor = linalg.cholesky(a @ a.mT)
        return [linalg.cho_solve((factor, True), 2 * b) + linalg.slogdet(a.mT).logabsdet[0]]

    compiled = torch.compile(function, fullgraph=True, dynamic=True)
    for count, n in [(4, 3), (7, 5)]:
        inputs = tensors(BY_NAME["solve"], (count,), n=n)
        torch.testing.assert_close(
            loss_and_gradients(compiled, inputs), loss_and_gradients(function, inputs)
        )
    with pytest.raises(np.linalg.LinAlgError, match=r"matrix \[0\]"):
        compiled(0 * inputs[0], inputs[1])


def test_a_compiled_transform_keeps_its_tangent(tensors):
    a = tensors(BY_NAME["inv"])[0].detach()

    def tangent(a):
        return torch.func.jvp(linalg.inv, (a,), (a,))[1]

    def by_hand(a):
        with forward_ad.dual_level():
            return forward_ad.unpack_dual(linalg.inv(forward_ad.make_dual(a, a))).tangent

    forward_ad = torch.autograd.forward_ad
    for function in (tangent, by_hand, torch.vmap(lambda a: -linalg.inv(a))):
        torch.testing.assert_close(torch.compile(function, backend="aot_eager")(a), -a.inverse())


def test_the_operator_passes_pytorchs_own_checks(tensors):
    arguments = (*tensors(BY_NAME["solve"]), [0] * 7, True, False)
    assert set(torch.library.opcheck(torch.ops.tephra.solve, arguments).values()) == {"SUCCESS"}


def test_an_exported_module_has_gradients_and_refuses_a_tangent(tensors):
    class Inverse(torch.nn.Module):
        def forward(self, a):
            return [linalg.inv(a)]

    (a,) = tensors(BY_NAME["inv"])
    exported = torch.export.export(Inverse(), (a,)).module()
    torch.testing.assert_close(
        loss_and_gradients(exported, [a]), loss_and_gradients(Inverse(), [a])
    )
    with pytest.raises(NotImplementedError, match="forward-mode"):
        torch.func.jvp(exported, (a.detach(),), (a.detach(),))


def test_a_singular_matrix_has_cofactors(tensors):
    (a,) = tensors(BY_NAME["det"], (3,), n=2)
    a = a.new_tensor([[[1, 2], [2, 4]], [[0, 0], [0, 3]], [[0, 0], [0, 0]]], requires_grad=True)
    expected = a.flip(1, 2) * a.new_tensor([[1, -1], [-1, 1]])
    torch.testing.assert_close(torch.autograd.grad(linalg.det(a).sum(), a)[0], expected)


@each_problem
def test_a_gradient_of_zeros_that_has_no_memory(tensors, problem):
    *factors, last = tensors(problem)
    result = problem.call(*(x.detach() for x in factors), last)[0]
    assert not torch.autograd.grad(result.sgn().sum(), last)[0].any()


@pytest.mark.skipif("s" not in tephra.precisions, reason="this build has no s")
@pytest.mark.parametrize("name", ["cholesky-lower", "lu_factor", "solve"])
def test_autocast_leaves_derivatives_alone(tensors, name):
    a, *others = (x.detach() for x in tensors(BY_NAME[name], dtype=np.float32))

    def derivatives():
        def function(a):
            return BY_NAME[name].call(a, *others)[0].sum()

        return torch.func.grad(function)(a), torch.func.jvp(function, (a,), (a,))

    expected = derivatives()
    with torch.autocast(a.device.type, torch.bfloat16):
        torch.testing.assert_close(derivatives(), expected)


def test_lazy_views_parameters_and_meta_tensors(tensors):
    a = tensors(BY_NAME["inv"], dtype=DOUBLES[-1])[0].detach()
    for view in (a.mH, a._neg_view(), torch.nn.Parameter(a)):
        torch.testing.assert_close(linalg.inv(view), torch.linalg.inv(view))
    with torch.inference_mode():
        torch.testing.assert_close(linalg.inv(a + 0), torch.linalg.inv(a))
    x = linalg.solve(a.to("meta"), torch.empty(5, 1, 3, 4, dtype=a.dtype, device="meta"))
    assert x.is_meta and x.shape == (5, 2, 3, 4)
    with pytest.raises(ValueError, match="one device"):
        linalg.solve(a, a.to("meta"))
    with pytest.raises(TypeError, match="dense"):
        linalg.inv(a[0].to_sparse())
