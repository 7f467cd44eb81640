"""Flow round an axis, against exact solutions."""

import numpy as np
import pytest
from scipy.special import jn_zeros, jv

from harness import (
    OUTFLOW,
    PERIODIC,
    SLIP,
    WALL,
    axis,
    bodies,
    body,
    case,
    centres,
    forces,
    group,
    observed_orders,
    pipe,
    porous,
    scalars,
    side,
)

ENDLESS = {"left": PERIODIC, "right": PERIODIC}
CLUSTERED = "cluster = 2;"


def assert_second_order(errors, finest):
    assert observed_orders(errors).min() > 1.8 and np.max(errors[-1]) < finest, errors


def swirl_errors(state, exact):
    """Each cell shows the mean of its two faces."""
    return np.abs(state["velocity"][:, :, 2] - centres(exact(state["y"]))[:, None]).max()


def test_a_stream_develops_into_hagen_poiseuille_flow(run):
    errors = []
    for cells in (8, 16, 32):
        text = pipe(
            axis(24, 6),
            axis(cells, 1, CLUSTERED),
            0.5,
            "end = 6;",
            left=side("inflow", u=1),
            right=OUTFLOW,
        )
        result = run(text)
        state = result.snapshot()
        assert result.history["right.flow_rate"][-1] == pytest.approx(-np.pi, rel=1e-7)
        assert state["stream_function"][-1, -1] == pytest.approx(np.pi, rel=1 / cells**2)
        profile = np.abs(state["u_face"][:, -2] - 2 * (1 - centres(state["y"]) ** 2)).max()
        errors.append([profile, abs(np.diff(state["pressure"][0])[-3] / 0.25 + 4)])
    assert_second_order(errors, 0.005)


def test_womersley_flow(run):
    root = 1j**1.5 * np.sqrt(2 * np.pi / 0.2)

    def exact(y, t):
        return ((1 - jv(0, root * y) / jv(0, root)) / 1j * np.exp(2j * np.pi * t)).real

    y = np.linspace(0, 1, 2001)
    np.savetxt(run.folder / "start.csv", np.c_[y, exact(y, 0)], delimiter=",")
    extra = 'tables = { u0 = "start.csv"; }; initial = { u = "u0(y)"; };'
    extra += 'forcing = { x = "2*pi*cos(2*pi*t)"; };'
    errors = []
    for cells in (16, 32, 64):
        time = f"end = 1.3; dt = {0.2 / cells};"
        state = run(pipe(axis(2), axis(cells), 0.2, time, extra, **ENDLESS)).snapshot()
        error = np.abs(state["u_face"][:, 0] - exact(centres(state["y"]), 1.3))
        errors.append([error[0], error.mean()])
    assert_second_order(errors, 0.002)


@pytest.mark.parametrize("viscosity", [0.01, 30], ids=["sweeps", "multigrid"])
@pytest.mark.parametrize("start", ["velocity", "vorticity"])
def test_a_slow_ring_vortex_decays_at_its_rate(run, viscosity, start):
    root, y, end = jn_zeros(1, 1)[0], np.linspace(0, 1, 2001), 0.05 / viscosity
    for n in (0, 1):
        np.savetxt(run.folder / f"j{n}.csv", np.c_[y, 1e-6 * jv(n, root * y)], delimiter=",")
    extra = 'tables = { j0 = "j0.csv"; j1 = "j1.csv"; }; initial = ' + (
        group(u="j0(y)*sin(pi*x)", v=f"-pi/{root}*j1(y)*cos(pi*x)")
        if start == "velocity"
        else group(vorticity=f"{root + np.pi**2 / root}*j1(y)*sin(pi*x)")
    )
    size, errors = 1e-6 * np.exp(-0.05 * (root**2 + np.pi**2)), []
    for cells in (8, 16, 32):
        time = f"end = {end}; dt = {end / cells / 2};"
        text = pipe(axis(cells), axis(cells), viscosity, time, extra + ";", others=SLIP)
        state = run(text).snapshot()
        u = np.outer(jv(0, root * centres(state["y"])), np.sin(np.pi * state["x"]))
        v = -np.pi / root * np.outer(jv(1, root * state["y"]), np.cos(np.pi * centres(state["x"])))
        errors.append([abs(state[f"{c}_face"] / size - q).max() for c, q in (("u", u), ("v", v))])
    assert_second_order(errors, 0.003)


