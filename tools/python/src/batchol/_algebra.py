"""The steps that derivatives are written in, for any framework."""

import enum
import functools
import operator
from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from types import ModuleType
from typing import Any, ClassVar, TypeAlias

from batchol._operations import Options

Arrays: TypeAlias = Sequence[Any]
Flags: TypeAlias = Sequence[bool]


class Part(enum.IntEnum):
    """Of a sum of outer products, as `OuterPart` numbers them."""

    LOWER = 0
    STRICTLY_LOWER = 1
    HERMITIAN = 3


def adjoint(x: Any) -> Any:
    return x.mT.conj()


def hermitian_part(x: Any) -> Any:
    return (x + adjoint(x)) / 2


def anywhere(x: Any, rank: int) -> Any:
    """For each item of that many axes, whether an element is not zero. It broadcasts against them."""
    return x.any(tuple(range(-rank, 0)), keepdims=True)


@dataclass(frozen=True)
class Algebra(ABC):
    """A framework, within one call of an operation."""

    xp: ClassVar[ModuleType]
    options: Options

    @abstractmethod
    def call(self, name: str, arrays: Sequence[Any], options: Options) -> Sequence[Any]:
        """The results of an operation or a step, with their derivatives."""

    @abstractmethod
    def diagonal_matrices(self, diagonals: Any) -> Any: ...

    @abstractmethod
    def joined(self, arrays: list[Any], axis: int) -> Any: ...

    @abstractmethod
    def as_weights(self, mask: Any, like: Any) -> Any:
        """Zeros and ones of the real dtype that goes with `like`."""

    @abstractmethod
    def constant(self, x: Any) -> Any:
        """The same values, with no derivative."""

    @abstractmethod
    def has_known_shape(self, x: Any) -> bool: ...

    @abstractmethod
    def may_be_cut(self, x: Any) -> bool:
        """Whether a loop may take slices of its batch."""

    @abstractmethod
    def may_be_differentiated(self, x: Any) -> bool: ...

    @property
    def upper(self) -> bool:
        return bool(self.options[0])

    def times(self, a: Any, b: Any) -> Any:
        """The matrix product, at full precision."""
        return self.call("product", (a, b), (False,))[0]

    def triangle(self, x: Any, strict: bool = False) -> Any:
        """The part of `x` that the call reads."""
        return self.xp.triu(x, int(strict)) if self.upper else self.xp.tril(x, -int(strict))

    def lower(self, factor: Any) -> Any:
        """L, from a factor that is stored as L or as its adjoint."""
        return adjoint(self.triangle(factor)) if self.upper else self.triangle(factor)

    def stored(self, lower: Any) -> Any:
        """The inverse of `lower`."""
        return self.triangle(adjoint(lower) if self.upper else lower)

    def divide(self, factor: Any, b: Any, left: bool, by_adjoint: bool) -> Any:
        """`b` divided by L, or by its adjoint."""
        name: str = "solve_triangular" if left else "solve_triangular_right"
        return self.call(name, (factor, b), (self.upper, left, by_adjoint != self.upper, False))[0]

    def phi(self, x: Any) -> Any:
        """The lower triangle, with half of the diagonal."""
        return (self.xp.tril(x) + self.xp.tril(x, -1)) / 2

    def outer(self, u: Any, v: Any, used: Any, part: Part, scale: float = -1, v_is_triangle: bool = False) -> Any:
        """`scale` times a part of u v^H, from the columns that are `used`. A triangle is stored as a factor is."""
        options: Options = (self.upper and part != Part.HERMITIAN, scale, int(part), v_is_triangle)
        return self.call("outer_products", (u, v, self.as_weights(used, u)), options)[0]

    def minus_triangle(self, u: Any, v: Any, used: Any, strict: bool = False) -> Any:
        """`triangle` of -u v^H."""
        return self.outer(*((v, u) if self.upper else (u, v)), used, Part.STRICTLY_LOWER if strict else Part.LOWER)

    def through_factor(self, gradient: Any, factor: Any, used: Any) -> Any:
        """The gradient of a factor from that of its matrix. It is zero for an item of which no column is `used`."""
        columns: Any = used.any(-1)[..., None] | self.xp.zeros_like(gradient.diagonal(0, -2, -1), dtype=bool)
        return self.outer(gradient, factor if self.upper else adjoint(factor), columns, Part.LOWER, 2, True)

    def used_columns(self, g: Any, *operands: Any, rows: int | tuple[int, ...] = -2) -> Any:
        """Those in which `g` is not zero. The others would have 0 * NaN for a failed item, in the `operands`."""
        used: Any = g.any(rows)
        present: list[Any] = [x for x in operands if x is not None]
        if any(map(self.may_be_differentiated, present)):
            # The zeros of a sound item still have a derivative with respect to `g`.
            return used | functools.reduce(operator.and_, [self.xp.isfinite(x).all(rows) for x in present])
        return used

    def only_columns(self, x: Any, used: Any) -> Any:
        """Zero in those that are not `used`."""
        return self.xp.where(used[..., None, :], x, 0)

    def zero_where_unused(self, g: Any, *gradients: Any, rank: int = 2) -> Sequence[Any]:
        """The gradients, with zero for each item whose `g` is zero. A failed item would have 0 * NaN there."""
        used: Any = anywhere(g, rank)

        def cleared(x: Any) -> Any:
            # The zeros of a sound item still have a derivative with respect to `g`.
            kept: Any = used | ~anywhere(self.xp.isnan(x), rank) if self.may_be_differentiated(x) else used
            return self.xp.where(kept, x, 0)

        return [None if x is None else cleared(x) for x in gradients]
