"""All that the package uses of PyTorch's private names. No public ones do the same, or as quickly."""

import functools
import operator
from collections.abc import Callable, Sequence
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
any_requires_grad: Callable[..., bool] = _named("_C._any_requires_grad")
#: Raises PyTorch's own error for an `info`, also under its transforms.
check_info: Callable[..., None] = _named("ops.aten._linalg_check_errors.default")
#: Takes a library's registrations back.
destroy: Callable[[torch.library.Library], None] = _named("library.Library._destroy")
#: The current GPU, without the checks of `torch.cuda`. A build for the CPU lacks this and the next.
current_device: Callable[[], int] = _named("_C._cuda_getDevice") if torch.version.cuda else lambda: 0
#: The current stream of a GPU, without an object around it.
raw_stream: Callable[[int], int] = _named("_C._cuda_getCurrentRawStream") if torch.version.cuda else lambda _: 0
#: By device type: how compiled programs allocate on the current device, in a fifth of `torch.empty`'s time.
EMPTY_STRIDED: dict[str, Callable[..., torch.Tensor]] = {
    kind: _named(f"_C._dynamo.guards._empty_strided_{kind}") for kind in ("cpu", "cuda")
}

_forward_mode_enabled: Callable[[], bool] = _named("_C._is_fwd_grad_enabled")
_transforms: Callable[[], list[Any] | None] = _named("_C._functorch.get_interpreter_stack")
_VMAP: object = _named("_C._functorch.TransformType.Vmap")
_named("autograd.forward_ad._current_level")
_keys_of: Callable[[torch.Tensor], Any] = _named("_C._dispatch_keys")
_added_keys: Callable[[], Any] = _named("_C._dispatch_tls_local_include_set")
_has_function_mode: Callable[[], bool] = _named("_C._is_torch_function_mode_enabled")
_is_profiled: Callable[[], bool] = _named("_C._autograd._profiler_enabled")
_KEYS: Any = _named("_C.DispatchKey")
#: The bits of all the dispatch keys that only lead to a device's own kernel.
_PLAIN_KEYS: int = functools.reduce(
    operator.or_,
    (
        _named("_C.DispatchKeySet")(getattr(_KEYS, name)).raw_repr()
        for name in ("CPU", "CUDA", "AutogradCPU", "AutocastCPU", "AutocastCUDA", "ADInplaceOrView", "BackendSelect")
    ),
)


def is_unwatched(tensors: Sequence[torch.Tensor]) -> bool:
    """Whether the dispatcher would only pass a call on: no subclass, mode, tracer or profiler is there to see it."""
    keys: int = 0
    for tensor in tensors:
        if type(tensor) is not torch.Tensor and type(tensor) is not torch.nn.Parameter:
            return False
        keys |= _keys_of(tensor).raw_repr()
    return not ((keys | _added_keys().raw_repr()) & ~_PLAIN_KEYS or _has_function_mode() or _is_profiled())


def has_dual_level() -> bool:
    return forward_ad._current_level >= 0


def in_forward_mode() -> bool:
    return has_dual_level() and _forward_mode_enabled()


def in_differentiating_transform() -> bool:
    return any(level.key() != _VMAP for level in _transforms() or ())
