"""A KernelBench problem file: its inputs, its modules, and the buffers and the work of a call."""

import contextlib
import json
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import torch
from torch.overrides import TorchFunctionMode
from torch.utils import _pytree as pytree
from torch.utils._python_dispatch import TorchDispatchMode

from . import user_files
from .arrays import our_type
from .failures import StatementError
from .statements import Message, seed_generators

# Added to a seed, since the same seed would make the inputs a function of the weights.
INPUTS_OFFSET = 0x9E3779B9
SIGNED = {torch.rand: torch.randn, torch.rand_like: torch.randn_like}
FACTORIES = {
    *(torch.rand, torch.randn, torch.randint, torch.randperm, torch.arange, torch.linspace),
    *(torch.empty, torch.zeros, torch.ones, torch.full, torch.eye, torch.tensor),
}


class BothSigns(TorchFunctionMode):
    """Changing the draw, and not its result, keeps a matrix symmetric and a mask a mask."""

    def __torch_function__(self, call: Any, _types: Any, args: Any = (), keys: Any = None) -> Any:
        if call is torch.Tensor.uniform_ and args[1:] in ((), (0, 1)) and not keys:
            return args[0].normal_()
        return SIGNED.get(call, call)(*args, **(keys or {}))


class StayingOnHost(TorchFunctionMode):
    def __torch_function__(self, call: Any, _types: Any, args: Any = (), keys: Any = None) -> Any:
        return args[0] if call is torch.Tensor.cuda else call(*args, **(keys or {}))


class WithoutData(TorchFunctionMode):
    def __torch_function__(self, call: Any, _types: Any, args: Any = (), keys: Any = None) -> Any:
        return call(*args, **(keys or {}) | ({"device": "meta"} if call in FACTORIES else {}))


class RandomnessWatch(TorchDispatchMode):
    has_drawn = False

    def __torch_dispatch__(self, call: Any, _types: Any, args: Any = (), keys: Any = None) -> Any:
        # Attention has the tag whether or not it drops anything.
        is_random = torch.Tag.nondeterministic_seeded in call.tags and "attention" not in str(call)
        self.has_drawn |= is_random
        return call(*args, **(keys or {}))


@dataclass(frozen=True)
class Layout:
    """A tensor, and the dense buffer that holds it."""

    name: str
    path: str  # where it stands among the inputs or in what is returned, such as [1]['low']
    dtype: torch.dtype
    shape: tuple[int, ...]
    axes: tuple[int, ...]  # in the buffer's order, so that a transposed input stays one

    def declaration(self) -> str:
        sizes = ", ".join(str(self.shape[axis]) for axis in self.axes)
        return f"{self.name} = {our_type(str(self.dtype).removeprefix('torch.'))}[{sizes or 1}]"

    def view_of(self, buffer: torch.Tensor) -> torch.Tensor:
        if not self.shape:
            return buffer.view(())
        return buffer.permute([self.axes.index(axis) for axis in range(len(self.axes))])


def layouts(letter: str, tensors: dict[str, torch.Tensor], keeps_order: bool) -> list[Layout]:
    found = []
    for number, (path, tensor) in enumerate(tensors.items(), 1):
        axes = list(range(tensor.dim()))
        if keeps_order and not tensor.is_contiguous():
            axes.sort(key=tensor.stride, reverse=True)
        name = letter if number == 1 else f"{letter}{number}"
        if not tensor.numel():
            raise StatementError(f"{name} would be empty, with the shape {tuple(tensor.shape)}")
        found.append(Layout(name, path, tensor.dtype, tuple(tensor.shape), tuple(axes)))
    return found


def tensors_in(value: object) -> list[torch.Tensor]:
    return [leaf for leaf in pytree.tree_flatten(value)[0] if isinstance(leaf, torch.Tensor)]


def outputs_in(value: object, path: str = "") -> dict[str, torch.Tensor]:
    """What a module has returned, by path. A number counts as a tensor."""
    if isinstance(value, (torch.Tensor, int, float)):
        return {path: value if isinstance(value, torch.Tensor) else torch.tensor(value)}
    parts = dict(enumerate(value)) if isinstance(value, (tuple, list)) else value
    found: dict[str, torch.Tensor] = {}
    for key, part in parts.items() if isinstance(parts, dict) else ():
        found |= outputs_in(part, f"{path}[{key!r}]")
    return found


def in_form_of(old: object, new: Any) -> object:
    """A parameter is one number or word, and it fills a tuple."""
    if isinstance(old, (tuple, list)):
        return type(old)(in_form_of(item, new) for item in old)
    return type(old)(new) if isinstance(old, (bool, float)) and not isinstance(new, str) else new


def map_tensors(change: Callable[[torch.Tensor], object], value: object) -> Any:
    return pytree.tree_map(lambda x: change(x) if isinstance(x, torch.Tensor) else x, value)


@dataclass(frozen=True)
class Signature:
    arguments: list[Any]  # of forward, with tensors that hold no data
    inputs: list[Layout]
    outputs: list[Layout]
    overwritten: list[str]  # the inputs that Model changes in place
    is_training: bool
    flops: int
    weight_bytes: int


