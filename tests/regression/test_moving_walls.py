"""Walls that move, slide, blow and deform: smooth forces, and no fluid made."""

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
    fluid_volumes,
    forces,
    group,
    scalars,
    side,
    stream,
)

UNIT = "{ speed = 1; length = 1; }"


def late(result, column, start):
    history = result.history
    return tuple(history[name][history["time"] > start] for name in ("time", "dt", column))


def late_mean(result, column, start):
    _, weights, values = late(result, column, start)
    return np.average(values, weights=weights)


def largest_jump(result, column, start):
    values = late(result, column, start)[2]
    return np.abs(np.diff(values)).max() / np.abs(values).max()


def noise(result, column, start):
    """The rms about a smooth curve, as a share of the mean."""
    times, _, values = late(result, column, start)
    return np.std(values - np.polynomial.Polynomial.fit(times, values, 5)(times)) / values.mean()


def rising_foil(cells, moving=True):
    """A NACA 0015 rises at half the stream's speed; or the stream falls past it."""
    fine = f"spacing = {1 / cells}; growth = 1.15;"
    motion = {"motion": '{ y = "0.5*t"; }'} if moving else {}
    foil = body(shape="airfoil", naca='"0015"', chord=1, center=(0, 0), reference=UNIT, **motion)
    fall = 0 if moving else -0.5
    wind = side("inflow", u=1, v=fall)
    return case(
        f"range = (-3, 4); fine = (-0.4, 0.9); {fine}",
        f"range = (-4, 4); fine = (-0.2, 0.5); {fine}",
        0.001,
        "end = 0.6;",
        bodies(foil) + f"initial = {{ u = 1; v = {fall}; }};",
        SLIP if moving else wind,
        left=wind,
        right=OUTFLOW,
    )


def show(label, result, start, **shares):
    """A row of docs/validation.md, which `pytest -s` prints."""
    means = [f"{part} {late_mean(result, f'a.{part}', start):.4f}" for part in ("cl", "cd")]
    print(f"\n{label}:", *means, *(f"{name} {100 * share:.2f}%" for name, share in shares.items()))


def run_foil(run, cells, *overrides, moving=True):
    result = run(rising_foil(cells, moving), *overrides)
    label = " ".join(("rising" if moving else "fixed", f"foil on {cells} cells", *overrides))
    show(label, result, 0.3, jump=largest_jump(result, "a.cl", 0.3))
    return result


def test_a_rising_foils_lift_is_smooth_and_that_of_a_fixed_one(run):
    moving, fixed = run_foil(run, 64), run_foil(run, 64, moving=False)
    assert largest_jump(moving, "a.cl", 0.3) < 0.015
    assert late_mean(moving, "a.cl", 0.3) == pytest.approx(late_mean(fixed, "a.cl", 0.3), rel=0.035)
    assert "noisy" not in moving.stderr


@pytest.mark.long
def test_a_rising_foil_is_smoother_with_a_shorter_step_or_smaller_cells(run):
    assert largest_jump(run_foil(run, 64, "time.cfl=0.15"), "a.cl", 0.3) < 0.01
    moving, fixed = run_foil(run, 128), run_foil(run, 128, moving=False)
    assert largest_jump(moving, "a.cl", 0.3) < 0.005
    assert late_mean(moving, "a.cd", 0.3) == pytest.approx(late_mean(fixed, "a.cd", 0.3), rel=0.1)


def towed(cells, viscosity, end, moving=True, rise=0, **shape):
    motion = {"motion": f'{{ x = "-t"; y = "{rise}*t"; }}'} if moving else {}
    entry = body(shape="rectangle", center=(2.013, 1.507), reference=UNIT, **shape, **motion)
    extra = bodies(entry) + ("" if moving else f"initial = {{ u = 1; v = {-rise}; }};")
    return case(axis(4 * cells, 4), axis(3 * cells, 3), viscosity, f"end = {end};", extra, PERIODIC)


@pytest.mark.parametrize(
    ("cells", "reynolds", "most"),
    [(32, 40, 0.01), pytest.param(64, 200, 0.04, marks=pytest.mark.long)],
)
def test_a_towed_square_has_the_drag_of_a_fixed_one(run, cells, reynolds, most):
    moving, fixed = (run(towed(cells, 1 / reynolds, 1.2, m, size=(1, 1))) for m in (True, False))
    show(f"towed square at Re {reynolds}", moving, 0.6, noise=noise(moving, "a.cd", 0.6))
    show(f"fixed square at Re {reynolds}", fixed, 0.6)
    assert noise(moving, "a.cd", 0.6) < most
    assert late_mean(moving, "a.cd", 0.6) == pytest.approx(late_mean(fixed, "a.cd", 0.6), rel=0.01)


