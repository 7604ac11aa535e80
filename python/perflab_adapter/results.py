"""What may be assigned to an output's name."""

import math
import numbers
import sys
from typing import Any

from .arrays import Buffer, Memory, memory_of, type_name
from .failures import StatementError


def is_number(value: object) -> bool:
    numpy = sys.modules.get("numpy")
    return type(value) in (bool, int, float, complex) or bool(
        numpy and isinstance(value, numpy.generic)
    )


def memory_of_number(value: Any, buffer: Buffer) -> Memory | None:
    """A number of Python's own has no width, so it takes the buffer's."""
    import numpy

    is_plain = not isinstance(value, numpy.generic)
    if is_plain and buffer.type[0] in "iu" and not isinstance(value, numbers.Integral):
        is_plain = False
    return memory_of(numpy.array(value, type_name(buffer.type) if is_plain else None))


def has_layout(memory: Memory, buffer: Buffer) -> bool:
    if memory.strides is None:
        return False
    steps = zip(memory.shape, memory.strides, buffer.strides, strict=False)
    return not buffer.bytes or all(size == 1 or ours == theirs for size, theirs, ours in steps)


def fault_of(memory: Memory, buffer: Buffer, is_gpu: bool) -> str | None:
    is_one_number = math.prod(memory.shape) == math.prod(buffer.shape) == 1
    if memory.shape != buffer.shape and not is_one_number:
        return f"has the shape {memory.shape}, not {buffer.shape}"
    if memory.type != type_name(buffer.type):
        return f"has the type {memory.type}, not {type_name(buffer.type)}"
    if memory.is_on_gpu != is_gpu and not (is_gpu and is_one_number):
        return f"is on the {'GPU' if memory.is_on_gpu else 'CPU'}, unlike the variant"
    if not has_layout(memory, buffer):
        order = "column" if buffer.is_column_major else "row"
        return (
            f"is not stored as a dense {order}-major array, so some of the work is left undone. "
            "Make it one in run, or in collect if that is not part of the work"
        )
    return None


def overlaps(memory: Memory, bytes_: int, buffer: Buffer) -> bool:
    return (
        memory.address < buffer.address + buffer.bytes and buffer.address < memory.address + bytes_
    )


def result_of(value: object, output: Buffer, buffers: list[Buffer], is_gpu: bool) -> Memory | None:
    """The memory to copy to the output; None if the value is that buffer itself."""
    memory = memory_of_number(value, output) if is_number(value) else memory_of(value)
    if not memory:
        kind = type(value)
        raise StatementError(
            f"{output.name} is a {kind.__module__}.{kind.__qualname__}, "
            "not a plain array of NumPy, PyTorch, CuPy or JAX"
        )
    if fault := fault_of(memory, output, is_gpu):
        raise StatementError(f"{output.name} {fault}")
    if memory.address == output.address or not output.bytes:
        return None
    for other in buffers:
        if other.role != "scratch" and overlaps(memory, output.bytes, other):
            raise StatementError(
                f"{output.name} is a view of {other.name}, so the call did not compute it; copy it"
            )
    return memory
