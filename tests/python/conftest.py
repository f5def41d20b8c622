import gc
import os

import numpy as np
import pytest
from support import FRAMEWORKS, jax_device

# JAX reads these when it is imported, which not every test needs.
os.environ.update(JAX_ENABLE_X64="1", JAX_NUM_CPU_DEVICES="4")


@pytest.fixture(params=["cpu", pytest.param("cuda", marks=pytest.mark.gpu)])
def device(request):
    """For PyTorch."""
    return request.param


@pytest.fixture
def no_garbage():
    """For tests that capture a graph. Collecting an earlier test's graph or JAX program would end the capture."""
    gc.collect()


class Framework:
    """Calling it makes one of its arrays from a NumPy array."""

    def __init__(self, name, device):
        self.name, self.device, self.module = name, device, pytest.importorskip(name)
        #: What a failed item raises. Under JAX, none does.
        self.error = None if name == "jax" else (self.module if name == "torch" else np).linalg.LinAlgError

    def __call__(self, values, dtype=None):
        array = np.array(values, dtype, order="C")
        if self.name == "torch":
            return self.module.from_numpy(array).to(self.device)
        if self.name == "jax":
            return self.module.device_put(array, jax_device(self.device))
        return self.module.asarray(array)


@pytest.fixture(params=FRAMEWORKS)
def framework(request):
    return Framework(*request.param)


def pytest_runtest_setup(item):
    if item.get_closest_marker("gpu") and not pytest.importorskip("torch").cuda.is_available():
        pytest.skip("needs a GPU")
