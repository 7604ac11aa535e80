"""How long a kernel's writer waits after an edit: under `run`, under `--watch`, and for builds."""

import os
import shutil
import statistics
import subprocess
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import IO

import peers
from lab import SOURCE, Device, FailedError, Lab, Section, UnavailableError
from rows import Row, Target

EDITS = 5
MOST_KERNELS = 4
AFTER_TABLE, AFTER_DIAGNOSIS, AFTER_ALL = "Times are", "Verdict", "watching for changes"

C_PRODUCT = """
void multiply(int m, int n, int k, const float *a, const float *b, float *restrict c)
{
    for (int i = 0; i < m; i++) {
        for (int j = 0; j < n; j++)
            c[i * n + j] = 0;
        for (int step = 0; step < k; step++)
            for (int j = 0; j < n; j++)
                c[i * n + j] += a[i * k + step] * b[step * n + j];
    }
}
"""

TRITON_PRODUCT = """
import triton
import triton.language as tl


@triton.jit
def multiply(a, b, c, n):
    rows = (tl.program_id(0) * 64 + tl.arange(0, 64))[:, None]
    columns = (tl.program_id(1) * 64 + tl.arange(0, 64))[None, :]
    sums = tl.zeros((64, 64), tl.float32)
    for start in range(0, n, 32):
        inner = start + tl.arange(0, 32)
        left = tl.load(a + rows * n + inner[None, :])
        right = tl.load(b + inner[:, None] * n + columns)
        sums = tl.dot(left, right, sums, input_precision="ieee")
    tl.store(c + rows * n + columns, sums)
"""


@dataclass(frozen=True)
class Kernel:
    """A matrix product of the user's, to be raced against a library's."""

    file: str
    source: str
    keys: str
    library: str
    n: int

    def edit(self, lab: Lab, number: int) -> None:
        """Moves its lines, so that no compiler's cache has the result."""
        (lab.folder / self.file).write_text("\n" * number + self.source, encoding="utf-8")

    def write_experiment(self, lab: Lab) -> Path:
        mine = f"{self.library[:3]}/mine"
        return lab.write(
            f"[variant gemm:{mine}]\nfile = {self.file}\n{self.keys}\n"
            f"[experiment race]\nplugin = gemm\nvariants = {mine}, {self.library}\n"
            f"baseline = {self.library}\nn = {self.n}\n"
        )


@contextmanager
def running(lab: Lab, ini: Path, *options: str) -> Iterator[IO[str]]:
    """Gives all that `perflab run` prints."""
    with subprocess.Popen(
        [str(lab.build / "perflab"), "run", str(ini), "--no-charts", *options],
        cwd=lab.folder,
        env={**os.environ, "PERFLAB_CACHE": str(lab.cache)},
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
    ) as process:
        assert process.stdout
        try:
            yield process.stdout
        finally:
            process.terminate()


def seconds_until(output: IO[str], start: float, *marks: str) -> list[float]:
    """When each mark came, in turn. Raises if a case fails or is skipped."""
    times: list[float] = []
    for line in output:
        if line.startswith(("Failed", "Skipped")):
            error = FailedError if line.startswith("Failed") else UnavailableError
            raise error(output.readline().strip())
        if marks[len(times)] in line:
            times.append(time.perf_counter() - start)
        elif AFTER_ALL in line:
            break
        if len(times) == len(marks):
            return times
    raise FailedError(f"perflab did not print '{marks[len(times)]}'")


def plain_waits(lab: Lab, kernel: Kernel) -> Iterator[list[float]]:
    ini = kernel.write_experiment(lab)
    for number in range(EDITS + 1):
        kernel.edit(lab, number)
        start = time.perf_counter()
        with running(lab, ini) as output:
            yield seconds_until(output, start, AFTER_TABLE, AFTER_DIAGNOSIS, "The results are in")


def watched_waits(lab: Lab, kernel: Kernel) -> Iterator[list[float]]:
    kernel.edit(lab, 0)
    with running(lab, kernel.write_experiment(lab), "--watch") as output:
        for number in range(EDITS + 1):
            if number:
                kernel.edit(lab, EDITS + number)
            start = time.perf_counter()
            yield seconds_until(output, start, AFTER_TABLE, AFTER_DIAGNOSIS, AFTER_ALL)


