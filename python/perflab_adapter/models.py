"""What stands in for statements on a KernelBench problem: its inputs, its reference, and a variant
that calls a module."""

import contextlib
import dataclasses
import math
from typing import Any

import torch

from . import arrays, results, switches, user_files
from .failures import StatementError, UnavailableError
from .kernelbench import Problem, map_tensors, outputs_in, tensors_in
from .statements import RUN, SETUP, Message, Statements, assigned_names

# On the real inputs, before the call on the signed ones.
WARM_UP_CALLS = 4


class ProblemCode(Statements):
    def __init__(self, request: Message) -> None:
        super().__init__(request)
        self.model: Message = request["model"]

    def import_files(self) -> dict[str, object]:
        # First, so that a solution which switches TF32 on again is judged as it would run.
        torch.backends.cudnn.allow_tf32 = False
        torch.set_grad_enabled(False)
        user_files.start_anew(self.folder, [*self.files, self.model["problem"]["file"]])
        problem = Problem(self.model["problem"])
        _ = problem.signature  # before a solution can change what it depends on
        names = problem.import_solution(self.files, self.model["tunables"])
        return names | {"__problem__": problem}

    @property
    def problem(self) -> Problem:
        problem: Problem = self.names["__problem__"]
        return problem

    def arguments(self) -> list[Any]:
        views = (layout.view_of(self.own[layout.name]) for layout in self.problem.signature.inputs)
        return list(map_tensors(lambda _: next(views), self.problem.signature.arguments))

    def fill(self, arguments: list[Any]) -> None:
        tensors, views = tensors_in(arguments), tensors_in(self.arguments())
        if [(x.shape, x.dtype) for x in tensors] != [(x.shape, x.dtype) for x in views]:
            raise StatementError(f"{self.problem.file}: get_inputs gives other shapes each time")
        for view, tensor in zip(views, tensors, strict=True):
            view.copy_(tensor)

    def build(self, name: str, device: str) -> Any:
        kind = (self.problem.names if name == "Model" else self.names).get(name)
        if not callable(kind):
            raise StatementError(f"{self.files[0]} defines no {name}; or give the variant a run")
        model = self.problem.build(kind).to(device)
        return model if self.problem.signature.is_training else model.eval()


class Inputs(ProblemCode):
    def bind(self, request: Message) -> Message:
        self.seed: int = request["seed"]
        return super().bind(request)

    def init(self) -> float:
        self.fill(self.problem.draw(self.seed, self.model["is_signed"]))
        return 0.0


class Reference(ProblemCode):
    """Its buffers are the host's, wherever it computes."""

    def load(self, request: Message) -> Message:
        self.device_index: int | None = request.pop("gpu", None)
        return super().load(request)

    def forward(self, device: str, is_widened: bool) -> dict[str, Any]:
        def copy(tensor: Any) -> Any:
            wide = torch.promote_types(tensor.dtype, torch.float64)
            is_real = tensor.is_floating_point() or tensor.is_complex()
            return tensor.to(device, wide if is_widened and is_real else None, copy=True)

        model, usual = self.build("Model", device), torch.get_default_dtype()
        try:
            if is_widened:
                torch.set_default_dtype(torch.float64)
                model.double()
            return outputs_in(model(*map_tensors(copy, self.arguments())))
        finally:
            torch.set_default_dtype(usual)

    def call(self, _repeats: int) -> float:
        has_gpu = self.device_index is not None and torch.cuda.is_available()
        device = f"cuda:{self.device_index}" if has_gpu else "cpu"
        answers = None
        # Model may name a type of its own, or lack a kernel or the memory for f64.
        with contextlib.suppress(RuntimeError):
            answers = self.forward(device, is_widened=True)
        answers = answers or self.forward(device, is_widened=False)
        for layout in self.problem.signature.outputs:
            answer = answers.pop(layout.path).to(layout.dtype)
            if tuple(answer.shape) != layout.shape:
                raise StatementError(f"the shape of {layout.name} depends on the inputs' values")
            if self.model["is_signed"] and layout.dtype.is_floating_point:
                answer = answer.nan_to_num(math.nan, math.nan, math.nan)
            layout.view_of(self.own[layout.name]).copy_(answer)
        del answer
        torch.cuda.empty_cache()
        return 0.0


