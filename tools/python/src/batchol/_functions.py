"""The public functions, for arrays of any framework. docs/python.md has their conventions."""

import functools
from collections.abc import Callable, Sequence
from typing import Any, Generic, Literal, NamedTuple, TypeVar, cast

from batchol._errors import ArgumentTypeError, ArgumentValueError, FailureCheck
from batchol._framework import Framework, framework_of
from batchol._operations import OPERATIONS, Operation, Options
from batchol._signature import check_options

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

Array = TypeVar("Array")
Function = TypeVar("Function", bound=Callable[..., Any])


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


class Summary(NamedTuple, Generic[Array]):
    failures: Array
    first: Array
    first_info: Array


def call(name: str, arrays: Sequence[Array], options: Options) -> Sequence[Array]:
    """The results of an operation, with no check of `info`."""
    return _call_in(framework_of(arrays), OPERATIONS[name], arrays, options)


def _call_in(framework: Framework, operation: Operation, arrays: Sequence[Array], options: Options) -> Sequence[Array]:
    try:
        return framework.call(operation, arrays, options)
    except (TypeError, ValueError, RuntimeError):
        # Options are checked behind caches and schemas, which refuse one of a wrong type first, in words of their own.
        check_options(operation, options)
        raise


def _call_checked(name: str, arrays: Sequence[Array], options: Options, check_errors: bool) -> Sequence[Array]:
    """A failed item raises, or else its results are NaN."""
    operation: Operation = OPERATIONS[name]
    framework: Framework = framework_of(arrays)
    check: FailureCheck | None = framework.failure_check(arrays[0]) if check_errors else None
    results: Sequence[Array] = _call_in(
        framework, operation, arrays, (*options, check is None) if operation.fails else options
    )
    if check is not None:
        check(operation, results[-1])
    return results


def _with_aliases(**names: str) -> Callable[[Function], Function]:
    """Lets a function take PyTorch's keywords for its arrays."""

    def decorate(function: Function) -> Function:
        @functools.wraps(function)
        def wrapper(*args: Any, **kwargs: Any) -> Any:
            for alias, name in names.items() if kwargs else ():
                if alias in kwargs:
                    if name in kwargs:
                        raise ArgumentTypeError(function.__name__, f"{alias} and {name} are both given; expected one")
                    kwargs[name] = kwargs.pop(alias)
            return function(*args, **kwargs)

        return cast(Function, wrapper)

    return decorate


def _stored(function: str, result: Array, out: Array | None) -> Array:
    if out is None:
        return result
    framework_of((result,)).store(function, result, out)
    return out


def _index(function: str, argument: str, word: str, words: tuple[str, ...]) -> int:
    if word not in words:
        raise ArgumentValueError(function, f"{argument} is {word!r}; expected one of {words}")
    return words.index(word)


@_with_aliases(input="A")
def cholesky(A: Array, *, upper: bool = False, check_errors: bool = True, out: Array | None = None) -> Array:
    """The L with A = L L^H, or the U with A = U^H U, from that triangle of A. As `torch.linalg.cholesky`."""
    return _stored("cholesky", _call_checked("cholesky", (A,), (upper,), check_errors)[0], out)


@_with_aliases(input="A")
def cholesky_ex(
    A: Array, *, upper: bool = False, check_errors: bool = False, out: tuple[Array, Array] | None = None
) -> CholeskyResult[Array]:
    """The factor, and for each item 0 or the 1-based index of its first bad pivot. As `torch.linalg.cholesky_ex`."""
    L, info = (
        _call_checked("cholesky", (A,), (upper,), True) if check_errors else call("cholesky", (A,), (upper, False))
    )
    if out is None:
        return CholeskyResult(L, info)
    return CholeskyResult(_stored("cholesky_ex", L, out[0]), _stored("cholesky_ex", info, out[1]))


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
    """The factor, where an item that fails is retried with a growing shift on its diagonal; and each item's shift."""
    index: int = _index("cholesky_jitter", "scale", scale, ("largest", "each", "absolute"))
    L, jitter, _ = _call_checked("cholesky_jitter", (A,), (upper, first_shift, growth, tries, index), check_errors)
    return JitterResult(L, jitter)


@_with_aliases(input="B", input2="L")
def cholesky_solve(B: Array, L: Array, upper: bool = False, *, out: Array | None = None) -> Array:
    """The X with A X = B, where L is the factor of A. As `torch.cholesky_solve`."""
    return _stored("cholesky_solve", call("cholesky_solve", (L, B), (upper,))[0], out)


@_with_aliases(input="L")
def cholesky_inverse(L: Array, upper: bool = False, *, check_errors: bool = True, out: Array | None = None) -> Array:
    """The inverse of the A whose factor is L. As `torch.cholesky_inverse`."""
    return _stored("cholesky_inverse", _call_checked("cholesky_inverse", (L,), (upper,), check_errors)[0], out)


@_with_aliases(input="A")
def solve_triangular(
    A: Array, B: Array, *, upper: bool, left: bool = True, unitriangular: bool = False, out: Array | None = None
) -> Array:
    """The X with A X = B, or X A = B, for a triangle A. As `torch.linalg.solve_triangular`."""
    name: str = "solve_triangular" if left else "solve_triangular_right"
    return _stored("solve_triangular", call(name, (A, B), (upper, left, False, unitriangular))[0], out)


def solve(A: Array, B: Array, *, upper: bool = False, check_errors: bool = True) -> Array:
    """The X with A X = B, for a positive definite A of which one triangle is read."""
    return _call_checked("solve", (A, B), (upper,), check_errors)[1]


