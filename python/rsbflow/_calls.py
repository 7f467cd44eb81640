"""Calls of librsbflow: its errors, its warnings, its callbacks, and the handle that guards them."""

import atexit
import logging
import re
import threading
import warnings
import weakref
from collections.abc import Callable, Mapping
from contextlib import suppress
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ._native import ffi, load, python_text

lib = load("librsbflow.so", "rsbflow.h")
ffi.cdef("void free(void *);")
free = ffi.dlopen(None).free

Array = NDArray[np.float64]


class CaseError(ValueError):
    """The case or the call was refused, and nothing has changed."""


class RunError(RuntimeError):
    """The flow blew up, a solve or a write failed, or memory ran out.

    From an ensemble, `failures` holds each message by its member's place.
    """

    failures: Mapping[int, str] = {}


class FlowWarning(UserWarning):
    """The result may not be what it seems."""


class _Pending(threading.local):
    """What the callbacks have met during this thread's call."""

    def __init__(self) -> None:
        self.exception: BaseException | None = None
        self.warnings: list[str] = []


_pending = _Pending()


def _keep(_kind: object, exception: BaseException, _traceback: object) -> None:
    _pending.exception = exception


def _go_on(_context: object, _progress: object) -> bool:
    """Python runs its signal handlers here, so Ctrl-C raises, and that stops the call."""
    return _pending.exception is None


def _note(_context: object, pointer: object, _routine: bool) -> None:
    text = python_text(pointer)
    if text.startswith("warning: "):
        _pending.warnings.append(text.removeprefix("warning: "))
    else:
        logging.getLogger("rsbflow").info(text)


CALLBACKS = {
    "on_progress": ffi.callback("bool(void *, const rsbflow_progress *)", _go_on, False, _keep),
    "on_note": ffi.callback("void(void *, const char *, bool)", _note, onerror=_keep),
}


def raise_interruption() -> None:
    exception, _pending.exception = _pending.exception, None
    if exception:
        raise exception


def check(status: int) -> None:
    raise_interruption()
    if status != lib.RSBFLOW_OK:
        kind = CaseError if status == lib.RSBFLOW_BAD_INPUT else RunError
        raise kind(python_text(lib.rsbflow_error()))


def texts(function: Callable[[Any, int], Any], pointer: Any) -> list[str]:
    """All that one of the library's listing calls gives."""
    found: list[str] = []
    while text := function(pointer, len(found)):
        found.append(python_text(text))
    return found


def take_array(function: Callable[..., int], *arguments: object) -> Array:
    """What one of the library's calls allocates, which NumPy then owns."""
    array = ffi.new("rsbflow_array *")
    check(function(*arguments, array))
    memory = ffi.buffer(ffi.gc(array.values, free), 8 * array.count)
    return np.frombuffer(memory).reshape(list(array.shape)[: array.rank])


class Handle:
    """Owns a C simulation. `with` gives its pointer, to one thread at a time."""

    _pointer: Any = None

    def __init__(self, pointer: Any) -> None:
        self._pointer, self._lock, self._depth = pointer, threading.RLock(), 0
        self._warned: set[str] = set()
        _handles.add(self)

    def __enter__(self) -> Any:
        self._lock.acquire()
        if self._pointer is None:
            self._lock.release()
            raise CaseError("the simulation is closed")
        self._depth += 1
        return self._pointer

    def __exit__(self, *_: object) -> None:
        self._depth -= 1
        self._lock.release()

    def pass_on_warnings(self, stacklevel: int, prefix: str = "") -> None:
        """Each once, however its figures change."""
        with self as pointer:
            found, _pending.warnings = _pending.warnings + texts(lib.rsbflow_warning, pointer), []
        for text in found:
            kind = re.sub(r"(?<![\w.])-?\d[\d.e+-]*", "", text)
            if kind not in self._warned:
                self._warned.add(kind)
                warnings.warn(prefix + text, FlowWarning, stacklevel=stacklevel + 1)

    def close(self) -> None:
        with self._lock:
            if self._depth > 0:
                raise CaseError("a simulation cannot be closed during one of its own calls")
            pointer, self._pointer = self._pointer, None
            if pointer is not None:
                check(lib.rsbflow_free(pointer))

    def __del__(self) -> None:
        if self._pointer is not None and self._depth == 0:
            self.close()


_handles: weakref.WeakSet[Handle] = weakref.WeakSet()


@atexit.register
def _complete_folders() -> None:
    for handle in list(_handles):
        with suppress(CaseError):
            handle.__del__()
