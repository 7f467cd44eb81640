"""Oil and water against exact solutions, and the balances that must hold at any step."""

import numpy as np
import pytest

from harness import CONFIGS, Runner, case_text, cell_centres, flood, well

WATER = {"viscosity": 1e-3}


def pressure(value):
    return {"type": "pressure", "pressure": value}


def one_phase(permeability, nx=12, ny=9, **settings):
    rock = {"thickness": 5, "porosity": 0.2, "permeability": permeability, "water": WATER}
    still = {"wells": [], "time": {"end": 1, "steady": 1e-6}}
    return case_text(flood(nx, ny, **{"reservoir": rock, **still, **settings}))


def test_layers_in_series_and_side_by_side(run):
    layers = "x < 40 ? 1e-12 : x < 70 ? 1e-19 : 3e-14"
    along = run(one_phase(layers, boundary={"bottom": pressure(3e5), "top": pressure(1e5)}))
    across = run(one_phase(layers, boundary={"left": pressure(3e5), "right": pressure(1e5)}))
    widths, values = np.array([40, 30, 50]), np.array([1e-12, 1e-19, 3e-14])
    exact = 5 * 2e8 * np.array([widths @ values / 90, 90 / (widths @ (1 / values))])
    rates = [along.history["bottom.flow_rate"][-1], -across.history["right.flow_rate"][-1]]
    assert rates == pytest.approx(exact, rel=1e-6)
    assert along.summary["status"] == "steady" and along.summary["steps"] == 1


def test_a_rough_map_against_a_direct_solve(run):
    k = 1e-13 * np.exp(3 * np.random.default_rng(2).normal(size=(9, 12)))
    np.savetxt(run.folder / "k.csv", k[::-1], delimiter=",")
    maps = {"k": {"file": "k.csv", "x": (0, 120), "y": (0, 90)}}
    sides = {"left": pressure(1), "right": pressure(0)}
    found = run(one_phase("k(x, y)", maps=maps, boundary=sides)).snapshot()
    matrix, rhs, number = np.zeros((108, 108)), np.zeros(108), np.arange(108).reshape(9, 12)
    for low, high in ((number[:, :-1], number[:, 1:]), (number[:-1], number[1:])):
        for a, b in zip(low.flat, high.flat, strict=True):
            matrix[np.ix_([a, b], [a, b])] += np.array([[2, -2], [-2, 2]]) / (
                1 / k.flat[a] + 1 / k.flat[b]
            )
    for column in (0, -1):
        matrix[number[:, column], number[:, column]] += 2 * k[:, column]
    rhs[number[:, 0]] = 2 * k[:, 0]
    assert found["permeability"] == pytest.approx(k, rel=1e-14, abs=0)
    assert found["pressure"].ravel() == pytest.approx(np.linalg.solve(matrix, rhs), abs=1e-5)


@pytest.mark.parametrize(("ratio", "skin"), [(1, 0), (4, 2)])
def test_a_well_has_the_pressure_of_radial_flow(run, ratio, skin):
    """The sides have the exact pressure. Anisotropy makes the well an ellipse in scaled axes."""
    k, stretch = 1e-13, ratio**0.25
    slope = 1e-3 * 1e-3 / (2 * np.pi * k * ratio**0.5 * 5)
    exact = f"-{slope!r}*log(sqrt(((x - 60)*{stretch!r})^2 + ((y - 45)/{stretch!r})^2))"
    text = one_phase(
        (k, k * ratio),
        41,
        45,
        boundary={side: pressure(exact) for side in ("left", "right", "bottom", "top")},
        wells=[well("I", (60, 45), rate=1e-3, skin=skin)],
    )
    radius = 0.1 * (stretch + 1 / stretch) / 2
    found = run(text).summary["wells"]["I"]["pressure"]
    assert found == pytest.approx(slope * (skin - np.log(radius)), abs=0.01 * slope)


def test_the_quarter_five_spot_breaks_through_on_time(run):
    """0.7179 pore volumes, by tracing the diagonal in the exact flow."""
    square, tracer = {"range": (0, 100), "cells": 128}, {"viscosity": 1e-3, "exponent": 1}
    wells = [well("I", (0, 0), rate=1e-3), well("P", (100, 100), rate=-1e-3)]
    rock = {"permeability": 1e-13, "water": tracer, "oil": tracer}
    case = flood(grid={"x": square, "y": square}, rock=rock, wells=wells, time={"end": 8e6})
    result = run(case_text(case))
    history, state = result.history, result.snapshot()
    assert np.interp(0.1, history["P.water_cut"], history["time"]) == pytest.approx(
        7.179e6, rel=0.02
    )
    assert state["saturation"] == pytest.approx(state["saturation"].T, abs=1e-6)
    assert abs(state["pressure"].mean()) < 1e-9 * state["pressure"].max()


