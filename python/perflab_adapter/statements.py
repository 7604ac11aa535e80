"""The statements of one variant, or a workload's init and verify, from opening to closing.

They all run in one namespace: the globals of the files, the framework, and the case's names.
What `setup` leaves there is what every call starts from. So the case's names get those values back
after each call, once the worker has copied what was assigned to an output.
"""

import ast
import contextlib
import dis
import gc
import math
import platform
import random
import sys
from collections.abc import Iterator
from pathlib import Path
from time import perf_counter
from types import CodeType
from typing import Any

from . import arrays, patches, results, switches, threads, user_files
from .failures import LeftoverStateError, StatementError

Message = dict[str, Any]

# As enum statement_key.
SETUP, STAGE, RUN, COLLECT, TEARDOWN, INIT, VERIFY = range(7)
COMPILERS = ("numba", "torch._dynamo", "jax")
# One call may have started something else, such as a compiler's pool.
BUSY_CALLS = 2

# The variant that was last loaded, with its parameters and tuning, and its files' globals.
loaded: tuple[str, object, dict[str, object]] = ("", None, {})


def compile_statement(key: str, file: str, line: int, text: str) -> CodeType:
    user_files.experiment_files.add(file)
    # Not under the file's name, or Python would quote that file's text in place of this.
    try:
        tree = ast.parse("\n" * (line - 1) + text, "<statement>")
    except SyntaxError as error:
        raise StatementError(f"{file}:{error.lineno}: {key}: {error.msg}") from None
    return compile(tree, file, "exec", dont_inherit=True).replace(co_name=key)


def assigned_names(code: CodeType | None) -> set[str]:
    steps = dis.get_instructions(code) if code else ()
    return {step.argval for step in steps if step.opname in ("STORE_NAME", "STORE_GLOBAL")}


