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
