"""The jobs that people run, with their gradients: the framework's own way, and batchol's."""

from collections.abc import Callable, Iterator
from typing import Any, NamedTuple, TypeAlias

import numpy as np

#: A call that returns when its result is ready.
Job: TypeAlias = Callable[[], Any]
#: What is timed, the framework's job, and batchol's.
Pair: TypeAlias = tuple[str, Job, Job]


class Shape(NamedTuple):
    n: int
    matrices: int
    #: For each matrix; 0 if each has just its own.
    points: int = 0


SHAPES: tuple[Shape, ...] = (
    *(Shape(n, count) for n, count in ((8, 65536), (16, 32768), (32, 16384), (64, 4096), (128, 2048), (256, 512))),
    Shape(64, 1, 100_000),
    Shape(32, 64, 10_000),
)


def around(shape: Shape, random: np.random.Generator) -> Shape:
    """Each size is between 0.7 and 1.4 times as large."""
    return Shape(*(round(size * 2 ** random.uniform(-0.5, 0.5)) for size in shape))


def covariance(n: int, dtype: str) -> Any:
    points: Any = np.random.default_rng(n).random(n)
    return (np.exp(-abs(points[:, None] - points)) + 0.1 * np.eye(n)).astype(dtype)


def _operands(shape: Shape, dtype: str) -> tuple[Any, Any]:
    batch: tuple[int, ...] = (shape.points, shape.matrices) if shape.points else (shape.matrices,)
    return covariance(shape.n, dtype), np.random.default_rng(0).standard_normal((*batch, shape.n)).astype(dtype)


def torch_jobs(shape: Shape, dtype: str) -> Iterator[Pair]:
    import torch

    import batchol.torch

    one, x = (
        torch.tensor(each, device="cuda" if torch.cuda.is_available() else "cpu") for each in _operands(shape, dtype)
    )
    a: torch.Tensor = one.repeat(shape.matrices, 1, 1)
    zero: torch.Tensor = torch.zeros_like(one[0])

    def job(function: Any, *inputs: torch.Tensor, differentiated: bool = True) -> Job:
        leaves: list[torch.Tensor] = [each.detach().requires_grad_(differentiated) for each in inputs]

        def run() -> torch.Tensor:
            result: torch.Tensor = function(*leaves)
            if differentiated:
                result = torch.autograd.grad(result.sum(), leaves)[0]
            if result.is_cuda:
                torch.cuda.synchronize()
            return result

        return torch.autograd.set_multithreading_enabled(False)(run)

    def factor(a: torch.Tensor) -> Any:
        return torch.linalg.cholesky_ex(a).L

    def their_likelihood(a: torch.Tensor, x: torch.Tensor) -> Any:
        return torch.distributions.MultivariateNormal(zero, scale_tril=factor(a), validate_args=False).log_prob(x)

    def our_likelihood(a: torch.Tensor, x: torch.Tensor) -> torch.Tensor:
        return batchol.torch.gaussian_logpdf(x, a, check_errors=False)

    yield "shared likelihood" if shape.points else "likelihood", job(their_likelihood, a, x), job(our_likelihood, a, x)
    if shape.points:
        return
    b: torch.Tensor = x[..., None]
    yield (
        "solve",
        job(lambda a, b: torch.cholesky_solve(b, factor(a)), a, b),
        job(lambda a, b: batchol.torch.solve(a, b, check_errors=False), a, b),
    )
    yield (
        "inv",
        job(lambda a: torch.cholesky_inverse(factor(a)), a, differentiated=False),
        job(lambda a: batchol.torch.inv(a, check_errors=False), a, differentiated=False),
    )


def jax_jobs(shape: Shape, dtype: str) -> Iterator[Pair]:
    import jax
    import jax.numpy as jnp
    import jax.scipy.linalg

    import batchol.jax

    jax.config.update("jax_enable_x64", True)
    one, x = map(jnp.asarray, _operands(shape, dtype))
    a: jax.Array = jnp.tile(one, (shape.matrices, 1, 1))

    def job(likelihood: Any) -> Job:
        compiled: Any = jax.jit(jax.value_and_grad(lambda a, x: likelihood(x, a).sum(), (0, 1)))
        return lambda: jax.block_until_ready(compiled(a, x))[1][0]

    def their_likelihood(x: jax.Array, a: jax.Array) -> jax.Array:
        """That of `jax.scipy.stats` would copy a shared factor for each point."""
        factor: jax.Array = jnp.linalg.cholesky(a)
        y: jax.Array = jax.scipy.linalg.solve_triangular(
            factor, jnp.moveaxis(x, 0, -1) if shape.points else x[..., None], lower=True
        )
        return -(y * y).sum(-2) / 2 - jnp.log(factor.diagonal(0, -2, -1)).sum(-1, keepdims=True)

    yield "shared likelihood" if shape.points else "likelihood", job(their_likelihood), job(batchol.jax.gaussian_logpdf)