def test_the_profile_converges_to_buckley_and_leveretts(run):
    """Upwinding's error at a front and its rarefaction falls as h log h."""
    s, errors = np.linspace(0.40825, 1, 2000), []
    slope = np.gradient(5 * s**2 / (5 * s**2 + (1 - s) ** 2), s) / 0.6
    for cells in (100, 400):
        result = run(CONFIGS / "buckley_leverett.cfg", f"parameters.N={cells}", "time.end=2000")
        places, line = (
            slope * result.history["water_injected"][-1] / 0.004,
            result.table("line_core"),
        )
        exact = np.interp(line["x"], places[::-1], 0.2 + 0.6 * s[::-1], right=0.2)
        errors.append(np.abs(line["saturation"] - exact).mean())
    assert 0.4 < places[0] < 0.9
    assert errors[0] / errors[1] > 4 * np.log(100) / np.log(400) * 0.9


def random_flood(seed):
    generator = np.random.default_rng(seed)
    pick = generator.choice
    fluids = {
        phase: {
            "viscosity": 10 ** generator.uniform(-3.5, -1),
            "residual": generator.uniform(0, 0.3),
            "exponent": float(pick([1, 2, 1.3, 4])),
        }
        for phase in ("water", "oil")
    }
    rock = {
        "permeability": ("1e-13*exp(3*sin(x/9)*cos(y/7))", "2e-13"),
        "porosity": "0.2 + 0.19*sin(x/11 + y/5)",
        "thickness": "5 + x/30",
        "initial_saturation": str(pick(["0.35", "x > 60 ? 1 : 0", "y/90"])),
        **fluids,
    }
    case = flood(rock=rock, boundary={"top": pressure("2e7 + 3e6*sin(x/40 + t/2e6)")})
    case["grid"]["x"]["cluster"] = 2
    case["wells"][0]["rate"] = "t < 3.3e6 ? 0 : t < 7e6 ? 2e-3 : -1e-3"
    case["time"] = {"end": 1e7, **([{}, {"dt": 2.5e6}][seed % 2])}
    case["output"]["fields"] = ["saturation", "porosity"]
    return case


@pytest.mark.parametrize("seed", range(8))
def test_water_is_conserved_and_saturations_stay_in_range(run, seed):
    case = random_flood(seed)
    result = run(case_text(case), "solver.tolerance=1e-11")
    first, last, history = result.snapshot(0), result.snapshot(), result.history
    x, _ = cell_centres(last)
    pores = np.outer(np.diff(last["y"]), np.diff(last["x"])) * (5 + x / 30) * last["porosity"]
    gain = (pores * (last["saturation"] - first["saturation"])).sum()
    scale = max(history["water_injected"][-1], pores.sum())
    assert abs(history["water_injected"][-1] - history["water_produced"][-1] - gain) < 1e-9 * scale
    assert abs(history["oil_produced"][-1] - gain) < 1e-9 * scale
    assert history["oil_in_place"][-1] == pytest.approx((pores * (1 - last["saturation"])).sum())
    rock = case["reservoir"]
    assert (
        last["saturation"].min()
        >= min(rock["water"]["residual"], first["saturation"].min()) - 1e-14
    )
    assert (
        last["saturation"].max()
        <= max(1 - rock["oil"]["residual"], first["saturation"].max()) + 1e-14
    )


def test_a_schedule_gives_its_volume_wherever_its_jumps_fall(run):
    case = flood(time={"end": 1e7})
    case["wells"][0]["rate"] = (
        "t > 1.2345e6 && t < 1.3e6 ? 0.1 : t > 7.77e6 ? 1e-3*sin(t/1e6)^2 : 0"
    )
    case["wells"].pop()
    history = run(case_text(case)).history
    later = 1e3 * (2.23 / 2 - (np.sin(20) - np.sin(15.54)) / 4)
    assert history["water_injected"][-1] == pytest.approx(6550 + later, rel=1e-7)
    assert history["cfl"].max() < 1.6


@pytest.mark.parametrize(
    ("rate", "volume"),
    [
        ("t > 1.01e6 && t < 1.011e6 ? 1e-2 : 0", 10),
        ("mod(t + 5e5, 1e6) < 100 ? 0 : 1e-4", 999.9),
        ("max(0, 1 - abs(t - 3.21e6)/200)*1e-2", 2),
        ("event(t/1e3)", 10),
        ("logger(t)", 500),
    ],
)
def test_no_pulse_is_too_short_for_a_step(run, rate, volume):
    run.write("0,0\n1010,0\n1010.001,1e-2\n1011,1e-2\n1011.001,0\n", "event.csv")
    run.write("".join(f"{500 * k},{k % 2 * 1e-4}\n" for k in range(20001)), "logger.csv")
    case = flood(tables={name: f"{name}.csv" for name in ("event", "logger")})
    case["wells"] = [well("I", (24, 33), rate=rate), well("A", (107, 14), pressure=2e7)]
    case["time"] = {"end": 1e7, "dt": 1e6}
    assert run(case_text(case)).history["water_injected"][-1] == pytest.approx(volume, rel=1e-5)


