"""Fields that a program sets: on the host, and on the GPU through DLPack."""

import gc

import numpy as np
import pytest

import rsbflow
from harness import centres
from support import OUTFLOW, PERIODIC, assert_same_bits, box, cavity, disc, stream

pytestmark = pytest.mark.filterwarnings("ignore::rsbflow.FlowWarning")
DYE = [{"name": "c", "diffusivity": 0.01, "initial": "x*y", "buoyancy": (0.3, 1)}]
CASES = {
    "periodic": box(others=PERIODIC),
    "outflow": stream(top=OUTFLOW),
    "buoyant": cavity(scalars=DYE),
    "body": stream(bodies=disc(motion={"y": "0.1*t"})),
    "creeping": stream(viscosity=50),
}


@pytest.mark.parametrize("name", CASES)
def test_forcing_arrays_add_to_the_cases_own_as_a_formula_would(simulate, name):
    fixed = {"time.dt": 0.01}
    given = simulate(
        {
            **CASES[name],
            "forcing": {"x": "t + (t > 0.055)*sin(2*pi*y)", "y": "1 + (t > 0.055)*sin(4*pi*x/1.5)"},
        },
        set=fixed,
    )
    added = simulate({**CASES[name], "forcing": {"x": "t", "y": 1}}, set=fixed)
    added.advance(0.05)
    along_x = np.sin(2 * np.pi * centres(added.y))[:, None] + 0 * added.x
    added.set_field("forcing_x", along_x)
    added.set_field("forcing_y", np.tile(np.sin(4 * np.pi * centres(added.x) / 1.5), (16, 1)))
    added.advance(0.15)
    given.advance(0.2)
    assert np.array_equal(added.field("forcing_x"), along_x)
    for field in ("velocity", "pressure"):
        assert added.field(field) == pytest.approx(given.field(field), abs=2e-5)


def test_a_forcing_array_alone_sets_the_step_and_the_speed(simulate):
    """Kolmogorov's flow, u = f sin(k y) / (viscosity k^2), which is stable here."""
    sim = simulate(box(8, 64, 0.5, PERIODIC, time={"end": 100, "steady": 1e-6}))
    wave = np.sin(2 * np.pi * centres(sim.y))[:, None] * np.ones(8)
    sim.set_field("forcing_x", 30 * wave)
    sim.run()
    assert sim.summary["status"] == "steady"
    assert sim.field("velocity")[..., 0] == pytest.approx(30 / (2 * np.pi**2) * wave, abs=2e-3)


@pytest.mark.parametrize("name", CASES)
def test_states_with_and_without_a_forcing_array_restore_either_way(simulate, tmp_path, name):
    case = {**CASES[name], "forcing": {"y": 0.5}}
    forced, plain = simulate(case, output=tmp_path / "out"), simulate(case)
    forced.advance(0.05)
    before = forced.save()
    forced.set_field("forcing_y", np.random.default_rng(1).normal(size=(16, 24)))
    forced.advance(0.05)
    after = forced.save()
    forced.close()
    resumed, other = simulate(case, output=tmp_path / "out", resume=True), simulate(case)
    other.restore(after)
    for sim in resumed, other:
        sim.advance(0.05)
    assert np.array_equal(resumed.field("velocity"), other.field("velocity"))
    assert np.ptp(other.field("forcing_y")) > 1
    for sim in other, plain:
        sim.restore(before)
        sim.advance(0.1)
    assert_same_bits(other, plain)


def test_any_layout_and_type_of_array_sets_the_same_field(simulate):
    values = np.arange(16 * 24).reshape(16, 24)
    sim = simulate(cavity(scalars=DYE))
    for form in (
        values.tolist(),
        np.asfortranarray(values),
        values.astype(">f4"),
        values[::-1].copy()[::-1],
    ):
        sim.set_field("c", np.zeros((16, 24)))
        sim.set_field("c", form)
        assert np.array_equal(sim.field("c"), values)
    with pytest.raises(rsbflow.CaseError, match="16 x 24, with a row for each y; not 24 x 16"):
        sim.set_field("c", values.T)


