"""Learns a smoother's two noise levels by gradient descent, and plots the track with its error band.

A state is a position and a velocity, and only positions are measured. Given those, the states of all steps are normal,
with a block tridiagonal precision matrix.
"""

import argparse
import sys

import matplotlib.pyplot as plt
import torch

import batchol

torch.set_default_dtype(torch.float64)
MOTION: torch.Tensor = torch.tensor([[1.0, 1.0], [0.0, 1.0]])
#: The covariance of a step's disturbance, for a noise level of 1.
DISTURBANCE: torch.Tensor = torch.tensor([[1 / 3, 1 / 2], [1 / 2, 1.0]])
#: Those of the motion and of the measurements.
TRUE_LEVELS: tuple[float, float] = (0.05, 2.0)


def simulate(steps: int) -> tuple[torch.Tensor, torch.Tensor]:
    """The positions, and their measurements."""
    pushes: torch.Tensor = TRUE_LEVELS[0] * torch.randn(steps, 2) @ batchol.cholesky(DISTURBANCE).T
    velocities: torch.Tensor = pushes[:, 1].cumsum(0) - pushes[:, 1]
    positions: torch.Tensor = (velocities + pushes[:, 0]).cumsum(0)
    return positions, positions + TRUE_LEVELS[1] * torch.randn(steps)


def posterior(y: torch.Tensor, levels: torch.Tensor) -> tuple[torch.Tensor, torch.Tensor, torch.Tensor]:
    """The blocks of the states' precision, and its product with their mean. The first state has a flat prior."""
    motion, steps = MOTION.to(y.device), len(y)
    weight: torch.Tensor = batchol.inv(DISTURBANCE).to(y.device) / levels[0] ** 2
    measured: torch.Tensor = torch.tensor([[1.0], [0.0]], device=y.device) / levels[1]
    step: torch.Tensor = torch.arange(steps, device=y.device)[:, None, None]
    d: torch.Tensor = measured @ measured.T + (step > 0) * weight + (step < steps - 1) * (motion.T @ weight @ motion)
    return d, (-weight @ motion).expand(steps - 1, 2, 2), measured * y[:, None, None] / levels[1]


def loss(y: torch.Tensor, levels: torch.Tensor) -> torch.Tensor:
    """Twice the negative log-likelihood of the measurements, for each of them and up to a constant."""
    d, e, b = posterior(y, levels)
    misfit: torch.Tensor = (y / levels[1]).square().sum() - (b * batchol.block_tridiagonal_solve(d, e, b)).sum()
    volume: torch.Tensor = 4 * (len(y) - 1) * levels[0].log() + 2 * len(y) * levels[1].log()
    return (misfit + volume + batchol.block_tridiagonal_logdet(d, e)) / len(y)


def plot(positions: torch.Tensor, y: torch.Tensor, levels: torch.Tensor, path: str) -> None:
    d, e, b = posterior(y, levels)
    shown: slice = slice(60)
    mean: torch.Tensor = batchol.block_tridiagonal_solve(d, e, b)[shown, 0, 0].cpu()
    band: torch.Tensor = 2 * batchol.block_tridiagonal_inverse(d, e)[0][shown, 0, 0].sqrt().cpu()
    figure, axes = plt.subplots(figsize=(8, 4))
    axes.plot(y[shown].cpu(), ".", color="silver", label="measured")
    axes.plot(positions[shown], "k--", label="true")
    axes.plot(mean, label="smoothed")
    axes.fill_between(range(len(mean)), mean - band, mean + band, alpha=0.3, label="two standard deviations")
    axes.set(xlabel="step", ylabel="position")
    axes.legend()
    figure.savefig(path)


def main() -> None:
    parser: argparse.ArgumentParser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--device", default="cuda" if torch.cuda.is_available() else "cpu")
    parser.add_argument("--steps", type=int, default=5000, help="of the track")
    parser.add_argument("--plot", default="track.svg")
    arguments: argparse.Namespace = parser.parse_args()

    torch.manual_seed(0)
    positions, y = simulate(arguments.steps)
    y = y.to(arguments.device)
    logarithms: torch.Tensor = torch.zeros(2, device=y.device, requires_grad=True)
    optimizer: torch.optim.Adam = torch.optim.Adam([logarithms], lr=0.1)
    for _ in range(150):
        optimizer.zero_grad()
        loss(y, logarithms.exp()).backward()
        optimizer.step()
    levels: torch.Tensor = logarithms.detach().exp()
    plot(positions, y, levels, arguments.plot)
    print(f"learnt {levels[0]:.3f} and {levels[1]:.3f}, for {TRUE_LEVELS}; the plot is in {arguments.plot}")
    if not torch.allclose(levels.cpu(), torch.tensor(TRUE_LEVELS), rtol=0.25):
        sys.exit("error: those are not the true levels")


if __name__ == "__main__":
    main()