@pytest.mark.parametrize("thickness", [0.004, 0.4])
def test_noise_does_not_grow_as_the_step_shrinks(run, thickness):
    text = towed(16, 0.02, 0.8, rise=0.3, size=(1, thickness), angle_degrees=35)
    long, short = (run(text, f"time.dt={dt}") for dt in (0.016, 0.004))
    assert largest_jump(short, "a.cd", 0.4) < 0.6 * largest_jump(long, "a.cd", 0.4) < 0.04


def test_a_noisy_force_draws_a_warning(run):
    result = run(towed(12, 1e-4, 3, size=(1, 1)))
    share = result.summary["bodies"]["a"]["force_noise"]
    assert f"the force on the body a is noisy, by {100 * share:.2g}%" in result.stderr
    assert 0.5 < share / noise(result, "a.cd", 1.5) < 1.5


def added_mass(run, **shape):
    """Over that of a flat plate of unit length."""
    entry = body(center=(3, 3), motion='{ y = "t^2/2"; }', **shape)
    grid = "range = (-6, 12); fine = (2.3, 3.7); spacing = 0.025; growth = 1.2;"
    result = run(case(grid, grid, 1e-4, "end = 0.02; dt = 0.002;", bodies(entry), SLIP))
    return -forces(result)[1] / (np.pi / 4)


def test_a_thin_plate_has_its_added_mass(run):
    assert 1 < added_mass(run, shape="rectangle", size=(1, 0.004)) < 1.09


def test_a_sharp_tip_acts_the_same_wherever_its_outline_has_points(run):
    masses = []
    for gap in (0.002, 0.004, 0.006, 0.009, 0.012, 0.018):
        x = np.array([-0.5, gap - 0.5, 0, 0.5 - gap, 0.5, 0.5 - gap, 0, gap - 0.5])
        y = 0.14 * (0.5 - np.abs(x)) * np.repeat([-1, 1], 4)
        points = tuple(zip((3 + x).tolist(), (3 + y).tolist(), strict=True))
        masses.append(added_mass(run, shape="polygon", points=points))
    assert np.ptp(masses) < 0.02


@pytest.mark.parametrize("viscosity", [0, 1e-4])
def test_a_turning_circle_stays_calm_without_viscosity(run, viscosity):
    motion = '{ angle_degrees = "200*t"; x = "0.3*sin(3*t)"; }'
    extra = bodies(body(center=(1.5, 1.25), radius=0.4, motion=motion))
    result = run(case(axis(60, 3), axis(50, 2.5), viscosity, "end = 2;", extra, PERIODIC))
    assert result.history["kinetic_energy"].max() < 1


BLOCK = body("block", "rectangle", center=(1, 0.15), size=(0.9, 0.32))
HUB = body("hub", center=(1, 0.5), radius=0.15)
TURNING = '{ angle_degrees = "120*t"; }'
OVERLAPS = {
    "spinning roller": (BLOCK, body(center=(1.01, 0.33), radius=0.2, spin=5)),
    "turning roller": (BLOCK, body(center=(1.01, 0.33), radius=0.2, motion=TURNING)),
    "roller in the floor": (body(center=(1.01, 0.05), radius=0.2, spin=5),),
    "hinge": (HUB, body(shape="rectangle", center=(1, 0.5), size=(0.7, 0.12), motion=TURNING)),
}


@pytest.mark.parametrize("cells", [19, 45])
@pytest.mark.parametrize("name", OVERLAPS)
def test_overlapping_bodies_make_no_fluid(run, name, cells):
    """The runner checks the divergence, which a closed box could not keep otherwise."""
    grid = axis(2 * cells, 2), axis(cells), 0.05, "end = 0.3; dt = 0.005;", bodies(*OVERLAPS[name])
    assert run(case(*grid)).summary["status"] == "finished"
    through = run(case(*grid, left=side("inflow", u=0.1), right=OUTFLOW))
    assert through.history["right.flow_rate"] == pytest.approx(-0.1, rel=1e-6)
    assert "the gap" not in through.stderr


@pytest.mark.parametrize("thickness", [0.01, 0.2])
def test_a_piston_that_just_fits_its_channel_does_not_leak(run, thickness):
    piston = body(
        shape="rectangle", center=(0.5, 0.5), size=(thickness, 1), motion='{ x = "t/2"; }'
    )
    text = case(
        axis(64, 2), axis(32), 0.05, "end = 0.3;", bodies(piston), left=OUTFLOW, right=OUTFLOW
    )
    assert run(text).history["right.flow_rate"] == pytest.approx(-0.5, rel=1e-6)


