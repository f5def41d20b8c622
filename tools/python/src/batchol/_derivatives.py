"""The derivatives of the operations, in terms of operations and of what PyTorch and JAX both can do with arrays.

So each can be differentiated again. An operation has a rule, or a composition that is differentiated in its place, or
no derivative. Complex gradients follow PyTorch's convention.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from batchol import _distances, _fits, _series
from batchol._algebra import Algebra, Arrays, Flags, Part, adjoint, hermitian_part


@dataclass(frozen=True)
class Rule:
    """The derivatives of an operation's result. None stands for zero, or for an array that is not needed."""

    #: From the inputs, the result, and which inputs vary: the arrays that the derivatives use.
    saved: Callable[[Arrays, Any, Flags], Arrays]
    #: From those arrays and the inputs' tangents.
    tangent: Callable[[Algebra, Arrays, Arrays], Any]
    #: From those arrays, the result's gradient, and which inputs vary. Each has the whole batch.
    gradient: Callable[[Algebra, Arrays, Any, Flags], Arrays]
    #: An input that is saved as a copy, since callers may change it after the call.
    copies: int | None = None
    #: How many of the first results have derivatives. If several do, they and their derivatives come as tuples.
    results: int = 1

    def result_in(self, arrays: Arrays) -> Any:
        return arrays[0] if self.results == 1 else tuple(arrays[: self.results])

    def tangents(self, m: Algebra, saved: Arrays, tangents: Arrays) -> Arrays:
        found: Any = self.tangent(m, saved, tangents)
        return (found,) if self.results == 1 else tuple(found)


def _inputs(inputs: Arrays, result: Any, varying: Flags) -> Arrays:
    return inputs


def _result(inputs: Arrays, result: Any, varying: Flags) -> Arrays:
    return (result,)


def _results(inputs: Arrays, results: Arrays, varying: Flags) -> Arrays:
    return results


def _factor_and_result(inputs: Arrays, result: Any, varying: Flags) -> Arrays:
    return inputs[0], result if varying[0] else None


def _inputs_and_result(inputs: Arrays, result: Any, varying: Flags) -> Arrays:
    return *inputs, result


def _matrix_and_result(inputs: Arrays, result: Any, varying: Flags) -> Arrays:
    return *inputs[:-1], result


def _minus(a: Any, b: Any) -> Any:
    if b is None:
        return a
    return -b if a is None else a - b


def _matrix_tangent(m: Algebra, factor: Any, dfactor: Any) -> Any:
    """That of L L^H."""
    return 2 * hermitian_part(m.times(m.lower(dfactor), adjoint(m.lower(factor))))


def _cholesky_tangent(m: Algebra, saved: Arrays, tangents: Arrays) -> Any:
    (factor,), (da,) = saved, tangents
    whitened: Any = m.divide(factor, m.divide(factor, hermitian_part(da), True, False), False, True)
    return m.stored(m.times(m.lower(factor), m.phi(whitened)))


def _cholesky_gradient(m: Algebra, saved: Arrays, g: Any, varying: Flags) -> Arrays:
    return m.call("cholesky_backward", (saved[0], g), (m.upper,))


def _solution_tangent(m: Algebra, saved: Arrays, da: Any, db: Any) -> Any:
    factor, x = saved
    da_x: Any = None if da is None else m.times(hermitian_part(da), x)
    return m.call("cholesky_solve", (factor, _minus(db, da_x)), (m.upper,))[0]


def _solution_gradient(m: Algebra, saved: Arrays, g: Any, wants_b: bool) -> tuple[Any, Any, Any]:
    """The gradients of A, if the solution was saved, and of B; and the columns that are used."""
    factor, x = saved
    gb: Any = m.call("cholesky_solve", (factor, g), (m.upper,))[0]
    used: Any = m.used_columns(g, gb, x)
    ga: Any = None if x is None else m.outer(gb, x, used, Part.HERMITIAN)
    return ga, m.only_columns(gb, used) if wants_b else None, used


def _cholesky_solve_tangent(m: Algebra, saved: Arrays, tangents: Arrays) -> Any:
    dfactor, db = tangents
    return _solution_tangent(m, saved, None if dfactor is None else _matrix_tangent(m, saved[0], dfactor), db)


def _cholesky_solve_gradient(m: Algebra, saved: Arrays, g: Any, varying: Flags) -> Arrays:
    ga, gb, used = _solution_gradient(m, saved, g, varying[1])
    return m.through_factor(ga, saved[0], used) if varying[0] else None, gb


def _factor_and_solution(inputs: Arrays, results: Arrays, varying: Flags) -> Arrays:
    return results[1], results[0] if varying[0] else None


def _solve_tangent(m: Algebra, saved: Arrays, tangents: Arrays) -> Arrays:
    factor, (da, db) = saved[0], tangents
    dfactor: Any = m.xp.zeros_like(factor) if da is None else _cholesky_tangent(m, (factor,), (da,))
    return _solution_tangent(m, saved, da, db), dfactor


