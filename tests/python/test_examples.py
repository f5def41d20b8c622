"""The examples that fit a model and plot it."""

import runpy
import sys
from pathlib import Path

import pytest
import torch


@pytest.fixture
def run(device, monkeypatch, capsys, tmp_path):
    """Runs one, checks its plot, and gives the words that it prints."""

    def run(name, *arguments):
        script, plot = Path(__file__).parents[2] / "docs" / "examples" / name, tmp_path / "plot.svg"
        monkeypatch.setattr(sys, "argv", [str(script), "--device", device, "--plot", str(plot), *arguments])
        runpy.run_path(str(script), run_name="__main__")
        assert "<svg" in plot.read_text()
        return capsys.readouterr().out.replace(",", "").split()

    yield run
    torch.set_default_dtype(torch.float32)


def test_a_mixture_is_fitted(run):
    words = run("mixture.py", "--points", "500", "--steps", "100")
    assert float(words[4]) > float(words[2]) + 1


def test_a_smoothers_noise_levels_are_learnt(run):
    words = run("learn_noise.py", "--steps", "1500")
    assert [float(words[1]), float(words[3])] == pytest.approx([0.05, 2], rel=0.2)
