"""Kernels called through [variant] sections, beside the same kernels in a plugin."""

import subprocess
from collections.abc import Iterator
from functools import partial
from itertools import product

from lab import SOURCE, Device, Lab, Results, Section
from rows import Row, Target

TEMPLATE = SOURCE / "core/cli/template"
ARGUMENTS = "n, 1.5, x, y, out"
SIZES = {"cpu": (1 << 16, 1 << 23), "gpu": (1 << 16, 1 << 25)}
WITHIN_1_PERCENT = Target(0.99, 1.01)
WITHIN_1_MICROSECOND = Target(-1e-6, 1e-6, on="figure")

LAUNCHERS = f"""
#include "{TEMPLATE}/kernel-files.cu"

void launch(long n, float a, const float *x, const float *y, float *out, cudaStream_t stream = 0)
{{
    scale_and_add<<<(n + 255) / 256, 256, 0, stream>>>(n, a, x, y, out);
}}
"""


def run_twins(lab: Lab, device: Device) -> Results:
    """The plugin gets the flags that a [variant] section does."""
    plugin = lab.folder / "twin.so"
    flags = ["-O3", "-march=native", "-fopenmp", "-fPIC", "-fvisibility=hidden", "-shared"]
    paths = [f"-I{SOURCE}/core/include", f'-DTEMPLATE="{TEMPLATE}"', str(SOURCE / "bench/twin.c")]
    subprocess.run(["cc", *flags, *paths, "-lm", "-o", str(plugin)], check=True)
    (lab.folder / "launchers.cu").write_text(LAUNCHERS, encoding="utf-8")
    ini = lab.write(f"""
        [variant twin:cpu/file]
        file = {TEMPLATE}/kernel-files.c
        call = scale_and_add({ARGUMENTS})

        [variant twin:cpu/run]
        file = {TEMPLATE}/kernel-files.c
        run = scale_and_add({ARGUMENTS});

        [variant twin:gpu/run]
        file = {TEMPLATE}/kernel-files.cu
        run = scale_and_add<<<(n + 255) / 256, 256, 0, stream>>>({ARGUMENTS});

        [variant twin:gpu/file]
        file = {TEMPLATE}/kernel-files.cu
        call = scale_and_add<<<ceildiv(n, 256), 256>>>({ARGUMENTS})

        [variant twin:gpu/default-stream]
        file = launchers.cu
        call = launch({ARGUMENTS})

        [variant twin:gpu/given-stream]
        file = launchers.cu
        call = launch({ARGUMENTS}, stream)

        [experiment twins]
        plugin = twin
        n = {", ".join(map(str, SIZES[device]))}
        cache = cold, hot
        threads = 1
        run-rounds = {15 if device == "cpu" else 3}
        max-noise = 0.2%
        max-time = 0.2s
        """)
    options = ("--device", device, "--plugin-dir", lab.folder, "--no-ceilings", "--no-charts")
    return lab.run_file(ini, *options)


def rows_of(results: Results, device: Device, n: int, cache: str) -> Iterator[Row]:
    def seconds(variant: str) -> float:
        return results.case(f"{device}/{variant}", n=n, cache=cache).seconds

    what = f"n={n}, {cache}"
    yield Row(f"file, {what}", seconds("file"), "s", "plugin", seconds("plugin"), WITHIN_1_PERCENT)
    yield Row(f"run, {what}", seconds("run"), "s", "call", seconds("file"), WITHIN_1_PERCENT)
    if device == "cpu":
        yield Row(f"the plugin again, {what}", seconds("again"), "s", "plugin", seconds("plugin"))
    else:
        for launcher in ("default-stream", "given-stream"):
            excess = seconds(launcher) - seconds("plugin")
            yield Row(f"{launcher} over, {what}", excess, "s", target=WITHIN_1_MICROSECOND)


def measure(device: Device, lab: Lab) -> None:
    results = run_twins(lab, device)
    for n, cache in product(SIZES[device], ("cold", "hot")):
        for row in rows_of(results, device, n, cache):
            lab.report(row)


SECTIONS = [
    Section(
        "cpu-kernel-files",
        "cpu",
        "a C function called from a [variant] section, and from a plugin",
        partial(measure, "cpu"),
    ),
    Section(
        "gpu-kernel-files",
        "gpu",
        "a kernel from a [variant] section and from launchers, and from a plugin",
        partial(measure, "gpu"),
    ),
]
