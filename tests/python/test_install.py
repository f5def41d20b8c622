"""What the installed package can do by itself."""

import importlib.metadata
import os
import subprocess
import sys
from pathlib import Path

import pytest

import batchol
from batchol import _prebuilt

ROOT = Path(__file__).parents[2]


def run_without_nvcc(folder, *arguments):
    env = {**os.environ, "CUDA_HOME": str(folder), "BATCHOL_CACHE_DIR": str(folder), "XDG_CACHE_HOME": str(folder)}
    outcome = subprocess.run([sys.executable, *arguments], env=env, capture_output=True, text=True, check=False)
    assert outcome.returncode == 0, outcome.stderr
    assert not list(folder.iterdir())
    return outcome.stdout


@pytest.mark.parametrize(
    ("module", "then"),
    [
        ("numpy", "assert not {'torch', 'jax'} & sys.modules.keys()"),
        ("jax.numpy", ""),
        (
            "torch",
            "batchol.cholesky(a.requires_grad_()).real.sum().backward(); assert 'torch._dynamo' not in sys.modules",
        ),
    ],
    ids=["numpy", "jax", "torch"],
)
def test_the_cpu_works_at_once_with_no_toolkit(tmp_path, module, then):
    program = f"""if True:
        import sys, batchol, {module} as xp
        for dtype in xp.float32, xp.float64, xp.complex64, xp.complex128:
            a = 4 * xp.eye(1, dtype=dtype)
            print(batchol.cholesky(a).real.item())
        {then}"""
    assert run_without_nvcc(tmp_path, "-c", program).split() == ["2.0"] * 4


def test_a_wheels_kernels_need_no_toolkit(tmp_path):
    libraries = [library for library in _prebuilt.libraries() if "cpu" not in library.targets]
    if not libraries:
        pytest.skip("the package was built for no GPU")
    for library in libraries:
        function, dtype = library.provides[-1].split(".")
        command = ["-m", "batchol", "compile", "--function", function, "--dtype", dtype, "--target", "sm_90", "sm_130"]
        assert run_without_nvcc(tmp_path, *command) == f"{library.path}\n"
        assert f"  {library.file} for {library.targets[0]}" in run_without_nvcc(tmp_path, "-m", "batchol", "info")


def test_code_serves_its_generation_and_ptx_all_later_ones():
    library = _prebuilt.Library("", [], ["sm_86", "sm_100", "compute_120"], 13)
    targets = ["cpu", "sm_75", "sm_80", "sm_86", "sm_89", "sm_90", "sm_103", "sm_110", "sm_121", "sm_130"]
    assert list(filter(library.runs_on, targets)) == ["sm_86", "sm_89", "sm_103", "sm_121", "sm_130"]


def test_a_module_compiles_for_a_gpu():
    command = ["-m", "batchol", "compile", "--target", "sm_75", "--dtype", "float32", "--function", "logdet"]
    assert b"mark_items" in Path(subprocess.check_output([sys.executable, *command], text=True).strip()).read_bytes()


def test_the_version_and_the_licence_are_the_librarys():
    assert f"\n## {batchol.__version__.removesuffix('.0')}\n" in (ROOT / "docs/changelog.md").read_text()
    assert importlib.metadata.version("batchol") == batchol.__version__
    assert importlib.metadata.distribution("batchol").read_text("licenses/LICENSE") == (ROOT / "LICENSE").read_text()
