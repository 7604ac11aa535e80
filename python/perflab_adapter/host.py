"""Loads the worker as a library, and answers the requests that its python_adapter.h lists."""

import contextlib
import ctypes
import difflib
import importlib
import itertools
import json
import os
import symtable
import sys
import time

from . import failures, fork_server, statements, user_files
from .statements import Message

ASK = ctypes.CFUNCTYPE(ctypes.c_void_p, ctypes.c_char_p)
RUN = ctypes.CFUNCTYPE(ctypes.c_double, ctypes.c_int, ctypes.c_int, ctypes.c_uint)


def require_globals(files: list[str], wanted: dict[str, object], kind: str) -> None:
    known = [
        symbol.get_name()
        for file in files
        for symbol in symtable.symtable(user_files.source_of(file), file, "exec").get_symbols()
        if symbol.is_assigned() and not symbol.is_namespace()
    ]
    for name in wanted.keys() - known:
        close = difflib.get_close_matches(name, known, 1)
        hint = f"did you mean '{close[0]}'?" if close else f"it has {', '.join(known) or 'none'}"
        raise failures.UnknownNameError(
            f"{kind}.{name}: {files[0]} has no global of that name; {hint}"
        )


def open_code(request: Message) -> statements.Statements:
    if model := request.get("model"):
        require_globals([model["problem"]["file"]], model["problem"]["params"], "param")
        require_globals(request["files"], model["tunables"], "tunable")
    # A check of the syntax need not wait for PyTorch.
    if not model or not request["will_load"]:
        return statements.Statements(request)
    from . import models

    return models.open_code(request)


class Adapter:
    """No exception may leave `ask` or `run`, since ctypes would drop it."""

    def __init__(self) -> None:
        self.open: dict[int, statements.Statements] = {}
        self.numbers = itertools.count(1)
        self.failure: Message = {}
        self.reply = ctypes.create_string_buffer(b"")

    def answer(self, request: Message) -> Message:
        kind = request["kind"]
        if kind == "failure":
            return self.failure
        if kind == "declare":
            from . import kernelbench

            return kernelbench.declare(request)
        if kind == "open":
            number = next(self.numbers)
            self.open[number] = open_code(request)
            return {"code": number}
        code = self.open[request["code"]]
        if kind == "close":
            del self.open[request["code"]]
        reply: Message = getattr(code, kind)(request)
        return reply

    def ask(self, text: bytes) -> int:
        request = json.loads(text.decode(errors="surrogateescape"))
        try:
            reply = self.answer(request)
        except BaseException as error:
            reply = failures.describe(error)
        flush_output()
        encoded = json.dumps(reply, ensure_ascii=False).encode(errors="replace")
        self.reply = ctypes.create_string_buffer(encoded)
        return ctypes.addressof(self.reply)

    def run(self, code: int, key: int, repeats: int) -> float:
        try:
            return self.open[code].run(key, repeats)
        except BaseException as error:
            self.failure = failures.describe(error)
            return -1.0


def flush_output() -> None:
    with contextlib.suppress(Exception):
        sys.stdout.flush()


def serve(modules: list[str], arguments: list[str]) -> None:
    """With no arguments it is a fork server, and each worker gets its own."""
    start = time.monotonic()
    # JAX would take most of the GPU's memory, and Numba would wait for the device in every call.
    os.environ.setdefault("XLA_PYTHON_CLIENT_PREALLOCATE", "false")
    os.environ.setdefault("NUMBA_CUDA_ARRAY_INTERFACE_SYNC", "0")
    user_files.ignore_users_byte_code()
    # Before the plugin, so that it gets the libraries of its own environment. A failure is
    # reported when a variant asks for the module.
    for module in modules:
        with contextlib.suppress(Exception):
            importlib.import_module(module)
    if "triton" in modules:
        # Before its first kernel, Triton hashes its whole compiler.
        with contextlib.suppress(Exception):
            importlib.import_module("triton.runtime.cache").triton_key()
    # A forked worker is as costly to replace: it would import and compile the rest again.
    seconds = ctypes.c_double(time.monotonic() - start)
    arguments = arguments or fork_server.await_request()
    try:
        worker = ctypes.CDLL(arguments[0] + ".so")
    except OSError as error:
        os.environ["PERFLAB_NO_PYTHON"] = f"{sys.executable} cannot load the worker: {error}"
        os.execv(arguments[0], arguments)
    adapter = Adapter()
    words = (ctypes.c_char_p * (len(arguments) + 1))(*map(os.fsencode, arguments), None)
    status = worker.perflab_serve_in_python(
        len(arguments), words, ASK(adapter.ask), RUN(adapter.run), seconds
    )
    flush_output()
    os._exit(status)
