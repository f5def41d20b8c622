"""PyTorch: values, derivatives and transforms."""

import pytest
import torch
from support import DTYPES, Draw, assert_close, cases, named
from torch.autograd import gradcheck, gradgradcheck

import batchol.torch as bt


def tensors(case, device, **options):
    return [torch.tensor(x, device=device, **options) for x in case.inputs]


def differentiable(*arguments, **options):
    return [case for case in cases(*arguments, **options) if case.differentiable]


@pytest.mark.parametrize("dtype", DTYPES)
@pytest.mark.parametrize("upper", [False, True])
def test_each_function_agrees_with_numpy(device, dtype, upper):
    for case in cases(dtype, upper, first_batch=(3, 1)):
        inputs = tensors(case, device)
        assert_close(case.run(bt, *inputs).cpu(), case.wanted)
        # A lazy conjugate, in the other layout, and on the path that records a gradient.
        inputs = [x.mH.contiguous().mH.requires_grad_() for x in inputs]
        assert_close(case.run(bt, *inputs).detach().resolve_conj().cpu(), case.wanted)


@pytest.mark.parametrize(
    **named(
        differentiable("float64", False, n=3, k=2, first_batch=(), any_diagonal=True)
        + differentiable("complex128", True, (), n=3, k=2, first_batch=(2,), any_diagonal=True)
        + differentiable("complex128", False, (), n=2, k=1)
    )
)
def test_derivatives_agree_with_finite_differences(device, case):
    inputs = tensors(case, device, requires_grad=True)
    # PyTorch's own complex views fail the batched forward check.
    batched = {"check_batched_grad": True, "check_batched_forward_grad": not inputs[0].is_complex()}
    assert gradcheck(case.smooth(bt), inputs, check_forward_ad=True, fast_mode=True, **batched)
    assert gradgradcheck(case.smooth(bt), inputs, check_fwd_over_rev=True, fast_mode=True)


@pytest.mark.parametrize("dtype", DTYPES)
@pytest.mark.parametrize(("n", "k", "first_batch"), [(13, 1, (3, 2)), (70, 2, (3, 2)), (20, 11, (3, 1))])
def test_gradients_agree_with_the_cpus_in_double_precision(device, dtype, n, k, first_batch):
    def gradients(case, inputs):
        result = case.run(bt, *(x.requires_grad_() for x in inputs))
        return torch.autograd.grad(result, inputs, torch.tensor(Draw(case.wanted.dtype).any(*result.shape)).to(result))

    for case in differentiable(dtype, n == 70, (3, 2), n, k, first_batch, any_diagonal=True):
        wide = [x.to(torch.promote_types(x.dtype, torch.float64)) for x in tensors(case, "cpu")]
        for found, wanted in zip(gradients(case, tensors(case, device)), gradients(case, wide), strict=True):
            assert_close(found.resolve_conj().cpu(), wanted.resolve_conj().numpy().astype(dtype))


@pytest.mark.parametrize("upper", [False, True])
def test_the_gradient_is_pytorchs(device, upper):
    draw = Draw("complex128")
    a = torch.tensor(draw.definite(3, 5), device=device, requires_grad=True)
    g = torch.tensor(draw.any(3, 5, 5), device=device)
    found, wanted = (torch.autograd.grad(f(a, upper=upper), a, g)[0] for f in (bt.cholesky, torch.linalg.cholesky))
    # PyTorch's complex gradient also has an anti-Hermitian part, which no Hermitian change of A meets.
    torch.testing.assert_close(found, (wanted + wanted.mH) / 2)


@pytest.mark.parametrize(**named(differentiable("float64", True, (), n=2, k=1)))
def test_every_way_to_a_hessian_agrees(device, case):
    first, *rest = tensors(case, device)

    def loss(x):
        return case.smooth(bt)(x, *rest).sin().sum()

    wanted = torch.autograd.functional.hessian(loss, first)
    for outer in (torch.func.jacfwd, torch.func.jacrev):
        for inner in (torch.func.jacfwd, torch.func.jacrev):
            torch.testing.assert_close(outer(inner(loss))(first), wanted, msg=f"{outer.__name__}({inner.__name__})")


@pytest.mark.parametrize(**named(case for case in cases("float64", False) if not case.differentiable))
def test_a_missing_derivative_raises(device, case):
    inputs = tensors(case, device, requires_grad=True)
    with pytest.raises(NotImplementedError, match=f"{case.name} has no derivative"):
        case.run(bt, *inputs).sum().backward()
    inputs = tuple(tensors(case, device))
    with pytest.raises(NotImplementedError, match=f"{case.name} has no derivative"):
        torch.func.jvp(lambda *x: case.run(bt, *x), inputs, inputs)


