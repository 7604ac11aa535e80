"""How many threads the libraries use, and whether Python's own are still at work after a call."""

import contextlib
import ctypes
import os
import re
import sys
import threading
import time
from pathlib import Path

SETTERS = (
    "openblas_set_num_threads",
    "openblas_set_num_threads64_",
    "scipy_openblas_set_num_threads",
    "scipy_openblas_set_num_threads64_",
    "MKL_Set_Num_Threads",
    "bli_thread_set_num_threads",
    "omp_set_num_threads",
)
THREADED_LIBRARY = re.compile(r"/(?:.*/)?lib(?:\w*openblas|mkl_rt|blis|[gi]?omp)[^/\n]*\.so[^/\n]*")

PAUSE_SECONDS = 3e-3
MOST_PAUSES = 100
# A pool's thread needs less than this to go back to sleep.
BUSY_SECONDS = 300e-6


def limit(count: int) -> None:
    with Path("/proc/self/maps").open(errors="surrogateescape") as maps:
        paths = set(THREADED_LIBRARY.findall(maps.read()))
    for path in paths:
        with contextlib.suppress(OSError):
            library = ctypes.CDLL(path, os.RTLD_NOLOAD)
            for setter in filter(None, (getattr(library, name, None) for name in SETTERS)):
                setter(ctypes.c_int64(count))
    if torch := sys.modules.get("torch"):
        torch.set_num_threads(count)
    if numba := sys.modules.get("numba"):
        numba.set_num_threads(min(count, numba.config.NUMBA_NUM_THREADS))


def start_pools() -> None:
    """These take their size from the processors that the caller may use when they start."""
    if numba := sys.modules.get("numba"):
        numba.get_num_threads()
    if jax := sys.modules.get("jax"):
        jax.devices("cpu")


def processor_times() -> dict[int, float]:
    times = {}
    for thread in threading.enumerate():
        if thread is not threading.current_thread() and thread.native_id:
            with contextlib.suppress(OSError):
                # Linux's clock of a thread. pthread_getcpuclockid is unsafe once that has ended.
                times[thread.native_id] = time.clock_gettime(~thread.native_id << 3 | 6)
    pools = sys.modules.get("multiprocessing")
    for process in pools.active_children() if pools else ():
        with contextlib.suppress(OSError):
            times[process.pid] = time.clock_gettime(~process.pid << 3 | 2)  # and of a process
    return times


def is_runnable(task: int) -> bool:
    with contextlib.suppress(OSError):
        return Path(f"/proc/{task}/stat").read_bytes().rpartition(b") ")[2].startswith(b"R")
    return False


def are_at_work() -> bool:
    """Whether a thread or a process that Python has started ends, or works, during a pause.

    On a busy machine the pause goes on for as long as one of them is waiting for a core.
    """
    before = processor_times()
    for _ in range(MOST_PAUSES if before else 0):
        time.sleep(PAUSE_SECONDS)
        # Asked first, so that one which runs in between is seen either way.
        some_wait = any(map(is_runnable, before))
        after = processor_times()
        if any(
            key not in after or after[key] - used > BUSY_SECONDS for key, used in before.items()
        ):
            return True
        if not some_wait:
            break
    return False
