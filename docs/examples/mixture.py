"""Fits a mixture of Gaussians to points along a spiral by gradient descent, and plots it."""

import argparse
import math
import sys

import matplotlib.pyplot as plt
import torch

import batchol


class Mixture(torch.nn.Module):
    def __init__(self, means: torch.Tensor) -> None:
        super().__init__()
        parts, n = means.shape
        self.logits = torch.nn.Parameter(torch.zeros(parts))
        self.means = torch.nn.Parameter(means.clone())
        # Only the lower triangles are read, and any nonzero diagonal will do. So they need no constraint.
        self.factors = torch.nn.Parameter(0.5 * torch.eye(n).repeat(parts, 1, 1))

    def forward(self, x: torch.Tensor) -> torch.Tensor:
        """The log-density of each point. Each factor is read where it lies, once for all points."""
        each: torch.Tensor = batchol.gaussian_logpdf(
            x[..., None, :] - self.means, self.factors, factored=True, check_errors=False
        )
        return torch.logsumexp(each + self.logits.log_softmax(0), -1)


def plot(mixture: Mixture, x: torch.Tensor, path: str) -> None:
    ticks: torch.Tensor = torch.linspace(-4, 4, 200)
    grid: torch.Tensor = torch.stack(torch.meshgrid(ticks, ticks, indexing="xy"), -1)
    figure, axes = plt.subplots(figsize=(5, 5))
    axes.scatter(x[:3000, 0].cpu(), x[:3000, 1].cpu(), s=2, color="silver")
    axes.contour(ticks, ticks, mixture(grid.to(x.device)).detach().cpu(), levels=[-6, -4, -3])
    axes.set_title("Contours of the fitted log-density")
    figure.savefig(path)


def main() -> None:
    parser: argparse.ArgumentParser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--device", default="cuda" if torch.cuda.is_available() else "cpu")
    parser.add_argument("--points", type=int, default=20_000)
    parser.add_argument("--parts", type=int, default=16)
    parser.add_argument("--steps", type=int, default=300)
    parser.add_argument("--plot", default="mixture.svg")
    arguments: argparse.Namespace = parser.parse_args()

    torch.manual_seed(0)
    angle: torch.Tensor = 3.5 * math.pi * torch.rand(arguments.points, 1).sqrt()
    x: torch.Tensor = angle / math.pi * torch.cat([angle.cos(), angle.sin()], 1) + 0.1 * torch.randn(len(angle), 2)
    x = x.to(arguments.device)
    mixture: Mixture = Mixture(x[: arguments.parts]).to(x.device)
    optimizer: torch.optim.Adam = torch.optim.Adam(mixture.parameters(), lr=0.02)
    first: float = mixture(x).mean().item()
    for _ in range(arguments.steps):
        optimizer.zero_grad()
        (-mixture(x).mean()).backward()
        optimizer.step()
    last: float = mixture(x).mean().item()
    if not last > first:
        sys.exit("error: the fit did not improve")
    plot(mixture, x, arguments.plot)
    print(f"mean log-likelihood: {first:.3f} before, {last:.3f} after; the plot is in {arguments.plot}")


if __name__ == "__main__":
    main()
