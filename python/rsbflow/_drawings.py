"""The lines and curves of DXF and SVG files, as ezdxf and svgelements read them."""

from collections.abc import Iterator
from dataclasses import dataclass
from importlib import import_module
from pathlib import Path
from typing import Any
from xml.etree.ElementTree import ParseError

from ._calls import CaseError

DXF_CURVES = {"LINE", "ARC", "CIRCLE", "ELLIPSE", "SPLINE", "LWPOLYLINE", "POLYLINE"}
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


def read_dxf(path: Path) -> Iterator[Stroke]:
    ezdxf, paths = _library("ezdxf"), _library("ezdxf.path")
    try:
        drawing = ezdxf.readfile(path)
    except (ezdxf.DXFError, ValueError, StopIteration) as error:
        raise CaseError(f"{path} is not a whole DXF file: {error}") from None
    hidden = {x.dxf.name.lower() for x in drawing.layers if x.is_off() or x.is_frozen()}
    for entity, layer in _dxf_curves(drawing.modelspace()):
        try:
            line = paths.make_path(entity)
        except TypeError:
            raise CaseError(f"{path}: layer {layer!r} holds a 3-D mesh, not an outline") from None
        curves, start = [], line.start
        for command in line:  # each has its end, and then its control points
            curves.append([complex(p.x, p.y) for p in (start, *command[1:], command.end)])
            start = command.end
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


def read_svg(path: Path) -> Iterator[Stroke]:
    svg = _library("svgelements")
    try:
        page = svg.SVG.parse(str(path), reify=False, on_error="raise")
    except (ParseError, ValueError) as error:
        raise CaseError(f"{path} is not a whole SVG file: {error}") from None
    if not isinstance(page, svg.SVG):
        raise CaseError(f"{path} is not an SVG file")
    to_page = _page_matrix(svg, page)
    for shape, layers in _svg_shapes(svg, page, ()):
        matrix = shape.transform * to_page
        for part in svg.Path(*shape.segments(transformed=False)).as_subpaths():
            curves = [[complex(*(p * matrix)) for p in curve] for curve in _svg_curves(svg, part)]
            hidden = shape.values.get("visibility") == "hidden"
            yield Stroke(curves, layers, hidden, shape.fill.value is not None)