def inv(A: Array, *, upper: bool = False, check_errors: bool = True) -> Array:
    """The inverse of a positive definite A, of which one triangle is read."""
    return _call_checked("inv", (A,), (upper,), check_errors)[0]


def triangular_inverse(A: Array, *, upper: bool, check_errors: bool = True) -> Array:
    """The inverse of a triangle."""
    return _call_checked("triangular_inverse", (A,), (upper,), check_errors)[0]


def logdet(L: Array) -> Array:
    """The logarithm of the determinant of the A whose factor is L, in either triangle."""
    return call("logdet", (L,), (False,))[0]


def mahalanobis(L: Array, X: Array, *, upper: bool = False) -> Array:
    """x^H A^-1 x for each column x of X, where L is the factor of A. X is (..., n, k), and the result (..., k)."""
    return call("mahalanobis", (L, X), (upper,))[0]


def gaussian_logpdf(
    x: Array, A: Array, *, upper: bool = False, factored: bool = False, check_errors: bool = True
) -> Array:
    """log N(x; 0, A), from one triangle of A, or if `factored` of its factor. x is (..., n), and the result (...).

    For complex arrays the distribution is the circular normal.
    """
    return _call_checked("gaussian_logpdf", (A, x), (upper, factored), check_errors)[0]


def cholesky_residual(A: Array, L: Array, *, upper: bool = False) -> Array:
    """The backward error of the factor L of A, in units of roundoff. A healthy factor gives a few."""
    return call("cholesky_residual", (A, L), (upper,))[0]


def cholesky_update(
    L: Array, X: Array, *, upper: bool = False, downdate: bool = False, check_errors: bool = True
) -> Array:
    """The factor of L L^H + X X^H, or of L L^H - X X^H. Only a downdate can fail: an update may be singular."""
    if downdate:
        return _call_checked("cholesky_update", (L, X), (upper, True), check_errors)[0]
    return call("cholesky_update", (L, X), (upper, False, False))[0]


def pivoted_cholesky(
    A: Array,
    *,
    upper: bool = False,
    tolerance: float | None = None,
    max_rank: int | None = None,
    check_errors: bool = True,
) -> PivotedResult[Array]:
    """The factor of `A[pivots][:, pivots]`, for a semidefinite A. Its columns from `rank` on are zero.

    An item that is indefinite or not finite fails, and has the rank -1.
    """
    L, pivots, rank = _call_checked("pivoted_cholesky", (A,), (upper, tolerance, max_rank), check_errors)
    return PivotedResult(L, pivots, rank)


def cholesky_backward(L: Array, grad: Array, *, upper: bool = False) -> Array:
    """The gradient of A, from its factor L and that factor's gradient."""
    return call("cholesky_backward", (L, grad), (upper,))[0]


def least_squares(X: Array, Y: Array, *, ridge: float = 0.0, check_errors: bool = True) -> Array:
    """(X^H X + ridge I)^-1 X^H Y. It is as accurate as QR, and an item that is rank-deficient fails."""
    return _call_checked("least_squares", (X, Y), (False, ridge), check_errors)[0]


def block_tridiagonal_cholesky(
    D: Array, E: Array, *, upper: bool = False, check_errors: bool = True
) -> tuple[Array, Array]:
    """The factor's blocks. D is (..., t, n, n), and E has the t - 1 blocks below it, or with `upper` above it."""
    diagonal, beside, _ = _call_checked("block_tridiagonal_cholesky", (D, E), (upper,), check_errors)
    return diagonal, beside


def block_tridiagonal_cholesky_solve(B: Array, D: Array, E: Array, *, upper: bool = False) -> Array:
    """The X with A X = B, where D and E are the blocks of the factor of A. B is (..., t, n, k)."""
    return call("block_tridiagonal_cholesky_solve", (D, E, B), (upper,))[0]


def block_tridiagonal_solve(D: Array, E: Array, B: Array, *, upper: bool = False, check_errors: bool = True) -> Array:
    """The X with A X = B, where D and E are the blocks of A."""
    return _call_checked("block_tridiagonal_solve", (D, E, B), (upper,), check_errors)[0]


def block_tridiagonal_logdet(D: Array, E: Array, *, upper: bool = False, check_errors: bool = True) -> Array:
    """The logarithm of the determinant of A, where D and E are the blocks of A."""
    return _call_checked("block_tridiagonal_logdet", (D, E), (upper,), check_errors)[0]


def block_tridiagonal_inverse(
    D: Array, E: Array, *, upper: bool = False, check_errors: bool = True
) -> tuple[Array, Array]:
    """The blocks of the inverse of A that lie where D and E do: a smoother's covariances, from its precision matrix."""
    diagonal, beside, _ = _call_checked("block_tridiagonal_inverse", (D, E), (upper,), check_errors)
    return diagonal, beside


def summarize(info: Array) -> Summary[Array]:
    """How many entries of `info` are not 0, the flat index of the first (or -1), and its value."""
    flat: Any = info.reshape(-1) if hasattr(info, "reshape") else info
    # The low halves of 64-bit counts, which JAX may not have.
    words: Any = call("summarize", (flat,), (False,))[1]
    return Summary(words[0], words[2], words[4])


def transform_reduce(
    A: Array,
    init: float,
    reduce: str,
    transform: str,
    *,
    elements: Literal["all", "triangle", "diagonal"] = "all",
    upper: bool = False,
) -> Array:
    """A real number for each item: `init` and its transformed elements, reduced.

    `reduce` is a C++ expression in `a` and `b`, and `transform` one in `x`, `row` and `col`.
    """
    index: int = _index("transform_reduce", "elements", elements, ("all", "triangle", "diagonal"))
    return call("transform_reduce", (A,), (upper, index, init, reduce, transform))[0]
