"""The derivatives of least-squares fits. The inputs are X, perhaps an array of ridges, and Y."""

import math
from typing import Any

from batchol._algebra import Algebra, Arrays, Flags, adjoint

#: A part of a tall X has this many rows for each column, and is no shorter than for 32 columns.
_PART_HEIGHT: int = 8


def _triangle(m: Algebra, x: Any, root: Any = 0) -> Any:
    """L with L L^H = X^H X + root^2 I, by QR."""
    start: Any = m.diagonal_matrices(m.xp.zeros_like(x[..., :0, :].sum(-2)) + root)
    return m.call("cholesky_update", (start, adjoint(x)), (False, False, False))[0]


def _shortened(m: Algebra, x: Any, part: int) -> Any:
    """Few rows with the same Gram matrix. An update takes its vectors in turn, but many parts at once."""
    *batch, rows, n = x.shape
    parts: int = rows // part
    if parts < 2:
        return x
    triangles: Any = _triangle(m, x[..., rows % part :, :].reshape(*batch, parts, part, n))
    stacked: Any = adjoint(triangles).reshape(*batch, parts * n, n)
    return _shortened(m, m.joined([x[..., : rows % part, :], stacked], -2), part)


def _divided_by_gram(m: Algebra, x: Any, ridges: Arrays, b: Any) -> Any:
    """(X^H X + ridge I)^-1 b, through the triangle of QR. The Gram matrix may be singular where the fit is not."""
    ridge: Any = ridges[0] if ridges else m.options[1]
    root: Any = m.xp.sqrt(ridge[..., 0]) if ridges else math.sqrt(ridge)
    rows, n = x.shape[-2:]
    if not m.has_known_shape(x) or rows < 4 * (part := _PART_HEIGHT * max(n, 32)):
        return m.call("cholesky_solve", (_triangle(m, x, root), b), (False,))[0]

    factor: Any = _triangle(m, _shortened(m, m.constant(x), part), m.constant(root) if ridges else root)
    b = m.divide(factor, b, True, False)
    if any(map(m.may_be_differentiated, (x, *ridges))):
        # A part's triangle may be singular, and then has no derivative. So the factor is a constant, and the
        # derivatives pass through L^-1 (X^H X + ridge I) L^-H, whose value is I.
        q: Any = m.divide(factor, x, False, True)
        inverse: Any = m.call("triangular_inverse", (factor,), (False, True))[0]
        whitened: Any = m.times(adjoint(q), q) + m.times(ridge * inverse, adjoint(inverse))
        b = m.call("solve", (whitened, b), (False, True))[0]
    return m.divide(factor, b, True, True)


def tangent(m: Algebra, saved: Arrays, tangents: Arrays) -> Any:
    (x, *ridges, y, w), (dx, *dridges, dy) = saved, tangents
    # Changes in the residual are fitted as Y is. The others act on the normal equations.
    in_residual: list[Any] = [] if dy is None else [dy]
    in_normal: list[Any] = [-dridge * w for dridge in dridges if dridge is not None]
    if dx is not None:
        in_residual.append(-m.times(dx, w))
        in_normal.append(m.times(adjoint(dx), y - m.times(x, w)))
    name: str = "least_squares_with_ridges" if ridges else "least_squares"
    fitted: Any = m.call(name, (x, *ridges, sum(in_residual)), m.options)[0] if in_residual else 0
    return fitted + _divided_by_gram(m, x, ridges, sum(in_normal)) if in_normal else fitted


def gradient(m: Algebra, saved: Arrays, g: Any, varying: Flags) -> Arrays:
    x, *ridges, y, w = saved
    # A rank-deficient item's triangle need not show it, but its W does.
    u: Any = m.xp.where(m.xp.isnan(w), w, _divided_by_gram(m, x, ridges, g))
    gy: Any = m.times(x, u)
    gx: Any = m.times(y - m.times(x, w), adjoint(u)) - m.times(gy, adjoint(w)) if varying[0] else None
    of_ridges: list[Any] = [-(u.conj() * w).real if wanted else None for wanted in varying[1:-1]]
    gx, *of_ridges, gy = m.zero_where_unused(g, gx, *of_ridges, gy if varying[-1] else None)
    return gx, *(None if terms is None else terms.sum((-2, -1))[..., None, None] for terms in of_ridges), gy
