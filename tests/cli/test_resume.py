"""Checkpoints, signals and --resume."""

import random
import resource
import shlex
import shutil
import signal
import zlib

import h5py
import pytest

from harness import (
    OUTFLOW,
    PERIODIC,
    ROOT,
    Result,
    Runner,
    assert_same_results,
    axis,
    bodies,
    body,
    case,
    cavity,
    files_of,
    side,
    stream,
    wait_until,
)

RESUME = ("--resume",)
FIELDS = '"velocity", "pressure", "solid", "velocity_mean", "pressure_rms", "stream_function_mean"'
OUTPUT = (
    f"output = {{ every = 0.25; average_from = 0.1; history_every = 3; fields = ({FIELDS}); }};"
)
TIME = "end = 1; max_dt = 0.0025;"  # an earlier end would bound the step no further
LONG_STEPS = "end = 1; dt = 0.03125;"
REFERENCE = "{ speed = 1; length = 0.3; }"
CYLINDER = {"center": (0.6, 0.47), "radius": 0.17, "reference": REFERENCE}
SWAY = '{ x = "0.2*sin(5*t)"; y = "0.1*sin(7*t)"; angle_degrees = "40*t"; }'
FOIL = body(
    shape="ellipse", center=(0.7, 0.5), radii=(0.25, 0.12), motion=SWAY, reference=REFERENCE
)
PROBE = 'probes = ( { name = "a1"; at = (0.3, 0.8); } );'
RING = bodies(
    body("core", center=(0.5, 0.5), radius=0.15, spin='"sin(3*t)"'),
    body("bar", "rectangle", center=(0.8, 0.5), size=(0.1, 2)),
)

HEAT = """scalars = (
    { name = "T"; diffusivity = 0.01; initial = "y"; buoyancy = (0, 3); source = "x*sin(5*t)";
      boundary = { left = { value = "1 + t"; }; a = { value = 2; }; }; },
    { name = "fast"; diffusivity = 1e4; initial = "x";
      boundary = { left = { value = "cos(4*t)"; }; a = { transfer = 5; ambient = 1; }; }; },
    { name = "dye"; initial = "x < 0.3"; source = "y"; boundary = { left = { value = 0; }; }; } );
    """ + OUTPUT.replace('"solid"', '"T", "T_rms", "fast", "dye_mean"')
DYE = 'scalars = ( { name = "dye"; boundary = { left = { value = "y*(t > 0.1)"; }; }; } );' + OUTPUT
FILTER = """porous = ( { shape = "rectangle"; center = (1.4, 0.3); size = (0.4, 0.8);
    permeability = "1e-3*(1 + y)"; forchheimer = %g; porosity = 0.5; } );"""

SINK = (
    body("fin", "rectangle", center=(1.35, 0.45), size=(0.5, 0.3), angle_degrees=20),
    body("chip", center=(1.35, 0.45), radius=0.1),
)
CONDUCTED = """scalars = (
    { name = "T"; conductivity = 0.02; capacity = 2; initial = "y"; buoyancy = (0, 3);
      source = "%s";
      solids = { fin = { conductivity = 200; capacity = 9; };
                 chip = { conductivity = "x"; source = "20*sin(5*t)"; }; };
      boundary = { left = { value = "t"; }; a = { transfer = 5; ambient = 1; }; }; } );
    """ + OUTPUT.replace('"solid"', '"T", "T_rms"')

LOOSE = "density = 2; x = {}; y = {}; angle = { stiffness = 0.01; };"
SINKING = bodies(
    body(center=(0.3, 0.3), radius=0.2, free=f"{{ {LOOSE} }}"),
    body(
        "b",
        center=(0.7, 0.7),
        radius=0.15,
        free=f"{{ {LOOSE} }}",
        deform='{ y = "0.1*x*sin(5*t)"; }',
    ),
)

