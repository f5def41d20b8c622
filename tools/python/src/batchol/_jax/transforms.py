"""The primitives that JAX differentiates and maps: a call of an operation, and the tangent of one.

The tangent is a primitive so that its transpose can be the gradient's rule. JAX's own transpose would take more steps,
and would turn a failed item's zero cotangent into NaN.
"""

import functools
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from types import ModuleType
from typing import Any, ClassVar

import jax
import jax.numpy as jnp
from jax import Array
from jax.extend.core import Primitive
from jax.interpreters import ad, batching, mlir

from batchol._algebra import Algebra
from batchol._batching import aligned
from batchol._derivatives import COMPOSITIONS, RULES, Rule
from batchol._errors import no_derivative
from batchol._jax import lowering
from batchol._jax.folding import folded
from batchol._jax.sharding import Batch, as_type, is_symbolic, is_whole, summed_to_type, varying_alike
from batchol._operations import OPERATIONS, Operation, Options
from batchol._signature import Shape


class _Algebra(Algebra):
    xp: ClassVar[ModuleType] = jnp

    def call(self, name: str, arrays: Sequence[Array], options: Options) -> Sequence[Array]:
        return call(OPERATIONS[name], arrays, options)

    def diagonal_matrices(self, diagonals: Array) -> Array:
        return jnp.where(jnp.eye(diagonals.shape[-1], dtype=bool), diagonals[..., None], 0)

    def joined(self, arrays: list[Array], axis: int) -> Array:
        return jnp.concatenate(arrays, axis)

    def as_weights(self, mask: Array, like: Array) -> Array:
        return mask.astype(like.real.dtype)

    def constant(self, x: Array) -> Array:
        return jax.lax.stop_gradient(x)

    def has_known_shape(self, x: Array) -> bool:
        return not is_symbolic(x)

    def may_be_cut(self, x: Array) -> bool:
        return is_whole(x)

    def may_be_differentiated(self, x: Array) -> bool:
        return True


@dataclass(frozen=True)
class _Linearized:
    """The call that a tangent is of."""

    operation: Operation
    options: Options
    #: Sorts the primitive's operands, whose items all have one rank, into the saved arrays and the inputs' tangents.
    tree: Any
    #: The shape of an item of each result that has a tangent, and its dtype.
    items: tuple[tuple[Shape, Any], ...]


def call(operation: Operation, arrays: Sequence[Array], options: Options) -> Sequence[Array]:
    if shared := folded(call, operation, arrays, options):
        return shared(*arrays)
    return _call.bind(*varying_alike(arrays), operation=operation, options=options)  # type: ignore[no-any-return]


def _jvp_of(function: Callable[..., Sequence[Array]], arrays: Sequence[Array], tangents: Sequence[Any]) -> Any:
    """The results of a rule for forward mode, by differentiating `function`."""
    varying: list[int] = [index for index, tangent in enumerate(tangents) if not isinstance(tangent, ad.Zero)]

    def of_varying(*some: Array) -> Sequence[Array]:
        return function(*(dict(enumerate(arrays)) | dict(zip(varying, some, strict=True))).values())

    results, found = jax.jvp(of_varying, [arrays[i] for i in varying], [tangents[i] for i in varying])
    return results, [_zero(r) if t.dtype == jax.dtypes.float0 else t for r, t in zip(results, found, strict=True)]


def _zero(array: Array) -> ad.Zero:
    return ad.Zero(jax.typeof(array).to_tangent_aval())


def _gradients(
    operation: Operation, options: Options, saved: Sequence[Any], cotangents: Sequence[Any], inputs: Sequence[Any]
) -> list[Any]:
    """The cotangents of those `inputs` that the transpose is taken for. They are the conjugates of PyTorch's."""
    grads: list[Array | None] = [None if isinstance(each, ad.Zero) else each.conj() for each in cotangents]
    if all(grad is None for grad in grads):
        return [None] * len(inputs)
    varying: list[bool] = list(map(ad.is_undefined_primal, inputs))
    rule: Rule = RULES[operation.name]
    gradients: Sequence[Any] = rule.gradient(_Algebra(options), saved, rule.result_in(grads), varying)
    return [
        summed_to_type(gradient.conj(), array.aval) if own and gradient is not None else None
        for gradient, array, own in zip(gradients, inputs, varying, strict=True)
    ]


def _moved(arrays: Sequence[Array], axes: Sequence[int | None]) -> list[Array]:
    return [array if axis is None else jnp.moveaxis(array, axis, 0) for array, axis in zip(arrays, axes, strict=True)]


