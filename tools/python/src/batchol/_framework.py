"""What the public functions need from a framework, and which one an array belongs to."""

import sys
from collections.abc import Callable, Sequence
from typing import Any, Protocol, TypeAlias

from batchol._operations import Options

#: Takes a function's name and its `info`, and raises the framework's LinAlgError unless that is all 0.
FailureCheck: TypeAlias = Callable[[str, Any], None]


class Framework(Protocol):
    """The modules `_torch`, `_jax` and `_arrays` each are one."""

    def call(self, name: str, arrays: Sequence[Any], options: Options) -> Sequence[Any]:
        """The results of the operation `name`."""

    def failure_check(self, array: Any) -> FailureCheck | None:
        """None where a call on this array cannot wait for `info`, as in a compiled or captured graph."""

    def store(self, function: str, result: Any, out: Any) -> None: ...


def framework_of(array: Any) -> Framework:
    """Imports no framework that the program has not."""
    if "torch" in sys.modules and isinstance(array, sys.modules["torch"].Tensor):
        from batchol import _torch

        return _torch
    if "jax" in sys.modules and isinstance(array, sys.modules["jax"].Array):
        from batchol import _jax

        return _jax
    from batchol import _arrays

    return _arrays
