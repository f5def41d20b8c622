"""Inputs for every function, and its results as NumPy works them out."""

from collections.abc import Callable
from dataclasses import dataclass, field

import numpy as np
import pytest

DTYPES = ["float32", "float64", "complex64", "complex128"]
FRAMEWORKS = [
    *(pytest.param((name, "cpu"), id=name) for name in ("numpy", "torch", "jax")),
    *(pytest.param((name, "cuda"), id=f"{name}-cuda", marks=pytest.mark.gpu) for name in ("cupy", "torch", "jax")),
]


def on_frameworks(*names):
    """Narrows the fixture `framework`."""
    return pytest.mark.parametrize("framework", [f for f in FRAMEWORKS if f.values[0][0] in names], indirect=True)


def jax_device(platform):
    try:
        return pytest.importorskip("jax").devices(platform)[0]
    except RuntimeError as error:
        pytest.skip(str(error))


def adjoint(x):
    return x.conj().mT


class Draw:
    """Seeded arrays of one dtype."""

    def __init__(self, dtype, seed=0):
        self.dtype = np.dtype(dtype)
        self.random = np.random.default_rng(seed)

    def any(self, *shape):
        x = self.random.standard_normal(shape)
        return (x + 1j * self.random.standard_normal(shape) if self.dtype.kind == "c" else x).astype(self.dtype)

    def definite(self, *shape):
        x = self.any(*shape, shape[-1])
        return x @ adjoint(x) / max(shape[-1], 1) + np.eye(shape[-1], dtype=self.dtype)

    def phases(self, *shape):
        """Of modulus 1. The first is not positive."""
        x = self.any(*shape)
        x[..., :1] -= 2 * abs(x[..., :1])
        return x / abs(x)

    def factor(self, *shape, upper=False):
        """The other triangle is noise."""
        factor = np.linalg.cholesky(self.definite(*shape), upper=upper)
        noise = self.any(*factor.shape)
        return factor + (np.tril(noise, -1) if upper else np.triu(noise, 1))


def triangle(x, upper):
    return np.triu(x) if upper else np.tril(x)


def matrix_of(factor, upper):
    t = triangle(factor, upper)
    return adjoint(t) @ t if upper else t @ adjoint(t)


def dense(d, e, upper):
    """One triangle of a block tridiagonal matrix."""
    *batch, t, n, _ = d.shape
    whole = np.zeros((*batch, t, n, t, n), d.dtype)
    for i in range(t):
        whole[..., i, :, i, :] = triangle(d[..., i, :, :], upper)
    for i in range(t - 1):
        whole[..., i + (not upper), :, i + upper, :] = e[..., i, :, :]
    return whole.reshape(*batch, t * n, t * n)


def assert_close(found, wanted):
    found = np.asarray(found)
    assert found.shape == wanted.shape
    assert found.dtype == wanted.dtype
    np.testing.assert_allclose(
        found, wanted, rtol=0, atol=200 * np.finfo(wanted.dtype).eps * abs(wanted).max(initial=1)
    )


def on_host(array):
    if hasattr(array, "resolve_conj"):
        return array.detach().resolve_conj().cpu().numpy()
    return array.get() if hasattr(array, "get") else np.asarray(array)


@dataclass
class Case:
    name: str
    inputs: tuple
    wanted: np.ndarray
    options: dict = field(default_factory=dict)
    pick: Callable = lambda result: result
    differentiable: bool = True

    def run(self, module, *inputs):
        return self.pick(getattr(module, self.name)(*inputs, **self.options))

    def smooth(self, module):
        """The call, as a function that any small change of its inputs leaves within its domain."""
        hermitian = {
            "gaussian_logpdf": 1,
            **dict.fromkeys(["cholesky", "cholesky_ex", "cholesky_jitter", "solve", "inv"], 0),
            **dict.fromkeys(["block_tridiagonal_solve", "block_tridiagonal_logdet", "block_tridiagonal_inverse"], 0),
        }
        index = None if "factored" in self.options else hermitian.get(self.name)
        return lambda *inputs: self.run(
            module, *((x + adjoint(x)) / 2 if i == index else x for i, x in enumerate(inputs))
        )