@pytest.mark.parametrize(**named(cases("float64", False, (3, 2), first_batch=(3, 1))))
def test_vmap_is_a_loop(device, case):
    inputs = tensors(case, device, requires_grad=case.differentiable)

    def call(*x):
        return case.run(bt, *x)

    found = torch.vmap(call, in_dims=1)(*(x.movedim(0, 1) for x in inputs))
    assert_close(found.detach().cpu(), case.wanted)
    if case.differentiable:
        torch.testing.assert_close(*(torch.autograd.grad(y.sin().sum(), inputs) for y in (found, call(*inputs))))
    # One input is mapped, and has no batch of its own.
    rest = [x[0] for x in inputs[1:]]
    torch.testing.assert_close(
        torch.vmap(lambda x: call(x, *rest))(inputs[0][:, 0]), torch.stack([call(x, *rest) for x in inputs[0][:, 0]])
    )


def test_vmap_does_not_make_a_matrix_of_vectors():
    with pytest.raises(ValueError, match=r"A has shape \(3,\)"):
        torch.vmap(bt.cholesky)(torch.eye(3))


def likelihood(a, y):
    factor = bt.cholesky(a)
    return (bt.logdet(factor) + bt.mahalanobis(factor, y).sum(-1) + bt.cholesky_solve(y, factor).sum((-2, -1))).sum()


@pytest.mark.parametrize(("backend", "dynamic"), [("aot_eager", True), ("inductor", False)])
def test_it_compiles_as_one_graph(device, backend, dynamic):
    torch.compiler.reset()
    compiled = torch.compile(likelihood, backend=backend, dynamic=dynamic, fullgraph=True)
    draw = Draw("float64")
    for batch, n in [(3, 4), (5, 6)][: 1 + dynamic]:
        inputs = [torch.tensor(x, device=device, requires_grad=True) for x in (draw.definite(batch, n), draw.any(n, 2))]
        found, wanted = compiled(*inputs), likelihood(*inputs)
        torch.testing.assert_close(found, wanted)
        torch.testing.assert_close(torch.autograd.grad(found, inputs), torch.autograd.grad(wanted, inputs))
    assert compiled((-inputs[0]).detach().requires_grad_(), inputs[1]).isnan()


@pytest.mark.parametrize(
    ("name", "options"), [("cholesky", (False, False)), ("logdet", (False,)), ("pivoted_cholesky", (True, None, 2))]
)
def test_the_operators_are_well_registered(device, name, options):
    a = torch.tensor(Draw("float64").definite(2, 3), device=device, requires_grad=name != "pivoted_cholesky")
    assert set(torch.library.opcheck(getattr(torch.ops.batchol, name), (a, *options)).values()) == {"SUCCESS"}


def test_failures_and_errors_are_pytorchs(device):
    a = torch.eye(3, device=device).repeat(2, 1, 1)
    a[1, 1, 1] = -1
    messages = []
    for cholesky in (bt.cholesky, torch.linalg.cholesky):
        with pytest.raises(torch.linalg.LinAlgError) as caught:
            cholesky(a)
        messages.append(str(caught.value))
    assert messages[0] == messages[1]
    torch.testing.assert_close(bt.cholesky_ex(a).info, torch.linalg.cholesky_ex(a).info)
    with pytest.raises(torch.linalg.LinAlgError):
        bt.cholesky_ex(a, check_errors=True)
    with pytest.raises(torch.linalg.LinAlgError, match="diagonal element 1 is zero"):
        bt.cholesky_inverse(0 * a)
    with pytest.raises(RuntimeError, match="A has dtype int32"):
        bt.cholesky(a.int())
    with pytest.raises(ValueError, match="B has device meta"):
        bt.cholesky_solve(a.to("meta"), a)
    with pytest.raises(TypeError, match="B has type"):
        bt.cholesky_solve(a.cpu().numpy(), a)
    assert bt.cholesky(a.to("meta")).shape == a.shape

    out = torch.empty(0, device=device)
    assert bt.cholesky(a[0], out=out) is out
    assert out.equal(a[0])


@pytest.mark.gpu
@pytest.mark.usefixtures("no_garbage")
def test_calls_are_captured_on_the_current_stream():
    for case in cases("float32", False, (5,), n=40):
        inputs = [torch.zeros_like(x) for x in tensors(case, "cuda")]
        graph = torch.cuda.CUDAGraph()
        with torch.cuda.graph(graph):
            result = case.run(bt, *inputs)
        for x, value in zip(inputs, tensors(case, "cuda"), strict=True):
            x.copy_(value)
        graph.replay()
        assert_close(result.cpu(), case.wanted)


@pytest.mark.gpu
def test_scratch_comes_from_pytorch():
    a = torch.tensor(Draw("float32").definite(2048), device="cuda")
    before = torch.cuda.memory_stats()["allocation.all.allocated"]
    factor, _ = bt.cholesky_ex(a)
    # The factor, its `info`, and the flags of the blocks that share it.
    assert torch.cuda.memory_stats()["allocation.all.allocated"] - before == 3
    torch.testing.assert_close(factor, torch.linalg.cholesky(a))
