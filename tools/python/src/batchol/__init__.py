"""Batched Cholesky factorization for NumPy, CuPy, PyTorch, JAX and other DLPack arrays.

Each function takes arrays of shape (..., n, n), and gives arrays of the same kind.
"""

from batchol._functions import *  # noqa: F403
from batchol._version import __version__ as __version__
