"""The lines and curves of DXF and SVG files, as ezdxf and svgelements read them."""

from collections.abc import Iterator
from dataclasses import dataclass
from importlib import import_module
from io import BytesIO
from itertools import pairwise
from pathlib import Path
from typing import Any
from xml.etree import ElementTree

from ._calls import CaseError

DXF_CURVES = {"LINE", "ARC", "CIRCLE", "ELLIPSE", "SPLINE", "LWPOLYLINE", "POLYLINE"}
SVG_TEMPLATES = {"marker", "mask", "symbol"}
INKSCAPE_LABEL = "{http://www.inkscape.org/namespaces/inkscape}label"


@dataclass
class Stroke:
    """What is drawn without lifting the pen: Bézier curves, by their control points x + iy."""

    curves: list[list[complex]]
    layers: tuple[str, ...]
    hidden: bool
    filled: bool = False  # so it is closed even if its ends do not meet


def _library(name: str) -> Any:
    try:
        return import_module(name)
    except ImportError as error:
        raise ImportError(f"this drawing needs {error.name}: pip install {error.name}") from None


def _dxf_curves(entities: Any, block_layer: str = "0") -> Iterator[tuple[Any, str]]:
    """What lies on layer 0 of a block takes the layer where the block is put."""
    for entity in entities:
        layer = entity.dxf.get("layer", "0") if entity.is_supported_dxf_attrib("layer") else "0"
        layer = block_layer if layer == "0" else layer
        if entity.dxftype() == "INSERT":
            for copy in entity.multi_insert() if entity.mcount > 1 else [entity]:
                yield from _dxf_curves(copy.virtual_entities(), layer)
        elif entity.dxftype() in DXF_CURVES:
            yield entity, layer


def _periodic_spline(spline: Any) -> Iterator[list[complex]]:
    """Hermite's cubics on the halves of each span. ezdxf's path would run on past the end knots."""
    knots = sorted(set(spline.knots()[spline.degree : -spline.degree]))
    places = sorted([*knots, *((a + b) / 2 for a, b in pairwise(knots))])
    nodes = [(t, *(complex(v.x, v.y) for v in spline.derivative(t, 1))) for t in places]
    for (a, start, leaving), (b, end, arriving) in pairwise(nodes):
        yield [start, start + (b - a) / 3 * leaving, end - (b - a) / 3 * arriving, end]


def _dxf_beziers(entity: Any) -> Iterator[list[complex]]:
    if entity.dxftype() == "SPLINE":
        spline = entity.construction_tool()
        if spline.knots()[0] != spline.knots()[spline.degree]:
            yield from _periodic_spline(spline)
            return
    line = _library("ezdxf.path").make_path(entity)
    start = line.start
    for command in line:  # each has its end, and then its control points
        yield [complex(p.x, p.y) for p in (start, *command[1:], command.end)]
        start = command.end


def read_dxf(path: Path) -> Iterator[Stroke]:
    ezdxf = _library("ezdxf")
    try:
        drawing = ezdxf.readfile(path)
        entities = list(_dxf_curves(drawing.modelspace()))
    except (ezdxf.DXFError, ValueError, StopIteration) as error:
        raise CaseError(f"{path} is not a whole DXF file: {error}") from None
    hidden = {x.dxf.name.lower() for x in drawing.layers if x.is_off() or x.is_frozen()}
    for entity, layer in entities:
        try:
            curves = list(_dxf_beziers(entity))
        except (TypeError, ValueError, ezdxf.DXFError) as error:
            what = f"the {entity.dxftype()} on layer {layer!r}"
            raise CaseError(f"{path}: {what} is not a line in the plane: {error}") from None
        yield Stroke(curves, (layer,), layer.lower() in hidden or bool(entity.dxf.invisible))


def _svg_shapes(svg: Any, group: Any, layers: tuple[str, ...]) -> Iterator[Any]:
    for element in group:
        own = element.values.get("attributes", {})
        name = own.get(INKSCAPE_LABEL, own.get("id"))
        names = (*layers, name) if name else layers
        if isinstance(element, svg.Shape):
            yield element, names
        elif isinstance(element, list):
            yield from _svg_shapes(svg, element, names)


def _page_matrix(svg: Any, page: Any) -> Any:
    """From pixels back to the file's own units, with the page turned so that y rises."""
    if page.viewbox is None:
        height = page.height if "height" in page.values["attributes"] else 0
        return svg.Matrix(1, 0, 0, -1, 0, height)
    flip = svg.Matrix(1, 0, 0, -1, 0, 2 * page.viewbox.y + page.viewbox.height)
    return ~svg.Matrix(page.viewbox_transform) * flip


def _svg_curves(svg: Any, segments: Any) -> Iterator[Any]:
    for segment in segments:
        if isinstance(segment, svg.Arc):
            yield from segment.as_cubic_curves()
        elif not isinstance(segment, svg.Move):
            yield segment


def _with_templates_hidden(path: Path) -> BytesIO:
    """svgelements would draw them where they are defined, unless that is in <defs>."""
    root = ElementTree.parse(path).getroot()
    for parent in list(root.iter()):
        for k, child in enumerate(parent):
            if child.tag.rpartition("}")[2] in SVG_TEMPLATES:
                parent[k] = ElementTree.Element("defs")
                parent[k].append(child)
    return BytesIO(ElementTree.tostring(root))


def read_svg(path: Path) -> Iterator[Stroke]:
    svg = _library("svgelements")
    try:
        page = svg.SVG.parse(_with_templates_hidden(path), reify=False, on_error="raise")
    except (ElementTree.ParseError, ValueError) as error:
        raise CaseError(f"{path} is not a whole SVG file: {error}") from None
    if not isinstance(page, svg.SVG):
        raise CaseError(f"{path} is not an SVG file")
    if page.viewbox is not None and not (page.viewbox.width and page.viewbox.height):
        raise CaseError(f"{path}: the viewBox has no area")
    to_page = _page_matrix(svg, page)
    for shape, layers in _svg_shapes(svg, page, ()):
        matrix = shape.transform * to_page
        for part in svg.Path(*shape.segments(transformed=False)).as_subpaths():
            curves = [[complex(*(p * matrix)) for p in curve] for curve in _svg_curves(svg, part)]
            hidden = shape.values.get("visibility") == "hidden"
            yield Stroke(curves, layers, hidden, shape.fill.value is not None)
