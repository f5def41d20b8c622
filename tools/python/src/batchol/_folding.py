"""Items that share their matrix become the right-hand sides of one item.

The matrix is then read where it lies, and once. Its gradient is one sum over those right-hand sides.
"""

import math
from collections.abc import Callable, Sequence
from types import ModuleType
from typing import Any, NamedTuple

from batchol._operations import Operation, Options, Result
from batchol._signature import Shape, signature


class Folding(NamedTuple):
    operation: Operation
    batch: Shape
    #: The axes of the batch along which the first input is shared.
    shared: tuple[int, ...]

    def call(
        self,
        call: Callable[[Operation, Sequence[Any], Options], Sequence[Any]],
        arrays: Sequence[Any],
        options: Options,
        xp: ModuleType,
        in_c_order: Callable[[Any], Any],
    ) -> list[Any]:
        """The results that `call` would give for the arrays as they are."""
        (matrices, sides), axes = arrays, self.operation.right_hand_sides
        own: Shape = self._own(matrices.shape[:-2])
        # The shared axes go just before k, and are merged with it.
        padded: Any = sides.reshape(*self._padded(sides.shape[:-2]), *sides.shape[-2:])
        core: Shape = self._at_k(axes, sides.shape[-2:], (math.prod(self._sizes) * sides.shape[axes.index("k") - 2],))
        folded: Any = xp.moveaxis(padded, self.shared, self._places(axes)).reshape(*self._own(sides.shape[:-2]), *core)
        results: Sequence[Any] = call(self.operation, (matrices.reshape(*own, *matrices.shape[-2:]), folded), options)

        def unfolded(array: Any, result: Result) -> Any:
            item: Shape = array.shape[array.ndim - len(result.axes) :]
            if "k" not in result.axes:
                spread: Shape = tuple(1 if axis in self.shared else size for axis, size in enumerate(self.batch))
                whole: Any = xp.broadcast_to(array.reshape((*spread, *item)), (*self.batch, *item))
                return whole if result.discarded else in_c_order(whole)
            split: Shape = self._at_k(result.axes, item, (*self._sizes, sides.shape[axes.index("k") - 2]))
            array = array.reshape(*self._own(self.batch), *split)
            return in_c_order(xp.moveaxis(array, self._places(result.axes), self.shared))

        return list(map(unfolded, results, self.operation.results))

    @property
    def _sizes(self) -> Shape:
        return tuple(self.batch[axis] for axis in self.shared)

    def _padded(self, batch: Sequence[int]) -> Shape:
        return (*(1,) * (len(self.batch) - len(batch)), *batch)

    def _own(self, batch: Sequence[int]) -> Shape:
        return tuple(size for axis, size in enumerate(self._padded(batch)) if axis not in self.shared)

    def _places(self, axes: str) -> tuple[int, ...]:
        first: int = len(self.batch) - len(self.shared) + axes.index("k")
        return tuple(range(first, first + len(self.shared)))

    @staticmethod
    def _at_k(axes: str, item: Sequence[int], sizes: Shape) -> Shape:
        return (*item[: axes.index("k")], *sizes, *item[axes.index("k") + 1 :])


def folding(operation: Operation, arrays: Sequence[Any], differentiated: bool = False) -> Folding | None:
    """None if nothing is shared, or if the library shares it as well by itself."""
    if not operation.folds or arrays[0].shape[:-2] == arrays[1].shape[:-2]:
        return None
    batch: Shape = signature(operation, [array.shape for array in arrays], [array.dtype for array in arrays]).batch
    own: Shape = (*(1,) * (len(batch) + 2 - arrays[0].ndim), *arrays[0].shape[:-2])
    shared: tuple[int, ...] = tuple(axis for axis, size in enumerate(own) if size != batch[axis])
    if not shared or 0 in batch or (operation.shares and not differentiated and math.prod(own) == 1):
        return None
    return Folding(operation, batch, shared)
