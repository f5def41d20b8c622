"""Items that share their matrix become the right-hand sides of one item.

The matrix is then read where it lies, and once. Its gradient is one sum over those right-hand sides.
"""

import functools
import math
from collections.abc import Callable, Sequence
from types import ModuleType
from typing import Any, NamedTuple

from batchol._operations import Operation, Options
from batchol._signature import Shape, Signature, is_plain, signature


class _Move(NamedTuple):
    """A reshape, a move of some axes, and another reshape. None stands for a step that would change nothing."""

    split: Shape | None
    axes: tuple[Shape, Shape] | None
    merged: Shape | None

    def __call__(self, array: Any, xp: ModuleType) -> Any:
        if self.split is not None:
            array = array.reshape(self.split)
        if self.axes is not None:
            array = xp.moveaxis(array, *self.axes)
        return array if self.merged is None else array.reshape(self.merged)


def _move(given: Shape, split: Shape, sources: Shape, places: Shape, merged: Shape) -> _Move:
    """Each step costs PyTorch a node of its graph, so those that plain sizes show to be idle are left out."""
    if not is_plain((given, split, merged)):
        return _Move(split, (sources, places) if sources else None, merged)
    order: list[int] = [axis for axis in range(len(split)) if axis not in sources]
    for place, source in zip(places, sources, strict=True):
        order.insert(place, source)
    longer: list[int] = [axis for axis in order if split[axis] > 1]
    if longer == sorted(longer):
        return _Move(None, None, None if merged == given else merged)
    moved: Shape = tuple(split[axis] for axis in order)
    return _Move(None if split == given else split, (sources, places), None if merged == moved else merged)


class Folding(NamedTuple):
    operation: Operation
    inputs: tuple[_Move, ...]
    #: For each result: its move, and if it belongs to the matrix the shape that it is then broadcast to.
    results: tuple[tuple[_Move, Shape | None], ...]

    def call(
        self,
        call: Callable[[Operation, Sequence[Any], Options], Sequence[Any]],
        arrays: Sequence[Any],
        options: Options,
        xp: ModuleType,
        in_c_order: Callable[[Any], Any],
    ) -> list[Any]:
        """The results that `call` would give for the arrays as they are. Those of the matrix stay broadcast."""
        folded: list[Any] = [move(array, xp) for move, array in zip(self.inputs, arrays, strict=True)]
        return [
            in_c_order(move(array, xp)) if whole is None else xp.broadcast_to(move(array, xp), whole)
            for array, (move, whole) in zip(call(self.operation, folded, options), self.results, strict=True)
        ]


def folding(operation: Operation, arrays: Sequence[Any], differentiated: bool = False) -> Folding | None:
    """For an operation that `folds`. None if nothing is shared, or if the library shares it as well by itself."""
    shapes: tuple[Shape, ...] = tuple([tuple(array.shape) for array in arrays])
    if shapes[0][: -operation.ranks[0]] == shapes[-1][: -operation.ranks[-1]]:
        return None
    plan: Callable[..., Folding | None] = _remembered if is_plain(shapes) else _folding
    return plan(operation, shapes, tuple([array.dtype for array in arrays]), differentiated)


def padded(found: Signature, shapes: Sequence[Shape]) -> list[Shape]:
    """The inputs' shapes, with leading ones for the axes of the batch that they lack."""
    return [(*(1,) * (len(whole) - len(shape)), *shape) for shape, whole in zip(shapes, found.inputs, strict=True)]


def shared_axes(found: Signature, matrices: Sequence[Shape]) -> Shape:
    """Those of the batch along which arrays of these padded shapes are all broadcast."""
    return tuple(axis for axis, size in enumerate(found.batch) if all(own[axis] != size for own in matrices))


def _folding(
    operation: Operation, shapes: Sequence[Shape], dtypes: Sequence[object], differentiated: bool
) -> Folding | None:
    found: Signature = signature(operation, shapes, dtypes)
    rank: int = len(found.batch)
    *matrices, sides = padded(found, shapes)
    shared: Shape = shared_axes(found, matrices)
    if (
        not shared
        or 0 in found.batch
        or (operation.shares and not differentiated and math.prod(matrices[0][:rank]) == 1)
    ):
        return None

    def without_shared(shape: Shape) -> Shape:
        return tuple(size for axis, size in enumerate(shape) if axis not in shared)

    def at_k(shape: Shape, axes: str) -> tuple[Shape, Shape, Shape]:
        """The places of the shared axes just before k, the shape with them there, and that with them merged into k."""
        rest: Shape = without_shared(shape)
        k: int = rank - len(shared) + axes.index("k")
        sizes: Shape = (*(shape[axis] for axis in shared), rest[k])
        return (
            tuple(range(k, k + len(shared))),
            (*rest[:k], *sizes, *rest[k + 1 :]),
            (*rest[:k], math.prod(sizes), *rest[k + 1 :]),
        )

    def unfolded(axes: str, whole: Shape) -> tuple[_Move, Shape | None]:
        if "k" in axes:
            places, split, merged = at_k(whole, axes)
            return _move(merged, split, places, shared, whole), None
        spread: Shape = tuple(1 if axis in shared else size for axis, size in enumerate(whole))
        return _move(without_shared(whole), spread, (), (), spread), whole

    places, _, merged = at_k(sides, operation.right_hand_sides)
    kept: list[Shape] = list(map(without_shared, matrices))
    return Folding(
        operation,
        (
            *(_move(given, own, (), (), own) for given, own in zip(shapes, kept, strict=False)),
            _move(shapes[-1], sides, shared, places, merged),
        ),
        tuple(
            unfolded(result.axes, shape) for result, (shape, _) in zip(operation.results, found.results, strict=True)
        ),
    )


_remembered: Callable[..., Folding | None] = functools.lru_cache(maxsize=1024)(_folding)
