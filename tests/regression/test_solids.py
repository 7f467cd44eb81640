"""Conduction in solids, against exact solutions and the heat balance."""

import numpy as np
import pytest

from harness import (
    OUTFLOW,
    PERIODIC,
    axis,
    bodies,
    body,
    case,
    cell_centres,
    observed_orders,
    pipe,
    porous,
    scalars,
    stream,
)

SIDES = ("left", "right", "bottom", "top")
RATIOS = (0.01, 0.3, 10, 1e4)
STEADY = "steps = 40; dt = 100;"
CENTRE, RADIUS = (0.487, 0.521), 0.23
DX, DY = f"(x - {CENTRE[0]})", f"(y - {CENTRE[1]})"
DISC = body("disc", center=CENTRE, radius=RADIUS)


def at_rest(cells, shapes, time=STEADY, extra="", y=None, **scalar):
    heat = scalars({"name": "T", "conductivity": 1, **scalar})
    return case(axis(cells), y, 1, time, bodies(*shapes) + heat + extra)


def given(value):
    return {name: {"value": value} for name in SIDES}


def slab(name, start, end, **settings):
    size = (end - start, 3)
    return body(name, "rectangle", center=((start + end) / 2, 0.5), size=size, **settings)


def last(result, name, kind="diffusive"):
    return result.history[f"T.{kind}_flux.{name}"][-1]


def polar(state):
    x, y = cell_centres(state)
    return x - CENTRE[0], np.hypot(x - CENTRE[0], y - CENTRE[1])


def rms(values):
    return np.sqrt(np.mean(values**2))


def mean_order(errors):
    return observed_orders(errors).mean()


def heated_disc(cells, ratio, **settings):
    outside = f"-{RADIUS**2 / 4}*log(({DX}^2 + {DY}^2)/{RADIUS**2})"
    solids = {"disc": {"conductivity": ratio, "source": 1}}
    return at_rest(cells, [DISC], solids=solids, boundary=given(outside), **settings)


def in_heated_disc(r, ratio):
    inside = (RADIUS**2 - r**2) / (4 * ratio)
    return np.where(r < RADIUS, inside, -(RADIUS**2) / 2 * np.log(r / RADIUS))


@pytest.mark.parametrize("ratio", RATIOS)
def test_a_heated_disc_is_of_second_order_and_gives_off_its_heat(run, ratio):
    errors = []
    for cells in (16, 32, 64):
        result = run(heated_disc(cells, ratio))
        state = result.snapshot()
        errors.append(rms(state["T"] - in_heated_disc(polar(state)[1], ratio)))
        power = np.pi * RADIUS**2
        assert last(result, "disc") == pytest.approx(power, rel=1e-8)
        assert sum(last(result, name) for name in SIDES) == pytest.approx(-power, rel=1e-8)
    assert mean_order(errors) > 1.8
    assert errors[-1] < 2e-3 * np.ptp(state["T"])


@pytest.mark.parametrize("ratio", RATIOS)
def test_a_disc_in_a_uniform_gradient_is_of_second_order(run, ratio):
    """Here heat also flows along the wall."""
    dipole, errors = (1 - ratio) / (1 + ratio), []
    outside = f"{DX}*(1 + {dipole * RADIUS**2}/({DX}^2 + {DY}^2))"
    for cells in (16, 32, 64):
        solids = {"disc": {"conductivity": ratio}}
        state = run(at_rest(cells, [DISC], solids=solids, boundary=given(outside))).snapshot()
        x, r = polar(state)
        errors.append(rms(state["T"] - x * (1 + dipole * np.minimum(RADIUS**2 / r**2, 1))))
    assert mean_order(errors) > 1.8


