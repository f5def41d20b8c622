"""Compiles shared libraries with nvcc, and keeps them for later processes."""

import fcntl
import functools
import hashlib
import os
import platform
import re
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Sequence
from pathlib import Path

from batchol._version import __version__

PACKAGE: Path = Path(__file__).parent

_FLAGS: tuple[str, ...] = ("-std=c++20", "-O2", "-shared", "-Xcompiler=-fPIC,-fvisibility=hidden")
_INSTALL: str = (
    "Install the CUDA Toolkit, 12.4 or newer (https://developer.nvidia.com/cuda-downloads), and GCC 11 or newer. "
    "Then put nvcc on PATH, or set CUDA_HOME. The toolkit needs no GPU."
)


def library(name: str, target: str, source: str, definitions: str = "", flags: Sequence[str] = ()) -> Path:
    """The library `name`, compiled from `source` in native/ after the text `definitions`."""
    folder: Path = _release_folder() / f"{platform.machine()}-{target}"
    nvcc: str | None = _find_nvcc()
    if nvcc is None:
        # The cache was filled elsewhere, or before the toolkit was taken away.
        for path in sorted(folder.glob(f"cuda-*/{name}.so"), reverse=True):
            return path
        raise RuntimeError(f"batchol compiles {name} at its first use, but nvcc is missing. {_INSTALL}")

    path = folder / f"cuda-{_toolkit_version(nvcc)}" / f"{name}.so"
    if path.exists():
        return path
    path.parent.mkdir(parents=True, exist_ok=True)
    # The lock ends with the process that holds it, and the library appears in one step, so a kill leaves no harm.
    with path.with_suffix(".lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not path.exists():
            _compile(nvcc, path, f'{definitions}\n#include "{source}"\n', Path(source).suffix, flags)
    return path


def _compile(nvcc: str, path: Path, text: str, language: str, flags: Sequence[str]) -> None:
    if os.environ.get("BATCHOL_QUIET") != "1":
        print(f"batchol: compiling {path.stem} once, into {path.parent}; this may take minutes", file=sys.stderr)
    with tempfile.TemporaryDirectory(dir=path.parent) as work:
        source: Path = Path(work, "generated").with_suffix(language)
        source.write_text(text)
        made: Path = Path(work, path.name)
        includes: list[str] = [f"-I{PACKAGE / 'include'}", f"-I{PACKAGE / 'native'}"]
        command: list[str] = [nvcc, *_FLAGS, *includes, *flags, str(source), "-o", str(made)]
        outcome: subprocess.CompletedProcess[str] = subprocess.run(command, capture_output=True, text=True, check=False)
        if outcome.returncode != 0:
            raise RuntimeError(
                f"batchol could not compile {path.stem} with {nvcc}, which needs GCC 11 or newer:\n"
                f"{outcome.stdout}{outcome.stderr}"
            )
        made.replace(path)


def _release_folder() -> Path:
    home: Path = Path(os.environ.get("XDG_CACHE_HOME") or "~/.cache", "batchol")
    return Path(os.environ.get("BATCHOL_CACHE_DIR") or home).expanduser().absolute() / _release()


@functools.cache
def _release() -> str:
    """An install from git may have the version of another, so the source counts too."""
    digest = hashlib.sha256(" ".join(_FLAGS).encode())
    for path in sorted([*(PACKAGE / "include").rglob("*.*"), *(PACKAGE / "native").iterdir()]):
        digest.update(path.read_bytes())
    return f"{__version__}-{digest.hexdigest()[:12]}"


def _find_nvcc() -> str | None:
    home: str | None = os.environ.get("CUDA_HOME")
    return shutil.which("nvcc", path=f"{home}/bin" if home else f"{os.environ.get('PATH', '')}:/usr/local/cuda/bin")


@functools.cache
def _toolkit_version(nvcc: str) -> str:
    return str(re.findall(r"V([\d.]+)", subprocess.check_output([nvcc, "--version"], text=True))[0])
