"""The Gaussian likelihood: SciPy's values, its failures, and shared points."""

import numpy as np
import pytest
import scipy.stats
from support import DTYPES, Draw, assert_close, on_frameworks, on_host

import batchol


def scipy_logpdf(x, a):
    """A circular normal is a real one of twice the order."""
    if a.dtype.kind == "c":
        x, a = np.concatenate([x.real, x.imag], -1), np.block([[a.real, -a.imag], [a.imag, a.real]]) / 2
    return scipy.stats.multivariate_normal(cov=a.astype("float64")).logpdf(x)


@pytest.mark.parametrize("dtype", DTYPES)
def test_it_agrees_with_scipy(framework, dtype):
    draw = Draw(dtype)
    # JAX compiles each shape.
    for n, points in [(2, 1), (13, 3), (45, 70), (330, 2)][:: 2 if framework.name == "jax" else 1]:
        a, x = draw.definite(2, n), draw.any(points, 2, n)
        wanted = np.stack([np.atleast_1d(scipy_logpdf(x[:, part], a[part])) for part in range(2)], -1)
        wanted = wanted.astype(a.real.dtype)
        assert_close(on_host(batchol.gaussian_logpdf(framework(x), framework(a))), wanted)
        factor = framework(np.linalg.cholesky(a, upper=True))
        assert_close(on_host(batchol.gaussian_logpdf(framework(x), factor, upper=True, factored=True)), wanted)


@pytest.mark.parametrize("factored", [False, True])
def test_a_failed_item_is_reported_and_leaves_the_others_alone(framework, factored):
    a = np.stack([np.eye(2), np.diag([1.0, 0]), np.eye(2)])
    x, a = framework(np.zeros((4, 1, 2))), framework(a)
    found = on_host(batchol.gaussian_logpdf(x, a, factored=factored, check_errors=False))
    np.testing.assert_allclose(found, np.tile(np.array([1, np.nan, 1]) * -np.log(2 * np.pi), (4, 1)))
    if framework.error:
        with pytest.raises(framework.error, match="order 2"):
            batchol.gaussian_logpdf(x, a, factored=factored)


@pytest.mark.parametrize(
    ("x", "a", "message"),
    [
        ((5, 2), (3, 2, 2), r"x has shape \(5, 2\); expected leading axes .* of A, \(3, 2, 2\)"),
        ((3, 4), (3, 2, 2), r"x has shape \(3, 4\); expected \(\.\.\., 2\)"),
        ((), (2, 2), r"x has shape \(\); expected \(\.\.\., 2\)"),
        ((2,), (2, 3), r"A has shape \(2, 3\); expected square"),
    ],
)
def test_an_error_names_the_shapes_as_they_were_given(framework, x, a, message):
    with pytest.raises(ValueError, match=message):
        batchol.gaussian_logpdf(framework(np.ones(x)), framework(np.ones(a)))


@on_frameworks("torch", "jax")
def test_shared_points_get_the_sum_of_their_gradients(framework, monkeypatch):
    monkeypatch.setattr("batchol._distances._FEW", 0)
    draw = Draw("float64")
    x, a, g = draw.any(40, 1, 6), draw.definite(7, 6), draw.any(40, 7)

    def loss(x, a):
        return (batchol.gaussian_logpdf(x, a) * framework(g)).sum()

    if framework.name == "jax":
        found = framework.module.jit(framework.module.grad(loss, (0, 1)))(framework(x), framework(a))
    else:
        leaves = [framework(each).requires_grad_() for each in (x, a)]
        found = framework.module.autograd.grad(loss(*leaves), leaves)
    z = np.linalg.solve(a, x[..., None])
    assert_close(on_host(found[0]), -(g[..., None] * z[..., 0]).sum(1, keepdims=True))
    assert_close(on_host(found[1]), (g[..., None, None] * (z * z.mT - np.linalg.inv(a))).sum(0) / 2)
