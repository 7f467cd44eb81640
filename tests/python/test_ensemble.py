"""Simulations side by side, and the environments that are built on them."""

import subprocess
import sys
import warnings
from pathlib import Path

import gymnasium
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env

import rsbflow
from harness import CONFIGS, assert_same_results
from rsbflow.envs import FlowEnv, FlowVectorEnv
from support import assert_same_bits, cavity, disc, stream

pytestmark = pytest.mark.filterwarnings("ignore::rsbflow.FlowWarning")
ROOTED = cavity(top={"type": "wall", "u": "sqrt(U)"}, probes=[{"name": "a", "at": (0.7, 0.9)}])
CASES = [
    cavity(),
    cavity(nx=70, ny=66, viscosity=1e-3),
    stream(
        controls={"U": 0}, bodies=disc(spin="U"), output={"pictures": ["vorticity"], "every": 0.5}
    ),
    stream(controls={"U": 0}, bodies=disc(free={"density": 2, "y": {"stiffness": 9}})),
]


def compare_with_members_alone(backend, folder):
    alone, together = (
        [
            rsbflow.Simulation(case, backend=backend, output=folder / f"{kind}{k}")
            for k, case in enumerate(CASES)
        ]
        for kind in "ab"
    )
    targets = [0.5, 1.5, 3, 0]
    for sim, target in zip(alone, targets, strict=True):
        sim.advance(0.2, {"U": target})
        sim.run()
    many = rsbflow.Ensemble(together)
    many.advance(0.2, {"U": targets})
    many.run()
    for k, pair in enumerate(zip(alone, many, strict=True)):
        assert_same_bits(*pair)
        assert_same_results(folder / f"a{k}", folder / f"b{k}")


@pytest.mark.parametrize("threads", [1, 3])
def test_each_member_gets_the_same_bits_and_files_as_alone(backend, tmp_path, threads, monkeypatch):
    monkeypatch.setenv("OMP_NUM_THREADS", str(threads))
    monkeypatch.setenv("OMP_WAIT_POLICY", "passive")
    call = f"compare_with_members_alone('{backend}', Path(r'{tmp_path}'))"
    script = f"import sys; sys.path.append('..'); from test_ensemble import *; {call}"
    subprocess.run(
        [sys.executable, "-W", "ignore", "-c", script], cwd=Path(__file__).parent, check=True
    )


def test_a_member_that_fails_does_not_stop_the_others(simulate):
    many, alone = rsbflow.Ensemble(simulate(ROOTED) for _ in range(3)), simulate(ROOTED)
    state = many[1].save()
    with pytest.raises(rsbflow.RunError, match="member 1: .*not finite") as caught:
        many.advance(0.2, {"U": [2, -1, 2]})
    assert list(caught.value.failures) == [1]
    many.advance(0.2)
    assert list(many.failures) == [1]
    alone.advance(0.2, {"U": 2})
    alone.advance(0.2)
    assert_same_bits(many[2], alone)
    many[1].restore(state)
    many.advance(0.1, {"U": 1})
    assert (many.failures, many[1].time) == ({}, 0.1)


def test_a_failure_is_raised_even_if_a_warning_was_raised_first(simulate):
    many = rsbflow.Ensemble([simulate(ROOTED), simulate(cavity(time={"end": 1, "dt": 0.1}))])
    with warnings.catch_warnings(), pytest.raises(rsbflow.FlowWarning):
        warnings.simplefilter("error")
        many.advance(0.2, {"U": [-1, 9]})
    with pytest.raises(rsbflow.RunError, match="member 0"):
        many.advance(0.01)


def test_a_refused_call_changes_no_member(simulate):
    many = rsbflow.Ensemble([simulate(cavity()), simulate(stream())])
    with pytest.raises(rsbflow.CaseError, match="unknown control 'U'"):
        many.advance(0.1, {"U": 2})
    assert [sim.time for sim in many] == [0, 0] and many[0].controls["U"] == 1
    rsbflow.Ensemble([]).advance(1)


def lid(backend, low=0.5, **more):
    task = {"controls": {"U": (low, 2)}, "observe": ["a.u", "U"], "span": 0.1, "actions": 3, **more}
    return FlowEnv(
        ROOTED, reward=lambda span: span["U"].min(), starts=(0.3, 0.1), backend=backend, **task
    )


def test_an_episode_follows_its_task(backend):
    env = lid(backend)
    check_env(env, skip_render_check=True)
    assert {env.reset(seed=seed)[1]["time"] for seed in range(8)} == {0.1, 0.3}
    steps = [env.step([action]) for action in (1, 9, -1)]
    assert [step[0][1] for step in steps] == [2, 2, 0.5]
    assert [step[1] for step in steps][1:] == [2, 0.5]
    assert [step[2:4] for step in steps] == [(False, False), (False, False), (False, True)]
    with pytest.raises(rsbflow.CaseError, match="shape"):
        env.step([1, 2])


def test_the_vector_form_is_gymnasiums_own_of_the_same_environments(backend):
    """Through the ends of episodes, and failures: U goes negative."""
    ours = FlowVectorEnv(lid(backend, -0.5), 3)
    theirs = gymnasium.vector.SyncVectorEnv([lambda: lid(backend, -0.5)] * 3)
    assert np.array_equal(ours.reset(seed=4)[0], theirs.reset(seed=4)[0])
    failures = 0
    for actions in np.random.default_rng(0).uniform(-1, 1, (12, 3, 1)).astype(np.float32):
        (*got, info), (*expected, their_info) = ours.step(actions), theirs.step(actions)
        assert all(map(np.array_equal, got, expected))
        assert info.keys() == their_info.keys()
        failures += got[2].sum()
    assert failures > 1
    some = [
        envs.reset(seed=[1, 2, 3], options={"reset_mask": np.array([False, True, False])})
        for envs in (ours, theirs)
    ]
    assert np.array_equal(some[0][0], some[1][0])


def test_only_the_first_copy_writes_the_folder(backend, tmp_path):
    envs = FlowVectorEnv(lid(backend, output=tmp_path / "out", render_mode=None), 2)
    envs.reset()
    assert not envs.step(np.zeros((2, 1)))[2].any()


def test_the_jet_cylinder_is_registered_and_passes_the_checker(backend):
    coarse = {"set": {"parameters.N": 5}, "starts": [0.05], "backend": backend}
    env = gymnasium.make("rsbflow/JetCylinder-v0", **coarse)
    check_env(env.unwrapped)
    assert env.observation_space.shape == (151,)
    many = gymnasium.make_vec("rsbflow/JetCylinder-v0", 2, **coarse)
    many.reset(seed=0)
    assert many.step(np.array([[1], [-1]]))[0].shape == (2, 151)
    lifts = [env.simulation.history["cyl.fy"][-1] for env in many.envs]
    assert lifts[0] < lifts[1]


@pytest.mark.parametrize(("n", "error"), [(10, 0.1), (20, 0.03)])
def test_the_jets_blow_their_flow_rate_though_they_span_only_a_cell_or_two(simulate, n, error):
    """It leaves the box over the cylinder's centre, from x = 0 to 0.4."""
    sim = simulate(CONFIGS / "jet_cylinder.cfg", set={"controls.Q": 0.01, "parameters.N": n})
    u, v = sim.field("u_face")[2 * n :], sim.field("v_face")[2 * n, : 4 * n]
    assert (u[:, 4 * n].sum() - u[:, 0].sum() - v.sum()) * 0.1 / n == pytest.approx(0.01, rel=error)
