"""Finds the ellipse of a given area with the least drag in a channel at Re 20, with SciPy.

usage: shape.py [CELLS across the channel]
"""

import sys

from scipy.optimize import minimize_scalar

import rsbflow

CELLS = int(sys.argv[1]) if len(sys.argv) > 1 else 96
RADIUS = 0.15  # of the circle with that area


def drag(aspect: float) -> float:
    axes = (RADIUS * aspect**0.5, RADIUS / aspect**0.5)
    case = {
        "grid": {
            "x": {"range": (-1, 2), "cells": 3 * CELLS},
            "y": {"range": (0, 1), "cells": CELLS},
        },
        "fluid": {"kinematic_viscosity": 2 * RADIUS / 20},
        "boundary": {
            "left": {"type": "inflow", "u": 1},
            "right": {"type": "outflow"},
            "bottom": {"type": "slip"},
            "top": {"type": "slip"},
        },
        "bodies": [{"name": "hull", "shape": "ellipse", "center": (0, 0.5), "radii": axes}],
        "time": {"end": 100, "steady": 1e-4},
    }
    with rsbflow.Simulation(case) as sim:
        sim.run()
        return float(sim.history["hull.fx"][-1])


best = minimize_scalar(drag, bounds=(1, 12), method="bounded", options={"xatol": 0.3})
print(f"least drag {best.fun:.4f} at the aspect {best.x:.1f}; the circle's is {drag(1):.4f}")
