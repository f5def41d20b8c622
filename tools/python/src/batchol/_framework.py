"""What the public functions need from a framework, and which one an array belongs to."""

import sys
from collections.abc import Sequence
from typing import Any, Protocol

import numpy as np

from batchol import _arrays
from batchol._errors import FailureCheck
from batchol._operations import Operation, Options


class Framework(Protocol):
    """The modules `_torch`, `_jax` and `_arrays` each are one."""

    def call(self, operation: Operation, arrays: Sequence[Any], options: Options) -> Sequence[Any]:
        """The results, from the arrays as the user gave them: they may need promoting, and one may be a vector."""

    def failure_check(self, array: Any) -> FailureCheck | None:
        """None where a call on this array cannot wait for `info`, as in a compiled or captured graph."""

    def store(self, function: str, result: Any, out: Any) -> None: ...


def framework_of(arrays: Sequence[Any]) -> Framework:
    """That of the first array, though JAX also takes NumPy's. Imports no framework that the program has not."""
    first: Any = arrays[0]
    if "torch" in sys.modules and isinstance(first, sys.modules["torch"].Tensor):
        from batchol import _torch

        return _torch
    if "jax" in sys.modules:
        for array in arrays if isinstance(first, np.ndarray) else (first,):
            if isinstance(array, sys.modules["jax"].Array):
                from batchol import _jax

                return _jax
    return _arrays
