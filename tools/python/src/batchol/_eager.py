"""Runs an operation at once, on the arrays of any library that can allocate them and say where they lie."""

import functools
import struct
from collections.abc import Callable, Hashable, Sequence
from typing import Any, NamedTuple, Protocol, TypeAlias

from batchol import _modules, _plan
from batchol._errors import ArgumentValueError
from batchol._operations import Operation, Options
from batchol._signature import Shape, Signature, check_alike, signature

_MISUSE: int = -1
_WIDEST_ELEMENT: int = 16

#: Each call gives a new array in C order, on the current device.
Allocator: TypeAlias = Callable[[], Any]


class Library(Hashable, Protocol):
    def describe(self, array: Any) -> tuple[Shape, Shape, Hashable, Hashable]:
        """Its shape, its strides in the library's own unit, its dtype, and its device."""

    def in_elements(self, strides: Shape, dtype: Any) -> Shape | None:
        """None if they are not whole elements."""

    def target(self, device: Any) -> str | None:
        """What to compile for; None if the device is neither the CPU nor a CUDA GPU."""

    def stream(self, device: Any) -> int: ...

    def pointer(self, array: Any) -> int: ...

    def allocator(self, shape: Shape, dtype: str, device: Any) -> Allocator: ...

    def copy(self, array: Any, shape: Shape, upper: bool | None) -> Any:
        """A new array in C order, broadcast to `shape`. Unless `upper` is None, it has that triangle alone."""


class _Prepared(NamedTuple):
    entry: _modules.Entry
    plan: bytes
    #: The inputs that no view describes, with their full shapes.
    copies: tuple[tuple[int, Shape], ...]
    #: For each result: its allocator, the input that it starts as instead, its shape, and the triangle that is taken.
    results: tuple[tuple[Allocator, int | None, Shape, bool | None], ...]
    #: The `Memory` of native/interface.hpp.
    memory: struct.Struct
    device: Hashable
    #: Its one element has the bytes of scratch that the call has asked for, and their allocator.
    scratch: list[tuple[int, Allocator]]


def run(library: Library, operation: Operation, arrays: Sequence[Any], options: Options) -> list[Any]:
    """The arrays' device is the current one."""
    # On small arrays this function is most of a call's time, so all that can be is left to `_prepare`.
    described: list[tuple[Any, ...]] = []
    pointers: list[int] = []
    for array in arrays:
        pointers.append(library.pointer(array))
        described.append((*library.describe(array), pointers[-1] % _WIDEST_ELEMENT))
    entry, plan, copies, layouts, memory, device, scratch = _prepare(library, operation, options, *described)

    copied: list[Any] = []
    for index, shape in copies:
        copied.append(library.copy(arrays[index], shape, None))
        pointers[index] = library.pointer(copied[-1])
    results: list[Any] = []
    for allocate, start, shape, upper in layouts:
        results.append(allocate() if start is None else library.copy(arrays[start], shape, upper))
        pointers.append(library.pointer(results[-1]))
    stream: int = library.stream(device)

    size, allocate = scratch[0]
    status: int = size or entry.run(plan, memory.pack(stream, 0, 0, *pointers))
    while status > 0:
        if status != size:
            size, allocate = scratch[0] = status, library.allocator((status,), "uint8", device)
        # The framework reuses this memory only for later work on the same stream.
        lent: Any = allocate()
        status = entry.run(plan, memory.pack(stream, library.pointer(lent), size, *pointers))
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
            (
                library.allocator(shape, dtype, devices[0]),
                operation.start(r),
                shape,
                bool(options[0]) if r.triangle else None,
            )
            for r, (shape, dtype) in zip(operation.results, checked.results, strict=True)
        ),
        struct.Struct(f"{3 + operands}Q{8 * (_plan.MOST_OPERANDS - operands)}x"),
        devices[0],
        [(0, bytes)],
    )
