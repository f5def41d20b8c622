"""The derivatives of `mahalanobis` and `gaussian_logpdf`. ops/gaussian_logpdf/problem.hpp has the formulas."""

import math
from collections.abc import Callable
from typing import Any

from batchol._algebra import Algebra, Arrays, Flags, Part, adjoint, hermitian_part

#: Elements that are too few to be worth a second call.
_FEW: int = 1 << 16


def _in_parts(m: Algebra, gradients: Callable[..., Arrays], saved: Arrays, g: Any, copies: int) -> Arrays:
    """`gradients(a, x, g)`, which holds that many copies of the points for each matrix.

    Where many matrices share the points, it takes a few at a time.
    """
    a, x = saved
    if x.shape[:-2] == g.shape[:-1] or not all(map(m.may_be_cut, (a, x, g))):
        return gradients(a, x, g)
    spread: list[int] = [axis for axis in range(-a.ndim, -2) if axis < -x.ndim or x.shape[axis] == 1]
    room: int = 4 * max(_FEW, sum(math.prod(array.shape) for array in (a, x, g)))
    calls: int = copies * math.prod(g.shape) * a.shape[-1] // room + 1
    if calls == 1 or not spread:
        return gradients(a, x, g)
    axis: int = max(spread, key=lambda each: a.shape[each])
    step: int = max(a.shape[axis] // calls, 1)
    parts: list[Any] = []
    total: Any = 0
    for first in range(0, a.shape[axis], step):
        some: tuple[Any, ...] = (..., slice(first, first + step), *(slice(None),) * (-axis - 2))
        part, share = gradients(a[*some, :], x, g[some])
        parts.append(part)
        total = total + share.sum(axis, keepdims=True)
        del share
    return None if parts[0] is None else m.joined(parts, axis), total


def _inner(x: Any, y: Any) -> Any:
    return (x.conj() * y).real.sum(-2)


def mahalanobis_tangent(m: Algebra, saved: Arrays, tangents: Arrays) -> Any:
    (factor, x), (dfactor, dx) = saved, tangents
    y: Any = m.divide(factor, x, True, False)
    if dfactor is not None:
        dx = (0 if dx is None else dx) - m.times(m.lower(dfactor), y)
    return 2 * _inner(y, m.divide(factor, dx, True, False))


def mahalanobis_gradient(m: Algebra, saved: Arrays, g: Any, varying: Flags) -> Arrays:
    def gradients(factor: Any, x: Any, g: Any) -> Arrays:
        y: Any = m.divide(factor, x, True, False)
        used: Any = m.used_columns(g[..., None, :], y)
        gx: Any = m.divide(factor, 2 * g[..., None, :] * m.only_columns(y, used), True, True)
        return m.outer(gx, y, used, Part.LOWER) if varying[0] else None, m.only_columns(gx, used)

    return _in_parts(m, gradients, saved, g, 4)


def _exponent(x: Any) -> float:
    return 1 if "complex" in str(x.dtype) else 0.5


def _factor(m: Algebra, a: Any) -> Any:
    return a if m.options[1] else m.call("cholesky", (a,), (m.upper, True))[0]


def logpdf_tangent(m: Algebra, saved: Arrays, tangents: Arrays) -> Any:
    factor, (da, dx) = _factor(m, saved[0]), tangents
    y: Any = m.divide(factor, saved[1].mT, True, False)
    moved: Any = 0 if dx is None else -2 * m.divide(factor, dx.mT, True, False)
    if da is None:
        return _exponent(y) * _inner(y, moved)
    # Only the Hermitian part of this counts.
    if m.options[1]:
        change: Any = 2 * m.divide(factor, m.lower(da), True, False)
    else:
        change = m.divide(factor, m.divide(factor, da, True, False), False, True)
    trace: Any = change.diagonal(0, -2, -1).real.sum(-1)[..., None]
    return _exponent(y) * (_inner(y, moved + m.times(change, y)) - trace)


def logpdf_gradient(m: Algebra, saved: Arrays, g: Any, varying: Flags) -> Arrays:
    return _in_parts(m, lambda *arrays: m.call("gaussian_logpdf_backward", arrays, m.options[:2]), saved, g, 3)


def composed_logpdf_gradient(m: Algebra, a: Any, x: Any, g: Any) -> Arrays:
    factor, g = _factor(m, a), g[..., None, :]
    y: Any = m.divide(factor, x.mT, True, False)
    weighted: Any = _exponent(x) * g * y
    scatter: Any = m.times(weighted, adjoint(y))
    scatter = scatter - m.diagonal_matrices(_exponent(x) * g.sum(-1) + m.xp.zeros_like(scatter.diagonal(0, -2, -1)))
    half: Any = m.divide(factor, scatter, True, True)
    ga: Any = m.stored(2 * half) if m.options[1] else hermitian_part(m.divide(factor, half, False, False))
    return m.zero_where_unused(g, ga, -2 * m.divide(factor, weighted, True, True).mT)
