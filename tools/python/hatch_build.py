"""Compiles the libraries that a wheel holds: those for the CPU and for JAX, and those for any GPUs that are named.

BATCHOL_WHEEL_GPUS names architectures, such as "sm_80 sm_90". BATCHOL_WHEEL_DTYPES and BATCHOL_WHEEL_FUNCTIONS narrow
what is compiled for them, and BATCHOL_WHEEL_JOBS says how many compilers run at once.
"""

import importlib.metadata
import json
import os
import sys
import sysconfig
import tempfile
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any, NamedTuple

from hatchling.builders.hooks.plugin.interface import BuildHookInterface

sys.path.insert(0, str(Path(__file__).parent / "src"))

from batchol import _modules, _prebuilt, _toolkit
from batchol._operations import SCALARS
from batchol._toolkit import Source, Toolkit

#: The kernels use nothing newer, so later GPUs can share that architecture's PTX.
_NEWEST_PTX: int = 90


class _Job(NamedTuple):
    source: Source
    provides: list[str]
    targets: list[str]
    flags: list[str]


def _listed(variable: str, known: Sequence[str], default: Sequence[str]) -> list[str]:
    names: list[str] = os.environ.get(variable, "").split()
    for name in names:
        if name not in known:
            raise ValueError(f"{variable} has {name!r}; expected some of {' '.join(known)}")
    return list(dict.fromkeys(names or default))


def _gpu_jobs(toolkit: Toolkit) -> list[_Job]:
    gpus: list[str] = _listed("BATCHOL_WHEEL_GPUS", toolkit.gpus, [])
    functions: list[str] = _listed("BATCHOL_WHEEL_FUNCTIONS", _modules.functions(), _modules.functions())
    if not gpus:
        return []
    ptx: dict[str, int] = {gpu: min(int(gpu.removeprefix("sm_")), _NEWEST_PTX) for gpu in gpus}
    ptx[f"compute_{max(ptx.values())}"] = max(ptx.values())
    flags: list[str] = [f"-gencode=arch=compute_{arch},code={code}" for code, arch in ptx.items()]
    return [
        _Job(
            _modules.source(functions, dtype, on_cpu=False),
            [_modules.source([function], dtype, on_cpu=False).name for function in functions],
            list(ptx),
            [*flags, "--compress-mode=size"],
        )
        for dtype in _listed("BATCHOL_WHEEL_DTYPES", SCALARS, SCALARS)
    ]


def _cpu_jobs() -> list[_Job]:
    sources: list[Source] = [_modules.source(_modules.functions(), dtype, on_cpu=True) for dtype in SCALARS]
    sources.append(_modules.xla_handler(str(importlib.metadata.distribution("jaxlib").locate_file("jaxlib/include"))))
    return [_Job(source, [source.name], [_modules.CPU], []) for source in sources]


class Hook(BuildHookInterface[Any]):
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        # The libraries have a plain C interface, so one wheel serves every Python.
        build_data["tag"] = f"py3-none-{sysconfig.get_platform().replace('-', '_')}"
        build_data["pure_python"] = False
        if version == "editable":
            return
        toolkit: Toolkit | None = _toolkit.from_pip() or _toolkit.find()
        if toolkit is None:
            raise RuntimeError(f"batchol is built with nvcc, but {_toolkit.why_missing()}. {_toolkit.INSTALL}")
        self.work: tempfile.TemporaryDirectory[str] = tempfile.TemporaryDirectory()

        def build(job: _Job) -> _prebuilt.Library:
            file: str = f"{job.source.name}.{'cpu' if _modules.CPU in job.targets else 'gpu'}.so"
            library: Path = toolkit.compile(job.source, job.flags, Path(tempfile.mkdtemp(dir=self.work.name)))
            build_data["force_include"][str(library)] = f"batchol/{_prebuilt.FOLDER.name}/{file}"
            return _prebuilt.Library(file, job.provides, job.targets, toolkit.major)

        with ThreadPoolExecutor(int(os.environ.get("BATCHOL_WHEEL_JOBS") or min(4, os.cpu_count() or 1))) as pool:
            libraries: list[_prebuilt.Library] = list(pool.map(build, _gpu_jobs(toolkit) + _cpu_jobs()))
        manifest: Path = Path(self.work.name, _prebuilt.MANIFEST)
        manifest.write_text(json.dumps([library._asdict() for library in libraries], indent=1))
        build_data["force_include"][str(manifest)] = f"batchol/{_prebuilt.FOLDER.name}/{manifest.name}"
