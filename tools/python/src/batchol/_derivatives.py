"""The derivatives of the operations, in terms of operations and of what PyTorch and JAX both can do with arrays.

So each can be differentiated again. An operation has a tangent and a gradient, or a composition that is differentiated
in its place, or no derivative. Complex gradients follow PyTorch's convention.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from types import ModuleType
from typing import Any, TypeAlias

from batchol._operations import Options


@dataclass(frozen=True)
class Algebra:
    """A framework, within one call of an operation."""

    xp: ModuleType
    call: Callable[[str, Sequence[Any], Options], Sequence[Any]]
    #: The matrix product, at full precision.
    times: Callable[[Any, Any], Any]
    options: Options

    @property
    def upper(self) -> bool:
        return bool(self.options[0])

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


def adjoint(x: Any) -> Any:
    return x.mT.conj()


def hermitian_part(x: Any) -> Any:
    return (x + adjoint(x)) / 2


def _minus(a: Any, b: Any) -> Any:
    """None stands for zero, in one of them."""
    if b is None:
        return a
    return -b if a is None else a - b


# A tangent takes the inputs, the first result, and the inputs' tangents. A gradient takes the inputs, the first result,
# its gradient, and which inputs need theirs. None stands for zero.
Tangent: TypeAlias = Callable[[Algebra, Sequence[Any], Any, Sequence[Any]], Any]
Gradient: TypeAlias = Callable[[Algebra, Sequence[Any], Any, Any, Sequence[bool]], Sequence[Any]]


def factor_tangent(m: Algebra, factor: Any, da: Any) -> Any:
    whitened: Any = m.divide(factor, m.divide(factor, hermitian_part(da), True, False), False, True)
    return m.stored(m.times(m.lower(factor), m.phi(whitened)))


def matrix_tangent(m: Algebra, factor: Any, dfactor: Any) -> Any:
    """The inverse of `factor_tangent`."""
    return 2 * hermitian_part(m.times(m.lower(dfactor), adjoint(m.lower(factor))))


def _cholesky_tangent(m: Algebra, inputs: Sequence[Any], factor: Any, tangents: Sequence[Any]) -> Any:
    return factor_tangent(m, factor, tangents[0])


def _cholesky_gradient(m: Algebra, inputs: Sequence[Any], factor: Any, g: Any, needed: Sequence[bool]) -> Sequence[Any]:
    return m.call("cholesky_backward", (factor, g), (m.upper,))


def _solve_tangent(m: Algebra, inputs: Sequence[Any], x: Any, tangents: Sequence[Any]) -> Any:
    dfactor, db = tangents
    da_x: Any = None if dfactor is None else m.times(matrix_tangent(m, inputs[0], dfactor), x)
    return m.call("cholesky_solve", (inputs[0], _minus(db, da_x)), m.options)[0]


def _solve_gradient(m: Algebra, inputs: Sequence[Any], x: Any, g: Any, needed: Sequence[bool]) -> Sequence[Any]:
    gb: Any = m.call("cholesky_solve", (inputs[0], g), m.options)[0]
    if not needed[0]:
        return None, gb
    return m.stored(m.times(-2 * hermitian_part(m.times(gb, adjoint(x))), m.lower(inputs[0]))), gb


def triangle_times(m: Algebra, t: Any, x: Any) -> Any:
    """The product that `solve_triangular` undoes, less that of a unit diagonal."""
    _, left, by_adjoint, unit = m.options
    t = m.triangle(t, strict=bool(unit))
    t = adjoint(t) if by_adjoint else t
    return m.times(t, x) if left else m.times(x, t)


def solve_triangular(m: Algebra, t: Any, b: Any, by_adjoint: bool = False) -> Any:
    """The call's own solve on other right-hand sides, or the adjoint of that."""
    upper, left, own, unit = m.options
    name: str = "solve_triangular" if left else "solve_triangular_right"
    return m.call(name, (t, b), (upper, left, own != by_adjoint, unit))[0]


def _triangular_tangent(m: Algebra, inputs: Sequence[Any], x: Any, tangents: Sequence[Any]) -> Any:
    dt, db = tangents
    return solve_triangular(m, inputs[0], _minus(db, None if dt is None else triangle_times(m, dt, x)))


