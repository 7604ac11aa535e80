"""The frameworks' global switches, which one piece of code must not leave set for the next."""

import contextlib
import functools
import os
import sys
from collections.abc import Iterator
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


def changed() -> Iterator[tuple[str, object, functools.partial[None]]]:
    """The name and the value of each that is not at its default, and how to put it back."""
    if torch := sys.modules.get("torch"):
        for switch, default in TORCH.items():
            if isinstance(switch, str):
                owner, _, name = switch.rpartition(".")
                read = functools.partial(follow, torch, switch)
                reset = functools.partial(setattr, follow(torch, owner), name, default)
            else:
                name, read = switch[0].removeprefix("get_"), getattr(torch, switch[0])
                reset = functools.partial(getattr(torch, switch[1]), default)
            try:
                value = read()
            except (AttributeError, AssertionError):  # not in this version
                continue
            except RuntimeError:  # it was set through a newer switch
                value = "other"
            if value != default:
                yield name, value, reset
        if (dtype := torch.get_default_dtype()) != torch.float32:
            yield (
                "default_dtype",
                dtype,
                functools.partial(torch.set_default_dtype, torch.float32),
            )
    if jax := sys.modules.get("jax"):
        for name, default in JAX.items():
            if (value := getattr(jax.config, name)) != default and name.upper() not in os.environ:
                yield name, value, functools.partial(jax.config.update, name, default)


def describe() -> list[str]:
    return [f"{name}={value}" for name, value, _reset in changed()]


def reset() -> bool:
    """False if some cannot be put back."""
    for _name, _value, put_back in changed():
        with contextlib.suppress(RuntimeError):
            put_back()
    # torch.compile would make slower code for a second shape, and none at all for a ninth.
    if "torch._dynamo" in sys.modules:
        sys.modules["torch._dynamo"].reset()
    # JAX divides the work by the processors that it could use when it compiled.
    if "jax" in sys.modules:
        sys.modules["jax"].clear_caches()
    return not describe()
