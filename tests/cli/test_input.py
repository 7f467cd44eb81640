"""Case files and tables as people write them."""

import numpy as np
import pytest

from harness import CONFIGS, OUTFLOW, axis, case, cavity, side


@pytest.mark.parametrize("path", sorted(CONFIGS.glob("*.cfg")), ids=lambda path: path.stem)
def test_every_example_checks_and_starts(run, path):
    process = run.command("check", path)
    assert process.returncode == 0, process.stderr
    assert process.stderr.count("warning") == process.stderr.count("get a smaller capacity")
    scale = "pores" if "\nreservoir" in path.read_text() else "Reynolds"
    assert all(word in process.stdout for word in ("grid", "memory", scale))
    if "\nmatch" not in path.read_text():  # which goes to its end; validate runs those
        assert run(path, "time.steps=3").summary["steps"] == 3


VARIANTS = {
    "byte-order mark": lambda text: "\ufeff" + text,
    "CRLF": lambda text: text.replace("\n", "\r\n"),
    "last comment": lambda text: text + '# the end, with ( and " and é',
    "mixed array": lambda text: text.replace("(0, 1)", "[0, 1.0]"),
    "trailing comma": lambda text: text.replace("(0, 1)", "(0, 1, /* ) */ )"),
    "leading zero": lambda text: text.replace("16", "016"),
    "float count": lambda text: text.replace("16", "1.6e1"),
    "expression": lambda text: text.replace("16", '"0.16/0.01"'),
    "dynamic": lambda text: text.replace("kinematic_", "density = 1; dynamic_"),
}


@pytest.mark.parametrize("variant", VARIANTS)
def test_another_spelling_gives_the_same_result(run, variant):
    clean, other = run(cavity()), run(VARIANTS[variant](cavity()))
    assert other.snapshots[-1].read_bytes() == clean.snapshots[-1].read_bytes()


def test_tables_keep_their_own_rows(run):
    for k in range(7):
        run.write("".join(f"{row},{k * row}\n" for row in range(k + 2)), f"f{k}.csv")
    tables = "".join(f'f{k} = "f{k}.csv"; ' for k in range(7))
    ends = "".join(f'p{k} = "f{k}(99)"; ' for k in range(7))
    result = run(cavity(extra=f"tables = {{ {tables} }}; parameters = {{ {ends} }};"))
    assert list(result.summary["parameters"].values()) == [k * (k + 1) for k in range(7)]


def test_a_large_integer_keeps_its_value(run):
    result = run(cavity(extra='parameters = { Ra = 10000000000; twice = "2*Ra"; };'))
    assert result.summary["parameters"] == {"Ra": 1e10, "twice": 2e10}


PULSED = case(
    time="end = 1;",
    extra='tables = { pulse = "data/pulse.csv"; };',
    left=side("inflow", u="pulse(t)"),
    right=OUTFLOW,
)


@pytest.mark.parametrize(
    "table",
    [
        "0.2,1\n0.6,2\n",
        '\ufeff"time","speed"\r\n"0.2","1"\r\n"0.6","2"\r\n,\r\n',
        "# a pulse\nt;u\n0.2;1;\n\n0.6;2",
        " 0.2\t1\n 6e-1   2\n",
        "Pump test of 2024,,\r\n,,\r\n,time,inflow\r\n,(s),(m/s)\r\n,0.2,1\r\n,0.6,2\r\n",
        "Zeit/µs\tu\r0.2\t1\r0.6\t2\r".encode("cp1252"),
    ],
)
def test_a_table_interpolates_and_holds_its_ends(run, table):
    run.write(table, "cases/data/pulse.csv")
    history = run(run.write(PULSED, "cases/pulsed.cfg")).history
    expected = np.interp(history["time"], [0.2, 0.6], [1, 2])
    assert history["left.flow_rate"] == pytest.approx(expected)


@pytest.mark.parametrize(
    ("table", "message"),
    [
        ("0,2;1,5\n", "pulse.csv:1: expected two finite numbers with a point"),
        ("0,1\n1,2,3\n", "pulse.csv:2: expected two"),
        ("O,1\n1,2\n", "pulse.csv:1: expected two"),
        ("O 1\n1 2\n", "pulse.csv:1: expected two"),
        ('t,u\n"O", "1"\n1,2\n', "pulse.csv:2: expected two"),
        ("\u22121,\u22122\n1,2\n", "pulse.csv:1: expected two"),
        ("t,u\n#N/A,#N/A\n1,2\n", "pulse.csv:2: expected two"),
        ("nan,nan\n1,2\n", "pulse.csv:1: expected two"),
        ("0,1\n1,nan\n", "pulse.csv:2: expected two finite"),
        ("1,1\n0,2\n", "pulse.csv:2: the first column must rise"),
        ("0,1\n#DIV/0!,2\n", "pulse.csv:2: expected two"),
        ("t,u\n", "no rows"),
        ("0,1\n".encode("utf-16"), "UTF-16"),
    ],
)
def test_a_doubtful_table_is_refused(run, table, message):
    run.write(table, "data/pulse.csv")
    assert message in run.refused(PULSED)


def test_the_saved_case_gives_the_same_result(run):
    run.write("0,1\n1,2\n", "data/pulse.csv")
    first = run(PULSED, "fluid.kinematic_viscosity=0.012345678901234567", "grid.x.cells=21")
    (run.folder / "data/pulse.csv").unlink()
    again = run(first.folder / "case.cfg")
    assert again.snapshots[-1].read_bytes() == first.snapshots[-1].read_bytes()


def test_the_saved_case_keeps_tiny_and_huge_numbers(run):
    first = run(cavity(extra="parameters = { tiny = 1.23e-9; huge = 10000000001; };"))
    again = run(first.folder / "case.cfg")
    assert again.summary["parameters"] == {"tiny": 1.23e-9, "huge": 10000000001}


def test_list_entries_are_set_by_name(run):
    probe = 'probes = ( { name = "lid"; at = (0.5, 0.5); } );'
    assert run(cavity(extra=probe), "probes.lid.at=(0.5, 1)").history["lid.u"][-1] == 1


def faces(run, text):
    return run(case(text, axis(2), time="steps = 0;")).snapshot()["x"]


@pytest.mark.parametrize("cells", [3, 20, 41])
def test_a_clustered_axis(run, cells):
    widths = np.diff(faces(run, axis(cells, 2, "cluster = 7;")))
    assert widths.max() / widths[0] == pytest.approx(7)
    assert widths == pytest.approx(widths[::-1])


@pytest.mark.parametrize("ends", [(-20, 40), (-1, 3.001), (-1.13, 3.25)])
def test_a_graded_axis_keeps_its_bounds(run, ends):
    x = faces(run, f"range = {ends}; fine = (-1, 3); spacing = 0.07; growth = 1.1;")
    widths = np.diff(x)
    assert (x[0], x[-1]) == ends
    assert 0.068 < widths[(x[1:] > -0.999) & (x[:-1] < 2.999)].max() <= 0.07
    assert np.abs(np.diff(np.log(widths))).max() <= np.log(1.1) + 1e-9


def test_listed_faces(run):
    assert list(faces(run, 'faces = (0, 0.1, "1/4", 1);')) == [0, 0.1, 0.25, 1]
