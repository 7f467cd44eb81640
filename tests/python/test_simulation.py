"""A simulation as Python sees it, used well and badly."""

import copy
import io
import json
import os
import signal
import subprocess
import sys
import threading
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

import rsbflow
from harness import CONFIGS, read_csv
from support import assert_same_bits, cavity, disc, stream

pytestmark = pytest.mark.filterwarnings("ignore::rsbflow.FlowWarning")


def test_a_run_gives_the_commands_results(simulate, run, tmp_path, monkeypatch):
    command = run(CONFIGS / "cavity.cfg", "parameters.N=16", "time.end=0.5")
    monkeypatch.chdir(tmp_path / "run1")
    before = set(os.listdir())
    changes = {"parameters.N": np.int64(16), "time.end": "1/2", "output.pictures": []}
    sim = simulate(CONFIGS / "cavity.cfg", set=changes)
    sim.run()
    assert set(os.listdir()) == before
    snapshot = command.snapshot()
    for name in ("velocity", "pressure", "vorticity"):
        assert np.array_equal(sim.field(name), snapshot[name])
    assert np.array_equal(sim.x, snapshot["x"]) and np.array_equal(sim.y, snapshot["y"])
    assert list(sim.history) == list(command.history)
    assert sim.history["kinetic_energy"] == pytest.approx(command.history["kinetic_energy"], 1e-14)
    assert sim.summary.keys() == command.summary.keys()
    assert (sim.time, sim.summary["status"]) == (0.5, "finished")


def test_text_in_a_dict_stays_text(simulate, tmp_path):
    table = tmp_path / 'say "é" # @include.csv'
    table.write_text("t,q\n0,2\n1,2\n")
    sim = simulate(cavity(tables={"q": table}, controls={"U": "q(0)"}))
    assert sim.controls["U"] == 2
    with pytest.raises(rsbflow.CaseError, match="expected a number|expected an operator"):
        simulate(cavity(time={"end": '1"; steps = "2'}))


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"tiem": {}}, "did you mean 'time'"),
        ({"time": {"end": float("nan")}}, "time.end: expected a finite number"),
        ({"time": {"end": None}}, "time.end: expected"),
        ({"time": {"end = 1; dt": 2}}, "a setting's name"),
        ({"time": {"end": True}}, "time.end: expected a number"),
    ],
)
def test_a_bad_case_names_its_fault(simulate, change, message):
    with pytest.raises(rsbflow.CaseError, match=message):
        simulate(cavity(**change))


@pytest.mark.parametrize("every", [1, 4])
def test_the_history_grows_and_what_was_kept_stays(simulate, tmp_path, every):
    with simulate(cavity(), set={"output.history_every": every}, output=tmp_path / "out") as sim:
        kept = []
        for _ in range(12):
            sim.advance(0.07)
            kept.append((sim.history["time"], sim.history["time"].copy(), sim.field("pressure")))
            assert sim.history["time"][-1] == sim.time == sim.history.last("dt", "time")[1]
        times = sim.history["time"]
    assert all(np.array_equal(view, values) for view, values, _ in kept)
    assert np.array_equal(times, read_csv(tmp_path / "out" / "history.csv")["time"])
    assert np.isfinite(kept[0][2]).all()
    with pytest.raises(ValueError, match="read-only"):
        times[0] = 1


def test_a_cleared_history_holds_only_what_came_since(simulate, tmp_path):
    with simulate(cavity(), output=tmp_path / "out") as sim:
        sim.history.clear()
        sim.advance(0.2)
        sim.history.clear()
        assert sim.history["time"].tolist() == [0.2]
        sim.advance(0.2)
        assert sim.history["time"][0] > 0.2
    steps = read_csv(tmp_path / "out" / "history.csv")["step"]
    assert np.array_equal(steps, np.arange(len(steps)))


def test_a_state_restores_the_same_bits_after_its_simulation_is_gone(simulate):
    first, other = simulate(cavity()), simulate(cavity())
    first.advance(0.2, {"U": -0.5})
    state = first.save()
    other.advance(0.5)
    assert other.history["time"][-1] == 0.5
    other.restore(state)
    for sim in first, other:
        sim.advance(0.2)
    assert_same_bits(first, other)
    first.close()
    other.restore(state)
    assert other.time == state.time == 0.2


def test_each_warning_comes_once(simulate):
    with pytest.warns(rsbflow.FlowWarning) as caught:
        sim = simulate(stream(viscosity=1e-4, bodies=disc()))
        for _ in range(6):
            sim.advance(0.2)
    texts = [str(warning.message) for warning in caught]
    assert len(texts) == len(sim.summary["warnings"]) > 1
    assert {warning.filename for warning in caught} == {__file__}


def test_a_failed_simulation_says_so_and_can_be_restored(simulate):
    sim = simulate(cavity(top={"type": "wall", "u": "sqrt(U)"}))
    state = sim.save()
    with pytest.raises(rsbflow.RunError, match="boundary.top.u: the value is not finite"):
        sim.advance(0.2, {"U": -1})
    with pytest.raises(rsbflow.RunError, match="has failed"):
        sim.field("pressure")
    assert sim.summary["status"] == "failed" and sim._repr_png_() is None
    sim.restore(state)
    sim.advance(0.2)
    assert sim.controls["U"] == 1


