"""PyTorch's OpInfo samples for its own functions."""

import functools

import pytest
import torch
from torch.testing._internal.common_methods_invocations import op_db

import batchol.torch as bt

NAMES = ["linalg.cholesky", "linalg.cholesky_ex", "cholesky_solve", "cholesky_inverse", "linalg.solve_triangular"]


def samples(name, device, dtype, **options):
    """The operator, ours, and the samples. On the CPU, gradients are checked on about 12."""
    info = next(op for op in op_db if op.name == name)
    torch.manual_seed(0)
    found = list(info.sample_inputs(device, dtype, **options))
    if device == "cpu" and "requires_grad" in options:
        found = found[:: -(-len(found) // 12) | 1]
    assert found
    return info, getattr(bt, name.removeprefix("linalg.")), found


@pytest.mark.parametrize("name", NAMES)
@pytest.mark.parametrize("dtype", [torch.float32, torch.float64, torch.complex64, torch.complex128], ids=str)
def test_opinfo_values(device, name, dtype):
    info, ours, found = samples(name, device, dtype)
    for sample in found:
        arguments = (sample.input, *sample.args)
        wanted = info.op(*arguments, **sample.kwargs)
        size = max(x.abs().max().item() if x.numel() else 0 for x in ([wanted] if torch.is_tensor(wanted) else wanted))
        # Some samples are ill-conditioned.
        tolerance = size * torch.finfo(dtype).eps ** 0.5
        torch.testing.assert_close(ours(*arguments, **sample.kwargs), wanted, rtol=0, atol=tolerance)


@pytest.mark.parametrize("name", NAMES)
@pytest.mark.parametrize("dtype", [torch.float64, torch.complex128], ids=str)
def test_opinfo_gradients(device, name, dtype):
    info, ours, found = samples(name, device, dtype, requires_grad=True)
    for sample in found:
        inputs = (sample.input, *sample.args)
        call = functools.partial(info.gradcheck_wrapper, ours, **sample.kwargs)
        assert torch.autograd.gradcheck(call, inputs, check_forward_ad=True, fast_mode=True)
        assert torch.autograd.gradgradcheck(call, inputs, check_fwd_over_rev=True, fast_mode=True)
