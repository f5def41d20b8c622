"""Compiling at first use, by a copy of the package that has no modules of its own.

Most cases have a stand-in for nvcc, which copies a module that the real one has made.
"""

import os
import re
import shutil
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest

import batchol
from batchol import _modules

FACTOR = "import batchol, numpy; print(batchol.cholesky(4 * numpy.eye(1)))"
FACTORED = "[[2.]]\n"
PYTHON = [sys.executable, "-c"]
COMPILE = [sys.executable, "-m", "batchol", "compile"]
FOR_GPU = [*COMPILE, "--dtype", "float32", "--function", "cholesky", "--target"]
INFO = [sys.executable, "-m", "batchol", "info"]


@pytest.fixture(scope="module")
def package(tmp_path_factory):
    folder = tmp_path_factory.mktemp("package")
    shutil.copytree(Path(batchol.__file__).parent, folder / "batchol", ignore=shutil.ignore_patterns("prebuilt"))
    return folder


class Toolkit:
    def __init__(self, folder, package):
        self.folder = folder
        self.nvcc = folder / "bin" / "nvcc"
        self.nvcc.parent.mkdir()
        self.log = folder / "log"
        self.log.touch()
        self.cache = folder / "a cache"
        self.env = {**os.environ, "PYTHONPATH": str(package), "CUDA_HOME": str(folder)}
        self.env |= {"BATCHOL_CACHE_DIR": str(self.cache), "XDG_CACHE_HOME": str(folder / "own")}
        self.env.pop("BATCHOL_QUIET", None)
        self.install()
        self.install_driver(13020)

    def install(self, version="13.0.1", midway=":"):
        module = _modules.compiled("cholesky", "float64", "cpu")
        self.nvcc.write_text(
            f"#!/bin/bash\n[[ $1 == --version ]] && exec echo V{version}\n"
            '[[ $1 == --list-gpu-code ]] && exec echo sm_80 sm_90\necho part >"${@: -1}"\n'
            f'echo "$*" >>{self.log}\n{midway}\ncp "{module}" "${{@: -1}}"\n'
        )
        self.nvcc.chmod(0o755)

    def move_to_pip(self, other_versions=()):
        """A part whose version is None is left out."""
        versions = dict.fromkeys(["cuda-nvcc", "cuda-crt", "nvvm", "nvtx"], "13.5.79")
        versions |= {"cuda-runtime": "13.5.76", "cuda-cccl": "13.3.5.0.6", **dict(other_versions)}
        for part, version in versions.items():
            if version is not None:
                record = self.folder / f"nvidia_{part.replace('-', '_')}-{version}.dist-info"
                record.mkdir()
                (record / "METADATA").write_text(f"Name: nvidia-{part}\nVersion: {version}\n")
        (self.folder / "nvidia" / "cu13" / "bin").mkdir(parents=True)
        self.nvcc.rename(self.folder / "nvidia" / "cu13" / "bin" / "nvcc")
        self.env["PYTHONPATH"] += f":{self.folder}"

    def install_driver(self, version):
        source = f"""
            int cuDriverGetVersion(int* version) {{ *version = {version}; return 0; }}
            int cuInit(unsigned flags) {{ return 0; }}
            int cuDeviceGetCount(int* count) {{ *count = 1; return 0; }}
            int cuDeviceGet(int* device, int index) {{ *device = index; return 0; }}
            int cuDeviceGetName(char* name, int size, int device) {{ __builtin_strcpy(name, "A GPU"); return 0; }}
            int cuDeviceGetAttribute(int* value, int what, int device) {{ *value = what == 75 ? 8 : 6; return 0; }}"""
        command = ["gcc", "-shared", "-fPIC", "-x", "c", "-", "-o", self.folder / "libcuda.so.1"]
        subprocess.run(command, input=source, text=True, check=True)
        self.env["LD_LIBRARY_PATH"] = str(self.folder)

    def start(self, command=(*PYTHON, FACTOR)):
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
        return subprocess.Popen(command, env=self.env, text=True, start_new_session=True, **pipes)

    def run(self, command=(*PYTHON, FACTOR)):
        return self.start(command).communicate()

    def calls(self):
        return self.log.read_text().splitlines()


@pytest.fixture
def toolkit(tmp_path, package):
    return Toolkit(tmp_path, package)


def test_processes_share_one_compilation_and_one_line(toolkit):
    toolkit.install(midway="sleep 1")
    outputs = [process.communicate() for process in [toolkit.start() for _ in range(4)]]
    assert [out for out, _ in outputs] == [FACTORED] * 4
    assert re.fullmatch(r"batchol: compiling .*\n", "".join(err for _, err in outputs))
    assert len(toolkit.calls()) == 1


def test_a_kill_leaves_nothing_in_the_way(toolkit):
    toolkit.install(midway="sleep 60")
    process = toolkit.start()
    while not toolkit.calls() and process.poll() is None:
        time.sleep(0.02)
    os.killpg(process.pid, signal.SIGKILL)
    process.communicate()
    toolkit.install()
    assert toolkit.run()[0] == FACTORED
    assert len(toolkit.calls()) == 2


def test_the_key_has_the_release_and_the_target(toolkit):
    paths = toolkit.run([*FOR_GPU, "sm_80", "sm_90"])[0].splitlines()
    assert len(set(paths)) == len(toolkit.calls()) == 2
    assert sum("-arch=sm_80" in call for call in toolkit.calls()) == 1
    assert all(f"/{batchol.__version__}-" in path for path in paths)


