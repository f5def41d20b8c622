"""Solves, fits and inverses."""

import numbers
from typing import Any, cast

from batchol._functions.calling import Array, call, call_checked, public, stored, with_aliases
from batchol._operations import INFO, Native, Operation, Result

_SINGULAR: str = "diagonal entry {code}{item} is zero or not finite, so the matrix is singular"
_RANK_DEFICIENT: str = (
    "column {code} of X{item} depends on those before it, or is not finite, so X is rank-deficient; "
    "drop that column, or give a larger ridge"
)


def _triangular_solve(axes: str, suffix: str) -> Operation:
    return Operation(
        {"A": "nn", "B": axes},
        (Result("B", axes),),
        Native(
            "trsm(A, B)",
            "TrsmOptions{.side = left ? Side::left : Side::right, .adjoint = adjoint, .unit_diagonal = unitriangular}",
        ),
        options=("bool left", "bool adjoint", "bool unitriangular"),
        shares=True,
        folds=True,
        suffix=suffix,
    )


@public(
    Operation(
        {"A": "nn", "B": "nk"},
        (Result("B", "nk"), Result("L", "nn", internal=True), INFO),
        Native("factor_and_solve(A, L, B, info)", "PotrfOptions{.zero_other = true}"),
        folds=True,
    )
)
def solve(A: Array, B: Array, *, upper: bool = False, check_errors: bool = True) -> Array:
    """Solves with a positive definite matrix.

    A X = B. Only one triangle of A is read.

    Shapes: A is (..., n, n). B and X are (..., n, k), or B is a vector (n,).

    >>> A = np.array([[4.0, 2.0], [2.0, 5.0]])
    >>> batchol.solve(A, np.array([6.0, 7.0])).tolist()
    [1.0, 1.0]
    """
    return call_checked("solve", (A, B), (upper,), check_errors)[0]


@public(Operation({"L": "nn", "B": "nk"}, (Result("B", "nk"),), Native("potrs(L, B)"), shares=True, folds=True))
@with_aliases(input="B", input2="L")
def cholesky_solve(B: Array, L: Array, upper: bool = False, *, out: Array | None = None) -> Array:
    """Solves with a matrix whose factor is known. It takes the arguments of `torch.cholesky_solve`.

    L L^H X = B, or with `upper` U^H U X = B.

    Shapes: L is (..., n, n). B and X are (..., n, k), or B is a vector (n,).

    >>> L = np.array([[2.0, 0.0], [1.0, 2.0]])
    >>> batchol.cholesky_solve(np.array([6.0, 7.0]), L).tolist()
    [1.0, 1.0]
    """
    return stored("cholesky_solve", call("cholesky_solve", (L, B), (upper,))[0], out)


@public(_triangular_solve("nk", ""), _triangular_solve("kn", "_right"))
@with_aliases(input="A")
def solve_triangular(
    A: Array, B: Array, *, upper: bool, left: bool = True, unitriangular: bool = False, out: Array | None = None
) -> Array:
    """Solves with a triangle. It takes the arguments of `torch.linalg.solve_triangular`.

    A X = B, or without `left` X A = B. With `unitriangular`, the diagonal of A counts as ones.

    Shapes: A is (..., n, n). B and X are (..., n, k), or without `left` (..., k, n); or B is a vector (n,).

    >>> L = np.array([[2.0, 0.0], [1.0, 2.0]])
    >>> batchol.solve_triangular(L, np.array([2.0, 3.0]), upper=False).tolist()
    [1.0, 1.0]
    """
    name: str = "solve_triangular" if left else "solve_triangular_right"
    return stored("solve_triangular", call(name, (A, B), (upper, left, False, unitriangular))[0], out)


