"""Polygons from files, and with holes."""

import numpy as np
import pytest

from harness import SLIP, WALL, assert_same_results, axis, bodies, body, case, porous, side, stream

FRAME = [(100, 100), (900, 100), (900, 800), (100, 800)]
HOLE = [(300, 250), (750, 250), (750, 650), (300, 650)]
ISLAND = [(400, 350), (650, 350), (650, 450), (400, 450)]
LOOPS = [FRAME, HOLE, ISLAND]


def rows(form="{x},{y}\n", between="\n", loops=LOOPS):
    numbers = iter(range(1000))
    return between.join(
        "".join(form.format(x=x, y=y, n=next(numbers)) for x, y in loop) for loop in loops
    )


def box(*entries, extra=""):
    return case(axis(40), time="steps = 0;", extra=bodies(*entries) + extra)


def chip(**settings):
    return body(shape="polygon", **{"file": '"chip.csv"', "scale": 1e-3, **settings})


def assert_is_the_chip(result):
    """The grid rounds a hollow corner, so the hole's four corner cells are left out."""
    solid, expected = result.snapshot()["solid"], np.zeros((40, 40))
    for (left, bottom), _, (right, top), _ in np.array(LOOPS) // 25:
        expected[bottom:top, left:right] = 1 - expected[bottom:top, left:right]
    solid[np.ix_([10, 25], [12, 29])] = 0
    assert solid == pytest.approx(expected, abs=1e-4)


def solid_of(run, text):
    return run(text, 'output.fields=("solid")')


FORMS = {
    "plain": rows(),
    "any order and direction": rows(loops=[ISLAND[::-1], HOLE[::-1], FRAME[::-1]]),
    "closed": rows(loops=[loop + loop[:1] for loop in LOOPS]),
    "spreadsheet": "\ufeffMy chip;\r\n;\r\nX (µm);Y (µm)\r\n" + rows("{x};{y}\r\n", ";\r\n"),
    "double spaced": rows("{x},{y}\r\r\n", "\r\r\n"),
    "gnuplot": "# x y\n" + rows("  {x:.3e}  {y:.3e}\n# a point\n", "\n\n# next\n"),
    "MATLAB": rows(between="NaN,NaN\n"),
    "pandas": ",x,y\n" + rows("{n},{x},{y}\n", "99,,\n"),
    "pandas without names": ",0,1\n" + rows("{n},{x},{y}\n", "99,,\n"),
    "named columns": "point,y,x,note\n" + rows("{n},{y},{x},corner\n"),
    "z": rows("{x}\t{y}\t0\n"),
    "a header a loop": "x,y\n" + rows(between="\nhole\nx,y\n") + "\nDrawn in May\n",
}


@pytest.mark.parametrize("form", FORMS)
def test_a_file_in_any_form(run, form):
    run.write(FORMS[form], "chip.csv")
    assert_is_the_chip(solid_of(run, box(chip())))


def test_points_may_be_loops_too(run):
    points = tuple(map(tuple, LOOPS))
    assert_is_the_chip(solid_of(run, box(body(shape="polygon", points=points, scale=1e-3))))


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("x,y\n", "chip.csv holds no rows of x and y"),
        (rows().replace("900,800", "9OO,800"), "chip.csv:3: expected two finite numbers"),
        (rows().replace("900,800", "900,"), "chip.csv:3: expected two finite numbers"),
        (rows().replace("900,800", "x,y"), "chip.csv:3: expected two finite numbers"),
        (rows("{x},5;{y},5\n"), "with a point as the decimal mark"),
        (rows("{x},5,{y},5\n"), "chip.csv:3: x and y are columns 1 and 2, but column 3 changes"),
        (rows("{n},{x},{y}\n"), "but column 3 changes"),
        ("loop,x,y\n1,0,0\n1,9,0\n1,9,9\n2,1,7\n2,1,8\n2,0,8\n", "chip.csv:5: x and y are"),
        (rows() + "\n1,1\n2,2\n", "chip.csv:16: the loop that starts here has fewer than three"),
        (rows() + "\n1,1\n2,2\n3,3\n", "enclose an area, in the loop from (1, 1)"),
        (rows(loops=[FRAME, FRAME]), "loops that meet must be merged"),
        # Only the edge that closes one loop and the first of the next meet.
        (rows(loops=[FRAME, [(100, 400), (50, 400), (50, 450), (80, 450), (80, 420)]]), "touches"),
    ],
)
def test_a_doubtful_file_is_refused(run, text, cause):
    run.write(text, "chip.csv")
    message = run.refused(box(chip()))
    assert "bodies.a.file: " in message and cause in message


