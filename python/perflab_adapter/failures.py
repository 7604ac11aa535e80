"""From an exception to a case's status and message."""

import difflib
import sys
import traceback
from typing import Any

from . import user_files

MOST_FRAMES = 4
LONGEST_CAUSE = 1500

# Where pip's name is not the module's.
PACKAGES = {"cupy": "cupy-cuda13x", "sklearn": "scikit-learn", "cv2": "opencv-python"}


class StatementError(Exception):
    """Its text is the whole message."""


class UnknownNameError(StatementError):
    """The experiment file names something that a Python file lacks, so nothing is measured."""


class UnavailableError(Exception):
    """The case cannot run in this environment."""


class LeftoverStateError(Exception):
    """What earlier code has left in this process is in the way."""


def users_frames(error: BaseException) -> list[str]:
    places = [
        (frame.f_code.co_filename, line, frame.f_code.co_name)
        for frame, line in traceback.walk_tb(error.__traceback__)
    ]
    frames = [f"{file}:{line}: {name}" for file, line, name in places if user_files.is_users(file)]
    return frames if len(frames) <= MOST_FRAMES else [frames[0], "...", *frames[2 - MOST_FRAMES :]]


def describe(error: BaseException) -> dict[str, Any]:
    if isinstance(error, StatementError):
        failure = "mistake" if isinstance(error, UnknownNameError) else "error"
        return {"failure": failure, "message": str(error)}
    if isinstance(error, UnavailableError):
        return {"failure": "skipped", "message": str(error)}
    if isinstance(error, LeftoverStateError):
        return {"failure": "fresh", "message": str(error)}
    name = type(error).__name__
    frames = users_frames(error)
    failure = "error"
    cause = traceback.format_exception_only(error)[0 if not isinstance(error, SyntaxError) else -1]
    if isinstance(error, SyntaxError) and error.filename:
        frames.append(f"{error.filename}:{error.lineno}")
    elif isinstance(error, ModuleNotFoundError) and error.name and "." not in error.name:
        failure = "skipped"
        package = PACKAGES.get(error.name, error.name)
        cause = f"there is no module {error.name}; run {sys.executable} -m pip install {package}"
    elif isinstance(error, NameError) and (close := closest_name(error)):
        cause = f"{cause.strip()}; did you mean '{close}'?"
    elif isinstance(error, MemoryError) or name == "OutOfMemoryError":
        failure = "fresh"
    elif name in ("CompilationError", "CompileTimeAssertionFailure") and hasattr(error, "node"):
        cause = triton_cause(error)
    elif name == "OutOfResources":  # Triton's
        failure = "too large"
    return {
        "failure": failure,
        "message": ": ".join([*frames, cause.strip()[:LONGEST_CAUSE]]),
    }


def triton_cause(error: Any) -> str:
    """Its own text quotes the whole kernel, and leaves a called function's mistake to its cause."""
    while getattr(error.__cause__, "node", None):
        error = error.__cause__
    line = (error.src or "").splitlines()[getattr(error.node, "lineno", 1) - 1 :][:1]
    why = error.error_message or error.__cause__ or type(error).__name__
    return f"Triton cannot compile `{''.join(line).strip()}`: {why}"


def closest_name(error: NameError) -> str | None:
    *_, (frame, _line) = traceback.walk_tb(error.__traceback__)
    matches = difflib.get_close_matches(error.name or "", [*frame.f_locals, *frame.f_globals], 1)
    return matches[0] if matches else None
