"""What errors say. PyTorch raises RuntimeError for a wrong argument, so those errors are that too."""

from collections.abc import Callable
from typing import Any, TypeAlias

import numpy as np

from batchol._operations import Operation

#: Takes an operation and its last result, and raises the framework's LinAlgError if an item has failed.
FailureCheck: TypeAlias = Callable[[Operation, Any], None]


class _ArgumentError(RuntimeError):
    """Its arguments are the function and the cause."""

    def __str__(self) -> str:
        return "batchol." + ": ".join(self.args)


class ArgumentTypeError(_ArgumentError, TypeError):
    """A wrong dtype, or a wrong kind of array."""


class ArgumentValueError(_ArgumentError, ValueError):
    """A wrong shape, device or option."""


def first_failure(operation: Operation, info: Any) -> str:
    """The message for an `info`, of NumPy or CuPy, that is not all 0."""
    first: int = int((info != 0).argmax())
    item: str = f" of item {tuple(map(int, np.unravel_index(first, info.shape)))}" if info.ndim else ""
    return f"batchol.{operation.function}: " + operation.failure.format(code=int(info.reshape(-1)[first]), item=item)


def no_derivative(function: str) -> NotImplementedError:
    return NotImplementedError(f"batchol.{function} has no derivative; detach its inputs, or stop their gradients")
