"""Buffers as a framework's arrays, and a framework's arrays as memory."""

import ctypes
import importlib
import math
import sys
from dataclasses import dataclass
from typing import Any

from . import dlpack
from .failures import UnavailableError

USUAL_NAMES = {
    "numpy": {"np": "numpy", "numpy": "numpy"},
    "torch": {"torch": "torch"},
    "cupy": {"cp": "cupy", "cupy": "cupy"},
    "jax": {"jax": "jax", "jnp": "jax.numpy"},
}
DEFAULT_STREAM = 1  # as DLPack numbers it
KINDS = {"f": "float", "bf": "bfloat", "i": "int", "u": "uint", "c": "complex"}
OTHER_TYPES = {"bool": "bool", "e4m3": "float8_e4m3fn", "e5m2": "float8_e5m2"}


def type_name(ours: str) -> str:
    """The name that all the frameworks have for one of perflab's types."""
    kind = ours.rstrip("0123456789")
    return OTHER_TYPES.get(ours) or KINDS[kind] + ours.removeprefix(kind)


def our_type(theirs: str) -> str:
    kind = theirs.rstrip("0123456789")
    ours = {name: own for own, name in (KINDS | OTHER_TYPES).items()}
    return ours.get(theirs) or ours.get(kind, kind) + theirs.removeprefix(kind)


@dataclass(frozen=True)
class Buffer:
    name: str
    address: int
    type: str
    element_bytes: int
    shape: tuple[int, ...]
    is_column_major: bool
    role: str  # input, output or scratch

    @property
    def bytes(self) -> int:
        return math.prod(self.shape) * self.element_bytes

    @property
    def strides(self) -> tuple[int, ...]:
        """In elements."""
        return tuple(
            math.prod(self.shape[:axis] if self.is_column_major else self.shape[axis + 1 :])
            for axis in range(len(self.shape))
        )


@dataclass(frozen=True)
class Memory:
    """Where an array's elements lie."""

    owner: object
    address: int
    type: str
    shape: tuple[int, ...]
    strides: tuple[float, ...] | None  # in elements; None if its values are not as they are stored
    is_on_gpu: bool
    is_writable: bool = True


def import_framework(framework: str, gpu: int | None) -> dict[str, object]:
    """Makes it use that GPU, or the CPU, and gives the names that statements know it by."""
    names = {name: importlib.import_module(full) for name, full in USUAL_NAMES[framework].items()}
    module = sys.modules[framework]
    if framework == "torch" and gpu is not None:
        if not module.cuda.is_available():
            raise UnavailableError(f"PyTorch {module.__version__} cannot use this GPU")
        module.cuda.set_device(gpu)
    elif framework == "cupy":
        module.cuda.Device(gpu).use()
    elif framework == "jax":
        try:
            device = module.devices("cpu" if gpu is None else "cuda")[gpu or 0]
        except RuntimeError as error:
            raise UnavailableError(
                f"JAX {module.__version__} cannot use this device: {error}"
            ) from None
        module.config.update("jax_default_device", device)
    return dict(names)


def array_of(buffer: Buffer, framework: str, gpu: int | None) -> Any:
    module = sys.modules[framework]
    name = type_name(buffer.type)
    if framework == "numpy":
        is_own = name.startswith(("bfloat", "float8"))
        dtype = getattr(importlib.import_module("ml_dtypes"), name) if is_own else name
        memory = (ctypes.c_char * buffer.bytes).from_address(buffer.address)
        return module.ndarray(buffer.shape, dtype, memory, order="CF"[buffer.is_column_major])
    # Older versions of PyTorch know these types, but not DLPack's codes for them.
    is_viewed = framework == "torch" and name.startswith("float8")
    element = ("u8" if is_viewed else buffer.type, buffer.element_bytes)
    offer = dlpack.Offer(buffer.address, element, buffer.shape, buffer.strides, gpu)
    if framework == "jax" and buffer.type in ("f64", "i64", "u64", "c128"):
        module.config.update("jax_enable_x64", True)
    array = (module.numpy if framework == "jax" else module).from_dlpack(offer)
    memory_of_array = memory_of(array)
    if buffer.bytes and (not memory_of_array or memory_of_array.address != buffer.address):
        raise UnavailableError(f"{framework} cannot use {buffer.name} without copying it")
    return array.view(getattr(module, name)) if is_viewed else array


def is_jax_array(value: object) -> bool:
    return "jax" in sys.modules and isinstance(value, sys.modules["jax"].Array)


def join_jax_stream() -> None:
    """Has the default stream wait for all that JAX has been asked to compute."""
    for array in sys.modules["jax"].live_arrays("gpu"):
        if not array.is_ready():
            array.__dlpack__(stream=DEFAULT_STREAM)


def is_exactly(value: object, module: str, name: str) -> bool:
    """A subclass could put its work off until it is read."""
    return module in sys.modules and type(value) is getattr(sys.modules[module], name)


def memory_of(value: Any) -> Memory | None:
    """None unless it is a plain array of a known framework."""
    if is_exactly(value, "torch", "Tensor"):
        if value.layout != sys.modules["torch"].strided or not (value.is_cuda or value.is_cpu):
            return None
        strides = None if value.is_conj() or value.is_neg() else tuple(value.stride())
        name = str(value.dtype).removeprefix("torch.")
        return Memory(value, value.data_ptr(), name, tuple(value.shape), strides, value.is_cuda)
    if is_jax_array(value):
        # Its results are row-major.
        row_major = tuple(math.prod(value.shape[axis + 1 :]) for axis in range(value.ndim))
        is_on_gpu = any(device.platform != "cpu" for device in value.devices())
        address = value.block_until_ready().unsafe_buffer_pointer()
        return Memory(value, address, value.dtype.name, value.shape, row_major, is_on_gpu)
    is_on_gpu = is_exactly(value, "cupy", "ndarray")
    if not is_on_gpu and not is_exactly(value, "numpy", "ndarray"):
        return None
    return Memory(
        value,
        value.data.ptr if is_on_gpu else value.__array_interface__["data"][0],
        value.dtype.name if value.dtype.isnative else value.dtype.str,
        value.shape,
        tuple(stride / value.itemsize for stride in value.strides),
        is_on_gpu,
        is_on_gpu or value.flags.writeable,
    )


def release_cached_memory(framework: str, gpu: int | None) -> None:
    if gpu is not None and framework == "torch":
        sys.modules["torch"].cuda.empty_cache()
    elif framework == "cupy":
        sys.modules["cupy"].get_default_memory_pool().free_all_blocks()