CASES = {
    "free": case(axis(24), time=TIME, extra=OUTPUT + SINKING + "gravity = (0, -3);"),
    "cavity": cavity(time=TIME + "steady = 1e-9;", extra=OUTPUT + PROBE),
    "creeping": cavity(
        viscosity=100, time=LONG_STEPS, extra=OUTPUT, top=side("wall", u="cos(4*t)")
    ),
    "forced": case(
        time=TIME, extra=OUTPUT + 'forcing = { x = "sin(2*pi*y + t)"; y = "x"; };', others=PERIODIC
    ),
    "pressures": case(
        axis(16, 1, "cluster = 2;"),
        time=TIME,
        extra=OUTPUT,
        left=side("pressure", pressure="3 + sin(9*t)"),
        right=OUTFLOW,
    ),
    "damped later, under a changing weight": case(
        viscosity=0.008,
        time=TIME,
        extra=OUTPUT + 'forcing = { y = "x*sin(5*t)"; };',
        left=side("inflow", u="3*t*sin(pi*y)"),
        right=OUTFLOW,
    ),
    "runaway": case(
        time=TIME,
        extra=OUTPUT,
        left=side("pressure", pressure=0),
        top=OUTFLOW,
        bottom=side("inflow", v=-2),
    ),
    "fixed body": stream(body(**CYLINDER), cells=16, time=TIME, extra=OUTPUT),
    "moving body": stream(FOIL, cells=20, time=TIME, extra=OUTPUT + PROBE),
    "moving body, creeping": stream(FOIL, cells=12, viscosity=50, time=LONG_STEPS, extra=OUTPUT),
    "scalars, Darcy": stream(
        body(**CYLINDER), cells=12, time=TIME + "steady = 1e-9;", extra=HEAT + FILTER % 0
    ),
    "scalars, Forchheimer, moving body": stream(FOIL, cells=12, time=TIME, extra=HEAT + FILTER % 1),
    "solids": stream(body(**CYLINDER), *SINK, cells=12, time=TIME, extra=CONDUCTED % "x"),
    "solids, a reaction, a moving body": stream(
        FOIL, *SINK, cells=12, time=TIME, extra=CONDUCTED % "-T^2" + FILTER % 0
    ),
    "small body in a wide flow": case(  # most of its multigrid is kept from step to step
        axis(150, 3),
        axis(75, 1.5),
        time="end = 1; dt = 0.0078125;",
        extra=OUTPUT + bodies(body(center=(2.75, 0.7), radius=0.08, motion='{ x = "0.6*t"; }')),
        others=PERIODIC,
    ),
    "frozen, thawed and frozen again": stream(
        body(**CYLINDER),
        cells=12,
        viscosity=50,
        time=TIME,
        extra=DYE + FILTER % 1,
        left=side("inflow", u="2 - (t > 0.26)"),
    ),
    "two regions": cavity(x=axis(24), time=TIME, extra=OUTPUT + RING),
}


@pytest.mark.parametrize("name", CASES)
def test_a_run_in_parts_has_the_bits_of_a_whole_one(run, name):
    whole = run(CASES[name], "time.end=0.5")
    for end in (0.25, 0.5):
        parts = run(CASES[name], f"time.end={end}", output="parts", flags=RESUME)
    assert_same_results(parts.folder, whole.folder)


def test_a_frozen_flow_resumes_as_one_unless_the_solver_is_told_otherwise(run):
    text = CASES["frozen, thawed and frozen again"]
    first = run(text, "time.end=0.25", output="out").summary
    solved = first["assemblies"]
    assert solved < first["steps"]
    for count, setting in enumerate(("tolerance=6e-8", "steady_flow=solved", "tolerance=1e-8")):
        folder = shutil.copytree(run.folder / "out", run.folder / f"copy{count}")
        later = run(text, "time.end=0.255", f"solver.{setting}", output=folder.name, flags=RESUME)
        assert (later.summary["assemblies"] > solved) == (count > 0)


def test_a_run_resumes_after_each_of_its_first_steps(run):
    text = CASES["scalars, Forchheimer, moving body"].replace(TIME, "steps = 6; end = 1;")
    for steps in range(7):
        parts = run(text, f"time.steps={steps}", output="parts", flags=RESUME)
    whole = run(text)
    for name in ("history.csv", "surface_a.csv"):
        assert (parts.folder / name).read_bytes() == (whole.folder / name).read_bytes()


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM, signal.SIGHUP])
def test_a_signal_leaves_a_checkpoint_and_the_command_that_goes_on(run, number):
    text = CASES["scalars, Forchheimer, moving body"].replace(TIME, "steps = 1e9;")
    folder, path = run.folder / "it's out", run.write(text)
    history = folder / "history.csv"
    with run.start(path, "--output", folder, "--set", "output.pictures=()") as process:
        try:
            wait_until(lambda: history.exists() and history.read_text().count("\n") > 5)
        finally:
            process.send_signal(number)
            process.send_signal(number)  # as `timeout` does
        stderr = process.communicate()[1]
    stopped = Result(process, folder)
    assert (stopped.status, stopped.summary["status"]) == (128 + number, "stopped")
    steps = stopped.summary["steps"]
    assert 0 < stopped.snapshot()["step"] == stopped.history["step"][-1] == steps
    run.write(text.replace("steps = 1e9;", f"steps = {steps + 50};"))
    command = shlex.split(stderr.split("to go on, run:\n")[1])
    assert f"resuming at step {steps} " in run.command(*command[1:], check=True).stderr
    assert_same_results(folder, run(path).folder)


