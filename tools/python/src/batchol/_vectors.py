"""A vector in place of a matrix of right-hand sides. As in NumPy 2, it is one only if it has no batch."""

from collections.abc import Callable, Sequence
from typing import Any

from batchol._errors import ArgumentValueError
from batchol._operations import Operation, Options


def call_with_vector(
    call: Callable[[Operation, Sequence[Any], Options], Sequence[Any]],
    operation: Operation,
    arrays: Sequence[Any],
    options: Options,
) -> Sequence[Any]:
    """Makes the call. A vector gets the axis k for it, and the results lose that again."""
    axes: str = operation.right_hand_sides
    if not axes or arrays[-1].ndim != len(axes) - 1:
        return call(operation, arrays, options)
    _check_length(operation, arrays)
    results: Sequence[Any] = call(operation, (*arrays[:-1], arrays[-1][_at_k(axes, None)]), options)
    return [
        array[_at_k(result.axes, 0)] if "k" in result.axes else array
        for array, result in zip(results, operation.results, strict=True)
    ]


def _at_k(axes: str, index: int | None) -> tuple[Any, ...]:
    return (..., *(index if axis == "k" else slice(None) for axis in axes))


def _check_length(operation: Operation, arrays: Sequence[Any]) -> None:
    """So that an error shows the shape that the user gave."""
    (_, first), *_, (name, axes) = operation.inputs.items()
    if arrays[0].ndim < len(first):
        return
    expected: tuple[int, ...] = tuple(arrays[0].shape[first.index(a) - len(first)] for a in axes if a != "k")
    if tuple(arrays[-1].shape) != expected:
        raise ArgumentValueError(
            operation.function,
            f"{name} has shape {tuple(arrays[-1].shape)}; expected {expected} for a vector, or matrices",
        )
