"""A simulation, its controls and its saved states."""

import json
import os
from collections.abc import Iterator, Mapping
from typing import Any, Literal, overload

import numpy as np

from ._calls import (
    CALLBACKS,
    Array,
    CaseError,
    Handle,
    RunError,
    check,
    free,
    lib,
    take_array,
    texts,
)
from ._case_text import group_text, value_text
from ._device import DeviceArray, device_view, host_view, is_on_gpu
from ._history import History
from ._native import c_text, ffi, python_text

Path = str | os.PathLike[str]
Case = Path | Mapping[str, object]
BACKENDS = {"auto": lib.RSBFLOW_AUTO, "cuda": lib.RSBFLOW_CUDA, "cpu": lib.RSBFLOW_CPU}


def check_backend(backend: str) -> None:
    if backend not in BACKENDS:
        raise CaseError(f"backend is 'auto', 'cuda' or 'cpu', not {backend!r}")


class State:
    """All that a simulation needs to go on with the same bits, in the host's memory."""

    def __init__(self, handle: Handle) -> None:
        state = ffi.new("rsbflow_state **")
        with handle as pointer:
            check(lib.rsbflow_save(pointer, state))
            self.time: float = lib.rsbflow_time(pointer)
        self._pointer = ffi.gc(state[0], lib.rsbflow_free_state)


class Controls(Mapping[str, float]):
    """The controls' present values. Assigning to one makes it jump."""

    def __init__(self, handle: Handle) -> None:
        self._handle = handle
        with handle as pointer:
            self._names = texts(lib.rsbflow_control_name, pointer)

    def __getitem__(self, name: str) -> float:
        value = ffi.new("double *")
        try:
            with self._handle as pointer:
                check(lib.rsbflow_get_control(pointer, c_text(name), value))
        except CaseError as error:
            raise error if name in self._names else KeyError(str(error)) from None
        return float(value[0])

    def __setitem__(self, name: str, value: float) -> None:
        with self._handle as pointer:
            check(lib.rsbflow_set_control(pointer, c_text(name), value))

    def __iter__(self) -> Iterator[str]:
        return iter(self._names)

    def __len__(self) -> int:
        return len(self._names)

    def __repr__(self) -> str:
        return repr(dict(self))


class ControlList:
    """Values by name, as C takes them."""

    def __init__(self, values: Mapping[str, float] | None) -> None:
        self._items = [(ffi.new("char[]", c_text(k)), v) for k, v in (values or {}).items()]
        self.pointer = ffi.new("rsbflow_control[]", [*self._items, ()]) if values else ffi.NULL


