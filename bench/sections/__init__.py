"""Every section, in the order in which they run."""

from sections import batchmm, beam, ceilings, configs, fft, gemm, harness, intensity, live, tuner

SECTIONS = [
    section
    for module in (ceilings, harness, intensity, gemm, fft, batchmm, beam, tuner, live, configs)
    for section in module.SECTIONS
]
