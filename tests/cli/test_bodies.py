"""Shapes, their files, their output, and bad input."""

import struct
import zlib

import numpy as np
import pytest

from harness import PERIODIC, axis, bodies, body, case, centres, forces, side, stream


def solid(run, *entries, **settings):
    """The area and the centroid of the solid, in a 2 by 1 box."""
    text = case(axis(128, 2), axis(64), time="steps = 0;", extra=bodies(*entries), **settings)
    state = run(text, 'output.fields=("solid")').snapshot()
    share = state["solid"]
    x, y = np.meshgrid(centres(state["x"]), centres(state["y"]))
    return share.sum() / 64**2, np.average(x, weights=share), np.average(y, weights=share)


def png(pixels):
    def chunk(kind, data):
        return (
            struct.pack(">I", len(data)) + kind + data + struct.pack(">I", zlib.crc32(kind + data))
        )

    rows = b"".join(b"\0" + row.astype(np.uint8).tobytes() for row in pixels)
    header = struct.pack(">IIBBBBB", *pixels.shape[1::-1], 8, 6, 0, 0, 0)
    chunks = chunk(b"IHDR", header) + chunk(b"IDAT", zlib.compress(rows)) + chunk(b"IEND", b"")
    return b"\x89PNG\r\n\x1a\n" + chunks


AT = {"center": (0.9, 0.45)}
TRIANGLE = {"shape": "polygon", "points": ((0.6, 0.3), (1.2, 0.3), (0.6, 0.6))}


@pytest.mark.parametrize(
    ("settings", "expected"),
    [
        ({**AT, "radius": 0.3}, (np.pi * 0.09, 0.9, 0.45)),
        (
            {**AT, "shape": "ellipse", "radii": (0.4, 0.1), "angle_degrees": 30},
            (np.pi * 0.04, 0.9, 0.45),
        ),
        ({"center": (1, 0.5), "shape": "rectangle", "size": (0.5, 0.25)}, (0.125, 1, 0.5)),
        ({"center": (2, 1), "shape": "rectangle", "size": (0.6, 0.6)}, (0.09, 1.85, 0.85)),
        (
            {"center": (0.5, 0.5), "shape": "rectangle", "size": (1, 1), "invert": "true"},
            (1, 1.5, 0.5),
        ),
        (TRIANGLE, (0.09, 0.8, 0.4)),
        ({**TRIANGLE, "center": (0.6, 0.3), "angle_degrees": 90}, (0.09, 0.5, 0.5)),
        (
            {**TRIANGLE, "center": (0.6, 0.3), "motion": "{ x = 1; angle_degrees = 90; }"},
            (0.09, 1.5, 0.5),
        ),
        ({"shape": "expression", "inside": '"y - x/4"'}, (0.5, 4 / 3, 1 / 6)),
        # A NACA 0012 with a closed tail holds 0.0817 chords squared, centred at 0.418 of the chord.
        (
            {**AT, "shape": "airfoil", "naca": '"0012"', "chord": 1, "angle_of_attack": 30},
            (0.0817, 0.9 + 0.168 * np.sqrt(0.75), 0.45 - 0.084),
        ),
    ],
)
def test_a_shape_lands_where_it_should(run, settings, expected):
    assert solid(run, body(**settings)) == pytest.approx(expected, rel=3e-3)


@pytest.mark.parametrize(
    "settings",
    [
        {"center": (0, 0.5), "radius": 0.3},
        {"shape": "expression", "inside": '"x^2 + (y - 0.5)^2 - 0.09"'},
    ],
)
def test_a_body_wraps_round_a_periodic_side(run, settings):
    assert solid(run, body(**settings), others=PERIODIC) == pytest.approx(
        (np.pi * 0.09, 1, 0.5), 3e-3
    )


def test_a_picture_is_dark_where_solid_and_upright(run):
    pixels = np.zeros((20, 40, 4))  # transparent black
    pixels[:10, :30, 3] = 255
    pixels[:10, 20:30, :3] = 200
    run.write(png(pixels), "shape.png")
    picture = body(shape="image", file='"shape.png"', center=(1, 0.5), size=(1, 0.5))
    assert solid(run, picture) == pytest.approx((0.125, 0.75, 0.625), rel=0.02)
    first = run(stream(picture))
    (run.folder / "shape.png").unlink()
    assert list(forces(run(first.folder / "case.cfg"))) == list(forces(first))


def test_airfoil_files_in_either_layout_and_any_spelling(run):
    x = np.linspace(0, 1, 21)
    upper, lower = ([f"{a:.5f}  {s * a * (1 - a):.5f}" for a in x] for s in (0.5, -0.1))
    selig = "\n".join(["2032c, a section", *upper[::-1], *lower[1:]])
    lednicer = "\n".join(["A SECTION", " 21.  21.", "", *upper, "", *lower])
    percent = "\n".join(
        " ".join(str(100 * float(v)) for v in row.split()) for row in selig.split("\n")[1:]
    )
    for text in (
        selig,
        lednicer,
        "\ufeff" + selig.replace("\n", "\r\n").replace("  ", ","),
        percent,
    ):
        run.write(text, "foil.dat")
        found = solid(run, body(shape="airfoil", file='"foil.dat"', chord=1, **AT))
        assert found == pytest.approx((0.09975, 1.15, 0.49), rel=3e-3)


