"""The commands bench and tune. Their times are never judged here."""

import json
import os

import pytest

from harness import cavity

STEPPED = ["cavity-16", "cavity-scalar-16", "cavity-forced-16", "periodic-16", "moving-cylinder-40"]
STEPPED += ["crowd-100", "free-cylinder-64", "discs-100", "cylinder-scalar-40", "conjugate-40"]


def test_bench_reports_its_figures(run):
    names = [*STEPPED, "solve-33", "solve-jacobi-33"]
    process = run.command("bench", *names, "--backend", run.backend, "--json", "out.json")
    assert process.returncode == 0, process.stderr
    assert process.stdout.count("ns per cell per reference step") == len(STEPPED)
    assert process.stdout.count("ns per unknown") == 2
    found = json.loads((run.folder / "out.json").read_text())["benchmarks"]
    assert [entry["name"] for entry in found] == names
    for entry in found[: len(STEPPED)]:
        assert entry["max_divergence"] <= 1e-7
        assert "assemble_pressure" in [phase["name"] for phase in entry["phases"]]


def test_the_developed_flows_and_a_users_case_are_timed(run):
    names = ["wake-16", "convection-8", "turbulence-64", "cavity-re1e5-8", "grains-96", "darcy-8"]
    own = run.write(cavity())
    process = run.command("bench", *names, own, "--backend", run.backend, "--json", "out.json")
    assert process.stdout.count("ns per cell per step") == len(names), process.stderr
    found = json.loads((run.folder / "out.json").read_text())["benchmarks"]
    assert [entry["steps"] for entry in found[4:6]] == [20, 1000]
    assert "ns_per_cell_reference_step" in found[6]


def test_each_pass_over_the_grid_has_its_bytes_counted(run):
    run.command("bench", "cavity-32", "--backend", run.backend, "--json", "out.json")
    [found] = json.loads((run.folder / "out.json").read_text())["benchmarks"]
    uncounted = {phase["name"] for phase in found["phases"] if "bytes" not in phase}
    small = {"begin_step", "fill_ghosts", "plan_more_sweeps", "carry_cut_node", "take_samples"}
    assert {name for name in uncounted if not name.startswith("coarse ")} <= small


def test_renamed_kernels_are_reported_by_their_released_names(run):
    run.command("bench", "cavity-scalar-32", "--backend", run.backend, "--json", "out.json")
    [found] = json.loads((run.folder / "out.json").read_text())["benchmarks"]
    counted = {phase["name"] for phase in found["phases"] if "bytes" in phase}
    assert {"carry_along_x", "carry_along_y", "weigh_scalar", "repair_scalar"} <= counted


@pytest.mark.parametrize("name", ["cavity", "cavity-1", "cavity-16x", "wave-16"])
def test_an_unknown_benchmark_is_refused(run, name):
    process = run.command("bench", "cavity-16", name)
    assert (process.returncode, process.stdout) == (2, "")
    assert f"unknown benchmark '{name}'" in process.stderr


def test_tune_needs_a_gpu(run):
    hidden = {**os.environ, "CUDA_VISIBLE_DEVICES": "", "XDG_CACHE_HOME": str(run.folder)}
    process = run.command("tune", env=hidden)
    assert process.returncode == 2
    assert "GPU" in process.stderr
    assert not (run.folder / "rsbflow").exists()


def test_runs_use_the_tuning_and_keep_their_bits(gpu_run):
    cached = {**os.environ, "XDG_CACHE_HOME": str(gpu_run.folder)}

    def large_run():
        result = gpu_run(cavity(x="range = (0, 1); cells = 1030;", viscosity=1e-3), env=cached)
        return result.stderr, result.snapshots[-1].read_bytes()

    said, plain = large_run()
    assert "tuning" not in said
    process = gpu_run.command("tune", env=cached)
    assert process.returncode == 0, process.stderr
    print(process.stdout)
    assert "the whole step" in process.stdout
    [cache] = (gpu_run.folder / "rsbflow").iterdir()
    saved = cache.read_text()
    heading = saved[: saved.index("shapes")]
    odd_shapes = """("assemble", 256, 1, 16), ("smooth", 64, 4, 8), ("sweep", 64, 2, 1),
                    ("leaves", 8, 1, 1), ("begin", 33, 9, 99)"""
    for text, message in (
        (saved, "tuning: from"),
        (f"{heading}shapes = ({odd_shapes});", "tuning: from"),
        (f'{heading}shapes = (("sweep", 64, 2));', "stale or damaged"),
        (saved[: saved.rindex(")")], "stale or damaged"),
        (saved.replace('version = "', 'version = "0'), "stale or damaged"),
    ):
        cache.write_text(text)
        said, fields = large_run()
        assert message in said
        assert fields == plain
