"""`least_squares` is as accurate as LAPACK's QR, and reports what it cannot fit."""

import numpy as np
import pytest
import torch
from support import DTYPES, Draw, adjoint, on_host

import batchol


def fit(framework, x, y, **options):
    return on_host(batchol.least_squares(framework(x), framework(y), **options))


def by_qr(x, y):
    """In the arrays' own precision, which NumPy's QR would raise to double."""
    return torch.linalg.lstsq(torch.from_numpy(x), torch.from_numpy(y), driver="gels").solution.numpy()


@pytest.mark.parametrize(
    ("x", "w", "dtype", "tolerance"),
    [
        (np.stack([np.ones(30), np.arange(1990, 2020)], 1), [1, 1], "float32", 0.1),
        (np.vander(np.linspace(0, 1, 100), 7), np.ones(7), "float32", 1e-3),
        ([[1, 1], [1, 1 + 1e-8]], [1, -1], "float64", 1e-7),
        ([[1e-18]], [1e-12], "float32", 1e-6),
        ([[1e10]], [1e20], "float32", 1e-6),
        ([[1e-170j]], [1e-100], "complex128", 1e-15),
        ([[1e160]], [1e100], "float64", 1e-15),
    ],
    ids=["years", "polynomial", "nearly parallel", "tiny", "huge", "tiny double", "huge double"],
)
def test_fits_that_the_normal_equations_lose(framework, x, w, dtype, tolerance):
    x = np.array(x, dtype)
    np.testing.assert_allclose(fit(framework, x, (x @ np.array(w, float)).astype(dtype)), w, rtol=tolerance)


@pytest.mark.parametrize("dtype", DTYPES)
@pytest.mark.parametrize(("m", "n"), [(30, 4), (90, 20)])
def test_it_is_as_accurate_as_qr_at_any_condition_number(framework, dtype, m, n):
    eps, repeats = np.finfo(dtype).eps, 16
    conditions = np.geomspace(1, 1 / eps, 17)
    draw = Draw(np.result_type(dtype, "float64"))
    u, v = (np.linalg.qr(draw.any(len(conditions), repeats, rows, n)).Q for rows in (m, n))
    x = ((u * conditions[:, None, None, None] ** -np.linspace(0, 1, n)) @ adjoint(v)).astype(dtype)
    w = draw.any(len(conditions), repeats, n, 2)
    y = (x @ w).astype(dtype)

    found = fit(framework, x, y, check_errors=False)
    ours, theirs = (np.linalg.norm(each - w, axis=(-2, -1)) for each in (found, by_qr(x, y)))
    # Only near 1 / eps may an item count as rank-deficient.
    reported = np.isnan(found).all(axis=(-2, -1))
    assert not reported[conditions < 0.1 / (m * eps)].any()
    worst = np.where(reported, 0, ours).max(axis=1)
    np.testing.assert_array_less(worst, 10 * theirs.max(axis=1))


@pytest.mark.parametrize("dtype", DTYPES)
@pytest.mark.parametrize("rows", [12, 3], ids=["a sum of columns", "too few rows"])
def test_a_rank_deficient_item_fails_unless_it_has_a_ridge(framework, dtype, rows):
    draw = Draw(dtype)
    x, y = draw.any(50, rows, 4), draw.any(50, rows, 1)
    if rows > 4:
        x[..., 3] = x[..., 0] + x[..., 1]
    assert np.isnan(fit(framework, x, y, check_errors=False)).all()
    assert np.isfinite(fit(framework, x, y, ridge=0.5)).all()
    if framework.error:
        with pytest.raises(framework.error, match=r"least_squares: column 4 of X of item \(0,\) .* rank-deficient"):
            fit(framework, x, y)


def test_an_item_does_not_depend_on_its_neighbours(framework):
    draw = Draw("float32")
    x, y = draw.any(3, 20, 3), draw.any(3, 20, 1)
    wanted = fit(framework, x, y)
    x[1, :, 2] = x[1, :, 1]
    x[2, :, 2] = x[2, :, 1] + 1e-3 * x[2, :, 2]
    found = fit(framework, x, y, check_errors=False)
    np.testing.assert_array_equal(found[0], wanted[0])
    assert np.isnan(found).mean(axis=(1, 2)).tolist() == [0, 1, 0]


