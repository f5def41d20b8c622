"""Keeps a batch sharded: in the types of an explicit mesh or `shard_map`, and for XLA's partitioner."""

import math
from collections.abc import Sequence
from typing import Any

import jax
import jax.numpy as jnp
from jax import Array, lax
from jax.extend.mlir.dialects import sdy

from batchol._operations import Operation
from batchol._signature import Shape, Signature, signature


def varying_alike(arrays: Sequence[Array]) -> list[Array]:
    """Within `shard_map`, marks each array as varying over every mesh axis that one of them varies over."""
    own: list[frozenset[Any]] = [frozenset(jax.typeof(array).manual_axis_type.varying) for array in arrays]
    wanted: frozenset[Any] = frozenset().union(*own)
    return [lax.pcast(array, tuple(wanted - axes), to="varying") for array, axes in zip(arrays, own, strict=True)]


def is_symbolic(array: Array) -> bool:
    return any(map(jax.export.is_symbolic_dim, array.shape))


def is_whole(array: Array) -> bool:
    """Whether its shape is known, and all of it lies on one device. Its axes may then be merged and cut."""
    mesh: Any = jax.typeof(array).sharding.mesh
    return not (mesh.auto_axes or mesh.explicit_axes or is_symbolic(array))


def _names(entry: Any) -> set[Any]:
    """The axes of the mesh in one entry of a `PartitionSpec`."""
    return set(entry if isinstance(entry, tuple) else [entry]) - {None}


class Batch:
    """The batch that some arrays broadcast to. Each axis is sharded as the first array that shards it has it."""

    def __init__(self, types: Sequence[Any], ranks: Sequence[int]) -> None:
        """`ranks` counts the axes of an item of each."""
        batches: list[Shape] = [own.shape[:-rank] for own, rank in zip(types, ranks, strict=True)]
        self.shape: Shape = jnp.broadcast_shapes(*batches)
        self._model: Any = next((own for own in types if not own.sharding.mesh.empty), types[0])
        self._spec: list[Any] = [None] * len(self.shape)
        taken: set[Any] = set()
        for own, batch in zip(types, batches, strict=True):
            for axis, entry in zip(range(-len(batch), 0), own.sharding.spec, strict=False):
                names: set[Any] = _names(entry)
                if names and self._spec[axis] is None and not names & taken:
                    self._spec[axis] = entry
                    taken |= names

    def type_of(self, item: Shape, dtype: Any) -> Any:
        """That of an array with this batch. No item is split between devices."""
        sharding: Any = self._model.sharding.update(spec=jax.P(*self._spec, *(None,) * len(item)))
        return self._model.update(
            shape=(*self.shape, *item), dtype=jnp.dtype(dtype), sharding=sharding, weak_type=False
        )

    def result_types(self, found: Signature) -> list[Any]:
        return [self.type_of(shape[len(found.batch) :], dtype) for shape, dtype in found.results]

    def most_shards(self, axis: int) -> int:
        """A multiple of the shards that the axis has. The compiler may yet give it any automatic axes of the mesh."""
        mesh: Any = self._model.sharding.mesh
        names: tuple[Any, ...] = (*_names(self._spec[axis]), *mesh.auto_axes)
        return math.gcd(self.shape[axis], math.prod(mesh.shape[name] for name in names))

    def spread(self, array: Array, rank: int) -> Array:
        """The array, broadcast to this batch."""
        return as_type(array, self.type_of(array.shape[array.ndim - rank :], array.dtype))


def checked(operation: Operation, types: Sequence[Any]) -> tuple[Signature, Batch]:
    found: Signature = signature(operation, [own.shape for own in types], [own.dtype for own in types])
    return found, Batch(types, operation.ranks)


def as_type(array: Array, wanted: Any) -> Array:
    """The array, broadcast and sharded as the type `wanted` is."""
    if not wanted.sharding.mesh.explicit_axes:
        return jnp.broadcast_to(array, wanted.shape)
    if array.shape != wanted.shape:
        return jnp.broadcast_to(array, wanted.shape, out_sharding=wanted.sharding)
    return array if jax.typeof(array).sharding == wanted.sharding else jax.sharding.reshard(array, wanted.sharding)


def summed_to_type(array: Array, wanted: Any) -> Array:
    """The transpose of `as_type`."""
    array = array.sum(tuple(range(array.ndim - wanted.ndim)))
    spread: tuple[int, ...] = tuple(axis for axis, size in enumerate(wanted.shape) if size != array.shape[axis])
    return as_type(array.sum(spread, keepdims=True), wanted)


def partitioning_rule(inputs: Sequence[Shape], results: Sequence[Shape], batch: Shape) -> Any:
    """For Shardy: the operands have the batch's axes in common, and no other axis may be split."""
    sizes: list[int] = list(batch)

    def mapping(shape: Shape) -> Any:
        first: int = len(sizes)
        sizes.extend(shape[len(batch) :])
        factors: list[int] = [*range(len(batch)), *range(first, len(sizes))]
        return sdy.TensorMappingAttr.get([sdy.DimMappingAttr.get([factor]) for factor in factors])

    mappings: list[Any] = [mapping(shape) for shape in (*inputs, *results)]
    return sdy.OpShardingRuleAttr.get(
        factor_sizes=sizes,
        operand_mappings=mappings[: len(inputs)],
        result_mappings=mappings[len(inputs) :],
        need_replication_factors=list(range(len(batch), len(sizes))),
        is_custom=True,
    )
