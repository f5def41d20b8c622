"""The reference is that of the docstrings, and the examples in the docs give what they show."""

import doctest
import re
import runpy
from pathlib import Path

import numpy as np
import pytest

import batchol

ROOT = Path(__file__).parents[2]


def test_the_reference_is_current(capsys):
    runpy.run_path(str(ROOT / "docs" / "reference.py"), run_name="__main__")
    page = (ROOT / "docs" / "python-reference.md").read_text()
    assert capsys.readouterr().out == page, "run docs/reference.py >docs/python-reference.md"
    assert sorted(re.findall(r"### (\w+)", page)) == batchol._functions.__all__


@pytest.mark.parametrize("name", batchol._functions.__all__)
def test_each_function_has_shapes_and_an_example_that_is_right(name):
    text = getattr(batchol, name).__doc__
    assert "Shapes: " in text
    outcome = doctest.DocTestRunner().run(
        doctest.DocTestParser().get_doctest(text, {"batchol": batchol, "np": np}, name, None, None)
    )
    assert outcome.attempted > 0
    assert outcome.failed == 0


def run_blocks(page):
    """The names that the page's Python blocks leave behind."""
    names = {}
    for block in re.findall(r"```python\n(.*?)```", (ROOT / page).read_text(), re.DOTALL):
        exec(block, names)
    return names


def test_the_readmes_example_is_right():
    np.testing.assert_allclose(run_blocks("README.md")["x"], np.ones((1000, 2)))


def test_the_guide_learns_the_length_scales():
    names = run_blocks("docs/guide.md")
    assert (names["log_lengths"].exp() / names["true_lengths"]).median().item() == pytest.approx(1, abs=0.1)
    assert names["info"].tolist() == [0, 2]
