"""gemm's own kernels against cuBLAS, and its library variants against the same calls elsewhere."""

from collections.abc import Mapping
from functools import partial
from statistics import geometric_mean

import peers
from lab import Lab, Results, Section
from rows import WITHIN_5_PERCENT, Row, Target

LIBRARY_CASES = [
    ("gpu/cublas", "f32", 600),
    ("gpu/cublas", "f32", 1024),
    ("gpu/cublas", "f32", 4096),
    ("gpu/cublas", "f64", 4096),
    ("gpu/cublas-tf32", "f32", 4096),
    ("gpu/cublas-bf16", "f32", 4096),
]
SPLIT_CASES = [(4096, "signed"), (8192, "signed"), (4096, "positive"), (4096, "scaled")]
SHAPES = [  # m, n, k
    *((n, n, n) for n in (256, 600, 1024, 2048, 3001, 4096)),
    *((8192, 64, 8192), (8192, 8192, 64), (256, 256, 65536)),
]
THIN_SHAPES = [
    *((769, 1283, 5), (4096, 4096, 8), (2000, 500, 17), (100000, 8, 8), (2392, 776, 68)),
    *((1, 4096, 4096), (4096, 1, 4096), (100000, 1, 16), (1, 1001, 3001), (1, 50000, 300)),
    *((3001, 1, 1001), (64, 1, 1000000), (8192, 4, 8192), (4, 8192, 8192)),
]
HARD_INPUTS = ("wide", "crossed", "tiny", "huge", "apart")


def torch_product_seconds(variant: str, precision: str, n: int) -> float:
    torch = peers.load_torch()
    dtype = torch.float64 if precision == "f64" else torch.float32
    a, b = torch.rand(2, n, n, device="cuda", dtype=dtype) * 2 - 1
    if variant == "gpu/cublas-bf16":  # which rounds its operands in the timed call, and writes f32
        return peers.torch_seconds(lambda: torch.mm(a.bfloat16(), b.bfloat16(), out_dtype=dtype))
    return peers.torch_seconds(partial(torch.mm, a, b), tf32=variant == "gpu/cublas-tf32")


def report_own_kernels(lab: Lab, results: Results) -> None:
    with lab.attempt(what := "gpu/regtile n=4096"):
        ours, cublas = (
            results.case(variant, n=4096, precision="f32", inputs="signed").rate("flops")
            for variant in ("gpu/regtile", "gpu/cublas")
        )
        lab.report(Row(what, ours, "FLOP/s", "gpu/cublas", cublas, Target(low=0.9)))
    for n, inputs in SPLIT_CASES:
        with lab.attempt(what := f"gpu/split n={n} {inputs}"):
            split, plain = (
                results.case(variant, n=n, precision="f32", inputs=inputs)
                for variant in ("gpu/split", "gpu/cublas")
            )
            ours, cublas = split.rate("flops"), plain.rate("flops")
            faster = Target(low=2.5) if inputs == "signed" else None
            lab.report(Row(what, ours, "FLOP/s", "gpu/cublas", cublas, faster))
            ours, cublas = split["error"], plain["error"]
            lab.report(Row(f"{what}, error", ours, "", "gpu/cublas", cublas, Target(high=2)))


def measure_gpu(lab: Lab) -> None:
    results = lab.run(
        """
        [run]
        cache = hot
        max-time = 100ms
        [experiment all]
        plugin = gemm
        variants = gpu/cublas, gpu/cublas-tf32, gpu/cublas-bf16, gpu/regtile, gpu/split
        n = 4096
        [experiment library]
        plugin = gemm
        variants = gpu/cublas
        n, precision = (600, f32), (1024, f32), (4096, f64)
        [experiment split]
        plugin = gemm
        variants = gpu/cublas, gpu/split
        n, inputs = (8192, signed), (4096, positive), (4096, scaled)
        """,
        compile_ahead=True,
    )
    report_own_kernels(lab, results)
    for variant, precision, n in LIBRARY_CASES:
        with lab.attempt(what := f"{variant} {precision} n={n}"):
            ours = results.case(variant, n=n, precision=precision, inputs="signed").seconds
            theirs = torch_product_seconds(variant, precision, n)
            lab.report(Row(what, ours, "s", "PyTorch mm", theirs, WITHIN_5_PERCENT))


