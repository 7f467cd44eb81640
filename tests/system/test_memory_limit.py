"""A sweep where memory is short."""

import csv
import resource

from harness import axis, cavity


def test_runs_that_do_not_fit_together_take_turns(cpu_run):
    """The limit has room for two of them, beside the program and its libraries."""
    one = cpu_run(cavity(x=axis(900), time="steps = 1;", extra="output = { fields = (); };"))
    idle = cpu_run.start("--backend", "cpu", cpu_run.write(cavity(time="end = 1e6;"), "idle.cfg"))
    idle.stderr.readline()
    with open(f"/proc/{idle.pid}/statm") as sizes:
        room = int(sizes.read().split()[0]) * resource.getpagesize()
    idle.kill()
    idle.communicate()
    room += int(2.9 * one.summary["memory_bytes"])
    words = ("sweep", "case.cfg", "--over", "boundary.top.u=1:5:1", "--set", "output.pictures=()")
    done = cpu_run.command(
        *words,
        "--backend",
        "cpu",
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_AS, (room, room)),
    )
    assert done.returncode == 0, done.stderr
    with open(cpu_run.folder / "output" / "case" / "sweep.csv") as file:
        assert [row["status"] for row in csv.DictReader(file)] == ["finished"] * 5
