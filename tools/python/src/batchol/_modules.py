"""Which compiled module has an operation, and its entry there."""

import ctypes
import functools
import hashlib
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from batchol import _cache
from batchol._operations import OPERATIONS, Operation, Options

#: The target of `Host`. A GPU's is its architecture, such as "sm_90".
CPU: str = "cpu"

#: The functions whose modules need nothing from a call but its dtype.
FUNCTIONS: tuple[str, ...] = tuple(
    dict.fromkeys(op.function for op in OPERATIONS.values() if not any(o.startswith("str ") for o in op.options))
)

_TYPES: dict[str, str] = {
    "float32": "float",
    "float64": "double",
    "complex64": "cuda::std::complex<float>",
    "complex128": "cuda::std::complex<double>",
}


class Entry(NamedTuple):
    """See native/interface.hpp."""

    run: Callable[[bytes, bytes], int]
    last_error: Callable[[], bytes]


def entry(operation: Operation, dtype: str, target: str, options: Options) -> Entry:
    return load(operation.function, dtype, target, definitions_for(operation, options))


def definitions_for(operation: Operation, options: Options) -> str:
    """The options that are compiled into the module."""
    return "".join(
        f"#define BATCHOL_{declaration.split()[1].upper()} ({' '.join(option.splitlines())})\n"
        for declaration, option in zip(operation.all_options, options, strict=True)
        if isinstance(option, str)
    )


def compiled(function: str, dtype: str, target: str, definitions: str = "") -> Path:
    """Kernels take long to compile, so each function has its own module. On the CPU, one has them all."""
    scalar: str = dtype if dtype in _TYPES else "float32"
    together: bool = target == CPU and not definitions
    name: str = "all" if together else function
    if definitions:
        name += "-" + hashlib.sha256(definitions.encode()).hexdigest()[:16]
    exports: str = " ".join(f"BATCHOL_EXPORT({each})" for each in (FUNCTIONS if together else [function]))
    definitions += (
        f"#define BATCHOL_POLICY batchol::{'Host' if target == CPU else 'Automatic'}\n"
        f"#define BATCHOL_SCALAR {_TYPES[scalar]}\n"
        f"#define BATCHOL_FUNCTIONS {exports}\n"
    )
    flags: list[str] = ["-Wno-deprecated-gpu-targets"] if target == CPU else [f"-arch={target}"]
    return _cache.library(f"{name}.{scalar}", target, "module.cu", definitions, flags)


@functools.cache
def load(function: str, dtype: str, target: str, definitions: str) -> Entry:
    module: ctypes.CDLL = ctypes.CDLL(str(compiled(function, dtype, target, definitions)))
    return Entry(
        ctypes.CFUNCTYPE(ctypes.c_int64, ctypes.c_char_p, ctypes.c_char_p)((f"batchol_{function}", module)),
        ctypes.CFUNCTYPE(ctypes.c_char_p)(("batchol_error", module)),
    )