@pytest.mark.parametrize(
    ("entry", "cause"),
    [
        (chip(file='"chip.DXF"'), 'rsbflow.outline("chip.DXF", "chip.csv")'),
        (chip(file='"lost.csv"'), "lost.csv"),
        (chip(points=tuple(FRAME)), "either 'points' or 'file'"),
        (chip(scale=1), "it spans x from 100 to 900 and y from 100 to 800"),
        (chip(scale=1, invert="true"), "it spans x from 100 to 900"),
        (chip(scale=0), "must be positive"),
        (chip(scale=1e307), "not finite"),
        (body(shape="polygon"), "needs 'points' or 'file'"),
        (body(shape="polygon", points=(tuple(FRAME), tuple(HOLE[:2]))), "at least three points"),
    ],
)
def test_wrong_settings_are_refused(run, entry, cause):
    run.write(rows(), "chip.csv")
    assert cause in run.refused(box(entry))


def test_a_run_keeps_its_file_and_resumes_only_with_the_same(run):
    path = run.write(rows(), "chip.csv")
    zone = porous(dict(shape="polygon", file="chip.csv", scale=0.002, permeability=0.1))
    text = stream(chip(), time="steps = 6;", extra=zone)
    first = run(text, output="first")
    assert (first.folder / "inputs" / "a.csv").read_text() == rows()
    path.write_text(rows(loops=LOOPS[:2]))
    assert_same_results(run(first.folder / "case.cfg").folder, first.folder)
    refused = run(text, "time.steps=8", output="first", flags=["--resume"], status=2)
    assert "bodies.a.file is a file with checksum" in refused.stderr
    path.write_text(rows())
    assert run(text, "time.steps=8", output="first", flags=["--resume"]).summary["steps"] == 8


def test_s_counts_only_the_wetted_wall(run):
    """A channel that runs out of the domain, with an island; a block covers some of its floor."""
    channel = ((-3, 0.2), (5, 0.2), (5, 0.8), (-3, 0.8))
    island = ((0.3, 0.4), (0.5, 0.4), (0.5, 0.6), (0.3, 0.6))
    block = body("b", "rectangle", center=(1.25, 0.2), size=(0.5, 0.2))
    walls = body(shape="polygon", points=(channel, island), invert="true")
    result = run(stream(walls, block, cells=40, time="steps = 1;"))
    for name, wetted in (("a", 2 + 1.5 + 0.8), ("b", 0.5 + 0.2)):
        s = result.table(f"surface_{name}")["s"]
        assert np.diff(s) == pytest.approx(2 * s[0])
        assert s[-1] == pytest.approx(wetted, abs=0.06)
    step = body(shape="rectangle", center=(1.25, 0), size=(0.5, 0.2))
    floor = run(stream(step, cells=40, time="steps = 1;", others=WALL)).table("surface_bottom")
    assert floor["s"] == pytest.approx(floor["x"] - 0.5 * (floor["x"] > 1.25))


def circle(radius):
    angles = np.linspace(0, 2 * np.pi, 120, endpoint=False)
    return tuple(
        zip(
            (0.5 + radius * np.cos(angles)).tolist(),
            (0.5 + radius * np.sin(angles)).tolist(),
            strict=True,
        )
    )


@pytest.mark.parametrize("mass", [0.02, 0.5])
def test_a_free_ring_moves_as_a_disc_with_the_fluid_in_it(run, mass):
    def swing(loops, mass):
        free = f"{{ mass = {mass}; x = {{ stiffness = 10; }}; }}"
        entry = body(shape="polygon", points=loops, center=(0.5, 0.5), free=free)
        flow = side("inflow", u="0.3*sin(6*t)")
        sides = {"left": flow, "right": flow, "others": SLIP}
        text = case(axis(48), time="end = 1; dt = 0.005;", extra=bodies(entry), **sides)
        return run(text).history["a.x"] - 0.5

    ring = swing((circle(0.25), circle(0.15)), mass)
    disc = swing(circle(0.25), mass + np.pi * 0.15**2)
    assert abs(disc).max() > 0.01
    assert abs(ring - disc).max() < 0.005 * abs(disc).max()
