"""rsbflow sweep."""

import csv
import signal
from html.parser import HTMLParser
from urllib.parse import unquote

import pytest

from harness import assert_same_results, body, cavity, files_of, stream, wait_until

SPINNER = body(center=(0.6, 0.5), radius=0.2, spin='"w"', reference="{ speed = 1; length = 0.4; }")
CASE = stream(
    SPINNER,
    cells=12,
    time="end = 0.2;",
    extra="parameters = { w = 0; };\noutput = { every = 1; };\n",
)


def sweep(run, *words, text=CASE, status=0, **options):
    flags = ("--backend", run.backend, "--output", "out", "--set", "output.pictures=()")
    process = run.command("sweep", run.write(text), *flags, *words, **options)
    assert process.returncode == status, process.stderr
    return process


def table(run):
    with open(run.folder / "out" / "sweep.csv", newline="") as file:
        return list(csv.DictReader(file))


class Report(HTMLParser):
    def __init__(self, run):
        super().__init__()
        self.tags, self.links, self.text = [], [], ""
        self.feed((run.folder / "out" / "report.html").read_text())

    def handle_starttag(self, tag, attributes):
        self.tags.append(tag)
        self.links += [unquote(value) for name, value in attributes if name == "href"]

    def handle_data(self, data):
        self.text += data


def test_every_combination_runs_as_it_would_alone(run):
    sweep(
        run, "--over", "parameters.w=-0.1:0.2:0.1", "--over", "bodies.a.center=(0.6, 0.5),(1, 0.4)"
    )
    rows = table(run)
    assert [row["parameters.w"] for row in rows[::2]] == ["-0.1", "0", "0.1", "0.2"]
    assert [row["bodies.a.center"] for row in rows[:2]] == ["(0.6, 0.5)", "(1, 0.4)"]
    assert {row["status"] for row in rows} == {"finished"}
    alone = run(CASE, "parameters.w=0.2", "bodies.a.center=(1, 0.4)")
    assert_same_results(alone.folder, run.folder / "out" / "w=0.2_bodies.a.center=(1, 0.4)")
    assert float(rows[-1]["bodies.a.cl_mean"]) == alone.summary["bodies"]["a"]["cl_mean"]
    report = Report(run)
    assert len(report.links) == 9 and all(
        (run.folder / "out" / link).exists() for link in report.links
    )
    assert "bodies.a.cl_mean: the polar" in report.text and "circle" in report.tags


def test_a_run_that_fails_does_not_stop_the_others_and_text_stays_text(run):
    values = "1,sqrt(0.1 - t*(t < 0.11)) ,<b>#%,-2*y"
    said = sweep(run, "--over", f"boundary.left.u={values}", status=1).stderr
    rows = table(run)
    assert [row["status"] for row in rows] == ["finished", "failed", "failed", "finished"]
    assert (rows[3]["boundary.left.u"], rows[1]["steps"]) == ("'-2*y", "")
    assert "2 of 4 runs failed" in said and "not finite" in said
    report = Report(run)
    assert "b" not in report.tags and "<b>#%" in report.text


def test_resuming_skips_what_is_done_and_starting_afresh_loses_nothing(run):
    sweep(run, "--over", "parameters.w=1,2")
    done = run.folder / "out" / "w=1"
    times, first = {path: path.stat().st_mtime_ns for path in done.iterdir()}, table(run)
    sweep(run, "--over", "parameters.w=1,2,3", "--resume")
    assert times == {path: path.stat().st_mtime_ns for path in done.iterdir()}
    assert table(run)[:2] == first and table(run)[2]["status"] == "finished"
    sweep(run, "--over", "parameters.w=1", "--resume", "--set", "time.end=0.3")
    assert table(run)[0]["time"] == "0.3"
    files = set(files_of(run.folder / "out").values())
    sweep(run, "--over", "parameters.w=1")
    assert files <= set(files_of(run.folder / "out").values())


def test_a_signal_stops_all_runs_in_good_order(run):
    path = run.write(cavity(time="end = 1e6;"))
    words = (
        "sweep",
        path,
        "--over",
        "boundary.top.u=1:70:1",
        "--output",
        "out",
        "--set",
        "output.pictures=()",
    )
    process = run.start(*words)
    wait_until(lambda: any(run.folder.glob("out/*/history.csv")))
    process.send_signal(signal.SIGTERM)
    assert "--resume" in process.communicate()[1]
    assert process.returncode == 128 + signal.SIGTERM
    assert [row["status"] for row in table(run)] == ["stopped"] * 70
    assert (run.folder / "out" / "boundary.top.u=1" / "checkpoint.h5").exists()


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ((), "needs --over"),
        (("parameters.w",), "expected KEY="),
        (("parameters.w=1,,2",), "a value is missing"),
        (("parameters.w=1:5",), "FIRST:LAST:STEP"),
        (("parameters.w=0:1:0,5",), "decimal point"),
        (("parameters.w=0:1:0",), "does not lead"),
        (("parameters.w=0:1:-1",), "does not lead"),
        (("parameters.w=0:1:1e-300",), "limit of 10000"),
        (("parameters.w=1,1",), "comes twice"),
        (("parameters.w=1", "parameters.w=2"), "swept twice"),
        (("parameters.W=1,2",), "did you mean 'w'"),
    ],
)
def test_bad_input_writes_nothing(run, words, message):
    assert message in sweep(run, *(f"--over={word}" for word in words), status=2).stderr
    assert not (run.folder / "out").exists()
