"""Buoyant flows against exact results."""

import numpy as np
import pytest

from harness import PERIODIC, SLIP, axis, bodies, body, case, scalars


def stratified(initial, diffusivity, **boundary):
    """A buoyancy frequency of 4."""
    layer = {"name": "T", "diffusivity": diffusivity, "initial": initial, "buoyancy": (0, 16)}
    return scalars({**layer, "boundary": boundary})


@pytest.mark.parametrize("diffusivity", [0, 1e-3])
def test_a_stable_stratification_stays_at_rest(run, diffusivity):
    extra = stratified("y", diffusivity, bottom={"value": 0}, top={"value": 1})
    grid = axis(24, 1, "cluster = 3;"), axis(32, 1, "cluster = 5;")
    result = run(case(*grid, 1e-4, "end = 200;", extra))
    print(np.abs(result.snapshot()["velocity"]).max())
    assert np.abs(result.snapshot()["velocity"]).max() < 1e-6
    assert 0.1 < result.history["dt"].max() <= 0.55 / 4


def test_an_internal_wave_has_the_right_frequency(run):
    """The gravest mode of a square box swings at N / sqrt 2."""
    extra = stratified("y + 1e-3*cos(pi*x)*sin(pi*y)", 0)
    extra += 'probes = ( { name = "a"; at = (0.1, 0.5); } );'
    history = run(case(axis(48), None, 0, "end = 10; max_dt = 0.02;", extra, SLIP)).history
    swing = 1e-3 * np.cos(0.1 * np.pi) * np.cos(np.sqrt(8) * history["time"])
    assert history["a.T"] - 0.5 == pytest.approx(swing, abs=3e-5)


@pytest.mark.parametrize(("rayleigh", "grows"), [(1660, False), (1760, True)])
def test_convection_sets_in_at_the_critical_rayleigh_number(run, rayleigh, grows):
    """1707.76, at the wavelength 2.016 (Chandrasekhar, 1961)."""
    walls = {"bottom": {"value": 1}, "top": {"value": 0}}
    initial = "1 - y + 1e-3*sin(2*pi*x/2.016)*sin(pi*y)"
    heat = {
        "name": "T",
        "diffusivity": 1,
        "initial": initial,
        "buoyancy": (0, rayleigh),
        "boundary": walls,
    }
    text = case(
        axis(48, 2.016), axis(32), 1, "end = 2;", scalars(heat), left=PERIODIC, right=PERIODIC
    )
    energy = run(text).history["kinetic_energy"]
    print(len(energy), energy[-1] / energy[len(energy) // 2])
    assert (energy[-1] > energy[len(energy) // 2]) == grows


def test_buoyancies_add_up(run):
    def drop(*pushes):
        blob = "exp(-40*((x - 0.4)^2 + (y - 0.5)^2))"
        entries = [
            {"name": f"c{k}", "initial": blob, "buoyancy": push} for k, push in enumerate(pushes)
        ]
        return run(case(time="end = 1; dt = 0.01;", extra=scalars(*entries))).snapshot()["velocity"]

    together = drop((1, -2))
    assert np.abs(together).max() > 0.1
    assert drop((1, 1), (0, -3)) == pytest.approx(together, abs=1e-6)


@pytest.mark.parametrize("viscosity", [1, 0.001])
def test_a_hot_body_stirs_a_closed_box_that_starts_at_the_reference(run, viscosity):
    heat = {"name": "T", "diffusivity": 1, "buoyancy": [0, 500], "boundary": {"a": {"value": 1}}}
    extra = bodies(body(center=(0.487, 0.521), radius=0.23)) + scalars(heat)
    result = run(case(axis(24), None, viscosity, "end = 9; steps = 5;", extra))
    assert result.history["kinetic_energy"][-1] > 0
