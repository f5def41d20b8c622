"""Provides a compiled library: from the package, from the cache, or by compiling it."""

import os
import sys
from pathlib import Path

from batchol import _cache, _driver, _prebuilt, _toolkit
from batchol._toolkit import Source, Toolkit

#: The target of `Host`. A GPU's is its architecture, such as "sm_90".
CPU: str = "cpu"

_OLDEST_GPU: int = 75


def library(source: Source, target: str) -> Path:
    def objection(cuda: int) -> str | None:
        return None if target == CPU else _driver.objection(cuda)

    if target != CPU and int(target.removeprefix("sm_")) < _OLDEST_GPU:
        raise RuntimeError(f"batchol needs a GPU of sm_{_OLDEST_GPU} or newer, not {target}; use arrays on the CPU")
    built: list[_prebuilt.Library] = [
        each for each in _prebuilt.libraries() if source.name in each.provides and each.runs_on(target)
    ]
    if built and not objection(built[0].cuda):
        return built[0].path
    for entry in _cache.entries(source.name, target):
        if not objection(entry.cuda) and entry.is_whole():
            return entry.path

    toolkit: Toolkit | None = _toolkit.find()
    if toolkit is None and built:
        raise RuntimeError(f"batchol's kernels were built with CUDA {built[0].cuda}, but {objection(built[0].cuda)}")
    if toolkit is None:
        raise RuntimeError(
            f"batchol must compile {source.name} for {target}, but {_toolkit.why_missing()}. {_toolkit.INSTALL}"
        )
    if reason := objection(toolkit.major):
        raise RuntimeError(f"batchol would compile with CUDA {toolkit.version} ({toolkit.nvcc}), but {reason}")
    if target != CPU and target not in toolkit.gpus:
        raise RuntimeError(
            f"batchol must compile for {target}, which CUDA {toolkit.version} ({toolkit.nvcc}) does not know; "
            "set CUDA_HOME to a toolkit that does"
        )

    def make(folder: Path) -> Path:
        if os.environ.get("BATCHOL_QUIET") != "1":
            print(
                f"batchol: compiling {source.name} once, into {folder.parent}; this may take minutes", file=sys.stderr
            )
        return toolkit.compile(source, [] if target == CPU else [f"-arch={target}"], folder)

    return _cache.add(source.name, target, toolkit.major, make)