@pytest.mark.parametrize(
    ("permeability", "most"),
    [
        ((1e-12, 1e-17), 12),
        ((1e-15, 1e-12), 12),
        (("y < 45 ? 1e-12 : 1e-16", "y < 45 ? 1e-16 : 1e-12"), 1000),
    ],
)
def test_anisotropic_rock_is_solved(run, permeability, most):
    case = flood(60, 60, rock={"permeability": permeability}, time={"steps": 3}, output={})
    assert run(case_text(case)).history["iterations"].max() <= most


@pytest.mark.parametrize("along", "xy")
def test_a_core_is_one_cell_wide(run, along):
    def core(across):
        case = flood(wells=[], time={"end": 3e6, "dt": 1e5})
        case["reservoir"]["permeability"] = f"2e-13*exp(sin({along}/17))"
        case["grid"][along]["cells"], case["grid"]["xy"[along == "x"]]["cells"] = 100, across
        ends = ("left", "right") if along == "x" else ("bottom", "top")
        case["boundary"] = dict(zip(ends, (pressure(3e6), pressure(1e5)), strict=True))
        case["probes"] = [{"name": "a", "at": (20, 10)}]
        return run(case_text(case)).history

    one, three = core(1), core(3)
    assert one["a.saturation"][-1] > 0.5
    for column in ("oil_produced", "a.p", "a.saturation", "a.u" if along == "x" else "a.v"):
        assert one[column] == pytest.approx(three[column], rel=1e-5)


def test_a_single_cell_is_a_tank(run):
    case = flood(1, 1, wells=[well("I", (60, 45), rate=1e-3)], boundary={"top": pressure(1e5)})
    assert run(case_text(case)).history["top.flow_rate"] == pytest.approx(-1e-3)


def test_mirror_images_agree(run):
    case, mirrored = flood(), flood(rock={"permeability": "2e-13*exp(sin((120-x)/17)*cos(y/23))"})
    for each in mirrored["wells"]:
        each["at"] = (120 - each["at"][0], each["at"][1])
    one, other = run(case_text(case)), run(case_text(mirrored))
    assert one.snapshot()["saturation"] == pytest.approx(
        other.snapshot()["saturation"][:, ::-1], abs=1e-6
    )
    assert one.history["A.rate"] == pytest.approx(other.history["A.rate"], rel=1e-5)


def test_probes_and_lines_in_a_uniform_stream(run):
    result = run(
        one_phase(
            1e-12,
            boundary={"left": pressure(2.2e5), "right": pressure(1e5)},
            probes=[{"name": "a", "at": (33, 90)}],
            lines=[{"name": "l", "from": (0, 20), "to": (120, 71), "points": 7}],
        )
    )
    line, history = result.table("line_l"), result.history
    assert line["p"] == pytest.approx(2.2e5 - 1e3 * line["x"])
    assert line["u"] == pytest.approx(1e-6) and np.abs(line["v"]).max() < 1e-12
    assert [history[f"a.{name}"][-1] for name in ("u", "p", "saturation")] == pytest.approx(
        [1e-6, 1.87e5, 1]
    )
    assert result.snapshot()["velocity"][..., 0] == pytest.approx(1e-6)


def test_the_gpu_floods_as_the_cpu_does(gpu_run):
    case = random_flood(2)
    case["grid"] = {"x": {"range": (0, 120), "cells": 70}, "y": {"range": (0, 90), "cells": 45}}
    case["time"]["end"] = 5e6
    ours = gpu_run(case_text(case), "solver.tolerance=1e-11")
    theirs = Runner(gpu_run.folder, "cpu")(case_text(case), "solver.tolerance=1e-11", output="cpu")
    assert ours.snapshot()["saturation"] == pytest.approx(theirs.snapshot()["saturation"], abs=1e-6)


@pytest.mark.parametrize("method", ["adjoint", "forward"])
def test_every_kernel_of_a_reservoir(run, method):
    run.write("time,I.pressure,A.rate,B.water_cut\n4e5,2.4e7,-4e-4,0.1\n", "d.csv")
    case = flood(
        parameters={"n": 2.5},
        rock={"water": {"viscosity": 1e-3, "exponent": "n"}, "initial_saturation": 0.3},
        boundary={"top": pressure("2e7 + t")},
        time={"end": 4e5, "dt": 2e5},
        probes=[{"name": "a", "at": (0, 90)}],
        output={"pictures": [], "fields": ["velocity", "u_face", "v_face"]},
    )
    errors = {"pressure": 1e5, "rate": 1e-5, "water_cut": 0.1}
    case["match"] = {"data": "d.csv", "errors": errors, "iterations": 1, "method": method}
    case["match"].update({"parameters": ["n"]} if method == "forward" else {})
    figures = run(case_text(case), command="match").summary["match"]
    assert figures["misfit"] < figures["misfit_start"]
