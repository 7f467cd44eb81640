"""Arrays in a GPU's memory, to and from other libraries by DLPack."""

import ctypes
import functools
import math
import threading
from dataclasses import dataclass
from typing import Any

import numpy as np

from ._calls import CaseError, RunError
from ._native import ffi, load, python_text

# The start of a DLManagedTensor, and the codes of dlpack.h (github.com/dmlc/dlpack).
ffi.cdef("""typedef struct {
    char *data; int32_t device_type, device_id, ndim; uint8_t code, bits; uint16_t lanes;
    int64_t *shape, *strides; uint64_t byte_offset;
} DLTensor;""")
CUDA, CUDA_MANAGED, DEFAULT_STREAM = 2, 13, 1
KINDS = {0: "int", 1: "uint", 2: "float", 4: "bfloat", 5: "complex", 6: "bool"}

_capsule_pointer = ctypes.PYFUNCTYPE(ctypes.c_void_p, ctypes.py_object, ctypes.c_char_p)(
    ("PyCapsule_GetPointer", ctypes.pythonapi)
)


@functools.cache
def quadsparse() -> Any:
    return load("libquadsparse.so", "backend.h", "matrix.h", "cg.h")


class Backend:
    """One of quadsparse's, on a GPU's default stream or on the CPU, which is device -1.

    `with` gives it to one thread at a time, waits for its work, and raises its failure.
    """

    def __init__(self, device: int) -> None:
        qs = quadsparse()
        self.device, self.pointer, self._lock = device, ffi.new("QsBackend *"), threading.RLock()
        if qs.qs_backend_open_device(self.pointer, qs.QS_CPU if device < 0 else qs.QS_CUDA, device):
            raise CaseError(f"no usable GPU: {python_text(self.pointer.message)}")
        if device >= 0:
            qs.qs_backend_use_stream(self.pointer, ffi.NULL)

    def __enter__(self) -> Any:
        self._lock.acquire()
        quadsparse().qs_backend_make_current(self.pointer)
        return self.pointer

    def __exit__(self, *_: object) -> None:
        qs = quadsparse()
        try:
            status = qs.qs_backend_wait(self.pointer)
            if status != qs.QS_OK:
                kind = CaseError if status in (qs.QS_BAD_INPUT, qs.QS_BAD_PIVOT) else RunError
                raise kind(python_text(self.pointer.message))
        finally:
            qs.qs_backend_recover(self.pointer)
            self._lock.release()


backend_of = functools.cache(Backend)


class DeviceArray:
    """Values on a GPU, for any library's `from_dlpack`. They last while something uses them."""

    def __init__(self, device: int, shape: tuple[int, ...], dtype: Any = np.float64) -> None:
        self.device, self.shape, self.dtype = device, shape, np.dtype(dtype)
        self.nbytes = math.prod(shape) * self.dtype.itemsize
        with backend_of(device) as backend:
            memory = backend.ops.allocate(backend, max(self.nbytes, 1))
        if not memory:
            raise RunError(f"the GPU's memory has no room for {self.nbytes} bytes more")
        self._memory = ffi.gc(memory, functools.partial(backend.ops.release, backend))

    def __repr__(self) -> str:
        return f"<rsbflow.DeviceArray of {self.shape} {self.dtype} on GPU {self.device}>"

    def __array__(self, *_: object, **__: object) -> None:
        raise TypeError("this array is on a GPU; give it to from_dlpack of PyTorch, JAX or CuPy")

    def __dlpack_device__(self) -> tuple[int, int]:
        return CUDA, self.device

    def __dlpack__(self, *, dl_device: object = None, copy: object = None, **_: object) -> object:
        """The values are complete, so no stream need wait. NumPy makes the capsule and keeps the
        memory alive; it never reads it."""
        if copy or dl_device not in (None, self.__dlpack_device__()):
            raise BufferError("this array is shared where it lies, and never copied")
        memory = ffi.buffer(self._memory, self.nbytes)
        capsule = np.frombuffer(memory, self.dtype).reshape(self.shape).__dlpack__()
        tensor = _tensor_in(capsule)
        tensor.device_type, tensor.device_id = self.__dlpack_device__()
        return capsule


def _tensor_in(capsule: object) -> Any:
    return ffi.cast("DLTensor *", _capsule_pointer(capsule, b"dltensor"))


@dataclass
class View:
    """Someone else's array, which `owner` keeps alive. Strides count values."""

    owner: object
    pointer: Any
    dtype: str
    shape: tuple[int, ...]
    strides: tuple[int, ...]


def is_on_gpu(array: Any) -> bool:
    where = getattr(array, "__dlpack_device__", None)
    return where is not None and where()[0] in (CUDA, CUDA_MANAGED)


def _packed(shape: tuple[int, ...]) -> tuple[int, ...]:
    return tuple(math.prod(shape[d + 1 :]) for d in range(len(shape)))


def host_view(array: Any, dtype: Any) -> View:
    """Of a copy, unless the array is packed by rows and of this type already."""
    values = np.require(
        np.asarray(array).astype(dtype, casting="same_kind", copy=False), None, ["C", "A"]
    )
    pointer = ffi.cast("char *", values.ctypes.data)
    return View(values, pointer, values.dtype.name, values.shape, _packed(values.shape))


def device_view(array: Any, device: int) -> View:
    """Waits for the work that fills the array."""
    if array.__dlpack_device__()[1] != device:
        here = "the CPU" if device < 0 else f"GPU {device}"
        raise CaseError(
            f"the array is on GPU {array.__dlpack_device__()[1]}, but this runs on {here}"
        )
    with backend_of(device):
        capsule = array.__dlpack__(stream=DEFAULT_STREAM)
    tensor = _tensor_in(capsule)
    shape = tuple(tensor.shape[d] for d in range(tensor.ndim))
    strides = tuple(tensor.strides[0 : tensor.ndim]) if tensor.strides else _packed(shape)
    dtype = f"{KINDS.get(tensor.code, 'type')}{tensor.bits}"
    return View(capsule, tensor.data + tensor.byte_offset, dtype, shape, strides)
