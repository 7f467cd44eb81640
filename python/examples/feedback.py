"""Holds a channel's flow rate at a set point, by a PI controller on the pressure that drives it.

Half-way, the set point doubles. A rate q takes the pressure 12 viscosity length q / height^3.
"""

import rsbflow

wall = {"type": "wall"}
channel = {
    "controls": {"head": 0},
    "grid": {"x": {"range": (0, 2), "cells": 16}, "y": {"range": (0, 1), "cells": 32}},
    "fluid": {"kinematic_viscosity": 0.1},
    "boundary": {
        "left": {"type": "pressure", "pressure": "head"},
        "right": {"type": "pressure", "pressure": 0},
        "bottom": wall,
        "top": wall,
    },
    "time": {"end": 12},
}

sim = rsbflow.Simulation(channel)
span, gain, integral = 0.1, 5.0, 0.0
for set_point in (0.5, 1.0):
    for _ in range(60):
        error = set_point - sim.history["left.flow_rate"][-1]
        integral += error * span
        sim.advance(span, controls={"head": gain * (error + integral)})
    rate = sim.history["left.flow_rate"][-1]
    print(f"flow rate {rate:.3f} at a pressure of {sim.controls['head']:.3f}")
