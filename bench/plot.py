#!/usr/bin/env python3
"""Draws speed-up.svg and winners.svg from batchol-bench's CSV. It needs matplotlib."""

import argparse
import csv
import sys
from pathlib import Path
from typing import Any

try:
    import matplotlib.pyplot as plt
    from matplotlib.colors import ListedColormap
    from matplotlib.figure import Figure
    from matplotlib.patches import Patch
except ImportError:
    sys.exit("error: this needs matplotlib: pip install matplotlib")

PEERS = ("cusolver_us", "cusolver_loop_us", "magma_us")

Cells = dict[tuple[int, int], dict[str, Any]]


def read(path: Path) -> dict[str, Cells]:
    """The cells of each scalar, by (n, batch)."""
    scalars: dict[str, Cells] = {}
    with open(path, newline="", encoding="utf-8-sig") as file:
        for row in csv.DictReader(file):
            peer = min(float(row[name]) for name in PEERS if row[name])
            scalars.setdefault(row["scalar"], {})[int(row["n"]), int(row["batch"])] = {
                "choice": row["choice"],
                "speed_up": peer / float(row["batchol_us"]),
                "limit": peer / float(row["floor_us"]),
            }
    if not scalars:
        raise ValueError("it has no rows")
    return scalars


def axis_values(cells: Cells) -> tuple[list[int], list[int]]:
    return sorted({n for n, _ in cells}), sorted({batch for _, batch in cells})


def draw_speed_up(scalars: dict[str, Cells]) -> Figure:
    figure, axes = plt.subplots(len(scalars), figsize=(9, 3 * len(scalars)), squeeze=False, layout="constrained")
    for (scalar, cells), plot in zip(scalars.items(), axes.flat, strict=True):
        orders, batches = axis_values(cells)
        for batch in batches:
            ns = [n for n in orders if (n, batch) in cells]
            (line,) = plot.plot(ns, [cells[n, batch]["speed_up"] for n in ns], label=f"batch {batch:,}")
            plot.plot(ns, [cells[n, batch]["limit"] for n in ns], ":", color=line.get_color(), linewidth=1)
        plot.set_xscale("log", base=2)
        plot.set_yscale("log", base=2)
        plot.set(title=scalar, xlabel="n", ylabel="speed-up over the best peer", ylim=(1, None))
        plot.xaxis.set_major_formatter("{x:g}")
        plot.yaxis.set_major_formatter("{x:g}\N{MULTIPLICATION SIGN}")
        plot.grid(alpha=0.3)
    axes.flat[0].plot([], [], ":", color="gray", label="at the floor")
    axes.flat[0].legend(ncols=2, fontsize="small")
    return figure


def draw_winners(scalars: dict[str, Cells]) -> Figure:
    choices = sorted({cell["choice"] for cells in scalars.values() for cell in cells.values()})
    colours = [plt.cm.tab20(k % 20) for k in range(len(choices))]
    figure, axes = plt.subplots(len(scalars), figsize=(9, 1 + 1.9 * len(scalars)), squeeze=False, layout="constrained")
    for (scalar, cells), plot in zip(scalars.items(), axes.flat, strict=True):
        orders, batches = axis_values(cells)
        winners = [
            [choices.index(cells[n, batch]["choice"]) if (n, batch) in cells else float("nan") for n in orders]
            for batch in batches
        ]
        plot.imshow(
            winners,
            cmap=ListedColormap(colours),
            vmin=-0.5,
            vmax=len(choices) - 0.5,
            origin="lower",
            aspect="auto",
            interpolation="none",
        )
        plot.set_xticks(range(len(orders)), orders, rotation=90, fontsize="small")
        plot.set_yticks(range(len(batches)), batches, fontsize="small")
        plot.set(title=scalar, xlabel="n", ylabel="batch")
    figure.legend(
        handles=[Patch(color=colour, label=choice) for colour, choice in zip(colours, choices, strict=True)],
        loc="outside lower center",
        ncols=4,
        fontsize="small",
    )
    return figure


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("csv", type=Path)
    parser.add_argument("folder", type=Path, help="where the pictures go")
    arguments = parser.parse_args()
    try:
        scalars = read(arguments.csv)
    except (OSError, KeyError, TypeError, ValueError) as error:
        sys.exit(f"error: {arguments.csv} is not a CSV from batchol-bench: {error!r}")
    plt.rcParams.update({"svg.fonttype": "none", "svg.hashsalt": "batchol"})
    arguments.folder.mkdir(parents=True, exist_ok=True)
    for name, draw in (("speed-up", draw_speed_up), ("winners", draw_winners)):
        draw(scalars).savefig(arguments.folder / f"{name}.svg", metadata={"Date": None})


if __name__ == "__main__":
    main()