@pytest.mark.parametrize("ratio", RATIOS)
def test_a_heated_sphere_is_of_second_order_and_gives_off_its_heat(run, ratio):
    outside = f"{RADIUS**3 / 3}/sqrt({DX}^2 + y^2)"
    heat = {"name": "T", "conductivity": 1, "boundary": given(outside)}
    del heat["boundary"]["bottom"]
    heat["solids"] = {"ball": {"conductivity": ratio, "source": 1}}
    extra = bodies(body("ball", center=(CENTRE[0], 0), radius=RADIUS)) + scalars(heat)
    errors = []
    for cells in (16, 32, 64):
        result = run(pipe(axis(cells), axis(cells // 2, 0.5), 1, STEADY, extra))
        state = result.snapshot()
        x, y = cell_centres(state)
        r = np.hypot(x - CENTRE[0], y)
        exact = RADIUS**3 / (3 * np.maximum(r, RADIUS)) + (RADIUS**2 - r**2).clip(0) / (6 * ratio)
        errors.append(rms(state["T"] - exact))
        power = last(result, "ball")
        assert power == pytest.approx(4 / 3 * np.pi * RADIUS**3, rel=1e-3)
        assert sum(last(result, name) for name in SIDES) == pytest.approx(-power, rel=1e-8)
    assert mean_order(errors) > 1.8
    assert errors[-1] < 2e-3 * np.ptp(state["T"])


def test_a_heated_rod_in_a_pipe_with_a_thick_wall_is_of_second_order(run):
    rod, bore = 0.213, 0.689
    shapes = bodies(
        body("rod", "rectangle", center=(0.5, rod / 2), size=(3, rod)),
        body("wall", "rectangle", center=(0.5, bore + 0.5), size=(3, 1)),
    )
    solids = {"rod": {"conductivity": 0.2, "source": 2 / rod**2}, "wall": {"conductivity": 30}}
    cooling = {"top": {"transfer": 4, "ambient": 0}}
    heat = scalars({"name": "T", "conductivity": 1, "solids": solids, "boundary": cooling})
    errors = []
    for cells in (16, 64, 256):
        result = run(pipe(axis(4), axis(cells), 1, STEADY, shapes + heat))
        r = cell_centres(result.snapshot())[1]
        exact = 0.25 - np.log(r.clip(bore)) / 30 - np.log(r.clip(rod, bore) / bore)
        errors.append(rms(result.snapshot()["T"] - exact - 2.5 * (1 - (r / rod) ** 2).clip(0)))
        assert last(result, "top") == pytest.approx(-2 * np.pi, rel=1e-8)
    assert mean_order(errors) / 2 > 1.8


def through_layers(x, ends, conductivities, sources):
    """The steady values in layers between x = 0, which is at 1, and x = 1, which is at 0."""

    def profile(x, flux):
        values = np.ones_like(x)
        for start, end, k, q in zip(ends, ends[1:], conductivities, sources, strict=False):
            depth = np.clip(x - start, 0, end - start)
            values -= (flux * depth + q * depth**2 / 2) / k
            flux += q * (end - start)
        return values

    far = [profile(np.ones(1), flux)[0] for flux in (0, 1)]
    flux = far[0] / (far[0] - far[1])
    return profile(x, flux), flux


@pytest.mark.parametrize("ratio", RATIOS)
def test_layers_that_touch_are_of_second_order_on_a_stretched_grid(run, ratio):
    ends, conductivities, sources = (0, 0.213, 0.447, 0.689, 1), (1, ratio, 3, 1), (2, 5, -1, 2)
    shapes = [slab("a", *ends[1:3]), slab("b", *ends[2:4])]
    solids = {"a": {"conductivity": ratio, "source": 5}, "b": {"conductivity": 3, "source": -1}}
    boundary = {"left": {"value": 1}, "right": {"value": 0}}
    text = at_rest(16, shapes, y=axis(4), source=2, solids=solids, boundary=boundary)
    errors = []
    for cells in (16, 64, 256):
        result = run(text, f"grid.x.cells={cells}", "grid.x.cluster=2")
        state = result.snapshot()
        exact, flux = through_layers(cell_centres(state)[0], ends, conductivities, sources)
        errors.append(rms(state["T"] - exact))
        total = last(result, "left") + last(result, "right")
        assert total == pytest.approx(-np.diff(ends) @ sources, rel=1e-8)
    assert mean_order(errors) / 2 > 1.8
    assert last(result, "left") == pytest.approx(flux, rel=1e-3)


def test_a_contact_thinner_than_a_cell_has_its_resistance(run):
    ends, conductivities = (0, 0.51, 0.512, 1), (400, 0.05, 200)
    shapes = [slab("a", -1, 0.51), slab("b", 0.512, 2), slab("paste", 0.51, 0.512)]
    solids = {"a": {"conductivity": 400}, "b": {"conductivity": 200}}
    solids["paste"] = {"conductivity": 0.05}
    boundary = {"left": {"value": 1}, "right": {"value": 0}}
    text = at_rest(16, shapes, solids=solids, boundary=boundary).replace(", 3);", ", 1.5);")
    result = run(text, "grid.y.range=(0, 2)")
    assert last(result, "left") == pytest.approx(
        1.25 / sum(np.diff(ends) / conductivities), rel=0.05
    )


@pytest.mark.parametrize("degrees", [0, 17])
def test_a_fin_thinner_than_a_cell_conducts_along_its_true_thickness(run, degrees):
    fin = body("fin", "rectangle", center=(0.5, 0.503), size=(2, 0.02), angle_degrees=degrees)
    boundary = {"left": {"value": 1}, "right": {"value": 0}}
    result = run(at_rest(24, [fin], solids={"fin": {"conductivity": 1e4}}, boundary=boundary))
    exact = 1 + 1e4 * 0.02 * np.cos(np.radians(degrees))
    assert last(result, "left") == pytest.approx(exact, rel=0.01)


@pytest.mark.parametrize("core", ["heated", "held"])
def test_a_body_may_lie_wholly_within_a_solid(run, core):
    inner, power = 0.11, 2
    shapes = [DISC, body("core", center=CENTRE, radius=inner)]
    solids = {"disc": {"conductivity": 5}}
    boundary = given(f"-{power / (4 * np.pi)}*log(({DX}^2 + {DY}^2)/{RADIUS**2})")
    within = power / (10 * np.pi) * np.log(RADIUS / inner)
    if core == "heated":
        solids["core"] = {"conductivity": 0.5, "source": power / (np.pi * inner**2)}
    else:
        boundary["core"] = {"value": within}
    probe = f'probes = ( {{ name = "middle"; at = {CENTRE}; }} );'
    result = run(at_rest(48, shapes, extra=probe, solids=solids, boundary=boundary))
    assert last(result, "disc") == pytest.approx(power, rel=2e-3)
    rise = power / (2 * np.pi) if core == "heated" else 0
    assert result.history["middle.T"][-1] == pytest.approx(within + rise, rel=0.01)


def test_a_solid_that_a_later_body_hides_is_refused(run):
    shapes = [body("core", center=CENTRE, radius=0.1), DISC]
    solids = {name: {"conductivity": 5} for name in ("core", "disc")}
    assert "bodies.core: the grid cannot see it" in run.refused(at_rest(16, shapes, solids=solids))


def test_a_conductivity_that_varies_is_of_second_order(run):
    """A unit flux passes through the fluid and the solid."""

    def exact(x):
        inside = np.log(1.43) + (np.exp(-0.43) - np.exp(-x)) / 20
        return np.where(x < 0.43, np.log(1 + x), inside)

    solids = {"a": {"conductivity": "20*exp(x)"}}
    fluid = {"conductivity": "1 + x", "boundary": {"left": {"value": 0}}}
    fluid["boundary"]["right"] = {"diffusive_flux": 1}
    errors = []
    for cells in (12, 48, 192):
        text = at_rest(cells, [slab("a", 0.43, 2)], y=axis(4), solids=solids, **fluid)
        state = run(text).snapshot()
        errors.append(rms(state["T"] - exact(cell_centres(state)[0])))
    assert mean_order(errors) / 2 > 1.8
    assert errors[-1] < 1e-6


def test_a_diffusivity_may_vary_without_any_body(run):
    heat = {"name": "T", "diffusivity": "1 + x", "boundary": given("log(1 + x)")}
    result = run(case(axis(32), None, 1, STEADY, scalars(heat)))
    assert last(result, "right") == pytest.approx(1, rel=1e-3)


def slowest_mode(wall, conductivity, capacity):
    """Of a solid in x < wall, insulated at 0, and unit fluid up to x = 1, which is held at 0.
    Returns the wave numbers in the two; the rate of decay is the square of the second."""
    slowness = np.sqrt(capacity / conductivity)
    low, high = 0, np.pi / 2 / max(slowness * wall, 1 - wall)
    for _ in range(60):
        k = (low + high) / 2
        beyond = conductivity * slowness * np.tan(k * slowness * wall) * np.tan(k * (1 - wall)) > 1
        low, high = (low, k) if beyond else (k, high)
    return k * slowness, k


@pytest.mark.parametrize(("ratio", "capacity"), [(0.05, 0.2), (5, 30), (1e4, 3000)])
def test_a_wall_of_another_capacity_cools_at_second_order(run, ratio, capacity):
    wall = 0.413
    m, k = slowest_mode(wall, ratio, capacity)
    scale = np.cos(m * wall) / np.sin(k * (1 - wall))
    initial = f"(x < {wall})*cos({m}*x) + (x >= {wall})*{scale}*sin({k}*(1 - x))"
    solids = {"a": {"conductivity": 3 * ratio, "capacity": 3 * capacity}}
    fluid = {"conductivity": 3, "capacity": 3, "boundary": {"right": {"value": 0}}}
    errors = []
    for cells in (16, 64):
        steps = cells**2 // 4  # a stiff solid is of first order in time
        time = f"steps = {steps}; dt = {1 / (steps * k * k)};"
        shapes = [slab("a", -1, wall)]
        result = run(
            at_rest(cells, shapes, time, y=axis(4), initial=initial, solids=solids, **fluid)
        )
        state = result.snapshot()
        x = cell_centres(state)[0]
        exact = np.where(x < wall, np.cos(m * x), scale * np.sin(k * (1 - x))) / np.e
        errors.append(rms(state["T"] - exact))
    assert mean_order(errors) / 2 > 1.8
    assert errors[-1] < 2e-4
    flux = 3 * scale * k * np.cos(k * (1 - wall)) / np.e
    assert last(result, "a") == pytest.approx(flux, rel=0.01)


def test_a_hot_disc_in_an_insulated_box_shares_its_heat_by_the_capacities(run):
    """time.steady must leave the capacities alone here."""
    solids = {"disc": {"conductivity": 50, "capacity": 40}}
    hot = f"{DX}^2 + {DY}^2 < {RADIUS**2}"
    result = run(at_rest(32, [DISC], "end = 100; steady = 1e-4;", initial=hot, solids=solids))
    share = 40 * np.pi * RADIUS**2
    assert result.snapshot()["T"] == pytest.approx(
        share / (share + 1 - np.pi * RADIUS**2), rel=3e-3
    )
    assert "capacity" not in result.stderr


BLOCK = body("block", "rectangle", center=(0.61, 0.47), size=(0.33, 0.21), angle_degrees=20)
COPPER = {"conductivity": 200, "capacity": 3000, "source": 10}
AIR = {"name": "T", "conductivity": 0.04, "capacity": 2, "boundary": {"left": {"value": 0}}}
POWER = 10 * 0.33 * 0.21
FILTER = {"shape": "rectangle", "center": [0.8, 0.5], "size": [0.5, 2], "permeability": 0.05}


def cooled(*others, time="end = 100; steady = 1e-6;", extra="", solid=COPPER, **scalar):
    heat = scalars({**AIR, "solids": {"block": solid}, **scalar})
    return stream(BLOCK, *others, cells=16, viscosity=0.05, time=time, extra=heat + extra)


def leaving(result):
    kinds = ("diffusive", "advective")
    return -sum(last(result, name, kind) for name in ("left", "right") for kind in kinds)


@pytest.mark.parametrize("zone", ["", porous({**FILTER, "porosity": 0.4})], ids=["open", "porous"])
def test_copper_in_a_stream_takes_the_flows_own_steps_and_gives_off_its_heat(run, zone):
    result = run(cooled(time="end = 200; steady = 1e-9;", extra=zone))
    summary = result.summary
    assert summary["time"] < 100
    assert np.median(result.history["cfl"]) > 0.4
    assert last(result, "block") == pytest.approx(POWER, rel=1e-8)
    assert leaving(result) == pytest.approx(POWER, rel=1e-8)
    assert "get a smaller capacity" in result.stderr


def test_a_solid_warms_in_a_frozen_flow_as_in_one_that_is_solved(run):
    text = cooled(time="end = 4;", solid={**COPPER, "capacity": 30})
    viscous = "fluid.kinematic_viscosity=1"
    frozen, solved = run(text, viscous), run(text, viscous, "solver.steady_flow=solved")
    assert frozen.summary["assemblies"] < frozen.summary["steps"]
    assert frozen.snapshot()["T"] == pytest.approx(solved.snapshot()["T"], abs=1e-6)


def test_a_source_in_a_cold_solid_gives_the_fluid_nothing_at_first(run):
    flux = run(cooled(time="steps = 1;")).history["T.diffusive_flux.block"]
    assert flux == pytest.approx(0, abs=0.01 * POWER)


def test_a_run_that_starts_from_a_snapshot_finds_the_solid_as_warm(run):
    text = cooled(time="end = 3;", solid={**COPPER, "capacity": 10})
    first = run(text)
    second = run(text, "time.steps=1", f"initial.from={first.snapshots[-1]}")
    before, after = first.snapshot(), second.snapshot()
    inside = before["solid"] == 1
    assert after["T"][inside] == pytest.approx(before["T"][inside], rel=5e-3)


def test_a_heated_solid_sets_a_fluid_at_rest_rising(run):
    solids = {"disc": {"conductivity": 100, "capacity": 3, "source": 1}}
    warm = {"initial": 293, "reference": 293, "buoyancy": [0, 500], "boundary": given(293)}
    result = run(at_rest(24, [DISC], "end = 9; steady = 1e-5;", solids=solids, **warm))
    assert result.snapshot()["velocity"][20, 11, 1] > 0
    assert sum(last(result, name) for name in SIDES) == pytest.approx(-np.pi * RADIUS**2, rel=1e-4)


def test_a_smaller_capacity_and_a_shorter_step_leave_the_steady_state_alone(run):
    probe = 'probes = ( { name = "core"; at = (0.61, 0.47); } );'
    hurried = run(cooled(extra=probe)).history["core.T"][-1]
    text = cooled(time="end = 30;", extra=probe, solid={**COPPER, "capacity": 4})
    assert run(text, "time.max_dt=0.01").history["core.T"][-1] == pytest.approx(hurried, rel=5e-3)


def test_probes_monitors_and_the_surface_see_the_solid(run):
    extra = """probes = ( { name = "in"; at = (0.55, 0.6); },
                          { name = "edge"; at = (0.487, 0.745); } );
        monitors = ( { name = "wall"; of = "T"; over = "disc"; reduce = "max"; } );"""
    for ratio in (0.3, 1e4):
        result = run(heated_disc(64, ratio, extra=extra))
        r = np.hypot(np.array([0.55, 0.487]) - CENTRE[0], np.array([0.6, 0.745]) - CENTRE[1])
        probed = [result.history[f"{name}.T"][-1] for name in ("in", "edge")]
        assert probed == pytest.approx(in_heated_disc(r, ratio), abs=2e-4)
        assert result.history["wall"][-1] == pytest.approx(0, abs=2e-4)
        surface = result.table("surface_disc")
        assert surface["T"] == pytest.approx(0, abs=2e-4)
        assert surface["T.diffusive_flux"].mean() == pytest.approx(RADIUS / 2, rel=0.02)


def test_a_solid_across_a_periodic_side_is_as_any_other(run):
    def stirred(shift):
        solids = {"disc": {"conductivity": 30, "capacity": 5, "source": 3}}
        heat = scalars({"name": "T", "conductivity": 0.02, "solids": solids})
        disc = bodies(body("disc", center=(0.487 + shift, 0.521 - shift), radius=RADIUS))
        extra = heat + disc + "forcing = { x = 1; y = 0.5; };"
        return run(case(axis(24), None, 0.02, "steps = 30; dt = 0.01;", extra, PERIODIC)).snapshot()

    middle, corner = stirred(0)["T"], stirred(0.5)["T"]
    assert np.roll(corner, 12, (0, 1)) == pytest.approx(middle, abs=1e-4 * middle.max())


def test_a_reaction_acts_in_the_fluid_alone_and_is_per_unit_volume(run):
    """The solid's heat is all taken up by the sink -6 T, which also sets how deep it reaches."""
    solids = {"a": {"conductivity": 50, "capacity": 0.1, "source": 4}}
    fluid = {"conductivity": 2, "capacity": 3, "source": "-6*T"}
    shapes = [slab("a", -1, 0.413)]
    state = run(at_rest(64, shapes, "end = 20;", y=axis(4), solids=solids, **fluid)).snapshot()
    x, k = cell_centres(state)[0], np.sqrt(3)
    outside = 4 * 0.413 * np.cosh(k * (1 - np.maximum(x, 0.413))) / (2 * k * np.sinh(k * 0.587))
    assert state["T"] == pytest.approx(outside + np.maximum(0.413**2 - x**2, 0) / 25, rel=1e-3)


def test_the_heat_of_a_reaction_spreads_into_a_solid(run):
    heat = {"name": "T", "conductivity": 2, "capacity": 2, "source": "50*7*c"}
    heat["solids"] = {"disc": {"conductivity": 100, "capacity": 10}}
    fuel = {"name": "c", "diffusivity": 0.01, "initial": 1, "source": "-50*c"}
    extra = bodies(DISC) + scalars(heat, fuel)
    state = run(case(axis(24), None, 1, "end = 3; max_dt = 0.02;", extra)).snapshot()
    area = np.pi * RADIUS**2
    assert state["T"] == pytest.approx(7 * (1 - area) / (2 * (1 - area) + 10 * area), rel=2e-3)


SWAYING = {"center": (1.3, 0.5), "radius": 0.15, "motion": '{ y = "0.2*sin(3*t)"; }'}
BLOWING = {"center": (1.3, 0.5), "radius": 0.15, "surface": "{ normal = 0.2; }"}


@pytest.mark.parametrize("settings", [SWAYING, BLOWING], ids=["moving", "blowing"])
@pytest.mark.parametrize("condition", [{"value": 1}, {"transfer": 0.3, "ambient": 1}])
def test_another_body_may_move_or_blow(run, settings, condition):
    """A solid that hardly conducts is as an insulated body."""
    boundary = {"left": {"value": "y"}, "a": condition}
    common = {"time": "end = 1; dt = 0.01;", "boundary": boundary, "initial": "y"}
    solid = {"conductivity": 1e-8, "capacity": 1e-6}
    ours = run(cooled(body(**settings), solid=solid, **common))
    plain = run(cooled(body(**settings), solids={}, **common))
    fluid = (plain.snapshot()["solid"] < 0.5) & (cell_centres(plain.snapshot())[0] > 1)
    assert ours.snapshot()["T"][fluid] == pytest.approx(plain.snapshot()["T"][fluid], abs=1e-3)
    assert last(ours, "a") == pytest.approx(last(plain, "a"), rel=2e-3)
    assert leaving(ours) == pytest.approx(leaving(plain), abs=1e-3)


def test_a_disc_that_dips_into_a_heated_floor_leaves_it_its_heat(run):
    floor = body("floor", "rectangle", center=(0.5, 0), size=(2, 0.43))
    ball = body("ball", center=(0.5, 0.45), radius=0.15, motion='{ y = "-0.2*sin(pi*t)^2"; }')
    solids = {"floor": {"conductivity": 100, "capacity": 50, "source": 20}}
    heat = scalars({"name": "T", "conductivity": 0.05, "solids": solids})
    extra = bodies(floor, ball) + heat
    result = run(case(axis(24), None, 0.01, "end = 1;", extra, top=OUTFLOW))
    state = result.snapshot()
    below = np.clip(0.215 * 24 - np.arange(24), 0, 1)[:, None]
    held = np.mean((50 * below + 1 - state["solid"]) * state["T"])
    history = result.history
    lost = np.sum(history["dt"][1:] * history["T.advective_flux.top"][1:])
    assert held - lost == pytest.approx(20 * 0.215, rel=5e-3)


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"solids": {"blok": COPPER}}, "did you mean 'block'"),
        ({"solid": {"capacity": 2}}, "conductivity"),
        ({"solid": {"conductivity": 0}}, "block.conductivity"),
        ({"solid": {"conductivity": "x - 0.6"}}, "at least 0"),
        ({"solid": {"conductivity": "1 + t"}}, "block.conductivity"),
        ({"solid": {**COPPER, "capacity": -1}}, "block.capacity"),
        ({"solid": {**COPPER, "source": "-T"}}, "block.source"),
        ({"solid": {**COPPER, "source": "sqrt(x - 0.6)"}}, "block.source"),
        ({"diffusivity": 1}, "diffusivity"),
        ({"conductivity": 0}, "needs the fluid's 'conductivity'"),
        ({"boundary": {**AIR["boundary"], "block": {"value": 1}}}, "a solid takes none"),
        ({"solids": {"a": COPPER}}, "only a fixed body can conduct"),
        ({"conductivity": "1 + x"}, "where a body moves"),
    ],
)
def test_a_bad_setting_is_refused_by_name(run, settings, message):
    assert message in run.refused(cooled(body(**SWAYING), time="steps = 1;", **settings))
