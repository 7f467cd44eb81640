"""Simulations that advance side by side."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from ._calls import CaseError, RunError, check, lib, raise_interruption
from ._native import ffi, python_text
from ._simulation import ControlList, Simulation


class Ensemble:
    """Simulations side by side on one GPU or the CPU's cores. Each gets the same bits as alone.

    A member that fails does not stop the others. The call raises RunError once they are done, and
    later calls leave that member out until it is restored. `failures` holds the messages by place.
    """

    def __init__(self, simulations: Iterable[Simulation]) -> None:
        self._members = tuple(simulations)
        self.failures: dict[int, str] = {}
        self._reported: set[int] = set()
        for member in self._members:
            if not isinstance(member, Simulation):
                raise TypeError(f"expected a Simulation, not {type(member).__name__}")

    def __len__(self) -> int:
        return len(self._members)

    def __iter__(self) -> Iterator[Simulation]:
        return iter(self._members)

    def __getitem__(self, index: int) -> Simulation:
        return self._members[index]

    def advance(self, span: float, controls: Mapping[str, ArrayLike] | None = None) -> None:
        """As Simulation.advance. A control takes a value for each member, or one for all."""
        columns = {name: self._for_each(name, values) for name, values in (controls or {}).items()}
        targets = [
            ControlList({name: values[k] for name, values in columns.items()})
            for k in range(len(self))
        ]
        self._pursue(targets, lib.rsbflow_advance_ensemble, span)

    def run(self) -> None:
        """Takes each to its case's end."""
        self._pursue([ControlList(None)] * len(self), lib.rsbflow_run_ensemble)

    def _for_each(self, name: str, values: ArrayLike) -> list[float]:
        array = np.asarray(values, dtype=float)
        if array.shape not in ((), (len(self),)):
            raise CaseError(
                f"'{name}' takes one value or {len(self)}, not an array of {array.shape}"
            )
        return list(np.broadcast_to(array, len(self)).tolist())

    def _pursue(self, targets: Sequence[ControlList], function: Any, *arguments: object) -> None:
        members = ffi.new("rsbflow_member[]", len(self))
        with ExitStack() as held:
            # Always in one order, so that threads whose ensembles overlap cannot deadlock.
            for k in sorted(range(len(self)), key=lambda k: id(self[k]._handle)):
                members[k].simulation = held.enter_context(self[k]._handle)
                members[k].controls = targets[k].pointer
                held.callback(self[k].history._expire)
            status = function(members, len(self), *arguments)
            if all(member.status == lib.RSBFLOW_BAD_INPUT for member in members):
                check(status)
            self.failures = {
                k: python_text(m.error) for k, m in enumerate(members) if m.error[0] != b"\0"
            }
            new = {
                k: text
                for k, text in self.failures.items()
                if not (members[k].sat_out and k in self._reported)
            }
            self._reported = self.failures.keys() - new
        raise_interruption()
        for k, member in enumerate(self):
            member._handle.pass_on_warnings(3, f"member {k}: ")
        if new:
            error = RunError("\n".join(f"member {k}: {text}" for k, text in new.items()))
            error.failures, self._reported = new, set(self.failures)
            raise error
