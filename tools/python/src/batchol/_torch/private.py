"""All that the package uses of PyTorch's private names. No public ones do the same, or as quickly."""

import functools
from collections.abc import Callable
from contextlib import AbstractContextManager
from typing import Any

import torch
from torch.autograd import forward_ad


def _named(path: str) -> Any:
    try:
        return functools.reduce(getattr, path.split("."), torch)
    except AttributeError as error:
        raise ImportError(
            f"batchol needs torch.{path}, which PyTorch {torch.__version__} lacks; "
            "upgrade batchol, or install the PyTorch that batchol[torch] asks for"
        ) from error


below_autograd: Callable[[], AbstractContextManager[None]] = _named("_C._AutoDispatchBelowAutograd")
set_forward_mode: Callable[[bool], AbstractContextManager[None]] = _named("autograd.forward_ad._set_fwd_grad_enabled")
#: Whether a transform of `torch.func` is at work.
transformed: Callable[[], bool] = _named("_C._are_functorch_transforms_active")
#: Raises PyTorch's own error for an `info`, also under its transforms.
check_info: Callable[..., None] = _named("ops.aten._linalg_check_errors.default")
#: Takes a library's registrations back.
destroy: Callable[[torch.library.Library], None] = _named("library.Library._destroy")
#: The current stream of a GPU, without an object around it. A build for the CPU lacks it.
raw_stream: Callable[[int], int] = _named("_C._cuda_getCurrentRawStream") if torch.version.cuda else lambda _: 0

_forward_mode_enabled: Callable[[], bool] = _named("_C._is_fwd_grad_enabled")
_transforms: Callable[[], list[Any] | None] = _named("_C._functorch.get_interpreter_stack")
_VMAP: object = _named("_C._functorch.TransformType.Vmap")
_named("autograd.forward_ad._current_level")


def in_forward_mode() -> bool:
    return forward_ad._current_level >= 0 and _forward_mode_enabled()


def in_differentiating_transform() -> bool:
    return any(level.key() != _VMAP for level in _transforms() or ())
