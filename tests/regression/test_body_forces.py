"""Properties that the force on a body must have."""

import numpy as np
import pytest

from harness import OUTFLOW, PERIODIC, SLIP, axis, bodies, body, case, forces, side, stream

DISC = body(center=(0.6, 0.47), radius=0.17, reference="{ speed = 1; length = 0.34; }")


def test_a_towed_body_feels_the_force_of_a_fixed_one_in_a_stream(run):
    """It is towed through the periodic side, more than once."""

    def history(speed, motion):
        disc = body(center=(0.3, 0.5), radius=0.15, motion=f'{{ x = "{motion}"; }}')
        extra = bodies(disc) + f"initial = {{ u = {speed}; }};"
        wall = side("wall", u=speed)
        grid = axis(128, 1.6), axis(80)
        return run(case(*grid, 0.01, "end = 2;", extra, PERIODIC, top=wall, bottom=wall)).history

    fixed, towed = history(1, "0"), history(0, "-t")
    late = towed["time"] > 0.3
    ratio = towed["a.fx"][late] / np.interp(towed["time"][late], fixed["time"], fixed["a.fx"])
    print("towed over fixed:", ratio.mean(), ratio.min(), ratio.max())
    assert ratio.mean() == pytest.approx(1, abs=0.01)
    assert ratio == pytest.approx(1, abs=0.05)


def test_a_wall_on_a_grid_line_or_a_cell_centre_gives_no_jump(run):
    for cells in (8, 9):  # the walls lie on faces, then on centres
        found = [
            forces(
                run(
                    stream(
                        body(shape="rectangle", center=(0.75, 0.5), size=(side, side)),
                        time="end = 1.5;",
                    )
                )
            )[0]
            for side in (cells / 32 + nudge for nudge in (-1e-5, 0, 1e-5))
        ]
        print(found)
        assert np.ptp(found) < 0.003 * found[1]


@pytest.mark.parametrize(
    "shape",
    [
        {"radius": 0.25},
        {"shape": "rectangle", "size": (0.25, 0.25)},
        {"shape": "rectangle", "size": (0.3, 0.3), "angle_degrees": 45},
        {"shape": "airfoil", "naca": '"0012"', "chord": 0.8},
    ],
)
def test_a_symmetric_body_has_no_lift(run, shape):
    drag, lift, torque = forces(run(stream(body(center=(0.75, 0.5), **shape))))
    assert drag > 0.1
    assert (lift, torque) == pytest.approx((0, 0), abs=1e-5 * drag)


def test_a_constant_in_the_pressure_changes_no_force_and_density_scales_it(run):
    plain = run(stream(DISC))
    assert forces(run(stream(DISC), "boundary.right.pressure=101325")) == pytest.approx(
        forces(plain), abs=1e-7
    )
    heavy = run(stream(DISC), "fluid.density=1000")
    assert forces(heavy) == pytest.approx(1000 * forces(plain))
    assert heavy.history["a.cd"][-1] == pytest.approx(2 * forces(plain)[0] / 0.34)
    assert heavy.history["a.cm"][-1] == pytest.approx(-2 * forces(plain)[2] / 0.34**2)


GRAVITY = "forcing = { y = -10; };"


@pytest.mark.parametrize("gap", [0.2, 0.01, 0.001])
def test_two_bodies_get_their_own_buoyancy_also_when_they_nearly_touch(run, gap):
    pair = body(center=(0.5, 0.4), radius=0.1), body("b", center=(0.8 + gap, 0.41), radius=0.2)
    top = side("pressure", pressure=1000)
    result = run(case(axis(128, 2), axis(64), extra=bodies(*pair) + GRAVITY, top=top))
    for name, radius in (("a", 0.1), ("b", 0.2)):
        weight = 10 * np.pi * radius**2
        assert forces(result, name) == pytest.approx([0, weight, 0], abs=0.01 * weight)
    assert np.abs(result.snapshot()["velocity"]).max() < 1e-9


def test_mirrored_bodies_that_nearly_touch_get_mirrored_forces(run):
    pair = body(center=(0.6, 0.348), radius=0.15), body("b", center=(0.6, 0.652), radius=0.15)
    result = run(stream(*pair, cells=33))
    assert forces(result, "b") == pytest.approx(forces(result) * [1, -1, -1], rel=0.01, abs=1e-3)