def _triangular_gradient(m: Algebra, inputs: Sequence[Any], x: Any, g: Any, needed: Sequence[bool]) -> Sequence[Any]:
    _, left, by_adjoint, unit = m.options
    gb: Any = solve_triangular(m, inputs[0], g, by_adjoint=True)
    if not needed[0]:
        return None, gb
    gt: Any = m.times(gb, adjoint(x)) if left else m.times(adjoint(x), gb)
    return -m.triangle(adjoint(gt) if by_adjoint else gt, strict=bool(unit)), gb


def _inverse_tangent(m: Algebra, inputs: Sequence[Any], x: Any, tangents: Sequence[Any]) -> Any:
    return -m.times(x, m.times(matrix_tangent(m, inputs[0], tangents[0]), x))


def _inverse_gradient(m: Algebra, inputs: Sequence[Any], x: Any, g: Any, needed: Sequence[bool]) -> Sequence[Any]:
    return (m.stored(m.times(x, m.times(-2 * hermitian_part(g), m.times(x, m.lower(inputs[0]))))),)


def _triangular_inverse_tangent(m: Algebra, inputs: Sequence[Any], x: Any, tangents: Sequence[Any]) -> Any:
    return -m.times(x, m.times(m.triangle(tangents[0]), x))


def _triangular_inverse_gradient(
    m: Algebra, inputs: Sequence[Any], x: Any, g: Any, needed: Sequence[bool]
) -> Sequence[Any]:
    return (-m.triangle(m.times(adjoint(x), m.times(g, adjoint(x)))),)


def _real_diagonal(x: Any) -> Any:
    return x.diagonal(0, -2, -1).real


def _logdet_tangent(m: Algebra, inputs: Sequence[Any], value: Any, tangents: Sequence[Any]) -> Any:
    return 2 * (_real_diagonal(tangents[0]) / _real_diagonal(inputs[0])).sum(-1)


def _logdet_gradient(m: Algebra, inputs: Sequence[Any], value: Any, g: Any, needed: Sequence[bool]) -> Sequence[Any]:
    return (m.xp.diag_embed((2 * g[..., None] / _real_diagonal(inputs[0])).to(inputs[0].dtype)),)


#: JAX takes only tangents from here, and transposes them.
RULES: dict[str, tuple[Tangent, Gradient]] = {
    "cholesky": (_cholesky_tangent, _cholesky_gradient),
    # The shift counts as a constant.
    "cholesky_jitter": (_cholesky_tangent, _cholesky_gradient),
    "cholesky_solve": (_solve_tangent, _solve_gradient),
    "solve_triangular": (_triangular_tangent, _triangular_gradient),
    "solve_triangular_right": (_triangular_tangent, _triangular_gradient),
    "cholesky_inverse": (_inverse_tangent, _inverse_gradient),
    "triangular_inverse": (_triangular_inverse_tangent, _triangular_inverse_gradient),
    "logdet": (_logdet_tangent, _logdet_gradient),
}


def _solve(m: Algebra, a: Any, b: Any) -> Sequence[Any]:
    factor, info = m.call("cholesky", (a,), m.options)
    return factor, m.call("cholesky_solve", (factor, b), (m.upper,))[0], info


def _mahalanobis(m: Algebra, factor: Any, x: Any) -> Sequence[Any]:
    whitened: Any = m.divide(factor, x, True, False)
    return ((whitened.conj() * whitened).real.sum(-2),)


def _cholesky_backward(m: Algebra, factor: Any, g: Any) -> Sequence[Any]:
    inner: Any = m.phi(m.times(adjoint(m.lower(factor)), m.lower(g)))
    return (hermitian_part(m.divide(factor, m.divide(factor, inner, True, True), False, False)),)


#: Each gives all of its operation's results, though not always broadcast to the whole batch.
COMPOSITIONS: dict[str, Callable[..., Sequence[Any]]] = {
    "solve": _solve,
    "mahalanobis": _mahalanobis,
    "cholesky_backward": _cholesky_backward,
}


def no_derivative(function: str) -> NotImplementedError:
    return NotImplementedError(f"batchol.{function} has no derivative; detach its inputs, or stop their gradients")
