"""2-D incompressible flow, on a GPU or on CPU threads. The manual is docs/python.md."""

from ._calls import CaseError, FlowWarning, RunError
from ._device import DeviceArray
from ._ensemble import Ensemble
from ._history import History
from ._outline import outline
from ._simulation import Controls, Simulation, State

__all__ = [
    "CaseError",
    "Controls",
    "DeviceArray",
    "Ensemble",
    "FlowWarning",
    "History",
    "RunError",
    "Simulation",
    "State",
    "outline",
]


def __getattr__(name: str) -> object:
    """The submodules that need SciPy or Gymnasium load on first use."""
    if name not in ("envs", "sparse"):
        raise AttributeError(f"module 'rsbflow' has no attribute {name!r}")
    from importlib import import_module

    return import_module(f"{__name__}.{name}")
