"""Factorizations."""

from typing import Generic, Literal, NamedTuple

from batchol._functions.calling import Array, call, call_checked, index_of, public, stored, with_aliases
from batchol._operations import INFO, Native, Operation, Result


class CholeskyResult(NamedTuple, Generic[Array]):
    L: Array
    info: Array


class JitterResult(NamedTuple, Generic[Array]):
    L: Array
    jitter: Array


class PivotedResult(NamedTuple, Generic[Array]):
    L: Array
    pivots: Array
    rank: Array


@public(
    Operation(
        {"A": "nn"},
        (Result("L", "nn", triangle=True), INFO),
        Native("potrf(A, L, info)", "PotrfOptions{.zero_other = true}"),
    )
)
@with_aliases(input="A")
def cholesky(A: Array, *, upper: bool = False, check_errors: bool = True, out: Array | None = None) -> Array:
    """The Cholesky factor of a positive definite matrix. It takes the arguments of `torch.linalg.cholesky`.

    A = L L^H, or with `upper` A = U^H U. Only that triangle of A is read.

    Shapes: A is (..., n, n), and so is the result.

    >>> A = np.array([[4.0, 2.0], [2.0, 5.0]])
    >>> batchol.cholesky(A).tolist()
    [[2.0, 0.0], [1.0, 2.0]]
    """
    return stored("cholesky", call_checked("cholesky", (A,), (upper,), check_errors)[0], out)


@public()
@with_aliases(input="A")
def cholesky_ex(
    A: Array, *, upper: bool = False, check_errors: bool = False, out: tuple[Array, Array] | None = None
) -> CholeskyResult[Array]:
    """The factor and a status, with no exception. It takes the arguments of `torch.linalg.cholesky_ex`.

    `info` is 0, or the order of the first leading minor that is not positive definite.

    Shapes: A and L are (..., n, n), and `info` is (...).

    >>> batchol.cholesky_ex(np.array([[[1.0]], [[-1.0]]])).info.tolist()
    [0, 1]
    """
    L, info = call_checked("cholesky", (A,), (upper,), True) if check_errors else call("cholesky", (A,), (upper, False))
    if out is None:
        return CholeskyResult(L, info)
    return CholeskyResult(stored("cholesky_ex", L, out[0]), stored("cholesky_ex", info, out[1]))


@public(
    Operation(
        {"A": "nn"},
        (Result("L", "nn", triangle=True), Result("jitter", "", "real"), INFO),
        Native(
            "potrf_jitter(A, L, info, jitter)",
            "JitterOptions{.zero_other = true, .first_shift = first_shift, .growth = growth, .tries = tries, "
            ".scale = ShiftScale(scale)}",
        ),
        options=("float? first_shift", "float growth", "int tries", "int scale"),
    )
)
def cholesky_jitter(
    A: Array,
    *,
    upper: bool = False,
    first_shift: float | None = None,
    growth: float = 10.0,
    tries: int = 5,
    scale: Literal["largest", "each", "absolute"] = "largest",
    check_errors: bool = True,
) -> JitterResult[Array]:
    """The factor, where an item that fails is tried again with a growing shift on its diagonal.

    A + jitter I = L L^H. The first shift is `first_shift` times the largest diagonal entry, and each of the `tries`
    multiplies it by `growth`. With `scale="each"` every diagonal entry grows by the factor 1 + jitter instead, and with
    `scale="absolute"` the shift does not depend on A.

    Shapes: A and L are (..., n, n), and `jitter` is (...).

    >>> batchol.cholesky_jitter(np.ones((2, 2)), first_shift=0.25).jitter.item()
    0.25
    """
    index: int = index_of("cholesky_jitter", "scale", scale, ("largest", "each", "absolute"))
    L, jitter, _ = call_checked("cholesky_jitter", (A,), (upper, first_shift, growth, tries, index), check_errors)
    return JitterResult(L, jitter)


@public(
    Operation(
        {"L": "nn", "X": "nk"},
        (Result("L", "nn", triangle=True), INFO),
        Native("potrf_update(L, X, info)", "UpdateOptions{.downdate = downdate}"),
        options=("bool downdate",),
    )
)
def cholesky_update(
    L: Array, X: Array, *, upper: bool = False, downdate: bool = False, check_errors: bool = True
) -> Array:
    """The factor of a matrix after vectors are added to it or, with `downdate`, taken from it.

    The result is the factor of L L^H + X X^H, or of L L^H - X X^H. Only a downdate can fail: an update may be singular.

    Shapes: L is (..., n, n), X is (..., n, k), and the result is (..., n, n).

    >>> batchol.cholesky_update(np.array([[3.0]]), np.array([[4.0]])).tolist()
    [[5.0]]
    """
    if downdate:
        return call_checked("cholesky_update", (L, X), (upper, True), check_errors)[0]
    return call("cholesky_update", (L, X), (upper, False, False))[0]


@public(
    Operation(
        {"A": "nn"},
        (Result("A", "nn", triangle=True), Result("pivots", "n", "int32"), Result("rank", "", "int32")),
        Native(
            "pstrf(A, pivots, rank)",
            "PstrfOptions{.tolerance = tolerance, .max_rank = max_rank}",
            "mark_result<P>(call, A, upper ? Mark::upper : Mark::lower, Failure::negative);",
        ),
        options=("float? tolerance", "int? max_rank"),
        failure="A{item} is indefinite or not finite; expected a positive semidefinite matrix",
    )
)
def pivoted_cholesky(
    A: Array,
    *,
    upper: bool = False,
    tolerance: float | None = None,
    max_rank: int | None = None,
    check_errors: bool = True,
) -> PivotedResult[Array]:
    """The factor of a positive semidefinite matrix, with its rank.

    `A[pivots][:, pivots]` = L L^H, and the columns of L from `rank` on are zero. It stops after `max_rank` columns, or
    when no diagonal entry that is left exceeds `tolerance`. An item that is indefinite or not finite fails, and has the
    rank -1.

    Shapes: A and L are (..., n, n), `pivots` is (..., n), and `rank` is (...).

    >>> L, pivots, rank = batchol.pivoted_cholesky(np.array([[1.0, 2.0], [2.0, 4.0]]))
    >>> L.tolist(), pivots.tolist(), rank.item()
    ([[2.0, 0.0], [1.0, 0.0]], [1, 0], 1)
    """
    L, pivots, rank = call_checked("pivoted_cholesky", (A,), (upper, tolerance, max_rank), check_errors)
    return PivotedResult(L, pivots, rank)


@public(
    Operation(
        {"L": "nn", "grad": "nn"},
        (Result("A_bar", "nn"),),
        Native(
            "potrf_backward(L, grad, A_bar)", then="clear_unused<P>(Gradients<T>{grad, A_bar, options.uplo}, options);"
        ),
    )
)
def cholesky_backward(L: Array, grad: Array, *, upper: bool = False) -> Array:
    """The gradient of A, from its factor L and the gradient of that.

    The result is the Hermitian part of L^-H P L^-1, where P is the lower triangle of L^H grad with its diagonal halved.

    Shapes: L, `grad` and the result are (..., n, n).

    >>> batchol.cholesky_backward(np.array([[2.0]]), np.array([[1.0]])).tolist()
    [[0.25]]
    """
    return call("cholesky_backward", (L, grad), (upper,))[0]
