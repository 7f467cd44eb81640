"""Times the jet cylinder: alone, in spans, and many side by side. docs/performance.md has figures.

usage: timing.py [MEMBERS [ACTIONS [CELLS across the cylinder]]]
"""

import sys
import time

import numpy as np

from rsbflow.envs import jet_cylinders

MEMBERS, ACTIONS, CELLS = [*map(int, sys.argv[1:]), *(64, 80, 20)[len(sys.argv) - 1 :]]
SPAN = 0.025

envs = jet_cylinders(MEMBERS, set={"parameters.N": CELLS}, actions=ACTIONS + 1)
members = [env.simulation for env in envs.envs]
random = np.random.default_rng(0)


def steps() -> int:
    return sum(sim.summary["steps"] for sim in members)


def unbroken() -> None:
    members[0].advance(ACTIONS * SPAN)


def in_spans() -> None:
    history = members[0].history
    probes = [name for name in history if name.endswith(".p")]
    for _ in range(ACTIONS):
        members[0].advance(SPAN)
        history.last("cyl.cd", "cyl.cl", *probes)


def side_by_side() -> None:
    for _ in range(ACTIONS):
        envs.step(random.normal(0, 0.05, (MEMBERS, 1)).astype(np.float32))


for work in (unbroken, in_spans, side_by_side):
    envs.reset(seed=0)
    envs.step(np.zeros((MEMBERS, 1), np.float32))  # a GPU records each one's step
    first, start = steps(), time.perf_counter()
    work()
    seconds, count = time.perf_counter() - start, steps() - first
    print(f"{work.__name__}: {1e6 * seconds / count:.1f} us for each of {count} steps")
