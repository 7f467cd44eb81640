"""What is refused or warned of about `free`, `deform`, `surface` and `motion`."""

import pytest

from harness import axis, bodies, body, case, group, stream

DISC = {"center": (0.7, 0.5), "radius": 0.2}


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"free": group(density=1)}, "names no free motion"),
        ({"free": group(x={})}, "needs 'density' or 'mass'"),
        ({"free": group(density=1, mass=1, x={})}, "mass"),
        ({"free": group(density=-1, x={})}, "free.density"),
        ({"free": group(mass=1, angle={})}, "needs 'inertia'"),
        ({"free": group(mass=1, x={"stiffness": -1})}, "free.x.stiffness"),
        ({"free": group(mass=1, x={"spring": 1})}, "spring"),
        ({"free": group(mass=1, x={}), "motion": group(x="t")}, "both given and free"),
        ({"free": group(density=1, angle={}), "spin": 1}, "does not go with 'spin'"),
        ({"free": group(mass=1, x={}), "invert": "true"}, "does not go with 'invert'"),
        ({"deform": group(y="sqrt(x - 0.7)*t")}, "deform"),
        ({"deform": group(y="0.01*sqrt(0.5 - t)")}, "deform.y"),
        ({"surface": group(normal="log(y - 0.5)")}, "surface.normal"),
    ],
)
def test_a_bad_setting_is_named(run, settings, message):
    assert message in run.refused(stream(body(**DISC, **settings), time="end = 1;"))


def test_an_inertia_below_that_of_the_centroid_is_refused(run):
    points = ((1, 0.4), (1.4, 0.4), (1.4, 0.6), (1, 0.6))
    free = group(mass=2, inertia=0.01, angle={})
    text = stream(body(shape="polygon", points=points, center=(1, 0.5), free=free))
    assert "at least 0.08" in run.refused(text)


def test_a_free_body_that_runs_away_is_a_blow_up(run):
    """The step is far too long for its spring."""
    free = group(density=10, angle={"stiffness": 70, "velocity": 1e-6})
    text = case(
        axis(24, 1.5), axis(16), 0.01, "steps = 800; dt = 0.02;", bodies(body(**DISC, free=free))
    )
    assert "time.dt is too long" in run(text, status=1).stderr


def test_a_net_jet_in_a_closed_box_is_refused(run):
    text = case(axis(32), extra=bodies(body(**DISC, surface=group(normal=1))))
    assert "its surface blows a net flow of 1.26" in run.refused(text)


def test_a_deformation_that_tears_the_outline_ends_the_run(run):
    torn = body(**DISC, deform=group(y="(x > 0.7)*t"))
    assert "does it jump" in run(stream(torn, time="end = 0.3;"), status=1).stderr


def test_a_deformation_without_t_only_changes_the_shape(run):
    moved = run(stream(body(**DISC, deform=group(x=0.25))))
    plain = run(stream(body(center=(0.95, 0.5), radius=0.2)))
    assert "a.x" not in moved.history
    assert moved.history["a.fx"] == pytest.approx(plain.history["a.fx"], rel=1e-6)


def test_a_crushed_body_ends_the_run(run):
    press = body("press", "rectangle", center=(0.5, 0.7), size=(0.5, 0.2), motion=group(y="-t"))
    disc = body(center=(0.5, 0.25), radius=0.2, free=group(density=2, y={}))
    result = run(case(axis(32), None, 0.05, "end = 0.5;", bodies(press, disc)), status=1)
    assert "leaves it no room" in result.stderr


def test_a_probe_keeps_the_columns_that_it_shares_with_a_body(run):
    probe = 'probes = ( { name = "a"; at = (0.01, 0.5); } );'
    result = run(stream(body(**DISC, motion=group(x="0.1*t")), extra=probe))
    assert result.history["a.u"][-1] == pytest.approx(1, abs=0.02)
    assert result.history["a.body_u"][-1] == pytest.approx(0.1)
    assert "a.body_u" in result.stderr


@pytest.mark.parametrize(("gap", "warned"), [(1.2, True), (2.6, False)])
def test_a_narrow_gap_on_the_way_draws_a_warning(run, gap, warned):
    dip = group(y=f"-{0.3 - gap / 32}*sin(pi*t)^2")
    result = run(case(axis(32), None, 0.05, "end = 1;", bodies(body(**DISC, motion=dip))))
    assert ("the body a and the side bottom was as narrow as 1.2 cells" in result.stderr) == warned
    assert ("the gap" in result.stderr) == warned


def test_a_part_that_becomes_too_thin_on_the_way_draws_a_warning(run):
    along = "range = (0, 3); fine = (0, 0.6); spacing = 0.02; growth = 1.08;"
    plate = body(shape="rectangle", center=(0.3, 0.5), size=(0.05, 0.7), motion=group(x="t"))
    text = case(along, axis(50), 0.05, "end = 1.5;", bodies(plate))
    assert "thinner than a cell" not in run(text, "time.end=0.2").stderr
    assert "thinner than a cell on its way" in run(text).stderr