def test_a_body_on_the_floor_feels_the_pressure_on_its_wetted_part(run):
    block = body(shape="rectangle", center=(0.5, 0), size=(0.41, 0.46))
    result = run(case(axis(40), extra=bodies(block) + GRAVITY, top=side("pressure", pressure=5)))
    assert forces(result) == pytest.approx([0, -0.41 * (5 + 10 * 0.77), 0], abs=0.01)


def test_the_order_of_a_polygons_points_does_not_matter(run):
    points = [(0.5, 0.3), (0.9, 0.41), (0.71, 0.5), (0.8, 0.72)]
    orders = (points, points[::-1], [*points, points[0]], points[2:] + points[:2])
    found = [forces(run(stream(body(shape="polygon", points=tuple(order))))) for order in orders]
    assert np.ptp(found, axis=0).max() < 1e-7


def test_an_accelerated_cylinder_feels_its_added_mass(run):
    """Inside a fixed cylinder of twice the radius, the coefficient is 5/3."""
    tank = body("tank", center=(0, 0), radius=2, invert="true")
    disc = body(center=(0, 0), radius=1, motion='{ x = "0.001*(1 - cos(t))"; }')
    grid = "range = (-2.1, 2.1); cells = 100;"
    history = run(case(grid, None, 1e-7, "end = 3;", bodies(tank, disc))).history
    expected = -5 / 3 * np.pi * 0.001 * np.cos(history["time"])
    assert history["a.fx"][8:] == pytest.approx(expected[8:], abs=0.02 * expected.max())


def test_forces_show_no_spike_at_output_times(run):
    often = run(stream(DISC, time="end = 2;", extra="output = { every = 0.0371; };")).history
    once = run(stream(DISC, time="end = 2;", extra="output = { every = 5; };")).history
    late = often["time"] > 0.3
    assert often["a.fx"][late] == pytest.approx(
        np.interp(often["time"][late], once["time"], once["a.fx"]), rel=5e-4
    )


@pytest.mark.parametrize("viscosity", [0.02, 100])
def test_the_drag_of_a_periodic_array_balances_the_forcing(run, viscosity):
    """Wherever the cylinder is, also across the corner of the period."""
    speeds = []
    for centre in ((0.5, 0.5), (0, 1), (3.25, -0.125)):
        extra = bodies(body(center=centre, radius=0.2)) + "forcing = { x = 1; };"
        result = run(case(axis(32), None, viscosity, "end = 90; steady = 1e-6;", extra, PERIODIC))
        assert forces(result) == pytest.approx([1 - np.pi * 0.04, 0, 0], abs=2e-3)
        speeds.append(result.snapshot()["velocity"][..., 0].mean())
    assert speeds == pytest.approx([speeds[0]] * 3, rel=1e-4)


def test_a_sealed_pocket_rests_at_zero_mean_pressure(run):
    ring = body(shape="expression", inside='"abs(sqrt((x - 0.7)^2 + (y - 0.5)^2) - 0.2) - 0.05"')
    probe = 'probes = ( { name = "in"; at = (0.7, 0.55); } );' + GRAVITY
    outlet = side("outflow", pressure="50 - 10*y")
    hollow = run(stream(ring, extra=probe, right=outlet))
    assert abs(hollow.history["in.u"][-1]) < 1e-6
    assert hollow.history["in.p"] == pytest.approx(-0.5, abs=0.01)
    solid = run(stream(body(center=(0.7, 0.5), radius=0.25), extra=GRAVITY, right=outlet))
    assert forces(hollow)[0] == pytest.approx(forces(solid)[0], rel=0.005)


@pytest.mark.parametrize(("x", "radius", "half"), [(0.58, 0.432, 0.0168), (0.837, 0.426, 0.0311)])
def test_a_run_starts_with_a_wide_pocket_behind_a_thin_shell(run, x, radius, half):
    inside = f'"abs(sqrt((x - {x})^2 + (y - 0.5)^2) - {radius}) - {half}"'
    extra = bodies(body(shape="expression", inside=inside))
    extra += f'probes = ( {{ name = "in"; at = ({x}, 0.5); }} );'
    sides = {"left": side("inflow", u=1), "right": OUTFLOW}
    history = run(case(axis(115, 1.5), axis(79), extra=extra, **sides)).history
    assert history["in.u"] == pytest.approx(0, abs=1e-6)


