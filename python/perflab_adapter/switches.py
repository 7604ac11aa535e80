"""The frameworks' global switches, which one piece of code must not leave set for the next."""

import contextlib
import functools
import os
import sys
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

# An attribute, or a function that reads a switch and one that sets it; with the default.
TORCH: dict[str | tuple[str, str], object] = {
    "backends.fp32_precision": "none",
    ("get_float32_matmul_precision", "set_float32_matmul_precision"): "highest",
    "backends.cuda.matmul.allow_fp16_reduced_precision_reduction": True,
    "backends.cuda.matmul.allow_bf16_reduced_precision_reduction": True,
    "backends.cuda.matmul.allow_fp16_accumulation": False,
    "backends.cudnn.allow_tf32": True,
    "backends.cudnn.benchmark": False,
    "backends.cudnn.deterministic": False,
    "backends.cudnn.enabled": True,
    ("are_deterministic_algorithms_enabled", "use_deterministic_algorithms"): False,
    ("is_autocast_enabled", "set_autocast_enabled"): False,
    ("is_grad_enabled", "set_grad_enabled"): True,
}
JAX = {"jax_enable_x64": False, "jax_default_matmul_precision": None}


def follow(module: Any, path: str) -> Any:
    return functools.reduce(getattr, path.split("."), module)


@dataclass(frozen=True)
class Switch:
    name: str
    value: object
    default: object
    set: Callable[[Any], object]


def torch_switches(torch: Any) -> Iterator[Switch]:
    for switch, default in TORCH.items():
        try:
            if isinstance(switch, str):
                owner, _, name = switch.rpartition(".")
                read = functools.partial(follow, torch, switch)
                write = functools.partial(setattr, follow(torch, owner), name)
            else:
                name, read = switch[0].removeprefix("get_"), getattr(torch, switch[0])
                write = getattr(torch, switch[1])
            value = read()
        except (AttributeError, AssertionError):  # not in this version
            continue
        except RuntimeError:  # it was set through a newer switch
            value = "other"
        yield Switch(name, value, default, write)
    yield from tensor_defaults(torch)


def tensor_defaults(torch: Any) -> Iterator[Switch]:
    yield Switch("default_dtype", torch.get_default_dtype(), torch.float32, torch.set_default_dtype)
    if (
        hasattr(torch, "get_default_device")
        and (device := torch.get_default_device()).type != "cpu"
    ):
        yield Switch("default_device", device, None, torch.set_default_device)


def changed() -> list[Switch]:
    found = list(torch_switches(sys.modules["torch"])) if "torch" in sys.modules else []
    if jax := sys.modules.get("jax"):
        found += [
            Switch(
                name, getattr(jax.config, name), default, functools.partial(jax.config.update, name)
            )
            for name, default in JAX.items()
            if name.upper() not in os.environ
        ]
    return [switch for switch in found if switch.value != switch.default]


def describe() -> list[str]:
    return [f"{switch.name}={switch.value}" for switch in changed()]


@contextlib.contextmanager
def usual_tensors() -> Iterator[None]:
    """For code that runs between a variant's calls, whatever type and device that has chosen."""
    defaults = list(tensor_defaults(sys.modules["torch"])) if "torch" in sys.modules else []
    for switch in defaults:
        switch.set(switch.default)
    try:
        yield
    finally:
        for switch in defaults:
            switch.set(switch.value)


def reset() -> bool:
    """False if some cannot be put back."""
    for switch in changed():
        with contextlib.suppress(RuntimeError):
            switch.set(switch.default)
    # torch.compile would make slower code for a second shape, and none at all for a ninth.
    if "torch._dynamo" in sys.modules:
        sys.modules["torch._dynamo"].reset()
    # JAX divides the work by the processors that it could use when it compiled.
    if "jax" in sys.modules:
        sys.modules["jax"].clear_caches()
    return not describe()
