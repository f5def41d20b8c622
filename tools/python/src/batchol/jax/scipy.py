"""The functions of `jax.scipy.linalg`, with its arguments. Like those, they ignore `overwrite_*` and `check_finite`."""

import functools
from collections.abc import Callable, Sequence
from typing import Any

import jax
import jax.numpy as jnp
from jax import Array
from jax.typing import ArrayLike

from batchol import _functions
from batchol._errors import ArgumentValueError
from batchol._functions import calling
from batchol._jax import promoted

__all__: list[str] = ["cho_factor", "cho_solve", "cholesky", "solve_triangular"]

_TRANSPOSITIONS: dict[int | str, str] = {0: "N", 1: "T", 2: "C", "N": "N", "T": "T", "C": "C"}


def cholesky(a: ArrayLike, lower: bool = False, overwrite_a: bool = False, check_finite: bool = True) -> Array:
    """The U with A = U^H U, or if `lower` the L with A = L L^H, from that triangle of A."""
    return _cholesky(jnp.asarray(a), bool(lower))  # type: ignore[no-any-return]


def cho_factor(
    a: ArrayLike, lower: bool = False, overwrite_a: bool = False, check_finite: bool = True
) -> tuple[Array, bool]:
    """The factor and `lower`, as `cho_solve` takes them."""
    return cholesky(a, lower), lower


def cho_solve(
    c_and_lower: tuple[ArrayLike, bool], b: ArrayLike, overwrite_b: bool = False, check_finite: bool = True
) -> Array:
    """The X with A X = B, from the result of `cho_factor`."""
    factor, lower = c_and_lower
    return _solved(lambda c, sides: _functions.cholesky_solve(sides, c, upper=not lower), factor, b)


def solve_triangular(
    a: ArrayLike,
    b: ArrayLike,
    trans: int | str = 0,
    lower: bool = False,
    unit_diagonal: bool = False,
    overwrite_b: bool = False,
    debug: Any = None,
    check_finite: bool = True,
) -> Array:
    """The X with A X = B for a triangle A. `trans` 1 or "T" takes its transpose, and 2 or "C" its adjoint."""
    if trans not in _TRANSPOSITIONS:
        raise ArgumentValueError("solve_triangular", f"trans is {trans!r}; expected one of {tuple(_TRANSPOSITIONS)}")
    kind: str = _TRANSPOSITIONS[trans]

    def solve(triangle: Array, sides: Array) -> Array:
        # The transpose is the adjoint's conjugate. Unlike a transpose of A, that copies no triangle.
        conjugated: Callable[[Array], Array] = jnp.conj if kind == "T" else jnp.asarray
        options: tuple[bool, ...] = (not lower, True, kind != "N", bool(unit_diagonal))
        return conjugated(calling.call("solve_triangular", (triangle, conjugated(sides)), options)[0])

    return _solved(solve, a, b)


def _solved(solve: Callable[[Array, Array], Array], a: ArrayLike, b: ArrayLike) -> Array:
    """As in JAX, the dtypes may differ, and a B with one axis fewer than A is a batch of vectors."""
    arrays: Sequence[Array] = promoted([jnp.asarray(a), jnp.asarray(b)])
    matrices, sides = (array.astype(jnp.result_type(*arrays)) for array in arrays)
    if sides.ndim == matrices.ndim - 1 > 1 and sides.shape[-1] == matrices.shape[-1]:
        return solve(matrices, sides[..., None])[..., 0]
    return solve(matrices, sides)


@functools.partial(jax.jit, static_argnames="lower")
def _cholesky(a: Array, lower: bool) -> Array:
    (a,) = promoted((a,))
    return _functions.cholesky(_read_from_triangle(a, lower), upper=not lower)


@functools.partial(jax.custom_jvp, nondiff_argnums=(1,))
def _read_from_triangle(a: Array, lower: bool) -> Array:
    """`a`, with a tangent whose Hermitian part is that of the matrix that its triangle stands for."""
    return a


@_read_from_triangle.defjvp
def _(lower: bool, primals: tuple[Array], tangents: tuple[Array]) -> tuple[Array, Array]:
    (tangent,) = tangents
    twice: Array = jnp.tril(tangent) + jnp.tril(tangent, -1) if lower else jnp.triu(tangent) + jnp.triu(tangent, 1)
    return _read_from_triangle(primals[0], lower), twice
