"""Forks workers from a process that has imported a framework, as fork_server.h asks."""

import fcntl
import os
import signal
import socket
import struct
from pathlib import Path

CHANNEL = 3  # as WORKER_CHANNEL
LONGEST_REQUEST = 1 << 16


def has_started_cuda() -> bool:
    """Then no child could use it."""
    return any(
        str(link.resolve()).startswith("/dev/nvidia") for link in Path("/proc/self/fd").iterdir()
    )


def become_worker(channel: int, lifeline: int, scratch: str) -> None:
    """As the supervisor does for the workers that it forks itself."""
    os.setpgid(0, 0)
    fcntl.fcntl(lifeline, fcntl.F_SETOWN, -os.getpid())
    fcntl.fcntl(lifeline, fcntl.F_SETSIG, signal.SIGKILL)
    fcntl.fcntl(lifeline, fcntl.F_SETFL, os.O_ASYNC)
    os.dup2(channel, CHANNEL)
    os.close(channel)
    os.environ["PERFLAB_WORKER_SCRATCH"] = scratch


def await_request() -> list[str]:
    """Returns only in a new worker, with its command line."""
    server = socket.socket(fileno=CHANNEL)
    while not has_started_cuda():
        text, descriptors, _flags, _address = socket.recv_fds(server, LONGEST_REQUEST, 2)
        if not text:
            break
        scratch, *words = map(os.fsdecode, text.split(b"\0")[:-1])
        reader, writer = os.pipe()
        if not (middle := os.fork()):
            if worker := os.fork():
                os.write(writer, struct.pack("i", worker))
                os._exit(0)
            server.detach()
            os.close(reader)
            os.close(writer)
            become_worker(descriptors[0], descriptors[1], scratch)
            return words
        for descriptor in (writer, *descriptors):
            os.close(descriptor)
        # Only now is the worker the supervisor's child.
        os.waitpid(middle, 0)
        server.sendall(os.read(reader, LONGEST_REQUEST))
        os.close(reader)
    os._exit(0)
