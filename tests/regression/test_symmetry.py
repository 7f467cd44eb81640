"""Random mixes of bodies and scalars give mirrored and transposed answers, and keep their mass."""

import random

import numpy as np
import pytest

from harness import axis, case, group

SIDES = {"left": "bottom", "right": "top", "bottom": "left", "top": "right"}


class View:
    """The box from (0, 0) to (2, 1) as it is, mirrored in y, or with its axes swapped."""

    def __init__(self, mirrored=False, swapped=False):
        self.mirrored, self.swapped = mirrored, swapped
        self.sense = -1 if mirrored or swapped else 1

    def point(self, x, y):
        return [y, x] if self.swapped else [x, 1 - y if self.mirrored else y]

    def vector(self, x, y, names="xy"):
        y = f"-({y})" if self.mirrored else y
        return dict(zip(names[::-1] if self.swapped else names, (x, y), strict=True))

    def side(self, name):
        flipped = {"bottom": "top", "top": "bottom"}.get(name, name)
        return SIDES[name] if self.swapped else flipped if self.mirrored else name

    def field(self, values):
        return values.T if self.swapped else values[::-1] if self.mirrored else values

    def force(self, history, name):
        fx, fy, torque = (history[f"{name}.{part}"][-1] for part in ("fx", "fy", "torque"))
        pair = (fy, fx) if self.swapped else (fx, -fy if self.mirrored else fy)
        return [*pair, self.sense * torque]


def random_body(rng, view, name, place):
    x, y = place[0] + rng.uniform(-0.1, 0.1), place[1] + rng.uniform(-0.15, 0.15)
    a, b, turn = rng.uniform(0.12, 0.25), rng.choice([0.01, 0.07, 0.15]), rng.uniform(0, 3)
    corners = [
        view.point(x + p * np.cos(turn) - q * np.sin(turn), y + p * np.sin(turn) + q * np.cos(turn))
        for p, q in ((a, b), (-a, b), (-a, -b), (a, -b / 2))
    ]
    rate = view.sense * rng.uniform(-3, 3)
    shape = rng.choice([{"shape": "circle", "radius": a}, {"shape": "polygon", "points": corners}])
    sway = view.vector(f"{rng.uniform(-0.5, 0.5)}*t", f"{rng.uniform(-0.5, 0.5)}*t")
    kinds = [
        {},
        {"surface": {"tangential": rate / 5}},
        {"motion": {**sway, "angle_degrees": f"{30 * rate}*t"}},
        {"free": {"density": rng.choice([0, 1, 3]), "x": {}, "y": {}, "angle": {}}},
        {"spin": rate} if shape["shape"] == "circle" else {},
    ]
    return {"name": name, "center": view.point(x, y), **shape, **rng.choice(kinds)}


def random_case(seed, view):
    """A hub overlaps the first body, or the domain's corner if that body moves."""
    rng = random.Random(seed)
    first = random_body(rng, view, "a", (0.55, 0.5))
    hub = {"name": "b", "shape": "circle", "center": view.point(0.55, 0.72), "radius": 0.13}
    hub["spin"] = view.sense * rng.choice([0, 4])
    if "motion" in first or "free" in first:
        hub["center"] = view.point(0.1, 0.93)
    entries = [first, hub, random_body(rng, view, "c", (1.4, 0.5))]
    conditions = [{"value": 1}, {"diffusive_flux": 0.1}, {"transfer": 1, "ambient": 2}]
    heat = {
        "name": "T",
        "diffusivity": 0.02,
        "boundary": {n: rng.choice(conditions) for n in "abc"},
    }
    heat["boundary"][view.side("left")] = {"value": 0}
    probes = [
        {"name": f"p{k}", "at": view.point(rng.uniform(0.3, 0.8), rng.uniform(0.3, 0.9))}
        for k in range(6)
    ]
    lists = {"bodies": entries, "scalars": [heat], "probes": probes}
    extra = "".join(
        f"{key} = ( {', '.join(group(**entry) for entry in value)} );\n"
        for key, value in lists.items()
    )
    sides = {
        "left": {"type": "inflow", **view.vector(1, "0.1", "uv")},
        "right": {"type": "outflow"},
        "bottom": {"type": rng.choice(["wall", "slip"])},
        "top": {"type": "wall"},
    }
    axes = [axis(rng.choice([53, 60]), 2), axis(rng.choice([27, 30]), 1, "cluster = 1.3;")]
    return case(
        *(axes[::-1] if view.swapped else axes),
        0.03,
        "steps = 8; dt = 0.004;",
        extra + "output = {}; solver = { tolerance = 1e-10; };",
        **{view.side(name): group(**value) for name, value in sides.items()},
    )


@pytest.mark.parametrize("seed", [*range(12), 21])
def test_a_random_case_is_symmetric_and_keeps_its_mass(run, seed):
    plain = run(random_case(seed, View()))
    history, state = plain.history, plain.snapshot()
    assert history["right.flow_rate"] == pytest.approx(-history["left.flow_rate"], rel=1e-8)
    forces = np.array([View().force(history, name) for name in "abc"])
    for view in (View(mirrored=True), View(swapped=True)):
        other = run(random_case(seed, view))
        seen = np.array([view.force(other.history, name) for name in "abc"])
        assert seen == pytest.approx(forces, abs=1e-3 * np.abs(forces).max())
        speeds = [
            np.hypot(*np.moveaxis(s["velocity"][..., :2], -1, 0)) for s in (state, other.snapshot())
        ]
        assert view.field(speeds[1]) == pytest.approx(speeds[0], abs=1e-3)
        for k in range(6):
            pressures = history[f"p{k}.p"][-1], other.history[f"p{k}.p"][-1]
            assert pressures[1] == pytest.approx(pressures[0], abs=1e-3 * np.ptp(state["pressure"]))
        if view.mirrored:  # a scalar is advected along x first
            assert view.field(other.snapshot()["T"]) == pytest.approx(state["T"], abs=1e-3)
            for column in [name for name in history if name.startswith("T.") and name[-2] == "."]:
                assert other.history[column] == pytest.approx(history[column], rel=1e-3, abs=1e-5)
