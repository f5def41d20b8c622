"""Keeps compiled libraries for later processes.

A library's file is `<name>.cuda<major>.<digest>.so`. It appears in one step, and the digest shows that it is whole. So
nothing depends on the locks, which only save processes from compiling the same thing.
"""

import contextlib
import fcntl
import functools
import hashlib
import os
import platform
import tempfile
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import NamedTuple

from batchol._toolkit import FLAGS, PACKAGE
from batchol._version import __version__


class Entry(NamedTuple):
    path: Path
    name: str
    target: str
    #: The major release of the toolkit that compiled it.
    cuda: int

    def is_whole(self) -> bool:
        try:
            return self.path.name == _file_name(self.name, self.cuda, self.path)
        except OSError:
            return False


def folders() -> list[Path]:
    """The one that the user names, and then the user's own."""
    own: Path = Path(os.environ.get("XDG_CACHE_HOME") or "~/.cache", "batchol")
    roots: list[str | Path] = [os.environ.get("BATCHOL_CACHE_DIR") or own, own]
    return list(dict.fromkeys(Path(os.path.expanduser(root)).absolute() / _release() for root in roots))


def entries(name: str = "*", target: str = "*") -> Iterator[Entry]:
    """Damaged ones too."""
    for folder in folders() + _temporary:
        for path in sorted(folder.glob(f"{_target_folder(target)}/{name}.cuda[0-9][0-9].*.so"), reverse=True):
            own, cuda, _, _ = path.name.rsplit(".", 3)
            yield Entry(path, own, path.parent.name.removeprefix(_target_folder("")), int(cuda.removeprefix("cuda")))


def add(name: str, target: str, cuda: int, make: Callable[[Path], Path]) -> Path:
    """Keeps the library that `make` leaves in an empty folder, unless another process has meanwhile kept one."""
    folder: Path = _writable_folder(_target_folder(target))
    with _locked(folder / f"{name}.lock"):
        for entry in entries(name, target):
            if entry.cuda == cuda and entry.is_whole():
                return entry.path
        with tempfile.TemporaryDirectory(dir=folder) as work:
            made: Path = make(Path(work))
            path: Path = made.replace(folder / _file_name(name, cuda, made))
        for entry in entries(name, target):
            if entry.path.parent == folder and not entry.is_whole():
                entry.path.unlink(missing_ok=True)
    return path


#: Where no cache can be written, libraries last as long as the process.
_temporary: list[Path] = []


def _writable_folder(name: str) -> Path:
    for folder in folders():
        with contextlib.suppress(OSError):
            (folder / name).mkdir(parents=True, exist_ok=True)
            tempfile.TemporaryFile(dir=folder / name).close()
            return folder / name
    _temporary[:] = [Path(_temporary_folder().name)]
    (_temporary[0] / name).mkdir(exist_ok=True)
    return _temporary[0] / name


@functools.cache
def _temporary_folder() -> tempfile.TemporaryDirectory[str]:
    return tempfile.TemporaryDirectory(prefix="batchol-")


@contextlib.contextmanager
def _locked(path: Path) -> Iterator[None]:
    """Some file systems have no locks, and the file may be another user's."""
    with contextlib.ExitStack() as stack:
        with contextlib.suppress(OSError):
            fcntl.flock(stack.enter_context(path.open("w")), fcntl.LOCK_EX)
        yield


def _target_folder(target: str) -> str:
    return f"{platform.machine()}-{target}"


def _file_name(name: str, cuda: int, library: Path) -> str:
    return f"{name}.cuda{cuda}.{hashlib.sha256(library.read_bytes()).hexdigest()[:16]}.so"


@functools.cache
def _release() -> str:
    """An install from git may have the version of another, so the source counts too."""
    digest = hashlib.sha256(" ".join(FLAGS).encode())
    sources: tuple[str, ...] = ("include/*/**/*.*", "native/*", "_functions/*.py", "_bindings.py")
    for path in sorted(path for pattern in sources for path in PACKAGE.glob(pattern)):
        digest.update(path.read_bytes())
    return f"{__version__}-{digest.hexdigest()[:12]}"