def _solve_gradient(m: Algebra, saved: Arrays, g: Arrays, varying: Flags) -> Arrays:
    """Only a higher derivative gives the factor a gradient."""
    (factor, x), (gx, gfactor) = saved, g
    if x is None:
        return None, None if gx is None else _solution_gradient(m, saved, gx, True)[1]
    ga, gb = (None, None) if gx is None else m.call("cholesky_solve_backward", (factor, x, gx), (m.upper,))
    if gfactor is None:
        return ga, gb
    (through_factor,) = _cholesky_gradient(m, (factor,), gfactor, varying)
    return through_factor if ga is None else ga + through_factor, gb


def _solve_triangular(m: Algebra, t: Any, b: Any, by_adjoint: bool = False) -> Any:
    """The call's own solve on other right-hand sides, or the adjoint of that."""
    upper, left, own, unit = m.options
    name: str = "solve_triangular" if left else "solve_triangular_right"
    return m.call(name, (t, b), (upper, left, own != by_adjoint, unit))[0]


def _triangular_tangent(m: Algebra, saved: Arrays, tangents: Arrays) -> Any:
    (t, x), (dt, db) = saved, tangents
    _, left, by_adjoint, unit = m.options
    if dt is not None:
        dt = m.triangle(dt, strict=bool(unit))
        dt = adjoint(dt) if by_adjoint else dt
        db = _minus(db, m.times(dt, x) if left else m.times(x, dt))
    return _solve_triangular(m, t, db)


def _triangular_gradient(m: Algebra, saved: Arrays, g: Any, varying: Flags) -> Arrays:
    t, x = saved
    _, left, by_adjoint, unit = m.options
    gb: Any = _solve_triangular(m, t, g, by_adjoint=True)
    used: Any = m.used_columns(*(each if left or each is None else each.mT for each in (g, gb, x)))
    gt: Any = None
    if varying[0]:
        u, v = (gb, x) if left else (adjoint(x), adjoint(gb))
        gt = m.minus_triangle(*((v, u) if by_adjoint else (u, v)), used, strict=bool(unit))
    return gt, m.xp.where(used[..., None, :] if left else used[..., None], gb, 0) if varying[1] else None


def _inverse_tangent(m: Algebra, saved: Arrays, tangents: Arrays) -> Any:
    factor, x = saved
    return -m.times(x, m.times(_matrix_tangent(m, factor, tangents[0]), x))


def _inverse_gradient(m: Algebra, saved: Arrays, g: Any, varying: Flags) -> Arrays:
    factor, x = saved
    used: Any = m.used_columns(g, x)
    return (m.through_factor(m.outer(m.times(x, g), x, used, Part.HERMITIAN), factor, used),)


def _inv_tangent(m: Algebra, saved: Arrays, tangents: Arrays) -> Any:
    (x,) = saved
    return -m.times(x, m.times(hermitian_part(tangents[0]), x))


def _inv_gradient(m: Algebra, saved: Arrays, g: Any, varying: Flags) -> Arrays:
    (x,) = saved
    return (m.outer(m.times(x, g), x, m.used_columns(g, x), Part.HERMITIAN),)


def _triangular_inverse_tangent(m: Algebra, saved: Arrays, tangents: Arrays) -> Any:
    (x,) = saved
    return -m.times(x, m.times(m.triangle(tangents[0]), x))


def _triangular_inverse_gradient(m: Algebra, saved: Arrays, g: Any, varying: Flags) -> Arrays:
    (x,) = saved
    u: Any = m.times(adjoint(x), g)
    return (m.minus_triangle(u, x, m.used_columns(g, u)),)


def _logdet_tangent(m: Algebra, saved: Arrays, tangents: Arrays) -> Any:
    return 2 * (tangents[0].diagonal(0, -2, -1) / saved[0].diagonal(0, -2, -1)).real.sum(-1)


def _logdet_gradient(m: Algebra, saved: Arrays, g: Any, varying: Flags) -> Arrays:
    diagonal, g = saved[0].diagonal(0, -2, -1), g[..., None]
    # `zero_where_unused` would take passes over the matrices, and leave NaN in the division's own derivative.
    sound: Any = (m.xp.isfinite(diagonal) & (diagonal != 0)).all(-1)[..., None]
    return (m.diagonal_matrices(2 * g / m.xp.where(sound | (g != 0), diagonal.conj(), 1)),)


def _update_tangent(m: Algebra, saved: Arrays, tangents: Arrays) -> Any:
    (factor, x, updated), (dfactor, dx) = saved, tangents
    da: Any = 0 if dfactor is None else _matrix_tangent(m, factor, dfactor)
    if dx is not None:
        da = da + (-2 if m.options[1] else 2) * m.times(dx, adjoint(x))
    return _cholesky_tangent(m, (updated,), (da,))


