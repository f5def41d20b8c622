"""The framework of PyTorch's tensors. Each operation is an operator in `torch.ops.batchol`."""

import functools
from collections.abc import Sequence
from typing import Any

import numpy as np
import torch
from torch import Tensor

from batchol._errors import ArgumentTypeError, ArgumentValueError, FailureCheck, first_failure
from batchol._operations import SCALARS, Operation, Options
from batchol._torch import autograd, private
from batchol._torch import operators as operators
from batchol._vectors import call_with_vector

_HALVES: tuple[torch.dtype, ...] = (torch.float16, torch.bfloat16, torch.complex32)
_FEW_ITEMS: int = 512
#: The failures that PyTorch has no words for.
_OWN_MESSAGES: tuple[str, ...] = ("least_squares", "pivoted_cholesky")


def call(operation: Operation, arrays: Sequence[Any], options: Options) -> Sequence[Any]:
    halves: bool = False
    for argument, array in zip(operation.inputs, arrays, strict=True):
        if not isinstance(array, Tensor):
            raise ArgumentTypeError(operation.function, f"{argument} has type {type(array)}; expected a tensor")
        halves = halves or array.dtype in _HALVES
    if halves and operation.dtypes == SCALARS:
        arrays = _promoted(arrays)
    return call_with_vector(_call, operation, arrays, options)


def _call(operation: Operation, tensors: Sequence[Tensor], options: Options) -> Sequence[Tensor]:
    if torch.compiler.is_dynamo_compiling():
        from batchol._torch import compiling

        return compiling.call(operation.name, tensors, options)  # type: ignore[no-any-return]
    return autograd.call(operation.name, tensors, options)


def _promoted(tensors: Sequence[Tensor]) -> list[Tensor]:
    """Half precision counts as single. Integers stay, to be refused as PyTorch refuses them."""
    common: torch.dtype = functools.reduce(torch.promote_types, [tensor.dtype for tensor in tensors], torch.float32)
    return [tensor.to(common) if _kind(tensor.dtype) >= _kind(torch.float32) else tensor for tensor in tensors]


def _kind(dtype: torch.dtype) -> int:
    """A dtype casts to those of its own kind or a later one. `torch.can_cast` tells that too, but does not compile."""
    return 3 if dtype.is_complex else 2 if dtype.is_floating_point else int(dtype != torch.bool)


def failure_check(array: Tensor) -> FailureCheck | None:
    in_graph: bool = torch.compiler.is_compiling() or (array.is_cuda and torch.cuda.is_current_stream_capturing())
    return None if in_graph else _raise_failure


def _raise_failure(operation: Operation, last: Tensor) -> None:
    info: Tensor = operation.info(last)
    # To fetch a few entries takes a third of the time of PyTorch's check.
    plain: bool = private.is_unwatched((info,))
    if plain and info.numel() <= _FEW_ITEMS and not any((info if info.dim() == 1 else info.reshape(-1)).tolist()):
        return
    # Under `vmap`, `contiguous` would pass over a mapped axis that is broadcast.
    info = info.contiguous() if plain else info.clone(memory_format=torch.contiguous_format)
    if operation.function not in _OWN_MESSAGES:
        # PyTorch takes its wording from the name.
        name: str = operation.function if "inverse" in operation.function else "linalg.cholesky"
        private.check_info(info, name, is_matrix=info.dim() == 0)
        return
    try:
        private.check_info(info.abs(), "linalg.cholesky", is_matrix=info.dim() == 0)
    except torch.linalg.LinAlgError as error:  # type: ignore[attr-defined]
        codes: Any = np.array(torch.func.debug_unwrap(info).tolist())
        raise type(error)(first_failure(operation, codes)) from None


def store(function: str, result: Tensor, out: Tensor) -> None:
    if result.requires_grad:
        raise ArgumentValueError(function, "out is given, and an input requires grad; expected only one of those")
    if out.device != result.device:
        raise ArgumentValueError(function, f"out has device {out.device}; expected {result.device}")
    if _kind(out.dtype) < _kind(result.dtype):
        raise ArgumentTypeError(function, f"out has dtype {out.dtype}; expected one that {result.dtype} casts to")
    (out if out.shape == result.shape else out.resize_(result.shape)).copy_(result)
