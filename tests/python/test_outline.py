"""rsbflow.outline on drawings whose areas are known."""

import ezdxf
import numpy as np
import pytest

import rsbflow
from support import box

SQUARE = [(0, 0), (4, 0), (4, 4), (0, 4)]


def figures(loops):
    """Each loop's area and the middle of its box, from the largest."""
    rows = [
        (abs(x @ np.roll(y, -1) - y @ np.roll(x, -1)) / 2, *(loop.min(0) + loop.max(0)) / 2)
        for loop in loops
        for x, y in [loop.T]
    ]
    return np.array(sorted(rows, key=lambda row: (-round(row[0], 2), *row[1:])))


def like(*rows):
    return pytest.approx(np.array(rows), rel=2e-3, abs=2e-3)


@pytest.fixture
def dxf(tmp_path):
    """A drawing's model space, and a function that saves the drawing and reads its outline."""
    drawing = ezdxf.new()

    def read(*words, **options):
        drawing.saveas(tmp_path / "chip.dxf")
        return rsbflow.outline(tmp_path / "chip.dxf", *words, **options)

    return drawing.modelspace(), read


def svg(folder, content, page='viewBox="0 0 20 10" width="20mm" height="10mm"', **options):
    spaces = (
        'xmlns="http://www.w3.org/2000/svg" xmlns:xlink="http://www.w3.org/1999/xlink" '
        'xmlns:inkscape="http://www.inkscape.org/namespaces/inkscape"'
    )
    (folder / "chip.svg").write_text(f"<svg {spaces} {page}>{content}</svg>")
    return figures(rsbflow.outline(folder / "chip.svg", **options))


def test_loose_lines_and_arcs_are_joined(dxf):
    space, read = dxf
    space.add_line((0, 1), (10, 1))
    space.add_arc((0, 0), 1, 90, 270)
    space.add_line((0, -1), (10, -1 + 1e-9))
    space.add_line((10, 1), (0, 1))  # drawn twice
    space.add_arc((-10, 0), 1, 90, 270, dxfattribs={"extrusion": (0, 0, -1)})  # mirrored
    space.add_text("inlet")
    space.add_linear_dim((0, 3), (0, 1), (10, 1)).render()
    space.add_hatch().paths.add_polyline_path(SQUARE)
    assert figures(read()) == like((20 + np.pi, 5, 0))


def test_closed_curves_and_blocks(dxf):
    space, read = dxf
    space.add_lwpolyline([(0, 0, 0), (4, 0, 1), (4, 4, 0), (0, 4, 0)], "xyb", close=True)
    space.add_polyline2d([(10, 0), (13, 0), (10, 4)], close=True)
    space.add_ellipse((0, 10), (2, 0), 0.25)
    space.add_open_spline([(20, 0), (20, 2), (22, 2), (22, 0)])
    space.add_line((20, 0), (22, 0))
    space.doc.blocks.new("post").add_circle((0, 0), 1)
    space.add_blockref("post", (1, 2), {"xscale": 0.5, "yscale": 0.5}).grid((1, 2), (1, 2))
    assert figures(read()) == like(
        (16 + 2 * np.pi, 3, 2),
        (6, 11.5, 2),
        (np.pi, 0, 10),
        (2.4, 21, 0.75),
        (np.pi / 4, 1, 2),
        (np.pi / 4, 3, 2),
    )


def test_a_periodic_spline(dxf):
    """The quadratic one of a square is four parabolas, which cut a sixth off its area."""
    space, read = dxf
    space.add_spline().set_closed([(x, y, 0) for x, y in SQUARE], degree=2)
    assert figures(read()) == like((16 * 5 / 6, 2, 2))


def test_layers_are_chosen(dxf):
    space, read = dxf
    space.doc.layers.add("frame").off()
    space.add_lwpolyline(SQUARE, close=True, dxfattribs={"layer": "frame"})
    space.doc.blocks.new("post").add_circle((0, 0), 1)
    space.add_blockref("post", (2, 2), {"layer": "posts"})
    assert figures(read()) == like((np.pi, 2, 2))
    space.add_line((0, 2), (9, 2), {"layer": "axis"})
    with pytest.raises(rsbflow.CaseError, match=r"ends without meeting .* \(9, 2\), on 'axis'"):
        read()
    assert figures(read(layers=["frame", "posts"])) == like((16, 2, 2), (np.pi, 2, 2))
    with pytest.raises(rsbflow.CaseError, match=r"no lines on \['post'\].*'posts'"):
        read(layers="post")