class Module(ProblemCode):
    """The variant's own `setup` runs once `model` is built, and may replace it."""

    def run(self, key: int, repeats: int) -> float:
        if key == SETUP:
            self.prepare()
        seconds = super().run(key, repeats)
        if key == SETUP and self.model["is_signed"]:
            self.warm_up()
        return seconds

    def warm_up(self) -> None:
        """As when it was timed, so that what it has kept of the real inputs shows."""
        signed = map_tensors(lambda x: x.to("cpu", copy=True), self.arguments())
        with switches.usual_tensors():
            self.fill(self.problem.draw(self.problem.seed))
        for _ in range(WARM_UP_CALLS):
            self.names["model"](*self.arguments())
        self.fill(signed)

    def prepare(self) -> None:
        role, self.outputs = self.model["role"], self.problem.signature.outputs
        self.device = "cpu" if self.gpu is None else f"cuda:{self.gpu}"
        model = self.build("ModelNew" if role == "solution" else "Model", self.device)
        if role == "compiled" and not hasattr(torch, "compile"):
            raise UnavailableError(f"PyTorch {torch.__version__} has no torch.compile")
        self.names |= {
            "model": torch.compile(model) if role == "compiled" else model,
            "__arguments__": self.arguments(),
            "__unpack__": self.unpack,
        }
        self.models_strides: dict[str, tuple[int, ...]] = {}
        # An output may be such an input, as after ReLU in place.
        self.buffers = [
            dataclasses.replace(b, role="scratch")
            if b.name in self.problem.signature.overwritten
            else b
            for b in self.buffers
        ]
        targets = ", ".join(layout.name for layout in self.outputs)
        text = f"[{targets}] = __unpack__(model(*__arguments__))"
        self.code[RUN] = compile(text, "<model>", "exec")
        self.assigned[RUN] = assigned_names(self.code[RUN])

    def unpack(self, returned: Any) -> list[Any]:
        """On the clock. An output that is stored otherwise than Model's is made contiguous."""
        found = outputs_in(returned)
        if len(found) != len(self.outputs) or not all(y.path in found for y in self.outputs):
            has, wanted = (
                ", ".join(f"result{path}" for path in paths) or "none"
                for paths in (found, [y.path for y in self.outputs])
            )
            raise StatementError(
                f"{self.place_of_assignment('')}: its result is a {type(returned).__name__} "
                f"whose tensors and numbers are: {has}. Model's are: {wanted}"
            )
        return [
            x
            if (x := found[y.path]).is_contiguous() or self.is_stored_as_models(x, y.path)
            else x.contiguous()
            for y in self.outputs
        ]

    def is_stored_as_models(self, tensor: Any, path: str) -> bool:
        if self.model["role"] == "eager" or not arrays.is_exactly(tensor, "torch", "Tensor"):
            return True
        if not self.models_strides:
            copies = map_tensors(lambda x: x.clone(), self.arguments())
            own = outputs_in(self.build("Model", self.device)(*copies))
            self.models_strides = {path: x.stride() for path, x in own.items()}
        return bool(tensor.stride() == self.models_strides[path])

    def results(self, request: Message) -> Message:
        replaced = []
        for layout in self.outputs:
            memory = arrays.memory_of(tensor := self.names[layout.name])
            if not memory or tensor.is_contiguous():
                continue
            if not any(results.overlaps(memory, 1, b) for b in self.buffers if b.role == "input"):
                self.names[layout.name] = tensor.contiguous()
                replaced.append(tensor)
        # Poisoned as the worker would, unless another output may share its memory.
        for tensor in replaced if len(self.outputs) == 1 else ():
            tensor.fill_(math.nan if tensor.is_floating_point() else 0)
        return super().results(request)

    def place_of_assignment(self, _name: str) -> str:
        is_solution = self.model["role"] == "solution"
        return f"{self.files[0]}: ModelNew" if is_solution else f"{self.problem.file}: Model"


def open_code(request: Message) -> Statements:
    kinds = {"inputs": Inputs, "reference": Reference}
    return kinds.get(request["model"]["role"], Module)(request)
