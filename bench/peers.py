"""Loads the peers, none of which need be installed, and times their calls."""

from __future__ import annotations

import importlib
import statistics
import time
from collections.abc import Callable
from types import ModuleType

from lab import UnavailableError

Call = Callable[[], object]
versions: dict[str, str] = {}

_SAMPLES = 9
_SAMPLE_SECONDS = 2e-3
_GATE_CYCLES = 10_000_000  # several milliseconds: time to queue a whole sample


def load(name: str) -> ModuleType:
    package = name.partition(".")[0]
    try:
        versions[package] = str(importlib.import_module(package).__version__)
        return importlib.import_module(name)
    except ImportError as error:
        raise UnavailableError(f"{package} is not installed") from error


def load_torch() -> ModuleType:
    torch = load("torch")
    if not torch.cuda.is_available():
        raise UnavailableError("PyTorch cannot use the GPU")
    torch.cuda.empty_cache()
    return torch


def _median_of_batches(batch_seconds: Callable[[int], float]) -> float:
    batch_seconds(2)  # loads modules and makes plans
    calls = max(1, min(100, round(_SAMPLE_SECONDS / batch_seconds(1))))
    return statistics.median(batch_seconds(calls) / calls for _ in range(_SAMPLES))


def torch_seconds(call: Call, *, tf32: bool = False) -> float:
    """Device time of a call, back to back. A spin holds the stream while Python queues them."""
    torch = load_torch()
    torch.backends.cuda.matmul.allow_tf32 = tf32
    cuda = torch.cuda
    start, stop = cuda.Event(enable_timing=True), cuda.Event(enable_timing=True)

    def batch_seconds(calls: int) -> float:
        cuda._sleep(_GATE_CYCLES)
        call()
        start.record()
        for _ in range(calls):
            call()
        stop.record()
        stop.synchronize()
        return float(start.elapsed_time(stop)) / 1e3

    return _median_of_batches(batch_seconds)


def cupy_seconds(call: Call) -> float:
    """Device time of a call that takes longer to run than to queue, back to back."""
    cuda = load("cupy").cuda
    start, stop = cuda.Event(), cuda.Event()

    def batch_seconds(calls: int) -> float:
        call()
        start.record()
        for _ in range(calls):
            call()
        stop.record()
        stop.synchronize()
        return float(cuda.get_elapsed_time(start, stop)) / 1e3

    return _median_of_batches(batch_seconds)


def host_seconds(call: Call, samples: int = 5) -> float:
    def once() -> float:
        start = time.perf_counter()
        call()
        return time.perf_counter() - start

    once()
    return statistics.median(once() for _ in range(samples))


def best_in_turns(ours: Callable[[], float], theirs: Callable[[], float]) -> tuple[float, float]:
    """Each side's least of three times, taken in turn: a CPU's speed drifts by more than 5%."""
    turns = [(ours(), theirs()) for _ in range(3)]
    return min(turn[0] for turn in turns), min(turn[1] for turn in turns)