def test_the_tolerance_bounds_the_chords_and_closes_gaps(dxf):
    space, read = dxf
    space.add_arc((0, 0), 10, 0, 180)
    space.add_line((-10, 0), (9.99, 0))
    with pytest.raises(rsbflow.CaseError, match="larger `tolerance`"):
        read()
    (loop,) = read(tolerance=0.05)
    middles = np.hypot(*(loop[1:] + loop[:-1]).T / 2)
    assert 0.02 < (10 - middles).max() < 0.05


def test_a_fork_is_refused(dxf):
    space, read = dxf
    for start, end in (*zip(SQUARE, SQUARE[1:] + SQUARE[:1], strict=True), ((0, 0), (4, 4))):
        space.add_line(start, end)
    with pytest.raises(rsbflow.CaseError, match=r"three or more lines meet at \(4, 4\)"):
        read()


def test_svg_keeps_its_own_units_with_y_upwards(tmp_path):
    content = """<symbol id="post"><circle r="1"/></symbol><text>inlet</text>
      <marker><path d="M0,0 h9 v9 z"/></marker><mask><rect width="8" height="8"/></mask>
      <path d="M1,1 h8 v4 h-8 z m1,1 h2 v1 h-2 z"/>
      <g transform="translate(15 2) scale(2 -1) rotate(30)"><use xlink:href="#post"/></g>
      <path d="M10,9 a1,1 0 0 1 2,0"/><rect width="9" height="9" style="display:none"/>
      <g fill="none"><path d="M0,10 Q1,8 2,10"/><line x1="0" y1="10" x2="2" y2="10"/></g>"""
    assert svg(tmp_path, content) == like(
        (32, 5, 7), (2 * np.pi, 15, 8), (2, 3, 7.5), (np.pi / 2, 11, 1.5), (4 / 3, 1, 0.5)
    )


@pytest.mark.parametrize(
    ("page", "y"),
    [('viewBox="-5 -5 10 10"', -1), ('width="30" height="8"', 7), ("", -1)],
)
def test_an_svg_page_of_any_kind(tmp_path, page, y):
    assert svg(tmp_path, '<rect width="4" height="2"/>', page) == like((8, 2, y))


def test_an_svg_layer_is_a_groups_label_or_id(tmp_path):
    content = """<rect id="page" width="20" height="10"/>
      <g id="layer1" inkscape:label="Channel"><g><rect width="4" height="2"/></g></g>"""
    assert svg(tmp_path, content, layers="Channel") == like((8, 2, 9))
    assert svg(tmp_path, content, layers="page") == like((200, 10, 5))


@pytest.mark.parametrize(
    ("name", "text", "cause"),
    [
        ("a.dwg", "", "ends in .dxf or .svg"),
        ("a.dxf", None, "cannot read"),
        ("a.svg", None, "cannot read"),
        ("a.dxf", "x,y\n", "not a DXF file"),
        ("a.dxf", "0\nSECTION\n2\nENTITIES\n0\nLINE\n", "not a whole DXF file"),
        ("a.svg", "<svg><path", "not a whole SVG file"),
        ("a.svg", '<svg><path d="M0,0 h4 v4 L"/></svg>', "not a whole SVG file"),
        ("a.svg", '<svg viewBox="0 0 0 0"><circle r="1"/></svg>', "viewBox has no area"),
        ("a.svg", "<html/>", "not an SVG file"),
        ("a.svg", "<svg><text>a</text></svg>", "no lines or curves"),
        ("a.svg", '<svg><path d="M1,1 L1,1"/></svg>', "no line encloses an area"),
    ],
)
def test_a_bad_file_is_refused(tmp_path, name, text, cause):
    if text is not None:
        (tmp_path / name).write_text(text)
    with pytest.raises(rsbflow.CaseError, match=cause):
        rsbflow.outline(tmp_path / name)


def test_the_loops_serve_as_points_and_as_a_file(dxf, simulate, tmp_path):
    space, read = dxf
    space.add_lwpolyline(np.add(SQUARE, 1), close=True)
    space.add_circle((3, 3), 1.5)
    loops = read(tmp_path / "chip.csv")
    given, filed = (
        simulate(box(48, 32, bodies=[{"name": "a", "shape": "polygon", "scale": 0.15, **source}]))
        for source in ({"points": loops}, {"file": tmp_path / "chip.csv"})
    )
    assert np.array_equal(given.field("solid"), filed.field("solid"))
    assert 1.5 * given.field("solid").mean() == pytest.approx(0.15**2 * (16 - 2.25 * np.pi), 2e-3)
