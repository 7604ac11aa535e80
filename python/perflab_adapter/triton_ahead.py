"""Fills Triton's cache with the kernels that some statements launch, without using the GPU.

The statements run on tensors that hold no data, and each launch only compiles. Code that cannot
run so is simply compiled later, by the worker that measures it.
"""

import contextlib
from collections.abc import Iterator
from types import SimpleNamespace
from typing import Any
from unittest import mock

import torch
import triton
from torch.overrides import TorchFunctionMode
from triton.backends.compiler import GPUTarget

from .arrays import Buffer, type_name

GPU = torch.device("cuda", 0)
WARP_SIZE = 32


def is_gpu(value: object) -> bool:
    return isinstance(value, (str, torch.device)) and str(value).startswith("cuda")


class AsIfOnGpu(TorchFunctionMode):
    """What is meant for the GPU goes to the meta device, and says that it is on the GPU."""

    def __torch_function__(self, call: Any, _types: Any, args: Any = (), keys: Any = None) -> Any:
        attribute = getattr(getattr(call, "__self__", None), "__name__", "")
        if attribute in ("device", "is_cuda") and args[0].is_meta:
            return GPU if attribute == "device" else True
        if call is torch.Tensor.cuda:
            return args[0].to("meta")
        if call is torch.device:
            return call(*args, **(keys or {}))
        keys = {key: "meta" if is_gpu(value) else value for key, value in (keys or {}).items()}
        return call(*("meta" if is_gpu(value) else value for value in args), **keys)


def driver_for(capability: int, multiprocessors: int) -> SimpleNamespace:
    return SimpleNamespace(
        get_current_target=lambda: GPUTarget("cuda", capability, WARP_SIZE),
        get_current_device=lambda: 0,
        get_current_stream=lambda _device: 0,
        get_active_torch_device=lambda: GPU,
        utils=SimpleNamespace(
            get_device_properties=lambda _device: {"multiprocessor_count": multiprocessors}
        ),
    )


@contextlib.contextmanager
def only_compiling(capability: int, multiprocessors: int) -> Iterator[None]:
    """Lets only the errors of Triton's compiler through."""
    launch = triton.JITFunction.run

    def compile_only(kernel: Any, *args: Any, **keys: Any) -> Any:
        return launch(kernel, *args, **keys | {"warmup": True})

    triton.runtime.driver.set_active(driver_for(capability, multiprocessors))
    try:
        with mock.patch.object(triton.JITFunction, "run", compile_only), AsIfOnGpu():
            yield
    except triton.CompilationError:
        raise
    except Exception:
        return


def array_of(buffer: Buffer) -> torch.Tensor:
    dtype = getattr(torch, type_name(buffer.type))
    return torch.empty_strided(buffer.shape, buffer.strides, dtype=dtype, device="meta")
