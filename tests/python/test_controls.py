"""A control acts as the same function of time would, wherever it stands."""

import numpy as np
import pytest

import rsbflow
from support import OUTFLOW, PERIODIC, assert_same_bits, box, cavity, disc, stream

pytestmark = pytest.mark.filterwarnings("ignore::rsbflow.FlowWarning")


def heat(**settings):
    return [{"name": "T", "diffusivity": 0.01, "buoyancy": (0, 1), **settings}]


def places(q):
    return {
        "inflow": stream(left={"type": "inflow", "u": f"1 + {q}*y"}),
        "pressure": box(left={"type": "pressure", "pressure": q}, right=OUTFLOW),
        "forcing": box(others=PERIODIC, forcing={"x": f"{q}*sin(2*pi*y)"}),
        "spin": stream(bodies=disc(spin=f"5*{q}")),
        "surface": stream(bodies=disc(surface={"normal": f"{q}*(y - 0.48)"})),
        "motion": stream(bodies=disc(motion={"y": f"0.1*{q}^2"})),
        "deform": stream(bodies=disc(deform={"y": f"{q}^2*(x - 0.51)^2"})),
        "source": box(scalars=heat(source=f"{q}*x")),
        "value": box(scalars=heat(boundary={"left": {"value": q}})),
    }


@pytest.mark.parametrize("place", places("Q"))
def test_ramps_give_what_the_same_function_of_time_gives(simulate, place):
    """They come after a GPU has recorded its graph."""
    fixed = {"time.dt": 0.005}
    steered = simulate({**places("Q")[place], "controls": {"Q": 0}}, set=fixed)
    given = simulate(places("max(2*t - 0.1, 0)")[place], set=fixed)
    rsbflow.Ensemble([steered, given]).advance(0.05)
    for target in (0.2, 0.4, 0.6):
        steered.advance(0.1, controls={"Q": target})
        given.advance(0.1)
    ramp = np.maximum(2 * steered.history["time"] - 0.1, 0)
    assert steered.history["Q"] == pytest.approx(ramp, abs=1e-14)
    assert steered.controls["Q"] == 0.6
    assert np.ptp(given.field("velocity")) > 1e-3
    for name in ("velocity", "pressure"):
        assert steered.field(name) == pytest.approx(given.field(name), abs=1e-4)
    if "a.fy" in given.history:
        assert steered.history["a.fy"][20:] == pytest.approx(given.history["a.fy"][20:], abs=2e-4)


@pytest.mark.parametrize("place", places("Q"))
def test_a_state_or_a_checkpoint_holds_the_controls(simulate, tmp_path, place):
    case = {**places("Q")[place], "controls": {"Q": 0}}
    first, restored = simulate(case, output=tmp_path / "out"), simulate(case)
    unbroken = simulate(case)
    for sim in first, unbroken:
        sim.advance(0.1, {"Q": 0.3})
        if place not in ("motion", "deform"):
            sim.controls["Q"] = 0.2
    restored.restore(first.save())
    first.close()
    resumed = simulate(case, output=tmp_path / "out", resume=True)
    for sim in unbroken, restored, resumed:
        sim.advance(0.05)
        sim.advance(0.05, {"Q": 0.1})
    assert_same_bits(unbroken, restored)
    assert np.array_equal(unbroken.field("velocity"), resumed.field("velocity"))


def test_a_jump_from_rest_gives_the_flow_that_starts_so(simulate):
    """While nothing moves the steps are long, and they must shorten at once."""
    late, prompt = simulate(cavity(controls={"U": 0}, time={"end": 100})), simulate(cavity())
    late.advance(10)
    late.controls["U"] = 1
    for sim in late, prompt:
        sim.advance(2)
    assert late.field("velocity") == pytest.approx(prompt.field("velocity"), abs=0.01)
    assert late.history["U"][[0, -1]].tolist() == [0, 1]


@pytest.mark.parametrize("change", ["jump", "ramp", "field"])
def test_the_steps_shorten_for_heat_that_comes_to_a_fluid_at_rest(simulate, change):
    case = box(
        scalars=heat(boundary={"left": {"value": "Q"}}), controls={"Q": 0}, time={"end": 1000}
    )
    usual, short = simulate(case), simulate(case, set={"time.max_dt": 0.01})
    usual.advance(50)
    for sim in usual, short:
        if change == "jump":
            sim.controls["Q"] = 5
        elif change == "field":
            sim.set_field("T", np.tile(5.0 * (np.arange(24) < 4), (16, 1)))
        sim.advance(1, {"Q": 5} if change == "ramp" else None)
    assert usual.history.last("kinetic_energy") == pytest.approx(
        short.history.last("kinetic_energy"), rel=0.03
    )


def test_a_span_may_end_on_a_kink_of_a_deformation(simulate):
    """The control is never negative, so both are the same."""
    free = {"density": 1, "x": {}, "y": {}, "angle": {}}
    plain, clipped = (
        simulate(
            box(controls={"Q": 0}, bodies=disc(deform={"y": f"2*{q}*(x - 0.51)^2"}, free=free))
        )
        for q in ("Q", "abs(Q)")
    )
    for target in (0.2, 0, 0.2, 0):
        rsbflow.Ensemble([plain, clipped]).advance(0.2, {"Q": target})
    assert clipped.history.last("a.y", "a.fy") == pytest.approx(
        plain.history.last("a.y", "a.fy"), abs=1e-3
    )


def test_a_steady_run_goes_on_after_a_change(simulate):
    sim = simulate(cavity(viscosity=1, time={"end": 100, "steady": 1e-5}))
    sim.run()
    first = sim.field("velocity")
    sim.controls["U"] = 1e-2
    sim.run()
    assert sim.summary["status"] == "steady"
    assert sim.field("velocity") == pytest.approx(1e-2 * first, abs=5e-5)


def test_a_body_cannot_jump(simulate):
    sim = simulate({**places("Q")["motion"], "controls": {"Q": 0}})
    with pytest.raises(rsbflow.CaseError, match="'Q' places a body, which cannot jump"):
        sim.controls["Q"] = 1


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"fluid.kinematic_viscosity": "U/100"}, "U is a control, and this setting cannot change"),
        ({"parameters": {"U": 1}}, "controls.U: a parameter has this name too"),
        ({"controls": {"t": 1}}, "reserved"),
        ({"controls.V": 1}, "the case has no 'V' in controls"),
        ({"boundary.top.u": "UU"}, "did you mean 'U'"),
    ],
)
def test_a_misplaced_control_is_refused(simulate, change, message):
    with pytest.raises(rsbflow.CaseError, match=message):
        simulate(cavity(), set=change)


def test_a_control_gives_way_to_a_column_of_its_name(simulate):
    with pytest.warns(rsbflow.FlowWarning, match="controls.dt"):
        sim = simulate(cavity(controls={"U": 1, "dt": 7}))
    assert sim.history.last("controls.dt", "dt").tolist() == [7, 0]
