"""Checks a call's arguments against its operation, and gives the shapes and dtypes of its results."""

import functools
import itertools
import math
from collections.abc import Callable, Sequence
from numbers import Integral, Real
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from batchol._errors import ArgumentTypeError, ArgumentValueError
from batchol._operations import Operation, Options

Shape: TypeAlias = tuple[int, ...]

_REAL: dict[str, str] = {"complex64": "float32", "complex128": "float64"}
_OPTION_TYPES: dict[str, type | tuple[type, ...]] = {"bool": (int, np.bool), "int": Integral, "float": Real, "str": str}

# The library checks these too, but a compiled program would report that late, and as an error of its own.
_RANGES: dict[str, tuple[Callable[[Any], bool], str]] = {
    "first_shift": (lambda x: 0 < x < math.inf, "a positive finite number"),
    "growth": (lambda x: 1 < x < math.inf, "a finite number above 1"),
    "tries": (lambda x: 0 <= x <= 64, "0 to 64"),
    "tolerance": (lambda x: x >= 0, "0 or more"),
    "max_rank": (lambda x: 0 <= x < 2**31, "0 or more, below 2**31"),
    "ridge": (lambda x: 0 <= x < math.inf, "a finite number, 0 or more"),
    "init": (lambda x: not math.isnan(x), "a number"),
}


class Signature(NamedTuple):
    dtype: str
    batch: Shape
    #: The inputs' shapes, broadcast to the batch.
    inputs: tuple[Shape, ...]
    results: tuple[tuple[Shape, str], ...]


def is_plain(shapes: Sequence[Sequence[int]]) -> bool:
    """Whether no size is symbolic. Only such shapes can be looked up."""
    return {int}.issuperset(map(type, itertools.chain(*shapes)))


def signature(operation: Operation, shapes: Sequence[Sequence[int]], dtypes: Sequence[object]) -> Signature:
    return (_remembered if is_plain(shapes) else _signature)(operation, tuple(map(tuple, shapes)), tuple(dtypes))


def _signature(operation: Operation, shapes: Sequence[Shape], dtypes: Sequence[object]) -> Signature:
    """The sizes are only compared."""
    dtype: str = _common_dtype(operation, [str(dtype).removeprefix("torch.") for dtype in dtypes])
    sizes: dict[str, int] = {"1": 1, "6": 6}
    batch: Shape = ()
    seen: dict[str, Shape] = {}
    for (name, axes), shape in zip(operation.inputs.items(), shapes, strict=True):
        if "s" in axes:
            sizes["s"] = sizes["t"] - 1
        core: Shape = shape[-len(axes) :]
        given: dict[str, int] = dict(sizes)
        if len(core) < len(axes) or any(sizes.setdefault(a, size) != size for a, size in zip(axes, core, strict=True)):
            raise ArgumentValueError(operation.function, f"{name} has shape {shape}; expected {_expected(axes, given)}")
        if (both := _broadcast(shape[: -len(axes)], batch)) is None:
            earlier: str = " and ".join(f"{other}, {own}" for other, own in seen.items())
            raise ArgumentValueError(
                operation.function,
                f"{name} has shape {shape}; expected leading axes that broadcast with those of {earlier}",
            )
        batch, seen[name] = both, shape

    def shape_of(axes: str) -> Shape:
        return (*batch, *(sizes[axis] for axis in axes))

    kinds: dict[str, str] = {"scalar": dtype, "real": _REAL.get(dtype, dtype), "int32": "int32"}
    results: tuple[tuple[Shape, str], ...] = tuple((shape_of(r.axes), kinds[r.kind]) for r in operation.results)
    return Signature(dtype, batch, tuple(map(shape_of, operation.inputs.values())), results)


_remembered: Callable[..., Signature] = functools.lru_cache(maxsize=1024)(_signature)


def check_alike(operation: Operation, what: str, values: Sequence[object], error: type[Exception]) -> None:
    """Each input has the same `what` as the first."""
    first: str = next(iter(operation.inputs))
    for name, value in zip(operation.inputs, values, strict=True):
        if value != values[0]:
            raise error(operation.function, f"{name} has {what} {value}; expected {values[0]}, as {first} has")


def check_options(operation: Operation, options: Options) -> None:
    """Each has its type, and lies in its range."""
    for declaration, value in zip(operation.all_options, options, strict=True):
        kind, name = declaration.split()
        if value is None and kind.endswith("?"):
            continue
        kind = kind.removesuffix("?")
        if not isinstance(value, _OPTION_TYPES[kind]):
            raise ArgumentTypeError(operation.function, f"{name} is {value!r}; expected the type {kind}")
        if name in _RANGES and not _RANGES[name][0](value):
            raise ArgumentValueError(operation.function, f"{name} is {value}; expected {_RANGES[name][1]}")


def check_ridge(operation: Operation, options: Options, dtype: str) -> None:
    """It is finite in the arrays' precision."""
    for declaration, value in zip(operation.all_options, options, strict=True):
        if declaration == "float ridge" and isinstance(value, Real) and value > float(np.finfo(dtype).max):
            raise ArgumentValueError(operation.function, f"ridge is {value}; expected a number that {dtype} can hold")


def _common_dtype(operation: Operation, dtypes: list[str]) -> str:
    for name, dtype in zip(operation.inputs, dtypes, strict=True):
        if dtype not in operation.dtypes:
            raise ArgumentTypeError(
                operation.function, f"{name} has dtype {dtype}; expected {', '.join(operation.dtypes)}"
            )
    real: str = _REAL.get(dtypes[0], dtypes[0])
    as_scalars: list[str] = [
        dtypes[0] if name in operation.reals and dtype == real else dtype
        for name, dtype in zip(operation.inputs, dtypes, strict=True)
    ]
    check_alike(operation, "dtype", as_scalars, ArgumentTypeError)
    return dtypes[0]


def _expected(axes: str, sizes: dict[str, int]) -> str:
    shape: str = f"(..., {', '.join(str(sizes.get(axis, axis)) for axis in axes)})"
    return f"square matrices, {shape}" if axes.endswith("nn") else shape


def _broadcast(own: Shape, others: Shape) -> Shape | None:
    rank: int = max(len(own), len(others))
    pairs: list[tuple[int, int]] = list(zip(*((1,) * (rank - len(s)) + s for s in (own, others)), strict=True))
    if any(a != 1 and b != 1 and a != b for a, b in pairs):
        return None
    return tuple(b if a == 1 else a for a, b in pairs)