class Simulation:
    """A case, from a file or from a dict of the same shape, and its flow.

    `set` changes settings as --set does. No file is written without `output`.
    """

    def __init__(
        self,
        case: Case,
        set: Mapping[str, object] | None = None,
        backend: str = "auto",
        output: Path | None = None,
        *,
        device: int = 0,
        resume: bool = False,
    ) -> None:
        check_backend(backend)
        strings = (
            {"text": group_text(case)} if isinstance(case, Mapping) else {"path": os.fsdecode(case)}
        )
        if output is not None:
            strings["output"] = os.path.abspath(output) if output else ""
        kept = {key: ffi.new("char[]", c_text(text)) for key, text in strings.items()}
        changes = [f"{key}={value_text(value, key)}" for key, value in (set or {}).items()]
        words = [ffi.new("char[]", c_text(change)) for change in changes]
        kept["overrides"] = ffi.new("char *[]", [*words, ffi.NULL])
        choices = {"backend": BACKENDS[backend], "device": device, "resume": bool(resume)}
        created = ffi.new("rsbflow_simulation **")
        status = lib.rsbflow_create(
            ffi.new("rsbflow_options *", kept | choices | CALLBACKS), created
        )
        self._handle = Handle(created[0] or None)
        check(status)
        self._history, self._controls = History(self._handle), Controls(self._handle)
        self._handle.pass_on_warnings(2)

    def _change(self, function: Any, *arguments: object) -> None:
        with self._handle as pointer:
            self._history._expire(all_rows=function == lib.rsbflow_restore)
            try:
                check(function(pointer, *arguments))
            finally:
                self._history._expire()
        self._handle.pass_on_warnings(3)

    def advance(self, span: float, controls: Mapping[str, float] | None = None) -> None:
        """Goes on by exactly this much time, while the controls move linearly to their values."""
        targets = ControlList(controls)
        self._change(lib.rsbflow_steer, span, targets.pointer)

    def run(self) -> None:
        """Goes to the case's end, as the command does."""
        self._change(lib.rsbflow_run)

    @property
    def time(self) -> float:
        with self._handle as pointer:
            return float(lib.rsbflow_time(pointer))

    @property
    def x(self) -> Array:
        """The cells' faces."""
        return self.field("x")

    @property
    def y(self) -> Array:
        """The cells' faces."""
        return self.field("y")

    @property
    def device(self) -> int:
        """The GPU's number, or -1 on the CPU."""
        with self._handle as pointer:
            return int(lib.rsbflow_device(pointer))

    @property
    def controls(self) -> Controls:
        return self._controls

    @property
    def history(self) -> History:
        return self._history

    @property
    def summary(self) -> dict[str, Any]:
        """The contents of summary.json."""
        text = ffi.new("char **")
        with self._handle as pointer:
            check(lib.rsbflow_get_summary(pointer, text))
        return dict(json.loads(python_text(ffi.gc(text[0], free))))

    @overload
    def field(self, name: str, device: Literal[False] = False) -> Array: ...

    @overload
    def field(self, name: str, device: bool) -> Array | DeviceArray: ...

    def field(self, name: str, device: bool = False) -> Array | DeviceArray:
        """A copy, as in a snapshot. With `device` it stays where the simulation runs."""
        with self._handle as pointer:
            if not device or self.device < 0:
                return take_array(lib.rsbflow_get_field, pointer, c_text(name))
            layout = ffi.new("rsbflow_array *")
            check(lib.rsbflow_get_field_into(pointer, c_text(name), layout))
            array = DeviceArray(self.device, tuple(layout.shape)[: layout.rank])
            layout.values = array._memory
            check(lib.rsbflow_get_field_into(pointer, c_text(name), layout))
            return array

    def set_field(self, name: str, values: object) -> None:
        """A scalar, "velocity", "u_face", "v_face", "forcing_x" or "forcing_y", from an array on
        the host or on the simulation's GPU. In a reservoir, "saturation" or "permeability"."""
        view = (
            device_view(values, self.device) if is_on_gpu(values) else host_view(values, np.float64)
        )
        if view.dtype not in ("float32", "float64"):
            raise CaseError(f"an array on the GPU holds float32 or float64, not {view.dtype}")
        parts = (
            view.pointer,
            view.dtype == "float32",
            len(view.shape),
            view.shape[:3],
            view.strides[:3],
        )
        self._change(lib.rsbflow_set_field_from, c_text(name), ffi.new("rsbflow_view *", parts))

    def misfit_gradient(self) -> tuple[float, Array]:
        """For a reservoir with a `match`: the misfit of a run from the start, and its derivative by
        each cell's ln k, from the adjoint."""
        misfit = ffi.new("double *")
        with self._handle as pointer:
            gradient = take_array(lib.rsbflow_misfit_gradient, pointer, misfit)
        return float(misfit[0]), gradient

    def misfit_sensitivities(self, *parameters: str) -> tuple[float, Array]:
        """The same by these parameters of the case, from forward sensitivities."""
        names = [ffi.new("char[]", c_text(name)) for name in parameters]
        misfit, slopes = ffi.new("double *"), ffi.new("double[]", len(names) + 1)
        with self._handle as pointer:
            check(lib.rsbflow_misfit_sensitivities(pointer, [*names, ffi.NULL], misfit, slopes))
        return float(misfit[0]), np.array(list(slopes)[:-1])

    def save(self) -> State:
        return State(self._handle)

    def restore(self, state: State) -> None:
        """Goes back to a state of this or a like simulation, even after a failure."""
        if not isinstance(state, State):
            raise TypeError(f"expected a State from save(), not {type(state).__name__}")
        self._change(lib.rsbflow_restore, state._pointer)

    def picture(self, name: str | None = None) -> bytes:
        """A PNG file of one of the case's pictures, by default the first, or of any field."""
        png, size = ffi.new("char **"), ffi.new("size_t *")
        with self._handle as pointer:
            check(
                lib.rsbflow_get_picture(
                    pointer, ffi.NULL if name is None else c_text(name), png, size
                )
            )
        return bytes(ffi.buffer(ffi.gc(png[0], free), size[0]))

    def _repr_png_(self) -> bytes | None:
        try:
            return self.picture()
        except (CaseError, RunError):
            return None

    def __repr__(self) -> str:
        try:
            with self._handle as pointer:
                name = python_text(lib.rsbflow_name(pointer))
            return f"<rsbflow.Simulation {name} at t = {self.time:g}>"
        except CaseError:
            return "<rsbflow.Simulation, closed>"

    def close(self) -> None:
        """Completes the output folder, and frees the memory."""
        self._handle.close()

    def __enter__(self) -> "Simulation":
        return self

    def __exit__(self, *_: object) -> None:
        self.close()
