"""Real ParaView opens what a run writes."""

import json
import os
import subprocess
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

from harness import OUTFLOW, ROOT, axis, cavity, pipe, side

pytestmark = pytest.mark.long


def pvbatch(*words):
    # Debian's ParaView finds its modules through the system's python3, so that comes first.
    environment = {**os.environ, "PATH": "/usr/bin:" + os.environ["PATH"]}
    # It connects to X more than once, and a busy server that resets in between turns it away.
    process = subprocess.run(
        ["xvfb-run", "-a", "-s", "-noreset", "pvbatch", *map(str, words)],
        capture_output=True,
        text=True,
        env=environment,
    )
    assert process.returncode == 0, process.stderr
    return process.stdout


@pytest.fixture
def result(run):
    x, y = axis(30, 3, "cluster = 3;"), "range = (1, 2); cells = 17;"
    made = run(cavity(x=x, y=y, time="end = 2;", extra="output = { every = 0.5; };"))
    made.folder = made.folder.rename(run.folder / "moved & renamed")
    return made


def test_paraview_finds_every_time_and_the_right_values(result):
    x, y = 2.31, 1.8
    script = Path(__file__).with_name("paraview_probe.py")
    lines = pvbatch(script, result.folder / "case.xdmf", x, y).splitlines()
    readers = [json.loads(line[6:]) for line in lines if line.startswith("FOUND")]
    assert len(readers) == 2
    for found in readers:
        assert found["times"] == [0, 0.5, 1, 1.5, 2]
        assert found["bounds"][:4] == [0, 3, 1, 2]
        for index in range(5):
            state = result.snapshot(index)
            cell = np.searchsorted(state["y"], y) - 1, np.searchsorted(state["x"], x) - 1
            assert found["velocity"][index] == pytest.approx(state["velocity"][cell])
            assert found["pressure"][index] == pytest.approx([state["pressure"][cell]])
        assert abs(found["velocity"][-1][0]) > 0.01


def test_the_render_script_draws_the_chosen_time(result):
    pictures = [result.folder / f"{time}.png" for time in (0, 2)]
    for picture in pictures:
        pvbatch(
            ROOT / "scripts/render.py", result.folder / "case.xdmf", picture, "--time", picture.stem
        )
    still, moving = (picture.read_bytes() for picture in pictures)
    assert moving.startswith(b"\x89PNG")
    assert len(moving) > 1.1 * len(still)


def test_a_pipe_is_turned_round_its_axis(run):
    result = run(
        pipe(axis(12, 3), axis(8), 0.1, "end = 1;", left=side("inflow", u=1), right=OUTFLOW)
    )
    picture = result.folder / "pipe.png"
    pvbatch(ROOT / "scripts/render.py", result.folder / "case.xdmf", picture, "--revolve", "270")
    pixels = np.asarray(Image.open(picture).convert("RGB"))[:650]
    assert (pixels.min(axis=2) < 250).mean() > 0.15
