"""Bad scalars and porous zones are refused by name, by `run` and by `check`."""

import pytest

from harness import PERIODIC, body, case, cavity, porous, scalars, stream

INLET = {"left": {"value": 0}}
PARTS = """( { name = "low"; type = "inflow"; u = 1; to = 0.5; },
             { name = "high"; type = "inflow"; u = 1; } )"""


def assert_refused(run, text, message):
    assert message in run.refused(text)
    checked = run.command("check", "case.cfg", "--backend", run.backend)
    assert checked.returncode == 2
    assert message in checked.stderr


def past_a_pin(*entries, **sides):
    pin = body("pin", center=(0.6, 0.5), radius=0.2)
    extra = scalars(*({"name": "T", "boundary": INLET, **entry} for entry in entries))
    return stream(pin, cells=8, time="end = 1;", extra=extra, **sides)


@pytest.mark.parametrize(
    ("entry", "message"),
    [
        ({"diffusivity": -1e-3}, "scalars.T.diffusivity: must be at least 0"),
        ({"diffusivity": "t"}, "scalars.T.diffusivity: in"),
        ({"difusivity": 1}, "T.difusivity: unknown setting; did you mean 'diffusivity'?"),
        ({"initial": "log(x - 1)"}, "scalars.T.initial: the value is not finite"),
        ({"source": "sqrt(-y)"}, "scalars.T.source: the value is not finite"),
        ({"buoyancy": 9.81}, "scalars.T.buoyancy: expected a pair"),
        ({"boundary": {}}, "scalars.T.boundary: the inflow 'left' needs a 'value' for 'T'"),
        ({"boundary": {"left": {"diffusive_flux": 1}}}, "T.boundary.left: the inflow 'left' needs"),
    ],
)
def test_a_bad_scalar_is_named(run, entry, message):
    assert_refused(run, past_a_pin(entry), message)


@pytest.mark.parametrize(
    ("where", "condition", "message"),
    [
        ("botom", {"value": 1}, ": unknown setting; did you mean 'bottom'?"),
        ("pni", {"value": 1}, ": unknown setting; did you mean 'pin'?"),
        ("top", {"value": 1, "diffusive_flux": 0}, ".diffusive_flux: give either 'value' or"),
        ("pin", {"value": 1, "diffusive_flux": 0}, ".diffusive_flux: give either 'value' or"),
        ("pin", {"value": 1, "transfer": 1, "ambient": 0}, ".transfer: give either 'value' or"),
        ("top", {"flux": 1}, ".flux: unknown setting; did you mean 'diffusive_flux'?"),
        ("top", {"transfer": 1}, ": the setting 'ambient' is missing"),
        ("top", {"transfer": -1, "ambient": 0}, ".transfer: must be at least 0"),
        ("pin", {"transfer": "x - 0.6", "ambient": 0}, ".transfer: must be at least 0"),
        ("pin", {"value": "log(y - 0.5)"}, ".value: the value is not finite"),
        ("top", {}, ": needs a 'value', a 'diffusive_flux', or"),
    ],
)
def test_a_bad_condition_is_named(run, where, condition, message):
    text = past_a_pin({"boundary": {**INLET, where: condition}})
    assert_refused(run, text, f"scalars.T.boundary.{where}{message}")


def test_a_periodic_side_takes_no_condition(run):
    text = case(extra=scalars({"name": "T", "boundary": INLET}), left=PERIODIC, right=PERIODIC)
    assert_refused(run, text, "scalars.T.boundary.left: this side is periodic")


def test_each_inflowing_part_needs_a_value(run):
    text = past_a_pin({"boundary": {"low": {"value": 1}}}, left=PARTS)
    assert_refused(run, text, "the inflow 'high' needs a 'value' for 'T'")


@pytest.mark.parametrize(
    ("names", "message"),
    [
        (["pressure"], "scalars.pressure.name: the name 'pressure' clashes with the field"),
        (["Solid"], "clashes with the field 'solid'"),
        (["velocity_mean"], "clashes with the field 'velocity_mean'"),
        (["T", "T"], "the name 'T' is used twice"),
        (["T_rms", "T"], "scalars.T.name: the name 'T' clashes with the field 'T_rms'"),
        (["p"], "scalars.p.name: a column or an axis of the output is called 'p' too"),
        (["pin"], "scalars.pin.name: a side, a part or a body is called 'pin' too"),
        (["top"], "scalars.top.name: a side, a part or a body is called 'top' too"),
        (["=T"], "a name starts with"),
        ([f"s{k}" for k in range(257)], "the limit is 256"),
    ],
)
def test_a_name_that_clashes_is_refused(run, names, message):
    assert_refused(run, past_a_pin(*({"name": name} for name in names)), message)


SAND = {"name": "sand", "shape": "circle", "center": (0.5, 0.5), "radius": 0.3, "permeability": 1}


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"permeability": 0}, ".permeability: must be positive"),
        ({"permeability": -1e-9}, ".permeability: must be positive"),
        ({"permeability": "x - 0.5"}, ".permeability: must be positive and finite, but is"),
        ({"permeability": "1 + t"}, ".permeability: in"),
        ({"forchheimer": -1}, ".forchheimer: must be at least 0"),
        ({"porosity": 0}, ".porosity: must be at least 0.0001"),
        ({"porosity": 40}, ".porosity: is a share of the volume: at most 1"),
        ({"spin": 1}, ".spin: unknown setting"),
        ({"center": (5, 5)}, ": the grid cannot see this zone"),
    ],
)
def test_a_bad_zone_is_named(run, change, message):
    assert_refused(run, cavity(extra=porous({**SAND, **change})), f"porous.sand{message}")


def test_a_zone_with_no_name_goes_by_its_place(run):
    nameless = {key: value for key, value in SAND.items() if key != "name"}
    text = cavity(extra=porous(SAND, {**nameless, "permeability": 0}))
    assert_refused(run, text, "porous[1].permeability: must be positive")


def test_a_zone_that_a_later_one_hides_is_refused(run):
    text = cavity(extra=porous(SAND, {**SAND, "name": "clay", "radius": 0.45}))
    assert_refused(run, text, "porous.sand: the grid cannot see this zone")


@pytest.mark.parametrize(
    ("override", "message"),
    [
        ("initial.v=0.1*T", "'T' is a field, and this setting may use only x, y, t, parameters"),
        ("fluid.density=1 + T", "'T' is a field, and this setting may use only parameters"),
        ("forcing.x=-vorticity", "'vorticity' is a field"),
        ("initial.u=-u", "'u' is a field, and this setting may use only x, y, t, parameters and"),
    ],
)
def test_a_field_in_an_expression_is_called_one(run, override, message):
    assert message in run.refused(cavity(extra=scalars({"name": "T"})), override)
