"""`python -m batchol info` says what is installed, and `python -m batchol compile` fills the cache ahead of time."""

import argparse
import importlib.util
import itertools
import os
import re
import sys
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from batchol import _cache, _driver, _modules, _prebuilt, _toolkit
from batchol._operations import SCALARS
from batchol._version import __version__


def _info() -> Iterator[str]:
    driver: tuple[int, int] | None = _driver.cuda_version()
    toolkit: _toolkit.Toolkit | None = _toolkit.find()
    yield f"batchol {__version__}, in {_toolkit.PACKAGE}"
    yield "driver: none" if driver is None else "driver: for CUDA {}.{}".format(*driver)
    for index, gpu in enumerate(_driver.gpus()):
        yield f"GPU {index}: {gpu.name}, {gpu.target}"
    yield _toolkit.why_missing() if toolkit is None else f"nvcc: {toolkit.version}, {toolkit.nvcc}"
    yield f"modules in the package, {_prebuilt.FOLDER}:"
    for library in _prebuilt.libraries():
        yield f"  {library.file} for {' '.join(library.targets)}, from CUDA {library.cuda}"
    for folder in _cache.folders():
        yield f"modules in the cache, {folder}:"
        for entry in _cache.entries():
            if entry.path.is_relative_to(folder):
                yield f"  {entry.name} for {entry.target}, from CUDA {entry.cuda}" + ", damaged" * (
                    not entry.is_whole()
                )


def _compile(arguments: argparse.Namespace) -> list[Path]:
    targets: list[str] = arguments.target + [_modules.CPU] * arguments.jax
    with ThreadPoolExecutor(arguments.jobs) as pool:
        wanted: list[tuple[str, ...]] = list(itertools.product(arguments.function, arguments.dtype, targets))
        paths: set[Path] = set(pool.map(lambda each: _modules.compiled(*each), wanted))
    if arguments.jax:
        paths.add(importlib.import_module("batchol._jax.handler").compiled())
    return sorted(paths)


def _target(text: str) -> str:
    if not re.fullmatch(r"cpu|sm_\d+", text):
        raise argparse.ArgumentTypeError(f"{text!r} is neither cpu nor an architecture such as sm_90")
    return text


def _arguments() -> argparse.Namespace:
    whole: argparse.ArgumentParser = argparse.ArgumentParser(prog="python -m batchol")
    commands = whole.add_subparsers(dest="command", required=True)
    commands.add_parser("info", help="print the version, the GPUs and the driver, and the compiled modules")
    parser: argparse.ArgumentParser = commands.add_parser(
        "compile", help="compile what would otherwise be compiled at first use; it needs no GPU"
    )
    parser.add_argument("--target", nargs="+", type=_target, required=True, help="cpu, or a GPU such as sm_90")
    parser.add_argument("--dtype", nargs="+", choices=SCALARS, default=SCALARS[:2], help="default: float32 float64")
    parser.add_argument(
        "--function",
        nargs="+",
        choices=_modules.functions(),
        default=_modules.functions(),
        metavar="NAME",
        help="default: all",
    )
    parser.add_argument("--jax", action="store_true", help="also what JAX needs: its handler, and the target cpu")
    parser.add_argument("--jobs", type=int, default=min(8, os.cpu_count() or 1), help="each takes up to 2 GB of memory")
    arguments: argparse.Namespace = whole.parse_args()
    if arguments.command == "compile" and arguments.jobs < 1:
        parser.error(f"--jobs is {arguments.jobs}; expected 1 or more")
    if arguments.command == "compile" and arguments.jax and importlib.util.find_spec("jax") is None:
        parser.error("--jax needs JAX: pip install jax")
    return arguments


def main() -> None:
    arguments: argparse.Namespace = _arguments()
    try:
        print(*(_info() if arguments.command == "info" else _compile(arguments)), sep="\n")
    except (RuntimeError, OSError) as error:
        sys.exit(f"error: {error}")


if __name__ == "__main__":
    main()
