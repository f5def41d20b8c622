"""The framework of PyTorch's tensors. Each operation is an operator in `torch.ops.batchol`."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import torch
from torch import Tensor
from torch._C import _functorch
from torch.autograd import forward_ad

from batchol import _eager, _modules
from batchol._batching import aligned
from batchol._derivatives import COMPOSITIONS, RULES, Algebra, no_derivative
from batchol._errors import ArgumentTypeError, ArgumentValueError
from batchol._framework import FailureCheck
from batchol._operations import OPERATIONS, Operation, Options
from batchol._signature import Shape, Signature, check_alike, signature


class _Tensors:
    def describe(self, array: Tensor) -> tuple[Shape, Shape, torch.dtype, torch.device]:
        return array.shape, array.stride(), array.dtype, array.device

    def target(self, device: torch.device) -> str | None:
        if device.type == "cuda":
            return "sm_{}{}".format(*torch.cuda.get_device_capability(device))
        return _modules.CPU if device.type == "cpu" else None

    def stream(self, device: torch.device) -> int:
        return 0 if device.index is None else torch._C._cuda_getCurrentRawStream(device.index)

    def pointer(self, array: Tensor) -> int:
        return array.data_ptr()

    def empty(self, shape: Shape, dtype: str, device: torch.device) -> Tensor:
        return torch.empty(shape, dtype=getattr(torch, dtype), device=device)

    def copy(self, array: Tensor, shape: Shape, upper: bool | None) -> Tensor:
        if upper is None:
            return array.new_empty(shape).copy_(array)
        return (torch.triu if upper else torch.tril)(array.expand(shape), out=array.new_empty(shape))


_TENSORS: _Tensors = _Tensors()
_FEW_ITEMS: int = 512


def call(name: str, arrays: Sequence[Any], options: Options) -> Sequence[Any]:
    for argument, array in zip(OPERATIONS[name].inputs, arrays, strict=True):
        if not isinstance(array, Tensor):
            raise ArgumentTypeError(OPERATIONS[name].function, f"{argument} has type {type(array)}; expected a tensor")
    return _call(name, arrays, options)  # type: ignore[no-any-return]


def failure_check(array: Tensor) -> FailureCheck | None:
    in_graph: bool = torch.compiler.is_compiling() or (array.is_cuda and torch.cuda.is_current_stream_capturing())
    return None if in_graph else _raise_failure


def _raise_failure(function: str, info: Tensor) -> None:
    # To fetch a few entries takes a third of the time of PyTorch's check.
    plain: bool = type(info) is Tensor and info.is_cuda and not torch._C._are_functorch_transforms_active()
    if plain and info.numel() <= _FEW_ITEMS and not any(info.reshape(-1).tolist()):
        return
    # PyTorch takes its wording from the name.
    name: str = function if "inverse" in function else "linalg.cholesky"
    torch.ops.aten._linalg_check_errors.default(info.contiguous(), name, is_matrix=info.dim() == 0)


def store(function: str, result: Tensor, out: Tensor) -> None:
    if result.requires_grad:
        raise ArgumentValueError(function, "out is given, and an input requires grad; expected only one of those")
    if out.device != result.device:
        raise ArgumentValueError(function, f"out has device {out.device}; expected {result.device}")
    if not torch.can_cast(result.dtype, out.dtype):
        raise ArgumentTypeError(function, f"out has dtype {out.dtype}; expected one that {result.dtype} casts to")
    (out if out.shape == result.shape else out.resize_(result.shape)).copy_(result)


@dataclass(frozen=True)
class _Call:
    """An operation with its options. PyTorch's transforms pass it on as one object."""

    operation: Operation
    options: Options

    def algebra(self) -> Algebra:
        return Algebra(torch, _call, _times, self.options)


def _times(a: Tensor, b: Tensor) -> Tensor:
    with torch.autocast("cpu", enabled=False), torch.autocast("cuda", enabled=False):
        return a @ b


def _below_autograd(name: str, tensors: Sequence[Tensor], options: Options) -> Sequence[Tensor]:
    with torch._C._AutoDispatchBelowAutograd():
        results: Any = _OPERATORS[name](*tensors, *options)
    return (results,) if isinstance(results, Tensor) else results


class _Differentiable(torch.autograd.Function):
    @staticmethod
    def forward(call: _Call, *tensors: Tensor) -> tuple[Tensor, ...]:
        return tuple(_below_autograd(call.operation.name, tensors, call.options))

    @staticmethod
    def setup_context(ctx: Any, inputs: tuple[Any, ...], output: tuple[Tensor, ...]) -> None:
        ctx.call, *tensors = inputs
        ctx.set_materialize_grads(False)
        if ctx.call.operation.name in RULES:
            ctx.mark_non_differentiable(*output[1:])
            ctx.save_for_backward(output[0], *tensors)
            ctx.save_for_forward(output[0], *tensors)

    @staticmethod
    def backward(ctx: Any, *grads: Tensor | None) -> tuple[Tensor | None, ...]:
        if all(grad is None for grad in grads):
            return (None,) * len(ctx.needs_input_grad)
        if ctx.call.operation.name not in RULES:
            raise no_derivative(ctx.call.operation.function)
        result, *inputs = ctx.saved_tensors
        _, gradient = RULES[ctx.call.operation.name]
        return None, *gradient(ctx.call.algebra(), inputs, result, grads[0], ctx.needs_input_grad[1:])

    @staticmethod
    def jvp(ctx: Any, *tangents: Tensor | None) -> tuple[Tensor | None, ...]:
        if ctx.call.operation.name not in RULES:
            raise no_derivative(ctx.call.operation.function)
        tangent, _ = RULES[ctx.call.operation.name]
        others: tuple[None, ...] = (None,) * (len(ctx.call.operation.results) - 1)
        # PyTorch turns forward mode off here, so that an outer `jvp` would silently see a constant.
        with forward_ad._set_fwd_grad_enabled(True):
            result, *inputs = (forward_ad.unpack_dual(tensor).primal for tensor in ctx.saved_tensors)
            return tangent(ctx.call.algebra(), inputs, result, tangents[1:]), *others

    @staticmethod
    def vmap(info: object, dims: Sequence[int | None], call: _Call, *tensors: Tensor) -> tuple[Any, Any]:
        results: Sequence[Tensor] = _mapped(call.operation, tensors, dims[1:], call.options)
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


