#!/usr/bin/env python3
"""Times the Python package beside PyTorch's or JAX's own functions, in wall time, and prints a CSV.

The geometric mean of the large batches' speed-ups, and the least of all, go to standard error.
"""

import argparse
import statistics
import sys
import time
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
import whole_jobs
from whole_jobs import Job, Pair, Shape

ORDERS: tuple[int, ...] = (8, 16, 24, 32, 48, 64, 96, 128, 192, 256, 384, 512)


def torch_jobs(one: Any, count: int) -> Iterator[Pair]:
    import torch

    import batchol.torch

    a: torch.Tensor = torch.tensor(one, device="cuda" if torch.cuda.is_available() else "cpu").repeat(count, 1, 1)
    leaf: torch.Tensor = a.clone().requires_grad_()
    grad: torch.Tensor = a.tril()

    def ready(result: torch.Tensor) -> torch.Tensor:
        if result.is_cuda:
            torch.cuda.synchronize()
        return result

    def forward(cholesky: Any) -> Job:
        return lambda: ready(cholesky(a))

    def both(cholesky: Any) -> Job:
        return lambda: ready(torch.autograd.grad(cholesky(leaf), leaf, grad)[0])

    def in_one_thread(cholesky: Any) -> Job:
        """To wake autograd's own thread can take longer than the work."""
        job: Job = torch.autograd.set_multithreading_enabled(False)(both(cholesky))
        return job

    for name, job in (("forward", forward), ("both", both), ("both in one thread", in_one_thread)):
        yield name, job(torch.linalg.cholesky), job(batchol.torch.cholesky)


def jax_jobs(one: Any, count: int) -> Iterator[Pair]:
    import jax
    import jax.numpy as jnp

    import batchol.jax

    jax.config.update("jax_enable_x64", True)
    a: jax.Array = jnp.tile(one, (count, 1, 1))
    grad: jax.Array = jnp.tril(a)

    def forward(cholesky: Any) -> Job:
        compiled: Any = jax.jit(cholesky)
        return lambda: compiled(a).block_until_ready()

    def both(cholesky: Any) -> Job:
        compiled: Any = jax.jit(lambda x, g: jax.vjp(cholesky, x)[1](g)[0])
        return lambda: compiled(a, grad).block_until_ready()

    for name, job in (("forward", forward), ("both", both)):
        yield name, job(jnp.linalg.cholesky), job(batchol.jax.cholesky)


def microseconds(jobs: tuple[Job, Job], runs: int) -> list[float]:
    """Each job's median. They take turns, after a run whose results are compared."""
    theirs, ours = (np.array(job()[-1].tolist()) for job in jobs)
    if not abs(ours - theirs).max() <= 1e-2 * abs(theirs).max():
        sys.exit("error: the results differ")
    times: tuple[list[float], list[float]] = ([], [])
    for _ in range(runs):
        for job, own in zip(jobs, times, strict=True):
            start: float = time.perf_counter()
            job()
            own.append(1e6 * (time.perf_counter() - start))
    return [statistics.median(own) for own in times]


def cholesky_cells(arguments: argparse.Namespace) -> Iterator[tuple[Pair, Shape, bool]]:
    """Each pair with its shape, and whether it counts in the mean."""
    jobs: Callable[[Any, int], Iterator[Pair]] = torch_jobs if arguments.framework == "torch" else jax_jobs
    for n in arguments.orders:
        large: int = min(32768, max(1, arguments.elements // n**2))
        for count in sorted({1, min(32, large), large}):
            for pair in jobs(whole_jobs.covariance(n, arguments.dtype), count):
                yield pair, Shape(n, count), count == large


def job_cells(arguments: argparse.Namespace) -> Iterator[tuple[Pair, Shape, bool]]:
    jobs: Callable[[Shape, str], Iterator[Pair]] = (
        whole_jobs.torch_jobs if arguments.framework == "torch" else whole_jobs.jax_jobs
    )
    random: np.random.Generator = np.random.default_rng(arguments.seed)
    for named in whole_jobs.SHAPES:
        for shape in (named, *(whole_jobs.around(named, random) for _ in range(arguments.around))):
            for pair in jobs(shape, arguments.dtype):
                yield pair, shape, True


def main() -> None:
    parser: argparse.ArgumentParser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("framework", choices=["torch", "jax"])
    parser.add_argument("--jobs", action="store_true", help="time likelihoods, solves and inverses, not `cholesky`")
    parser.add_argument("--around", type=int, default=1, help="the random shapes beside each of the jobs' own")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--dtype", choices=["float32", "float64"], default="float32")
    parser.add_argument("--orders", type=int, nargs="+", default=ORDERS)
    parser.add_argument("--elements", type=int, default=2**26, help="of a large batch, which has at most 32,768 items")
    parser.add_argument("--runs", type=int, default=21)
    arguments: argparse.Namespace = parser.parse_args()

    print("job,n,batch,points,framework_us,batchol_us")
    cells: dict[str, list[tuple[float, Shape, bool]]] = {}
    for (name, theirs, ours), shape, is_large in (job_cells if arguments.jobs else cholesky_cells)(arguments):
        peer, own = microseconds((theirs, ours), arguments.runs)
        print(f"{name},{shape.n},{shape.matrices},{shape.points},{peer:.1f},{own:.1f}", flush=True)
        cells.setdefault(name, []).append((peer / own, shape, is_large))
    for name, found in cells.items():
        mean: float = statistics.geometric_mean(speed_up for speed_up, _, is_large in found if is_large)
        least, shape, _ = min(found)
        print(f"{name}: {mean:.2f} in large batches; least {least:.2f}, at {shape}", file=sys.stderr)


if __name__ == "__main__":
    main()
