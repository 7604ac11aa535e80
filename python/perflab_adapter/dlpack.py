"""Offers a buffer to a framework through DLPack, with no copy."""

import ctypes
from typing import Any

CPU, CUDA = 1, 2
TYPE_CODES = {
    "i": 0,
    "u": 1,
    "f": 2,
    "bf": 4,
    "c": 5,
    "bool": 6,
    "e4m3": 10,
    "e5m2": 12,
}
MOST_RANK = 16


class ManagedTensor(ctypes.Structure):
    """DLManagedTensor, followed by the room for its sizes."""

    _fields_ = (
        ("data", ctypes.c_void_p),
        ("device_type", ctypes.c_int32),
        ("device_index", ctypes.c_int32),
        ("rank", ctypes.c_int32),
        ("type_code", ctypes.c_uint8),
        ("bits", ctypes.c_uint8),
        ("lanes", ctypes.c_uint16),
        ("shape", ctypes.c_void_p),
        ("strides", ctypes.c_void_p),
        ("byte_offset", ctypes.c_uint64),
        ("context", ctypes.c_void_p),
        ("deleter", ctypes.c_void_p),
        ("shape_values", ctypes.c_int64 * MOST_RANK),
        ("stride_values", ctypes.c_int64 * MOST_RANK),
    )


libc = ctypes.CDLL(None)
libc.calloc.restype = ctypes.c_void_p
CAPSULE_NAME = b"dltensor"
new_capsule = ctypes.PYFUNCTYPE(
    ctypes.py_object, ctypes.c_void_p, ctypes.c_char_p, ctypes.c_void_p
)(("PyCapsule_New", ctypes.pythonapi))


class Offer:
    def __init__(
        self,
        address: int,
        element: tuple[str, int],
        shape: tuple[int, ...],
        strides: tuple[int, ...],
        gpu: int | None,
    ) -> None:
        """`element` is perflab's name of the type, and its bytes. Strides count elements."""
        self.address, self.element, self.shape, self.strides = (
            address,
            element,
            shape,
            strides,
        )
        self.device = (CPU, 0) if gpu is None else (CUDA, gpu)

    def __dlpack_device__(self) -> tuple[int, int]:
        return self.device

    def __dlpack__(self, **_options: object) -> Any:
        name, size = self.element
        block = libc.calloc(1, ctypes.sizeof(ManagedTensor))
        tensor = ManagedTensor.from_address(block)
        tensor.data = self.address
        tensor.device_type, tensor.device_index = self.device
        tensor.rank = len(self.shape)
        tensor.type_code = TYPE_CODES[name if name in TYPE_CODES else name.rstrip("0123456789")]
        tensor.bits, tensor.lanes = 8 * size, 1
        tensor.shape_values[: tensor.rank] = self.shape
        tensor.stride_values[: tensor.rank] = self.strides
        tensor.shape = block + ManagedTensor.shape_values.offset
        tensor.strides = block + ManagedTensor.stride_values.offset
        tensor.deleter = ctypes.cast(libc.free, ctypes.c_void_p)
        return new_capsule(block, CAPSULE_NAME, None)
