"""The functions for JAX. They also take NumPy arrays, and give JAX's. A failed item's results are NaN."""

import functools
from collections.abc import Callable
from typing import Any, ParamSpec, TypeVar

import jax
import jax.numpy as jnp
import numpy as np

from batchol import _functions
from batchol._derivatives import hermitian_part

_Parameters = ParamSpec("_Parameters")
_Result = TypeVar("_Result")


def _on_jax(function: Callable[_Parameters, _Result]) -> Callable[_Parameters, _Result]:
    def converted(value: Any) -> Any:
        return jnp.asarray(value) if isinstance(value, np.ndarray) else value

    @functools.wraps(function)
    def wrapper(*args: _Parameters.args, **kwargs: _Parameters.kwargs) -> _Result:
        return function(*map(converted, args), **{name: converted(value) for name, value in kwargs.items()})

    return wrapper


@functools.partial(jax.jit, static_argnames=("upper", "symmetrize_input"))
def cholesky(a: jax.Array, *, upper: bool = False, symmetrize_input: bool = True) -> jax.Array:
    """As `jax.numpy.linalg.cholesky`. Without `symmetrize_input`, one triangle is read, which saves a pass."""
    # Anything that has no Hermitian part goes on as it is, to be refused by name.
    if symmetrize_input and jnp.issubdtype(a.dtype, jnp.inexact) and a.ndim >= 2 and a.shape[-1] == a.shape[-2]:
        a = hermitian_part(a)
    return _functions.cholesky(a, upper=upper)


block_tridiagonal_cholesky = _on_jax(_functions.block_tridiagonal_cholesky)
block_tridiagonal_cholesky_solve = _on_jax(_functions.block_tridiagonal_cholesky_solve)
block_tridiagonal_solve = _on_jax(_functions.block_tridiagonal_solve)
cholesky_backward = _on_jax(_functions.cholesky_backward)
cholesky_ex = _on_jax(_functions.cholesky_ex)
cholesky_inverse = _on_jax(_functions.cholesky_inverse)
cholesky_jitter = _on_jax(_functions.cholesky_jitter)
cholesky_residual = _on_jax(_functions.cholesky_residual)
cholesky_solve = _on_jax(_functions.cholesky_solve)
cholesky_update = _on_jax(_functions.cholesky_update)
least_squares = _on_jax(_functions.least_squares)
logdet = _on_jax(_functions.logdet)
mahalanobis = _on_jax(_functions.mahalanobis)
pivoted_cholesky = _on_jax(_functions.pivoted_cholesky)
solve = _on_jax(_functions.solve)
solve_triangular = _on_jax(_functions.solve_triangular)
summarize = _on_jax(_functions.summarize)
transform_reduce = _on_jax(_functions.transform_reduce)
triangular_inverse = _on_jax(_functions.triangular_inverse)
