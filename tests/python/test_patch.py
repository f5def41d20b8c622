"""`batchol.torch.patch()`: PyTorch's own functions run on batchol, and no caller can tell but by the time."""

import contextlib
import runpy
import sys
from pathlib import Path

import pytest
import torch
from support import DTYPES, Draw

import batchol.torch as bt


@pytest.fixture
def patch(device, monkeypatch):
    """Without a GPU, it takes the CPU's kernels instead."""
    monkeypatch.setattr("batchol._torch.patching._KEY", device.upper())
    return bt.patch


@contextlib.contextmanager
def operators():
    """Those of batchol that run in the block."""
    names = set()
    with torch.profiler.profile(activities=[torch.profiler.ProfilerActivity.CPU]) as profile:
        yield names
    names.update(event.name.removeprefix("batchol::") for event in profile.events() if "batchol::" in event.name)


def all_five(a, b, upper):
    factor = torch.linalg.cholesky(a, upper=upper)
    return [
        factor,
        *torch.linalg.cholesky_ex(a, upper=upper),
        b.cholesky_solve(factor, upper),
        torch.cholesky_inverse(factor, upper),
        torch.linalg.solve_triangular(factor.mH, b, upper=not upper),
        torch.linalg.solve_triangular(factor, b.mT, upper=upper, left=False, unitriangular=True),
    ]


@pytest.mark.parametrize("dtype", DTYPES)
@pytest.mark.parametrize("upper", [False, True])
def test_values_strides_and_gradients_are_pytorchs(patch, device, dtype, upper):
    draw = Draw(dtype)
    leaves = [torch.tensor(x, device=device, requires_grad=True) for x in (draw.definite(3, 5), draw.any(2, 3, 5, 4))]

    def run():
        results = all_five(*leaves, upper)
        return results, torch.autograd.grad(sum(x.sin().sum().real for x in results), leaves)

    wanted = run()
    with patch(), operators() as names:
        found = run()
    assert names == {"cholesky", "cholesky_solve", "cholesky_inverse", "solve_triangular", "solve_triangular_right"}
    torch.testing.assert_close(found, wanted, rtol=1e3 * torch.finfo(leaves[0].dtype).eps, atol=1e-4)
    assert [x.stride() for x in found[0]] == [x.stride() for x in wanted[0]]


def test_it_is_on_until_the_last_one_ends(patch, device):
    def is_on():
        with operators() as names:
            torch.distributions.MultivariateNormal(torch.zeros(2, device=device), torch.eye(2, device=device))
        return bool(names)

    left_on = patch()
    with contextlib.suppress(KeyError), patch():
        raise KeyError
    assert is_on()
    left_on.undo()
    left_on.undo()
    assert not is_on()


@pytest.mark.parametrize(
    "call",
    [
        lambda eye: torch.linalg.cholesky(-eye),
        lambda eye: torch.linalg.cholesky_ex(-eye[None], check_errors=True),
        lambda eye: torch.linalg.cholesky(eye.half()),
        lambda eye: torch.linalg.cholesky(eye[0]),
        lambda eye: torch.cholesky_solve(eye[:1], eye),
        lambda eye: torch.linalg.solve_triangular(eye, eye.double(), upper=True),
    ],
)
def test_failures_and_what_batchol_cannot_take_end_as_in_pytorch(patch, device, call):
    def outcome():
        try:
            return call(torch.eye(2, device=device)).tolist()
        except RuntimeError as error:
            return type(error), str(error)

    wanted = outcome()
    with patch():
        assert outcome() == wanted


def test_a_singular_factor_has_an_inverse_of_nan_as_in_pytorch_on_a_gpu(patch, device):
    with patch():
        assert torch.cholesky_inverse(torch.zeros(2, 2, device=device)).isnan().all()


def test_transforms_and_the_compiler_work_under_it(patch, device):
    draw = Draw("float64")
    a, b = (torch.tensor(x, device=device) for x in (draw.definite(3, 4), draw.any(3, 4, 2)))

    def loss(a, b):
        return torch.cholesky_solve(b, torch.linalg.cholesky(a)).sin().sum()

    ways = [torch.vmap(torch.func.grad(loss)), torch.func.jacfwd(loss), torch.compile(loss, backend="aot_eager")]
    wanted = [way(a, b) for way in ways]
    with patch():
        torch.testing.assert_close([way(a, b) for way in ways], wanted)


def test_a_gpytorch_model_trains_to_the_same_loss(patch, device, monkeypatch, capsys):
    script = Path(__file__).parents[2] / "docs" / "examples" / "gpytorch_patch.py"
    arguments = ["--device", device, "--batch", "3", "--points", "20", "--steps", "10"]
    monkeypatch.setattr(sys, "argv", [str(script), *arguments])
    with operators() as names:
        runpy.run_path(str(script), run_name="__main__")
    assert "cholesky" in names
    losses = [float(line.split()[2].rstrip(",")) for line in capsys.readouterr().out.splitlines()]
    assert losses[0] == pytest.approx(losses[1], abs=1e-4)
