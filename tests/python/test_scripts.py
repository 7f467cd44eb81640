"""The example scripts and the manual's examples, on coarse grids."""

import re
import subprocess
import sys

import numpy as np
import pytest

from harness import ROOT

MANUAL = (ROOT / "docs" / "python.md").read_text()


@pytest.fixture
def script(backend, monkeypatch):
    if backend == "cpu":
        monkeypatch.setenv("CUDA_VISIBLE_DEVICES", "")

    def output(name, *words):
        path = ROOT / "python" / "examples" / f"{name}.py"
        return subprocess.check_output([sys.executable, "-W", "ignore", path, *words], text=True)

    return output


def numbers(text):
    return [float(word) for word in re.findall(r"-?\d+\.\d+(?:e-\d+)?", text)]


def test_the_controller_finds_poiseuilles_pressures(script):
    assert numbers(script("feedback")) == pytest.approx([0.5, 1.2, 1, 2.4], rel=3e-3)


def test_the_best_ellipse_is_slender(script):
    least, aspect, circles = numbers(script("shape", "20"))
    assert 3 < aspect < 9 and least < 0.75 * circles


def test_energy_moves_to_the_large_scales(script):
    k, first, last = np.loadtxt(script("spectrum", "64").splitlines()[1:], delimiter=",").T
    assert last.sum() < first.sum() and last[:4].sum() > 2 * first[:4].sum()


def test_ppo_runs_and_the_timings_count_steps(script):
    lines = script("ppo", "--envs=2", "--updates=2", "--actions=4", "--cells=3").splitlines()
    assert len(lines) == 3 and 2 < numbers(lines[2])[0] < 5
    assert len(re.findall(r"each of \d+ steps", script("timing", "2", "2", "3"))) == 3


@pytest.mark.parametrize("text", re.findall(r"(?s)```python\n(.*?)```", MANUAL), ids=lambda _: "")
def test_the_manuals_example_runs(script, text):
    assert numbers(subprocess.check_output([sys.executable, "-c", text], cwd=ROOT, text=True))


@pytest.mark.long
def test_ppo_lowers_the_drag(script, backend):
    if backend == "cpu":
        pytest.skip("the training takes hours without a GPU")
    before, after = numbers(script("ppo").splitlines()[-1])[:2]
    assert before == pytest.approx(3.19, rel=0.025) and after < 0.94 * before