def _update_gradient(m: Algebra, saved: Arrays, g: Any, varying: Flags) -> Arrays:
    factor, x, updated = saved
    (ga,) = _cholesky_gradient(m, (updated,), g, varying)
    gl: Any = (
        m.through_factor(ga, factor, m.used_columns(g, updated.diagonal(0, -2, -1)[..., None])) if varying[0] else None
    )
    return gl, *m.zero_where_unused(g, (-2 if m.options[1] else 2) * m.times(ga, x) if varying[1] else None)


def _other_operands(inputs: Arrays, result: Any, varying: Flags) -> Arrays:
    return inputs[0] if varying[1] else None, inputs[1] if varying[0] else None


def _product_tangent(m: Algebra, saved: Arrays, tangents: Arrays) -> Any:
    (a, b), (da, db) = saved, tangents
    if db is None:
        return m.times(da, b)
    return m.times(a, db) if da is None else m.times(a, db) + m.times(da, b)


def _product_gradient(m: Algebra, saved: Arrays, g: Any, varying: Flags) -> Arrays:
    a, b = saved
    return m.zero_where_unused(
        g, m.times(g, adjoint(b)) if varying[0] else None, m.times(adjoint(a), g) if varying[1] else None
    )


_CHOLESKY: Rule = Rule(_result, _cholesky_tangent, _cholesky_gradient)
_TRIANGULAR: Rule = Rule(_factor_and_result, _triangular_tangent, _triangular_gradient)
_FIT: Rule = Rule(_inputs_and_result, _fits.tangent, _fits.gradient)

RULES: dict[str, Rule] = {
    "cholesky": _CHOLESKY,
    # The shift counts as a constant.
    "cholesky_jitter": _CHOLESKY,
    "cholesky_solve": Rule(_factor_and_result, _cholesky_solve_tangent, _cholesky_solve_gradient),
    "solve": Rule(_factor_and_solution, _solve_tangent, _solve_gradient, results=2),
    "solve_triangular": _TRIANGULAR,
    "solve_triangular_right": _TRIANGULAR,
    "cholesky_inverse": Rule(_factor_and_result, _inverse_tangent, _inverse_gradient),
    "inv": Rule(_result, _inv_tangent, _inv_gradient),
    "triangular_inverse": Rule(_result, _triangular_inverse_tangent, _triangular_inverse_gradient),
    "logdet": Rule(_inputs, _logdet_tangent, _logdet_gradient),
    "gaussian_logpdf": Rule(_inputs, _distances.logpdf_tangent, _distances.logpdf_gradient),
    "mahalanobis": Rule(_inputs, _distances.mahalanobis_tangent, _distances.mahalanobis_gradient, copies=1),
    "cholesky_update": Rule(_inputs_and_result, _update_tangent, _update_gradient),
    "least_squares": _FIT,
    "least_squares_with_ridges": _FIT,
    "block_tridiagonal_solve": Rule(_matrix_and_result, _series.solve_tangent, _series.solve_gradient),
    "block_tridiagonal_logdet": Rule(_inputs, _series.logdet_tangent, _series.logdet_gradient),
    "block_tridiagonal_inverse": Rule(_results, _series.inverse_tangent, _series.inverse_gradient, results=2),
    "product": Rule(_other_operands, _product_tangent, _product_gradient),
}


def _cholesky_solve_backward(m: Algebra, factor: Any, x: Any, g: Any) -> Arrays:
    return _solution_gradient(m, (factor, x), g, True)[:2]


def _outer_products(m: Algebra, u: Any, v: Any, weights: Any) -> Arrays:
    _, scale, part, v_is_triangle = m.options
    weights = weights[..., None, :]
    v = m.xp.where(weights != 0, m.xp.triu(v) if v_is_triangle else v, 0)
    whole: Any = m.times(scale * weights * m.xp.where(weights != 0, u, 0), adjoint(v))
    if part == Part.HERMITIAN:
        return (hermitian_part(whole),)
    return (m.stored(m.xp.tril(whole, -int(part == Part.STRICTLY_LOWER))),)


def _cholesky_backward(m: Algebra, factor: Any, g: Any) -> Arrays:
    g = m.lower(g)
    inner: Any = m.phi(m.times(adjoint(m.lower(factor)), g))
    return m.zero_where_unused(g, hermitian_part(m.divide(factor, m.divide(factor, inner, True, True), False, False)))


#: Each gives all of its operation's results, though not always broadcast to the whole batch.
COMPOSITIONS: dict[str, Callable[..., Arrays]] = {
    "cholesky_backward": _cholesky_backward,
    "cholesky_solve_backward": _cholesky_solve_backward,
    "gaussian_logpdf_backward": _distances.composed_logpdf_gradient,
    "outer_products": _outer_products,
}
