"""A simulation's history as NumPy columns."""

from collections.abc import Iterator, Mapping

import numpy as np
from numpy.typing import NDArray

from ._calls import Array, Handle, check, lib, take_array, texts
from ._native import c_text, ffi, python_text


class History(Mapping[str, Array]):
    """The columns of history.csv by name. One that is kept does not change, and cannot be changed.

    Each row is fetched once, so reading after every span costs no more as the history grows.
    """

    def __init__(self, handle: Handle) -> None:
        self._handle = handle
        with handle as pointer:
            names = texts(lib.rsbflow_column_name, pointer)
        self._places = {name: k for k, name in enumerate(names)}
        self._chosen: tuple[tuple[str, ...], NDArray[np.int_]] = (), np.zeros(0, int)
        self._expire(all_rows=True)

    def _expire(self, all_rows: bool = False) -> None:
        self._last: Array | None = None
        if all_rows or self._count <= 1:  # a field that is set may rewrite the first row
            self._count: int = 0
            self._rows: Array = np.empty((0, len(self._places)))

    def _fetch(self) -> Array:
        """Returns the last step's row, which history_every may leave out of the others."""
        with self._handle as pointer:
            if self._last is None:
                new = take_array(lib.rsbflow_get_rows, pointer, self._count)
                count = self._count + len(new) - 1
                if self._count == 0:
                    self._rows = new[:-1]
                else:
                    if count > len(self._rows):
                        self._rows = np.resize(self._rows, (2 * count, len(self._places)))
                    self._rows[self._count : count] = new[:-1]
                self._count, self._last = count, new[-1]
                self._last.flags.writeable = False
            return self._last

    def _place(self, name: str) -> int:
        if name not in self._places:
            with self._handle as pointer:
                lib.rsbflow_get_history(pointer, c_text(name), ffi.new("rsbflow_array *"))
                raise KeyError(python_text(lib.rsbflow_error()))
        return self._places[name]

    def __getitem__(self, name: str) -> Array:
        place, last = self._place(name), self._fetch()
        column = self._rows[: self._count, place]
        if self._count == 0 or self._rows[self._count - 1, 0] != last[0]:
            column = np.append(column, last[place])
        column.flags.writeable = False
        return column

    def __contains__(self, name: object) -> bool:
        return name in self._places

    def __iter__(self) -> Iterator[str]:
        return iter(self._places)

    def __len__(self) -> int:
        return len(self._places)

    def __repr__(self) -> str:
        return f"<rsbflow.History of {', '.join(self)}>"

    def last(self, *names: str) -> Array:
        """The newest values of these columns."""
        if names != self._chosen[0]:
            self._chosen = names, np.array([self._place(name) for name in names], dtype=int)
        places = self._chosen[1]
        return self._fetch()[places]

    def clear(self) -> None:
        """Frees the rows so far. The summary and the files that are being written lose nothing."""
        with self._handle as pointer:
            self._expire(all_rows=True)
            check(lib.rsbflow_clear_history(pointer))