MISUSES = [
    lambda sim: sim.advance(float("nan")),
    lambda sim: sim.advance(-1),
    lambda sim: sim.advance("1"),
    lambda sim: sim.advance(None),
    lambda sim: sim.advance(0.1, {"V": 1}),
    lambda sim: sim.advance(0.1, {"U": float("inf")}),
    lambda sim: sim.advance(0.1, {"U": [1, 2]}),
    lambda sim: sim.advance(0.1, {3: 1}),
    lambda sim: sim.field("presure"),
    lambda sim: sim.field("pressure\0x"),
    lambda sim: sim.field(None),
    lambda sim: sim.picture("u_face"),
    lambda sim: sim.history["tiem"],
    lambda sim: sim.controls["V"],
    lambda sim: sim.controls.__setitem__("U", float("nan")),
    lambda sim: sim.restore(None),
    lambda sim: sim.restore(sim),
    lambda sim: sim.set_field("u_face", np.zeros((25, 16))),
    lambda sim: sim.set_field("u_face", np.zeros(400)),
    lambda sim: sim.set_field("u_face", np.zeros((16, 25, 1, 1))),
    lambda sim: sim.set_field("u_face", np.zeros((0, 25))),
    lambda sim: sim.set_field("u_face", 0),
    lambda sim: sim.set_field("u_face", None),
    lambda sim: sim.set_field("u_face", np.zeros((16, 25), complex)),
    lambda sim: sim.set_field(
        "velocity", np.where(np.arange(3) == 1, np.nan, np.ones((16, 24, 3)))
    ),
    lambda sim: sim.set_field("forcing_x", np.full((16, 24), np.inf)),
    lambda sim: sim.set_field("pressure", np.zeros((16, 24))),
    lambda sim: sim.set_field("x", sim.x),
    lambda sim: copy.deepcopy(sim),
    lambda sim: rsbflow.Ensemble([sim, sim]).advance(0.1),
    lambda sim: rsbflow.Ensemble([sim]).advance(0.1, {"U": [1, 2]}),
    lambda sim: rsbflow.Ensemble([sim, None]),
]


def test_no_misuse_changes_a_simulation_and_a_closed_one_refuses_all(simulate):
    sim, other = simulate(cavity()), simulate(cavity())
    for misuse in MISUSES:
        with pytest.raises((ValueError, TypeError, KeyError)):
            misuse(sim)
    rsbflow.Ensemble([sim, other]).advance(0.1)
    assert_same_bits(sim, other)
    twin = copy.copy(sim)
    sim.close()
    twin.close()
    for name in ("time", "x", "summary", "device"):
        with pytest.raises(rsbflow.CaseError, match="closed"):
            getattr(twin, name)
    for call in (
        sim.run,
        sim.save,
        sim.picture,
        rsbflow.Ensemble([other, sim]).run,
        lambda: sim.controls["U"],
    ):
        with pytest.raises(rsbflow.CaseError, match="closed"):
            call()
    assert other.time == 0.1


@pytest.mark.parametrize("members", [1, 3])
def test_ctrl_c_stops_a_long_call_during_which_other_threads_run(simulate, members):
    """The signal can only be sent if the call has released the GIL."""
    many = rsbflow.Ensemble(simulate(cavity()) for _ in range(members))
    threading.Timer(0.3, os.kill, (os.getpid(), signal.SIGINT)).start()
    with pytest.raises(KeyboardInterrupt):
        (many if members > 1 else many[0]).advance(1e9, {"U": 2})
    for sim in many:
        stopped, value = sim.time, sim.controls["U"]
        sim.advance(0.5)
        assert stopped > 0 and sim.history["time"][-1] == stopped + 0.5
        assert sim.controls["U"] == value == pytest.approx(1 + stopped / 1e9, rel=1e-14)


def test_threads_may_share_a_simulation(simulate):
    sim = simulate(cavity())
    work = [lambda: [sim.advance(0.125) for _ in range(4)], lambda: sim.field("velocity")] * 2
    threads = [threading.Thread(target=task) for task in work]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
    assert sim.time == 1


def test_a_program_that_just_ends_completes_its_folder(backend, tmp_path):
    arguments = f"{cavity(viscosity=1)}, backend='{backend}', output='o'"
    script = f"import rsbflow; s = rsbflow.Simulation({arguments}); s.advance(0.1)"
    ended = subprocess.run([sys.executable, "-c", script], cwd=tmp_path, capture_output=True)
    assert (ended.returncode, ended.stdout, ended.stderr) == (0, b"", b"")
    assert json.loads(Path(tmp_path / "o" / "summary.json").read_text())["time"] == 0.1


def test_a_notebook_shows_the_picture_that_a_run_would_write(simulate, tmp_path):
    pictures = {"output.pictures": [{"field": "velocity", "range": (0, 1)}]}
    sim = simulate(cavity(), set=pictures, output=tmp_path / "out")
    sim.run()
    assert sim._repr_png_() == sorted((tmp_path / "out").glob("velocity_*.png"))[-1].read_bytes()
    assert Image.open(io.BytesIO(sim.picture("pressure"))).text["time"] == "1"
