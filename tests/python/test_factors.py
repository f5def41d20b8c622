"""Factors with any nonzero diagonal, and the matrices that have no pivoted factor."""

import numpy as np
import pytest
from support import DTYPES, Draw, assert_close, cases, matrix_of, on_host

import batchol

TAKE_A_FACTOR = {
    "block_tridiagonal_cholesky_solve",
    "cholesky_backward",
    "cholesky_inverse",
    "cholesky_solve",
    "cholesky_update",
    "logdet",
    "mahalanobis",
}


@pytest.mark.parametrize(("dtype", "upper"), list(zip(DTYPES, [False, True, True, False], strict=True)))
def test_a_factor_may_have_a_negative_or_complex_diagonal(framework, dtype, upper):
    some = [case for case in cases(dtype, upper, any_diagonal=True) if case.name in TAKE_A_FACTOR]
    assert {case.name for case in some} == TAKE_A_FACTOR
    for case in some:
        assert_close(on_host(case.run(batchol, *map(framework, case.inputs))), case.wanted)
    factor = np.linalg.qr(Draw(dtype).any(2, 6, 4)).R
    assert (
        on_host(batchol.cholesky_residual(framework(matrix_of(factor, True)), framework(factor), upper=True)).max() < 8
    )


@pytest.mark.parametrize(
    ("name", "inputs", "wanted"),
    [
        ("logdet", [-2.0], np.log(4)),
        ("logdet", [1 + 1j], np.log(2)),
        ("cholesky_update", [1j, 1 + 0j], np.sqrt(2)),
        ("cholesky_update", [-2.0, 0.0], 2),
    ],
)
def test_factors_of_one_element(framework, name, inputs, wanted):
    found = getattr(batchol, name)(*(framework([[x]]) for x in inputs))
    assert on_host(found).item() == pytest.approx(wanted, rel=1e-15)


@pytest.mark.parametrize("dtype", DTYPES)
@pytest.mark.parametrize("upper", [False, True])
def test_an_indefinite_or_not_finite_item_has_no_pivoted_factor(framework, dtype, upper):
    sound = [[4, 2], [2, 1]]
    failing = [[[1, 2], [2, 1]], -np.eye(2), [[4, 1], [1, np.nan]], [[4, np.inf], [np.inf, 1]]]
    found = batchol.pivoted_cholesky(framework([sound, *failing], dtype), upper=upper, check_errors=False)
    assert found.rank.tolist() == [1, -1, -1, -1, -1]
    factor = on_host(found.L).mT if upper else on_host(found.L)
    assert_close(factor[0], np.array([[2, 0], [1, 0]], dtype))
    np.testing.assert_array_equal(factor[1:], [[[np.nan, 0], [np.nan, np.nan]]] * 4)
    for a in failing if framework.error else ():
        with pytest.raises(framework.error, match=r"pivoted_cholesky: A of item \(1,\) is indefinite or not finite"):
            batchol.pivoted_cholesky(framework([sound, a], dtype), upper=upper)


def test_a_kernel_matrix_in_single_precision_has_a_pivoted_factor(framework):
    points = np.random.default_rng(0).random((20, 100, 1), "float32")
    a = np.exp(-((points - points.mT) ** 2) / np.geomspace(0.01, 10, 20, dtype="float32")[:, None, None])
    factor, pivots, rank = map(on_host, batchol.pivoted_cholesky(framework(a)))
    assert 0 < rank.min() <= rank.max() < 100
    permuted = np.stack([item[order][:, order] for item, order in zip(a, pivots, strict=True)])
    assert_close(factor @ factor.mT, permuted)
