"""A steady flow is frozen while its scalars go on, and gives what a solved one does."""

import numpy as np
import pytest

import rsbflow
from support import OUTFLOW, PERIODIC, assert_same_bits, box, disc, stream

pytestmark = pytest.mark.filterwarnings("ignore::rsbflow.FlowWarning")

DYE = {"name": "c", "diffusivity": 1e-3, "initial": "sin(5*x)*y", "source": "0.1*y*sin(t)"}
FED = {**DYE, "boundary": {"left": {"value": "y"}}}
SPONGE = [
    {"shape": "circle", "center": (1, 0.5), "radius": 0.3, "permeability": 0.01, "forchheimer": 1}
]
SOLVED = {"solver.steady_flow": "solved"}


def drives(q):
    """Viscous flows, which settle within a time of 3."""
    return {
        "inflow": stream(left={"type": "inflow", "u": f"1 + {q}*y"}, porous=SPONGE),
        "pressure": box(left={"type": "pressure", "pressure": f"20 + 9*{q}"}, right=OUTFLOW),
        "forcing": box(left=PERIODIC, right=PERIODIC, forcing={"x": f"9 + 9*{q}*sin(6*y)"}),
        "spin": stream(bodies=disc(spin=f"5*{q}")),
        "surface": stream(bodies=disc(surface={"normal": f"{q}*(y - 0.48)"})),
    }


def dyed(drive, q="Q", **settings):
    viscous = {"fluid": {"kinematic_viscosity": 1.5}, "time": {"end": 10, "max_dt": 0.02}}
    dye = DYE if drive == "forcing" else FED
    return {**drives(q)[drive], **viscous, "scalars": [dye], "controls": {"Q": 0}, **settings}


def advance_frozen(sim, span):
    before = sim.summary["assemblies"]
    sim.advance(span)
    assert sim.summary["assemblies"] == before


def assert_alike(frozen, solved):
    """To the pressure's tolerance, or with cut cells to that of the Uzawa iteration."""
    assert solved.summary["assemblies"] == solved.summary["steps"] == frozen.summary["steps"]
    share = 1e-5 if "a.fx" in solved.history else 5e-8
    for name, slack in ("velocity", 1), ("c", 1), ("pressure", 10):
        exact = solved.field(name)
        rms = np.sqrt(np.mean((frozen.field(name) - exact) ** 2))
        assert rms < slack * share * max(np.abs(exact).max(), 1), name
    for name in set(solved.history) - {"iterations", "residual", "max_divergence"}:
        exact = solved.history[name]
        miss = np.abs(frozen.history[name] - exact).max()
        scale = solved.history["a.fx"][-1] if name.startswith("a.") else np.abs(exact).max()
        assert miss < 10 * share * max(scale, 1), name


@pytest.mark.parametrize("drive", drives("Q"))
def test_a_flow_thaws_for_a_change_in_its_drive_and_freezes_again(simulate, drive):
    case = dyed(drive, "min(max(2*t - 10, 0), 1)")
    frozen, solved = simulate(case), simulate(case, set=SOLVED)
    for span in (4, 6):
        rsbflow.Ensemble([frozen, solved]).advance(span)
        advance_frozen(frozen, 0.5)
        solved.advance(0.5)
        assert_alike(frozen, solved)


CHANGES = {
    "ramp": lambda sim: sim.advance(0.2, {"Q": 1}),
    "jump": lambda sim: sim.controls.__setitem__("Q", 1),
    "velocity": lambda sim: sim.set_field("u_face", 0.5 * sim.field("u_face")),
    "scalar": lambda sim: sim.set_field("c", 1 - sim.field("c")),
    "forcing": lambda sim: sim.set_field("forcing_x", 9 * sim.field("u_face") ** 2),
}


@pytest.mark.parametrize("change", CHANGES)
def test_a_change_from_outside_thaws_it(simulate, change):
    frozen, solved = simulate(dyed("spin")), simulate(dyed("spin"), set=SOLVED)
    for sim in frozen, solved:
        sim.advance(4)
    assert frozen.summary["assemblies"] < frozen.summary["steps"]
    for sim in frozen, solved:
        CHANGES[change](sim)
        sim.advance(0.1)
    assert_alike(frozen, solved)


@pytest.mark.parametrize("drive", drives("Q"))
@pytest.mark.parametrize("saved_at", [0.3, 4])
def test_a_restored_flow_freezes_and_thaws_to_the_same_bits(simulate, drive, saved_at):
    first, fresh, used = (simulate(dyed(drive)) for _ in range(3))
    first.advance(saved_at)
    used.advance(4.3 - saved_at)
    for sim in fresh, used:
        sim.restore(first.save())
    for members in [first], [fresh, used]:
        rsbflow.Ensemble(members).advance(4.5 - saved_at)
        rsbflow.Ensemble(members).advance(0.1, {"Q": 1})
    assert first.summary["assemblies"] < first.summary["steps"]
    for sim in fresh, used:
        assert_same_bits(sim, first)
        assert np.array_equal(sim.field("c"), first.field("c"))


@pytest.mark.parametrize(
    "settings",
    [
        {
            "scalars": [
                {
                    "name": "c",
                    "source": "t > 3.9",
                    "boundary": {"left": {"value": 0}},
                    "buoyancy": (1, 0),
                }
            ]
        },
        {"bodies": disc(motion={"y": "0.1*max(t - 3.9, 0)^2"})},
        {"forcing": {"x": "max(t - 3.9*(1 + y), 0)"}},
    ],
)
def test_a_flow_that_something_may_yet_move_is_never_frozen(simulate, settings):
    sim = simulate(dyed("spin", **settings))
    sim.advance(4)
    assert sim.summary["assemblies"] == sim.summary["steps"]


def test_a_faint_instability_still_grows(simulate):
    seeded = {"u": "sin(4*pi*y)", "v": "1e-10*sin(4*pi*x/3)"}
    sim = simulate(box(24, 32, 0, PERIODIC, initial=seeded, scalars=[DYE], time={"end": 10}))
    sim.run()
    assert np.abs(sim.field("v_face")).max() > 1e-3