def test_burgers_vortex(run):
    """Stretching holds it against viscosity. The pressure falls towards the axis by the integral
    of w^2 / y."""

    def exact(y):
        return 0.3 * -np.expm1(-(y**2) / 0.08) / np.maximum(y, 1e-99)

    given = {"u": "2*x", "v": "-y", "w": "0.3*(1 - exp(-y^2/0.08))/y"}
    fine = np.linspace(0, 1, 4001)
    drop = np.cumsum(exact(centres(fine)) ** 2 / centres(fine)) / 4000
    errors = []
    for cells in (16, 32, 64):
        text = pipe(
            axis(4, 0.25),
            axis(cells),
            0.04,
            "end = 6;",
            f"initial = {group(u='2*x', v='-y')};",
            left=SLIP,
            others=side("inflow", **given),
        )
        state = run(text).snapshot()
        y = centres(state["y"])
        pressure = state["pressure"][:, 0] + y**2 / 2 - np.interp(y, fine[1:], drop)
        errors.append([swirl_errors(state, exact), np.ptp(pressure)])
    assert_second_order(errors, 0.002)


@pytest.mark.parametrize("viscosity", [0.02, 50], ids=["sweeps", "multigrid"])
def test_a_lid_spins_fluid_up_to_a_rigid_turning_within_slip_walls(run, viscosity):
    extra = 'probes = ( { name = "edge"; at = (0.3, 1); } );'
    time = f"end = {8 / viscosity}; steady = 1e-6;"
    text = pipe(
        axis(8, 0.5),
        axis(12, 1, CLUSTERED),
        viscosity,
        time,
        extra,
        left=side("wall", w="2*y"),
        others=SLIP,
    )
    result = run(text)
    state = result.snapshot()
    assert result.summary["status"] == "steady"
    assert swirl_errors(state, lambda y: 2 * y) < 1e-5
    assert result.history["edge.w"][-1] == pytest.approx(2, rel=1e-5)
    assert result.history["kinetic_energy"][-1] == pytest.approx(np.pi / 2, rel=0.01)
    slope = np.diff(state["pressure"][:, 0]) / np.diff(centres(state["y"]))
    assert slope == pytest.approx(4 * state["y"][1:-1], rel=1e-4)


def test_circular_couette_flow_between_a_wall_that_starts_late_and_one_at_rest(run):
    errors = []
    for cells in (8, 16, 32):
        y = f"range = (0.5, 1); cells = {cells};"
        inner = side("wall", w="t > 5")
        state = run(pipe(axis(2), y, 0.1, "end = 12;", bottom=inner, **ENDLESS)).snapshot()
        errors.append(swirl_errors(state, lambda y: (1 / y - y) / 1.5))
    assert_second_order(errors, 1e-4)


def shell(*inside, **settings):
    return bodies(*inside, body("shell", center=(0.03, 0), radius=1, invert="true", **settings))


def round_box(cells, viscosity, time, extra):
    return pipe(
        f"range = (-1.1, 1.1); cells = {2 * cells};", axis(cells, 1.1), viscosity, time, extra
    )


@pytest.mark.parametrize("viscosity", [0.1, 100], ids=["sweeps", "multigrid"])
def test_the_torque_on_a_sphere_that_spins_in_a_shell(run, viscosity):
    spin, errors = 1e-3 * viscosity, []
    walls = shell(body(center=(0.03, 0), radius=0.4, spin=spin))
    probe = 'probes = ( { name = "near"; at = (0.03, 0.41); }, { name = "in"; at = (0, 0.3); } );'
    strength = spin * 0.4**3 / (1 - 0.4**3)
    for cells in (12, 24, 48):
        time = (
            f"end = {0.6 / viscosity}; dt = {0.01 / viscosity};" if viscosity < 1 else "end = 0.1;"
        )
        result = run(round_box(cells, viscosity, time, walls + probe))
        errors.append(abs(forces(result)[2] / (8 * np.pi * viscosity * strength) + 1))
        assert forces(result, "shell")[2] == pytest.approx(-forces(result)[2], rel=1e-4)
    assert errors[-1] < 0.005 and errors[0] > 12 * errors[-1], errors
    assert result.history["near.w"][-1] == pytest.approx(strength * (0.41**-2 - 0.41), rel=0.005)
    assert result.history["in.w"][-1] == pytest.approx(0.3 * spin)


@pytest.mark.parametrize("radius", [0.25, 0.27, 0.3])
def test_the_torque_on_a_shaft_of_four_cells(run, radius):
    shaft = bodies(body(shape="rectangle", center=(0, 0), size=(1, 2 * radius), spin=1))
    result = run(pipe(axis(4, 0.25), axis(16), 1, "end = 2;", shaft, **ENDLESS))
    assert forces(result)[2] == pytest.approx(-np.pi * radius**2 / (1 - radius**2), rel=0.01)


