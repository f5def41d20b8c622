"""Runs an operation at once, on the arrays of any library that can allocate them and say where they lie."""

import functools
import struct
from collections.abc import Hashable, Sequence
from typing import Any, NamedTuple, Protocol

from batchol import _modules, _plan
from batchol._errors import ArgumentValueError
from batchol._operations import Operation, Options
from batchol._signature import Shape, Signature, check_alike, signature

_MISUSE: int = -1
_WIDEST_ELEMENT: int = 16


class Library(Hashable, Protocol):
    def describe(self, array: Any) -> tuple[Shape, Shape, Hashable, Hashable]:
        """Its shape, its strides in the library's own unit, its dtype, and its device."""

    def in_elements(self, strides: Shape, dtype: Any) -> Shape | None:
        """None if they are not whole elements."""

    def target(self, device: Any) -> str | None:
        """What to compile for; None if the device is neither the CPU nor a CUDA GPU."""

    def stream(self, device: Any) -> int: ...

    def pointer(self, array: Any) -> int: ...

    def empty(self, shape: Shape, dtype: str, device: Any) -> Any: ...

    def copy(self, array: Any, shape: Shape, upper: bool | None) -> Any:
        """A new array in C order, broadcast to `shape`. Unless `upper` is None, it has that triangle alone."""


class _Prepared(NamedTuple):
    entry: _modules.Entry
    plan: bytes
    #: The inputs that no view describes, with their full shapes.
    copies: tuple[tuple[int, Shape], ...]
    #: Each result's shape and dtype, the input that it starts as, and the triangle that is taken of that.
    results: tuple[tuple[Shape, str, int | None, bool | None], ...]
    #: The `Memory` of native/interface.hpp.
    memory: struct.Struct
    device: Hashable
    #: The bytes of scratch that the call has asked for, as its one element.
    scratch_bytes: list[int]


def run(library: Library, operation: Operation, arrays: Sequence[Any], options: Options) -> list[Any]:
    """The arrays' device is the current one."""
    # On small arrays this function is most of a call's time, so all that can be is left to `_prepare`.
    described: list[tuple[Any, ...]] = []
    pointers: list[int] = []
    for array in arrays:
        pointers.append(library.pointer(array))
        described.append((*library.describe(array), pointers[-1] % _WIDEST_ELEMENT))
    entry, plan, copies, layouts, memory, device, scratch_bytes = _prepare(library, operation, options, *described)

    copied: list[Any] = []
    for index, shape in copies:
        copied.append(library.copy(arrays[index], shape, None))
        pointers[index] = library.pointer(copied[-1])
    results: list[Any] = []
    for shape, dtype, start, upper in layouts:
        results.append(
            library.empty(shape, dtype, device) if start is None else library.copy(arrays[start], shape, upper)
        )
        pointers.append(library.pointer(results[-1]))
    stream: int = library.stream(device)

    status: int = scratch_bytes[0] or entry.run(plan, memory.pack(stream, 0, 0, *pointers))
    while status > 0:
        scratch_bytes[0] = status
        # The allocator reuses it only for later work on this stream.
        scratch: Any = library.empty((status,), "uint8", device)
        status = entry.run(plan, memory.pack(stream, library.pointer(scratch), status, *pointers))
    if status == _MISUSE:
        raise ArgumentValueError(operation.function, entry.last_error().decode().partition(": ")[2])
    if status != 0:
        raise RuntimeError(entry.last_error().decode())
    return results


@functools.lru_cache(maxsize=1024)
def _prepare(library: Library, operation: Operation, options: Options, *described: tuple[Any, ...]) -> _Prepared:
    shapes, strides, dtypes, devices, offsets = zip(*described, strict=True)
    checked: Signature = signature(operation, shapes, dtypes)
    check_alike(operation, "device", devices, ArgumentValueError)
    names: list[str] = list(operation.inputs)
    target: str | None = library.target(devices[0])
    if target is None:
        raise ArgumentValueError(
            operation.function, f"{names[0]} has device {devices[0]}; expected the CPU or an NVIDIA GPU"
        )

    layouts: list[tuple[Shape, Shape | None]] = [
        (shape, None if offset % dtype.itemsize else library.in_elements(own, dtype))
        for shape, own, dtype, offset in zip(shapes, strides, dtypes, offsets, strict=True)
    ]
    plan: _plan.Plan = _plan.plan(operation, checked, layouts, options)
    operands: int = len(names) + len(operation.results)
    return _Prepared(
        _modules.entry(operation, checked.dtype, target, options),
        plan.packed,
        tuple((index, shape) for index, shape in enumerate(checked.inputs) if plan.copied[index]),
        tuple(
            (shape, dtype, operation.start(r), bool(options[0]) if r.triangle else None)
            for r, (shape, dtype) in zip(operation.results, checked.results, strict=True)
        ),
        struct.Struct(f"{3 + operands}Q{8 * (_plan.MOST_OPERANDS - operands)}x"),
        devices[0],
        [0],
    )