def report_waits(
    lab: Lab, what: str, waits: Iterator[list[float]], aims: tuple[float | None, float | None]
) -> None:
    """The first run is left out, since it follows no edit."""
    with lab.attempt(what):
        _first, *later = waits
        for place, (part, aim) in enumerate(zip(("table", "diagnosis"), aims, strict=True)):
            seconds = statistics.median(times[place] for times in later)
            target = Target(high=aim, on="figure") if aim else None
            lab.report(Row(f"{what}: the {part}", seconds, "s", target=target))


def measure_cpu(lab: Lab) -> None:
    keys = "call = multiply(m, n, k, a, b, c)"
    kernel = Kernel("mine.c", C_PRODUCT, keys, "cpu/blas", 256)
    report_waits(lab, "C, run", plain_waits(lab, kernel), (None, None))
    report_waits(lab, "C, --watch", watched_waits(lab, kernel), (None, None))


def measure_gpu(lab: Lab) -> None:
    source = (SOURCE / "examples/kernels/gemm.cu").read_text(encoding="utf-8")
    keys = "call = multiply<float, 32><<<(n / 32, m / 32), (32, 32)>>>(m, n, k, a, b, c)"
    kernel = Kernel("mine.cu", source, keys, "gpu/cublas", 2048)
    report_waits(lab, "NVRTC, run", plain_waits(lab, kernel), (1.5, 3))
    report_waits(lab, "NVRTC, --watch", watched_waits(lab, kernel), (1, None))
    peers.load("triton")
    keys = "arrays = torch\nrun = multiply[(n // 64, n // 64)](a, b, c, n)"
    kernel = Kernel("mine.py", TRITON_PRODUCT, keys, "gpu/cublas", 2048)
    report_waits(lab, "Triton, --watch", watched_waits(lab, kernel), (2, None))


def measure_builds(lab: Lab, device: Device) -> None:
    """Without a GPU the kernels are only compiled."""
    if not shutil.which("nvcc"):
        raise UnavailableError("nvcc is not on the PATH")
    numbers = range(min(MOST_KERNELS, lab.host["cpu"]["cores"]))
    source = lab.folder / "several.cu"
    source.write_text(
        "#include <iostream>\n#include <cooperative_groups.h>\n"
        + "".join(
            f"__global__ void copy{i}(const float *x, float *y)\n"
            "{ y[blockIdx.x * 256 + threadIdx.x] = x[blockIdx.x * 256 + threadIdx.x]; }\n"
            for i in numbers
        )
        + 'int main() { std::cout << "several"; }\n',
        encoding="utf-8",
    )
    ini = lab.write(
        "[workload copy]\nparam.n = 1Mi\nbuffer.x = f32[n]\nbuffer.y = f32[n] output\n"
        "file = several.cu\nreference = gpu/copy0\n"
        + "".join(
            f"[variant gpu/copy{i}]\ncall = copy{i}<<<n / 256, 256>>>(x, y)\n" for i in numbers
        )
        + "[experiment all]\nplugin = copy\nmeasure-counters = no\n"
    )
    chip = f"sm_{lab.host['gpu']['capability']}" if device == "gpu" else "sm_90"

    def perflab_seconds() -> float:
        shutil.rmtree(lab.cache, ignore_errors=True)
        start = time.perf_counter()
        if device == "cpu":
            lab.execute("perflab", "run", ini, "--dry-run", "--compile-for", chip)
            return time.perf_counter() - start
        results = lab.run_file(ini, "--no-ceilings", "--no-charts")
        for i in numbers:
            results.case(f"gpu/copy{i}")
        return results.wall_seconds

    def nvcc_seconds() -> float:
        start = time.perf_counter()
        program = source.with_suffix("")
        subprocess.run(["nvcc", "-O3", f"-arch={chip}", source, "-o", program], check=True)
        return time.perf_counter() - start

    ours, theirs = peers.best_in_turns(perflab_seconds, nvcc_seconds)
    what = f"{len(numbers)} kernels of one file"
    lab.report(Row(what, ours, "s", "one nvcc build", theirs, Target(high=1.3)))


SECTIONS = [
    Section("gpu-edits", "gpu", "from a save to the answer, against cuBLAS", measure_gpu),
    Section("cpu-edits", "cpu", "from a save to the answer, against BLAS", measure_cpu),
    Section(
        "gpu-builds",
        "gpu",
        "a whole run of a file with host code, from an empty cache",
        partial(measure_builds, device="gpu"),
    ),
    Section(
        "cpu-builds",
        "cpu",
        "compiling a CUDA file with host code, from an empty cache",
        partial(measure_builds, device="cpu"),
    ),
]
