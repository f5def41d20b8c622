"""The functions for PyTorch. Importing this registers the operators `torch.ops.batchol`, as loading a model needs."""

from batchol import _torch as _torch
from batchol._functions import *  # noqa: F403
from batchol._torch.patching import patch as patch
