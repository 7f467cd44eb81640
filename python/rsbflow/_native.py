"""Loads the C libraries. cffi reads their own headers, and releases the GIL during each call."""

import re
from pathlib import Path
from typing import Any

import cffi

FOLDER = Path(__file__).parent
# What cffi cannot parse, and does not need.
NOT_DECLARATIONS = re.compile(
    r"#ifdef __cplusplus.*?#endif|^#[^\n]*|^QS_PUBLIC_\w+|^static inline.*?^}|__attribute__[^;]*",
    re.DOTALL | re.MULTILINE,
)

ffi: Any = cffi.FFI()


def load(library: str, *headers: str) -> Any:
    for header in headers:
        ffi.cdef(NOT_DECLARATIONS.sub("", (FOLDER / header).read_text()))
    return ffi.dlopen(str(FOLDER / library))


def c_text(text: str) -> bytes:
    if not isinstance(text, str):
        raise TypeError(f"expected a str, not {type(text).__name__}")
    if "\0" in text:
        raise ValueError(f"{text!r:.60} holds a null character")
    return text.encode(errors="surrogateescape")


def python_text(pointer: Any) -> str:
    return str(ffi.string(pointer).decode(errors="replace"))
