"""`python -m batchol compile` fills the cache ahead of time."""

import argparse
import importlib.util
import itertools
import os
import re
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from batchol import _modules
from batchol._operations import SCALARS


def _target(text: str) -> str:
    if not re.fullmatch(r"cpu|sm_\d+", text):
        raise argparse.ArgumentTypeError(f"{text!r} is neither cpu nor an architecture such as sm_90")
    return text


def main() -> None:
    parser: argparse.ArgumentParser = argparse.ArgumentParser(
        prog="python -m batchol", description="Compiles what would otherwise be compiled at first use. It needs no GPU."
    )
    parser.add_argument("command", choices=["compile"])
    parser.add_argument("--target", nargs="+", type=_target, required=True, help="cpu, or a GPU such as sm_90")
    parser.add_argument("--dtype", nargs="+", choices=SCALARS, default=SCALARS[:2], help="default: float32 float64")
    parser.add_argument(
        "--function",
        nargs="+",
        choices=_modules.FUNCTIONS,
        default=_modules.FUNCTIONS,
        metavar="NAME",
        help="default: all",
    )
    parser.add_argument("--jax", action="store_true", help="also what JAX needs: its handler, and the target cpu")
    parser.add_argument("--jobs", type=int, default=min(8, os.cpu_count() or 1), help="each takes up to 2 GB of memory")
    arguments: argparse.Namespace = parser.parse_args()
    if arguments.jobs < 1:
        parser.error(f"--jobs is {arguments.jobs}; expected 1 or more")
    if arguments.jax and importlib.util.find_spec("jax") is None:
        parser.error("--jax needs JAX: pip install jax")

    targets: list[str] = arguments.target + [_modules.CPU] * arguments.jax
    try:
        with ThreadPoolExecutor(arguments.jobs) as pool:
            wanted: list[tuple[str, ...]] = list(itertools.product(arguments.function, arguments.dtype, targets))
            paths: set[Path] = set(pool.map(lambda each: _modules.compiled(*each), wanted))
        if arguments.jax:
            paths.add(importlib.import_module("batchol._jax.handler").compiled())
    except (RuntimeError, OSError) as error:
        sys.exit(f"error: {error}")
    print(*sorted(paths), sep="\n")


if __name__ == "__main__":
    main()