@public(
    Operation(
        {"X": "mn", "Y": "mk"},
        (Result("W", "nk"), INFO),
        Native("least_squares(X, Y, W, info)", "LeastSquaresOptions{.ridge = ridge}"),
        options=("float ridge",),
        failure=_RANK_DEFICIENT,
        folds=True,
    ),
    Operation(
        {"X": "mn", "ridge": "11", "Y": "mk"},
        (Result("W", "nk"), INFO),
        Native("least_squares(X, Y, ridge, W, info)", "LeastSquaresOptions{}"),
        failure=_RANK_DEFICIENT + "; an item also fails if its ridge is negative or not finite",
        reals=("ridge",),
        folds=True,
        suffix="_with_ridges",
    ),
)
def least_squares(X: Array, Y: Array, *, ridge: float | Array = 0.0, check_errors: bool = True) -> Array:
    """A linear fit that is as accurate as one by QR.

    W = (X^H X + ridge I)^-1 X^H Y. An item that is rank-deficient fails.

    Shapes: X is (..., m, n), Y is (..., m, k) and W is (..., n, k); or Y is a vector (m,). `ridge` is a number, or a
    real array (...) that gives each item its own, and can be differentiated.

    >>> X = np.array([[1.0, 0.0], [1.0, 1.0], [1.0, 2.0]])
    >>> batchol.least_squares(X, np.array([1.0, 3.0, 5.0])).round(9).tolist()
    [1.0, 2.0]
    """
    if isinstance(ridge, numbers.Number) or not hasattr(ridge, "ndim"):
        return call_checked("least_squares", (X, Y), (False, cast(float, ridge)), check_errors)[0]
    ridges: Array = cast(Any, ridge)[..., None, None]
    return call_checked("least_squares_with_ridges", (X, ridges, Y), (False,), check_errors)[0]


@public(
    Operation(
        {"A": "nn"},
        (Result("inverse", "nn"), INFO),
        Native("poinv(A, inverse, info)", "PoinvOptions{.both_triangles = true}"),
    )
)
def inv(A: Array, *, upper: bool = False, check_errors: bool = True) -> Array:
    """The inverse of a positive definite matrix.

    The result is A^-1. Only one triangle of A is read.

    Shapes: A is (..., n, n), and so is the result.

    >>> A = np.array([[4.0, 2.0], [2.0, 5.0]])
    >>> (16 * batchol.inv(A)).tolist()
    [[5.0, -2.0], [-2.0, 4.0]]
    """
    return call_checked("inv", (A,), (upper,), check_errors)[0]


@public(
    Operation(
        {"L": "nn"},
        (Result("L", "nn"), INFO),
        Native("potri(L, info)", "PotriOptions{.both_triangles = true}"),
        failure=_SINGULAR,
    )
)
@with_aliases(input="L")
def cholesky_inverse(L: Array, upper: bool = False, *, check_errors: bool = True, out: Array | None = None) -> Array:
    """The inverse of a matrix whose factor is known. It takes the arguments of `torch.cholesky_inverse`.

    The result is (L L^H)^-1, or with `upper` (U^H U)^-1.

    Shapes: L is (..., n, n), and so is the result.

    >>> L = np.array([[2.0, 0.0], [1.0, 2.0]])
    >>> (16 * batchol.cholesky_inverse(L)).tolist()
    [[5.0, -2.0], [-2.0, 4.0]]
    """
    return stored("cholesky_inverse", call_checked("cholesky_inverse", (L,), (upper,), check_errors)[0], out)


@public(
    Operation(
        {"A": "nn"},
        (Result("A", "nn", triangle=True), INFO),
        Native("trtri(A, info)", "TrtriOptions{}"),
        failure=_SINGULAR,
    )
)
def triangular_inverse(A: Array, *, upper: bool, check_errors: bool = True) -> Array:
    """The inverse of a triangle.

    The result is A^-1, which is the same triangle. An item with a zero on its diagonal fails.

    Shapes: A is (..., n, n), and so is the result.

    >>> L = np.array([[2.0, 0.0], [1.0, 2.0]])
    >>> batchol.triangular_inverse(L, upper=False).tolist()
    [[0.5, 0.0], [-0.25, 0.5]]
    """
    return call_checked("triangular_inverse", (A,), (upper,), check_errors)[0]
