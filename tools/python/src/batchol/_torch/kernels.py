"""What the operators do with plain tensors, when they run."""

import functools
import math
from collections.abc import Sequence
from typing import Any

import torch
from torch import Tensor

from batchol import _eager, _modules
from batchol._operations import Operation, Options
from batchol._signature import Shape
from batchol._torch import private


class _Tensors:
    def describe(self, array: Tensor) -> tuple[Shape, Shape, torch.dtype, torch.device]:
        return array.shape, array.stride(), array.dtype, array.device

    def in_elements(self, strides: Shape, dtype: Any) -> Shape:
        return strides

    def target(self, device: torch.device) -> str | None:
        # A build for ROCm calls its GPUs "cuda" too.
        if device.type == "cuda" and torch.version.hip is None:
            return "sm_{}{}".format(*torch.cuda.get_device_capability(device))
        return _modules.CPU if device.type == "cpu" else None

    def stream(self, device: torch.device) -> int:
        return 0 if device.index is None else private.raw_stream(device.index)

    def pointer(self, array: Tensor) -> int:
        return array.data_ptr()

    def allocator(self, shape: Shape, dtype: str, device: torch.device) -> _eager.Allocator:
        strides: Shape = tuple(math.prod(max(size, 1) for size in shape[axis + 1 :]) for axis in range(len(shape)))
        return functools.partial(private.EMPTY_STRIDED[device.type], shape, strides, getattr(torch, dtype))

    def copy(self, array: Tensor, shape: Shape, upper: bool | None) -> Tensor:
        if array.data_ptr() % array.itemsize:
            # PyTorch's kernels may fault on these elements, so they move as bytes.
            array = array.new_empty(0).set_(
                array.untyped_storage().clone(), array.storage_offset(), array.shape, array.stride()
            )
        if upper is None:
            return (array if array.shape == shape else array.expand(shape)).clone(memory_format=torch.contiguous_format)
        return (torch.triu if upper else torch.tril)(array.expand(shape), out=array.new_empty(shape))


_TENSORS: _Tensors = _Tensors()
_DOUBLED: dict[torch.dtype, torch.dtype] = {torch.float32: torch.float64, torch.complex64: torch.complex128}


def _product(a: Tensor, b: Tensor) -> Tensor:
    """Where PyTorch would round single precision's operands, double stands in. All threads share its settings."""
    backend = torch.backends.cuda if a.is_cuda else torch.backends.mkldnn
    if a.dtype in _DOUBLED and backend.matmul.fp32_precision not in ("ieee", "none"):
        return (a.to(_DOUBLED[a.dtype]) @ b.to(_DOUBLED[a.dtype])).to(a.dtype)
    if torch.is_autocast_enabled(a.device.type):
        with torch.autocast(a.device.type, enabled=False):
            return a @ b
    return a @ b


def run(operation: Operation, tensors: Sequence[Tensor], options: Options) -> Sequence[Tensor]:
    if operation.name == "product":
        return (_product(*tensors).contiguous(),)
    if tensors[0].is_cuda and tensors[0].get_device() != private.current_device():
        with torch.cuda.device(tensors[0].device):
            return _eager.run(_TENSORS, operation, tensors, options)
    return _eager.run(_TENSORS, operation, tensors, options)