def test_a_rod_that_leaves_its_sleeve_displaces_fluid(run):
    rod = body(shape="rectangle", center=(1.003, 0.3), size=(0.3, 0.4), motion='{ y = "0.2*t"; }')
    text = case(axis(80, 2), axis(40), 0.05, "end = 0.3;", bodies(BLOCK, rod), right=OUTFLOW)
    assert run(text).history["right.flow_rate"] == pytest.approx(-0.2 * 0.3, rel=0.01)


@pytest.mark.parametrize("cells", [32, 33])
def test_overlapping_twins_feel_the_same(run, cells):
    twins = [body(name, center=(1, y), radius=0.16) for name, y in (("a", 0.63), ("b", 0.37))]
    heat = {"name": "T", "diffusivity": 0.05}
    heat["boundary"] = {"left": {"value": 0}, **{name: {"diffusive_flux": 1} for name in "ab"}}
    result = run(stream(*twins, cells=cells, extra=scalars(heat)))
    assert forces(result, "a") * [1, -1, -1] == pytest.approx(forces(result, "b"), rel=1e-5)
    fluxes = [result.history[f"T.diffusive_flux.{name}"][-1] for name in "ab"]
    assert fluxes[0] == pytest.approx(fluxes[1], rel=1e-5)


@pytest.mark.parametrize("cells", [32, 33])
def test_a_symmetric_foil_has_no_lift(run, cells):
    foil = body(shape="airfoil", naca='"0010"', chord=1, center=(0.6, 0.5))
    drag, lift, _ = forces(run(stream(foil, cells=cells)))
    assert abs(lift) < 1e-4 * drag


def test_a_body_that_moves_with_the_stream_feels_nothing_from_the_first_row(run):
    circle = body(center=(0.4, 0.513), radius=0.17, motion='{ x = "t"; }')
    result = run(stream(circle, time="end = 0.05; dt = 0.005;", extra="initial = { u = 1; };"))
    for column in ("a.fx", "a.fy", "left.mean_pressure"):
        assert np.abs(result.history[column]).max() < 1e-7


def test_the_wall_shear_converges_off_the_grid(run):
    errors = []
    for cells in (8, 32):
        middle = (2.125 + 0.8 / cells,) * 2
        pair = bodies(
            body("outer", center=middle, radius=2, invert="true"),
            body(center=middle, radius=1, spin=1),
        )
        result = run(case(axis(int(4.25 * cells), 4.25), None, 1000, "end = 0.003;", pair))
        errors.append(np.abs(result.table("surface_a")["shear"] / (-8000 / 3) - 1).max())
    assert errors[1] < 0.008
    assert errors[0] < 0.03


def in_duct(run, **settings):
    entry = body(center=(0.713, 0.507), radius=0.2, **settings)
    return run(case(axis(64, 2), axis(32), 0.05, "end = 0.3;", bodies(entry), right=OUTFLOW))


CARRIED = pytest.mark.parametrize("motion", [{}, {"motion": '{ x = "0.2*t"; }'}])


@CARRIED
def test_a_sliding_surface_acts_as_a_spin(run, motion):
    sliding, spinning = (
        in_duct(run, surface=group(tangential=1), **motion),
        in_duct(run, spin=5, **motion),
    )
    assert forces(sliding) == pytest.approx(forces(spinning), rel=0.025, abs=0.002)
    shears = [result.table("surface_a")["shear"] for result in (sliding, spinning)]
    assert shears[0] == pytest.approx(shears[1], abs=0.03 * np.abs(shears[1]).max())
    if motion:
        assert sliding.history["a.power"][-1] == pytest.approx(
            spinning.history["a.power"][-1], rel=0.03
        )


@CARRIED
def test_a_jet_blows_what_its_formula_says(run, motion):
    flow = in_duct(run, surface=group(normal="(y > 0.607)*t"), **motion).history
    assert -flow["right.flow_rate"] == pytest.approx(
        flow["time"] * 0.4 * np.pi / 3, rel=0.005, abs=1e-6
    )


@CARRIED
@pytest.mark.parametrize("diffusivity", [0, 0.01])
def test_a_jet_brings_its_bodys_value_or_else_the_fluids_own(run, motion, diffusivity):
    jet = body(center=(0.713, 0.507), radius=0.2, surface=group(normal=0.5), **motion)
    extra = bodies(jet) + scalars(
        {"name": "dye", "diffusivity": diffusivity, "boundary": {"a": {"value": 1}}},
        {"name": "even", "diffusivity": diffusivity, "initial": 3},
    )
    result = run(case(axis(64, 2), axis(32), 0.05, "end = 0.3;", extra, right=OUTFLOW))
    state, history = result.snapshot(), result.history
    volumes = fluid_volumes(state)
    diffused = np.sum(history["dye.diffusive_flux.a"] * history["dt"])
    assert np.sum(volumes * state["dye"]) - diffused == pytest.approx(0.06 * np.pi, rel=0.02)
    assert 0 <= state["dye"].min() <= state["dye"].max() <= 1
    assert state["even"][volumes > 0] == pytest.approx(3)


