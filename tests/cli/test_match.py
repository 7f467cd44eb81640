"""A reservoir's files, its refusals, and `rsbflow match`."""

import signal

import numpy as np
import pytest

from harness import assert_same_results, case_text, flood, read_csv, wait_until, well

ERRORS = {"pressure": 2e4, "rate": 5e-6, "water_cut": 0.02}
COLUMNS = ["time", "I.pressure", "I.rate", "I.water_cut", "A.rate", "A.water_cut", "B.water_cut"]
ROWS = "time,I.pressure,A.water_cut\n1e6,2.4e7,\n2.5e6,,0.1\n9e6,2.3e7,0.7\n"


def measure(run, case):
    """Writes a case's wells as data, at uneven times."""
    history = run(case_text(case)).history
    rows = np.column_stack([history[name] for name in COLUMNS])[[3, 8, 15, 17, 20, 24, -4, -1]]
    np.savetxt(run.folder / "d.csv", rows, delimiter=",", header=",".join(COLUMNS), comments="")
    return rows


def to_match(rock=None, **match):
    settings = {"data": "d.csv", "errors": ERRORS, **match}
    return flood(rock=rock or {"permeability": 2e-13}, match=settings)


def test_the_adjoint_method_fits_the_data_and_says_how(run):
    rows = measure(run, flood())
    case = to_match(until=rows[5, 0], iterations=25, prior={"deviation": 1, "length": 30})
    result = run(case_text(case), command="match")
    figures, table = result.summary["match"], result.table("match")
    assert figures["misfit"] < 1 and figures["misfit_start"] > 10
    assert figures["forecast_misfit"] < figures["forecast_misfit_start"] / 3
    assert list(table) == ["iteration", "misfit", "prior"]
    assert table["iteration"][-1] == figures["iterations"]
    assert table["misfit"][[0, -1]] == pytest.approx([figures["misfit_start"], figures["misfit"]])
    assert np.all(np.diff(24 * table["misfit"] ** 2 / 2 + table["prior"]) < 0)

    history = result.history
    at = np.searchsorted(history["time"], rows[:6, 0] * (1 - 1e-12))
    misses = [
        (history[COLUMNS[k]][at] - rows[:6, k]) / ERRORS[COLUMNS[k].split(".")[1]]
        for k in (1, 4, 5, 6)
    ]
    assert np.sqrt(np.mean(np.square(misses))) == pytest.approx(figures["misfit"])

    k = np.loadtxt(result.folder / "permeability.csv", delimiter=",")
    assert k[::-1] == pytest.approx(result.snapshot()["permeability"], rel=1e-14, abs=0)
    x, y = (np.exp(-((np.subtract.outer(*2 * [np.arange(n)]) / 3) ** 2)) for n in (12, 9))
    change = np.log(k / 2e-13)
    assert np.sum(change * np.linalg.solve(y, np.linalg.solve(x, change.T).T)) / 2 == pytest.approx(
        table["prior"][-1], rel=1e-4
    )

    maps = {"k": {"file": str(result.folder / "permeability.csv"), "x": (0, 120), "y": (0, 90)}}
    again = run(case_text({**case, "maps": maps}), "reservoir.permeability=k(x, y)")
    assert again.summary["match"]["misfit"] == pytest.approx(figures["misfit"], rel=1e-4)
    report = (result.folder / "report.html").read_text()
    assert all(
        part in report for part in ("A.water_cut", "shaded: forecast", "permeability_matched.png")
    )


def test_the_forward_method_finds_the_parameters(run):
    def layered(**parameters):
        oil = {"viscosity": "mu", "residual": 0.15}
        case = to_match(
            {"permeability": "x < 60 ? k1 : k2", "oil": oil},
            method="forward",
            parameters=list(parameters),
        )
        case["wells"][1]["skin"] = "skin"
        return {**case, "parameters": parameters, "time": {"end": 1e7, "dt": 2.5e5}}

    truth = {"k1": 1e-13, "k2": 4e-13, "mu": 3e-3, "skin": 1.5}
    measure(run, {key: value for key, value in layered(**truth).items() if key != "match"})
    result = run(case_text(layered(k1=2e-13, k2=2e-13, mu=5e-3, skin=0)), command="match")
    assert result.summary["parameters"] == pytest.approx(truth, rel=1e-3, abs=0)
    assert "k2 = " in result.stdout and result.summary["match"]["misfit"] < 0.01


