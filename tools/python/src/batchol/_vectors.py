"""A vector in place of a matrix of right-hand sides. As in NumPy 2, it is one only if it has no batch."""

from collections.abc import Callable, Sequence
from typing import Any

from batchol._errors import ArgumentValueError
from batchol._operations import Operation, Options
from batchol._signature import signature


def call_with_vector(
    call: Callable[[Operation, Sequence[Any], Options], Sequence[Any]],
    operation: Operation,
    arrays: Sequence[Any],
    options: Options,
) -> Sequence[Any]:
    """Makes the call. A vector gets the axis k for it, and the results lose that again."""
    axes: str = operation.right_hand_sides
    if not operation.takes_points:
        if not axes or arrays[-1].ndim != len(axes) - 1:
            return call(operation, arrays, options)
        _check_length(operation, arrays)
    try:
        sides: Any = arrays[-1][operation.adding_k]
        results: Sequence[Any] = call(operation, (*arrays[:-1], sides), options)
    except (ArgumentValueError, IndexError):
        _check_as_given(operation, arrays)
        raise
    return [
        array if axis is None else array.squeeze(axis) for array, axis in zip(results, operation.k_axes, strict=True)
    ]


def _check_as_given(operation: Operation, arrays: Sequence[Any]) -> None:
    """So that an error shows the shapes that the user gave."""
    inputs: dict[str, str] = {name: axes.replace("k", "") for name, axes in operation.inputs.items()}
    try:
        signature(
            Operation(inputs, (), None, function=operation.function),
            [x.shape for x in arrays],
            [x.dtype for x in arrays],
        )
    except ArgumentValueError as error:
        raise error from None


def _check_length(operation: Operation, arrays: Sequence[Any]) -> None:
    (_, first), *_, (name, axes) = operation.inputs.items()
    if arrays[0].ndim < len(first):
        return
    expected: tuple[int, ...] = tuple(arrays[0].shape[first.index(a) - len(first)] for a in axes if a != "k")
    if tuple(arrays[-1].shape) != expected:
        raise ArgumentValueError(
            operation.function,
            f"{name} has shape {tuple(arrays[-1].shape)}; expected {expected} for a vector, or matrices",
        )
