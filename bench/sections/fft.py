"""fft's library variants against the same calls elsewhere."""

from functools import partial

import peers
from lab import Lab, Section
from rows import WITHIN_5_PERCENT, Row

GPU_CASES = [
    ("c2c", "f32", 1024),
    ("c2c", "f32", 4096),
    ("c2c", "f64", 1024),
    ("c2c", "f64", 4096),
    ("r2c", "f64", 1024),
]
CPU_EDGE = 1024


def torch_transform_seconds(kind: str, precision: str, n: int) -> float:
    torch = peers.load_torch()
    dtype = torch.float64 if precision == "f64" else torch.float32
    if kind == "r2c":
        real = torch.rand(n, n, device="cuda", dtype=dtype) * 2 - 1
        return peers.torch_seconds(partial(torch.fft.rfft2, real))
    pairs = torch.rand(n, n, 2, device="cuda", dtype=dtype) * 2 - 1
    return peers.torch_seconds(partial(torch.fft.fft2, torch.view_as_complex(pairs)))


def measure_gpu(lab: Lab) -> None:
    results = lab.run(f"""
        [experiment cufft]
        plugin = fft
        variants = gpu/cufft
        rank = 2
        kind, precision, n = {", ".join("({}, {}, {})".format(*case) for case in GPU_CASES)}
        cache = hot
        max-time = 100ms
        """)
    for kind, precision, n in GPU_CASES:
        with lab.attempt(what := f"gpu/cufft {kind} {precision} n={n}"):
            ours = results.case("gpu/cufft", kind=kind, precision=precision, n=n).seconds
            theirs = torch_transform_seconds(kind, precision, n)
            lab.report(Row(what, ours, "s", "PyTorch fft", theirs, WITHIN_5_PERCENT))


def scipy_transform_seconds(kind: str, threads: int) -> float:
    fft, random = peers.load("scipy.fft"), peers.load("numpy.random").default_rng(1)
    points = random.uniform(-1, 1, (CPU_EDGE, CPU_EDGE))
    if kind == "r2c":
        return peers.host_seconds(partial(fft.rfft2, points, workers=threads), samples=15)
    points = points + 1j * random.uniform(-1, 1, points.shape)
    return peers.host_seconds(partial(fft.fft2, points, workers=threads), samples=15)


def fftw_seconds(lab: Lab, kind: str, threads: int) -> float:
    results = lab.run(f"""
        [experiment fftw]
        plugin = fft
        variants = cpu/fftw
        rank = 2
        n = {CPU_EDGE}
        precision = f64
        kind = {kind}
        threads = {threads}
        cache = hot
        max-time = 500ms
        """)
    return results.case("cpu/fftw").seconds


def plain_seconds(lab: Lab, kind: str, threads: int) -> float:
    wisdom = lab.cache.rglob("*.wisdom")  # so that both sides run the same plan
    return lab.plain_seconds("fft", kind, CPU_EDGE, threads, *wisdom)


def measure_cpu(lab: Lab) -> None:
    cores = lab.host["cpu"]["cores"]
    for kind, threads in (("c2c", 1), ("c2c", cores), ("r2c", cores)):
        with lab.attempt(what := f"cpu/fftw {kind} f64 n={CPU_EDGE} threads={threads}"):
            ours, theirs = peers.best_in_turns(
                partial(fftw_seconds, lab, kind, threads),
                partial(plain_seconds, lab, kind, threads),
            )
            lab.report(Row(what, ours, "s", "a plain C loop", theirs, WITHIN_5_PERCENT))
            lab.report(Row(what, ours, "s", "SciPy fft", scipy_transform_seconds(kind, threads)))


SECTIONS = [
    Section("gpu-fft", "gpu", "rank 2, against the same cuFFT calls in PyTorch; hot", measure_gpu),
    Section("cpu-fft", "cpu", "rank 2, against a plain FFTW loop, and SciPy; hot", measure_cpu),
]
