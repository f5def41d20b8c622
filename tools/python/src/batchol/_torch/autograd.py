"""Calls an operator so that autograd and the transforms of `torch.func` know its rules."""

import functools
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from types import ModuleType
from typing import Any, ClassVar

import torch
from torch import Tensor
from torch.autograd import forward_ad

from batchol._algebra import Algebra
from batchol._batching import aligned
from batchol._derivatives import COMPOSITIONS, RULES, Rule
from batchol._errors import ArgumentValueError, no_derivative
from batchol._folding import folding
from batchol._operations import OPERATIONS, Operation, Options
from batchol._signature import Shape, Signature, check_alike, is_plain, signature
from batchol._torch import kernels, private


class _Algebra(Algebra):
    xp: ClassVar[ModuleType] = torch

    def call(self, name: str, arrays: Sequence[Tensor], options: Options) -> Sequence[Tensor]:
        return call(name, arrays, options)

    def diagonal_matrices(self, diagonals: Tensor) -> Tensor:
        return torch.diag_embed(diagonals)

    def joined(self, arrays: list[Tensor], axis: int) -> Tensor:
        return torch.cat(arrays, axis)

    def as_weights(self, mask: Tensor, like: Tensor) -> Tensor:
        return mask.to(like.dtype.to_real())

    def constant(self, x: Tensor) -> Tensor:
        return x.detach()

    def has_known_shape(self, x: Tensor) -> bool:
        return is_plain((x.shape,))

    may_be_cut = has_known_shape

    def may_be_differentiated(self, x: Tensor) -> bool:
        return _differentiated((x,)) or (private.transformed() and torch.is_grad_enabled())


@dataclass(slots=True)
class _Call:
    """An operation with its options. PyTorch's transforms pass it on as one object."""

    operation: Operation
    options: Options
    #: Whether the dispatcher would only pass the call on. The way through it and back into Python takes as long as the
    #: rest of a small call.
    is_unwatched: bool


@functools.cache
def _operator(name: str) -> Any:
    return getattr(torch.ops.batchol, name).default


def _below_autograd(call: _Call, tensors: Sequence[Tensor]) -> Sequence[Tensor]:
    if call.is_unwatched:
        return kernels.run(call.operation, tensors, call.options)
    with private.below_autograd():
        results: Any = _operator(call.operation.name)(*tensors, *call.options)
    return (results,) if isinstance(results, Tensor) else results


class _Differentiable(torch.autograd.Function):
    @staticmethod
    def forward(call: _Call, *tensors: Tensor) -> tuple[Tensor, ...]:
        return tuple(_below_autograd(call, tensors))

    @staticmethod
    def setup_context(ctx: Any, inputs: tuple[Any, ...], output: tuple[Tensor, ...]) -> None:
        ctx.call, *tensors = inputs
        ctx.set_materialize_grads(False)
        rule: Rule | None = RULES.get(ctx.call.operation.name)
        if rule is None:
            ctx.layouts = [(tensor.shape, tensor.dtype) for tensor in tensors]
            return
        ctx.mark_non_differentiable(*output[rule.results :])
        ctx.save_for_backward(*rule.saved(tensors, rule.result_in(output), ctx.needs_input_grad[1:]))
        if private.has_dual_level() or private.transformed():
            ctx.save_for_forward(*rule.saved(tensors, rule.result_in(output), (True,) * len(tensors)))

    @staticmethod
    def backward(ctx: Any, *grads: Tensor | None) -> tuple[Tensor | None, ...]:
        if all(grad is None for grad in grads):
            return (None,) * len(ctx.needs_input_grad)
        rule: Rule | None = RULES.get(ctx.call.operation.name)
        if rule is None:
            zero: Tensor = _zero_or_refusal(ctx.call.operation, [grad for grad in grads if grad is not None])
            return None, *(zero.to(dtype).expand(shape) for shape, dtype in ctx.layouts)
        algebra: Algebra = _Algebra(ctx.call.options)
        return None, *rule.gradient(algebra, ctx.saved_tensors, rule.result_in(grads), ctx.needs_input_grad[1:])

    @staticmethod
    def jvp(ctx: Any, *tangents: Tensor | None) -> tuple[Tensor | None, ...]:
        rule: Rule | None = RULES.get(ctx.call.operation.name)
        if rule is None:
            raise no_derivative(ctx.call.operation.function)
        others: tuple[None, ...] = (None,) * (len(ctx.call.operation.results) - rule.results)
        # PyTorch turns forward mode off here, so that an outer `jvp` would silently see a constant.
        with private.set_forward_mode(True):
            saved: list[Tensor] = [forward_ad.unpack_dual(tensor).primal for tensor in ctx.saved_tensors]
            return *rule.tangents(_Algebra(ctx.call.options), saved, tangents[1:]), *others

    @staticmethod
    def vmap(info: object, dims: Sequence[int | None], call: _Call, *tensors: Tensor) -> tuple[Any, Any]:
        results: Sequence[Tensor] = mapped(call.operation, tensors, dims[1:], call.options)
        return tuple(results), (0,) * len(results)