@pytest.mark.parametrize("stop", [signal.SIGKILL, signal.SIGINT])
def test_a_match_goes_on_to_the_same_bits(run, stop):
    measure(run, flood())
    text = case_text(to_match(iterations=8))
    whole = run(text, command="match")
    process = run.start("match", "case.cfg", "--output", "cut", "--set", "output.pictures=()")
    wait_until((run.folder / "cut" / "match.csv").exists)
    process.send_signal(stop)
    process.communicate()
    run(text, "match.iterations=5", command="match", output="cut", flags=["--resume"])
    resumed = run(text, command="match", output="cut", flags=["--resume"])
    assert_same_results(whole.folder, resumed.folder)
    assert not (resumed.folder / "previous-1").exists()
    changed = run(
        text, "match.errors.rate=1", command="match", output="cut", flags=["--resume"], status=2
    )
    assert "match.errors.rate is 1, but was 5e-06" in changed.stderr
    assert_same_results(whole.folder, resumed.folder)


def test_a_flood_resumes_to_the_same_bits(run):
    case = flood(time={"end": 1e7, "max_dt": 5e4})
    case["wells"][0]["rate"] = "1e-3*(1 + sin(t/1e6)/2)"
    case["probes"] = [{"name": "a", "at": (50, 50)}]
    whole = run(case_text(case))
    run(case_text(case), "time.end=5e6", output="half")
    assert_same_results(
        whole.folder, run(case_text(case), output="half", flags=["--resume"]).folder
    )


@pytest.mark.parametrize(
    "text",
    [
        "\ufeffField X\r\nDate;Time;I.pressure;A.water_cut;Remark\r\n;s;Pa;-;\r\n"
        "1.2.;9e6;2.3e7;0.7;late\r\n"
        "2.2.;1e6;2.4e7;;\r\n3.2.;2.5e6;#N/A;0.1;\r\n;;;;\r\n",
        ",time,I.pressure,I.rate,I.water_cut,A.pressure,A.water_cut\n0,1e6,2.4e7,9,0.5,3,NaN\n"
        "1,2.5e6,,9,1,3,0.1\n2,9e6,2.3e7,9,1,3,0.7\n",
        "No.,Unnamed: 0.1,TIME,I.Pressure,A.WATER_CUT\n1,0,1e6,2.4e7,#DIV/0!\n"
        "2,1,2.5e6,<NA>,10%\n3,2,9e6,2.3e7,70.0 %\n4,3,9.5e6,None,-nan\n",
        "# time I.pressure A.water_cut\n1e6 2.4e7 nan\n2.5e6 nan 0.1\n9e6 2.3e7 0.7\n",
        "time\tI.pressure\tA.water_cut\n1e6\t2.4e7\t\n2.5e6\t\t0.1\n9e6\t2.3e7\t0.7\n",
    ],
)
def test_data_as_people_keep_them(run, text):
    misfits = []
    for data in (ROWS, text):
        run.write(data, "d.csv")
        misfits.append(run(case_text(to_match())).summary["match"]["misfit"])
    assert misfits[0] == misfits[1] > 0


@pytest.mark.parametrize(
    ("data", "override", "message"),
    [
        ("time,Q.rate\n1,2\n", "", "the column 'Q.rate' names an unknown well"),
        ("time,A.watercut\n1,2\n", "", "did you mean 'water_cut'?"),
        ("time,A.water_cut\n1e6,45\n", "", "d.csv:2: A.water_cut is '45'; a water cut is a share"),
        ("time,A.rate\n2020-01-01,2\n", "", "in the case's unit of time"),
        ("time,A.rate\n1,2,5\n", "", "is the decimal mark a comma?"),
        ("time,A.rate\n2e7,1\n", "", "lies beyond time.end"),
        ("time,I.rate\n1,1\n", "", "other than what the case prescribes"),
        ("time,A.rate,time,B.rate\n1,1,2,1\n", "", "two columns are called 'time'"),
        ("day,A.rate\n1,1\n", "", "has no header with 'time'"),
        (ROWS, "match.errors={ rate = 1; }", "the setting 'pressure' is missing"),
        (ROWS, "wells.A.at=(121, 3)", "wells.A.at: (121, 3) is outside the domain"),
        (ROWS, "wells.A.radius=6", "wider than its cell"),
        (ROWS, "wells.A.skin=-4", "below Peaceman's radius"),
        (ROWS, "wells.A.at=(20, 30)", "shares its cell with the well I"),
        (ROWS, "wells.A.rate=1", "exactly one of 'rate' and 'pressure'"),
        (ROWS, "wells.I.rate=sqrt(5e6 - t)", "is not finite at t = 5.01e+06"),
        (
            ROWS,
            "reservoir.permeability=1e-13*(x - 50)",
            "must be positive and finite, but is -4.5e-12 at x = 5",
        ),
        (ROWS, "reservoir.porosity=20", "must be above 0 and at most 1"),
        (ROWS, "reservoir.oil.residual=0.8", "so nothing could move"),
        (ROWS, "reservoir.permeability=200", "are the units consistent"),
        (ROWS, "gravity=(0, -9.8)", "a case with a 'reservoir' cannot have this"),
        (ROWS, "boundary.left.type=periodic", 'is a "wall" or has a "pressure"'),
        (ROWS, 'output.fields=("vorticity")', "a reservoir has no such field"),
        (ROWS, 'match.parameters=("k")', 'set method = "forward"'),
    ],
)
def test_bad_input_is_refused_before_any_output(run, data, override, message):
    run.write(data, "d.csv")
    assert message in run.refused(case_text(to_match()), *filter(None, [override]), command="match")


