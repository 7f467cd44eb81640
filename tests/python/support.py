"""Small cases as dicts, and comparisons of simulations."""

import numpy as np

WALL, SLIP, PERIODIC, OUTFLOW = ({"type": t} for t in ("wall", "slip", "periodic", "outflow"))


def box(nx=24, ny=16, viscosity=0.01, others=WALL, **settings):
    """A 1.5 by 1 domain. Sides are given by their names, and any other setting as it is."""
    sides = {name: settings.pop(name, others) for name in ("left", "right", "bottom", "top")}
    return {
        "grid": {"x": {"range": (0, 1.5), "cells": nx}, "y": {"range": (0, 1), "cells": ny}},
        "fluid": {"kinematic_viscosity": viscosity},
        "boundary": sides,
        "time": {"end": 1},
        "output": {"pictures": []},
        **settings,
    }


def cavity(**settings):
    return box(**{"top": {"type": "wall", "u": "U"}, "controls": {"U": 1}, **settings})


def disc(**settings):
    return [{"name": "a", "shape": "circle", "center": (0.51, 0.48), "radius": 0.2, **settings}]


def stream(**settings):
    return box(**{"left": {"type": "inflow", "u": 1}, "right": OUTFLOW, "others": SLIP, **settings})


def assert_same_bits(one, other):
    for name in ("u_face", "v_face", "pressure"):
        assert np.array_equal(one.field(name), other.field(name)), name
    for name, column in one.history.items():
        assert np.array_equal(column, other.history[name]), name