def test_a_filled_cache_needs_no_compiler_and_an_empty_one_says_what_to_install(toolkit):
    toolkit.nvcc.unlink()
    without_pips = "import batchol._toolkit; batchol._toolkit._NVCC = 'absent'\n"
    assert 'nvcc is missing. Run pip install "batchol[nvcc]"' in toolkit.run([*PYTHON, without_pips + FACTOR])[1]
    toolkit.install()
    toolkit.run([*COMPILE, "--target", "cpu"])
    toolkit.nvcc.unlink()
    assert toolkit.run() == (FACTORED, "")


def test_a_compilers_complaint_is_passed_on_and_not_kept(toolkit):
    toolkit.install(midway="echo 'gcc: No such file or directory' >&2; exit 1")
    assert re.search(r"needs GCC 11 or newer:\ngcc: No such file", toolkit.run()[1])
    toolkit.install()
    assert toolkit.run()[0] == FACTORED


@pytest.mark.parametrize("kept", [0, 0.5, 0.999])
def test_a_damaged_module_is_built_again(toolkit, kept):
    toolkit.run()
    (module,) = toolkit.cache.rglob("*.so")
    os.truncate(module, int(kept * module.stat().st_size))
    assert "all.float64 for cpu, from CUDA 13, damaged" in toolkit.run(INFO)[0]
    assert toolkit.run()[0] == FACTORED
    assert toolkit.run() == (FACTORED, "")
    assert len(toolkit.calls()) == 2


def test_a_file_system_may_have_no_locks(toolkit):
    no_locks = "import fcntl\ndef flock(*_): raise OSError(38, 'Function not implemented')\nfcntl.flock = flock\n"
    assert toolkit.run([*PYTHON, no_locks + FACTOR])[0] == FACTORED
    assert toolkit.run() == (FACTORED, "")


def refusing_writes(*patterns):
    """Stands in for permissions, which do not hold for root."""
    return f"""if True:
        import fnmatch, os, sys
        def check(event, arguments):
            writes = event == "os.mkdir" or (event == "open" and arguments[2] & (os.O_WRONLY | os.O_RDWR))
            if writes and any(fnmatch.fnmatch(str(arguments[0]), pattern) for pattern in {patterns}):
                raise PermissionError(13, "Permission denied", arguments[0])
        sys.addaudithook(check)
    \n{FACTOR}"""


@pytest.mark.parametrize(
    ("refused", "kept_in"),
    [(["*.lock"], ["a cache"]), (["*/a cache*"], ["own"]), (["*/a cache*", "*/own*"], [])],
)
def test_the_cache_may_be_another_users(toolkit, refused, kept_in):
    toolkit.run([*COMPILE, "--target", "cpu", "--dtype", "float32"])
    assert toolkit.run([*PYTHON, refusing_writes(*refused)])[0] == FACTORED
    assert [path.relative_to(toolkit.folder).parts[0] for path in toolkit.folder.rglob("all.float64.*so")] == kept_in


def test_a_read_only_cache_is_used_whatever_nvcc_there_is(toolkit):
    toolkit.run()
    toolkit.install(version="12.8.0")
    assert toolkit.run([*PYTHON, refusing_writes("*/a cache*", "*/own*")]) == (FACTORED, "")
    assert len(toolkit.calls()) == 1


@pytest.mark.parametrize(
    ("target", "driver", "message"),
    [
        ("sm_130", 13020, r"for sm_130, which CUDA 13.0.1 \(.*\) does not know; set CUDA_HOME"),
        ("sm_70", 13020, "needs a GPU of sm_75 or newer, not sm_70"),
        ("sm_90", 12040, "driver runs only CUDA 12.4. Update it to 580 or newer, or set CUDA_HOME"),
    ],
)
def test_an_unknown_gpu_or_an_old_driver_is_named_before_any_compiling(toolkit, target, driver, message):
    toolkit.install_driver(driver)
    assert re.search(message, toolkit.run([*FOR_GPU, target])[1])
    assert not toolkit.calls()


def test_an_old_driver_gets_modules_from_an_old_toolkit(toolkit):
    newer = toolkit.run([*FOR_GPU, "sm_90"])[0]
    toolkit.install_driver(12040)
    toolkit.install(version="12.8.0")
    assert toolkit.run([*FOR_GPU, "sm_90"])[0] == newer.replace(".cuda13.", ".cuda12.") != newer


def test_nvcc_may_come_from_pip(toolkit):
    toolkit.move_to_pip()
    assert toolkit.run()[0] == FACTORED
    assert f"-L{toolkit.folder}/nvidia/cu13/lib " in toolkit.calls()[0]


@pytest.mark.parametrize(
    ("versions", "cause"),
    [
        ({"cuda-cccl": None}, "lacks nvidia-cuda-cccl"),
        ({"cuda-runtime": "13.0.96"}, "does not match nvidia-cuda-runtime 13.0.96"),
    ],
    ids=["as JAX installs it", "after PyTorch's install"],
)
def test_an_nvcc_from_pip_that_cannot_compile_is_named_with_the_way_out(toolkit, versions, cause):
    toolkit.move_to_pip(versions)
    assert f'but pip\'s nvcc 13.5.79 {cause}. Run pip install "batchol[nvcc]"' in toolkit.run()[1]
    assert cause in toolkit.run(INFO)[0]
    assert not toolkit.calls()


def test_info_names_the_gpus_the_driver_and_the_modules(toolkit):
    toolkit.run([*FOR_GPU, "sm_80"])
    lines = toolkit.run(INFO)[0].splitlines()
    assert lines[0].startswith(f"batchol {batchol.__version__}, in ")
    assert lines[1:4] == ["driver: for CUDA 13.2", "GPU 0: A GPU, sm_86", f"nvcc: 13.0.1, {toolkit.nvcc}"]
    assert lines[5].startswith(f"modules in the cache, {toolkit.cache}")
    assert lines[6] == "  cholesky.float32 for sm_80, from CUDA 13"