def test_rates_must_balance_where_no_pressure_is_given(run):
    wells = [well("I", (5, 5), rate=1e-3), well("A", (99, 50), rate="t < 4e6 ? -1e-3 : -2e-3")]
    assert "the rates add up to -0.001 at t = 4e+06" in run.refused(case_text(flood(wells=wells)))
    run.write(ROWS, "d.csv")
    text = case_text({**to_match(), "wells": wells})
    assert "none that would set its level" in run.refused(
        text, "wells.A.rate=-1e-3", command="match"
    )


def test_a_match_warns_of_what_keeps_it_from_fitting(run):
    run.write("time,A.rate\n1e6,5e-4\n", "d.csv")
    case = {**to_match(method="forward", parameters=["a"]), "parameters": {"a": 1}}
    warnings = " ".join(run(case_text(case), command="match").summary["warnings"])
    assert all(
        part in warnings for part in ("opposite sign", "no slope in the parameter a", "is still")
    )
    moved = run.refused(case_text(case), 'wells.A.at=("107*a", 14)', command="match")
    assert "the parameter a moves wells.A.at" in moved


def test_sweeps_pictures_and_check_know_a_reservoir(run):
    run.write(case_text(flood()))
    assert "well        A is in cell (10, 1)" in run.command("check", "case.cfg").stdout
    words = ("--over", "reservoir.oil.viscosity=1e-3,2e-2", "--backend", run.backend)
    assert run.command("sweep", "case.cfg", *words, "--output", "s").returncode == 0
    table = np.genfromtxt(run.folder / "s" / "sweep.csv", delimiter=",", names=True)
    thin, thick = table["reservoirrecovery"]
    assert thin > thick > 0
    assert (
        len([*run.folder.glob("s/*/saturation_*.png"), *run.folder.glob("s/*/pressure_*.png")])
        == 12
    )
    assert 5e6 in read_csv(next(run.folder.glob("s/*/history.csv")))["time"]


@pytest.mark.parametrize("method", [{}, {"method": "forward", "parameters": ["a"]}])
def test_a_match_reads_its_files_once(run, method):
    """The second one sets its own map aside, with the rest of the first."""
    measure(run, flood())
    first = run(case_text(to_match(iterations=2)), command="match", output="out").summary["match"]
    case = to_match({"permeability": "a*k(x, y)"}, iterations=2, **method)
    case["maps"] = {"k": {"file": "out/permeability.csv", "x": (0, 120), "y": (0, 90)}}
    given = (run.folder / "out" / "permeability.csv").read_bytes()
    second = run(case_text({**case, "parameters": {"a": 1}}), command="match", output="out")
    assert second.summary["match"]["misfit_start"] == pytest.approx(first["misfit"], rel=1e-4)
    assert second.summary["match"]["misfit"] == pytest.approx(second.table("match")["misfit"][-1])
    assert (second.folder / "inputs" / "k.csv").read_bytes() == given


def test_only_a_producing_wells_cut_counts(run):
    """Sheets give an injector or a shut well any cut. A has watered out, and its cuts count."""
    case = to_match()
    case["wells"][0] = well("I", (24, 33), pressure=2.5e7)
    misfits = []
    for first, second, shut, flooded in (("", "", "", 1), (0, 0.98, 0, 1), ("", "", "", "")):
        rows = f"1e6,,{first},-5e-4,{flooded}\n2e6,1e-3,{second},0,{shut}\n"
        run.write("time,I.rate,I.water_cut,A.rate,A.water_cut\n" + rows, "d.csv")
        misfits.append(run(case_text(case)).summary["match"]["misfit"])
    assert misfits[0] == misfits[1] != misfits[2]


def test_parameters_from_zero_may_have_any_size_and_sign(run):
    def shifted(**parameters):
        case = to_match({"permeability": "2e-13 + dk"}, method="forward", parameters=[*parameters])
        case["wells"][1]["pressure"] = "2e7 + dp"
        case["wells"][2]["skin"] = "skin"
        return {**case, "parameters": parameters, "time": {"end": 1e7, "dt": 2.5e5}}

    truth = {"dk": -6e-14, "dp": 2e5, "skin": -1}
    measure(run, {key: value for key, value in shifted(**truth).items() if key != "match"})
    found = run(case_text(shifted(dk=0, dp=0, skin=0)), command="match").summary
    assert found["parameters"] == pytest.approx(truth, rel=1e-3, abs=0)
    text = case_text(shifted(**{**truth, "skin": 1}))
    stuck = run(text, 'match.parameters=("skin")', command="match")
    assert "skin has shrunk from 1 to" in stuck.stderr
