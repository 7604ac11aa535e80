"""A roof is of use only if nothing else on the machine gets above it."""

from functools import partial

import peers
from lab import Lab, Section
from rows import Row, Target

NEARLY_AS_HIGH = Target(low=0.97)
CHAINS, STEPS, THREADS, BLOCKS_PER_MULTIPROCESSOR = 8, 4096, 256, 32
FMA_KERNEL = """
extern "C" __global__ void chains(REAL *out, REAL factor, REAL offset)
{
    REAL v[CHAINS], sum = 0;
    for (int i = 0; i < CHAINS; i++)
        v[i] = threadIdx.x + i;
#pragma unroll 64
    for (int step = 0; step < STEPS; step++)
        for (int i = 0; i < CHAINS; i++)
            v[i] = fma(v[i], factor, offset);
    for (int i = 0; i < CHAINS; i++)
        sum += v[i];
    out[blockIdx.x * blockDim.x + threadIdx.x] = sum;
}
"""


def torch_copy_rate() -> float:
    torch = peers.load_torch()
    source = torch.rand(1 << 28, device="cuda")
    seconds = peers.torch_seconds(partial(torch.empty_like(source).copy_, source))
    return 2 * int(source.nbytes) / seconds


def cupy_fma_rate(multiprocessors: int, precision: str) -> float:
    cupy = peers.load("cupy")
    name, real = ("float", cupy.float32) if precision == "f32" else ("double", cupy.float64)
    defines = (f"-DREAL={name}", f"-DCHAINS={CHAINS}", f"-DSTEPS={STEPS}")
    kernel = cupy.RawKernel(FMA_KERNEL, "chains", options=defines)
    blocks = multiprocessors * BLOCKS_PER_MULTIPROCESSOR
    arguments = (cupy.empty(blocks * THREADS, real), real(0.9991), real(0.37))
    seconds = peers.cupy_seconds(partial(kernel, (blocks,), (THREADS,), arguments))
    return 2 * CHAINS * STEPS * blocks * THREADS / seconds


def torch_product_rate(dtype: str) -> float:
    torch, n = peers.load_torch(), 4096
    a, b = (torch.rand(2, n, n, device="cuda") * 2 - 1).to(getattr(torch, dtype))
    return 2 * n**3 / peers.torch_seconds(partial(torch.mm, a, b), tf32=True)


def measure_gpu(lab: Lab) -> None:
    ceiling = lab.ceiling("gpu")
    with lab.attempt("copy bandwidth"):
        ours, theirs = ceiling["bytes_per_s"], torch_copy_rate()
        lab.report(Row("copy bandwidth", ours, "B/s", "PyTorch copy_", theirs, NEARLY_AS_HIGH))
    for unit in ("f32", "f64"):
        with lab.attempt(what := f"{unit} peak"):
            ours = lab.peak("gpu", unit)
            theirs = cupy_fma_rate(lab.host["gpu"]["multiprocessors"], unit)
            lab.report(Row(what, ours, "FLOP/s", "FMA chains in CuPy", theirs, NEARLY_AS_HIGH))
    for unit, dtype in (("f64_tensor", "float64"), ("tf32", "float32"), ("bf16", "bfloat16")):
        with lab.attempt(what := f"{unit} peak"):
            ours, theirs = lab.peak("gpu", unit), torch_product_rate(dtype)
            lab.report(Row(what, ours, "FLOP/s", "PyTorch mm, n=4096", theirs, NEARLY_AS_HIGH))


def measure_cpu(lab: Lab) -> None:
    for unit in ("f32", "f64"):
        with lab.attempt(what := f"{unit} peak"):
            ours, n = lab.peak("cpu", unit), 2048
            seconds = lab.plain_seconds("gemm", unit, n, lab.host["cpu"]["cores"])
            peer = f"CBLAS gemm, n={n}"
            lab.report(Row(what, ours, "FLOP/s", peer, 2 * n**3 / seconds, Target(low=1)))


SECTIONS = [
    Section("gpu-ceilings", "gpu", "the measured roofs against what peers reach", measure_gpu),
    Section("cpu-ceilings", "cpu", "the measured peaks against BLAS, on all cores", measure_cpu),
]