signatures: dict[str, Signature] = {}


class Problem:
    def __init__(self, request: Message) -> None:
        self.key = json.dumps(request)
        self.seed: int = request["seed"]
        self.file: str = request["file"]
        self.params: dict[str, object] = request["params"]
        self.as_written: dict[str, object] = {}
        replaced: user_files.Replacements = {
            name: partial(self.replace, name) for name in self.params
        }
        seed_generators(self.seed)
        self.names = vars(user_files.import_file(Path(self.file), replaced))
        for name in ("Model", "get_inputs", "get_init_inputs"):
            if not callable(self.names.get(name)):
                raise StatementError(f"{self.file} defines no {name}, as a problem must")

    def replace(self, name: str, old: object) -> object:
        self.as_written[name] = old
        return in_form_of(old, self.params[name])

    def replace_copy(self, name: str, old: object) -> object:
        """A solution's global of that name is another thing, unless it has the same value."""
        written = self.as_written.get(name)
        return self.names[name] if type(old) is type(written) and old == written else old

    def import_solution(self, files: list[str], tunables: dict[str, object]) -> dict[str, object]:
        """It may use the problem's names, and its own do not reach the problem."""
        names = {name: value for name, value in self.names.items() if name[:2] != "__"}
        replaced: user_files.Replacements = {
            **{name: partial(self.replace_copy, name) for name in self.params},
            **{name: partial(in_form_of, new=value) for name, value in tunables.items()},
        }
        seed_generators(self.seed)
        for file in reversed(files):
            names |= vars(user_files.import_file(Path(file), replaced, names))
        return names

    def draw(self, seed: int, is_signed: bool = False) -> list[Any]:
        seed_generators(seed + INPUTS_OFFSET * (1 + is_signed))
        with StayingOnHost(), BothSigns() if is_signed else contextlib.nullcontext():
            return list(self.names["get_inputs"]())

    def build(self, kind: Any) -> Any:
        """Two classes get the same weights if they make their layers in the same order."""
        seed_generators(self.seed)
        arguments = self.names["get_init_inputs"]()
        seed_generators(self.seed)
        return kind(*arguments)

    @property
    def signature(self) -> Signature:
        if self.key not in signatures:
            try:
                signatures[self.key] = self.trace(has_data=False)
            except StatementError:
                raise
            except Exception:
                # What Model does may depend on its data. If it is at fault, it fails again.
                signatures[self.key] = self.trace(has_data=True)
        return signatures[self.key]

    def trace(self, has_data: bool) -> Signature:
        with contextlib.nullcontext() if has_data else WithoutData():
            model, arguments = self.build(self.names["Model"]), self.draw(self.seed)
        device = "cpu" if has_data else "meta"
        model, arguments = model.to(device), map_tensors(lambda x: x.to(device), arguments)
        inputs = {str(number): x for number, x in enumerate(tensors_in(arguments))}
        versions = [x._version for x in inputs.values()]
        input_layouts = layouts("x", inputs, keeps_order=True)
        # Dropout's answer cannot be verified. Batch normalisation is left to use the batch's own
        # statistics, as it is built, unless the model has both.
        for is_training in (True, False):
            model.train(is_training and model.training)
            watch, counter = RandomnessWatch(), flop_counter()
            with torch.no_grad(), watch, counter or contextlib.nullcontext():
                outputs = outputs_in(model(*arguments))
            if not watch.has_drawn:
                break
        else:
            raise StatementError(
                f"{self.file}: Model draws random numbers even in eval mode, "
                "so no answer can be verified"
            )
        if not outputs:
            raise StatementError(f"{self.file}: Model returns no tensor")
        weights = [*model.parameters(), *model.buffers()]
        return Signature(
            map_tensors(lambda x: x.to("meta"), arguments),
            input_layouts,
            layouts("y", outputs, keeps_order=False),
            [
                layout.name
                for layout, version in zip(input_layouts, versions, strict=True)
                if inputs[layout.path]._version != version
            ],
            is_training,
            counter.get_total_flops() if counter else 0,
            sum(weight.numel() * weight.element_size() for weight in weights),
        )


def flop_counter() -> Any:
    """None before PyTorch 2.1."""
    try:
        from torch.utils.flop_counter import FlopCounterMode
    except ImportError:
        return None
    return FlopCounterMode(display=False)


def declare(request: Message) -> Message:
    """Answers the worker's request of that name."""
    user_files.start_anew(request["folder"], [request["problem"]["file"]])
    signature = Problem(request["problem"]).signature
    buffers = [
        f"{x.declaration()} constant(0){' in-out checked(0)' * (x.name in signature.overwritten)}"
        for x in signature.inputs
    ]
    for layout in signature.outputs:
        # Then the reference can pass over an element by giving a NaN.
        is_masked = request["is_signed"] and layout.dtype.is_floating_point
        buffers.append(f"{layout.declaration()} output{' partly-written' * is_masked}")
    return {
        "buffers": "\n".join(buffers),
        "flops": float(signature.flops),
        "weight_bytes": float(signature.weight_bytes),
    }
