#!/usr/bin/env python3
"""Times the Python package's `cholesky` beside PyTorch's or JAX's own, in wall time, and prints a CSV.

The geometric mean of the large batches' speed-ups, and the least of all, go to standard error.
"""

import argparse
import statistics
import sys
import time
from collections.abc import Callable, Iterator
from typing import Any, TypeAlias

import numpy as np

#: A call that returns when its result is ready.
Job: TypeAlias = Callable[[], Any]
#: What is timed, the framework's job, and batchol's.
Pair: TypeAlias = tuple[str, Job, Job]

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


def main() -> None:
    parser: argparse.ArgumentParser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("framework", choices=["torch", "jax"])
    parser.add_argument("--dtype", choices=["float32", "float64"], default="float32")
    parser.add_argument("--orders", type=int, nargs="+", default=ORDERS)
    parser.add_argument("--elements", type=int, default=2**26, help="of a large batch, which has at most 32,768 items")
    parser.add_argument("--runs", type=int, default=21)
    arguments: argparse.Namespace = parser.parse_args()
    jobs: Callable[[Any, int], Iterator[Pair]] = torch_jobs if arguments.framework == "torch" else jax_jobs

    print("pass,n,batch,framework_us,batchol_us")
    cells: dict[str, list[tuple[float, int, int, bool]]] = {}
    for n in arguments.orders:
        points: Any = np.random.default_rng(n).random(n)
        one: Any = (np.exp(-abs(points[:, None] - points)) + 0.1 * np.eye(n)).astype(arguments.dtype)
        large: int = min(32768, max(1, arguments.elements // n**2))
        for count in sorted({1, min(32, large), large}):
            for name, theirs, ours in jobs(one, count):
                peer, own = microseconds((theirs, ours), arguments.runs)
                print(f"{name},{n},{count},{peer:.1f},{own:.1f}", flush=True)
                cells.setdefault(name, []).append((peer / own, n, count, count == large))
    for name, found in cells.items():
        mean: float = statistics.geometric_mean(speed_up for speed_up, _, _, is_large in found if is_large)
        least, n, count, _ = min(found)
        print(f"{name}: {mean:.2f} in large batches; least {least:.2f}, at n = {n}, batch {count}", file=sys.stderr)


if __name__ == "__main__":
    main()
