"""The derivatives of the block tridiagonal functions. D is (..., t, n, n), and E is (..., t - 1, n, n)."""

from typing import Any

from batchol._algebra import Algebra, Arrays, Flags, Part, adjoint, hermitian_part


def _solve(m: Algebra, d: Any, e: Any, b: Any) -> Any:
    return m.call("block_tridiagonal_solve", (d, e, b), (m.upper, True))[0]


def _earlier(x: Any) -> Any:
    return x[..., :-1, :, :]


def _later(x: Any) -> Any:
    return x[..., 1:, :, :]


def solve_tangent(m: Algebra, saved: Arrays, tangents: Arrays) -> Any:
    (d, e, x), (dd, de, db) = saved, tangents
    rest: Any = 0 if db is None else db
    if dd is not None:
        rest = rest - m.times(hermitian_part(dd), x)
    if de is not None:
        below: Any = adjoint(de) if m.upper else de
        end: Any = m.xp.zeros_like(x[..., :1, :, :])
        rest = rest - m.joined([end, m.times(below, _earlier(x))], -3)
        rest = rest - m.joined([m.times(adjoint(below), _later(x)), end], -3)
    return _solve(m, d, e, rest)


def solve_gradient(m: Algebra, saved: Arrays, g: Any, varying: Flags) -> Arrays:
    d, e, x = saved
    gb: Any = _solve(m, d, e, g)
    *batch, blocks, n, k = g.shape
    used: Any = m.used_columns(*(each.reshape(*batch, blocks * n, k) for each in (g, gb, x)))[..., None, :]
    gb, x = m.only_columns(gb, used), m.only_columns(x, used)
    ge: Any = None
    if varying[1]:
        left, right = m.joined([gb, x], -1), m.joined([-x, -gb], -1)
        ge = (
            m.times(_earlier(left), adjoint(_later(right)))
            if m.upper
            else m.times(_later(left), adjoint(_earlier(right)))
        )
    return m.outer(gb, x, used, Part.HERMITIAN) if varying[0] else None, ge, gb if varying[2] else None


def _inverse(m: Algebra, saved: Arrays) -> Arrays:
    return m.call("block_tridiagonal_inverse", saved, (m.upper, True))[:2]


def logdet_tangent(m: Algebra, saved: Arrays, tangents: Arrays) -> Any:
    return sum(
        count * (blocks.conj() * tangent).real.sum((-3, -2, -1))
        for count, blocks, tangent in zip((1, 2), _inverse(m, saved), tangents, strict=True)
        if tangent is not None
    )


def logdet_gradient(m: Algebra, saved: Arrays, g: Any, varying: Flags) -> Arrays:
    g = g[..., None, None, None]
    return [m.xp.where(g != 0, count * g * blocks, 0) for count, blocks in zip((1, 2), _inverse(m, saved), strict=True)]