def cases(dtype, upper, batch=(2,), n=4, k=3, first_batch=None, any_diagonal=False):
    """A call of each function. Where there are two arrays, the first may have another batch.

    With `any_diagonal`, the factors that are given have negative or complex diagonals, as those of QR have.
    """
    draw = Draw(dtype)
    own = batch if first_batch is None else first_batch
    a, b, g = draw.definite(*own, n), draw.any(*batch, n, k), draw.any(*batch, n, n)

    def turned(factor):
        """Another factor of the same matrix."""
        return factor * np.expand_dims(draw.phases(*factor.shape[:-1]), -1 if upper else -2) if any_diagonal else factor

    factor = turned(draw.factor(*own, n, upper=upper))
    whole, t = matrix_of(factor, upper), triangle(factor, upper)
    # Its diagonal is complex.
    general = factor + 0.2 * draw.any(*own, n, n)
    unit = triangle(general, upper) * (1 - np.eye(n, dtype=dtype)) + np.eye(n, dtype=dtype)
    side = {"upper": upper}

    def cholesky(x):
        return np.linalg.cholesky(x, upper=upper)

    def first(result):
        return result[0]

    yield Case("cholesky", (a,), cholesky(a), side)
    yield Case("cholesky_ex", (a,), cholesky(a), side, first)
    yield Case("cholesky_jitter", (a,), cholesky(a), side, first)
    yield Case("cholesky_solve", (b, factor), np.linalg.solve(whole, b), side)
    yield Case("cholesky_inverse", (factor,), np.linalg.inv(whole), side)
    yield Case("inv", (a,), np.linalg.inv(a), side)
    yield Case("solve", (a, b), np.linalg.solve(a, b), side)
    yield Case("solve_triangular", (general, b), np.linalg.solve(triangle(general, upper), b), side)
    options = {**side, "left": False, "unitriangular": True}
    yield Case("solve_triangular", (general, b.mT.copy()), b.mT @ np.linalg.inv(unit), options)
    yield Case("triangular_inverse", (general,), np.linalg.inv(triangle(general, upper)), side)
    yield Case("logdet", (factor,), np.asarray(np.linalg.slogdet(whole).logabsdet))
    yield Case("mahalanobis", (factor, b), (b.conj() * np.linalg.solve(whole, b)).real.sum(-2), side)

    point = b.sum(-1, keepdims=True)

    def logpdf(matrices):
        distances = (point.conj() * np.linalg.solve(matrices, point)).real.sum((-2, -1))
        half = 0.5 if b.dtype.kind == "f" else 1
        return np.asarray(-half * (distances + np.linalg.slogdet(np.pi / half * matrices).logabsdet))

    yield Case("gaussian_logpdf", (point[..., 0], a), logpdf(a), side)
    yield Case("gaussian_logpdf", (point[..., 0], factor), logpdf(whole), {**side, "factored": True})

    lower, lower_g = (adjoint(t), adjoint(np.triu(g))) if upper else (t, np.tril(g))
    inner = adjoint(lower) @ lower_g
    half = adjoint(np.linalg.inv(lower)) @ (np.tril(inner) + np.tril(inner, -1)) @ np.linalg.inv(lower) / 4
    yield Case("cholesky_backward", (factor, g), half + adjoint(half), side)

    plain = {"differentiable": False}
    yield Case("cholesky_update", (factor, b), cholesky(whole + b @ adjoint(b)), side)
    less = cholesky(whole - b @ adjoint(b) / (100 * max(n, 4)))
    yield Case("cholesky_update", (factor, b / (10 * max(n, 4) ** 0.5)), less, {**side, "downdate": True})
    graded = a + np.diag(10 * np.arange(n, 0, -1)).astype(dtype)
    yield Case("pivoted_cholesky", (graded[..., ::-1, ::-1].copy(),), cholesky(graded), side, first, **plain)
    x, y = draw.any(*own, n + 3, n), draw.any(*batch, n + 3, k)
    fit = np.linalg.solve(adjoint(x) @ x + 2 * np.eye(n, dtype=dtype), adjoint(x) @ y)
    yield Case("least_squares", (x, y), fit, {"ridge": 2.0})

    d, e, rhs = draw.definite(*own, 3, n), draw.any(*own, 2, n, n) / (4 * max(n, 4)), draw.any(*batch, 3, n, k)
    stored = dense(d, e, upper)

    def blocks_of(factor):
        blocks = factor.reshape(*own, 3, n, 3, n)
        beside = [blocks[..., i + (not upper), :, i + upper, :] for i in range(2)]
        return np.stack([blocks[..., i, :, i, :] for i in range(3)], -3), np.stack(beside, -3)

    d_factor, e_factor = blocks_of(cholesky(stored))
    solved = np.linalg.solve(matrix_of(cholesky(stored), upper), rhs.reshape(*batch, 3 * n, k))
    solved = solved.reshape(*solved.shape[:-2], 3, n, k)
    yield Case("block_tridiagonal_cholesky", (d, e), d_factor, side, first, **plain)
    yield Case("block_tridiagonal_cholesky", (d, e), e_factor, side, lambda result: result[1], **plain)
    yield Case("block_tridiagonal_cholesky_solve", (rhs, *blocks_of(turned(cholesky(stored)))), solved, side, **plain)
    yield Case("block_tridiagonal_solve", (d, e, rhs), solved, side)
    matrix = matrix_of(cholesky(stored), upper)
    yield Case("block_tridiagonal_logdet", (d, e), np.asarray(np.linalg.slogdet(matrix).logabsdet), side)
    d_inverse, e_inverse = blocks_of(np.linalg.inv(matrix))
    yield Case("block_tridiagonal_inverse", (d, e), d_inverse, side, first)
    yield Case("block_tridiagonal_inverse", (d, e), e_inverse, side, lambda result: result[1])


def named(some):
    """The arguments of `pytest.mark.parametrize` for a parameter `case`."""
    some = list(some)
    return {"argnames": "case", "argvalues": some, "ids": [case.name for case in some]}
