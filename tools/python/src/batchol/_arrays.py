"""The framework of NumPy and CuPy arrays. Any other DLPack array is viewed as one of those."""

import contextlib
import ctypes
import functools
import sys
from collections.abc import Callable, Sequence
from types import ModuleType
from typing import Any

import numpy as np

from batchol import _eager, _modules
from batchol._errors import ArgumentTypeError, ArgumentValueError, FailureCheck, first_failure
from batchol._folding import folding
from batchol._operations import SCALARS, Operation, Options
from batchol._signature import Shape, check_alike
from batchol._vectors import call_with_vector

# DLPack's device types.
_HOST_MEMORY: tuple[int, ...] = (1, 3)
_CUDA_MEMORY: tuple[int, ...] = (2, 13)

_SCALARS: frozenset[np.dtype[Any]] = frozenset(map(np.dtype, SCALARS))
_HEADER_BYTES: int = object.__basicsize__
_word_at: Callable[[int], ctypes.c_size_t] = ctypes.c_size_t.from_address


class _NumPy:
    def __init__(self, xp: ModuleType) -> None:
        self.xp: ModuleType = xp

    def run(self, operation: Operation, arrays: Sequence[Any], options: Options) -> list[Any]:
        if operation.folds and (shared := folding(operation, arrays)):
            return shared.call(self.run, arrays, options, self.xp, self.xp.ascontiguousarray)
        return _eager.run(self, operation, arrays, options)

    def describe(self, array: Any) -> tuple[Shape, Shape, Any, str]:
        return array.shape, array.strides, array.dtype, "cpu"

    def in_elements(self, strides: Shape, dtype: Any) -> Shape | None:
        size: int = dtype.itemsize
        return None if any(stride % size for stride in strides) else tuple(s // size for s in strides)

    def target(self, device: str) -> str:
        return _modules.CPU

    def stream(self, device: str) -> int:
        return 0

    def pointer(self, array: Any) -> int:
        # In NumPy's ABI, it follows the object's header. `array.ctypes` would take as long as the rest of a small call.
        return _word_at(id(array) + _HEADER_BYTES).value

    def allocator(self, shape: Shape, dtype: str, device: str) -> _eager.Allocator:
        return functools.partial(self.xp.empty, shape, np.dtype(dtype))

    def copy(self, array: Any, shape: Shape, upper: bool | None) -> Any:
        whole: Any = array if array.shape == shape else self.xp.broadcast_to(array, shape)
        if upper is None:
            return whole.copy(order="C")
        return self.xp.ascontiguousarray(self.xp.triu(whole) if upper else self.xp.tril(whole))

    def on_device(self, device: str) -> contextlib.AbstractContextManager[Any]:
        return contextlib.nullcontext()


class _CuPy(_NumPy):
    def describe(self, array: Any) -> tuple[Shape, Shape, Any, str]:
        return array.shape, array.strides, array.dtype, _device(array)

    def target(self, device: str) -> str:
        return f"sm_{self.xp.cuda.Device().compute_capability}"

    def stream(self, device: str) -> int:
        return int(self.xp.cuda.get_current_stream().ptr)

    def pointer(self, array: Any) -> int:
        return int(array.data.ptr)

    def on_device(self, device: str) -> contextlib.AbstractContextManager[Any]:
        return self.xp.cuda.Device(int(device.removeprefix("cuda:")))  # type: ignore[no-any-return]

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


def _library(device: str) -> _NumPy:
    return _NUMPY if device == "cpu" else _cupy()


def _viewed(library: _NumPy, array: Any) -> Any:
    if isinstance(array, library.xp.ndarray):
        return library.xp.asarray(array)
    # DLPack has no word for PyTorch's lazy negation and conjugation.
    return library.xp.from_dlpack(array.resolve_conj().resolve_neg() if hasattr(array, "resolve_neg") else array)


def _promoted(operation: Operation, arrays: list[Any]) -> list[Any]:
    """Integers count as float64, as in `numpy.linalg`, and half precision as float32. Other dtypes are refused."""
    if operation.dtypes != SCALARS or _SCALARS.issuperset([array.dtype for array in arrays]):
        return arrays
    dtypes: list[np.dtype[Any]] = [
        np.dtype("float64" if dtype.kind in "biu" else "float32" if dtype.name in ("float16", "bfloat16") else dtype)
        for dtype in (array.dtype for array in arrays)
    ]
    common: np.dtype[Any] | None = np.result_type(*dtypes) if _SCALARS.issuperset(dtypes) else None
    return [
        array.astype(dtype if common is None else common, copy=False)
        for array, dtype in zip(arrays, dtypes, strict=True)
    ]


def _restorer(library: _NumPy, array: Any) -> Callable[[Any], Any] | None:
    """The `from_dlpack` of the array's own library, if that is another one."""
    if isinstance(array, library.xp.ndarray):
        return None
    package: ModuleType = sys.modules[type(array).__module__.partition(".")[0]]
    return getattr(
        array.__array_namespace__() if hasattr(array, "__array_namespace__") else package, "from_dlpack", None
    )


def call(operation: Operation, arrays: Sequence[Any], options: Options) -> Sequence[Any]:
    for array in arrays:
        if type(array) is not np.ndarray or array.dtype not in _SCALARS:
            return _call_converted(operation, arrays, options)
    return call_with_vector(_NUMPY.run, operation, arrays, options)


def _call_converted(operation: Operation, arrays: Sequence[Any], options: Options) -> Sequence[Any]:
    devices: list[str] = []
    for argument, array in zip(operation.inputs, arrays, strict=True):
        if not hasattr(array, "__dlpack__"):
            raise ArgumentTypeError(
                operation.function, f"{argument} has type {type(array).__name__}; expected an array"
            )
        devices.append(_device(array))
        if not devices[-1].startswith(("cpu", "cuda")):
            raise ArgumentValueError(
                operation.function, f"{argument} has device {devices[-1]}; expected the CPU or an NVIDIA GPU"
            )
    check_alike(operation, "device", devices, ArgumentValueError)

    library: _NumPy = _library(devices[0])
    restore: Callable[[Any], Any] | None = _restorer(library, arrays[0])
    # DLPack orders its exchanges on the current device's stream.
    with library.on_device(devices[0]):
        views: list[Any] = _promoted(operation, [_viewed(library, array) for array in arrays])
        results: Sequence[Any] = call_with_vector(library.run, operation, views, options)
        return results if restore is None else [restore(result) for result in results]


def failure_check(array: Any) -> FailureCheck | None:
    capturing: bool = (
        "cupy" in sys.modules and isinstance(array, sys.modules["cupy"].ndarray) and _cupy().is_capturing(array)
    )
    return None if capturing else _raise_failure


def _raise_failure(operation: Operation, last: Any) -> None:
    if type(last) is np.ndarray and not np.count_nonzero(operation.info(last)):
        return
    device: str = _device(last)
    library: _NumPy = _library(device)
    with library.on_device(device):
        info: Any = operation.info(_viewed(library, last))
        if info.any():
            raise np.linalg.LinAlgError(first_failure(operation, info))


def store(function: str, result: Any, out: Any) -> None:
    if out.shape != result.shape:
        raise ArgumentValueError(function, f"out has shape {out.shape}; expected {result.shape}")
    if out.dtype != result.dtype:
        raise ArgumentTypeError(function, f"out has dtype {out.dtype}; expected {result.dtype}")
    out[...] = result