@pytest.mark.parametrize("dtype", DTYPES)
@pytest.mark.parametrize(("batch", "ridges"), [((3,), (3,)), ((), (4,)), ((3,), (2, 1)), ((3,), ())])
def test_ridges_broadcast_against_the_batch(framework, dtype, batch, ridges):
    draw = Draw(dtype)
    x, y = draw.any(*batch, 7, 3), draw.any(*batch, 7, 2)
    ridge = np.array(np.random.default_rng(0).random(ridges), x.real.dtype)
    wanted = np.linalg.solve(adjoint(x) @ x + ridge[..., None, None] * np.eye(3), adjoint(x) @ y)
    np.testing.assert_allclose(fit(framework, x, y, ridge=framework(ridge)), wanted, atol=100 * np.finfo(dtype).eps)


def test_a_ridge_that_is_out_of_range_fails_its_item(framework):
    x, y = Draw("float64").any(3, 7, 3), np.ones(7)
    ridge = framework([1.0, -1e-3, np.nan])
    assert np.isnan(fit(framework, x, y, ridge=ridge, check_errors=False)).mean(axis=1).tolist() == [0, 1, 1]
    if framework.error:
        with pytest.raises(framework.error, match=r"item \(1,\) .* ridge is negative or not finite"):
            fit(framework, x, y, ridge=ridge)


def fit_with(x, ridge, y):
    return batchol.least_squares(x, y, ridge=ridge)


@pytest.mark.parametrize("dtype", ["float64", "complex128"])
@pytest.mark.parametrize("ridge", [[0.5, 2.0], 0.5], ids=["own", "shared"])
def test_pytorch_differentiates_the_ridge(device, dtype, ridge):
    draw = Draw(dtype)
    arrays = draw.any(2, 4, 2), np.array(ridge), draw.any(2, 4, 2)
    inputs = [torch.tensor(each, device=device, requires_grad=True) for each in arrays]
    assert torch.autograd.gradcheck(fit_with, inputs, check_forward_ad=True, check_batched_grad=True)
    assert torch.autograd.gradgradcheck(fit_with, inputs, fast_mode=True)


def test_jax_differentiates_the_ridge():
    test_util = pytest.importorskip("jax.test_util")
    draw = Draw("complex128")
    arrays = draw.any(2, 4, 2), np.array(0.5), draw.any(2, 4, 2)
    test_util.check_grads(fit_with, tuple(map(pytest.importorskip("jax.numpy").asarray, arrays)), order=1)


def tall_fit(dtype, rows):
    """One column is zero in all but a few rows, so that most parts of X are rank-deficient."""
    draw = Draw(dtype)
    x = draw.any(2, rows, 3)
    x[:, 5:, 1] = 0
    return x, np.array([0.5, 2.0], x.real.dtype), draw.any(2, rows, 1)


@pytest.mark.parametrize(("dtype", "rows"), [("float64", 1024), ("complex128", 1300)])
def test_pytorch_differentiates_a_tall_fit_twice(device, dtype, rows):
    inputs = [torch.tensor(each, device=device, requires_grad=True) for each in tall_fit(dtype, rows)]
    assert torch.autograd.gradcheck(fit_with, inputs, fast_mode=True, check_forward_ad=True, check_batched_grad=True)
    assert torch.autograd.gradgradcheck(fit_with, inputs, fast_mode=True, check_fwd_over_rev=True)
    assert torch.autograd.gradgradcheck(batchol.least_squares, inputs[::2], fast_mode=True)


def test_jax_differentiates_a_tall_fit_twice():
    jax, test_util = pytest.importorskip("jax"), pytest.importorskip("jax.test_util")
    test_util.check_grads(jax.jit(fit_with), tall_fit("float64", 1300), order=2, modes=["rev"])


@pytest.mark.parametrize("differentiable", [False, True])
@pytest.mark.parametrize("scale", [1, 1e-15])
def test_the_gradient_of_a_tall_fit_is_accurate_where_the_gram_matrix_is_singular(device, differentiable, scale):
    """X has the condition number 22,000."""
    x = torch.tensor(scale * np.vander(np.linspace(0, 1, 50_001), 7), dtype=torch.float32, device=device)
    y = torch.zeros_like(x[:, :1], requires_grad=True)
    w = batchol.least_squares(x.requires_grad_(), y)
    (found,) = torch.autograd.grad(w[0], y, create_graph=differentiable)
    wanted = np.linalg.pinv(on_host(x.double()))[0]
    assert np.linalg.norm(on_host(found)[:, 0] - wanted) < 2e4 * np.finfo("float32").eps * np.linalg.norm(wanted)