def test_a_later_end_moves_the_default_averages_if_it_can(run):
    text = stream(body(**CYLINDER), cells=16, time=TIME, extra="output = { every = 0.125; };")
    run(text, "time.end=0.5", output="out")
    assert_same_results(run(text, output="out", flags=RESUME).folder, run(text).folder)
    longer = run(text, "time.end=1.25", output="out", flags=RESUME)
    assert "averages still count from t = 0.5" in longer.stderr
    assert_same_results(longer.folder, run(text, "time.end=1.25", "output.average_from=0.5").folder)


def test_a_run_goes_on_with_other_timing_and_its_own_case_file(run):
    path = run.write(cavity(time="end = 1;"), "box.cfg")
    first = run(path, output="out", flags=RESUME)
    assert "no checkpoint" in first.stderr
    kept = [snapshot.read_bytes() for snapshot in first.snapshots]
    changes = ("time.end=99", "time.steady=1e-3", "time.cfl=0.3", "solver.preconditioner=jacobi")
    later = run(first.folder / "case.cfg", *changes, output="out", flags=RESUME)
    assert later.summary["status"] == "steady"
    assert list(later.history["step"]) == list(range(later.summary["steps"] + 1))
    assert [snapshot.read_bytes() for snapshot in later.snapshots[:21]] == kept
    assert [index.name for index in later.folder.glob("*.xdmf")] == ["box.xdmf"]
    again = run(later.folder / "case.cfg", output="out", flags=RESUME)
    assert "already ended; to go on, set a smaller time.steady" in again.stderr
    assert again.summary["steps"] == later.summary["steps"]


TABLED = stream(
    body(**CYLINDER),
    cells=12,
    time="end = 0.1;",
    extra='parameters = { U = 1; unused = 1; }; tables = { f = "f.csv"; };' + OUTPUT,
    left=side("inflow", u="U*f(t)"),
)


def test_a_change_that_does_not_fit_is_refused_by_name(run):
    run.write("0,1\n1,2\n", "f.csv")
    before = files_of(run(TABLED, output="out").folder)

    def refusal(*changes):
        result = run(TABLED, *changes, output="out", flags=RESUME, status=2)
        assert files_of(result.folder) == before
        return result.stderr

    assert "grid.x.cells is 25, but was 24" in refusal("grid.x.cells=25")
    assert "bodies.a.radius is 0.18, but was 0.17" in refusal("bodies.a.radius=0.18")
    assert "fluid.density is 2, but was not set" in refusal("fluid.density=2")
    assert "boundary.left.u is an expression" in refusal("parameters.U=2")
    assert "time.end is 0.05, but the run has reached t = 0.1" in refusal("time.end=0.05")
    assert "time.steps is 2, but the run has taken" in refusal("time.steps=2")
    assert "output.average_from has moved to 0.02" in refusal("output.average_from=0.02")
    run.write("0,1\n1,3\n", "f.csv")
    assert "boundary.left.u" in refusal()
    run.write("t;u\r\n0;1.0\r\n1;2.0", "f.csv")
    respelt = ('grid.x.cells="2*12"', "parameters.unused=5", "time.end=0.2")
    assert run(TABLED, *respelt, output="out", flags=RESUME).summary["time"] == 0.2


