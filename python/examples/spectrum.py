"""Prints the energy spectrum of decaying two-dimensional turbulence, at its start and later.

usage: spectrum.py [CELLS a side]
"""

import sys

import numpy as np
from numpy.typing import NDArray

import rsbflow

CELLS = int(sys.argv[1]) if len(sys.argv) > 1 else 512
axis = {"range": (0, 2 * np.pi), "cells": CELLS}
box = {
    "grid": {"x": axis, "y": axis},
    "fluid": {"kinematic_viscosity": 0.05 / CELLS},
    "boundary": {side: {"type": "periodic"} for side in ("left", "right", "bottom", "top")},
    "initial": {"noise": {"amplitude": 1, "wavelength": 2 * np.pi / 8}},
    "time": {"end": 5},
}


def spectrum(sim: rsbflow.Simulation) -> NDArray[np.float64]:
    """The energy per unit area in each shell of wavenumbers. The last faces repeat the first."""
    components = sim.field("u_face")[:, :-1], sim.field("v_face")[:-1]
    energy = sum(0.5 * np.abs(np.fft.fft2(q, norm="forward")) ** 2 for q in components)
    k = np.fft.fftfreq(CELLS, 1 / CELLS)
    shells = np.rint(np.hypot(*np.meshgrid(k, k))).astype(int)
    return np.bincount(shells.ravel(), np.ravel(energy)).astype(float)


sim = rsbflow.Simulation(box)
first = spectrum(sim)
sim.run()
print("k,first,last")
for k, energies in enumerate(zip(first, spectrum(sim), strict=True)):
    print(k, *energies, sep=",")