def measure_shapes(lab: Lab) -> None:
    results = lab.run(
        f"""
        [experiment shapes]
        plugin = gemm
        variants = gpu/cublas, gpu/regtile, gpu/split
        m, n, k = {", ".join(map(str, SHAPES))}
        max-time = 50ms
        """,
        compile_ahead=True,
    )
    split_ratios = []
    for m, n, k in SHAPES:
        for variant, low in (("gpu/regtile", 0.8), ("gpu/split", 4 if n == 4096 else 1)):
            with lab.attempt(what := f"{variant} {m} x {n} x {k}"):
                ours, cublas = (
                    results.case(v, m=m, n=n, k=k).rate("flops") for v in (variant, "gpu/cublas")
                )
                lab.report(Row(what, ours, "FLOP/s", "gpu/cublas", cublas, Target(low=low)))
                if variant == "gpu/split":
                    split_ratios.append(ours / cublas)
    if len(split_ratios) == len(SHAPES):
        mean = geometric_mean(split_ratios)
        lab.report(Row("gpu/split, geometric mean", mean, "", "gpu/cublas", 1, Target(low=2.2)))


def measure_hard_cases(lab: Lab) -> None:
    results = lab.run(
        f"""
        [run]
        plugin = gemm
        variants = gpu/cublas, gpu/split
        max-time = 50ms
        [experiment thin]
        m, n, k = {", ".join(map(str, THIN_SHAPES))}
        [experiment inputs]
        n = 4096
        inputs = {", ".join(HARD_INPUTS)}
        """,
        compile_ahead=True,
    )
    cases: list[tuple[str, Mapping[str, object], float]] = [
        *((f"{m} x {n} x {k}", {"m": m, "n": n, "k": k}, 0.9) for m, n, k in THIN_SHAPES),
        *((f"n=4096 {inputs}", {"inputs": inputs}, 1.5) for inputs in HARD_INPUTS),
    ]
    for name, keys, low in cases:
        with lab.attempt(what := f"gpu/split {name}"):
            ours, cublas = (
                results.case(variant, **keys).rate("flops")
                for variant in ("gpu/split", "gpu/cublas")
            )
            lab.report(Row(what, ours, "FLOP/s", "gpu/cublas", cublas, Target(low=low)))


def blas_seconds(lab: Lab, precision: str, n: int, threads: int) -> float:
    results = lab.run(f"""
        [experiment blas]
        plugin = gemm
        variants = cpu/blas
        n = {n}
        precision = {precision}
        threads = {threads}
        cache = hot
        max-time = 500ms
        """)
    return results.case("cpu/blas").seconds


def measure_cpu(lab: Lab) -> None:
    cores = lab.host["cpu"]["cores"]
    for case in (("f32", 1024, 1), ("f32", 1024, cores), ("f64", 600, cores)):
        with lab.attempt(what := "cpu/blas {} n={} threads={}".format(*case)):
            ours, theirs = peers.best_in_turns(
                partial(blas_seconds, lab, *case), partial(lab.plain_seconds, "gemm", *case)
            )
            lab.report(Row(what, ours, "s", "a plain C loop", theirs, WITHIN_5_PERCENT))


SECTIONS = [
    Section(
        "gpu-gemm", "gpu", "own kernels against cuBLAS; cuBLAS against PyTorch; hot", measure_gpu
    ),
    Section("gpu-gemm-shapes", "gpu", "nine shapes against cuBLAS; cold", measure_shapes),
    Section("gpu-gemm-hard", "gpu", "thin shapes, and spread exponents; cold", measure_hard_cases),
    Section("cpu-gemm", "cpu", "against a plain loop around the same BLAS call; hot", measure_cpu),
]