class Statements:
    """Each method that takes a Message answers the worker's request of that name."""

    def __init__(self, request: Message) -> None:
        self.name: str = request["name"]
        self.folder: str = request["folder"]
        self.files: list[str] = request["files"]
        self.framework: str = request["arrays"]
        self.gpu: int | None = None
        self.threads = 0
        self.statements = request["statements"]
        self.code = [fields and compile_statement(*fields) for fields in self.statements]
        for file in self.files:
            compile(Path(file).read_bytes(), file, "exec", dont_inherit=True)
        self.names: dict[str, Any] = {}
        self.buffers: list[arrays.Buffer] = []
        self.own: dict[str, Any] = {}  # the case's names, as they are given
        self.start: dict[str, Any] = {}  # and as setup has left them
        self.assigned = [assigned_names(code) for code in self.code]  # by each key
        self.reassigned: dict[str, Any] = {}  # those of the case's that `run` assigns
        self.awaits_jax = self.joins_jax = False
        self.calls = self.busy_calls = 0
        self.held: list[arrays.Memory] = []
        self.made_nan = False

    def load(self, request: Message) -> Message:
        global loaded
        self.gpu = request.get("gpu")
        was_loaded, last_case, names = loaded
        if request["anew"] or (was_loaded, last_case) != (self.name, request["case"]):
            loaded = ("", None, {})
            if not switches.reset() and was_loaded:
                raise LeftoverStateError("earlier code has changed a setting irreversibly")
            framework = arrays.import_framework(self.framework, self.gpu)
            if not request["judges"]:
                patches.remember()
            elif request["can_move"] and patches.are_in_place():
                raise LeftoverStateError("a variant has replaced a function of its framework")
            try:
                names = framework | self.import_files()
            except Exception as error:
                # Some code can be run only once in a process, as when it registers an operator.
                if was_loaded and request["can_move"]:
                    raise LeftoverStateError(f"its files cannot be loaded again: {error}") from None
                raise
            loaded = (self.name, request["case"], names)
        self.names = {"__name__": "statements", **names}
        self.imports = user_files.Imports()
        threads.start_pools()
        return {}

    def import_files(self) -> dict[str, object]:
        return user_files.load(self.folder, self.files)

    def compile(self, request: Message) -> Message:
        texts = [*map(user_files.source_of, self.files), *(s[-1] for s in self.statements if s)]
        if not any("triton" in text for text in texts):
            return {}
        from . import triton_ahead

        with triton_ahead.only_compiling(request["capability"], request["multiprocessors"]):
            self.take_case(request)
            names = {"__name__": "statements", "torch": sys.modules["torch"], **self.import_files()}
            names |= self.own | {b.name: triton_ahead.array_of(b) for b in self.buffers}
            for code in filter(None, self.code[SETUP : COLLECT + 1]):
                exec(code, names)
        return {}

    def take_case(self, request: Message) -> None:
        self.buffers = [
            arrays.Buffer(**{**fields, "shape": tuple(fields["shape"])})
            for fields in request["buffers"]
        ]
        values = request["values"].items()
        self.own = {
            name: float(value[0]) if type(value) is list else value for name, value in values
        }

    def bind(self, request: Message) -> Message:
        self.take_case(request)
        for buffer in self.buffers:
            self.own[buffer.name] = arrays.array_of(buffer, self.framework, self.gpu)
        self.names |= self.own
        self.threads = request["threads"]
        self.limit_threads()
        if "seed" in request:
            seed_generators(request["seed"])
        return {}

    def limit_threads(self) -> None:
        if self.threads:
            threads.limit(self.threads)

    @contextlib.contextmanager
    def apart_from_variant(self) -> Iterator[None]:
        self.imports.exchange()
        try:
            with switches.usual_tensors():
                yield
        finally:
            self.imports.exchange()

    def run(self, key: int, repeats: int) -> float:
        """Gives the seconds that the statements took."""
        if key == RUN:
            return self.call(repeats)
        if key in (INIT, VERIFY):
            with self.apart_from_variant():
                return self.init() if key == INIT else self.verify()
        code = self.code[key]
        start = perf_counter()
        if code:
            exec(code, self.names)
        if key in (SETUP, STAGE) and "jax" in sys.modules:
            self.wait_for_jax(self.assigned[key])
        seconds = perf_counter() - start
        if key == SETUP:
            self.start = {name: self.names.get(name) for name in self.own}
            self.reassigned = {
                name: self.start[name] for name in self.assigned[RUN] & self.own.keys()
            }
            threads.start_pools()
            self.limit_threads()
        return seconds

    def call(self, repeats: int) -> float:
        code, names, awaits_jax = self.code[RUN], self.names, self.awaits_jax
        module_count = len(sys.modules)
        start = perf_counter()
        exec(code, names)
        if awaits_jax:
            self.wait_for_jax(self.assigned[RUN])
        for _ in range(1, repeats):
            names.update(self.reassigned)
            exec(code, names)
            if awaits_jax:
                self.wait_for_jax(self.assigned[RUN])
        seconds = perf_counter() - start
        if self.joins_jax:
            arrays.join_jax_stream()
        if self.calls == self.busy_calls < BUSY_CALLS:
            self.busy_calls += threads.are_at_work()
        if not self.calls and "jax" in sys.modules:
            # Beside another framework, JAX's may not be the only other stream.
            self.joins_jax = self.gpu is not None and self.framework == "jax"
            self.awaits_jax = self.wait_for_jax(self.assigned[RUN]) and not self.joins_jax
        if len(sys.modules) != module_count:
            self.limit_threads()
        self.calls += 1
        return seconds

    def wait_for_jax(self, names: set[str]) -> bool:
        """JAX returns before it has done the work. False if those names hold none of its arrays."""
        leaves = sys.modules["jax"].tree_util.tree_leaves([self.names.get(name) for name in names])
        return bool([leaf.block_until_ready() for leaf in leaves if arrays.is_jax_array(leaf)])

    def results(self, _request: Message) -> Message:
        """Their memory stays allocated until `restart`."""
        copies = []
        for output in self.buffers:
            value = self.names.get(output.name)
            if output.role != "output" or value is self.own[output.name]:
                continue
            # A view that setup has made of the buffer may have any shape and class.
            if value is self.start[output.name]:
                view = arrays.memory_of(value)
                if not view or view.address == output.address:
                    continue
            try:
                memory = results.result_of(value, output, self.buffers, self.gpu is not None)
            except StatementError as mistake:
                raise StatementError(
                    f"{self.place_of_assignment(output.name)}: {mistake}"
                ) from None
            if memory:
                self.held.append(memory)
                is_scratch = any(results.overlaps(memory, output.bytes, b) for b in self.buffers)
                is_poisoned = (
                    memory.is_writable
                    and not is_scratch
                    and memory.is_on_gpu == (self.gpu is not None)
                )
                copies.append([output.name, memory.address, is_poisoned])
        return {
            "copies": copies,
            "is_unfinished": self.busy_calls == BUSY_CALLS,
            "has_own_stream": self.gpu is not None and (self.awaits_jax or self.joins_jax),
            "joins_own_stream": self.joins_jax,
        }

    def place_of_assignment(self, name: str) -> str:
        keys = [key for key in (COLLECT, RUN, STAGE, SETUP) if name in self.assigned[key]]
        key, file, line, _text = self.statements[keys[0] if keys else RUN]
        return f"{file}:{line}: {key}"

    def restart(self, _request: Message) -> Message:
        self.held.clear()
        self.names |= self.start
        return {}

    def init(self) -> float:
        exec(self.code[INIT], self.names)
        for buffer in self.buffers:
            own, value = self.own[buffer.name], self.names.get(buffer.name)
            if value is own:
                continue
            shape = tuple(getattr(value, "shape", buffer.shape))
            if shape not in (buffer.shape, ()):
                raise StatementError(f"{buffer.name} has the shape {shape}, not {buffer.shape}")
            is_torch = self.framework == "torch"
            own[...] = sys.modules["torch"].as_tensor(value).clone() if is_torch else value
        return 0.0

    def verify(self) -> float:
        self.names["error"] = 0.0
        try:
            with self.watching_for_nans():
                exec(self.code[VERIFY], self.names)
        except AssertionError:
            self.names["error"] = math.inf
        return 0.0

    def watching_for_nans(self) -> Any:
        """NumPy clears the processor's flags, so the worker would not see them."""
        self.made_nan = False
        numpy = sys.modules.get("numpy")
        if not numpy:
            return contextlib.nullcontext()
        return numpy.errstate(invalid="call", call=lambda *_: setattr(self, "made_nan", True))

    def error(self, _request: Message) -> Message:
        """As text, since JSON has no NaN."""
        value = self.names.get("error", 0)
        try:
            return {"error": repr(float(value)), "made_nan": self.made_nan}
        except (TypeError, ValueError, RuntimeError):
            raise StatementError(
                f"error must be one number, not a {type(value).__name__}"
            ) from None

    def describe(self, request: Message) -> Message:
        modules = self.imports.modules if request["is_apart"] else user_files.users_modules()
        versions = {
            name: str(getattr(sys.modules[name], "__version__", ""))
            for name in user_files.FRAMEWORKS
            if name in sys.modules
        }
        library = [
            self.framework,
            versions.get(self.framework, ""),
            *switches.describe(),
        ]
        files = sorted(str(module.__file__) for module in modules.values())
        return {
            "has_changed": {file: user_files.has_changed_since_import(file) for file in files},
            "versions": ", ".join(
                [
                    f"Python {platform.python_version()}",
                    *map(" ".join, versions.items()),
                ]
            ),
            "library": " ".join(library),
            "may_compile": any(name in sys.modules for name in COMPILERS),
        }

    def close(self, _request: Message) -> Message:
        had_arrays = bool(self.own)
        for held in (self.names, self.own, self.start, self.reassigned, self.held):
            held.clear()
        if had_arrays and self.gpu is not None:
            gc.collect(1)
            arrays.release_cached_memory(self.framework, self.gpu)
        return {}


def seed_generators(seed: int) -> None:
    random.seed(seed)
    if numpy := sys.modules.get("numpy"):
        numpy.random.seed(seed % 2**32)
    if torch := sys.modules.get("torch"):
        torch.manual_seed(seed)
