"""Bad input is refused by name, before any output is touched; failures say why."""

import random
import resource

import numpy as np
import pytest

from harness import OUTFLOW, PERIODIC, axis, case, cavity, side

GOOD = cavity()


@pytest.mark.parametrize(
    ("good", "bad", "message"),
    [
        ("cells", "cels", "case.cfg:1: grid.x.cels: unknown setting; did you mean 'cells'?"),
        ("fluid", "fluids", "case.cfg:2: fluids: unknown setting; did you mean 'fluid'?"),
        ('"wall"', '"wal"', "case.cfg:4: boundary.left.type: unknown value 'wal'; did you mean"),
        ("16", "16.5", "case.cfg:1: grid.x.cells: must be a whole number, not 16.5"),
        ("16", "32//2", "case.cfg:1: // starts a comment"),
        ("16", "0x10", "case.cfg:1: numbers are decimal"),
        ('u = "1"', 'u = "y=0.5 ? 1 : 0"', "case.cfg:7: boundary.top.u: in"),
        ('u = "1"', 'u = "_pi"', "did you mean 'pi'?"),
        ("output", r'tables = { f = "data\f.csv"; }; output', "part folders by '/'"),
        ("16", "true", "grid.x.cells: expected a number, not true or false"),
        ("16", "4294967312", "grid.x.cells: must be from 2 to 10000000, not 4294967312"),
        ("0.01", "-0.01", "case.cfg:2: fluid.kinematic_viscosity: must be at least 0"),
        ("0.01", '"1/0"', "case.cfg:2: fluid.kinematic_viscosity: the value is not finite"),
        ("0.01", '"0,01"', "the decimal mark is a point"),
        ("0.01", "0,01", "case.cfg:2: syntax error"),
        ("0.01", '"t"', "t has no meaning here"),
        ("kinematic_", "", "'kinematic_viscosity' and 'dynamic_viscosity'"),
        ('"wall"', '"periodic"', "case.cfg:4: boundary.left: is periodic, but 'right' is not"),
        ('u = "1"', 'u = "log(x - 0.5)"', "case.cfg:7: boundary.top.u: the value is not finite"),
        ('u = "1"', 'v = "1"', "boundary.top.v: a wall only slides along itself"),
        ('u = "1"', 'u = "1', "case.cfg:7: a quote is not closed"),
        ('u = "1"', "u = “1”", "case.cfg:7: text goes in straight double quotes"),
        ("(0, 1)", "(1, 0)", "grid.x.range: must rise"),
        ("steps = 3;", "", "time: needs 'end' or 'steps'"),
        ("steps = 3;", "steps = 3; dt = 1; cfl = 1;", "either 'dt' or 'cfl'"),
        ("steps = 3;", "steps = 3; steps = 4;", "case.cfg:9: duplicate setting name"),
        ("output", "/* output", "this comment is never closed"),
        ("output", '@include "."\noutput', "@include is not supported"),
        (
            "output",
            'initial = { u = "1/x"; }; output',
            "initial.u: the value is not finite at x = 0",
        ),
        ("output", 'forcing = { y = "sqrt(-x)"; }; output', "forcing.y: the value is not finite"),
        ("output", "parameters = { t = 1; }; output", "'t' is reserved"),
        ("output", 'probes = ({ name = "a"; at = (2, 0); }); output', "outside the domain"),
        ("output", 'lines = ({ name = "../a"; }); output', "a name starts with"),
        ("output", 'tables = { f = "gone.csv"; }; output', "tables.f: cannot read"),
    ],
)
def test_a_slip_is_named(run, good, bad, message):
    assert message in run.refused(GOOD.replace(good, bad, 1))


@pytest.mark.parametrize(
    ("extra", "message"),
    [
        (lambda: "#" * (16 << 20), "limit of 16 MiB"),
        (lambda: "probes = " + "(" * 100000, "limit of 16"),
        (lambda: "probes = (" + "1," * 5000000 + ");", "limit of a million entries"),
        (lambda: "probes = (" + "1," * 1001 + ");", "the limit is 1000"),
        (lambda: "".join(f"a{k} = 1;" for k in range(500000)), "limit of 1000 settings"),
        (lambda: 'forcing = { x = "' + "1+" * 5000 + '1"; };', "limit of 10000 characters"),
        (lambda: 'forcing = { x = "' + "(" * 9000 + '"; };', "nested too deeply"),
    ],
)
def test_input_past_a_limit_is_refused(run, extra, message):
    assert message in run.refused(cavity(extra=extra()))


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (lambda: "".join(f"{k} 1\n" for k in range(300000)), "limit of 2 million rows"),
        (lambda: "0 1\n" + "#" * 16000000, "limit of 256 MiB"),
    ],
)
def test_tables_past_a_limit_are_refused(run, content, message):
    run.write(content(), "f.csv")
    tables = "".join(f'f{k} = "f.csv"; ' for k in range(1000))
    assert message in run.refused(cavity(extra=f"tables = {{ {tables} }};"))


