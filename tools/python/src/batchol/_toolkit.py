"""Compiles shared libraries from the sources in native/, with the system's nvcc or with one from pip."""

import functools
import os
import re
import shutil
import subprocess
import sys
from collections.abc import Sequence
from importlib.metadata import Distribution
from pathlib import Path
from typing import NamedTuple

PACKAGE: Path = Path(__file__).parent

FLAGS: tuple[str, ...] = (
    *("-std=c++20", "-O2", "-shared", "-Wno-deprecated-gpu-targets"),
    *("-Xcompiler=-fPIC,-fvisibility=hidden", "-Xlinker=--strip-all,--exclude-libs=ALL"),
)
_OLDEST: tuple[int, int] = (12, 4)
#: The packages of the extra `nvcc`.
_NVCC: str = "nvidia-cuda-nvcc"
_OF_ITS_RELEASE: tuple[str, ...] = ("nvidia-cuda-runtime", "nvidia-cuda-crt", "nvidia-nvvm")
_OF_ANY_RELEASE: tuple[str, ...] = ("nvidia-cuda-cccl", "nvidia-nvtx")
INSTALL: str = (
    'Run pip install "batchol[nvcc]", or install the CUDA Toolkit, 12.4 or newer '
    "(https://developer.nvidia.com/cuda-downloads), and put nvcc on PATH. Either needs GCC 11 or newer, and no GPU."
)


class Source(NamedTuple):
    """What a library is made from."""

    #: The library's name.
    name: str
    #: A file in native/, and the text that comes before it.
    file: str
    definitions: str = ""
    flags: tuple[str, ...] = ()


class Toolkit(NamedTuple):
    nvcc: Path

    @property
    def version(self) -> str:
        return str(re.findall(r"V([\d.]+)", _answer(self.nvcc, "--version"))[0])

    @property
    def major(self) -> int:
        return int(self.version.partition(".")[0])

    @property
    def gpus(self) -> list[str]:
        """The architectures that it compiles for, such as "sm_90"."""
        return _answer(self.nvcc, "--list-gpu-code").split()

    def compile(self, source: Source, flags: Sequence[str], folder: Path) -> Path:
        """The library, in a `folder` of the caller's own."""
        text: Path = (folder / f"{source.name}.generated").with_suffix(Path(source.file).suffix)
        text.write_text(f'{source.definitions}\n#include "{source.file}"\n')
        library: Path = folder / f"{source.name}.so"
        # A toolkit from pip has its libraries in lib, where nvcc does not look.
        paths: list[str] = [f"-I{PACKAGE / 'include'}", f"-I{PACKAGE / 'native'}", f"-L{self.nvcc.parents[1] / 'lib'}"]
        command: list[str] = [str(self.nvcc), *FLAGS, *paths, *source.flags, *flags, str(text), "-o", str(library)]
        outcome: subprocess.CompletedProcess[str] = subprocess.run(command, capture_output=True, text=True, check=False)
        if outcome.returncode != 0:
            raise RuntimeError(
                f"batchol could not compile {source.name} with {self.nvcc}, which needs GCC 11 or newer:\n"
                f"{outcome.stdout}{outcome.stderr}"
            )
        return library


def find() -> Toolkit | None:
    """The system's, unless that is missing or too old, and pip has installed one."""
    home: str | None = os.environ.get("CUDA_HOME")
    system: Toolkit | None = _first_in(f"{home}/bin" if home else f"{os.environ.get('PATH', '')}:/usr/local/cuda/bin")
    if system is not None and tuple(map(int, system.version.split("."))) >= _OLDEST:
        return system
    return from_pip() or system


def from_pip() -> Toolkit | None:
    nvcc: Distribution | None = _package(_NVCC, sys.path)
    return None if nvcc is None or _flaw(nvcc) else _first_in(str(nvcc.locate_file("nvidia/cu13/bin")))


def why_missing() -> str:
    """The reason that `find` gives none."""
    nvcc: Distribution | None = _package(_NVCC, sys.path)
    return (None if nvcc is None else _flaw(nvcc)) or "nvcc is missing"


def _flaw(nvcc: Distribution) -> str | None:
    """JAX installs nvcc without the headers, and PyTorch may replace the runtime with that of another release."""
    for name in (*_OF_ITS_RELEASE, *_OF_ANY_RELEASE):
        part: Distribution | None = _package(name, [str(nvcc.locate_file(""))])
        if part is None:
            return f"pip's nvcc {nvcc.version} lacks {name}"
        if name in _OF_ITS_RELEASE and part.version.split(".")[:2] != nvcc.version.split(".")[:2]:
            return f"pip's nvcc {nvcc.version} does not match {name} {part.version}"
    return None


def _package(name: str, folders: list[str]) -> Distribution | None:
    return next(iter(Distribution.discover(name=name, path=folders)), None)


def _first_in(folders: str) -> Toolkit | None:
    nvcc: str | None = shutil.which("nvcc", path=folders)
    return None if nvcc is None else Toolkit(Path(nvcc))


@functools.cache
def _answer(nvcc: Path, question: str) -> str:
    return subprocess.check_output([nvcc, question], text=True)