class _Untransformed(torch.autograd.Function):
    """The same outside `torch.func`. Having a `setup_context` would cost each call more than its launch."""

    @staticmethod
    def forward(ctx: Any, *inputs: Any) -> tuple[Tensor, ...]:
        output: tuple[Tensor, ...] = _Differentiable.forward(*inputs)
        _Differentiable.setup_context(ctx, inputs, output)
        return output

    backward = staticmethod(_Differentiable.backward)
    jvp = staticmethod(_Differentiable.jvp)


#: `Function.apply` first looks for wrappers that `torch.func` has left behind, which unwatched tensors are not.
_apply_to_unwatched: Callable[..., tuple[Tensor, ...]] = super(torch.autograd.Function, _Untransformed).apply


def _zero_or_refusal(operation: Operation, grads: Sequence[Tensor]) -> Tensor:
    """The compiler traces a backward pass that may never run, and gives it zeros for the results that no loss uses.

    So an operator refuses, when it runs and finds another value.
    """
    if _differentiated(grads) or private.transformed():
        raise no_derivative(operation.function)
    return sum(_operator("refuse_gradient")(grad, operation.function) for grad in grads)  # type: ignore[return-value]


def _differentiated(tensors: Sequence[Tensor]) -> bool:
    """Whether a derivative may be taken. Under `vmap` alone, its rule asks again about the tensors within."""
    return (
        (torch.is_grad_enabled() and private.any_requires_grad(*tensors))
        or private.in_forward_mode()
        or (private.transformed() and private.in_differentiating_transform())
    )


def checked(operation: Operation, tensors: Sequence[Tensor]) -> Signature:
    check_alike(operation, "device", [tensor.device for tensor in tensors], ArgumentValueError)
    return signature(operation, [tensor.shape for tensor in tensors], [tensor.dtype for tensor in tensors])


def mapped(
    operation: Operation, tensors: Sequence[Tensor], dims: Sequence[int | None], options: Options
) -> Sequence[Tensor]:
    moved: list[Tensor] = [t if dim is None else t.movedim(dim, 0) for t, dim in zip(tensors, dims, strict=True)]
    return call(operation.name, aligned(operation, moved, [dim is not None for dim in dims]), options)


def call(name: str, tensors: Sequence[Tensor], options: Options) -> Sequence[Tensor]:
    differentiated: bool = _differentiated(tensors)
    transformed: bool = private.transformed()
    operation: Operation = OPERATIONS[name]
    if operation.folds and (
        shared := folding(operation, tensors, differentiated and (transformed or tensors[0].requires_grad))
    ):
        return shared.call(lambda _, *rest: call(name, *rest), tensors, options, torch, Tensor.contiguous)
    own: _Call = _Call(operation, tuple(options), not transformed and private.is_unwatched(tensors))
    if not differentiated and not transformed:
        return _below_autograd(own, tensors)
    if differentiated and name in RULES and (index := RULES[name].copies) is not None:
        tensors = [*tensors[:index], tensors[index].clone(), *tensors[index + 1 :]]
    if not differentiated or name not in COMPOSITIONS:
        if own.is_unwatched:
            return _apply_to_unwatched(own, *tensors)
        return (_Differentiable if transformed else _Untransformed).apply(own, *tensors)  # type: ignore[no-any-return, no-untyped-call]
    shapes: Sequence[tuple[Shape, str]] = checked(own.operation, tensors).results
    results: Sequence[Tensor] = COMPOSITIONS[name](_Algebra(own.options), *tensors)
    return tuple(
        result if result.shape == shape else result.expand(shape)
        for result, (shape, _) in zip(results, shapes, strict=True)
    )
