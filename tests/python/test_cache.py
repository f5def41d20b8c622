"""Compiling at first use. Most cases have a stand-in for nvcc, which copies a module that the real one has made."""

import importlib.metadata
import os
import re
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest

import batchol

FACTOR = [sys.executable, "-c", "import batchol, numpy; print(batchol.cholesky(4 * numpy.eye(1)))"]
COMPILE = [sys.executable, "-m", "batchol", "compile"]


@pytest.fixture(scope="module")
def module():
    return subprocess.check_output([*COMPILE, "--target", "cpu", "--dtype", "float64"], text=True).strip()


class Toolkit:
    def __init__(self, folder, module):
        self.nvcc = folder / "bin" / "nvcc"
        self.nvcc.parent.mkdir()
        self.log = folder / "log"
        self.log.touch()
        self.module = module
        self.env = {**os.environ, "CUDA_HOME": str(folder), "BATCHOL_CACHE_DIR": str(folder / "a cache")}
        self.env.pop("BATCHOL_QUIET", None)
        self.install()

    def install(self, version="13.0.1", midway=":"):
        self.nvcc.write_text(
            f'#!/bin/bash\n[[ $1 == --version ]] && exec echo V{version}\necho part >"${{@: -1}}"\n'
            f'echo "$*" >>{self.log}\n{midway}\ncp {self.module} "${{@: -1}}"\n'
        )
        self.nvcc.chmod(0o755)

    def start(self, command=FACTOR):
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
        return subprocess.Popen(command, env=self.env, text=True, start_new_session=True, **pipes)

    def run(self, command=FACTOR):
        return self.start(command).communicate()

    def calls(self):
        return self.log.read_text().splitlines()


@pytest.fixture
def toolkit(tmp_path, module):
    return Toolkit(tmp_path, module)


def test_processes_share_one_compilation_and_one_line(toolkit):
    toolkit.install(midway="sleep 1")
    outputs = [process.communicate() for process in [toolkit.start() for _ in range(4)]]
    assert [out for out, _ in outputs] == ["[[2.]]\n"] * 4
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
    assert toolkit.run()[0] == "[[2.]]\n"
    assert len(toolkit.calls()) == 2


def test_the_key_has_the_release_the_target_and_the_toolkit(toolkit):
    command = [*COMPILE, "--target", "sm_80", "sm_90", "--dtype", "float32", "--function", "cholesky"]
    paths = toolkit.run(command)[0].splitlines()
    toolkit.install(version="12.8.0")
    paths += toolkit.run(command)[0].splitlines()
    assert len(set(paths)) == len(toolkit.calls()) == 4
    assert sum("-arch=sm_80" in call for call in toolkit.calls()) == 2
    assert all(f"/{batchol.__version__}-" in path for path in paths)


def test_a_filled_cache_needs_no_compiler_and_an_empty_one_says_what_to_install(toolkit):
    toolkit.nvcc.unlink()
    assert "nvcc is missing. Install the CUDA Toolkit" in toolkit.run()[1]
    toolkit.install()
    toolkit.run([*COMPILE, "--target", "cpu"])
    toolkit.nvcc.unlink()
    assert toolkit.run() == ("[[2.]]\n", "")


def test_a_compilers_complaint_is_passed_on_and_not_kept(toolkit):
    toolkit.install(midway="echo 'gcc: No such file or directory' >&2; exit 1")
    assert re.search(r"needs GCC 11 or newer:\ngcc: No such file", toolkit.run()[1])
    toolkit.install()
    assert toolkit.run()[0] == "[[2.]]\n"


def test_a_module_compiles_for_a_gpu():
    command = [*COMPILE, "--target", "sm_90", "--dtype", "complex64", "--function", "logdet"]
    assert b"mark_items" in Path(subprocess.check_output(command, text=True).strip()).read_bytes()


def test_the_version_is_the_librarys():
    cmake = (Path(__file__).parents[2] / "CMakeLists.txt").read_text()
    assert f"project(batchol VERSION {batchol.__version__} " in cmake
    assert importlib.metadata.version("batchol") == batchol.__version__
