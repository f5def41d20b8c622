"""Puts batchol in the place of PyTorch's own kernels. Their callers, derivatives and transforms stay as they are."""

import threading
import warnings
from collections.abc import Callable
from typing import Any, Self

import torch
from torch import Tensor

from batchol._errors import ArgumentTypeError, ArgumentValueError
from batchol._torch import autograd, private

_KEY: str = "CUDA"

# PyTorch's results are column-major, which compiled programs rely on. So these solve the transposed problems.


def _cholesky_ex(A: Tensor, *, upper: bool = False, check_errors: bool = False) -> tuple[Tensor, Tensor]:
    factor, info = autograd.call("cholesky", (_transposed(A),), (not upper, False))
    if check_errors:
        private.check_info(info, "linalg.cholesky_ex", is_matrix=A.dim() == 2)
    return factor.mT, info


def _cholesky_solve(B: Tensor, L: Tensor, upper: bool = False) -> Tensor:
    return autograd.call("cholesky_solve", (_unexpanded(L, B), B), (upper,))[0].mT.contiguous().mT


def _cholesky_inverse(L: Tensor, upper: bool = False) -> Tensor:
    """On a GPU, PyTorch's does not raise for a singular factor."""
    return autograd.call("cholesky_inverse", (_transposed(L),), (not upper, True))[0].mT


def _solve_triangular(A: Tensor, B: Tensor, *, upper: bool, left: bool = True, unitriangular: bool = False) -> Tensor:
    name: str = "solve_triangular_right" if left else "solve_triangular"
    arrays: tuple[Tensor, Tensor] = (_transposed(_unexpanded(A, B)), _transposed(B))
    return autograd.call(name, arrays, (not upper, not left, False, unitriangular))[0].mT


def _transposed(x: Tensor) -> Tensor:
    """What is no matrix stays, to be refused."""
    return x.mT if x.dim() >= 2 else x


def _unexpanded(matrices: Tensor, sides: Tensor) -> Tensor:
    """Undoes an `expand` to the batch of the right-hand sides, so that the matrices are seen to be shared."""
    for axis in range(-min(matrices.dim(), sides.dim()), -2):
        if matrices.stride(axis) == 0 and matrices.shape[axis] == sides.shape[axis] > 1:
            matrices = matrices.narrow(axis, 0, 1)
    return matrices


_KERNELS: dict[str, Callable[..., Any]] = {
    "linalg_cholesky_ex": _cholesky_ex,
    "cholesky_solve": _cholesky_solve,
    "cholesky_inverse": _cholesky_inverse,
    "linalg_solve_triangular": _solve_triangular,
}


def _replace_kernels() -> torch.library.Library:
    library: torch.library.Library = torch.library.Library("aten", "IMPL")

    def replace(name: str, ours: Callable[..., Any]) -> None:
        theirs: Any = torch.library.get_kernel(f"aten::{name}", _KEY)

        def kernel(keys: Any, *args: Any, **kwargs: Any) -> Any:
            try:
                with private.below_autograd(), torch.no_grad():
                    return ours(*args, **kwargs)
            except (ArgumentTypeError, ArgumentValueError):
                return theirs.call_boxed(keys, *args, **kwargs)

        library.impl(name, kernel, _KEY, with_keyset=True, allow_override=True)

    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "(?s).*Overriding a previously registered kernel")
        for name, ours in _KERNELS.items():
            replace(name, ours)
    return library


class patch:
    """Runs PyTorch's own functions on batchol for CUDA tensors, in every thread and inside other libraries.

    They are `linalg.cholesky`, `linalg.cholesky_ex`, `cholesky_solve`, `cholesky_inverse` and
    `linalg.solve_triangular`. What batchol cannot take goes to PyTorch. The patch is on from this call until its `with`
    block ends, or until `undo()`; without either it stays on.
    """

    _lock: threading.Lock = threading.Lock()
    _active: set["patch"] = set()  # noqa: RUF012
    _library: torch.library.Library | None = None

    def __init__(self) -> None:
        with patch._lock:
            if patch._library is None:
                patch._library = _replace_kernels()
            patch._active.add(self)

    def undo(self) -> None:
        """PyTorch's kernels return when no patch is left on."""
        with patch._lock:
            patch._active.discard(self)
            if not patch._active and patch._library is not None:
                private.destroy(patch._library)
                patch._library = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.undo()
