"""What `torch.compile` must know. Importing this imports the compiler, which takes seconds, so only it does."""

from collections.abc import Sequence

import torch
from torch import Tensor

from batchol._operations import Options
from batchol._torch import autograd


# Dynamo refuses a Function that has a `jvp`. The compiler's later stages trace through this.
@torch.compiler.allow_in_graph  # type: ignore[untyped-decorator]
def call(name: str, tensors: Sequence[Tensor], options: Options) -> Sequence[Tensor]:
    return autograd.call(name, tensors, options)
