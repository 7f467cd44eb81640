"""The example cases show what their comments say, even on coarse grids."""

import numpy as np
import pytest

from harness import CONFIGS, cell_centres


def example(run, name, cells, *overrides):
    return run(CONFIGS / f"{name}.cfg", f"parameters.N={cells}", *overrides)


def test_the_flapping_foil_makes_thrust(run):
    coarse_far_field = ("grid.x.growth=1.2", "grid.y.growth=1.2")
    result = example(run, "flapping_foil", 32, "time.end=2*pi/w", *coarse_far_field)
    assert result.summary["bodies"]["foil"]["cd_mean"] < -0.1


@pytest.mark.long
def test_the_wake_sets_the_cylinder_swinging(run):
    coarse = ("grid.x.growth=1.25", "grid.y.growth=1.3", "time.end=50", "output.average_from=40")
    result = example(run, "vortex_induced_vibration", 10, *coarse)
    assert result.summary["bodies"]["cyl"]["y_amplitude"] == pytest.approx(0.57, rel=0.15)


@pytest.mark.long
def test_the_discs_settle(run):
    history = example(run, "settling_discs", 128, "time.end=0.2").history
    assert (
        np.mean([history[f"d{k:02}.y"][-1] - history[f"d{k:02}.y"][0] for k in range(100)]) < -0.2
    )


@pytest.mark.long
def test_the_fish_swims_head_first(run):
    assert example(run, "swimmer", 32, "time.end=1.5").history["fish.x"][-1] < 0.37


def test_the_filter_takes_its_pressure_drop(run):
    history = example(run, "filter", 20).history
    assert history["left.mean_pressure"][-1] == pytest.approx(30, rel=0.05)


def test_salt_water_runs_along_the_floor(run):
    state = example(run, "lock_exchange", 24).snapshot()
    x, y = cell_centres(state)
    assert state["salt"][(np.abs(x) < 2) & (y < 0.2)].mean() > 0.9
    assert state["salt"][(np.abs(x) < 2) & (y > 0.8)].mean() < 0.1


def test_the_tracer_breaks_through_and_goes_round_the_clay(run):
    result = example(run, "reservoir", 24, 'probes=({ name = "clay"; at = (110, 45); })')
    history = result.history
    assert 0.5 < history["tracer.advective_flux.right"][-1] / history["right.flow_rate"][-1] < 1
    assert history["clay.tracer"][-1] < 0.1


def test_the_heated_layer_turns_over(run):
    flux = example(run, "rayleigh_benard", 24).history["T.diffusive_flux.bottom"]
    assert flux[len(flux) // 2 :].mean() * 1000 / 4 > 5


def test_the_fins_are_as_warm_as_the_correlation_says_and_the_air_takes_their_heat(run):
    history = example(run, "heat_sink", 12).history
    assert history["fin.T"][-1] - 20 == pytest.approx(31.1, rel=0.03)
    taken = history["T.advective_flux.left"][-1] + history["T.advective_flux.right"][-1]
    assert taken == pytest.approx(-120, rel=1e-4)
