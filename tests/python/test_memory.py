"""No result shows memory that the call did not write: calls on memory with different marks give the same bytes."""

import functools
import importlib
import inspect

import numpy as np
import pytest
from support import DTYPES, Case, Draw, cases, on_frameworks, on_host

import batchol
from batchol import _arrays, _eager

CAN_RAISE = {
    name for name in batchol._functions.__all__ if "check_errors" in str(inspect.signature(getattr(batchol, name)))
}

# XLA's allocator cannot be replaced. Its calls run the same modules.
pytestmark = on_frameworks("numpy", "cupy", "torch")


class Marking:
    """Stands between a call and its framework. It marks what that allocates, and keeps all results, hidden ones too."""

    def __init__(self, monkeypatch, framework):
        self.mark, self.allocated, self.framework = 0, [], framework
        library = (
            importlib.import_module("batchol._torch.kernels")._Tensors if framework.name == "torch" else _arrays._NumPy
        )
        allocator = library.allocator

        def marked(own, shape, dtype, device):
            array = allocator(own, shape, dtype, device)()
            array[...] = self.mark
            if dtype != "uint8":  # scratch
                self.allocated.append(array)
            return array

        monkeypatch.setattr(library, "allocator", lambda *arguments: functools.partial(marked, *arguments))
        # Calls that were prepared before would keep their allocators.
        monkeypatch.setattr(_eager, "_prepare", _eager._prepare.__wrapped__)

    def bytes_of(self, case, inputs, mark):
        self.mark, self.allocated = mark, []
        options = case.options | ({"check_errors": False} if case.name in CAN_RAISE else {})
        results = getattr(batchol, case.name)(*map(self.framework, inputs), **options)
        arrays = [*(results if isinstance(results, tuple) else [results]), *self.allocated]
        return [on_host(array).tobytes() for array in arrays]

    def check(self, case, inputs):
        assert self.bytes_of(case, inputs, 77) == self.bytes_of(case, inputs, 99), case.name


@pytest.fixture
def marking(monkeypatch, framework):
    return Marking(monkeypatch, framework)


def every_function(dtype, upper, batch, n, k):
    draw = Draw(dtype)
    some = [
        *cases(dtype, upper, batch, n, k),
        Case("cholesky_residual", (draw.definite(*batch, n), draw.factor(*batch, n)), None, {"upper": upper}),
        Case("pivoted_cholesky", (draw.definite(*batch, n),), None, {"upper": upper, "max_rank": 1}),
        Case("least_squares", (draw.any(*batch, n + 3, n), draw.any(*batch, n + 3, k)), None),
        Case("least_squares", (draw.any(*batch, 0, n), draw.any(*batch, 0, k)), None),
        Case("summarize", (np.ones((*batch, n), "int32"),), None),
    ]
    assert {case.name for case in some} == set(batchol._functions.__all__) - {"transform_reduce"}
    return some


def spoilt(x, value, row):
    """The first item has `value` on the diagonal, and zeros beside it."""
    x = x.copy()
    if x.ndim > 2 and min(x.shape[-2:]) > row:
        x[0, ..., row, :] = x[0, ..., :, row] = 0
        x[0, ..., row, row] = value
    return x


@pytest.mark.parametrize("dtype", DTYPES)
@pytest.mark.parametrize(("upper", "n"), [(False, 3), (True, 40)])
def test_failed_items_are_written(marking, dtype, upper, n):
    for case in every_function(dtype, upper, (2,), n, 2):
        for value, row in [(-1, 0), (0, 1), (np.nan, n - 2)]:
            marking.check(case, [spoilt(x, value, row) for x in case.inputs])


@pytest.mark.parametrize(("batch", "n", "k"), [((2,), 3, 2), ((0,), 3, 2), ((2,), 0, 2), ((2,), 3, 0), ((), 0, 0)])
def test_sound_and_empty_items_are_written(marking, batch, n, k):
    for case in every_function("float64", False, batch, n, k):
        marking.check(case, case.inputs)


@pytest.mark.parametrize("n", [0, 3])
def test_a_reduction_is_written(marking, n):
    options = {"init": 0, "reduce": "max(a, b)", "transform": "abs(x) * row"}
    case = Case("transform_reduce", (Draw("complex64").any(2, n, n),), None, options)
    marking.check(case, case.inputs)
