"""The functions for JAX. They also take NumPy arrays, and give JAX's. A failed item's results are NaN."""

import contextlib
import functools
from collections.abc import Callable
from typing import TYPE_CHECKING, Any, ParamSpec, TypeVar

import jax
import jax.numpy as jnp
import numpy as np

from batchol import _functions
from batchol._algebra import adjoint, hermitian_part
from batchol._functions.calling import PUBLIC
from batchol._jax import handler, promoted
from batchol.jax import scipy as scipy

if TYPE_CHECKING:
    from batchol._functions import *  # noqa: F403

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


@functools.partial(jax.jit, static_argnames=("upper", "symmetrize_input"))  # type: ignore[no-redef]
def cholesky(a: jax.Array, *, upper: bool = False, symmetrize_input: bool = True) -> jax.Array:
    """As `jax.numpy.linalg.cholesky`. Without `symmetrize_input` the lower triangle is read, which saves a pass."""
    (a,) = promoted((a,))
    if a.ndim < 2 or a.shape[-1] != a.shape[-2]:
        return _functions.cholesky(a)  # refuses it by name
    if symmetrize_input:
        return _functions.cholesky(hermitian_part(a), upper=upper)  # type: ignore[no-any-return]
    lower: jax.Array = scipy.cholesky(a, lower=True)
    return adjoint(lower) if upper else lower


globals().update({name: _on_jax(function) for name, function in PUBLIC.items() if name != "cholesky"})
