"""What `vmap` does to a call, in any framework: the mapped axis becomes the first of the batch."""

from collections.abc import Sequence
from typing import Any

from batchol._operations import Operation
from batchol._signature import signature


def aligned(operation: Operation, arrays: Sequence[Any], mapped: Sequence[bool]) -> list[Any]:
    """The mapped arrays have that axis first. They get axes of size 1 after it, up to the rank of the whole batch."""
    shapes: list[Sequence[int]] = [array.shape[int(own) :] for array, own in zip(arrays, mapped, strict=True)]
    wholes: Sequence[Sequence[int]] = signature(operation, shapes, [array.dtype for array in arrays]).inputs
    return [
        array[:, *(None,) * (len(whole) - len(shape))] if own and len(whole) > len(shape) else array
        for array, own, shape, whole in zip(arrays, mapped, shapes, wholes, strict=True)
    ]