def test_bad_overrides(run):
    text = cavity(extra="parameters = { Re = 1; };")
    assert "did you mean 'Re'?" in run.refused(text, "parameters.re=5")
    assert "no 'Re'" in run.refused(GOOD, "parameters.Re=5")
    assert "--set time.ned: unknown setting; did you mean 'end'?" in run.refused(text, "time.ned=5")
    assert "expected a value at '/2'" in run.refused(text, "parameters.Re=8//2")
    assert "the decimal mark is a point" in run.refused(text, "parameters.Re=1,5")
    assert "KEY=VALUE" in run.refused(text, "time.end")


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ([], "one case file"),
        (["chek", "a.cfg"], "did you mean 'check'?"),
        (["a.cfg", "--ouput", "b"], "did you mean '--output'?"),
        (["a.cfg", "--threads", "two"], "whole number"),
        (["a.cfg", "--backend"], "needs a value"),
        (["gone.cfg"], "cannot read gone.cfg: No such file"),
        (["."], "Is a directory"),
        (["/dev/zero"], "limit of 16 MiB"),
        (["bench", "cavity"], "unknown benchmark"),
    ],
)
def test_bad_usage(run, words, message):
    process = run.command(*words)
    assert process.returncode == 2
    assert message in process.stderr


def test_flows_that_do_not_balance_are_refused(run):
    message = run.refused(case(left=side("inflow", u=1), right=side("inflow", u=0.999)))
    assert "1 enters and 0.999 leaves, an imbalance of 0.001" in message
    later = case(time="end = 2;", left=side("inflow", u="t > 1 ? 2 : 1"), right=side("inflow", u=1))
    assert "do not balance" in run.refused(later)


@pytest.mark.parametrize("profile", ["pi/2*sin(pi*y)", "y < 0.31 ? 1/0.31 : 0", "1.5*sqrt(y)"])
def test_a_quadrature_error_is_corrected(run, profile):
    history = run(case(left=side("inflow", u=profile), right=side("inflow", u=1))).history
    assert history["left.flow_rate"] == pytest.approx(-history["right.flow_rate"], abs=1e-14)
    assert history["left.flow_rate"] == pytest.approx(1, abs=0.01)


def test_rounding_is_no_imbalance(run):
    sides = {"left": side("inflow", u="sin(t)"), "right": side("inflow", u="cos(t - pi/2)")}
    assert run(case(time="end = 1;", **sides)).history["right.flow_rate"][-1] == pytest.approx(
        -np.sin(1)
    )


def test_a_grid_too_large_for_the_memory_is_refused(run):
    message = run.refused(cavity(x=axis(1000000)))
    assert "1000000 x 1000000 cells need" in message
    assert "GB is available" in message


def test_cusparse_needs_the_gpu(run):
    message = run.refused(GOOD, "solver.matrix=cusparse", flags=("--backend", "cpu"))
    assert "needs the CUDA back end" in message


def assert_failed_cleanly(result):
    assert result.summary["status"] == "failed"
    assert all(np.isfinite(column).all() for column in result.history.values())
    for index in range(len(result.snapshots)):
        assert np.isfinite(result.snapshot(index)["velocity"]).all()
    assert (result.folder / "case.xdmf").read_text().count("<Time ") == len(result.snapshots)


def test_a_blow_up_names_its_step_and_cause(run):
    noise = "initial = { u = 1; noise = { amplitude = 0.1; }; };"
    result = run(case(None, None, 0, "steps = 100; dt = 0.2;", noise, PERIODIC), status=1)
    assert f"blew up at step {result.summary['steps']} " in result.stderr
    assert "time.dt is too long" in result.stderr
    assert_failed_cleanly(result)


def test_a_step_past_the_stable_one_draws_a_warning(run):
    result = run(cavity(viscosity=1e-4, time="steps = 3; dt = 0.1;"))
    assert "may be unstable" in result.summary["warnings"][-1]
    assert "warning: the Courant number" in result.stderr


def test_a_solve_that_does_not_converge_fails(run):
    result = run(GOOD, "solver.preconditioner=none", "solver.max_iterations=2", status=1)
    assert "did not converge at step 1 " in result.stderr
    assert "solver.max_iterations" in result.stderr
    assert_failed_cleanly(result)


def test_a_value_that_stops_being_finite_is_named(run):
    text = case(time="steps = 500;", left=side("inflow", u="1 + sqrt(1 - t)"), right=OUTFLOW)
    result = run(text, status=1)
    assert "case.cfg:4: boundary.left.u: the value is not finite" in result.stderr
    assert_failed_cleanly(result)


def test_a_file_that_cannot_be_written_is_named(run):
    def limit():
        resource.setrlimit(resource.RLIMIT_FSIZE, (8000, 8000))

    result = run(GOOD, status=1, preexec_fn=limit)
    assert "snapshot_000000.h5: File too large" in result.stderr
    assert not result.snapshots


def test_damaged_case_files_never_crash(run):
    rng = random.Random(1)
    statuses = set()
    for _ in range(150):
        text = list(GOOD)
        for _ in range(rng.randint(1, 3)):
            start = rng.randrange(len(text))
            text[start : start + rng.randint(0, 3)] = rng.choice([*'{}()[]",;=.-e#\\ 0', "", "/*"])
        statuses.add(run.command("check", run.write("".join(text)), "--backend=cpu").returncode)
    assert statuses == {0, 2}