def test_fluid_in_a_moving_shell_moves_with_it(run):
    inside = '"abs(sqrt((x - 0.7)^2 + (y - 0.5)^2) - 0.2) - 0.05"'
    ring = body(shape="expression", inside=inside, motion='{ x = "0.2*t^2"; }')
    probe = 'probes = ( { name = "in"; at = (0.8, 0.5); } );'
    history = run(stream(ring, cells=48, time="end = 1;", extra=probe)).history
    assert history["in.u"] == pytest.approx(0.4 * history["time"], abs=2e-3)
    assert history["in.p"][-1] == pytest.approx(0.04, abs=0.01)


@pytest.mark.parametrize("right", [OUTFLOW, SLIP])
def test_a_motion_that_changes_a_sealed_volume_ends_the_run(run, right):
    motion = '{ x = "t > 0.1 ? (t - 0.1)^2 : 0"; }'
    centre = (0.5, 0.5) if right == OUTFLOW else (0, 0.5)
    piston = body("piston", "rectangle", center=centre, size=(0.5, 2), motion=motion)
    result = run(case(time="end = 0.4;", extra=bodies(piston), right=right), status=1)
    assert "bodies.piston" in result.stderr
    assert "would change the volume of the sealed region" in result.stderr
    assert result.summary["time"] == pytest.approx(0.1, abs=0.01)


def test_a_piston_pushes_fluid_out(run):
    piston = body(shape="rectangle", center=(0, 0.5), size=(1, 2), motion='{ x = "t^2/2"; }')
    result = run(case(axis(40, 2), axis(8), 0.01, "end = 1;", bodies(piston), SLIP, right=OUTFLOW))
    history = result.history
    assert history["right.flow_rate"] == pytest.approx(-history["time"], abs=1e-5)
    assert history["a.fx"][5:] == pytest.approx(history["time"][5:] ** 2 / 2 - 1.5, abs=0.03)


@pytest.mark.parametrize("angle", [0, 17, 45, 61])
@pytest.mark.parametrize("thickness", [1e-4, 0.02])
def test_a_thin_plate_does_not_leak(run, angle, thickness):
    plate = body(shape="rectangle", center=(1.01, 0.5), size=(thickness, 3), angle_degrees=angle)
    result = run(stream(plate, left=side("pressure", pressure=1)))
    assert np.abs(result.history["right.flow_rate"]).max() < 1e-7
    assert forces(result)[0] == pytest.approx(1, abs=1e-6)


@pytest.mark.parametrize("viscosity", [0, 1e-5])
@pytest.mark.parametrize("motion", ["0", "0.15*sin(5*t)"])
def test_tiny_cut_cells_do_not_shrink_the_step(run, viscosity, motion):
    """Far too coarse for the flow, which still gains no more energy than the foil's work."""
    moves = f'{{ y = "{motion}"; angle_degrees = "100*{motion}"; }}'
    foil = body(shape="airfoil", naca='"4418"', chord=0.6, center=(0.5, 0.5), motion=moves)
    ring = {"left": PERIODIC, "right": PERIODIC, "extra": "initial = { u = 1; };"}
    result = run(stream(foil, cells=48, viscosity=viscosity, time="end = 3;", **ring))
    history = {name: column[50:] for name, column in result.history.items()}
    snapshots = [result.snapshot(k) for k in range(len(result.snapshots))]
    speed = max(np.abs(snapshot["velocity"]).max() for snapshot in snapshots)
    assert history["dt"].min() > 0.15 / 48 / speed  # an opening may be a thousandth of a face
    rate = 0 if motion == "0" else 0.75 * np.cos(5 * history["time"])
    power = -rate * (history["a.fy"] + np.radians(100) * history["a.torque"])
    gained = history["kinetic_energy"] - history["kinetic_energy"][0]
    assert (gained - np.cumsum(history["dt"] * power)).max() < 0.01
