"""Render one field of a run to a PNG picture with ParaView.

usage: xvfb-run -a -s -noreset pvbatch render.py RUN.xdmf PICTURE.png [--field NAME] [--time T]
       [--revolve DEGREES]
"""

import argparse
import sys
from pathlib import Path
from typing import Any

import numpy as np
from paraview import servermanager, simple
from paraview.vtk.util.numpy_support import vtk_to_numpy

LONGER_SIDE = 1200
LEGEND_HEIGHT = 130


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description="Render one field of a run.")
    parser.add_argument("run", type=Path, help="the run's .xdmf file")
    parser.add_argument("picture", type=Path)
    parser.add_argument("--field", default="velocity")
    parser.add_argument("--time", type=float, help="the nearest snapshot is used; default: last")
    parser.add_argument("--revolve", type=float, help="turn an axisymmetric flow round its axis")
    return parser.parse_args()


def colour_by(display: Any, view: Any, field: str, values: Any) -> None:
    """A speed gets a sequential map; a signed field a diverging one, clipped at its outliers."""
    vector = values.ndim > 1
    simple.ColorBy(display, ("CELLS", field, "Magnitude") if vector else ("CELLS", field))
    colours = simple.GetColorTransferFunction(field)
    colours.ApplyPreset("Viridis (matplotlib)" if vector else "Cool to Warm", True)
    if vector:
        colours.RescaleTransferFunction(0, float(np.linalg.norm(values, axis=1).max()) or 1)
    else:
        limit = float(np.percentile(np.abs(values), 98)) or 1
        colours.RescaleTransferFunction(-limit, limit)
    colours.AutomaticRescaleRangeMode = "Never"
    legend = simple.GetScalarBar(colours, view)
    legend.AutoOrient = 0
    legend.Orientation = "Horizontal"
    legend.WindowLocation = "Lower Center"
    legend.ScalarBarLength = 0.6
    legend.TitleColor = legend.LabelColor = [0, 0, 0]
    legend.RangeLabelFormat = "%.3g"
    display.SetScalarBarVisibility(view, True)


def frame(view: Any, bounds: list[float]) -> None:
    """Look straight at the domain, with room for the legend below it."""
    left, right, bottom, top = bounds[:4]
    pixel = max(right - left, top - bottom) / LONGER_SIDE
    height = round((top - bottom) / pixel) + LEGEND_HEIGHT + 20
    view.ViewSize = [max(round((right - left) / pixel), 500) + 40, height]
    centre = [(left + right) / 2, top + pixel * (20 - height / 2)]
    view.CameraParallelProjection = 1
    view.CameraFocalPoint = [*centre, 0]
    view.CameraPosition = [*centre, pixel * LONGER_SIDE]
    view.CameraParallelScale = pixel * height / 2


def revolved(reader: Any, degrees: float) -> Any:
    """ParaView turns round z, so the axis is laid along that, and then back."""
    plane = simple.Slice(Input=reader, Triangulatetheslice=0)
    plane.SliceType.Normal = [0, 0, 1]
    upright = simple.Transform(Input=plane)
    upright.Transform.Rotate = [0, -90, 0]
    solid = simple.RotationalExtrusion(Input=upright, Angle=degrees, Resolution=60)
    lying = simple.Transform(Input=solid)
    lying.Transform.Rotate = [0, 90, 0]
    return lying


def main() -> None:
    arguments = parse_arguments()
    if not arguments.run.is_file():
        sys.exit(f"there is no file {arguments.run}")
    reader = simple.XDMFReader(FileNames=[str(arguments.run.resolve())])
    times = np.atleast_1d(reader.TimestepValues or 0)
    wanted = times[-1] if arguments.time is None else arguments.time
    time = float(times[np.abs(times - wanted).argmin()])
    reader.UpdatePipeline(time)
    array = servermanager.Fetch(reader).GetCellData().GetArray(arguments.field)
    if array is None:
        sys.exit(f"no field '{arguments.field}'; choose from {', '.join(reader.CellData.keys())}")

    view = simple.CreateRenderView(OrientationAxesVisibility=0, Background=[1, 1, 1])
    view.UseColorPaletteForBackground = 0
    scene = simple.GetAnimationScene()
    scene.UpdateAnimationUsingDataTimeSteps()
    scene.AnimationTime = time
    shown = revolved(reader, -arguments.revolve) if arguments.revolve else reader
    display = simple.Show(shown, view, Representation="Surface", Ambient=1, Diffuse=0)
    colour_by(display, view, arguments.field, vtk_to_numpy(array))
    simple.Render(view)
    frame(view, shown.GetDataInformation().GetBounds())
    if arguments.revolve:
        display.Ambient, display.Diffuse = 0.4, 0.7
        view.ViewSize = [LONGER_SIDE, LONGER_SIDE * 2 // 3]
        view.GetActiveCamera().Azimuth(25)
        view.GetActiveCamera().Elevation(30)
        simple.ResetCamera(view)
    simple.SaveScreenshot(str(arguments.picture), view, ImageResolution=list(view.ViewSize))


if __name__ == "__main__":
    main()
