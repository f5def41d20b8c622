"""Checks a call's arguments against its operation, and gives the shapes and dtypes of its results."""

import math
from collections.abc import Sequence
from numbers import Integral, Real
from typing import NamedTuple, TypeAlias

import numpy as np

from batchol._errors import ArgumentTypeError, ArgumentValueError
from batchol._operations import Operation, Options

Shape: TypeAlias = tuple[int, ...]

_REAL: dict[str, str] = {"complex64": "float32", "complex128": "float64"}
_OPTION_TYPES: dict[str, type | tuple[type, ...]] = {"bool": (int, np.bool), "int": Integral, "float": Real, "str": str}


class Signature(NamedTuple):
    dtype: str
    batch: Shape
    #: The inputs' shapes, broadcast to the batch.
    inputs: tuple[Shape, ...]
    results: tuple[tuple[Shape, str], ...]


def signature(operation: Operation, shapes: Sequence[Sequence[int]], dtypes: Sequence[object]) -> Signature:
    """The sizes may be symbolic, so they are only compared."""
    dtype: str = _common_dtype(operation, [str(dtype).removeprefix("torch.") for dtype in dtypes])
    sizes: dict[str, int] = {"6": 6}
    batch: Shape = ()
    for (name, axes), shape in zip(operation.inputs.items(), map(tuple, shapes), strict=True):
        if "s" in axes:
            sizes["s"] = sizes["t"] - 1
        core: Shape = shape[-len(axes) :]
        given: dict[str, int] = dict(sizes)
        if len(core) < len(axes) or any(sizes.setdefault(a, size) != size for a, size in zip(axes, core, strict=True)):
            raise ArgumentValueError(operation.function, f"{name} has shape {shape}; expected {_expected(axes, given)}")
        batch = _broadcast(operation, name, shape[: -len(axes)], batch)

    def shape_of(axes: str) -> Shape:
        return (*batch, *(sizes[axis] for axis in axes))

    kinds: dict[str, str] = {"scalar": dtype, "real": _REAL.get(dtype, dtype), "int32": "int32"}
    results: tuple[tuple[Shape, str], ...] = tuple((shape_of(r.axes), kinds[r.kind]) for r in operation.results)
    return Signature(dtype, batch, tuple(map(shape_of, operation.inputs.values())), results)


def check_alike(operation: Operation, what: str, values: Sequence[object], error: type[Exception]) -> None:
    """Each input has the same `what` as the first."""
    first: str = next(iter(operation.inputs))
    for name, value in zip(operation.inputs, values, strict=True):
        if value != values[0]:
            raise error(operation.function, f"{name} has {what} {value}; expected {values[0]}, as {first} has")


def check_options(operation: Operation, options: Options) -> None:
    """Each has its type, and fits it. The library checks their ranges."""
    for declaration, value in zip(operation.all_options, options, strict=True):
        kind, name = declaration.split()
        if value is None and kind.endswith("?"):
            continue
        kind = kind.removesuffix("?")
        if not isinstance(value, _OPTION_TYPES[kind]):
            raise ArgumentTypeError(operation.function, f"{name} is {value!r}; expected the type {kind}")
        if isinstance(value, Real) and (math.isnan(value) or (kind == "int" and abs(value) >= 2**31)):
            raise ArgumentValueError(operation.function, f"{name} is {value}; expected a number within its range")


def _common_dtype(operation: Operation, dtypes: list[str]) -> str:
    for name, dtype in zip(operation.inputs, dtypes, strict=True):
        if dtype not in operation.dtypes:
            raise ArgumentTypeError(
                operation.function, f"{name} has dtype {dtype}; expected {', '.join(operation.dtypes)}"
            )
    check_alike(operation, "dtype", dtypes, ArgumentTypeError)
    return dtypes[0]


def _expected(axes: str, sizes: dict[str, int]) -> str:
    shape: str = f"(..., {', '.join(str(sizes.get(axis, axis)) for axis in axes)})"
    return f"square matrices, {shape}" if axes.endswith("nn") else shape


def _broadcast(operation: Operation, name: str, own: Shape, others: Shape) -> Shape:
    rank: int = max(len(own), len(others))
    pairs: list[tuple[int, int]] = list(zip(*((1,) * (rank - len(s)) + s for s in (own, others)), strict=True))
    if any(a != 1 and b != 1 and a != b for a, b in pairs):
        raise ArgumentValueError(
            operation.function, f"{name} has the batch {own}; expected one that broadcasts with {others}"
        )
    return tuple(b if a == 1 else a for a, b in pairs)
