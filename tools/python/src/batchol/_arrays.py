"""The framework of NumPy and CuPy arrays. Any other DLPack array is viewed as one of those."""

import contextlib
import functools
import sys
from collections.abc import Callable, Sequence
from types import ModuleType
from typing import Any

import numpy as np

from batchol import _eager, _modules
from batchol._errors import ArgumentTypeError, ArgumentValueError
from batchol._framework import FailureCheck
from batchol._operations import OPERATIONS, Operation, Options
from batchol._signature import Shape, check_alike

# DLPack's device types.
_HOST_MEMORY: tuple[int, ...] = (1, 3)
_CUDA_MEMORY: tuple[int, ...] = (2, 13)


class _NumPy:
    def __init__(self, xp: ModuleType) -> None:
        self.xp: ModuleType = xp

    def describe(self, array: Any) -> tuple[Shape, Shape | None, Any, str]:
        size: int = array.itemsize
        aligned: bool = size > 0 and not any(offset % size for offset in (self.pointer(array), *array.strides))
        strides: Shape | None = tuple(stride // size for stride in array.strides) if aligned else None
        return array.shape, strides, array.dtype, _device(array)

    def target(self, device: str) -> str:
        return _modules.CPU

    def stream(self, device: str) -> int:
        return 0

    def pointer(self, array: Any) -> int:
        return int(array.ctypes.data)

    def empty(self, shape: Shape, dtype: str, device: str) -> Any:
        return self.xp.empty(shape, dtype)

    def copy(self, array: Any, shape: Shape, upper: bool | None) -> Any:
        whole: Any = self.xp.broadcast_to(array, shape)
        if upper is None:
            return whole.copy(order="C")
        return self.xp.ascontiguousarray(self.xp.triu(whole) if upper else self.xp.tril(whole))

    def on_device(self, array: Any) -> contextlib.AbstractContextManager[Any]:
        return contextlib.nullcontext()


class _CuPy(_NumPy):
    def target(self, device: str) -> str:
        return f"sm_{self.xp.cuda.Device().compute_capability}"

    def stream(self, device: str) -> int:
        return int(self.xp.cuda.get_current_stream().ptr)

    def pointer(self, array: Any) -> int:
        return int(array.data.ptr)

    def on_device(self, array: Any) -> contextlib.AbstractContextManager[Any]:
        return self.xp.cuda.Device(array.device.id)  # type: ignore[no-any-return]

    def is_capturing(self, array: Any) -> bool:
        return bool(self.xp.cuda.get_current_stream(array.device.id).is_capturing())


_NUMPY: _NumPy = _NumPy(np)


@functools.cache
def _cupy() -> _CuPy:
    try:
        import cupy
    except ImportError as error:
        raise ImportError("batchol needs CuPy for CUDA arrays of other libraries than PyTorch and JAX") from error
    return _CuPy(cupy)


def _device(array: Any) -> str:
    kind, index = (1, 0) if isinstance(array, np.ndarray) else array.__dlpack_device__()
    if kind in _HOST_MEMORY:
        return "cpu"
    return f"cuda:{index}" if kind in _CUDA_MEMORY else f"of DLPack type {int(kind)}"


def _library(array: Any) -> _NumPy:
    return _NUMPY if _device(array) == "cpu" else _cupy()


def _viewed(library: _NumPy, array: Any) -> Any:
    return library.xp.asarray(array) if isinstance(array, library.xp.ndarray) else library.xp.from_dlpack(array)


def _restorer(library: _NumPy, array: Any) -> Callable[[Any], Any] | None:
    """The `from_dlpack` of the array's own library, if that is another one."""
    if isinstance(array, library.xp.ndarray):
        return None
    package: ModuleType = sys.modules[type(array).__module__.partition(".")[0]]
    return getattr(
        array.__array_namespace__() if hasattr(array, "__array_namespace__") else package, "from_dlpack", None
    )


def call(name: str, arrays: Sequence[Any], options: Options) -> Sequence[Any]:
    operation: Operation = OPERATIONS[name]
    for argument, array in zip(operation.inputs, arrays, strict=True):
        if not hasattr(array, "__dlpack__"):
            raise ArgumentTypeError(
                operation.function, f"{argument} has type {type(array).__name__}; expected an array"
            )
        if not _device(array).startswith(("cpu", "cuda")):
            raise ArgumentValueError(
                operation.function, f"{argument} has device {_device(array)}; expected the CPU or CUDA"
            )
    check_alike(operation, "device", [_device(array) for array in arrays], ArgumentValueError)

    library: _NumPy = _library(arrays[0])
    views: list[Any] = [_viewed(library, array) for array in arrays]
    with library.on_device(views[0]):
        results: list[Any] = _eager.run(library, operation, views, options)
    restore: Callable[[Any], Any] | None = _restorer(library, arrays[0])
    return results if restore is None else [restore(result) for result in results]


def failure_check(array: Any) -> FailureCheck | None:
    capturing: bool = (
        "cupy" in sys.modules and isinstance(array, sys.modules["cupy"].ndarray) and _cupy().is_capturing(array)
    )
    return None if capturing else _raise_failure


def _raise_failure(function: str, info: Any) -> None:
    library: _NumPy = _library(info)
    codes: Any = _viewed(library, info)
    with library.on_device(codes):
        if not codes.any():
            return
        first: int = int((codes != 0).argmax())
        code: int = int(codes.reshape(-1)[first])
    item: str = f" of item {tuple(map(int, np.unravel_index(first, codes.shape)))}" if codes.ndim else ""
    cause: str = (
        f"diagonal entry {code}{item} is zero or not finite, so the matrix is singular"
        if "inverse" in function
        else f"the leading minor of order {code}{item} is not positive-definite"
    )
    raise np.linalg.LinAlgError(f"batchol.{function}: {cause}")


def store(function: str, result: Any, out: Any) -> None:
    if out.shape != result.shape:
        raise ArgumentValueError(function, f"out has shape {out.shape}; expected {result.shape}")
    if out.dtype != result.dtype:
        raise ArgumentTypeError(function, f"out has dtype {out.dtype}; expected {result.dtype}")
    out[...] = result
