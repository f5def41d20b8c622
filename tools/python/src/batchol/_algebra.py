"""The steps that derivatives are written in, for any framework."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from types import ModuleType
from typing import Any, ClassVar

from batchol._operations import Options


def adjoint(x: Any) -> Any:
    return x.mT.conj()


def hermitian_part(x: Any) -> Any:
    return (x + adjoint(x)) / 2


def anywhere(x: Any) -> Any:
    """For each matrix, whether an element is not zero. It broadcasts against them."""
    return x.any((-2, -1))[..., None, None]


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

    def zero_where_unused(self, g: Any, *gradients: Any) -> Sequence[Any]:
        """The gradients, with zero for each item whose `g` is zero. A failed item would have 0 * NaN there."""
        used: Any = anywhere(g)

        def cleared(x: Any) -> Any:
            # The zeros of a sound item still have a derivative with respect to `g`.
            return self.xp.where(used | ~anywhere(self.xp.isnan(x)) if self.may_be_differentiated(x) else used, x, 0)

        return [None if x is None else cleared(x) for x in gradients]
