"""The derivatives of least-squares fits. The inputs are X, perhaps an array of ridges, and Y."""

import math
from typing import Any, cast

from batchol._algebra import Algebra, Arrays, Flags, adjoint


def _divided_by_gram(m: Algebra, x: Any, ridges: Arrays, b: Any) -> Any:
    """(X^H X + ridge I)^-1 b, through the triangle of QR. The Gram matrix may be singular where the fit is not."""
    root: Any = m.xp.sqrt(ridges[0][..., 0]) if ridges else math.sqrt(cast(float, m.options[1]))
    start: Any = m.diagonal_matrices(m.xp.zeros_like(x.sum(-2)) + root)
    factor: Any = m.call("cholesky_update", (start, adjoint(x)), (False, False, False))[0]
    return m.call("cholesky_solve", (factor, b), (False,))[0]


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
