"""Sources and forcings that use the fields."""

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
    fluid_volumes,
    group,
    porous,
    scalars,
    side,
    stream,
)


def forcing(**components):
    return f"forcing = {group(**components)};\n"


def batch(*entries, end=1):
    return case(axis(4), time=f"end = {end};", others=PERIODIC, extra=scalars(*entries))


def test_a_stiff_chain_of_reactions(run):
    """Robertson's problem at t = 40, as Hairer and Wanner tabulate it."""
    state = run(
        batch(
            {"name": "a", "initial": 1, "source": "-0.04*a + 1e4*b*c"},
            {"name": "b", "source": "0.04*a - 1e4*b*c - 3e7*b^2"},
            {"name": "c", "source": "3e7*b^2"},
            end=40,
        )
    ).snapshot()
    found = [state[name][0, 0] for name in "abc"]
    assert found == pytest.approx([0.7158271, 9.185535e-6, 0.2841637], rel=1e-3)
    assert sum(found) == pytest.approx(1, abs=1e-8)


def test_a_fuel_ignites_and_burns_out(run):
    rate = "1e9*exp(-15000/T)*Y"
    result = run(
        batch(
            {"name": "T", "diffusivity": 1, "initial": 650, "source": f"1500*{rate}"},
            {"name": "Y", "diffusivity": 1, "initial": 1, "source": f"-{rate}"},
            end=2,
        )
    )
    assert result.snapshot()["T"] == pytest.approx(2150) and not result.summary["warnings"]


@pytest.mark.parametrize("initial", [0, 1])
@pytest.mark.parametrize(
    ("sink", "flux"), [("-c/(1e-6 + c)", np.sqrt(2)), ("-sqrt(c)", np.sqrt(4 / 3))]
)
def test_a_sink_that_uses_its_reactant_up_leaves_a_dead_core(run, sink, flux, initial):
    scalar = {"name": "c", "diffusivity": 1, "initial": initial, "source": sink}
    extra = scalars({**scalar, "boundary": {"left": {"value": 1}}})
    result = run(case(axis(48, 4), axis(2), time="end = 6;", extra=extra))
    assert result.history["c.diffusive_flux.left"][-1] == pytest.approx(flux, rel=0.01)
    assert result.snapshot()["c"].min() > -1e-3


@pytest.mark.parametrize("rate", [4, 100, 2500])
def test_a_layer_in_which_diffusion_feeds_a_reaction(run, rate):
    walls = {"left": {"value": 1}}
    extra = scalars({"name": "c", "diffusivity": 1, "source": f"-{rate}*c", "boundary": walls})
    result = run(case(axis(200), axis(2, 0.01), time=f"end = {40 / rate};", extra=extra))
    root = np.sqrt(rate)
    assert result.history["c.diffusive_flux.left"][-1] == pytest.approx(
        0.01 * root * np.tanh(root), rel=0.01
    )


@pytest.mark.parametrize("rate", [3, 1e7])
def test_a_reaction_in_a_mixer_keeps_its_elements_and_its_signs(run, rate):
    entries = [
        {"name": name, "diffusivity": 2e-3, "initial": start, "source": f"{gain}*a*b"}
        for name, start, gain in (("a", "y < 0.5", -rate), ("b", "y > 0.5", -rate), ("c", 0, rate))
    ]
    extra = scalars(*entries) + bodies(body("pin", center=(0.6, 0.25), radius=0.15))
    result = run(cavity(time="end = 3;", extra=extra))
    state = result.snapshot()
    volumes = fluid_volumes(state)
    assert np.sum(volumes * (state["b"] + state["c"])) == pytest.approx(0.5, rel=1e-7)
    assert min(state[name].min() for name in "abc") > -1e-5 and state["c"].max() > 0.1
    assert rate < 10 or np.minimum(state["a"], state["b"]).max() < 1e-4


def test_decay_along_a_stream_through_porous_rock(run):
    zone = porous(
        {"shape": "rectangle", "center": (1, 0), "size": (9, 9), "permeability": 1, "porosity": 0.5}
    )
    tracer = scalars({"name": "c", "source": "-u*c", "boundary": {"left": {"value": 1}}})
    text = case(
        axis(100, 2),
        axis(2),
        time="end = 3;",
        left=side("inflow", u=2),
        right=OUTFLOW,
        others=SLIP,
        extra=zone + tracer,
    )
    state = run(text).snapshot()
    # All that enters in one step has one age, so the first cells are off by half a step's decay.
    errors = np.abs(state["c"][0] * np.exp(centres(state["x"])) - 1)
    assert errors.max() < 0.02 and errors[5:].max() < 0.004


@pytest.mark.parametrize("drag", [25, 1e8])
def test_the_drag_of_a_shallow_channel(run, drag):
    extra = forcing(x=f"{drag}*(1 - u)", y=f"-{drag}*v")
    text = case(
        axis(4, 0.1),
        axis(64, 2),
        1,
        "end = 10; steady = 1e-6;",
        extra,
        left=PERIODIC,
        right=PERIODIC,
    )
    result = run(text)
    y, root = centres(result.snapshot()["y"]), np.sqrt(drag)
    exact = 1 - (np.exp(-root * y) + np.exp(-root * (2 - y))) / (1 + np.exp(-2 * root))
    assert result.snapshot()["u_face"][:, 0] == pytest.approx(exact, abs=0.004)
    assert result.summary["steps"] < 500


