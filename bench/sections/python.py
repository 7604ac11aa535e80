"""Python variants: their times beside the bundled ones', a case's cost, and a Triton search."""

import json
import os
import subprocess
import sys
import time
from functools import partial
from unittest import mock

import peers
from lab import SOURCE, Lab, Section
from rows import Row, Target

PRODUCT = SOURCE / "bench/triton_product.py"
CASES = 21


def measure_libraries(lab: Lab) -> None:
    results = lab.run("""
        [run]
        transfer-memory = none
        [variant *:gpu/torch]
        arrays = torch
        [variant *:gpu/cupy]
        arrays = cupy
        [variant *:gpu/jax]
        arrays = jax
        [variant gemm:gpu/torch]
        run = c = a @ b
        [variant gemm:gpu/cupy]
        run = c = a @ b
        [variant gemm:gpu/jax]
        setup = f = jax.jit(lambda a, b: jnp.matmul(a, b, precision="highest"))
        run = c = f(a, b)
        [variant fft:gpu/torch]
        run = output = torch.fft.fft2(input)
        [variant fft:gpu/cupy]
        run = output = cp.fft.fft2(input)
        [variant fft:gpu/jax]
        setup = f = jax.jit(jnp.fft.fft2)
        run = output = f(input)
        [experiment products]
        plugin = gemm
        variants = gpu/cublas, gpu/torch, gpu/cupy, gpu/jax
        n = 512, 2048
        cache = cold, hot
        [experiment transform]
        plugin = fft
        variants = gpu/cufft, gpu/torch, gpu/cupy, gpu/jax
        n = 1024
        rank = 2
        """)
    products = [("gpu/cublas", n, cache) for n in (512, 2048) for cache in ("cold", "hot")]
    for bundled, n, cache in (*products, ("gpu/cufft", 1024, "cold")):
        for own in ("gpu/torch", "gpu/cupy", "gpu/jax"):
            with lab.attempt(what := f"{own} n={n} {cache}"):
                ours, theirs = (results.case(v, n=n, cache=cache).seconds for v in (own, bundled))
                slack = 0.02 + 1e-6 / theirs
                target = None if own == "gpu/jax" else Target(1 - slack, 1 + slack)
                lab.report(Row(what, ours, "s", bundled, theirs, target))


def further_case_seconds(lab: Lab, variant: str) -> float:
    def wall_seconds(count: int) -> float:
        results = lab.run(f"""
            [variant gemm:{variant[:3]}/torch]
            arrays = torch
            run = c = a @ b
            [experiment sizes]
            plugin = gemm
            variants = {variant}
            max-time = 50ms
            n = {", ".join(str(200 + i) for i in range(count))}
            """)
        results.case(variant, n=199 + count)
        return results.wall_seconds

    wall_seconds(1)  # brings the framework's files into memory
    return (wall_seconds(CASES) - wall_seconds(1)) / (CASES - 1)


def measure_case_cost(bundled: str, lab: Lab) -> None:
    with lab.attempt(what := "a further case with PyTorch"):
        ours, in_c = (further_case_seconds(lab, v) for v in (f"{bundled[:3]}/torch", bundled))
        lab.report(Row(what, ours, "s", bundled, in_c, Target(high=1 + 0.5 / in_c)))


def measure_search(lab: Lab) -> None:
    with lab.attempt("108 configurations"):
        peers.load("triton")
        peers.load("torch")
        with mock.patch.dict(os.environ, TRITON_CACHE_DIR=str(lab.folder / "triton-theirs")):
            start = time.perf_counter()
            theirs = json.loads(subprocess.check_output([sys.executable, PRODUCT]))
            their_seconds = time.perf_counter() - start
        space = theirs["space"]
        sections = "\n".join(
            [
                "[workload product]\nbuffer.a, b = f16[4096, 4096]",
                "buffer.c = f16[4096, 4096] output",
                "reference = gpu/torch\n[variant gpu/torch]\narrays = torch",
                f"run = c = (a.float() @ b.float()).half()\n[variant gpu/triton]\nfile = {PRODUCT}",
                "run = product[SIZE // ROWS, SIZE // COLUMNS]("
                "a, b, c, SIZE, ROWS, COLUMNS, DEPTH, num_warps=warps, num_stages=stages)",
                *(f"tunable.{key} = {values[0]}" for key, values in space.items()),
                "[experiment e]\nplugin = product\nvariants = gpu/triton\ntransfer-memory = none\n",
            ]
        )
        lists = "".join(f"tune.{key} = {str(values)[1:-1]}\n" for key, values in space.items())
        with mock.patch.dict(os.environ, TRITON_CACHE_DIR=str(lab.folder / "triton-ours")):
            ours = lab.run(f"{sections}{lists}tune-strategy = exhaustive")
            winner = ours.case("gpu/triton").records[0]["tuning"]
            keys = [key.lower() for key in space]
            pair = [tuple(winner[key] for key in keys), tuple(theirs["winner"].values())]
            listed = ", ".join(map(str, dict.fromkeys(pair)))
            both = lab.run(f"{sections}{', '.join(keys)} = {listed}")
        half = Target(high=0.5)
        lab.report(
            Row("the whole command", ours.wall_seconds, "s", "autotune", their_seconds, half)
        )
        own, other = (
            both.case("gpu/triton", **dict(zip(keys, values, strict=True))).seconds
            for values in pair
        )
        lab.report(Row("the winner's call", own, "s", "autotune's", other, Target(high=1.02)))


SECTIONS = [
    Section("gpu-python", "gpu", "cuBLAS and cuFFT through Python", measure_libraries),
    Section("cpu-python-case", "cpu", "what a case costs", partial(measure_case_cost, "cpu/blas")),
    Section(
        "gpu-python-case", "gpu", "what a case costs", partial(measure_case_cost, "gpu/cublas")
    ),
    Section("gpu-triton", "gpu", "a search against autotune", measure_search, by_default=False),
]
