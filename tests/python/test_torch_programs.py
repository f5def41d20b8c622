"""Programs that work with PyTorch's own functions: its settings, edits in place, the compiler, and its keywords."""

import functools
import runpy
import subprocess
import sys
from pathlib import Path

import pytest
import torch
from support import Draw, assert_close, cases, on_host
from torch.fx.experimental.proxy_tensor import make_fx
from torch.overrides import TorchFunctionMode

import batchol.torch as bt
from batchol._torch import kernels, private


def tensors(case, device, **options):
    return tuple(torch.tensor(x, device=device, **options) for x in case.inputs)


REDUCED = {
    "high": lambda device: torch.set_float32_matmul_precision("high"),
    "medium": lambda device: torch.set_float32_matmul_precision("medium"),
    "the backend's": lambda device: (
        setattr(torch.backends.cuda.matmul, "allow_tf32", True)
        if device == "cuda"
        else setattr(torch.backends.mkldnn.matmul, "fp32_precision", "bf16")
    ),
    "all backends'": lambda device: setattr(torch.backends, "fp32_precision", "tf32"),
}


@pytest.fixture
def restored_precision(monkeypatch):
    # Importing PyTorch's own test suite, as another file does, freezes the settings.
    monkeypatch.setattr("torch.backends.m.flags_frozen", lambda: False)
    yield
    torch.set_float32_matmul_precision("highest")
    for backend in (torch.backends, torch.backends.cuda.matmul, torch.backends.mkldnn.matmul):
        backend.fp32_precision = "none"


def derivatives(case, device):
    """The gradients, the tangent, and the gradients of the first gradient."""
    inputs, call = tensors(case, device, requires_grad=True), functools.partial(case.run, bt)
    result = call(*inputs)
    first = torch.autograd.grad(result, inputs, torch.ones_like(result), create_graph=True)
    second = torch.autograd.grad(first[0], inputs, torch.ones_like(first[0]), materialize_grads=True)
    return [*first, torch.func.jvp(call, inputs, inputs)[1], *second]


def check_full_precision(run, wanted):
    """Many CPUs ignore the settings, so the products' dtypes are checked too."""
    with torch.profiler.profile(activities=[torch.profiler.ProfilerActivity.CPU], record_shapes=True) as profile:
        found = run()
    events = profile.profiler.kineto_results.events()
    dtypes = {event.dtypes()[0] for event in events if event.name() in ("aten::mm", "aten::bmm")}
    assert dtypes in ({"double"}, {"c10::complex<double>"})
    for ours, exact in zip(found, wanted, strict=True):
        assert_close(on_host(ours), on_host(exact))


@pytest.mark.usefixtures("restored_precision")
@pytest.mark.parametrize(("setting", "dtype"), list(zip(REDUCED, ["float32", "complex64"] * 2, strict=True)))
def test_derivatives_keep_full_precision_under_any_setting(device, setting, dtype):
    def run():
        return [x for case in cases(dtype, False, n=32, k=16) if case.differentiable for x in derivatives(case, device)]

    wanted = run()
    REDUCED[setting](device)
    check_full_precision(run, wanted)


@pytest.mark.usefixtures("restored_precision")
def test_a_compiled_gradient_keeps_full_precision_under_a_later_setting(device):
    def loss(factor):
        return bt.cholesky_inverse(factor).sum()

    factor = torch.tensor(Draw("float32").factor(2, 32), device=device, requires_grad=True)
    wanted = torch.autograd.grad(loss(factor), factor)
    torch.compiler.reset()
    value = torch.compile(loss, backend="aot_eager", fullgraph=True)(factor)
    torch.set_float32_matmul_precision("medium")
    check_full_precision(lambda: torch.autograd.grad(value, factor), wanted)


def test_autocast_leaves_derivatives_at_full_precision(device):
    for case in cases("float32", False):
        if case.differentiable:
            wanted = derivatives(case, device)
            with torch.autocast(device, torch.bfloat16):
                torch.testing.assert_close(derivatives(case, device), wanted)


