"""Folds items that share their matrix into right-hand sides. On a mesh, each device folds those that it has."""

import functools
from collections.abc import Callable, Sequence
from typing import Any, TypeAlias

import jax
import jax.numpy as jnp
from jax import Array

from batchol._folding import Folding, folding, padded, shared_axes
from batchol._jax.sharding import checked, is_symbolic, is_whole
from batchol._operations import Operation, Options
from batchol._signature import Shape

Call: TypeAlias = Callable[[Operation, Sequence[Array], Options], Sequence[Array]]
Function: TypeAlias = Callable[..., Sequence[Array]]


def folded(
    call: Call, operation: Operation, arrays: Sequence[Array], options: Options, differentiated: bool = False
) -> Function | None:
    """A function that gives the call's results for such arrays, with folded items. None if there are none to fold."""
    if not operation.folds or any(map(is_symbolic, arrays)):
        return None

    def through(plan: Folding, *inputs: Array) -> Sequence[Array]:
        return plan.call(call, inputs, options, jnp, lambda x: x)

    if not all(map(is_whole, arrays)):
        return _on_mesh(operation, arrays, through)
    plan: Folding | None = folding(operation, arrays, differentiated)
    return None if plan is None else functools.partial(through, plan)


def _on_mesh(operation: Operation, arrays: Sequence[Array], through: Function) -> Function | None:
    """A shared axis becomes two: one for the shards, each with a copy of the matrix, and one that is folded."""
    found, batch = checked(operation, list(map(jax.typeof, arrays)))
    shapes: list[Shape] = padded(found, [array.shape for array in arrays])
    shards: dict[int, int] = {axis: batch.most_shards(axis) for axis in shared_axes(found, shapes[:-1])}
    if 0 in batch.shape or all(count == batch.shape[axis] for axis, count in shards.items()):
        return None

    def split(array: Array, shape: Shape) -> Array:
        own: list[int] = []
        spread: list[int] = []
        for axis, size in enumerate(shape):
            pair: Shape = (shards[axis], max(size // shards[axis], 1)) if axis in shards else (size,)
            spread += pair
            own += (1,) * len(pair) if size == 1 else pair
        return jnp.broadcast_to(array.reshape(own), spread)

    def run(*inputs: Array) -> Sequence[Array]:
        parts: list[Array] = list(map(split, inputs, shapes))
        results: Sequence[Array] = through(folding(operation, parts, differentiated=True), *parts)
        return [array.reshape(shape) for array, (shape, _) in zip(results, found.results, strict=True)]

    shardings: list[Any] = [result.sharding for result in batch.result_types(found)]
    explicit: tuple[Any, ...] = shardings[0].mesh.explicit_axes
    # The types of an explicit mesh cannot follow these reshapes, but the compiler can.
    return jax.sharding.auto_axes(run, axes=explicit, out_sharding=shardings) if explicit else run
