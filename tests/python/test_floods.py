"""A reservoir from Python, and its derivatives against differences and against each other."""

import numpy as np
import pytest

import rsbflow
from harness import flood, well

ERRORS = {"pressure": 2e4, "rate": 5e-6, "water_cut": 0.02}
DATA = "time,I.pressure,A.rate,A.water_cut,B.rate,B.water_cut\n" + "".join(
    f"{t},2.3e7,-5e-4,{t / 1.2e7},-4e-4,{t / 2e7}\n" for t in (0, 1.1e6, 4e6, 6.5e6, 8e6)
)
PARAMETERS = {
    **{"k": 1, "ky": 3e-13, "phi": 0.2, "h": 5, "s0": 0.25, "muw": 1e-3, "muo": 4e-3},
    **{"nw": 2.5, "no": 2, "swr": 0.2, "sor": 0.15, "q": 1e-3, "p": 2e7, "side": 1e6},
    **{"skin": 0.5, "rw": 0.1},
}


def everything(**values):
    """Each number that has a derivative is a parameter."""
    rock = {
        "permeability": ("k*2e-13*exp(sin(x/17)*cos(y/23))", "k*ky"),
        "porosity": "twice/2*(1 + x/400)",
        "thickness": "h + y/50",
        "initial_saturation": "s0 + x/2000",
        "water": {"viscosity": "muw", "residual": "swr", "exponent": "nw"},
        "oil": {"viscosity": "muo", "residual": "sor", "exponent": "no"},
    }
    case = flood(rock=rock, parameters={**PARAMETERS, **values, "twice": "2*phi"})
    case["grid"]["x"]["cluster"] = 2
    case["boundary"] = {"top": {"type": "pressure", "pressure": "2.05e7 + side*cos(x/30 + t/4e6)"}}
    case["wells"] = [
        well("I", (24, 33), rate="q*(1 + t/2e7)", radius="rw"),
        well("A", (107, 14), pressure="p", skin="skin"),
        well("B", (93, 56), pressure=2.01e7),
        well("J", (60, 5), pressure=2.4e7),
    ]
    return case


def plain(**settings):
    return flood(rock={"permeability": "k*2e-13"}, parameters={"k": 1}, **settings)


CLOSED = [
    well("I", (24, 33), rate=1e-3),
    well("A", (107, 14), rate=-6e-4),
    well("B", (93, 76), rate=-4e-4),
]
CASES = {
    "everything": (everything(), DATA),
    "uniform": (plain(), DATA),
    "rates alone": (plain(wells=CLOSED), "time,A.water_cut,B.water_cut\n6e6,0.2,0.6\n"),
    "one phase": (
        plain(reservoir={"porosity": 0.2, "permeability": "k*1e-12", "water": {"viscosity": 1e-3}}),
        DATA,
    ),
}


@pytest.fixture
def against(simulate, tmp_path):
    def create(case, data=DATA):
        (tmp_path / "d.csv").write_text(data)
        match = {"data": str(tmp_path / "d.csv"), "errors": ERRORS}
        return simulate({**case, "match": match, "solver": {"tolerance": 1e-13}})

    return create


def misfit(sim):
    return sim.misfit_sensitivities()[0]


@pytest.mark.parametrize("name", CASES)
def test_the_adjoint_agrees_with_differences_and_with_forward_sensitivities(against, name):
    sim = against(*CASES[name])
    value, gradient = sim.misfit_gradient()
    assert sim.time == 0 and gradient.shape == (9, 12)
    forward = sim.misfit_sensitivities("k")[1][0]
    assert forward == pytest.approx(gradient.sum(), abs=1e-9 * np.abs(gradient).sum())
    k = sim.field("permeability")
    for direction in np.random.default_rng(1).normal(size=(3, 9, 12)):
        ends = []
        for step in (1e-5, -1e-5):
            sim.set_field("permeability", k * np.exp(step * direction))
            ends.append(misfit(sim))
        assert (ends[0] - ends[1]) / 2e-5 == pytest.approx(np.sum(gradient * direction), rel=1e-5)
    sim.set_field("permeability", k)
    sim.run()
    assert sim.summary["match"]["misfit"] == pytest.approx(value, rel=1e-10)


def test_forward_sensitivities_agree_with_differences(against):
    slopes = against(everything()).misfit_sensitivities(*PARAMETERS)[1]
    for (name, value), slope in zip(PARAMETERS.items(), slopes, strict=True):
        step = value * (1e-7 if name == "p" else 1e-6)
        high, low = (misfit(against(everything(**{name: value + h}))) for h in (step, -step))
        assert (high - low) / (2 * step) == pytest.approx(slope, rel=1e-5), name


def test_controls_states_and_ensembles(simulate):
    case = flood(controls={"Q": 1e-3})
    case["wells"] = [well("I", (24, 33), rate="Q"), well("A", (107, 14), pressure=2e7)]
    sim, other = simulate(case), simulate(case)
    sim.advance(1e6, controls={"Q": 3e-3})
    state = sim.save()
    other.restore(state)
    sim.controls["Q"] = 5e-4
    sim.advance(2e6)
    assert sim.history["water_injected"][-1] == pytest.approx(3000, rel=1e-9)
    other.controls["Q"] = 5e-4
    rsbflow.Ensemble([other, simulate(case)]).advance(2e6)
    assert np.array_equal(other.field("saturation"), sim.field("saturation"))
    assert other.summary["reservoir"] == sim.summary["reservoir"]
    assert sim.picture().startswith(b"\x89PNG")


def test_fields_are_set_and_checked(simulate):
    sim = simulate(flood())
    sim.advance(1e6)
    sim.set_field("saturation", np.full((9, 12), 0.5))
    sim.advance(1e6)
    assert sim.field("saturation").min() == pytest.approx(0.5, abs=1e-3)
    assert abs(sim.summary["reservoir"]["water_imbalance"]) < 1e-7
    for name, value, message in [
        ("saturation", 2, "lies from 0 to 1"),
        ("permeability", 0, "is positive"),
        ("permeability", 1e300, "from 1e-100 to 1e100"),
        ("pressure", 1, "cannot be set"),
    ]:
        with pytest.raises(rsbflow.CaseError, match=message):
            sim.set_field(name, np.full((9, 12), value))
    with pytest.raises(rsbflow.CaseError, match="needs a 'reservoir' and a 'match'"):
        sim.misfit_gradient()
    with pytest.raises(rsbflow.CaseError, match="no such field"):
        sim.field("vorticity")
    sim.advance(1e5)
