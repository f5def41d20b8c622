"""A matrix that many items share is not copied for each, and nor is its gradient."""

import itertools

import numpy as np
import pytest
import torch
from support import Draw, assert_close, cases, on_host

import batchol

QUIET = {"check_errors": False}
#: Each takes matrices, and right-hand sides of one column.
SHARING = {
    "solve": lambda a, b: batchol.solve(a, b, **QUIET),
    "cholesky_solve": lambda a, b: batchol.cholesky_solve(b, a),
    "solve_triangular": lambda a, b: batchol.solve_triangular(a, b, upper=True),
    "on the right": lambda a, b: batchol.solve_triangular(a, b.mT, upper=False, left=False),
    "mahalanobis": batchol.mahalanobis,
    "gaussian_logpdf": lambda a, b: batchol.gaussian_logpdf(b.squeeze(-1), a, **QUIET),
    "factored": lambda a, b: batchol.gaussian_logpdf(b.squeeze(-1), a, factored=True, **QUIET),
}


def test_any_axes_may_be_shared(framework):
    pairs = [((2, 1, 3), (4, 1)), ((1, 3, 1), (2, 3, 4)), ((), (2, 2)), ((3, 1), (1, 0))]
    for (own, batch), upper in zip(pairs[: 1 if framework.name == "jax" else 4], itertools.cycle([True, False])):
        for case in cases("complex128", upper, batch, n=3, k=2, first_batch=own):
            if case.name.endswith("solve") or (len(case.inputs) == 2 and "block" not in case.name):
                found = case.run(batchol, *map(framework, case.inputs))
                assert_close(on_host(found), case.wanted)
                assert on_host(found).flags.c_contiguous


def peak_bytes(device, run):
    """Beyond what was allocated before."""
    if device == "cuda":
        run()  # PyTorch's libraries keep their workspaces.
        torch.cuda.reset_peak_memory_stats()
        before = torch.cuda.memory_allocated()
        run()
        return torch.cuda.max_memory_allocated() - before
    with torch.profiler.profile(activities=[torch.profiler.ProfilerActivity.CPU], profile_memory=True) as profile:
        run()
    events = [event for event in profile.profiler.kineto_results.events() if event.name() == "[memory]"]
    return max(itertools.accumulate(event.nbytes() for event in sorted(events, key=lambda event: event.start_ns())))


@pytest.mark.parametrize("name", SHARING)
@pytest.mark.parametrize("differentiated", [False, True])
def test_peak_memory_is_at_most_four_times_the_inputs_and_results(device, name, differentiated):
    many, parts = (100_000, 64) if device == "cuda" else (2000, 16)
    for own, batch in [((), (many,)), ((parts,), (many, parts)), ((parts, 1), (parts, many)), ((parts,), (many, 1))]:
        a = torch.tensor(Draw("float32").definite(*own, 32), device=device, requires_grad=differentiated)
        b = torch.randn(*batch, 32, 1, device=device, requires_grad=differentiated)
        arrays = [a, b, SHARING[name](a, b).detach()]
        grad = torch.randn_like(arrays[-1])

        def run(a=a, b=b, grad=grad):
            result = SHARING[name](a, b)
            return torch.autograd.grad(result, (a, b), grad) if differentiated else result

        # With gradients, each array has a twin. The inputs and the result's gradient are there already.
        given = a.nbytes + b.nbytes + differentiated * grad.nbytes
        assert given + peak_bytes(device, run) <= 4 * (1 + differentiated) * sum(x.nbytes for x in arrays), batch


@pytest.mark.parametrize("differentiated", [False, True])
def test_a_shared_series_is_not_copied(device, differentiated):
    draw = Draw("float32")
    arrays = draw.definite(2, 1, 20, 16), draw.any(2, 1, 19, 16, 16) / 64, draw.any(2, 300, 20, 16, 1)
    inputs = [torch.tensor(each, device=device, requires_grad=differentiated) for each in arrays]

    def run():
        x = batchol.block_tridiagonal_solve(*inputs, **QUIET)
        return torch.autograd.grad(x, inputs, x) if differentiated else x

    assert peak_bytes(device, run) <= 8 * (1 + differentiated) * inputs[2].nbytes


def test_a_shared_gradient_has_the_same_bits_each_time(device):
    a = torch.tensor(Draw("float32").definite(3, 9), device=device, requires_grad=True)
    b = torch.randn(2000, 3, 9, 1, device=device)
    for function in SHARING.values():
        first, second = (on_host(torch.autograd.grad(function(a, b).sin().sum(), a)[0]) for _ in range(2))
        assert first.any()
        np.testing.assert_array_equal(first, second)
