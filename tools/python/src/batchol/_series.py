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
    used: Any = m.used_columns(g, gb, x, rows=(-3, -2))[..., None, :]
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


def _first(x: Any, count: int) -> Any:
    """The batched gradients of `torch.autograd` have no rule for a slice that takes everything."""
    return x if x.shape[-3] == count else x[..., :count, :, :]


def _congruent(m: Algebra, f: Any, x: Any) -> Any:
    return m.times(m.times(f, x), adjoint(f))


def _propagated(m: Algebra, f: Any, c: Any) -> Any:
    """The series p[0] = c[0], p[t + 1] = f[t] p[t] f[t]^H + c[t + 1]. Each level of the recursion halves its length."""
    *batch, length, n, _ = c.shape
    if length == 1:
        return c
    pairs: int = length // 2
    within, between = f[..., 0::2, :, :], f[..., 1::2, :, :]
    odd: Any = _propagated(
        m,
        m.times(_later(within), _first(between, pairs - 1)),
        _congruent(m, within, c[..., : 2 * pairs : 2, :, :]) + c[..., 1::2, :, :],
    )
    later: Any = _congruent(m, between, _first(odd, (length - 1) // 2)) + c[..., 2::2, :, :]
    even: Any = m.joined([_first(c, 1), later], -3)
    paired: Any = m.joined([_first(even, pairs)[..., None, :, :], odd[..., None, :, :]], -3)
    alternating: Any = paired.reshape(*batch, 2 * pairs, n, n)
    return m.joined([alternating, even[..., pairs:, :, :]], -3)


def _sandwich(m: Algebra, inverse: Arrays, middle: Arrays) -> tuple[Any, Any]:
    """The blocks of A^-1 H A^-1, from those of A^-1 and of a Hermitian, block tridiagonal H, whose blocks may be None.

    A^-1 is the covariance of a Markov chain. So what the blocks of H up to t add at t + 1 follows from what they add
    at t, through the regression of a state on the one before it. The same holds backwards.
    """
    s, c = inverse
    h, k = (m.xp.zeros_like(like) if x is None else x for x, like in zip(middle, inverse, strict=True))
    c, k = (adjoint(c), adjoint(k)) if m.upper else (c, k)
    factor: Any = m.call("cholesky", (s,), (False, True))[0]
    forward: Any = adjoint(m.call("cholesky_solve", (_earlier(factor), adjoint(c)), (False,))[0])
    backward: Any = adjoint(m.call("cholesky_solve", (_later(factor), c), (False,))[0])
    own: Any = _congruent(m, s, hermitian_part(h))
    sk: Any = m.times(_later(s), k)
    ck: Any = m.times(adjoint(c), k)
    from_earlier: Any = 2 * hermitian_part(m.times(sk, adjoint(c)))
    from_later: Any = 2 * hermitian_part(m.times(ck, _earlier(s)))
    end: Any = m.xp.zeros_like(_first(ck, 0).sum(-3, keepdims=True))
    up_to: Any = _propagated(m, forward, own + m.joined([end, from_earlier], -3))
    reversed_terms: Any = m.xp.flip(own + m.joined([from_later, end], -3), (-3,))
    onwards: Any = m.xp.flip(_propagated(m, m.xp.flip(backward, (-3,)), reversed_terms), (-3,))
    below: Any = (
        m.times(forward, _earlier(up_to))
        + m.times(_later(onwards), adjoint(backward))
        + m.times(sk, _earlier(s))
        + m.times(c, adjoint(ck))
    )
    return up_to + onwards - own, adjoint(below) if m.upper else below


def inverse_tangent(m: Algebra, saved: Arrays, tangents: Arrays) -> Arrays:
    return [-blocks for blocks in _sandwich(m, saved, tangents)]


def inverse_gradient(m: Algebra, saved: Arrays, g: Arrays, varying: Flags) -> Arrays:
    diagonal, beside = _sandwich(m, saved, (g[0], None if g[1] is None else g[1] / 2))
    return m.zero_where_unused(m.joined([each for each in g if each is not None], -3), -diagonal, -2 * beside, rank=3)