FOIL = body(shape="airfoil", file='"file"', chord=1, **AT)


@pytest.mark.parametrize(
    ("entries", "file", "message"),
    [
        (
            [body(shape="polygon", points=((0, 0), (1, 1), (1, 0), (0, 1)))],
            "",
            "a.points: the outline crosses",
        ),
        ([body(center=(0.51, 0.51), radius=0.002)], "", "bodies.a: the grid cannot see it"),
        ([body(center=(5, 0.5), radius=0.2)], "", "bodies.a: it never meets the domain"),
        ([body(center=(5, 0.5), radius=0.2, motion='{ x = "t"; }')], "", "a: it never meets"),
        ([body(radius=0.1, **AT)] * 2, "", "the name 'a' is used twice"),
        ([body("left", radius=0.1, **AT)], "", "a side or a part is called 'left'"),
        ([body(radius=9, **AT)], "", "bodies.a: no fluid is left"),
        ([body(shape="rectangle", size=(0.001, 2), **AT)], "", "bodies.a: it walls the fluid"),
        ([body(radii=(1, 1), **AT)], "", "a.radii: unknown setting; did you mean 'radius'?"),
        ([body(shape="expression", inside='"1 + x^2"')], "", "bodies.a: the grid cannot see"),
        ([body(shape="expression", inside='"sqrt(x - 1)"')], "", "a.inside: the value is not a"),
        ([body(radius=0.1, motion='{ y = "log(t)"; }', **AT)], "", "a.motion.y: the value is not"),
        (
            [body(shape="airfoil", naca='"23012"', chord=1, **AT)],
            "",
            "a.naca: expected four digits",
        ),
        ([FOIL.replace('"file"', '"gone.dat"')], "", "bodies.a.file: cannot read"),
        (
            [body(shape="image", file='"file"', size=(1, 1), **AT)],
            png(np.zeros((9, 9, 4)))[:-20],
            "bodies.a.file: cannot read",
        ),
        ([body(center=(5, 0.5), radius=0.2, invert="true")], "", "bodies.a: "),
        ([FOIL], "foil\n1 0\n0.5 O.1\n0 0\n", "file:3: expected two finite numbers"),
        ([FOIL], "foil\n1 0\n0.5 0.1\n0 0\n0.3 -0.1\n", "is the file cut short?"),
        ([FOIL], "foil\n3. 3.\n0 0\n0.5 0.1\n1 0\n", "line 2 promises 3 + 3 points"),
        (
            [body(shape="image", file='"file"', size=(1, 1), **AT)],
            "GIF89a..",
            "a.file: cannot read",
        ),
    ],
)
def test_a_bad_body_is_named(run, entries, file, message):
    run.write(file, "file")
    assert message in run.refused(stream(*entries, time="end = 1;"))
    assert message in run.command("check", run.folder / "case.cfg").stderr


def test_a_crowd_leaves_room_for_other_warnings(run):
    crowd = [
        body(f"b{k}", "rectangle", center=(0.1 + 0.09 * k, 0.3), size=(0.05, 0.1), spin=1)
        for k in range(7)
    ] + [body(f"c{k}", center=(0.1 + 0.09 * k, 0.7), radius=0.03) for k in range(20)]
    plate = body("plate", "rectangle", center=(1.5, 0.51), size=(0.6, 0.001))
    warnings = run.command("check", run.write(stream(*crowd, plate))).stderr
    assert warnings.count("cells span the body") == 8
    assert "plate, or gaps in it" in warnings


def test_check_counts_the_cells_across_a_body_and_warns(run):
    plate = body("plate", "rectangle", center=(1.5, 0.51), size=(0.6, 0.001))
    process = run.command("check", run.write(stream(body(radius=0.125, **AT), plate)))
    assert "a spans 8 x 8 cells" in process.stdout
    assert "only 8 cells span the body a" in process.stderr
    assert "plate, or gaps in it, are thinner than a cell" in process.stderr


def test_a_body_may_enter_later_and_the_later_of_two_wins(run):
    late = body(center=(2.5, 0.5), radius=0.2, motion='{ x = "-t^2"; }')
    under = body("under", center=(0.5, 0.5), radius=0.2)
    over = body("over", center=(0.6, 0.5), radius=0.2, spin=0)
    probe = 'probes = ( { name = "in"; at = (1.5, 0.55); } );'
    history = run(stream(late, under, over, time="end = 1;", extra=probe)).history
    assert history["a.fx"][5] == 0
    assert history["a.fx"][-1] > 1
    assert (history["in.u"][-1], history["in.p"][-1]) == pytest.approx((-2, 0))


