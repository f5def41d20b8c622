"""Trains a batch of GPyTorch's exact Gaussian processes twice: on PyTorch's kernels, and on batchol's."""

import argparse
import contextlib
import math
import sys
import time

import gpytorch
import torch

import batchol.torch


class Model(gpytorch.models.ExactGP):  # type: ignore[misc]
    def __init__(self, x: torch.Tensor, y: torch.Tensor) -> None:
        batch: torch.Size = y.shape[:-1]
        super().__init__(x, y, gpytorch.likelihoods.GaussianLikelihood(batch_shape=batch))
        self.mean = gpytorch.means.ZeroMean(batch_shape=batch)
        self.kernel = gpytorch.kernels.ScaleKernel(gpytorch.kernels.RBFKernel(batch_shape=batch), batch_shape=batch)

    def forward(self, x: torch.Tensor) -> gpytorch.distributions.MultivariateNormal:
        return gpytorch.distributions.MultivariateNormal(self.mean(x), self.kernel(x))


def train(x: torch.Tensor, y: torch.Tensor, steps: int) -> tuple[float, float]:
    """The last loss, and the seconds that a step took."""
    model: Model = Model(x, y).to(x.device)
    objective: torch.nn.Module = gpytorch.mlls.ExactMarginalLogLikelihood(model.likelihood, model)
    optimizer: torch.optim.Adam = torch.optim.Adam(model.parameters(), lr=0.1)
    start: float = time.perf_counter()
    for _ in range(steps):
        optimizer.zero_grad()
        loss = -objective(model(x), y).mean()
        loss.backward()
        optimizer.step()
    return loss.item(), (time.perf_counter() - start) / steps


def main() -> None:
    parser: argparse.ArgumentParser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--device", default="cuda" if torch.cuda.is_available() else "cpu")
    parser.add_argument("--batch", type=int, default=2048)
    parser.add_argument("--points", type=int, default=128)
    parser.add_argument("--steps", type=int, default=30)
    arguments: argparse.Namespace = parser.parse_args()

    torch.manual_seed(0)
    x: torch.Tensor = torch.rand(arguments.batch, arguments.points, 1).to(arguments.device)
    y: torch.Tensor = torch.sin(6 * x[..., 0]) + 0.2 * torch.randn_like(x[..., 0])
    losses: list[float] = []
    for name, kernels in (("PyTorch", contextlib.nullcontext), ("batchol", batchol.torch.patch)):
        with kernels(), gpytorch.settings.max_cholesky_size(arguments.points):
            train(x, y, 2)  # loads the kernels
            loss, seconds = train(x, y, arguments.steps)
        print(f"{name}: loss {loss:.6f}, {1e3 * seconds:.2f} ms a step")
        losses.append(loss)
    if not math.isclose(*losses, abs_tol=1e-4):
        sys.exit("error: the losses differ")


if __name__ == "__main__":
    main()
