"""The figures that the engineering examples give in their own comments."""

import subprocess
import sys

import numpy as np
import pytest

from harness import CONFIGS

pytestmark = pytest.mark.long


def test_the_stenosis_has_the_exact_stress_on_its_healthy_wall(run):
    steady = run(CONFIGS / "stenosis.cfg", "parameters.pulse=0", "parameters.period=0.4")
    assert steady.history["stress"][-1] == pytest.approx(0.8812, rel=0.005)
    pulsing = run(CONFIGS / "stenosis.cfg", "parameters.thinning=0")
    history, wall = pulsing.history, pulsing.table("surface_top")
    assert history["stress"][history["time"] > 0.8].max() == pytest.approx(1.161, rel=0.005)
    assert wall["osi"][wall["x"] < -0.005].max() == 0 and wall["osi"].max() > 0.4


def test_the_micromixer_is_its_drawing_and_has_its_yield(run):
    code = f"import rsbflow; rsbflow.outline('{CONFIGS}/micromixer.svg', 'own.csv', tolerance=0.2)"
    subprocess.run([sys.executable, "-c", code], cwd=run.folder, check=True)
    own, shipped = (
        np.loadtxt(path, delimiter=",", skiprows=1)
        for path in (run.folder / "own.csv", CONFIGS / "micromixer.csv")
    )
    assert own == pytest.approx(shipped, abs=1e-6)
    assert run(CONFIGS / "micromixer.cfg").history["yield"][-1] == pytest.approx(0.823, rel=0.02)


def test_the_rock(run):
    found = run(CONFIGS / "rock.cfg").summary["monitors"]
    assert found["permeability"]["last"] == pytest.approx(1e-8 / 532.55, rel=0.015)
    assert found["porosity"]["last"] == pytest.approx(0.5, rel=0.001)
