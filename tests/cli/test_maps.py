"""Maps: functions of x and y from files, in any expression."""

import h5py
import numpy as np
import pytest

from harness import axis, case, cell_centres, porous, scalars, side

VALUES = np.array([[1.5, 2, 7], [4, 0.25, 6]])  # top row first
CLEAN = "1.5,2,7\n4,0.25,6\n"


def mapped(file="m.csv", more="", initial="m(x, y)"):
    maps = f'maps = {{ m = {{ file = "{file}"; x = (0.25, 1); y = (0, 0.5); {more} }}; }};\n'
    return case(axis(8), time="steps = 0;", extra=maps + scalars({"name": "c", "initial": initial}))


def nearest(x, y):
    return VALUES[::-1][
        np.minimum(y // 0.25, 1).astype(int), np.clip(x // 0.25 - 1, 0, 2).astype(int)
    ]


@pytest.mark.parametrize(
    "text",
    [
        CLEAN,
        "\ufeff1.5;2;7;\r\n4;0.25;6;\r\n;;;\r\n",
        "# made by hand\nPermeability in mD\n 1.5  2e0 7\n\n 4 .25 6",
        ",0,1,2\n0,1.5,2,7\n1,4,0.25,6\n",
        ",a,b,c\n0,1.5,2,7\n1,4,0.25,6\n",
        ",,Permeability\n" + CLEAN,
        "row,0,1,2\n0,1.5,2,7\n1,4,0.25,6\n",
        '"","V1","V2","V3"\n"1",1.5,2,7\n"2",4,0.25,6\n',
        '"1.5","2","7"\n"4","0.25","6"\n',
    ],
)
def test_a_map_holds_its_cells_values_and_its_edges_beyond(run, text):
    run.write(text, "m.csv")
    result = run(mapped())
    state = result.snapshot()
    assert np.array_equal(state["c"], nearest(*cell_centres(state)))
    assert (result.folder / "inputs" / "m.csv").read_bytes() == text.encode()


def test_hdf5_and_bilinear_interpolation_with_any_arguments(run):
    with h5py.File(run.folder / "m.h5", "w") as file:
        file["rock/k"] = VALUES.astype(np.float32)
    more = 'dataset = "rock/k"; interpolate = true;'
    result = run(mapped("m.h5", more, "2*m(y, x/2) + m(m(0, 0)/8, 0)"))
    state = result.snapshot()
    x, y = cell_centres(state)
    top, bottom = (np.interp(y, [0.375, 0.625, 0.875], row) for row in VALUES)
    exact = bottom + (top - bottom) * np.clip((x / 2 - 0.125) / 0.25, 0, 1)
    assert state["c"] == pytest.approx(2 * exact + 2.125)
    assert np.array_equal(run(result.folder / "case.cfg").snapshot()["c"], state["c"])


def test_a_map_in_a_forcing_that_varies_in_time(run):
    run.write(CLEAN, "m.csv")
    same = "(y < 0.25 ? (x < 0.5 ? 4 : x < 0.75 ? 0.25 : 6) : (x < 0.5 ? 1.5 : x < 0.75 ? 2 : 7))"
    ours, theirs = (
        run(mapped(), "time.steps=3", "time.dt=0.01", f"forcing.x={value}*t").snapshot()["velocity"]
        for value in ("m(x, y)", same)
    )
    assert np.array_equal(ours, theirs) and ours.any()


def test_a_zone_takes_its_porosity_from_a_map(run):
    run.write("0.2,0.6\n", "m.csv")
    maps = 'maps = { m = { file = "m.csv"; x = (0, 1); y = (0, 1); }; };\n'
    zone = {"shape": "rectangle", "center": (0.5, 0.5), "size": (3, 3), "permeability": 1}
    rest = maps + scalars({"name": "c", "source": 1})
    text = case(
        axis(8),
        time="end = 1;",
        extra=rest + porous({**zone, "porosity": "m(x, y)"}),
        top=side("slip"),
    )
    assert run(text).snapshot()["c"][3, [0, -1]] == pytest.approx([5, 1 / 0.6])
    assert "porosity: must be from 0.0001 to 1, but is 1.2" in run.refused(
        text.replace('"m(', '"2*m(')
    )


@pytest.mark.parametrize(
    ("text", "changes", "message"),
    [
        ("1,2,3\n4,5\n", {}, "m.csv:2: this row has 2 values, but line 1 has 3"),
        ("1,2,3\n4,,6\n", {}, "m.csv:2: column 2 holds ''"),
        ("1;2,5\n4;nan\n", {}, "m.csv:1: column 2 holds '2,5'"),
        ("0,1,2\n4,5,6\n", {}, "counts from 0, as a header would"),
        ("0,4,5\n1,6,7\n2,8,9\n", {}, "counts from 0, as an index would"),
        ("X,Y,k\n5,5,1\n15,5,2\n", {}, "m.csv:1: this is a list of points"),
        ("# nothing\n", {}, "holds no rows of numbers"),
        (CLEAN, {"more": 'dataset = "k";'}, "is not an HDF5 file"),
        (CLEAN, {"initial": "m(x)"}, "the map m takes two arguments"),
        (CLEAN, {"initial": "m"}, "m is a map; write m(x, y)"),
        (
            CLEAN,
            {"more": "interpolate = true;", "initial": "m(x," * 30 + "y" + ")" * 30},
            "nested too deeply",
        ),
    ],
)
def test_a_bad_map_is_refused(run, text, changes, message):
    run.write(text, "m.csv")
    assert message in run.refused(mapped(**changes))


def test_a_changed_map_does_not_resume(run):
    run.write(CLEAN, "m.csv")
    run(mapped(), output="out")
    run.write(CLEAN.replace("7", "8"), "m.csv")
    assert "does not fit" in run(mapped(), output="out", flags=["--resume"], status=2).stderr
