"""The libraries that were compiled when the package was built. `manifest.json` lists them."""

import functools
import json
from pathlib import Path
from typing import NamedTuple

FOLDER: Path = Path(__file__).parent / "prebuilt"
MANIFEST: str = "manifest.json"


class Library(NamedTuple):
    file: str
    #: The names of the libraries that it stands in for.
    provides: list[str]
    #: "cpu"; or the GPUs that it has code for, such as "sm_90", and its PTX, such as "compute_90".
    targets: list[str]
    #: The major release of the toolkit that compiled it.
    cuda: int

    @property
    def path(self) -> Path:
        return FOLDER / self.file

    def runs_on(self, target: str) -> bool:
        return any(_runs_on(code, target) for code in self.targets)


@functools.cache
def libraries() -> list[Library]:
    """There are none in a source tree."""
    manifest: Path = FOLDER / MANIFEST
    return [Library(**each) for each in json.loads(manifest.read_text())] if manifest.exists() else []


def _runs_on(code: str, target: str) -> bool:
    """Machine code runs on the later GPUs of its generation, and PTX on all later ones."""
    if "cpu" in (code, target):
        return code == target
    kind, _, least = code.partition("_")
    arch: str = target.removeprefix("sm_")
    return int(arch) >= int(least) and (kind == "compute" or arch[:-1] == least[:-1])
