"""The functions for JAX. They also take NumPy arrays, and give JAX's. A failed item's results are NaN."""

import contextlib
import functools
from collections.abc import Callable
from typing import Any, ParamSpec, TypeVar

import jax
import jax.numpy as jnp
import numpy as np

from batchol import _functions
from batchol._algebra import adjoint, hermitian_part
from batchol._jax import handler, promoted
from batchol.jax import scipy as scipy

# An exported program may run before any of these functions. Without a compiler, the first of them says what is missing.
with contextlib.suppress(RuntimeError, OSError):
    handler.register()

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
    """As `jax.numpy.linalg.cholesky`. Without `symmetrize_input` the lower triangle is read, which saves a pass."""
    (a,) = promoted((a,))
    if a.ndim < 2 or a.shape[-1] != a.shape[-2]:
        return _functions.cholesky(a)  # refuses it by name
    if symmetrize_input:
        return _functions.cholesky(hermitian_part(a), upper=upper)  # type: ignore[no-any-return]
    lower: jax.Array = scipy.cholesky(a, lower=True)
    return adjoint(lower) if upper else lower


block_tridiagonal_cholesky = _on_jax(_functions.block_tridiagonal_cholesky)
block_tridiagonal_cholesky_solve = _on_jax(_functions.block_tridiagonal_cholesky_solve)
block_tridiagonal_inverse = _on_jax(_functions.block_tridiagonal_inverse)
block_tridiagonal_logdet = _on_jax(_functions.block_tridiagonal_logdet)
block_tridiagonal_solve = _on_jax(_functions.block_tridiagonal_solve)
cholesky_backward = _on_jax(_functions.cholesky_backward)
cholesky_ex = _on_jax(_functions.cholesky_ex)
cholesky_inverse = _on_jax(_functions.cholesky_inverse)
cholesky_jitter = _on_jax(_functions.cholesky_jitter)
cholesky_residual = _on_jax(_functions.cholesky_residual)
cholesky_solve = _on_jax(_functions.cholesky_solve)
cholesky_update = _on_jax(_functions.cholesky_update)
gaussian_logpdf = _on_jax(_functions.gaussian_logpdf)
inv = _on_jax(_functions.inv)
least_squares = _on_jax(_functions.least_squares)
logdet = _on_jax(_functions.logdet)
mahalanobis = _on_jax(_functions.mahalanobis)
pivoted_cholesky = _on_jax(_functions.pivoted_cholesky)
solve = _on_jax(_functions.solve)
solve_triangular = _on_jax(_functions.solve_triangular)
summarize = _on_jax(_functions.summarize)
transform_reduce = _on_jax(_functions.transform_reduce)
triangular_inverse = _on_jax(_functions.triangular_inverse)
