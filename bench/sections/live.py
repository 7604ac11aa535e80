"""How often `compare --live` raises a false alarm, and how often it catches a real slowdown."""

import os
import subprocess
from functools import partial
from pathlib import Path

from lab import SOURCE, Device, FailedError, Lab, Section
from rows import Row, Target

COMPARISONS = 20


def build_toil(lab: Lab, name: str, passes: int) -> Path:
    folder = lab.folder / name
    folder.mkdir(exist_ok=True)
    flags = ["-O2", "-fopenmp", "-shared", "-fPIC", f"-DPASSES={passes}"]
    files = [f"-I{SOURCE}/core/include", f"{SOURCE}/bench/toil.c", "-o", f"{folder}/toil.so"]
    subprocess.run([os.environ.get("CC", "cc"), *flags, *files], check=True)
    return folder


def count_alarms(lab: Lab, device: Device, passes: int) -> int:
    ini = lab.write(f"[experiment toil]\nplugin = toil\nvariants = {device}/toil\n")
    old, new = build_toil(lab, "old", 5), build_toil(lab, "new", passes)
    alarms = 0
    for _ in range(COMPARISONS):
        output = lab.execute("perflab", "compare", "--live", ini, old, new, exits=(0, 1))
        if " pairs)" not in output:
            raise FailedError(output)
        alarms += "SLOWER" in output
    return alarms


def measure(device: Device, lab: Lab) -> None:
    for what, passes, target in (
        (f"false alarms in {COMPARISONS}", 5, Target(high=1, on="figure")),
        (f"20% slower, caught in {COMPARISONS}", 6, Target(low=COMPARISONS, on="figure")),
    ):
        with lab.attempt(what):
            lab.report(Row(what, count_alarms(lab, device, passes), "", target=target))


SUMMARY = "compare --live on unchanged and on slowed code"
SECTIONS = [
    Section("gpu-live", "gpu", SUMMARY, partial(measure, "gpu"), by_default=False),
    Section("cpu-live", "cpu", SUMMARY, partial(measure, "cpu"), by_default=False),
]
