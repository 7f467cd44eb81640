"""Python's values in the syntax of a case file. The C library checks what they mean."""

import math
import os
import re
from collections.abc import Iterable, Mapping
from numbers import Real

import numpy as np

from ._calls import CaseError


def value_text(value: object, path: str) -> str:
    if isinstance(value, np.ndarray | np.generic):
        value = value.tolist()
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, Real) and math.isfinite(value):
        return repr(float(value))
    if isinstance(value, str | os.PathLike):
        escaped = re.sub(r'["\\]', r"\\\g<0>", os.fsdecode(value))
        return '"' + re.sub("[\x01-\x1f]", lambda c: f"\\x{ord(c[0]):02x}", escaped) + '"'
    if isinstance(value, Mapping):
        return "{ " + group_text(value, f"{path}.", " ") + "}"
    if isinstance(value, Iterable) and not isinstance(value, bytes | set):
        return "(" + ", ".join(value_text(v, f"{path}[{k}]") for k, v in enumerate(value)) + ")"
    raise CaseError(f"{path}: expected a finite number, a str, a list or a dict, not {value!r:.60}")


def group_text(group: Mapping[str, object], path: str = "", separator: str = "\n") -> str:
    for name in group:
        if not isinstance(name, str) or not re.fullmatch(r"[A-Za-z][\w-]*", name, re.ASCII):
            raise CaseError(f"{path}{name!s:.60}: a setting's name holds letters, digits and '_'")
    return "".join(f"{k} = {value_text(v, path + k)};{separator}" for k, v in group.items())