@pytest.mark.parametrize("compiled", [False, True])
def test_a_product_made_under_autocast_is_factored_in_single_precision(device, compiled):
    def factor(x):
        with torch.autocast(device, torch.bfloat16):
            return bt.cholesky(x.T @ x)

    x = torch.tensor([[2.0, 1], [0, 2]], device=device, requires_grad=True)
    found = (torch.compile(factor, backend="aot_eager", fullgraph=True) if compiled else factor)(x)
    torch.testing.assert_close(found, x.T)
    torch.testing.assert_close(torch.autograd.grad(found.sum(), x)[0], x.new_tensor([[1, 1], [0.5, 1]]))


@pytest.mark.parametrize(
    ("name", "edited", "constant"),
    [
        ("cholesky", [0], None),
        ("cholesky_ex", [0], None),
        ("cholesky_jitter", [0], None),
        ("solve", [0, 1], None),
        ("solve", [0, 1, "result"], 0),
        ("cholesky_solve", [0], None),
        ("cholesky_solve", [0, "result"], 1),
        ("solve_triangular", [1], None),
        ("solve_triangular", [1, "result"], 0),
        ("triangular_inverse", [0], None),
        ("logdet", ["result"], None),
        ("mahalanobis", [1, "result"], None),
        ("cholesky_backward", [1, "result"], None),
    ],
    ids=str,
)
def test_what_the_gradient_does_not_use_may_be_edited(device, name, edited, constant):
    case = next(case for case in cases("float64", False) if case.name == name)
    leaves = [x.requires_grad_(at != constant) for at, x in enumerate(tensors(case, device))]
    varying = [x for x in leaves if x.requires_grad]
    wanted = torch.autograd.grad(case.run(bt, *leaves).sum(), varying)
    arrays = dict(enumerate(x.clone() for x in leaves))
    arrays["result"] = case.run(bt, *arrays.values())
    for key in edited:
        arrays[key].add_(1)
    torch.testing.assert_close(torch.autograd.grad(arrays["result"].sum(), varying), wanted)


@pytest.mark.parametrize("backend", ["aot_eager", "inductor"])
def test_a_function_with_no_derivative_compiles_until_its_gradient_is_asked_for(device, backend):
    some = [case for case in cases("float64", False) if not case.differentiable][
        : None if backend == "aot_eager" else 1
    ]
    inputs = [tensors(case, device, requires_grad=True) for case in some]

    def run(inputs):
        return bt.logdet(inputs[0][0]), [case.run(bt, *own) for case, own in zip(some, inputs, strict=True)]

    torch.compiler.reset()
    compiled = torch.compile(run, backend=backend, fullgraph=True)
    factor = inputs[0][0]
    torch.testing.assert_close(*(torch.autograd.grad(f(inputs)[0].sum(), factor) for f in (compiled, run)))
    for at, case in enumerate(some):
        result = compiled(inputs)[1][at]
        assert_close(on_host(result), case.wanted)
        with pytest.raises(NotImplementedError, match=f"{case.name} has no derivative"):
            result.sum().backward()


def test_a_missing_derivative_is_not_taken_for_zero_by_a_double_backward():
    with pytest.raises(NotImplementedError, match="pivoted_cholesky has no derivative"):
        torch.autograd.functional.jvp(lambda x: bt.pivoted_cholesky(x).L, torch.eye(2), torch.eye(2))


