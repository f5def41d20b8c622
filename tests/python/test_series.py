"""The derivatives of a series' covariances, against those of the dense inverse."""

import pytest
import torch
from support import Draw

import batchol


def dense_inverse_blocks(d, e, upper):
    t, n, _ = d.shape
    below = torch.nn.functional.pad(torch.block_diag(d[0, :0, :0], *(e.mH if upper else e)), (0, n, n, 0))
    inverse = torch.linalg.inv(torch.block_diag(*((d + d.mH) / 2)) + below + below.mH).reshape(t, n, t, n)
    return tuple(inverse.diagonal(offset, 0, 2).movedim(-1, 0) for offset in (0, 1 if upper else -1))


def random_walk(draw, t, n):
    """The precision of a walk that is observed weakly, so that distant states are still correlated."""
    step = draw.definite(t, n)
    d = step + 0.01 * draw.definite(t, n)
    d[:-1] += step[1:]
    return d, -step[1:] + 0.001 * draw.any(t - 1, n, n)


@pytest.mark.parametrize("t", [1, 2, 3, 4, 5, 6, 7, 23, 64])
@pytest.mark.parametrize(("dtype", "upper"), [("float64", False), ("complex128", True), ("float32", True)])
def test_both_modes_agree_with_the_dense_inverse(device, t, dtype, upper):
    draw = Draw(dtype)
    blocks = tuple(torch.tensor(x, device=device) for x in random_walk(draw, t, 3))
    changes = tuple(torch.tensor(draw.any(*x.shape), device=device) for x in blocks)

    def derivatives(inverse, dtype):
        at, by = (tuple(x.to(dtype) for x in each) for each in (blocks, changes))
        return *torch.func.jvp(inverse, at, by)[1], *torch.func.vjp(inverse, *at)[1](by)

    found = derivatives(lambda d, e: batchol.block_tridiagonal_inverse(d, e, upper=upper), blocks[0].dtype)
    wide = torch.promote_types(blocks[0].dtype, torch.float64)
    wanted = derivatives(lambda d, e: dense_inverse_blocks(d, e, upper), wide)
    # The condition number is about 400.
    tolerance = 2000 * torch.finfo(blocks[0].dtype).eps
    for own, exact in zip(found, wanted, strict=True):
        assert own.shape == exact.shape
        assert torch.linalg.norm(own - exact) <= tolerance * torch.linalg.norm(exact)