def _call_jvp(arrays: Sequence[Array], tangents: Sequence[Any], *, operation: Operation, options: Options) -> Any:
    if shared := folded(call, operation, arrays, options, not isinstance(tangents[0], ad.Zero)):
        return _jvp_of(shared, arrays, tangents)
    if operation.name in COMPOSITIONS:
        types: list[Any] = lowering.result_types(*map(jax.typeof, arrays), operation=operation, options=options)
        composition: Callable[..., Sequence[Array]] = functools.partial(COMPOSITIONS[operation.name], _Algebra(options))
        return _jvp_of(lambda *inputs: list(map(as_type, composition(*inputs), types)), arrays, tangents)
    if operation.name not in RULES:
        raise no_derivative(operation.function)
    rule: Rule = RULES[operation.name]
    results: Sequence[Array] = call(operation, arrays, options)
    given: list[Array | None] = [None if isinstance(tangent, ad.Zero) else tangent for tangent in tangents]
    saved: Sequence[Any] = rule.saved(arrays, rule.result_in(results), [tangent is not None for tangent in given])
    leaves, tree = jax.tree.flatten((tuple(saved), tuple(given)))
    items: tuple[tuple[Shape, Any], ...] = tuple(
        (array.shape[array.ndim - len(result.axes) :], array.dtype)
        for array, result in zip(results[: rule.results], operation.results, strict=False)
    )
    found: Sequence[Array] = _tangent.bind(*leaves, of=_Linearized(operation, options, tree, items))
    return results, [*map(as_type, found, map(jax.typeof, results)), *map(_zero, results[rule.results :])]


def _call_transposed(cotangents: Sequence[Any], *arrays: Any, operation: Operation, options: Options) -> list[Any]:
    """A solve is linear in its right-hand sides, as `jax.linear_transpose` and iterative solvers need."""
    if not operation.shares or operation.start(operation.results[0]) is None or ad.is_undefined_primal(arrays[0]):
        raise NotImplementedError(f"batchol.{operation.function} is transposed; expected a solve, and only for its B")
    return _gradients(operation, options, (arrays[0], None), cotangents, arrays)


def _call_mapped(arrays: Sequence[Array], axes: Sequence[int | None], *, operation: Operation, options: Options) -> Any:
    inputs: list[Array] = aligned(operation, _moved(arrays, axes), [axis is not None for axis in axes])
    return call(operation, inputs, options), [0] * len(operation.results)


def _tangent_types(*types: Any, of: _Linearized) -> list[Any]:
    batch: Batch = Batch(types, [max(of.operation.ranks)] * len(types))
    return [batch.type_of(*item) for item in of.items]


def _tangent_value(*leaves: Array, of: _Linearized) -> list[Array]:
    found: Sequence[Array] = RULES[of.operation.name].tangents(_Algebra(of.options), *of.tree.unflatten(leaves))
    return list(map(as_type, found, _tangent_types(*map(jax.typeof, leaves), of=of)))


def _tangent_jvp(leaves: Sequence[Array], tangents: Sequence[Any], *, of: _Linearized) -> Any:
    return _jvp_of(functools.partial(_tangent_value, of=of), leaves, tangents)


def _tangent_transposed(cotangents: Sequence[Any], *leaves: Any, of: _Linearized) -> Any:
    saved, tangents = of.tree.unflatten(leaves)
    gradients: list[Any] = _gradients(of.operation, of.options, saved, cotangents, tangents)
    given: list[Any] = [gradient for gradient, tangent in zip(gradients, tangents, strict=True) if tangent is not None]
    return [None] * (len(leaves) - len(given)) + given


def _tangent_mapped(leaves: Sequence[Array], axes: Sequence[int | None], *, of: _Linearized) -> Any:
    rank: int = max(leaf.ndim + (axis is None) for leaf, axis in zip(leaves, axes, strict=True))
    padded: list[Array] = [
        leaf if axis is None else jnp.expand_dims(leaf, range(1, 1 + rank - leaf.ndim))
        for leaf, axis in zip(_moved(leaves, axes), axes, strict=True)
    ]
    return _tangent.bind(*padded, of=of), [0] * len(of.items)


def _primitive(name: str, *, types: Any, lower: Any, jvp: Any, transposed: Any, mapped: Any) -> Primitive:
    primitive: Primitive = Primitive(name)

    @functools.partial(jax.jit, static_argnums=0)
    def compiled(parameters: tuple[tuple[str, Any], ...], *arrays: Array) -> Any:
        return primitive.bind(*arrays, **dict(parameters))

    def run(*arrays: Array, **parameters: Any) -> Any:
        with jax.disable_jit(False):
            return compiled(tuple(parameters.items()), *arrays)

    primitive.multiple_results = True
    primitive.def_impl(run)
    primitive.def_abstract_eval(types)
    mlir.register_lowering(primitive, lower)
    ad.primitive_jvps[primitive] = jvp
    ad.primitive_transposes[primitive] = transposed
    batching.primitive_batchers[primitive] = mapped
    return primitive


_call: Primitive = _primitive(
    "batchol",
    types=lowering.result_types,
    lower=lowering.lower,
    jvp=_call_jvp,
    transposed=_call_transposed,
    mapped=_call_mapped,
)
_tangent: Primitive = _primitive(
    "batchol_tangent",
    types=_tangent_types,
    lower=mlir.lower_fun(_tangent_value, multiple_results=True),
    jvp=_tangent_jvp,
    transposed=_tangent_transposed,
    mapped=_tangent_mapped,
)
