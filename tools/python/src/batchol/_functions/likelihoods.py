"""Gaussian likelihoods."""

from batchol._functions.calling import Array, call, call_checked, public
from batchol._operations import INFO, Native, Operation, Result


@public(
    Operation(
        {"A": "nn", "x": "kn"},
        (Result("logpdf", "k", "real"), INFO),
        Native("gaussian_logpdf(A, x.transposed(), logpdf, info)", "GaussianOptions{.factored = factored}"),
        options=("bool factored",),
        folds=True,
        takes_points=True,
    )
)
def gaussian_logpdf(
    x: Array, A: Array, *, upper: bool = False, factored: bool = False, check_errors: bool = True
) -> Array:
    """The logarithm of the density of a normal distribution with mean zero.

    The result is -(x^T A^-1 x + log det A + n log 2 pi) / 2. For complex arrays it is that of the circular normal,
    -(x^H A^-1 x + log det A + n log pi). Only one triangle of A is read. With `factored`, A holds the factor of the
    covariance.

    Shapes: x is (..., n), A is (..., n, n), and the result is (...).

    >>> A = np.array([[4.0, 2.0], [2.0, 5.0]])
    >>> batchol.gaussian_logpdf(np.array([[0.0, 0.0], [4.0, 2.0]]), A).round(3).tolist()
    [-3.224, -5.224]
    """
    return call_checked("gaussian_logpdf", (A, x), (upper, factored), check_errors)[0]


@public(Operation({"L": "nn"}, (Result("out", "", "real"),), Native("logdet(L, out)")))
def logdet(L: Array) -> Array:
    """The logarithm of the determinant of a matrix whose factor is known.

    The result is log det (L L^H). Only the diagonal is read, so the factor may be in either triangle.

    Shapes: L is (..., n, n), and the result is (...).

    >>> L = np.array([[2.0, 0.0], [1.0, 2.0]])
    >>> np.exp(batchol.logdet(L)).round(9).item()
    16.0
    """
    return call("logdet", (L,), (False,))[0]


@public(
    Operation(
        {"L": "nn", "X": "nk"}, (Result("out", "k", "real"),), Native("mahalanobis(L, X, out)"), shares=True, folds=True
    )
)
def mahalanobis(L: Array, X: Array, *, upper: bool = False) -> Array:
    """Squared Mahalanobis distances, from the factor of the covariance.

    The result is x^H (L L^H)^-1 x, for each column x of X.

    Shapes: L is (..., n, n), X is (..., n, k), and the result is (..., k); or X is a vector (n,).

    >>> L = np.array([[2.0, 0.0], [1.0, 2.0]])
    >>> batchol.mahalanobis(L, np.array([4.0, 2.0])).item()
    4.0
    """
    return call("mahalanobis", (L, X), (upper,))[0]