def test_a_damaged_checkpoint_is_refused_or_harmless(run):
    text, rng = cavity(time="steps = 4;", extra="output = { every = 9; };"), random.Random(5)
    first = run(text, "time.steps=2", output="first")
    good = (first.folder / "checkpoint.h5").read_bytes()
    with h5py.File(first.folder / "checkpoint.h5") as file:
        pressure = file["pressure"].id.get_chunk_info(0)
    start, size = pressure.byte_offset, pressure.size

    def flipped(at):
        return good[:at] + bytes([good[at] ^ 16]) + good[at + 1 :]

    def resume(damaged):
        shutil.rmtree(run.folder / "out", ignore_errors=True)
        shutil.copytree(first.folder, run.folder / "out")
        run.write(damaged, "out/checkpoint.h5")
        words = ["case.cfg", "--output=out", "--set=output.pictures=()", "--resume"]
        process = run.command(*words, "--backend", run.backend)
        assert process.returncode == 0 or "out/checkpoint.h5 is damaged" in process.stderr
        return process.returncode

    assert resume(good) == 0
    expected = (run.folder / "out/history.csv").read_bytes()
    zeroed = good[:start] + bytes(size) + good[start + size :]
    for damaged in (b"", good[:-100], flipped(start + size // 2), zeroed):
        assert resume(damaged) == 2
    for _ in range(15):
        if resume(flipped(rng.randrange(len(good)))) == 0:
            assert (run.folder / "out/history.csv").read_bytes() == expected


def test_a_changed_history_is_refused_and_a_missing_one_starts_anew(run):
    history = run(cavity(), output="out").folder / "history.csv"
    history.write_text(history.read_text().replace(",", ";"))
    again = {"output": "out", "flags": RESUME}
    assert "history.csv has been changed" in run(cavity(), **again, status=2).stderr
    history.unlink()
    assert list(run(cavity(), "time.steps=5", **again).history["step"]) == [4, 5]


def test_a_run_that_was_copied_in_part_goes_on(run):
    first, whole = run(CASES["cavity"], "time.end=0.5"), run(CASES["cavity"])
    for name in ("checkpoint.h5", "history.csv", "case.cfg"):
        run.write((first.folder / name).read_bytes(), f"copy/{name}")
    copy = run(CASES["cavity"], output="copy", flags=RESUME)
    assert copy.snapshots[-1].read_bytes() == whole.snapshots[-1].read_bytes()
    assert (copy.folder / "case.xdmf").read_text().count("<Time ") == len(copy.snapshots) == 2
    assert "previous-1" in run(cavity(), output="copy").stderr


@pytest.mark.parametrize("name", ["checkpoint.h5", "history.csv"])
def test_a_failed_write_keeps_the_last_checkpoint(run, name):
    text = cavity(x=axis(4), time="end = 0.2; dt = 0.005;", extra="output = { every = 0.1; };")
    end = "time.end=0.3" if name == "checkpoint.h5" else "time.end=5"
    before = (run(text, output="out").folder / "checkpoint.h5").read_bytes()

    def limit():
        most = len(before) - 1000 if name == "checkpoint.h5" else 100000
        resource.setrlimit(resource.RLIMIT_FSIZE, (most, most))

    changes = (end, "output.average_from=0.1")
    failed = run(text, *changes, output="out", flags=RESUME, status=1, preexec_fn=limit)
    assert f"out/{name}: File too large" in failed.stderr
    assert (failed.folder / "checkpoint.h5").read_bytes() == before
    assert (failed.folder / "history.csv").read_text().endswith("\n")
    resumed = run(text, *changes, output="out", flags=RESUME)
    assert resumed.history["step"][-1] == len(resumed.history["step"]) - 1 > 40


def test_files_that_are_held_open_do_not_disturb_a_run(run):
    first = run(CASES["cavity"], "time.end=0.5", output="out")
    with (
        h5py.File(first.snapshots[-1]) as snapshot,
        h5py.File(first.folder / "checkpoint.h5") as checkpoint,
    ):
        resumed = run(CASES["cavity"], output="out", flags=RESUME)
        assert_same_results(resumed.folder, run(CASES["cavity"]).folder)
        run(cavity(extra=f'initial = {{ from = "{snapshot.filename}"; }};'), output="out")
        assert snapshot.attrs["time"] == checkpoint.attrs["time"] == 0.5
        assert snapshot["velocity"][:].max() > 0.5


FORMATS = ROOT / "tests" / "formats"


def test_a_checkpoint_of_each_version_is_read_whole(run):
    for saved in FORMATS.glob("checkpoint_*.h5"):
        run.write(saved.read_bytes(), f"{saved.stem}/checkpoint.h5")
        folder = run(FORMATS / "case.cfg", output=saved.stem, flags=RESUME).folder
        with h5py.File(saved) as old, h5py.File(folder / "checkpoint.h5") as new:
            assert old.id != new.id and new.attrs["format_version"] >= 2
            kept = [
                n for n in old if n in new and not n.startswith(("history.mark", "loop_", "snap"))
            ]
            assert {"u.0", "u.2", "v.1", "pressure", "walls.poses"} <= {*kept}
            assert [n for n in kept if old[n][:].tobytes() != new[n][:].tobytes()] == []


def test_a_reservoirs_checkpoint_and_a_matchs_log_are_read_whole(run):
    case = FORMATS / "reservoir.cfg"
    run.write((FORMATS / "reservoir_checkpoint_2.h5").read_bytes(), "run/checkpoint.h5")
    run.write((FORMATS / "match_1.h5").read_bytes(), "match/match.h5")
    resumed = run(case, output="run", flags=RESUME)
    assert "already ended" in resumed.stderr and resumed.snapshot()["permeability"].std() > 0
    matched = run(case, output="match", flags=RESUME, command="match")
    assert matched.summary["match"]["misfit"] == pytest.approx(
        resumed.summary["match"]["misfit"], rel=1e-4
    )
    with h5py.File(FORMATS / "match_1.h5") as old, h5py.File(matched.folder / "match.h5") as new:
        assert old["evaluations"][0].tobytes() == new["evaluations"][0].tobytes()


def test_a_history_of_the_first_version_gains_empty_columns(run):
    old = (FORMATS / "history_1.csv").read_text()
    run.write(old, "out/history.csv")
    saved = run.write((FORMATS / "checkpoint_1.h5").read_bytes(), "out/checkpoint.h5")
    with h5py.File(saved, "r+") as file:  # it was written beside a history with other last digits
        mark = file["history.mark"]
        mark[0] = len(old), zlib.crc32(old.encode())
        mark.attrs.modify("crc32", zlib.crc32(mark[:].tobytes(), 1))
    for end in (0.1, 0.15, 0.2):
        folder = run(FORMATS / "case.cfg", f"time.end={end}", output="out", flags=RESUME).folder
    header, *rows = (folder / "history.csv").read_text().splitlines()
    assert header == old.splitlines()[0] + ",a.x,a.y,a.angle_degrees,a.u,a.v,a.omega,a.power"
    assert rows[:11] == [row + "," * 7 for row in old.splitlines()[1:]]
    assert [float(row.split(",")[-7]) for row in rows[11:]] == pytest.approx(
        [0.811 + 0.001 * k for k in range(10)]
    )


def test_a_checkpoint_of_each_version_resumes(run):
    """Version 1 had sharp moving walls, which on this grid gave a somewhat different flow."""
    whole = run(FORMATS / "case.cfg", "time.end=0.2").snapshot()
    for saved in sorted(FORMATS.glob("checkpoint_*.h5")):
        run.write(saved.read_bytes(), f"{saved.stem}/checkpoint.h5")
        resumed = run(FORMATS / "case.cfg", "time.end=0.2", output=saved.stem, flags=RESUME)
        assert resumed.history["time"][0] > 0.1
        for field in ("velocity", "T"):
            most = 0.06 * whole[field].max() if saved.stem == "checkpoint_1" else 0.01
            assert resumed.snapshot()[field] == pytest.approx(whole[field], abs=most)
    with h5py.File(resumed.folder / "checkpoint.h5", "r+") as file:
        assert saved.stem == f"checkpoint_{file.attrs['format_version']}"
        file.attrs["format_version"] += 1
    newer = run(FORMATS / "case.cfg", output=saved.stem, flags=RESUME, status=2)
    assert "use a newer rsbflow" in newer.stderr


@pytest.mark.parametrize("name", CASES)
def test_a_checkpoint_crosses_between_the_back_ends(gpu_run, name):
    cpu_run = Runner(gpu_run.folder, "cpu")
    whole = gpu_run(CASES[name], "time.end=0.75").snapshot()
    for runner, end in ((gpu_run, 0.25), (cpu_run, 0.5), (gpu_run, 0.75)):
        parts = runner(CASES[name], f"time.end={end}", output="parts", flags=RESUME)
    assert (parts.history["time"][0], len(parts.snapshots)) == (0, 4)
    for field in ("velocity", "velocity_mean"):
        assert parts.snapshot()[field] == pytest.approx(whole[field], abs=1e-4)
