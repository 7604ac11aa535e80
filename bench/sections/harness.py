"""The harness itself: what it reads of a known time, how soon it settles, and its memory."""

import multiprocessing
import statistics
import subprocess
import time
from concurrent.futures import ProcessPoolExecutor
from contextlib import suppress
from functools import partial
from pathlib import Path

import peers
from lab import SOURCE, Device, FailedError, Lab, Results, Section, UnavailableError
from rows import Row, Target

MICROSECONDS = (10, 100, 1000)
GPU_ALLOWANCE = {"cold": 3.5e-6, "hot": 2e-6}
RUNS = 5

CUPY_SAMPLES = 201
GATE_NANOSECONDS = 500_000
CUPY_SPIN = """
__device__ unsigned long long now()
{
    unsigned long long time;
    asm volatile("mov.u64 %0, %%globaltimer;" : "=l"(time));
    return time;
}

extern "C" __global__ void spin(unsigned long long nanoseconds)
{
    const unsigned long long end = now() + nanoseconds;
    while (now() < end)
        continue;
}
"""


def run_spins(lab: Lab, device: Device) -> Results:
    plugins = lab.build / "tests/plugins/.libs"
    if not (plugins / "spin.so").exists():
        raise UnavailableError("the spin plugin was not built: make test-programs")
    ini = lab.write(f"""
        [experiment spins]
        plugin = spin
        variants = {device}/spin
        microseconds = {", ".join(map(str, MICROSECONDS))}
        cache = cold, hot
        """)
    return lab.run_file(ini, "--plugin-dir", plugins, "--no-ceilings", "--no-charts")


def spread(times: list[float]) -> float:
    return max(times) / min(times) - 1


def cupy_spin_seconds(microseconds: int) -> float:
    """One launch between two events, all queued behind a longer spin."""
    cupy = peers.load("cupy")
    spin = partial(cupy.RawKernel(CUPY_SPIN, "spin"), (1,), (1,))
    start, stop = cupy.cuda.Event(), cupy.cuda.Event()

    def once() -> float:
        spin((cupy.uint64(GATE_NANOSECONDS),))
        start.record()
        spin((cupy.uint64(1000 * microseconds),))
        stop.record()
        stop.synchronize()
        return float(cupy.cuda.get_elapsed_time(start, stop)) / 1e3

    with cupy.cuda.Stream(non_blocking=True):
        return statistics.median(once() for _ in range(CUPY_SAMPLES))


def cupy_spin_in_fresh_process(microseconds: int) -> float:
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as process:
        return process.submit(cupy_spin_seconds, microseconds).result()


def measure_spins(device: Device, lab: Lab) -> None:
    on_gpu = device == "gpu"
    agree = Target(high=0.01, on="figure") if on_gpu else None
    settle = Target(high=0.1, on="figure") if on_gpu else None
    with lab.attempt("spins"):
        runs = [run_spins(lab, device) for _ in range(RUNS)]
        slowest = 0.0
        for cache, allowance in GPU_ALLOWANCE.items():
            for microseconds in MICROSECONDS:
                cases = [
                    run.case(f"{device}/spin", microseconds=microseconds, cache=cache)
                    for run in runs
                ]
                times = [case.seconds for case in cases]
                true = microseconds * 1e-6
                near = Target(0.99, 1.01 + (allowance / true if on_gpu else 0))
                what = f"{microseconds} us, {cache}"
                lab.report(Row(what, statistics.median(times), "s", "the spin", true, near))
                lab.report(Row(f"{what}: spread of {RUNS} runs", spread(times), "%", target=agree))
                slowest = max(slowest, *(case["sampling_seconds"] for case in cases))
        lab.report(Row("longest sampling to 1%", slowest, "s", target=settle))
        if on_gpu:
            compare_spread(lab, runs, MICROSECONDS[0])


def compare_spread(lab: Lab, runs: list[Results], microseconds: int) -> None:
    """How much of the spread is there without perflab."""
    with lab.attempt(what := f"{microseconds} us, cold: spread of {RUNS} runs"):
        ours = [
            run.case("gpu/spin", microseconds=microseconds, cache="cold").seconds for run in runs
        ]
        theirs = [cupy_spin_in_fresh_process(microseconds) for _ in range(RUNS)]
        lab.report(Row(what, spread(ours), "%", "CuPy, between events", spread(theirs)))


def peak_bytes(process: Path) -> int:
    lines = (process / "status").read_text(encoding="utf-8").splitlines()
    return next((1024 * int(line.split()[1]) for line in lines if line.startswith("VmHWM")), 0)


def watch_memory(lab: Lab, ini: Path, *options: str) -> tuple[int, int]:
    """The most that the supervisor, and any one worker, held during a run."""
    out = lab.folder / f"memory-{ini.stem}"
    command = [str(lab.build / "perflab"), "run", str(ini), "--out", str(out), *options]
    supervisor = worker = 0
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as run:
        process = Path(f"/proc/{run.pid}")
        while run.poll() is None:
            with suppress(OSError):  # a process may end between two reads
                supervisor = max(supervisor, peak_bytes(process))
                for child in (process / f"task/{run.pid}/children").read_text().split():
                    worker = max(worker, peak_bytes(Path("/proc", child)))
            time.sleep(0.01)
    if run.returncode != 0 or not supervisor or not worker:
        raise FailedError(f"the run of {ini} failed, or /proc did not show its memory")
    return supervisor, worker


def measure_memory(lab: Lab) -> None:
    with lab.attempt(what := "supervisor, roofline.ini"):
        peak, _ = watch_memory(lab, SOURCE / "configs/roofline.ini", "--quick", "--device", "cpu")
        lab.report(Row(what, peak, "B", target=Target(high=50e6, on="figure")))
    with lab.attempt(what := "worker, n = 2e8, f32"):
        ini = lab.write("""
            [experiment memory]
            plugin = intensity-roofline
            variants = cpu/simd
            n = 2e8
            ops = 4, 8
            """)
        _, peak = watch_memory(lab, ini, "--quick", "--no-ceilings", "--no-charts")
        lab.report(Row(what, peak, "B", "its buffers", 2 * 4 * 2e8, Target(high=1.5)))


SPINS = f"kernels that spin for a known time; the median of {RUNS} runs"
SECTIONS = [
    Section("gpu-spins", "gpu", SPINS, partial(measure_spins, "gpu")),
    Section("cpu-spins", "cpu", SPINS, partial(measure_spins, "cpu")),
    Section("cpu-memory", "cpu", "peak resident memory", measure_memory, by_default=False),
]
