"""Checks and reductions."""

from typing import Any, Generic, Literal, NamedTuple

from batchol._functions.calling import Array, call, index_of, public
from batchol._operations import Native, Operation, Result


class Summary(NamedTuple, Generic[Array]):
    failures: Array
    first: Array
    first_info: Array


@public(Operation({"A": "nn", "L": "nn"}, (Result("out", "", "real"),), Native("potrf_residual(A, L, out)")))
def cholesky_residual(A: Array, L: Array, *, upper: bool = False) -> Array:
    """The backward error of a factor, in units of roundoff. A sound factor gives a few.

    The result is |L L^H - A| / (|A| u), in the Frobenius norm, where u is half the machine epsilon.

    Shapes: A and L are (..., n, n), and the result is (...).

    >>> A = np.array([[4.0, 2.0], [2.0, 5.0]])
    >>> batchol.cholesky_residual(A, batchol.cholesky(A)).item()
    0.0
    """
    return call("cholesky_residual", (A, L), (upper,))[0]


@public(
    # The copy is contiguous, as the library needs.
    Operation(
        {"info": "m"},
        (Result("info", "m", internal=True), Result("words", "6", "int32")),
        Native("summarize_each(info, call.count(), call.operand(0).extents[1], words)"),
        dtypes=("int32",),
    )
)
def summarize(info: Array) -> Summary[Array]:
    """Counts the failures in an `info`, on its own device.

    `failures` is the number of entries that are not 0. `first` is the flat index of the first such, or -1, and
    `first_info` is its value.

    Shapes: `info` has any shape, and each result has no axes.

    >>> [each.item() for each in batchol.summarize(np.array([0, 3, 0, 1], "int32"))]
    [2, 1, 3]
    """
    flat: Any = info.reshape(-1) if hasattr(info, "reshape") else info
    # The low halves of 64-bit counts, which JAX may not have.
    words: Any = call("summarize", (flat,), (False,))[1]
    return Summary(words[0], words[2], words[4])


@public(
    Operation(
        {"A": "mn"},
        (Result("out", "", "real"),),
        Native(
            "transform_reduce(A, out, Real<T>(init), expressions::Reduce<Real<T>>(), expressions::Transform<T>())",
            "ReduceOptions{.elements = Elements(elements)}",
        ),
        options=("int elements", "float init", "str reduce", "str transform"),
    )
)
def transform_reduce(
    A: Array,
    init: float,
    reduce: str,
    transform: str,
    *,
    elements: Literal["all", "triangle", "diagonal"] = "all",
    upper: bool = False,
) -> Array:
    """Reduces each matrix's elements with your own C++ expressions, which are compiled on first use.

    The result is `reduce` over `init` and the `transform` of each element. `reduce` is an expression in `a` and `b`,
    and `transform` one in `x`, `row` and `col`. Never take them from untrusted input.

    Shapes: A is (..., m, n), and the result is real and (...).

    >>> batchol.transform_reduce(np.array([[3.0, 4.0]]), 0, "a + b", "x * x").item()
    25.0
    """
    index: int = index_of("transform_reduce", "elements", elements, ("all", "triangle", "diagonal"))
    return call("transform_reduce", (A,), (upper, index, init, reduce, transform))[0]
