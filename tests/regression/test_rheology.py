"""A viscosity that varies, against exact and manufactured flows."""

import numpy as np
import pytest

from harness import (
    OUTFLOW,
    PERIODIC,
    SLIP,
    axis,
    bodies,
    body,
    case,
    cavity,
    centres,
    forces,
    observed_orders,
    scalars,
    side,
    stream,
)


def varying(law):
    return f"fluid.kinematic_viscosity={law}"


def channel(run, law, cells=64, extra="", time="end = 200; steady = 1e-5;"):
    """Of height 2, under a unit force."""
    text = case(
        axis(4, 0.25),
        axis(cells, 2),
        time=time,
        left=PERIODIC,
        right=PERIODIC,
        extra="forcing = { x = 1; };\n" + extra,
    )
    return run(text, varying(law))


@pytest.mark.parametrize("n", [0.4, 0.7, 1.3, 1.6])
def test_power_law_flow_in_a_channel(run, n):
    result = channel(run, f"max(shear_rate, 1e-6)^({n} - 1)")
    state = result.snapshot()
    exact = n / (n + 1) * (1 - np.abs(centres(state["y"]) - 1) ** (1 + 1 / n))
    assert result.summary["status"] == "steady"
    assert np.abs(state["u_face"][:, 0] - exact).max() < 0.005 * exact.max()
    assert result.table("surface_bottom")["shear"] == pytest.approx(1, rel=1e-3)


def test_a_viscosity_that_falls_with_the_temperature(run):
    heat = scalars(
        {
            "name": "T",
            "diffusivity": 1,
            "initial": "y/2",
            "boundary": {"bottom": {"value": 0}, "top": {"value": 1}},
        }
    )
    text = case(
        axis(4, 0.25),
        axis(32, 2),
        time="end = 200; steady = 1e-6;",
        left=PERIODIC,
        right=PERIODIC,
        top=side("wall", u=1),
        extra=heat,
    )
    state = run(text, 'fluid={ dynamic_viscosity = "5*exp(-3*T)"; density = 5; }').snapshot()
    exact = np.expm1(1.5 * centres(state["y"])) / np.expm1(3)
    assert state["velocity"][:, 0, 0] == pytest.approx(exact, abs=1.5e-3)


def test_a_manufactured_flow_feels_the_full_stress_at_second_order(run):
    """The stream function is sin x sin y sin t, and nu = 0.1 (2 + cos x cos y). Its strain is pure
    stretching, so the stress is +-2 nu cos x cos y on the diagonal."""
    grow, slope = "sin(t)", "cos(t)"
    force = {
        "x": f"sin(x)*cos(y)*({slope} + 0.4*(1 + cos(x)*cos(y))*{grow}) + {grow}^2*sin(x)*cos(x)",
        "y": f"-cos(x)*sin(y)*({slope} + 0.4*(1 + cos(x)*cos(y))*{grow}) + {grow}^2*sin(y)*cos(y)",
    }
    extra = f'forcing = {{ x = "{force["x"]}"; y = "{force["y"]}"; }};\n'
    errors = []
    for cells in (12, 24, 48):
        text = case(
            axis(cells, np.pi, "cluster = 1.5;"),
            time=f"end = 1; dt = {1 / cells};",
            others=SLIP,
            extra=extra,
        )
        state = run(text, varying("0.1*(2 + cos(x)*cos(y))")).snapshot()
        exact = np.sin(1) * np.outer(np.cos(centres(state["y"])), np.sin(state["x"]))
        errors.append(np.abs(state["u_face"] - exact).max())
    assert observed_orders(errors).min() > 1.8


def test_a_law_that_is_constant_gives_the_plain_flow_round_a_body(run):
    text = stream(
        body(center=(0.63, 0.47), radius=0.17, spin=2),
        cells=16,
        viscosity=0.05,
        time="end = 1; dt = 0.01;",
    )
    plain, same = run(text), run(text, varying("0.05 + 0*shear_rate"))
    assert forces(same) == pytest.approx(forces(plain), rel=2e-3)
    assert same.snapshot()["velocity"] == pytest.approx(plain.snapshot()["velocity"], abs=2e-3)


@pytest.mark.parametrize("n", [0.5, 1.5])
def test_the_torque_in_a_power_law_rheometer(run, n):
    inner, outer = 0.25, 0.47
    centre = (0.503, 0.491)
    walls = bodies(
        body(center=centre, radius=inner, spin=1),
        body("b", center=centre, radius=outer, invert="true"),
    )
    stress = (2 / n / (1 - (inner / outer) ** (2 / n))) ** n
    errors = []
    for cells in (28, 56):
        result = run(
            case(axis(cells), time="end = 1; steady = 1e-3;", extra=walls),
            varying(f"max(shear_rate, 1e-3)^({n} - 1)"),
        )
        errors.append(abs(forces(result)[2] / (2 * np.pi * inner**2 * stress) + 1))
    assert errors[1] < 0.02 and observed_orders(errors)[0] > 1.8
    assert forces(result, "b")[2] == pytest.approx(-forces(result)[2], rel=0.005)


def test_a_thinning_fluid_leaves_through_an_outflow_undisturbed(run):
    profile = "4/3*(1 - abs(2*y - 1)^3)"
    text = case(
        axis(24, 2),
        axis(24),
        time="end = 20; steady = 1e-3;",
        left=side("inflow", u=profile),
        right=OUTFLOW,
    )
    u = run(text, varying("0.2*(shear_rate + 1e-3)^-0.5")).snapshot()["u_face"]
    assert u[:, -1] == pytest.approx(u[:, 12], abs=0.005) and u[:, -1] == pytest.approx(
        u[:, 0], abs=0.015
    )


def test_smagorinskys_model_takes_the_energy_that_its_law_says(run):
    vortices = 'initial = { u = "sin(x)*cos(y)"; v = "-cos(x)*sin(y)"; };\n'
    text = case(axis(32, 2 * np.pi), time="end = 0.05; dt = 0.01;", others=PERIODIC, extra=vortices)
    energy = run(text, varying("(2*cell_size)^2*shear_rate")).history["kinetic_energy"]
    cubed_rate = 8 * (8 / 3) ** 2  # the integral of |2 cos x cos y|^3
    assert (energy[0] - energy[-1]) / 0.05 == pytest.approx(
        (4 * np.pi / 32) ** 2 * cubed_rate, rel=0.05
    )


def test_a_bad_viscosity_ends_the_run_with_its_place_and_values(run):
    assert "is inf at x = " in run.refused(cavity(), varying("shear_rate^-0.5"))
    heat = scalars({"name": "T", "source": "x"})
    failed = run(cavity(time="end = 3;", extra=heat), varying("0.1*(1 - T)"), status=1)
    assert "kinematic_viscosity: must be finite and not negative, but is -" in failed.stderr
    assert ", where T = 1." in failed.stderr


@pytest.mark.parametrize(
    "law",
    [
        "10 + 100/(shear_rate + 1e-3)",
        "(x - 0.5)^2 + (y - 0.6)^2 < 0.04 ? 1 : 1000",
        "x < 0.4 ? 1 : 1000",
    ],
)
def test_a_creeping_flow_settles_in_long_steps_where_its_viscosity_is_steep(run, law):
    history = run(cavity(time="steps = 150;"), varying(law)).history
    energy = history["kinetic_energy"][-20:]
    assert history["cfl"][-1] > 1.5 and np.ptp(energy) < 1e-3 * energy[-1]
    assert np.abs(np.diff(energy, 3)).max() < 1e-4 * energy[-1]
