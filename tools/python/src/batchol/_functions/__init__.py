"""The public functions, for arrays of any framework. Their docstrings make docs/python-reference.md."""

from batchol._functions.checks import cholesky_residual, summarize, transform_reduce
from batchol._functions.factors import (
    cholesky,
    cholesky_backward,
    cholesky_ex,
    cholesky_jitter,
    cholesky_update,
    pivoted_cholesky,
)
from batchol._functions.likelihoods import gaussian_logpdf, logdet, mahalanobis
from batchol._functions.series import (
    block_tridiagonal_cholesky,
    block_tridiagonal_cholesky_solve,
    block_tridiagonal_inverse,
    block_tridiagonal_logdet,
    block_tridiagonal_solve,
)
from batchol._functions.solves import (
    cholesky_inverse,
    cholesky_solve,
    inv,
    least_squares,
    solve,
    solve_triangular,
    triangular_inverse,
)

__all__: list[str] = [
    "block_tridiagonal_cholesky",
    "block_tridiagonal_cholesky_solve",
    "block_tridiagonal_inverse",
    "block_tridiagonal_logdet",
    "block_tridiagonal_solve",
    "cholesky",
    "cholesky_backward",
    "cholesky_ex",
    "cholesky_inverse",
    "cholesky_jitter",
    "cholesky_residual",
    "cholesky_solve",
    "cholesky_update",
    "gaussian_logpdf",
    "inv",
    "least_squares",
    "logdet",
    "mahalanobis",
    "pivoted_cholesky",
    "solve",
    "solve_triangular",
    "summarize",
    "transform_reduce",
    "triangular_inverse",
]