def test_a_drag_is_a_porous_zone(run):
    text = stream(
        body("pin", center=(0.6, 0.45), radius=0.15), cells=16, time="end = 0.5; dt = 0.02;"
    )
    zone = porous({"shape": "rectangle", "center": (1, 0), "size": (9, 9), "permeability": 2e-5})
    ours, theirs = (
        run(text + extra).snapshot() for extra in (forcing(x="-1e3*u", y="-1e3*v"), zone)
    )
    assert ours["velocity"] == pytest.approx(theirs["velocity"], abs=2e-3)
    assert ours["pressure"] == pytest.approx(
        theirs["pressure"], abs=2e-3 * theirs["pressure"].max()
    )


def test_a_stiff_quadratic_drag_settles_at_its_speed(run):
    extra = forcing(x="3 - 1e6*u*sqrt(u^2 + v^2)", y="4 - 1e6*v*sqrt(u^2 + v^2)")
    velocity = run(case(axis(4), time="end = 10;", others=PERIODIC, extra=extra)).snapshot()[
        "velocity"
    ]
    assert velocity[0, 0, :2] == pytest.approx(np.array([3, 4]) / np.sqrt(5e6), rel=1e-5)


def test_inertial_oscillations(run):
    extra = forcing(x="20*v", y="-20*u") + "initial = { u = 0.01; };\n"
    velocity = run(case(axis(4), time="end = 1;", others=PERIODIC, extra=extra)).snapshot()[
        "velocity"
    ]
    assert velocity[0, 0, :2] == pytest.approx(0.01 * np.array([np.cos(20), -np.sin(20)]), abs=3e-4)


def test_a_forcing_by_a_scalar_is_its_buoyancy(run):
    heat = {
        "name": "T",
        "diffusivity": 0.02,
        "boundary": {"left": {"value": 1}, "right": {"value": 0}},
    }
    half = scalars({**heat, "buoyancy": (0, 1)}) + forcing(y="T")
    plain, *others = (
        run(case(time="end = 2; dt = 0.02;", extra=extra)).snapshot()["velocity"]
        for extra in (scalars({**heat, "buoyancy": (0, 2)}), scalars(heat) + forcing(y="2*T"), half)
    )
    assert all(other == pytest.approx(plain, abs=1e-6) for other in others) and plain.max() > 0.1


def test_a_parameter_goes_before_a_scalar_and_that_before_a_field(run):
    entries = (
        {"name": "a", "initial": 2},
        {"name": "shear_rate", "initial": 3},
        {"name": "c", "source": "a*shear_rate"},
    )
    assert run(batch(*entries)).snapshot()["c"] == pytest.approx(6)
    assert run(batch(*entries) + "parameters = { a = 5; };").snapshot()["c"] == pytest.approx(15)


@pytest.mark.parametrize(
    ("extra", "status", "message"),
    [
        (scalars({"name": "c", "initial": 1, "source": "c^2"}), 1, "neither run away"),
        (scalars({"name": "c", "source": "log(c)"}), 2, "is -inf at x = "),
        (
            scalars({"name": "c", "source": "p"}),
            2,
            "may use only x, y, t, u, v, scalars, parameters",
        ),
        (scalars({"name": "oxygen", "source": "-oxigen"}), 2, "did you mean 'oxygen'"),
        (scalars({"name": "c", "source": -1}) + forcing(x="sqrt(1 + c)"), 1, ", where c = -1"),
    ],
)
def test_a_formula_that_fails_says_where(run, extra, status, message):
    assert message in run(cavity(time="end = 2;", extra=extra), status=status).stderr


def test_every_kernel_of_the_field_formulas_resumes_to_the_same_bits(run):
    heat = {
        "name": "T",
        "diffusivity": 0.01,
        "initial": "y",
        "source": "u - T^2",
        "boundary": {"left": {"value": 1}},
    }
    watched = [
        {"name": f"m{k}", "of": "T + p + vorticity + shear_rate + u", "over": over}
        for k, over in enumerate(("fluid", "right", "a"))
    ]
    extra = (
        scalars(heat).replace("{};", "{ wall_averages = true; average_from = 0; every = 1; };")
        + forcing(x="T - u")
        + f"monitors = ({', '.join(group(**m) for m in watched)});"
    )
    text = stream(
        body(center=(0.6, 0.45), radius=0.25),
        cells=8,
        time="steps = 4; dt = 0.01;",
        extra=extra,
        bottom=side("wall"),
    )
    law = "fluid.kinematic_viscosity=0.01*(1 + T^2 + shear_rate*cell_size)"
    whole = run(text, law)
    run(text, law, "time.steps=2", output="cut")
    resumed = run(text, law, output="cut", flags=["--resume"])
    assert resumed.summary["monitors"] == whole.summary["monitors"]
    for name in ("history.csv", "surface_a.csv", "surface_bottom.csv"):
        assert (resumed.folder / name).read_text() == (whole.folder / name).read_text()