def test_a_body_may_cover_part_of_an_inflow(run):
    block = body(shape="rectangle", center=(0, 0), size=(0.6, 0.62))
    assert run(stream(block)).history["right.flow_rate"] == pytest.approx(-0.69, abs=1e-5)
    closed = stream(block, right=side("inflow", u=0.69))
    assert run(closed).history["left.flow_rate"] == pytest.approx(0.69, abs=1e-5)
    assert "net flow" in run.refused(stream(block, right=side("inflow", u=1)))


def test_probes_by_a_thin_wall_use_their_own_side(run):
    plate = body(shape="rectangle", center=(1.01, 0.5), size=(1e-3, 2))
    probes = 'probes = ( { name = "l"; at = (1.005, 0.4); }, { name = "r"; at = (1.03, 0.4); } );'
    result = run(stream(plate, left=side("pressure", pressure=7), extra=probes))
    assert (result.history["l.p"][-1], result.history["r.p"][-1]) == pytest.approx((7, 0), abs=1e-6)
    surface = result.table("surface_a")
    assert surface["p"] == pytest.approx(np.where(surface["x"] < 1.01, 7, 0), abs=1e-6)


def test_statistics_and_mean_fields_of_a_known_oscillation(run):
    """A body that sways with all the fluid, which a forcing keeps in step with it."""
    sway = body(
        center=(0.5, 0.5),
        radius=0.2,
        motion='{ y = "0.01*sin(2*pi*t)"; }',
        reference="{ speed = 2; length = 0.5; }",
    )
    extra = (
        bodies(sway)
        + """initial = { v = "0.02*pi"; };
        forcing = { y = "-0.04*pi^2*sin(2*pi*t)"; };
        output = { average_from = 1; history_every = 7; fields = ("velocity_mean", "velocity_rms",
                   "solid_mean", "stream_function_rms"); };"""
    )
    result = run(case(axis(24), time="end = 5;", extra=extra, others=PERIODIC))
    state = result.snapshot()
    assert np.abs(state["velocity_mean"]).max() < 1e-4
    assert state["velocity_rms"][..., 1] == pytest.approx(0.02 * np.pi / np.sqrt(2), rel=0.01)
    assert state["solid_mean"].mean() == pytest.approx(np.pi * 0.04, rel=0.01)
    assert 'Name="velocity_rms"' in (result.folder / "case.xdmf").read_text()

    result = run(case(axis(24), time="end = 5;", extra=bodies(sway)))
    found, history = result.summary["bodies"]["a"], result.history
    late = history["time"] > 2.5
    lift, dt = history["a.cl"][late], history["dt"][late]
    assert found["strouhal"] == pytest.approx(0.25, rel=2e-3)
    assert found["cl_max"] == pytest.approx(lift.max())
    assert found["cl_mean"] == pytest.approx(np.average(lift, weights=dt))
    assert found["cl_rms"] == pytest.approx(np.sqrt(np.cov(lift, aweights=dt, ddof=0)))


def test_a_ripple_on_the_lift_does_not_count_in_the_strouhal_number(run):
    sway = body(
        center=(0.5, 0.5),
        radius=0.25,
        motion='{ y = "0.01*sin(2*pi*t) + 3e-5*sin(30*pi*t)"; }',
        reference="{ speed = 1; length = 1; }",
    )
    result = run(case(None, None, 1e-3, "end = 5; dt = 0.00625;", bodies(sway)))
    lift = result.history["a.cl"][result.history["time"] > 2.5]
    assert (np.diff(np.sign(lift)) > 0).sum() > 12
    assert result.summary["bodies"]["a"]["strouhal"] == pytest.approx(1, rel=0.04)  # a ripple in 30


def test_a_trailing_edge_thinner_than_a_cell_does_not_leak(run):
    """The foil spans the channel, and its tail ends in the floor."""
    foil = body(shape="airfoil", naca='"0008"', chord=1.1, center=(1, 0.8), angle_of_attack=81)
    result = run(stream(foil, cells=16, left=side("pressure", pressure=1)))
    assert result.history["left.flow_rate"] == pytest.approx(0, abs=1e-7)


def test_a_thousand_bodies(run):
    discs = [
        body(f"c{k}", center=(0.025 + 0.05 * (k % 40), 0.02 + 0.04 * (k // 40)), radius=0.012)
        for k in range(1000)
    ]
    extra = bodies(*discs) + "forcing = { y = -1; };"
    history = run(case(axis(400, 2), axis(200), time="steps = 2;", extra=extra)).history
    lifts = [history[f"c{k}.fy"][-1] for k in range(1000)]
    assert lifts == pytest.approx([np.pi * 0.012**2] * 1000, rel=0.05)
