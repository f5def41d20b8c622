"""Block tridiagonal systems."""

from batchol._functions.calling import Array, call, call_checked, public
from batchol._operations import INFO, Native, Operation, Result

# There are t diagonal blocks, and s = t - 1 beside them.
_ELIMINATED: tuple[Result, ...] = (Result("D", "tnn", internal=True), Result("E", "snn", internal=True))


@public(
    Operation(
        {"D": "tnn", "E": "snn", "B": "tnk"},
        (Result("B", "tnk"), *_ELIMINATED, INFO),
        Native("block_tridiagonal_posv(D, E, B, call.blocks(), info)"),
        folds=True,
    )
)
def block_tridiagonal_solve(D: Array, E: Array, B: Array, *, upper: bool = False, check_errors: bool = True) -> Array:
    """Solves a block tridiagonal system, in the fastest order of elimination.

    A X = B. A has the t blocks D on its diagonal, and the blocks E below it, or with `upper` above it.

    Shapes: D is (..., t, n, n), and E is (..., t - 1, n, n). B and X are (..., t, n, k), or B is a vector (t, n).

    >>> D, E = np.array([[[4.0]], [[5.0]]]), np.array([[[2.0]]])
    >>> batchol.block_tridiagonal_solve(D, E, np.array([[6.0], [7.0]])).tolist()
    [[1.0], [1.0]]
    """
    return call_checked("block_tridiagonal_solve", (D, E, B), (upper,), check_errors)[0]


@public(
    Operation(
        {"D": "tnn", "E": "snn"},
        (Result("out", "", "real"), *_ELIMINATED, INFO),
        Native("block_tridiagonal_logdet(D, E, call.blocks(), out, info)"),
    )
)
def block_tridiagonal_logdet(D: Array, E: Array, *, upper: bool = False, check_errors: bool = True) -> Array:
    """The logarithm of the determinant of a block tridiagonal matrix.

    The result is log det A, for the A of `block_tridiagonal_solve`.

    Shapes: D is (..., t, n, n), E is (..., t - 1, n, n), and the result is (...).

    >>> D, E = np.array([[[4.0]], [[5.0]]]), np.array([[[2.0]]])
    >>> np.exp(batchol.block_tridiagonal_logdet(D, E)).round(9).item()
    16.0
    """
    return call_checked("block_tridiagonal_logdet", (D, E), (upper,), check_errors)[0]


@public(
    Operation(
        {"D": "tnn", "E": "snn"},
        (Result("D", "tnn"), Result("E", "snn"), INFO),
        Native("block_tridiagonal_inverse(D, E, call.blocks(), info)", "PotriOptions{.both_triangles = true}"),
    )
)
def block_tridiagonal_inverse(
    D: Array, E: Array, *, upper: bool = False, check_errors: bool = True
) -> tuple[Array, Array]:
    """A part of the inverse of a block tridiagonal matrix: a smoother's covariances, from its precision.

    The results are the blocks of A^-1 in the places of D and of E, for the A of `block_tridiagonal_solve`.

    Shapes: D and the first result are (..., t, n, n). E and the second are (..., t - 1, n, n).

    >>> D, E = np.array([[[4.0]], [[5.0]]]), np.array([[[2.0]]])
    >>> [(16 * blocks).ravel().tolist() for blocks in batchol.block_tridiagonal_inverse(D, E)]
    [[5.0, 4.0], [-2.0]]
    """
    diagonal, beside, _ = call_checked("block_tridiagonal_inverse", (D, E), (upper,), check_errors)
    return diagonal, beside


@public(
    Operation(
        {"D": "tnn", "E": "snn"},
        (Result("D", "tnn", triangle=True), Result("E", "snn"), INFO),
        Native("block_tridiagonal_potrf(D, E, call.blocks(), info)"),
    )
)
def block_tridiagonal_cholesky(
    D: Array, E: Array, *, upper: bool = False, check_errors: bool = True
) -> tuple[Array, Array]:
    """The Cholesky factor of a block tridiagonal matrix.

    A = L L^H, for the A of `block_tridiagonal_solve`. The results are the blocks of L in the places of D and of E.

    Shapes: D and the first result are (..., t, n, n). E and the second are (..., t - 1, n, n).

    >>> D, E = np.array([[[4.0]], [[5.0]]]), np.array([[[2.0]]])
    >>> [blocks.ravel().tolist() for blocks in batchol.block_tridiagonal_cholesky(D, E)]
    [[2.0, 2.0], [1.0]]
    """
    diagonal, beside, _ = call_checked("block_tridiagonal_cholesky", (D, E), (upper,), check_errors)
    return diagonal, beside


@public(
    Operation(
        {"D": "tnn", "E": "snn", "B": "tnk"},
        (Result("B", "tnk"),),
        Native("block_tridiagonal_potrs(D, E, B, call.blocks())"),
        folds=True,
    )
)
def block_tridiagonal_cholesky_solve(B: Array, D: Array, E: Array, *, upper: bool = False) -> Array:
    """Solves a block tridiagonal system whose factor is known.

    L L^H X = B, where D and E are the blocks that `block_tridiagonal_cholesky` gives.

    Shapes: D is (..., t, n, n), and E is (..., t - 1, n, n). B and X are (..., t, n, k), or B is a vector (t, n).

    >>> D, E = np.array([[[2.0]], [[2.0]]]), np.array([[[1.0]]])
    >>> batchol.block_tridiagonal_cholesky_solve(np.array([[6.0], [7.0]]), D, E).tolist()
    [[1.0], [1.0]]
    """
    return call("block_tridiagonal_cholesky_solve", (D, E, B), (upper,))[0]
