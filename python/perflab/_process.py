"""Running the command: its output, its errors, and its end when Python is interrupted."""

import contextlib
import ctypes
import os
import signal
import subprocess
import sys
import tempfile
from collections.abc import Sequence
from dataclasses import dataclass

from ._installation import environment, program
from ._progress import MARK, Progress

Argument = str | os.PathLike[str]

BAD_INPUT = 2
PR_SET_PDEATHSIG = 1
SECONDS_TO_STOP = 5


class Error(Exception):
    """The command failed. The message, the exit status and the standard output are its own."""

    def __init__(self, message: str, status: int = 1, output: str = "") -> None:
        super().__init__(message)
        self.status = status
        self.output = output

    def _render_traceback_(self) -> list[str]:
        """IPython shows this instead of a traceback, which would point into this package."""
        return [f"{type(self).__name__}: {self}"]


class InputError(Error):
    """Bad usage, config or input, found before anything was measured."""


@dataclass(frozen=True)
class Finished:
    status: int
    output: str
    messages: str
    """Its standard error, without the progress."""

    def failure(self) -> str:
        return self.messages.strip() or self.output.strip() or f"perflab: status {self.status}"

    def check(self) -> None:
        if self.status:
            kind = InputError if self.status == BAD_INPUT else Error
            raise kind(self.failure(), self.status, self.output)


def start(arguments: Sequence[Argument], stdin: int, stdout: int) -> subprocess.Popen[str]:
    """In a process group of its own, so that gnuplot can be ended with it. It ends its workers."""
    prctl = ctypes.CDLL(None).prctl
    return subprocess.Popen(
        [program(), *arguments],
        stdin=stdin,
        stdout=stdout,
        stderr=subprocess.PIPE,
        encoding="utf-8",
        errors="replace",
        env=environment() | {"PERFLAB_PROGRESS_MARK": MARK},
        start_new_session=True,
        # For a notebook's kernel that is killed.
        preexec_fn=lambda: prctl(PR_SET_PDEATHSIG, signal.SIGTERM),
    )


def stop(process: subprocess.Popen[str]) -> None:
    """Its last words say how to resume the run."""
    try:
        with contextlib.suppress(ProcessLookupError, subprocess.TimeoutExpired):
            os.killpg(process.pid, signal.SIGTERM)
            sys.stderr.write(process.communicate(timeout=SECONDS_TO_STOP)[1].replace(MARK, ""))
    finally:
        if process.returncode is None:
            os.killpg(process.pid, signal.SIGKILL)
            process.wait()


def execute(arguments: Sequence[Argument], text: str = "", show_progress: bool = True) -> Finished:
    """`text` is its standard input."""
    messages = []
    with tempfile.TemporaryFile() as stdin, tempfile.TemporaryFile() as stdout:
        stdin.write(text.encode())
        stdin.seek(0)
        with (
            contextlib.closing(Progress(show_progress)) as progress,
            start(arguments, stdin.fileno(), stdout.fileno()) as process,
        ):
            try:
                for line in process.stderr or ():
                    if not progress.take(line):
                        messages.append(line)
                process.wait()
            except BaseException:
                sys.stderr.writelines(messages)
                stop(process)
                raise
        stdout.seek(0)
        return Finished(process.returncode, os.fsdecode(stdout.read()), "".join(messages))


def command(*arguments: Argument) -> str:
    """Runs any command of perflab's, and returns what it prints: `command("list", "gemm")`."""
    finished = execute(arguments)
    finished.check()
    sys.stderr.write(finished.messages)
    return finished.output
