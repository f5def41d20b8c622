"""Describes a call to a module, as the `Plan` of native/interface.hpp."""

import itertools
import math
import operator
import struct
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from batchol._operations import Operation, Options, Result
from batchol._signature import Shape, Signature, check_options, check_ridge

_MOST_OPTIONS: int = 6
MOST_OPERANDS: int = 8
_OPERAND: struct.Struct = struct.Struct("7q")


class View(NamedTuple):
    """Evenly spaced matrices. The strides count elements."""

    count_: int
    rows: int
    cols: int
    stride: int
    row_stride: int
    col_stride: int


class Plan(NamedTuple):
    packed: bytes
    #: Whether each input must be broadcast and made contiguous first, since no view describes it.
    copied: tuple[bool, ...]


def plan(
    operation: Operation,
    signature: Signature,
    layouts: Sequence[tuple[Shape, Shape | None]],
    options: Options,
) -> Plan:
    """`layouts` has each input's shape and strides, or None for strides that are not whole elements."""
    check_options(operation, options)
    check_ridge(operation, options, signature.dtype)
    inputs: list[View | None] = [
        None
        if strides is None or operation.overwrites(name)
        else _view(axes, full, _spread(shape, strides, full), plain=len(axes) == 1 or name in operation.reals)
        for (name, axes), full, (shape, strides) in zip(
            operation.inputs.items(), signature.inputs, layouts, strict=True
        )
    ]
    copied: tuple[bool, ...] = tuple(
        view is None and not operation.overwrites(name) for name, view in zip(operation.inputs, inputs, strict=True)
    )
    if operation.shares and inputs[0] is not None and inputs[0].stride == 0:
        inputs[0] = inputs[0]._replace(count_=1)
    return Plan(_pack(operation, signature, inputs, options), copied)


def plan_for_one_item(
    operation: Operation, signature: Signature, shared: Sequence[bool], options: Options
) -> tuple[bytes, list[int]]:
    """The plan for arrays in C order with no batch, and the operands whose counts a batch multiplies.

    A `shared` input has that one item for the whole batch.
    """
    inputs: list[View | None] = [
        _packed(axes, shape)._replace(stride=0) if own else None
        for axes, shape, own in zip(operation.inputs.values(), signature.inputs, shared, strict=True)
    ]
    first: int = int(operation.shares and shared[0])
    return _pack(operation, signature, inputs, options), list(range(first, len(inputs) + len(operation.results)))


def _pack(operation: Operation, signature: Signature, inputs: Sequence[View | None], options: Options) -> bytes:
    """An input without a view is in C order."""
    operands: list[bytes] = [
        _OPERAND.pack(*(view or _packed(axes, shape)), 0)
        for view, axes, shape in zip(inputs, operation.inputs.values(), signature.inputs, strict=True)
    ]
    operands += [
        _OPERAND.pack(*_packed(result.axes, shape), _mark(operation, result, options))
        for result, (shape, _) in zip(operation.results, signature.results, strict=True)
    ]
    numbers: list[float] = [math.nan if option is None or isinstance(option, str) else option for option in options]
    head: bytes = struct.pack(f"2q{len(numbers)}d", math.prod(signature.batch), len(operands), *numbers)
    head = head.ljust(8 * (2 + _MOST_OPTIONS), b"\0")
    return head + b"".join(operands).ljust(MOST_OPERANDS * _OPERAND.size, b"\0")


def _mark(operation: Operation, result: Result, options: Options) -> int:
    none, whole, lower, upper = range(4)
    if not (operation.fails and options[-1]) or result.kind != "scalar" or result.internal:
        return none
    if not result.triangle:
        return whole
    return upper if options[0] else lower


def _spread(shape: Shape, strides: Shape, full: Shape) -> Shape:
    """The strides after broadcasting to the shape `full`."""
    kept: Shape = tuple(stride if size != 1 else 0 for size, stride in zip(shape, strides, strict=True))
    return (0,) * (len(full) - len(shape)) + kept


def _packed(axes: str, shape: Shape) -> View:
    *leading, rows, cols = (*shape, *(1,) * (2 - len(axes)))
    return View(math.prod(leading), rows, cols, rows * cols, cols, 1)


def _view(axes: str, shape: Shape, strides: Shape, plain: bool) -> View | None:
    """The items in C order, if they are evenly spaced and no element of one lies on another; or if `plain`, packed."""
    if 0 in shape:
        return _packed(axes, shape)
    if plain:
        steps: Iterator[int] = itertools.accumulate(reversed(shape), operator.mul, initial=1)
        in_order: bool = all(
            size == 1 or own == step for size, own, step in zip(shape[::-1], strides[::-1], steps, strict=False)
        )
        return _packed(axes, shape) if in_order else None
    *leading, rows, cols = zip(shape, strides, strict=True)
    leading = [(size, stride) for size, stride in leading if size > 1]
    if any(outer != size * inner for (_, outer), (size, inner) in itertools.pairwise(leading)):
        return None
    reach: int = 1
    for stride, size in sorted((stride, size) for size, stride in (rows, cols) if size > 1):
        if stride < reach:
            return None
        reach = stride * size
    step: int = leading[-1][1] if leading else reach
    return None if step < 0 else View(math.prod(shape[:-2]), rows[0], cols[0], step, rows[1], cols[1])