def test_suction_takes_the_fluids_own_value(run):
    sink = body(center=(0.713, 0.507), radius=0.2, surface=group(normal=-0.5))
    extra = bodies(sink) + scalars(
        {"name": "dye", "initial": "x < 1.4", "boundary": {"a": {"value": 5}}}
    )
    result = run(case(axis(64, 2), axis(32), 0.05, "end = 0.3;", extra, right=OUTFLOW))
    first, last = (np.sum(fluid_volumes(s) * s["dye"]) for s in map(result.snapshot, (0, -1)))
    assert first - last == pytest.approx(0.06 * np.pi, rel=0.01)


def test_jets_that_cancel_can_blow_in_a_closed_box(run):
    jets = body(center=(0.5, 0.507), radius=0.2, surface=group(normal="5*(y - 0.507)*sin(3*t)"))
    result = run(case(axis(32), None, 0.05, "end = 0.3;", bodies(jets)))
    back = result.snapshot()["v_face"][16, :10].sum() / 32  # half of the flow, on the left
    assert back == pytest.approx(-0.2 * np.sin(0.9), rel=0.02)


def test_a_body_that_swells_drives_out_its_gain_in_area(run):
    flow = in_duct(run, deform=group(x="(x - 0.713)*t", y="(y - 0.507)*t")).history
    assert -flow["right.flow_rate"] == pytest.approx(0.08 * np.pi * (1 + flow["time"]), rel=0.005)


def test_a_deformation_that_is_rigid_acts_as_a_motion(run):
    turn = "0.5*sin(4*t)"
    arm = "(x - 0.7)", "(y - 0.5)"
    deform = group(
        x=f"{arm[0]}*(cos({turn}) - 1) - {arm[1]}*sin({turn})",
        y=f"{arm[0]}*sin({turn}) + {arm[1]}*(cos({turn}) - 1) + 0.1*t^2",
    )
    motion = group(y="0.1*t^2", angle_degrees=f"{turn}*180/pi")
    shape = {"shape": "ellipse", "center": (0.7, 0.5), "radii": (0.3, 0.15)}
    one, other = (
        run(stream(body(**shape, **how), time="end = 0.4; dt = 0.004;", extra="output = {};"))
        for how in ({"deform": deform}, {"motion": motion})
    )
    for column in ("a.fx", "a.fy", "a.power"):
        ours, theirs = one.history[column][5:], other.history[column][5:]
        assert ours == pytest.approx(theirs, abs=0.03 * np.abs(theirs).max())
    assert one.snapshot()["solid"] == pytest.approx(other.snapshot()["solid"], abs=0.02)


def test_a_flapping_body_reports_its_motion_and_its_efficiency(run):
    motion = group(y="0.1*sin(2*pi*t)", angle_degrees="400*t")
    reference = "{ speed = 2; length = 0.3; }"
    flap = body(
        shape="ellipse", center=(0.7, 0.5), radii=(0.2, 0.1), motion=motion, reference=reference
    )
    result = run(stream(flap, cells=24, time="end = 2;"), "fluid.density=3")
    h, figures = result.history, result.summary["bodies"]["a"]
    t = h["time"]
    assert list(h)[-7:] == [
        f"a.{n}" for n in ("x", "y", "angle_degrees", "u", "v", "omega", "power")
    ]
    assert h["a.y"] == pytest.approx(0.5 + 0.1 * np.sin(2 * np.pi * t))
    assert h["a.angle_degrees"] == pytest.approx(400 * t)
    assert h["a.v"] == pytest.approx(0.2 * np.pi * np.cos(2 * np.pi * t), abs=1e-6)
    assert h["a.power"] == pytest.approx(-h["a.fy"] * h["a.v"] - h["a.torque"] * np.radians(400))
    assert figures["y_amplitude"] == pytest.approx(0.1, rel=1e-3)
    assert figures["power_mean"] == pytest.approx(late_mean(result, "a.power", 1), rel=0.01)
    assert figures["thrust_coefficient"] == -figures["cd_mean"]
    thrust = -late_mean(result, "a.fx", 1)
    assert figures["efficiency"] == pytest.approx(2 * thrust / figures["power_mean"], rel=0.01)