def _mapped(
    operation: Operation, tensors: Sequence[Tensor], dims: Sequence[int | None], options: Options
) -> Sequence[Tensor]:
    moved: list[Tensor] = [t if dim is None else t.movedim(dim, 0) for t, dim in zip(tensors, dims, strict=True)]
    return _call(operation.name, aligned(operation, moved, [dim is not None for dim in dims]), options)  # type: ignore[no-any-return]


def _differentiated(tensors: Sequence[Tensor]) -> bool:
    """Whether a derivative may be taken. Under `vmap` alone, its rule asks again about the tensors within."""
    return (
        (torch.is_grad_enabled() and any(tensor.requires_grad for tensor in tensors))
        or (forward_ad._current_level >= 0 and torch._C._is_fwd_grad_enabled())
        or any(level.key() != _functorch.TransformType.Vmap for level in _functorch.get_interpreter_stack() or ())
    )


# Dynamo refuses a Function that has a `jvp`. The compiler's later stages trace through this.
@torch.compiler.allow_in_graph  # type: ignore[untyped-decorator]
def _call(name: str, tensors: Sequence[Tensor], options: Options) -> Sequence[Tensor]:
    differentiated: bool = _differentiated(tensors)
    transformed: bool = torch._C._are_functorch_transforms_active()
    if not differentiated and not transformed:
        return _below_autograd(name, tensors, options)
    own: _Call = _Call(OPERATIONS[name], tuple(options))
    if not differentiated or name not in COMPOSITIONS:
        return (_Differentiable if transformed else _Untransformed).apply(own, *tensors)  # type: ignore[no-any-return, no-untyped-call]
    shapes: Sequence[tuple[Shape, str]] = _checked(own.operation, tensors).results
    results: Sequence[Tensor] = COMPOSITIONS[name](own.algebra(), *tensors)
    return tuple(result.expand(shape) for result, (shape, _) in zip(results, shapes, strict=True))


def _checked(operation: Operation, tensors: Sequence[Tensor]) -> Signature:
    check_alike(operation, "device", [tensor.device for tensor in tensors], ArgumentValueError)
    return signature(operation, [tensor.shape for tensor in tensors], [tensor.dtype for tensor in tensors])


def _register(library: torch.library.Library, operation: Operation) -> Any:
    count: int = len(operation.inputs)

    def returned(results: Sequence[Any]) -> Any:
        return results[0] if len(results) == 1 else tuple(results)

    def run(*arguments: Any) -> Any:
        return returned(_eager.run(_TENSORS, operation, arguments[:count], arguments[count:]))

    def run_on_gpu(*arguments: Any) -> Any:
        with torch.cuda.device(arguments[0].get_device()):
            return run(*arguments)

    def fake(*arguments: Any) -> Any:
        results: Sequence[tuple[Shape, str]] = _checked(operation, arguments[:count]).results
        return returned([_TENSORS.empty(shape, dtype, arguments[0].device) for shape, dtype in results])

    def with_autograd(*arguments: Any) -> Any:
        return returned(_call(operation.name, arguments[:count], arguments[count:]))

    def mapped(_: object, dims: Sequence[int | None], *arguments: Any) -> tuple[Any, Any]:
        results: Sequence[Tensor] = _mapped(operation, arguments[:count], dims[:count], arguments[count:])
        return returned(results), returned([0] * len(results))

    parameters: list[str] = [*(f"Tensor {name}" for name in operation.inputs), *operation.all_options]
    library.define(f"{operation.name}({', '.join(parameters)}) -> ({', '.join(['Tensor'] * len(operation.results))})")
    library.impl(operation.name, run, "CompositeExplicitAutograd")
    library.impl(operation.name, run_on_gpu, "CUDA")
    library.impl(operation.name, with_autograd, "Autograd")
    torch.library.register_fake(f"batchol::{operation.name}", fake, lib=library)
    torch.library.register_vmap(f"batchol::{operation.name}", mapped, lib=library)
    return getattr(torch.ops.batchol, operation.name).default


_LIBRARY: torch.library.Library = torch.library.Library("batchol", "DEF")
_OPERATORS: dict[str, Any] = {name: _register(_LIBRARY, operation) for name, operation in OPERATIONS.items()}