def test_heat_leaves_a_sphere_for_a_shell(run):
    errors = []
    for cells in (12, 24, 48):
        walls = {"a": {"diffusive_flux": 1}, "shell": {"value": 0}}
        extra = shell(body(center=(0.03, 0), radius=0.4))
        extra += scalars({"name": "T", "diffusivity": 1, "source": 6, "boundary": walls})
        extra += f"monitors = ({group(name='skin', of='T', over='a')});"
        history = run(round_box(cells, 1, "end = 3;", extra)).history
        heat = 4 * np.pi * (0.4**2 + 2 * (1 - 0.4**3))
        errors.append(abs(history["skin"][-1] - (0.84 + (0.16 - 2 * 0.4**3) * 1.5)))
    assert history["T.diffusive_flux.a"][-1] == pytest.approx(4 * np.pi * 0.4**2, rel=0.002)
    assert history["T.diffusive_flux.shell"][-1] == pytest.approx(-heat, rel=0.002)
    assert errors[-1] < 0.002 and errors[0] > 8 * errors[-1], errors


def test_a_radial_flow_carries_a_scalar_at_second_order(run):
    errors = []
    for cells in (16, 32, 64):
        wave = "sin(2*(y^2 - 2*t))"
        extra = scalars({"name": "c", "initial": wave, "boundary": {"bottom": {"value": wave}}})
        y = f"range = (0.5, 1.5); cells = {cells};"
        text = pipe(
            axis(2),
            y,
            0.01,
            "end = 0.3;",
            extra,
            bottom=side("inflow", v=2),
            top=OUTFLOW,
            others=SLIP,
        )
        result = run(text)
        state = result.snapshot()
        errors.append(np.abs(state["c"][:, 0] - np.sin(2 * centres(state["y"]) ** 2 - 1.2)).mean())
    assert_second_order(errors, 0.002)


def test_the_nusselt_number_of_a_heated_pipe(run):
    walls = {"left": {"value": 0}, "top": {"diffusive_flux": 0.1}}
    extra = scalars({"name": "T", "diffusivity": 0.1, "boundary": walls})
    text = pipe(
        axis(40, 10),
        axis(24),
        1,
        "end = 40;",
        extra,
        left=side("inflow", u="2*(1 - y^2)"),
        right=OUTFLOW,
    )
    result = run(text)
    state = result.snapshot()
    flows = state["velocity"][:, 30, 0] * centres(state["y"])
    excess = result.table("surface_top")["T"][30] - np.average(state["T"][:, 30], weights=flows)
    assert 2 / excess == pytest.approx(48 / 11, rel=0.005)
    fluxes = [column[-1] for name, column in result.history.items() if "_flux." in name]
    assert max(fluxes) == pytest.approx(2 * np.pi) and abs(sum(fluxes)) < 1e-3


@pytest.mark.parametrize("n", [0.4, 0.7, 1.3, 1.6])
def test_power_law_flow_in_a_pipe(run, n):
    text = pipe(
        axis(4, 0.25), axis(64), 1, "end = 200; steady = 1e-5;", "forcing = { x = 2; };", **ENDLESS
    )
    state = run(text, f"fluid.kinematic_viscosity=max(shear_rate, 1e-6)^({n} - 1)").snapshot()
    exact = n / (n + 1) * (1 - centres(state["y"]) ** (1 + 1 / n))
    assert np.abs(state["u_face"][:, 0] - exact).max() < 0.005 * exact.max()


@pytest.mark.parametrize("n", [0.5, 1.5])
def test_a_power_law_fluid_between_turning_cylinders(run, n):
    y = "range = (0.5, 1); cells = 32;"
    text = pipe(axis(2), y, 1, "end = 5;", bottom=side("wall", w=0.5), **ENDLESS)
    state = run(text, f"fluid.kinematic_viscosity=max(shear_rate, 1e-6)^({n} - 1)").snapshot()
    assert swirl_errors(state, lambda y: y * (y ** (-2 / n) - 1) / (2 ** (2 / n) - 1)) < 1e-3


def test_a_power_law_fluid_feels_the_hoop_stress_of_a_radial_flow(run):
    """With v = 1 / y, the shear rate is 2 / y^2, and the stress leaves 8 (1 - n) nu / (2 y^3)."""
    y = "range = (1, 2); cells = 32;"
    sides = {"bottom": side("inflow", v=1), "top": side("inflow", v=0.5), "others": SLIP}
    state = run(
        pipe(axis(2), y, 1, "end = 1;", **sides), "fluid.kinematic_viscosity=sqrt(2/shear_rate)"
    ).snapshot()
    y = centres(state["y"])
    assert np.ptp((state["pressure"][:, 0] + 0.5 / y**2 - 2 / y)[1:-1]) < 0.003


