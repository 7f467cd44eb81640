"""A drawing's closed loops, as points for a polygon."""

import math
import os
from collections.abc import Iterable
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from ._calls import Array, CaseError
from ._drawings import Stroke, read_dxf, read_svg

READERS = {".dxf": read_dxf, ".svg": read_svg}
SAG = 4e-4  # the default tolerance, as a share of each curve's length
GAP = 1e-6  # ends meet within this share of the drawing's size

Points = NDArray[np.complex128]


def outline(
    drawing: str | os.PathLike[str],
    file: str | os.PathLike[str] | None = None,
    *,
    layers: str | Iterable[str] | None = None,
    tolerance: float | None = None,
) -> list[Array]:
    """The loops of a DXF or SVG file, each as rows of x and y in the drawing's units.

    They serve as a polygon's `points`, and are written to `file` for a polygon's `file`. Chords
    stay within `tolerance` of the curves, and gaps up to that size are closed.
    """
    path = Path(drawing)
    if path.suffix.lower() not in READERS:
        raise CaseError(f"{path}: a drawing's name ends in .dxf or .svg")
    if tolerance is not None and not 0 < tolerance < math.inf:
        raise CaseError(f"the tolerance must be positive, not {tolerance}")
    if file is not None and Path(file).suffix.lower() in READERS:
        raise CaseError(f"{file}: the points are written as CSV, so do not name them as a drawing")
    try:
        strokes = [stroke for stroke in READERS[path.suffix.lower()](path) if stroke.curves]
    except OSError as error:
        raise CaseError(f"cannot read {path}: {error.strerror or error}") from None
    strokes = _chosen(path, strokes, layers)
    corners = np.array([z for stroke in strokes for curve in stroke.curves for z in curve])
    if not np.isfinite(corners).all():
        raise CaseError(f"{path}: a coordinate is not finite")
    least_gap = GAP * max(np.ptp(corners.real), np.ptp(corners.imag))
    tolerance = tolerance and max(tolerance, 1e-3 * least_gap)
    lines = [_without_repeats(_flattened(stroke, tolerance), least_gap) for stroke in strokes]
    loops = _joined(path, strokes, lines, least_gap, max(least_gap, tolerance or 0))
    if not loops:
        raise CaseError(f"{path}: no line encloses an area")
    rows = [np.column_stack([loop.real, loop.imag]) for loop in loops]
    if file is not None:
        texts = ("".join(f"{x!r},{y!r}\n" for x, y in loop.tolist()) for loop in rows)
        Path(file).write_text("x,y\n" + "\n".join(texts))
    return rows


def _chosen(path: Path, strokes: list[Stroke], layers: str | Iterable[str] | None) -> list[Stroke]:
    if layers is None:
        chosen = [stroke for stroke in strokes if not stroke.hidden]
    else:
        wanted = {layers} if isinstance(layers, str) else set(layers)
        known = {name for stroke in strokes for name in stroke.layers}
        if wanted - known:
            raise CaseError(
                f"{path} has no lines on {sorted(wanted - known)}; it has on {sorted(known)[:20]}"
            )
        chosen = [stroke for stroke in strokes if wanted.intersection(stroke.layers)]
    if not chosen:
        raise CaseError(f"{path} shows no lines or curves; text, hatches and images do not count")
    return chosen


def _flattened(stroke: Stroke, tolerance: float | None) -> Points:
    """Equal steps of the parameter, as many as the bound on the second derivative asks for."""
    parts = [np.array(stroke.curves[0][:1])]
    for curve in stroke.curves:
        controls, degree, steps = np.array(curve), len(curve) - 1, 1
        length = abs(np.diff(controls)).sum()
        if degree > 1 and length > 0:
            bend = degree * (degree - 1) * abs(np.diff(controls, 2)).max()
            steps = max(math.ceil(math.sqrt(bend / (8 * (tolerance or SAG * length)))), 2)
        t = np.arange(1, steps + 1)[:, None] / steps
        points = controls[None, :]
        for _ in range(degree):  # de Casteljau
            points = (1 - t) * points[:, :-1] + t * points[:, 1:]
        parts.append(points[:, 0])
    return np.concatenate(parts)


def _without_repeats(line: Points, gap: float) -> Points:
    return np.concatenate([line[:1], line[1:][abs(np.diff(line)) > gap]])


def _fingerprint(line: Points, gap: float) -> bytes:
    """The same for a line that is drawn twice, from whichever end."""
    return np.unique(np.round(line / gap) + 0).tobytes()


def _joined(
    path: Path, strokes: list[Stroke], lines: list[Points], least_gap: float, gap: float
) -> list[Points]:
    """Follows each line, and the nearest end after it, until the loop is back at its start."""
    distinct = {_fingerprint(line, least_gap): k for k, line in enumerate(lines) if len(line) > 1}
    unused = np.isin(np.arange(len(lines)), list(distinct.values()))
    ends = np.array([(line[0], line[-1]) for line in lines])
    is_open = abs(ends[:, 0] - ends[:, 1]) > least_gap
    order = np.argsort(ends.real, axis=None)
    sorted_x = ends.real.flat[order]

    def ends_near(tip: complex) -> list[tuple[float, int, int]]:
        """The distance, line and end of each that is still free, from the nearest."""
        low, high = np.searchsorted(sorted_x, [tip.real - 2 * gap, tip.real + 2 * gap])
        line, end = np.divmod(order[low:high], 2)
        distance = abs(ends[line, end] - tip)
        near = unused[line] & is_open[line] & (distance <= gap)
        return sorted(zip(distance[near], line[near], end[near], strict=True))

    loops = []
    for first in range(len(lines)):
        if not unused[first]:
            continue
        unused[first], chain, last = False, [lines[first]], first
        while (to_start := abs(chain[-1][-1] - chain[0][0])) > least_gap:
            tip = chain[-1][-1]
            near = ends_near(tip)
            if to_start <= (near[0][0] if near else gap) and sum(map(len, chain)) > 2:
                break
            if not near and len(chain) == 1 and strokes[first].filled and len(chain[0]) > 2:
                chain.append(np.array([tip, chain[0][0]]))
                break
            if not near:
                raise _fault(path, strokes[last], tip, "a line ends without meeting another")
            if len(near) > 1 and near[1][0] <= least_gap:
                raise _fault(path, strokes[last], tip, "three or more lines meet")
            _, nearest, end = near[0]
            unused[nearest], last = False, nearest
            chain.append(lines[nearest][:: -1 if end else 1])
        # Each line's last point gives way to the next one's first.
        loop = np.concatenate([line[:-1] for line in chain])
        if len(loop) > 2:
            loops.append(loop)
    return loops


def _fault(path: Path, stroke: Stroke, at: complex, what: str) -> CaseError:
    layer = f", on {'/'.join(stroke.layers)!r}" if stroke.layers else ""
    return CaseError(
        f"{path}: {what} at ({at.real:.6g}, {at.imag:.6g}){layer}; choose the outline's `layers`, "
        "close gaps with a larger `tolerance`, or mend the drawing"
    )