def test_every_kernel_of_the_exchange_runs(simulate):
    """Short enough for the sanitizers."""
    sim = simulate(cavity(scalars=DYE, output={"fields": ["c_rms"], "average_from": 0}))
    sim.set_field("velocity", sim.field("velocity")[..., :2])
    sim.set_field("forcing_y", sim.field("c"))
    sim.advance(0.02)
    assert 0 < sim.field("c_rms").max() < 0.1


def test_on_the_cpu_a_device_field_is_numpys(cpu_run):
    sim = rsbflow.Simulation(cavity(), backend="cpu")
    assert np.array_equal(np.from_dlpack(sim.field("pressure", device=True)), sim.field("pressure"))


@pytest.fixture(params=["torch", "cupy", "jax.numpy"])
def library(request, gpu_run, monkeypatch):
    monkeypatch.setenv("XLA_PYTHON_CLIENT_PREALLOCATE", "false")
    monkeypatch.setenv("JAX_ENABLE_X64", "1")
    return pytest.importorskip(request.param)


def on_host(array):
    return np.array(array.tolist())


def test_fields_go_to_a_library_and_come_back_on_the_gpu(simulate, library):
    ours, theirs = (simulate(cavity(scalars=DYE)) for _ in range(2))
    rsbflow.Ensemble([ours, theirs]).advance(0.1)
    kept = library.from_dlpack(ours.field("velocity", device=True))
    first = theirs.field("velocity")
    assert kept.__dlpack_device__() == (2, 0)
    dye = library.from_dlpack(ours.field("c", device=True))
    ours.set_field("velocity", kept[..., :2] * 0.5)
    ours.set_field("c", (dye.T + 1).T)
    ours.set_field("forcing_x", library.asarray(dye, dtype=library.float32))
    theirs.set_field("velocity", first * 0.5)
    single = theirs.field("c").astype(np.float32)
    theirs.set_field("c", theirs.field("c") + 1)
    theirs.set_field("forcing_x", single)
    rsbflow.Ensemble([ours, theirs]).advance(0.1)
    assert_same_bits(ours, theirs)
    for bad, message in ((dye / 0, "not finite"), (dye[1:], "not 15 x 24"), (dye > 0, "not bool")):
        with pytest.raises(rsbflow.CaseError, match=message):
            ours.set_field("c", bad)
    with pytest.raises(rsbflow.CaseError, match="on GPU 0, but this runs on the CPU"):
        rsbflow.Simulation(cavity(scalars=DYE), backend="cpu").set_field("c", dye)
    ours.close()
    gc.collect()
    assert np.array_equal(on_host(kept), first)


def test_a_matrix_works_on_a_librarys_vectors(library):
    import scipy.sparse

    matrix = scipy.sparse.diags([-1, 2.5, -1], [-1, 0, 1], shape=(300, 300))
    a = rsbflow.sparse.Matrix(matrix, backend="cuda")
    columns = np.random.default_rng(0).normal(size=(300, 3))
    x = library.asarray(columns, **({"device": "cuda"} if library.__name__ == "torch" else {}))
    assert on_host(library.from_dlpack(a @ x)) == pytest.approx(matrix @ columns)
    b = a @ x[:, 1]
    assert on_host(library.from_dlpack(a.solve(b))) == pytest.approx(columns[:, 1], abs=1e-8)
    with pytest.raises(rsbflow.CaseError, match="float32"):
        a @ library.asarray(x, dtype=library.float32)


@pytest.mark.parametrize("swirls", [False, True])
def test_a_velocity_round_an_axis_is_set_with_its_swirl(simulate, swirls):
    unit = {"range": (0, 1), "cells": 16}
    walls = {"type": "wall"}
    sim = simulate(
        {
            "grid": {"axisymmetric": True, "x": unit, "y": unit},
            "fluid": {"kinematic_viscosity": 0.1},
            "boundary": {"left": walls, "right": walls, "top": walls, "bottom": {"type": "axis"}},
            "initial": {"vorticity": "y", **({"w": "sin(pi*y)"} if swirls else {})},
            "time": {"end": 1},
        }
    )
    doubled = 2 * sim.field("velocity")
    sim.set_field("velocity", doubled)
    assert sim.field("velocity") == pytest.approx(doubled, abs=0.03)