def test_out_vectors_and_keywords_compile_as_one_graph(device):
    def run(module, a, b, outs):
        module.cholesky(input=a, out=outs[0])
        module.cholesky_ex(input=a, out=(outs[1], outs[2]))
        module.solve_triangular(input=outs[0], B=a, upper=False, out=outs[3])
        own = bt if module is bt else torch
        own.cholesky_solve(input=a, input2=outs[0], out=outs[4])
        own.cholesky_inverse(input=outs[0], out=outs[5])
        return [*outs, module.solve(a, b)]

    def fresh():
        return [a.new_zeros((), dtype=torch.int32) if at == 2 else torch.zeros_like(a) for at in range(6)]

    a = torch.tensor(Draw("float64").definite(3), device=device)
    wanted = run(torch.linalg, a, a[0] + 1, fresh())
    torch.testing.assert_close(run(bt, a, a[0] + 1, fresh()), wanted)
    compiled = torch.compile(run, backend="aot_eager", fullgraph=True)
    torch.testing.assert_close(compiled(bt, a, a[0] + 1, fresh()), wanted)
    torch.testing.assert_close(bt.cholesky_solve(B=a, L=bt.cholesky(A=a)), wanted[4])
    with pytest.raises(TypeError, match="cholesky: input and A are both given"):
        bt.cholesky(input=a, A=a)


def test_a_failure_is_named_under_vmap(device):
    a = torch.eye(2, device=device) * torch.tensor([1, -1], device=device)[:, None, None]
    with pytest.raises(torch.linalg.LinAlgError, match=r"A of item \(1,\) is indefinite"):
        torch.vmap(bt.pivoted_cholesky)(a)
    assert torch.vmap(bt.pivoted_cholesky)(a.abs()).rank.tolist() == [2, 2]


def test_a_misaligned_tensor_is_copied():
    for case in cases("complex128", False):
        inputs = [
            torch.frombuffer(bytearray(8) + x.tobytes(), dtype=torch.complex128, offset=8).view(x.shape)
            for x in case.inputs
        ]
        assert all(x.data_ptr() % 16 for x in inputs)
        assert_close(case.run(bt, *inputs), case.wanted)


def test_the_gpu_of_a_build_for_rocm_is_refused(monkeypatch):
    monkeypatch.setattr(torch.version, "hip", "7.0")
    described = ((2, 2), (2, 1), torch.float32, torch.device("cuda:0"))
    monkeypatch.setattr(kernels._Tensors, "describe", lambda *_: described)
    with pytest.raises(ValueError, match="A has device cuda:0; expected the CPU or an NVIDIA GPU"):
        bt.cholesky(torch.eye(2), upper=True, check_errors=False)


def test_a_pytorch_that_lacks_a_private_name_is_refused_at_import(monkeypatch):
    monkeypatch.delattr(torch._C, "_is_fwd_grad_enabled")
    with pytest.raises(ImportError, match=r"needs torch\._C\._is_fwd_grad_enabled, which PyTorch .* lacks"):
        runpy.run_path(private.__file__)


def test_modes_and_tracers_see_the_operator_that_a_plain_call_passes_by(device):
    a = torch.eye(2, device=device)
    assert private.is_unwatched((a, torch.nn.Parameter(a)))
    assert not private.is_unwatched((a, a.to(torch.complex64).conj()))
    seen = []

    class Functions(TorchFunctionMode):
        def __torch_function__(self, function, types, args=(), kwargs=None):
            seen.append(str(function))
            return function(*args, **kwargs or {})

    with Functions():
        bt.logdet(a)
    assert "batchol.logdet.default" in seen
    assert "batchol.logdet" in make_fx(lambda x: bt.logdet(x))(a).code
    assert "batchol::logdet" in str(torch.jit.trace(lambda x: bt.logdet(x), a).graph)


def test_a_functions_first_call_may_be_compiled():
    program = """
import functools, torch, support, batchol
for case in support.cases("float64", False):
    torch.compiler.reset()
    compiled = torch.compile(functools.partial(case.run, batchol), backend="eager", fullgraph=True)
    support.assert_close(compiled(*map(torch.tensor, case.inputs)), case.wanted)
"""
    subprocess.run([sys.executable, "-c", program], cwd=Path(__file__).parent, check=True)
