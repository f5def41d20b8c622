"""Importing this registers the operators `torch.ops.batchol`."""

from collections.abc import Sequence
from typing import Any

import torch
from torch import Tensor

from batchol._errors import no_derivative
from batchol._operations import OPERATIONS, Operation
from batchol._signature import Shape
from batchol._torch import autograd, kernels

_LIBRARY: torch.library.Library = torch.library.Library("batchol", "DEF")


def _register(operation: Operation) -> None:
    count: int = len(operation.inputs)

    def returned(results: Sequence[Any]) -> Any:
        return results[0] if len(results) == 1 else tuple(results)

    def run(*arguments: Any) -> Any:
        return returned(kernels.run(operation, arguments[:count], arguments[count:]))

    def fake(*arguments: Any) -> Any:
        results: Sequence[tuple[Shape, str]] = autograd.checked(operation, arguments[:count]).results
        return returned([arguments[0].new_empty(shape, dtype=getattr(torch, dtype)) for shape, dtype in results])

    def with_autograd(*arguments: Any) -> Any:
        results: Sequence[Tensor] = autograd.call(operation.name, arguments[:count], arguments[count:])
        return returned([*results[:-1], results[-1].contiguous()])

    def mapped(_: object, dims: Sequence[int | None], *arguments: Any) -> tuple[Any, Any]:
        results: Sequence[Tensor] = autograd.mapped(operation, arguments[:count], dims[:count], arguments[count:])
        return returned(results), returned([0] * len(results))

    parameters: list[str] = [*(f"Tensor {name}" for name in operation.inputs), *operation.all_options]
    _LIBRARY.define(f"{operation.name}({', '.join(parameters)}) -> ({', '.join(['Tensor'] * len(operation.results))})")
    _LIBRARY.impl(operation.name, run, "CompositeExplicitAutograd")
    _LIBRARY.impl(operation.name, with_autograd, "Autograd")
    torch.library.register_fake(f"batchol::{operation.name}", fake, lib=_LIBRARY)
    torch.library.register_vmap(f"batchol::{operation.name}", mapped, lib=_LIBRARY)


def _refuse_gradient(grad: Tensor, function: str) -> Tensor:
    """Raises, unless the gradient of the function's result is zero. Then it gives zero."""
    if (grad.is_cuda and torch.cuda.is_current_stream_capturing()) or grad.any():
        raise no_derivative(function)
    return grad.new_zeros(())


for _operation in OPERATIONS.values():
    _register(_operation)

_LIBRARY.define("refuse_gradient(Tensor grad, str function) -> Tensor", tags=(torch.Tag.cudagraph_unsafe,))
_LIBRARY.impl("refuse_gradient", _refuse_gradient, "CompositeExplicitAutograd")
torch.library.register_fake("batchol::refuse_gradient", lambda grad, _: grad.new_empty(()), lib=_LIBRARY)
