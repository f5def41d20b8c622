"""The framework of JAX's arrays. Each operation is a call through XLA's foreign function interface."""

import functools
from collections.abc import Sequence
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np
from jax import Array

from batchol._errors import ArgumentTypeError, FailureCheck
from batchol._jax import transforms
from batchol._operations import SCALARS, Operation, Options
from batchol._signature import check_options, check_ridge
from batchol._vectors import call_with_vector


def call(operation: Operation, arrays: Sequence[Any], options: Options) -> Sequence[Array]:
    for argument, array in zip(operation.inputs, arrays, strict=True):
        if not isinstance(array, Array | np.ndarray):
            raise ArgumentTypeError(operation.function, f"{argument} has type {type(array)}; expected an array")
    return _call(operation, options, *arrays)  # type: ignore[no-any-return]


@functools.partial(jax.jit, static_argnums=(0, 1))
def _call(operation: Operation, options: Options, *arrays: Array) -> Sequence[Array]:
    check_options(operation, options)
    inputs: Sequence[Array] = promoted(arrays) if operation.dtypes == SCALARS else arrays
    results: Sequence[Array] = call_with_vector(transforms.call, operation, inputs, options)
    check_ridge(operation, options, str(inputs[0].dtype))
    return results


def promoted(arrays: Sequence[Array]) -> Sequence[Array]:
    """Integers are promoted as in `jax.numpy.linalg`, and half precision counts as single."""
    if all(array.dtype.name in SCALARS for array in arrays):
        return arrays
    inexact: list[Any] = [array.dtype for array in arrays if jnp.issubdtype(array.dtype, jnp.inexact)]
    if inexact:
        common: Any = np.result_type("float32", *(dtype for dtype in inexact if dtype.name in SCALARS))
    else:
        common = np.float64 if any(array.dtype.itemsize == 8 for array in arrays) else np.float32
    return [array.astype(common) for array in arrays]


def failure_check(array: Array) -> FailureCheck | None:
    return None


def store(function: str, result: Array, out: Any) -> None:
    raise ArgumentTypeError(function, "out is given; expected none, since JAX's arrays cannot be written")