def test_darcy_drag_slows_a_swirl(run):
    zone = porous({"shape": "rectangle", "center": (0, 0), "size": (9, 9), "permeability": 0.01})
    extra = (
        zone
        + 'initial = { w = "y"; };'
        + f"monitors = ({group(name='most', of='w/y', reduce='max')});"
    )
    history = run(pipe(axis(4), axis(8), 0.01, "end = 1;", extra, others=SLIP)).history
    assert history["most"] == pytest.approx(np.exp(-history["time"]), rel=1e-3)


def tube(sphere, time, extra="", x="range = (-3, 3); cells = 144;", **sides):
    return pipe(x, axis(24), 1, time, bodies(sphere) + extra, **sides)


def test_a_sphere_settles_along_a_tube(run):
    """Half as wide as the tube, it has 5.95 times Stokes's drag (Haberman and Sayre 1958; Paine and
    Scherr 1975)."""
    sphere = body(center=(0, 0), radius=0.5, free="{ density = 2; x = {}; }")
    history = run(tube(sphere, "end = 0.6;", "gravity = (-1, 0);")).history
    assert history["a.u"][-1] == pytest.approx(-(0.5**2) / 4.5 / 5.95, rel=0.015)


def test_half_an_outline_is_the_whole_body(run):
    def drag(points, **settings):
        cone = body(shape="polygon", points=points, **settings)
        return forces(run(tube(cone, "end = 0.2;", left=side("inflow", u=1), right=OUTFLOW)))

    whole = drag(((-0.51, 0), (0.43, -0.37), (0.43, 0.37)))
    assert whole[0] > 10 and list(whole[1:]) == [0, 0]
    assert drag(((-0.51, 0), (0.43, 0), (0.43, 0.37))) == pytest.approx(whole, rel=1e-4)


def test_swirl_resumes_and_starts_another_run(run):
    extra = bodies(body(center=(0.5, 0), radius=0.3, spin='"3*t"')) + scalars(
        {"name": "c", "source": "w"}
    )
    text = pipe(axis(12), axis(12), 0.01, "steps = 6; dt = 0.05;", extra, left=side("wall", w="y"))
    whole = run(text)
    run(text, "time.steps=3", output="cut")
    resumed = run(text, output="cut", flags=["--resume"])
    assert (resumed.folder / "history.csv").read_text() == (
        whole.folder / "history.csv"
    ).read_text()
    start = f"initial.from={whole.snapshots[-1]}"
    fluid = whole.snapshot()["solid"] == 0
    first = run(text, start, "bodies.a.spin=0.9").snapshot(0)["velocity"]
    assert first[fluid] == pytest.approx(whole.snapshot()["velocity"][fluid], abs=1e-6)
    assert "has swirl" in run.refused(pipe(), start)


BALL = {"center": (0.5, 0), "radius": 0.3}


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (case(bottom=side("axis")), "with grid.axisymmetric = true"),
        (case(top=side("wall", w=1)), "needs grid.axisymmetric = true"),
        (case(extra='forcing = { x = "w"; };'), "unknown name 'w'"),
        (pipe(bottom=WALL), 'its type is "axis"'),
        (pipe(top=side("axis")), "only the bottom"),
        (pipe(y="range = (-1, 1); cells = 8;"), "starts at -1"),
        (pipe(y="range = (1, 2); cells = 8;", bottom=PERIODIC, top=PERIODIC), "cannot be periodic"),
        (pipe(extra="gravity = (0, -9.81);"), "must lie along x"),
        (pipe(extra=scalars({"name": "w"})), "is called 'w' too"),
        (pipe(extra=scalars({"name": "T", "boundary": {"bottom": {"value": 1}}})), "no area"),
        (pipe(extra=bodies(body(**BALL, motion='{ y = "t"; }'))), "only along x"),
        (pipe(extra=bodies(body(**BALL, surface="{ tangential = 1; }"))), "'surface' cannot"),
        (pipe(extra=bodies(body(**BALL, spin=1, motion='{ x = "t"; }'))), "cannot go with swirl"),
    ],
    ids=lambda value: value if len(value) < 50 else "",
)
def test_what_cannot_go_round_an_axis_is_refused(run, text, message):
    assert message in run.refused(text)
