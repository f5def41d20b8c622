"""Turns an operation into a call through XLA's foreign function interface."""

import functools
from collections.abc import Sequence
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np
from jax import Array, lax
from jax.extend.core import Primitive
from jax.extend.mlir import lower_with_sharding_in_types
from jax.interpreters import mlir

from batchol import _plan
from batchol._jax import handler
from batchol._jax.sharding import checked, partitioning_rule
from batchol._operations import Operation, Options
from batchol._signature import Shape, signature


def result_types(*types: Any, operation: Operation, options: Options) -> list[Any]:
    found, batch = checked(operation, types)
    return batch.result_types(found)


def lower(context: mlir.LoweringRuleContext, *values: Any, operation: Operation, options: Options) -> Any:
    def run(*arrays: Array) -> Sequence[Array]:
        return _run(operation, options, arrays, _may_be_partitioned(context))

    return mlir.lower_fun(run, multiple_results=True)(context, *values)


def _may_be_partitioned(context: mlir.LoweringRuleContext) -> bool:
    axes: Any = context.module_context.axis_context
    if isinstance(axes, mlir.SPMDAxisContext):  # within `shard_map`
        return bool(set(axes.mesh.axis_names) - axes.manual_axes)
    return bool(axes.num_devices > 1)


def _run(operation: Operation, options: Options, arrays: Sequence[Array], partitioned: bool) -> Sequence[Array]:
    _, batch = checked(operation, list(map(jax.typeof, arrays)))
    if operation.name == "product":
        a, b = (batch.spread(array, 2) if partitioned else array for array in arrays)
        return [jnp.matmul(a, b, precision=lax.Precision.HIGHEST)]

    def operand(name: str, array: Array) -> Array:
        rank: int = len(operation.inputs[name])
        # One matrix can serve a whole batch, though the partitioner wants the batch in every operand.
        single: bool = all(size == 1 for size in array.shape[:-2]) and array.shape[:-2] != batch.shape
        if rank == 2 and single and not partitioned and not operation.overwrites(name) and name not in operation.reals:
            return array.reshape(array.shape[-rank:])
        if any(result.name == name and result.triangle for result in operation.results):
            array = jnp.triu(array) if options[0] else jnp.tril(array)
        return batch.spread(array, rank)

    operands: list[Array] = list(map(operand, operation.inputs, arrays))
    return _foreign_call.bind(*operands, operation=operation, options=options)  # type: ignore[no-any-return]


def _lower_foreign_call(
    platform: str, context: mlir.LoweringRuleContext, *values: Any, operation: Operation, options: Options
) -> Any:
    types: Sequence[Any] = context.avals_in
    found, batch = checked(operation, types)
    inputs: list[Shape] = [own.shape for own in types]
    results: list[Shape] = [shape for shape, _ in found.results]
    items: list[Shape] = [shape[len(batch.shape) :] for shape in found.inputs]
    shared: list[bool] = [len(shape) < len(whole) for shape, whole in zip(inputs, found.inputs, strict=True)]
    plan, batched = _plan.plan_for_one_item(
        operation, signature(operation, items, [found.dtype] * len(items)), shared, options
    )

    name: str = handler.function_name(operation, found.dtype, options)
    handler.prepare(name, platform)

    partitioning: dict[str, Any] = {}
    if not any(shared) and not any(jax.export.is_symbolic_dim(size) for size in batch.shape):
        partitioning["mhlo.frontend_attributes"] = mlir.ir_attribute({"num_batch_dims": str(len(batch.shape))})
        partitioning["sdy.sharding_rule"] = partitioning_rule(inputs, results, batch.shape)
    starts: list[int] = [-1 if start is None else start for start in map(operation.start, operation.results)]
    aliases: dict[int, int] = {start: index for index, start in enumerate(starts) if start >= 0}
    outputs: Any = jax.ffi.ffi_lowering(handler.NAME, operand_output_aliases=aliases, extra_attributes=partitioning)(
        context,
        *values,
        function=name,
        plan=np.frombuffer(plan, np.int64),
        batched=np.array(batched, np.int64),
        starts=np.array(starts, np.int64),
        batch_axes=np.int64(len(batch.shape)),
    )
    return [lower_with_sharding_in_types(context, *each) for each in zip(outputs, context.avals_out, strict=True)]


#: Each of its operands has the whole batch, or no batch.
_foreign_call: Primitive = Primitive("batchol_foreign_call")
_foreign_call.multiple_results = True
_foreign_call.def_abstract_eval(result_types)
for _platform in ("cpu", "cuda"):
    mlir.register_lowering(_foreign_call, functools.partial(_lower_foreign_call, _platform), platform=_platform)
